//! Persistence diagrams as arrays of births and deaths.

use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyArrayDyn, PyReadonlyArray1, PyReadonlyArray2,
    PyReadonlyArrayDyn,
};
use pyo3::prelude::*;
use serde::Deserialize;
use tipoff::ndarray::{Array2, ArrayView1};
use tipoff::persistence::{
    Bar, Bottleneck, DensityParams, Diagram, Direction, Distance, Grid, PersistenceParams,
    RipsParams, Wasserstein,
};

use crate::error::{Error, Result};
use crate::run::run;
use crate::settings::{parse, parse_choice};

/// The death of a bar that never ends.
fn never(direction: Direction) -> f64 {
    if direction == Direction::Superlevel { f64::NEG_INFINITY } else { f64::INFINITY }
}

fn to_array(diagram: &Diagram) -> Array2<f64> {
    let row = |bar: &Bar| [bar.birth, bar.death.unwrap_or(never(diagram.direction()))];
    diagram.bars().iter().map(row).collect::<Vec<_>>().into()
}

/// `direction` is JSON.
fn to_diagram(bars: &PyReadonlyArray2<f64>, direction: &str) -> Result<Diagram> {
    let (bars, direction) = (bars.as_array(), parse_choice(direction)?);
    if bars.ncols() != 2 {
        return Err(Error::input("a diagram must have two columns, birth and death"));
    }
    let bar = |row: ArrayView1<f64>| match row[1] == never(direction) {
        true => Bar::endless(row[0]),
        false => Bar::new(row[0], row[1]),
    };
    Ok(Diagram::new(0, direction, bars.outer_iter().map(bar).collect())?)
}

#[pyfunction]
pub fn diagrams<'py>(
    py: Python<'py>,
    field: PyReadonlyArrayDyn<f64>,
    settings: &str,
    progress: Option<Py<PyAny>>,
) -> Result<Vec<Bound<'py, PyArray2<f64>>>> {
    let (field, params) = (field.as_array(), parse::<PersistenceParams>(settings)?);
    let found = run(py, progress.as_ref(), |watch| Ok(params.compute_with(field, watch)?))?;
    Ok(found.diagrams().iter().map(|diagram| to_array(diagram).into_pyarray(py)).collect())
}

/// A density, and the coordinates along each of its axes.
type Density<'py> = (Bound<'py, PyArrayDyn<f64>>, Vec<Vec<f64>>);

#[pyfunction]
pub fn density<'py>(
    py: Python<'py>,
    points: PyReadonlyArray2<f64>,
    margin: f64,
    step: f64,
    settings: &str,
    progress: Option<Py<PyAny>>,
) -> Result<Density<'py>> {
    let (points, params) = (points.as_array(), parse::<DensityParams>(settings)?);
    params.validate()?;
    let grid = Grid::around(points, margin, step)?;
    let field =
        run(py, progress.as_ref(), |watch| Ok(params.estimate_with(points, &grid, watch)?))?;
    let axes = grid.axes().iter().map(|ticks| (0..ticks.len).map(|at| ticks.at(at)).collect());
    Ok((field.into_pyarray(py), axes.collect()))
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Metric {
    Bottleneck(Bottleneck),
    Wasserstein(Wasserstein),
}

#[pyfunction]
pub fn distances<'py>(
    py: Python<'py>,
    diagrams: Vec<PyReadonlyArray2<f64>>,
    direction: &str,
    metric: &str,
    progress: Option<Py<PyAny>>,
) -> Result<Bound<'py, PyArray2<f64>>> {
    let diagrams = diagrams.iter().map(|bars| to_diagram(bars, direction));
    let (diagrams, metric) = (diagrams.collect::<Result<Vec<_>>>()?, parse_choice(metric)?);
    let metric: &dyn Distance = match &metric {
        Metric::Bottleneck(metric) => metric,
        Metric::Wasserstein(metric) => metric,
    };
    let matrix = run(py, progress.as_ref(), |watch| match &diagrams[..] {
        // A matrix can be cancelled only between pairs.
        [a, b] => {
            let distance = metric.matching_with(a, b, watch)?.distance;
            Ok(vec![[0.0, distance], [distance, 0.0]].into())
        }
        all => Ok(metric.matrix_with(all, watch)?),
    })?;
    Ok(matrix.into_pyarray(py))
}

#[pyfunction]
pub fn betti_curve<'py>(
    py: Python<'py>,
    diagram: PyReadonlyArray2<f64>,
    direction: &str,
    levels: PyReadonlyArray1<f64>,
) -> Result<Bound<'py, PyArray1<i64>>> {
    let (diagram, levels) = (to_diagram(&diagram, direction)?, levels.as_array());
    let counts = run(py, None, |_| Ok(diagram.betti_curve(levels)?))?;
    Ok(counts.mapv(|count| count as i64).into_pyarray(py))
}

#[pyfunction]
pub fn landscapes<'py>(
    py: Python<'py>,
    diagram: PyReadonlyArray2<f64>,
    direction: &str,
    levels: PyReadonlyArray1<f64>,
    count: usize,
) -> Result<Bound<'py, PyArray2<f64>>> {
    let (diagram, levels) = (to_diagram(&diagram, direction)?, levels.as_array());
    Ok(run(py, None, |_| Ok(diagram.landscapes(count, levels)?))?.into_pyarray(py))
}

#[pyfunction]
pub fn rips<'py>(
    py: Python<'py>,
    data: PyReadonlyArray2<f64>,
    precomputed: bool,
    settings: &str,
    progress: Option<Py<PyAny>>,
) -> Result<Vec<Bound<'py, PyArray2<f64>>>> {
    let (data, params) = (data.as_array(), parse::<RipsParams>(settings)?);
    let found = run(py, progress.as_ref(), |watch| match precomputed {
        true => Ok(params.of_distances_with(data, watch)?),
        false => Ok(params.of_points_with(data, watch)?),
    })?;
    Ok(found.iter().map(|diagram| to_array(diagram).into_pyarray(py)).collect())
}

#[pyfunction]
pub fn delay_embedding<'py>(
    py: Python<'py>,
    series: PyReadonlyArray1<f64>,
    dimension: usize,
    delay: usize,
) -> Result<Bound<'py, PyArray2<f64>>> {
    Ok(tipoff::persistence::delay_embedding(series.as_array(), dimension, delay)?.into_pyarray(py))
}

#[pyfunction]
pub fn landscape_norm(diagram: PyReadonlyArray2<f64>, direction: &str, order: f64) -> Result<f64> {
    Ok(to_diagram(&diagram, direction)?.landscape_norm(order)?)
}

#[pyfunction]
pub fn entropy(diagram: PyReadonlyArray2<f64>, direction: &str) -> Result<f64> {
    Ok(to_diagram(&diagram, direction)?.entropy())
}
