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
    let (x, queries) = (random(1, (300, 3), 1.0), random(2, (20, 3), 1.0) * 2.0);
    let index = |search| NeighbourIndex::with_search(x.view(), Metric::Euclidean, search).unwrap();
    let scan = index(Search::BruteForce);
    let single: Vec<_> = queries.outer_iter().map(|row| scan.nearest(row, 4).unwrap()).collect();
    assert_eq!(index(Search::Auto).nearest_each_with(queries.view(), 4, unwatched), Ok(single));
}

#[test]
fn cosine_distance_is_defined_for_zero_and_tiny_rows() {
    let x = array![[0.0, 0.0], [0.0, -0.0], [1e-200, 0.0], [-3.0, 0.0]];
    let want = array![[0., 0., 1., 1.], [0., 0., 1., 1.], [1., 1., 0., 2.], [1., 1., 2., 0.]];
    assert_eq!(distances(&x, Metric::Cosine), want);
}
