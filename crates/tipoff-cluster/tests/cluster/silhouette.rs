use ndarray::Array2;
use tipoff_cluster::{Metric, silhouette};

use crate::{distances, matrix, peer_values, read};

#[test]
fn scores_equal_scikit_learns() {
    let set = peer_values("silhouette");
    let (x, labels) = (matrix(&set["x"]), read::<Vec<usize>>(&set["labels"]));
    for run in set["runs"].as_array().unwrap() {
        let (metric, want) = (read(&run["metric"]), read::<Vec<f64>>(&run["scores"]));
        let got = silhouette(x.view(), &labels, metric).unwrap();
        assert_eq!(got.scores.len(), want.len());
        assert!(got.scores.iter().zip(&want).all(|(got, want)| (got - want).abs() < 1e-10));
        assert!((got.mean - want.iter().sum::<f64>() / want.len() as f64).abs() < 1e-10);
        assert_eq!(silhouette(distances(&x, metric).view(), &labels, Metric::Precomputed), Ok(got));
    }
}

#[test]
fn identical_points_score_zero_and_one_cluster_has_no_score() {
    let x = Array2::ones((4, 2));
    let score = |labels: &[usize]| silhouette(x.view(), labels, Metric::Euclidean);
    assert_eq!(score(&[0, 0, usize::MAX, usize::MAX]).unwrap().scores, [0.0; 4]);
    assert!(score(&[3; 4]).is_err() && score(&[0, 1]).is_err());
}

#[test]
fn wide_rows_score_as_their_distances_do_also_if_some_are_equal() {
    let rows: Vec<_> = (0..600).map(|row| row % 550).collect();
    let x = crate::random(1, (550, 40), 1.0).select(ndarray::Axis(0), &rows) + 1e6;
    let labels: Vec<_> = rows.iter().map(|row| row % 7).collect();
    let all = crate::distances(&x, Metric::Euclidean);
    let own = silhouette(x.view(), &labels, Metric::Euclidean).unwrap().scores;
    let want = silhouette(all.view(), &labels, Metric::Precomputed).unwrap().scores;
    assert!(own.iter().zip(want).all(|(own, want)| (own - want).abs() < 1e-12));
}
