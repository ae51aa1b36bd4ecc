use rand::RngExt;
use tda_mapper::{Cover, CoverKind};

use crate::{KINDS, covering, dbscan, line_graph, members};

fn ends(kind: CoverKind, bins: usize, overlap: f64, values: &[f64]) -> Vec<(f64, f64)> {
    let intervals = Cover::default().kind(kind).bins(bins).overlap(overlap).intervals(values);
    intervals.unwrap().iter().map(|interval| (interval.low, interval.high)).collect()
}

#[test]
fn both_ends_are_covered_and_a_shared_boundary_belongs_to_both_sides() {
    let mapper = line_graph(&covering(3, 0.0), &[0.0, 1.0, 2.0, 3.0], &dbscan(9.0, 1));
    assert_eq!(members(&mapper), [[0, 1], [1, 2], [2, 3]]);
}

#[test]
fn overlap_is_a_share_of_one_interval() {
    let range = [0.0, 12.0];
    assert_eq!(ends(CoverKind::Uniform, 2, 0.5, &range), [(0.0, 8.0), (4.0, 12.0)]);
    assert_eq!(ends(CoverKind::Uniform, 1, 0.7, &range), [(0.0, 12.0)]);
    assert_eq!(ends(CoverKind::Kepler, 2, 0.5, &range), [(-3.0, 9.0), (3.0, 15.0)]);
}

#[test]
fn the_default_boundaries_are_exact_on_counts() {
    for unit in (1..200).map(f64::from) {
        let got = Cover::default().intervals(&[0.0, 10.0 * unit]).unwrap();
        let got: Vec<_> = got.iter().map(|i| (i.low / unit, i.high / unit)).collect();
        assert_eq!(got, [(0.0, 4.0), (3.0, 7.0), (6.0, 10.0)]);
    }
}

#[test]
fn quantile_intervals_hold_equal_shares() {
    let skewed = [1000.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];
    assert_eq!(ends(CoverKind::Quantile, 2, 0.5, &skewed), [(1.0, 16.0), (4.0, 1000.0)]);
    assert_eq!(ends(CoverKind::Quantile, 2, 0.0, &skewed[1..]), [(1.0, 6.0), (6.0, 32.0)]);
}

#[test]
fn a_constant_lens_has_one_interval() {
    for kind in KINDS {
        assert_eq!(ends(kind, 3, 0.25, &[7.0, 7.0, f64::NAN, 7.0]), [(7.0, 7.0)]);
        assert_eq!(ends(kind, 3, 0.25, &[]), []);
    }
}

#[test]
fn rounding_leaves_no_gap_and_keeps_the_order() {
    let rng = &mut tipoff_core::stream(1, 0);
    for case in 0..6000 {
        let scale = 10_f64.powi(rng.random_range(-18..9));
        let offset = rng.random_range(-3.0..3.0);
        let values: Vec<f64> = (0..6).map(|_| offset + scale * rng.random::<f64>()).collect();
        let overlap = [0.0, 1e-17, rng.random(), 1.0 - f64::EPSILON][case % 4];
        let ends = ends(KINDS[case % 3], rng.random_range(1..30), overlap, &values);
        assert!(ends.iter().all(|(low, high)| low <= high));
        assert!(ends.is_sorted_by(|a, b| a.0 <= b.0 && b.0 <= a.1 && a.1 <= b.1), "{ends:?}");
        assert!(values.iter().all(|v| ends.iter().any(|(low, high)| low <= v && v <= high)));
    }
}

#[test]
fn each_dimension_may_have_its_own_bins_and_the_graph_is_stored_with_them() {
    use tda_mapper::{KMeansParams, Lens, MapperGraph, MapperParams};
    let points =
        ndarray::Array2::from_shape_fn((12, 2), |(row, axis)| [row / 3, row % 3][axis] as f64);
    let lens = Lens::from(points.column(0)).beside(&points.column(1).into()).unwrap();
    let params =
        MapperParams::default().cover(Cover::default().overlap(0.0)).bins(Some(vec![4, 3]));
    let graph = params.graph(&points, &lens, &KMeansParams::default()).unwrap();
    let nodes = graph.graph().node_weights().map(|node| (node.bins.clone(), node.members.clone()));
    assert!(nodes.eq((0..12).map(|point| (vec![point], vec![point]))));
    assert!(graph.to_json().starts_with(r#"{"format":2"#));
    assert_eq!(MapperGraph::from_json(&graph.to_json()).unwrap(), graph);
    assert!(params.graph(&points, &points.column(0).into(), &KMeansParams::default()).is_err());
}
