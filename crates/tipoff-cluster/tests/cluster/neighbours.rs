use ndarray::{Array2, array};
use tipoff_cluster::{MAX_TREE_COLUMNS, Metric, Neighbour, NeighbourIndex, Search};
use tipoff_core::unwatched;

use crate::{METRICS, distances, random};

/// Checks each way of searching against sorting all distances.
fn assert_exact(x: &Array2<f64>) {
    for metric in METRICS {
        let all = distances(x, metric);
        let index = |search| NeighbourIndex::with_search(x.view(), metric, search);
        let mut indexes = vec![
            (index(Search::BruteForce).unwrap(), x),
            (NeighbourIndex::new(all.view(), Metric::Precomputed).unwrap(), &all),
        ];
        match x.ncols() + usize::from(metric == Metric::Cosine) <= MAX_TREE_COLUMNS {
            true => indexes.push((index(Search::Tree).unwrap(), x)),
            false => assert!(index(Search::Tree).is_err()),
        }
        for point in (0..x.nrows()).step_by(7) {
            let neighbour = |(index, &distance)| Neighbour { index, distance };
            let mut sorted: Vec<_> = all.row(point).iter().enumerate().map(neighbour).collect();
            sorted.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            for (index, queries) in &indexes {
                for count in [0, 1, 5, 40, usize::MAX] {
                    let want = &sorted[..count.min(sorted.len())];
                    assert_eq!(index.nearest(queries.row(point), count).unwrap(), want);
                }
                for radius in [0.0, sorted[sorted.len() / 8].distance, f64::INFINITY] {
                    let want = &sorted[..sorted.partition_point(|n| n.distance <= radius)];
                    assert_eq!(index.within(queries.row(point), radius).unwrap(), want);
                }
            }
        }
    }
}

#[test]
fn every_search_equals_sorting_all_distances() {
    for (seed, columns) in (1..=10).chain([MAX_TREE_COLUMNS, MAX_TREE_COLUMNS + 1]).enumerate() {
        let x = random(seed as u64, (130 + 17 * seed, columns), 0.8);
        assert_exact(&x);
        assert_exact(&x.mapv(|value| (value * 3.0).round() / 10.0));
    }
    assert_exact(&array![[1.0, 2.0]]);
}

#[test]
fn many_points_may_share_a_coordinate_or_be_identical() {
    let mut x = random(1, (200, 3), 1.0);
    x.column_mut(0).fill(0.0);
    assert_exact(&x);
    assert_exact(&Array2::from_elem((200, 3), 0.5));
    assert_exact(&random(2, (400, 2), 0.2));
}

#[test]
fn extreme_scales_give_exact_answers() {
    assert_exact(&(random(3, (90, 2), 1.0) * 1e99));
    assert_exact(&(random(4, (90, 2), 1.0) * 1e-160));
    assert_exact(&(random(5, (90, 2), 1.0) + 1e12));
}

#[test]
fn a_batch_equals_single_queries() {
    for columns in [1, 3, 6, 20] {
        let (x, queries) = (random(1, (300, columns), 1.0), random(2, (200, columns), 1.0) * 2.0);
        let index =
            |search| NeighbourIndex::with_search(x.view(), Metric::Euclidean, search).unwrap();
        let (scan, tree) = (index(Search::BruteForce), index(Search::Auto));
        for count in [0, 1, 4, usize::MAX] {
            let batch = tree.nearest_each_with(queries.view(), count, unwatched).unwrap();
            assert_eq!(batch.dim(), (200, count.min(300)));
            for (found, query) in batch.outer_iter().zip(queries.outer_iter()) {
                assert_eq!(found.to_vec(), scan.nearest(query, count).unwrap());
            }
        }
        let none = Array2::zeros((0, columns));
        assert_eq!(tree.nearest_each_with(none.view(), 4, unwatched).unwrap().dim(), (0, 4));
    }
}

/// Queries as dense as the points share their searches.
#[test]
fn a_dense_batch_equals_a_scan_with_ties_outliers_and_extreme_scales() {
    for columns in [2, 3] {
        let (x, queries) = (random(3, (3000, columns), 1.0), random(4, (2001, columns), 1.0));
        let changes: [fn(f64) -> f64; 6] = [
            |value| value,
            |value| (value * 20.0).round(),
            |value| value.powi(9),
            |value| value + 1e13,
            |value| value * 1e99,
            |value| value * 1e-159,
        ];
        let same = changes.map(|change| (x.mapv(change), queries.mapv(change)));
        for (x, queries) in
            same.into_iter().chain([(x.clone(), &queries + 50.0), (x.clone(), x.clone())])
        {
            let index =
                |search| NeighbourIndex::with_search(x.view(), Metric::Euclidean, search).unwrap();
            let all =
                index(Search::BruteForce).nearest_each_with(queries.view(), 32, unwatched).unwrap();
            for count in [1, 7, 32] {
                let found = index(Search::Tree).nearest_each_with(queries.view(), count, unwatched);
                assert!(
                    found.unwrap() == all.slice(ndarray::s![.., ..count]),
                    "{columns}, {count}"
                );
            }
        }
    }
}

#[test]
fn cosine_distance_is_defined_for_zero_and_tiny_rows() {
    let x = array![[0.0, 0.0], [0.0, -0.0], [1e-200, 0.0], [-3.0, 0.0]];
    let want = array![[0., 0., 1., 1.], [0., 0., 1., 1.], [1., 1., 0., 2.], [1., 1., 2., 0.]];
    assert_eq!(distances(&x, Metric::Cosine), want);
}
