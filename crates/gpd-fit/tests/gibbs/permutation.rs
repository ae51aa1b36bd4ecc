use std::ops::ControlFlow;

use gpd_fit::{CloudParams, Clouds, Error, Exchange, PermutationParams, PermutationTest, Sample};
use ndarray::{Array2, array};
use rayon::prelude::*;

use crate::law::{Law, PLAIN, clouds};

type Test = fn(PermutationParams, &Clouds) -> Result<PermutationTest, Error>;
const SHAPE: Test = |params, clouds| params.shape_test(clouds);
const MEAN: Test = |params, clouds| params.mean_test(clouds, 0);
/// Has the level of the default at 5%, with far fewer permutations and less power.
const QUICK: Test = |params, clouds| params.permutations(39).enough(2).shape_test(clouds);

fn rejected(test: Test, laws: [Law; 2], pairs: u64) -> f64 {
    let p_value =
        |seed| test(PermutationParams::default().seed(seed), &clouds(laws, seed)).unwrap().p_value;
    (0..pairs).into_par_iter().filter(|&seed| p_value(seed) <= 0.05).count() as f64 / pairs as f64
}

fn assert_level(test: Test, laws: [Law; 2]) {
    let share = rejected(test, laws, 1000);
    assert!((0.03..=0.07).contains(&share), "rejected {share}");
}

#[test]
#[ignore = "over a minute of CPU time"]
fn the_default_holds_its_level_and_sees_a_doubled_spread() {
    assert_level(SHAPE, [PLAIN; 2]);
    assert_level(SHAPE, [PLAIN, Law { rows: 150, ..PLAIN }]);
    let power = rejected(SHAPE, [Law { spread: 2.0, ..PLAIN }, PLAIN], 100);
    assert!(power >= 0.6, "power {power}");
}

#[test]
fn the_shape_test_holds_its_level_on_unequal_samples_of_correlated_windows() {
    let runs = Law { rows: 15, window: 5, correlation: 0.8, ..PLAIN };
    assert_level(QUICK, [runs, Law { rows: 45, ..runs }]);
}

#[test]
fn the_shape_test_sees_a_doubled_spread() {
    assert!(rejected(QUICK, [Law { spread: 2.0, ..PLAIN }, PLAIN], 60) > 0.5);
}

#[test]
fn the_mean_test_sees_a_higher_mean_and_not_a_wider_spread() {
    assert!(rejected(MEAN, [Law { mean: 0.5, ..PLAIN }, PLAIN], 100) > 0.55);
    assert_level(MEAN, [Law { spread: 2.0, ..PLAIN }, Law { rows: 150, ..PLAIN }]);
    assert_level(MEAN, [Law { window: 5, correlation: 0.8, ..PLAIN }; 2]);
}

#[test]
fn unmatched_windows_are_split_only_if_their_rows_look_independent() {
    let outcomes = |correlation| -> Vec<_> {
        let laws = [Law { window: 4, correlation, ..PLAIN }, PLAIN];
        (0..100)
            .map(|seed| MEAN(PermutationParams::default(), &clouds(laws, seed)).unwrap())
            .collect()
    };
    let split =
        |tests: &[PermutationTest]| tests.iter().filter(|t| t.exchange == Exchange::Rows).count();
    let (independent, correlated) = (outcomes(0.0), outcomes(0.8));
    assert!(split(&independent) >= 80 && split(&correlated) <= 3);
    let mut whole = correlated.iter().filter(|test| test.exchange == Exchange::Windows);
    assert!(whole.all(|test| test.mixing == 0.0 && test.p_value == 1.0));
}

#[test]
fn p_values_approach_those_of_full_enumeration() {
    // Of the 20 ways to split six values, this one and its mirror are the most extreme.
    let (low, high) = (array![[1.0], [2.0], [4.0]], array![[7.0], [8.0], [11.0]]);
    let clouds =
        CloudParams::default().pool(Sample::new(low.view()), Sample::new(high.view())).unwrap();
    let params = PermutationParams::default().permutations(40_000).enough(2000);
    let test = params.mean_test(&clouds, 0).unwrap();
    assert!(test.statistic < 0.0 && (test.p_value - 0.1).abs() < 0.007, "{test:?}");
    assert_eq!(test.p_value, 2000.0 / test.permutations as f64);
    // Of 16 signings, three reach this sum: flipping nothing, -1, or both -1 and 1.
    assert!((params.paired_test(&[3.0, 1.0, -1.0, 2.0]).unwrap() - 3.0 / 16.0).abs() < 0.012);
    assert_eq!(PermutationParams::default().paired_test(&[1.0; 40]).unwrap(), 0.001);
}

#[test]
fn constant_samples_do_not_differ_and_bad_ones_are_refused() {
    let same = Array2::from_elem((12, 2), 0.1);
    let pool = |other: &Array2<f64>| {
        CloudParams::default().pool(Sample::new(same.view()), Sample::new(other.view()))
    };
    let (flat, params) =
        (pool(&Array2::from_elem((31, 2), 0.1)).unwrap(), PermutationParams::default());
    assert_eq!([SHAPE, MEAN].map(|test| test(params.clone(), &flat).unwrap().p_value), [1.0; 2]);

    assert!(matches!(
        pool(&array![[0.0, f64::INFINITY]]),
        Err(Error::Value { name: "second", row: 0, col: 1, .. })
    ));
    assert!(pool(&Array2::zeros((0, 2))).is_err() && pool(&Array2::zeros((5, 3))).is_err());
    let sample = Sample::new(same.view());
    assert!(CloudParams::default().pool(sample.windows(&[1]), sample).is_err());
    assert!(params.mean_test(&flat, 2).is_err());
    assert!(matches!(
        params.shape_test_with(&flat, |_| ControlFlow::Break(())),
        Err(Error::Cancelled)
    ));
    assert!(params.permutations(0).shape_test(&flat).is_err());
}
