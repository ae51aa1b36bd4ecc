use ndarray::{Array2, array};
use rand::RngExt;
use tda_mapper::{DropReason, Dropped, KMeansParams, Lens, MapperGraph, MapperParams};
use tipoff_core::{stream, unwatched};

use crate::{KINDS, column, covering, dbscan, line_graph, members};

#[test]
fn a_dropped_point_is_listed_with_its_reason() {
    let values = [0.0, 0.1, 0.2, 0.3, 0.4, 50.0];
    let noisy = line_graph(&covering(1, 0.0), &values, &dbscan(1.0, 3));
    let small = line_graph(&covering(1, 0.0).min_cluster_size(3), &values, &dbscan(1.0, 1));
    for (mapper, reason) in [(noisy, DropReason::Noise), (small, DropReason::SmallCluster)] {
        assert_eq!(members(&mapper), [[0, 1, 2, 3, 4]]);
        assert_eq!(mapper.dropped(), [Dropped { point: 5, reason }]);
        assert_eq!(mapper.hint(), None);
    }
}

#[test]
fn undefined_and_excluded_points_do_not_stretch_the_cover() {
    let lens = Lens::from(array![[0.0, 0.0], [1.0, 1.0], [50.0, f64::NAN], [99.0, 99.0]]);
    let (x, among) = (column(&[0.0; 4]), Some(&[2, 1, 0, 1][..]));
    let mapper = covering(1, 0.0).graph_with(&x, &lens, &dbscan(1.0, 1), among, unwatched).unwrap();
    assert_eq!(mapper.intervals()[0][0].high, 1.0);
    let dropped: Vec<_> = mapper.dropped().iter().map(|d| (d.point, d.reason)).collect();
    assert_eq!(dropped, [(2, DropReason::UndefinedLens), (3, DropReason::Excluded)]);
}

#[test]
fn a_fine_cover_skips_empty_bins_and_an_empty_graph_has_a_hint() {
    let x = array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let graph = |min| covering(20, 0.1).graph(&x, &x.view().into(), &dbscan(0.5, min)).unwrap();
    let bins: Vec<_> = graph(1).graph().node_weights().map(|node| node.bins[0]).collect();
    assert_eq!(bins, [0, 19, 380, 399]);
    assert_eq!((graph(2).graph().node_count(), graph(2).dropped().len()), (0, 4));
    assert!(graph(2).hint().unwrap().contains("fewer bins"));
    assert_eq!(
        line_graph(&covering(3, 0.2), &[], &dbscan(1.0, 1)).hint(),
        Some("no points were given")
    );
}

#[test]
fn identical_nodes_merge_on_request_and_count_members_once() {
    let (params, values) = (covering(2, 0.5), [0.0, 5.0, 5.0, 5.0, 10.0]);
    let apart = line_graph(&params, &values, &dbscan(1.0, 1));
    assert_eq!(members(&apart), [vec![0], vec![1, 2, 3], vec![1, 2, 3], vec![4]]);
    assert_eq!(apart.graph().edge_weights().map(|edge| edge.shared).collect::<Vec<_>>(), [3]);

    let merged = line_graph(&params.merge_identical(true), &values, &dbscan(1.0, 1));
    assert_eq!(members(&merged), [vec![0], vec![1, 2, 3], vec![4]]);
    assert_eq!(merged.graph().raw_nodes()[1].weight.bins, [0, 1]);
    assert_eq!(merged.graph().edge_count(), 0);
}

#[test]
fn there_is_one_label_a_point_in_input_order() {
    let mapper = line_graph(&covering(2, 0.5), &[9.0, 0.0, 7.0, 1.0, 5.0, 2.0], &dbscan(2.0, 1));
    assert_eq!(mapper.component_labels(), [0, 1, 0, 1, 0, 1].map(Some));
    assert_eq!(mapper.memberships().iter().map(Vec::len).collect::<Vec<_>>(), [1, 1, 1, 1, 2, 1]);
}

#[test]
fn statistics_skip_missing_values_and_do_not_overflow() {
    let mapper = line_graph(&covering(1, 0.0), &[0.0, 0.0, 0.0, 5.0, 9.0, 9.0], &dbscan(1.0, 1));
    let got = mapper.summarise(&[1.0, f64::NAN, 5.0, f64::NAN, f64::MAX, f64::MIN]).unwrap();
    let got: Vec<_> =
        got.iter().map(|s| s.map(|s| (s.count, s.mean, s.deviation, s.max))).collect();
    assert_eq!(got, [Some((2, 3.0, 2.0, 5.0)), None, Some((2, 0.0, f64::MAX, f64::MAX))]);
    assert!(mapper.summarise(&[1.0]).is_err());
}

#[test]
fn random_graphs_follow_the_definition() {
    for seed in 0..90 {
        let rng = &mut stream(seed, 0);
        let x = Array2::from_shape_simple_fn((30, 1 + seed as usize / 30), || {
            rng.random_range(0..9) as f64
        });
        let mut params = covering(rng.random_range(1..5), rng.random_range(0.0..0.7));
        params.cover.kind = KINDS[seed as usize % 3];
        // One cluster a bin, so that nodes must be exactly the bins that have points.
        let mapper = params.graph(&x, &x.view().into(), &dbscan(99.0, 1)).unwrap();
        let base = params.cover.bins;
        let inside = |bin: usize, point: usize| {
            (0..x.ncols()).all(|axis| {
                let position = bin / base.pow((x.ncols() - 1 - axis) as u32) % base;
                let interval = mapper.intervals()[axis][position];
                (interval.low..=interval.high).contains(&x[[point, axis]])
            })
        };
        let bins = (0..base.pow(x.ncols() as u32))
            .map(|bin| (0..30).filter(|&point| inside(bin, point)).collect::<Vec<_>>())
            .filter(|points| !points.is_empty());
        let nodes = members(&mapper);
        assert_eq!(nodes, bins.collect::<Vec<_>>());

        let graph = mapper.graph();
        for (a, b) in graph.node_indices().flat_map(|a| graph.node_indices().map(move |b| (a, b))) {
            let shared = graph[a].members.iter().filter(|p| graph[b].members.contains(p)).count();
            let edges: Vec<_> = graph.edges_connecting(a, b).map(|e| e.weight().shared).collect();
            assert_eq!(edges, if a != b && shared > 0 { vec![shared] } else { vec![] });
        }
        assert_eq!(MapperGraph::from_json(&mapper.to_json()).unwrap(), mapper);
    }
}

#[test]
fn threads_change_nothing() {
    let rng = &mut stream(1, 0);
    let x = Array2::from_shape_simple_fn((900, 4), || rng.random::<f64>());
    let build = || MapperParams::default().graph(&x, &x.column(0).into(), &KMeansParams::default());
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let (one, four) = (on(1).install(build).unwrap(), on(4).install(build).unwrap());
    assert_eq!(one.graph().node_count(), 450);
    assert_eq!(one.to_json(), four.to_json());
}
