//! Mapper and persistence.

use std::path::Path;

use serde_json::json;
use tipoff::mapper::{Clusterer, Cover, CoverKind, DbscanParams, KMeansParams, Lens, MapperParams};
use tipoff::ndarray::{Array2, ArrayD, ArrayViewD};
use tipoff::persistence::{
    Bar, DensityParams, Diagram, Direction, Distance, Grid, PersistenceParams, Ticks,
};

use crate::{Result, best_time, read};

pub fn mapper(folder: &Path, method: &str) -> Result {
    let (points, lens) = (read(folder, "points")?, Lens::from(read(folder, "lens")?));
    let (bins, clusterer): (_, &dyn Clusterer) = match method {
        "kmeans" => (3, &KMeansParams::default()),
        _ => (10, &DbscanParams::default().radius(2.0)),
    };
    let params = MapperParams::default().cover(Cover::default().kind(CoverKind::Kepler).bins(bins));
    let (seconds, mapper) = best_time(|| Ok(params.graph(&points, &lens, clusterer)?))?;
    let members: Vec<_> = mapper.graph().node_weights().map(|node| &node.members).collect();
    Ok(json!([seconds, members]))
}

fn estimate(points: &Array2<f64>) -> Result<ArrayD<f64>> {
    let grid = Grid::new([Ticks::spanning(-0.2, 1.2, 1024); 2])?;
    Ok(DensityParams::default().bandwidth(0.03).estimate(points.view(), &grid)?)
}

fn total_length(field: ArrayViewD<f64>, direction: Direction) -> Result<f64> {
    let found = PersistenceParams::default().direction(direction).compute(field)?;
    let lengths = found.diagrams().iter().flat_map(Diagram::bars).map(Bar::length);
    Ok(lengths.filter(|length| length.is_finite()).sum())
}

pub fn density(folder: &Path) -> Result {
    let points = read(folder, "points")?;
    let (seconds, field) = best_time(|| estimate(&points))?;
    Ok(json!([seconds, field.sum()]))
}

pub fn diagram(folder: &Path) -> Result {
    let points = read(folder, "points")?;
    Ok(json!(best_time(|| total_length(estimate(&points)?.view(), Direction::Superlevel))?))
}

pub fn field(folder: &Path) -> Result {
    let field = read(folder, "field")?.into_dyn();
    Ok(json!(best_time(|| total_length(field.view(), Direction::Sublevel))?))
}

pub fn distance(folder: &Path, metric: &dyn Distance) -> Result {
    let diagram = |name| -> Result<Diagram> {
        let bars = read(folder, name)?.outer_iter().map(|bar| Bar::new(bar[0], bar[1])).collect();
        Ok(Diagram::new(0, Direction::Sublevel, bars)?)
    };
    let (a, b) = (diagram("a")?, diagram("b")?);
    Ok(json!(best_time(|| Ok(metric.distance(&a, &b)?))?))
}
