use ndarray::{Array2, array, s};
use tabular_ml::prepare::{EncodeParams, ScreenParams, SmoteParams};
use tabular_ml::{Cases, Categories, Frame};

use crate::data::{assert_close, table};

#[test]
fn new_rows_get_the_training_rows_statistics_and_categories() {
    let frame = |sizes: Vec<f64>, kinds: &[&str]| {
        Frame::default()
            .with("size", sizes)
            .unwrap()
            .with("kind", Categories::from_iter(kinds))
            .unwrap()
    };
    let train = frame(vec![0.0, 0.0, 0.0, 8.0, f64::NAN], &["b", "b", "rare", "", ""]);
    let encoder = EncodeParams::default().max_categories(2).fit(&train).unwrap();
    assert_eq!(encoder.feature_names(), ["size", "kind=", "kind=b"]);
    let (x, sd) =
        (encoder.encode(&frame(vec![f64::NAN, 5.0], &["new", "b"])).unwrap(), 12_f64.sqrt());
    assert_close(&x, &[-2.0 / sd, 0.0, 0.0, 3.0 / sd, 0.0, 1.0], 1e-12);
}

#[test]
fn information_gain_matches_a_worked_example() {
    let x = array![[0., 0., 0.], [0., 0., 1.], [1., 0., 0.], [1., 1., 1.]];
    let screening =
        ScreenParams::default().fit(Cases::new(x.view(), &[false, false, true, true])).unwrap();
    // The middle column leaves three rows with an entropy of 0.9183.
    assert_close(&screening.tasks[0].gains, &[1.0, 1.0 - 0.75 * 0.918_296, 0.0], 1e-6);
    assert_eq!(screening.kept, [0]);
}

#[test]
fn screening_drops_duplicates_and_unites_the_tasks() {
    let (mut x, _) = table(600, 6, 0);
    let twin = &x.column(1) * -2.0 + &x.column(5) * 0.5;
    x.column_mut(2).assign(&twin);
    let tasks: Vec<u32> = (0..600).map(|row| row % 2).collect();
    let labels: Vec<bool> = (0..600).map(|row| x[[row, [1, 4][row % 2]]] > 0.0).collect();
    let screening =
        ScreenParams::default().fit(Cases::new(x.view(), &labels).tasks(&tasks)).unwrap();
    assert_eq!(screening.kept, [1, 4]);
    assert!(matches!(screening.tasks[0].duplicates[..], [(2, 1, r)] if r < -0.95));
}

#[test]
fn synthetic_rows_lie_between_rare_rows_of_one_task() {
    // The positives of task t lie on the line b = a + 100 t; the last column is a flag.
    let (labels, tasks): (Vec<bool>, Vec<u32>) =
        (0..100).map(|row| (row % 5 == 0, row % 2)).unzip();
    let x = Array2::from_shape_fn((100, 3), |(row, column)| {
        [row, if labels[row] { row + 100 * (row % 2) } else { 999 }, row / 10 % 2][column] as f64
    });
    let more =
        SmoteParams::default().resample(Cases::new(x.view(), &labels).tasks(&tasks)).unwrap();
    assert_eq!((more.x.nrows(), more.x.slice(s![..100, ..])), (160, x.view()));
    assert_eq!(more.offset, -(4_f64.ln()));
    for (row, &source) in more.x.rows().into_iter().zip(&more.sources).skip(100) {
        assert!(labels[source] && row[0].fract() != 0.0 && row[2] == x[[source, 2]]);
        assert!((row[1] - row[0] - 100.0 * f64::from(tasks[source])).abs() < 1e-9);
    }
}
