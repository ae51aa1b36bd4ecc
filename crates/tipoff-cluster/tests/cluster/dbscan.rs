use ndarray::array;
use tipoff_cluster::{DbscanParams, Metric};

use crate::{distances, matrix, on_threads, peer_values, random, read};

#[test]
fn labels_and_core_points_equal_scikit_learns() {
    for set in peer_values("dbscan").as_array().unwrap() {
        let x = matrix(&set["x"]);
        for run in set["runs"].as_array().unwrap() {
            let params: DbscanParams = read(&run["params"]);
            let fit = params.fit(x.view()).unwrap();
            assert_eq!(fit.labels, read::<Vec<Option<usize>>>(&run["labels"]), "{params:?}");
            assert_eq!(fit.core_points, read::<Vec<usize>>(&run["core_points"]));
            assert!(fit.labels.contains(&Some(1)) && fit.labels.contains(&None));

            let all = distances(&x, params.metric);
            assert_eq!(params.metric(Metric::Precomputed).fit(all.view()), Ok(fit));
        }
    }
}

#[test]
fn border_points_are_not_noise() {
    let x = array![[0.0], [1.0], [2.0], [3.0]];
    let fit = DbscanParams::default().radius(1.0).min_points(3).fit(x.view()).unwrap();
    assert_eq!((fit.labels, fit.core_points), (vec![Some(0); 4], vec![1, 2]));
}

#[test]
fn a_border_point_joins_the_first_cluster_and_links_none() {
    let x = array![[0.0], [2.0], [2.5], [3.0], [3.0], [-2.0], [-2.5], [-3.0], [-3.0]];
    let fit = DbscanParams::default().radius(2.0).min_points(4).fit(x.view()).unwrap();
    assert_eq!(fit.labels, [0, 0, 0, 0, 0, 1, 1, 1, 1].map(Some));
}

#[test]
fn threads_change_nothing() {
    let x = random(1, (900, 2), 1.0);
    let fit = || DbscanParams::default().radius(0.07).fit(x.view()).unwrap();
    assert_eq!(on_threads(1, fit), on_threads(4, fit));
}

#[test]
fn the_grid_gives_the_labels_of_a_matrix_of_distances() {
    use tipoff_cluster::Metric;
    for seed in 0..24 {
        let x = crate::random(seed, (500, 1 + seed as usize % 3), 1.0);
        // On a lattice many distances equal the radius.
        let x = if seed % 2 == 0 { x.mapv(|value| (value * 10.0).round() / 10.0) } else { x };
        let all = crate::distances(&x, Metric::Euclidean);
        for (radius, min_points) in [(0.004, 2), (0.1, 1), (0.1, 6), (0.2, 9), (0.7, 150)] {
            let params = DbscanParams::default().radius(radius).min_points(min_points);
            assert_eq!(params.fit(x.view()), params.metric(Metric::Precomputed).fit(all.view()));
        }
    }
}
