use std::collections::{BTreeMap, BTreeSet};

use ndarray::{Array2, Axis};
use serde::Deserialize;
use serde_json::Value;
use tda_mapper::{DbscanParams, Distances, Lens, MapperParams, Metric, Points};

#[derive(Deserialize)]
struct Fixture {
    sets: Vec<Set>,
}

#[derive(Deserialize)]
struct Set {
    x: Vec<Vec<f64>>,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    lens_columns: Vec<usize>,
    mapper: MapperParams,
    dbscan: DbscanParams,
    graph: KeplerGraph,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KeplerGraph {
    nodes: BTreeMap<String, BTreeSet<usize>>,
    links: BTreeMap<String, Vec<String>>,
    simplices: Vec<Vec<String>>,
    meta_data: BTreeMap<String, Value>,
    meta_nodes: Value,
}

impl KeplerGraph {
    /// The nodes, links and simplices, sorted, with each name replaced by its members.
    fn by_members(&self) -> [Vec<Vec<&BTreeSet<usize>>>; 3] {
        let nodes = self.nodes.keys().map(|node| vec![node]).collect();
        let links = self.links.iter().flat_map(|(a, ends)| ends.iter().map(move |b| vec![a, b]));
        let simplices = self.simplices.iter().map(|names| names.iter().collect()).collect();
        [nodes, links.collect(), simplices].map(|groups: Vec<Vec<&String>>| {
            let members = |names: Vec<&String>| sorted(names.into_iter().map(|n| &self.nodes[n]));
            sorted(groups.into_iter().map(members))
        })
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort();
    items
}

#[test]
fn graphs_equal_kepler_mappers() {
    let text = include_str!("../fixtures/kepler_graphs.json");
    for Set { x, runs } in serde_json::from_str::<Fixture>(text).unwrap().sets {
        let x = Array2::from_shape_vec((x.len(), x[0].len()), x.concat()).unwrap();
        let distance = |(a, b)| Metric::Euclidean.distance(x.row(a), x.row(b)).unwrap();
        let matrix = Array2::from_shape_fn((x.nrows(), x.nrows()), distance);
        let distances = Distances::new(matrix.view()).unwrap();
        for Run { lens_columns, mapper, dbscan, graph: theirs } in runs {
            let lens = Lens::from(x.select(Axis(1), &lens_columns));
            let data: &dyn Points =
                if dbscan.metric == Metric::Precomputed { &distances } else { &x };
            let json = mapper.graph(data, &lens, &dbscan).unwrap().export().to_kepler_json();
            let ours: KeplerGraph = serde_json::from_str(&json).unwrap();
            assert!(!theirs.links.is_empty(), "{mapper:?}");
            assert_eq!(ours.by_members(), theirs.by_members(), "{mapper:?}");
            assert!(ours.meta_data.keys().eq(theirs.meta_data.keys()));
            assert_eq!(ours.meta_nodes, theirs.meta_nodes);
        }
    }
}
