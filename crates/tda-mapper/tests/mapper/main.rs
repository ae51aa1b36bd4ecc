//! The crate against worked examples, slow references and KeplerMapper.

mod cover;
mod export;
mod failures;
mod graph;
mod kepler;
mod lenses;
mod select;

use ndarray::{Array1, Array2, Axis};
use tda_mapper::{Clusterer, Cover, CoverKind, DbscanParams, Lens, MapperGraph, MapperParams};

const KINDS: [CoverKind; 3] = [CoverKind::Uniform, CoverKind::Kepler, CoverKind::Quantile];

fn column(values: &[f64]) -> Array2<f64> {
    Array1::from(values.to_vec()).insert_axis(Axis(1))
}

fn covering(bins: usize, overlap: f64) -> MapperParams {
    MapperParams::default().cover(Cover::default().bins(bins).overlap(overlap))
}

fn dbscan(radius: f64, min_points: usize) -> DbscanParams {
    DbscanParams::default().radius(radius).min_points(min_points)
}

/// The graph of points on a line that are their own lens.
fn line_graph(params: &MapperParams, values: &[f64], clusterer: &dyn Clusterer) -> MapperGraph {
    params.graph(&column(values), &Lens::from(values), clusterer).unwrap()
}

fn members(mapper: &MapperGraph) -> Vec<Vec<usize>> {
    mapper.graph().node_weights().map(|node| node.members.clone()).collect()
}
