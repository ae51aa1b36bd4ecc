//! Mapper on NumPy arrays, with a clusterer in Rust or in Python.

use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use serde::Deserialize;
use tipoff::Table;
use tipoff::mapper::{
    Clusterer, ClustererError, DbscanParams, Distances, KMeansParams, Labels, Lens, LinkageParams,
    MapperGraph, MapperParams, Points, SelectionParams, Target,
};
use tipoff::ndarray::ArrayView2;
use tipoff_report::figure::MapperDrawing;

use crate::error::{Error, Result};
use crate::run::run;
use crate::settings::{parse, parse_choice};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum BuiltIn {
    KMeans(KMeansParams),
    Dbscan(DbscanParams),
    Linkage(LinkageParams),
}

/// A function from rows to integer labels, negative for noise.
struct PythonClusterer {
    function: Py<PyAny>,
    takes_distances: bool,
}

impl Clusterer for PythonClusterer {
    fn cluster(&self, rows: ArrayView2<f64>) -> std::result::Result<Labels, ClustererError> {
        let labels = Python::attach(|py| -> PyResult<Labels> {
            let labels = self.function.bind(py).call1((rows.to_pyarray(py),))?;
            let labels: PyReadonlyArray1<i64> = labels.extract()?;
            Ok(labels.as_array().iter().map(|&label| label.try_into().ok()).collect())
        });
        Ok(labels?)
    }

    fn takes_distances(&self) -> bool {
        self.takes_distances
    }
}

/// The points, whether they are distances, and a function or a built-in clusterer's JSON.
#[derive(FromPyObject)]
pub struct Data<'py>(PyReadonlyArray2<'py, f64>, bool, Bound<'py, PyAny>);

impl Data<'_> {
    fn points(&self) -> Result<Box<dyn Points + '_>> {
        let array = self.0.as_array();
        Ok(if self.1 { Box::new(Distances::new(array)?) } else { Box::new(array) })
    }

    fn clusterer(&self) -> Result<Box<dyn Clusterer>> {
        if self.2.is_callable() {
            let function = self.2.clone().unbind();
            return Ok(Box::new(PythonClusterer { function, takes_distances: self.1 }));
        }
        Ok(match parse_choice(&self.2.extract::<String>()?)? {
            BuiltIn::KMeans(params) => Box::new(params),
            BuiltIn::Dbscan(params) => Box::new(params),
            BuiltIn::Linkage(params) => Box::new(params),
        })
    }
}

fn indices<'py>(py: Python<'py>, points: &[usize]) -> Bound<'py, PyArray1<i64>> {
    PyArray1::from_iter(py, points.iter().map(|&point| point as i64))
}

/// A Mapper graph.
#[pyclass(frozen)]
pub struct Graph(MapperGraph);

#[pymethods]
impl Graph {
    #[new]
    fn from_json(json: &str) -> Result<Self> {
        Ok(Self(MapperGraph::from_json(json)?))
    }

    #[staticmethod]
    fn build(
        py: Python,
        data: Data,
        lens: PyReadonlyArray2<f64>,
        settings: &str,
        progress: Option<Py<PyAny>>,
    ) -> Result<Self> {
        let (params, lens) = (parse::<MapperParams>(settings)?, Lens::from(lens.as_array()));
        let (points, clusterer) = (data.points()?, data.clusterer()?);
        let (points, clusterer) = (&*points, &*clusterer);
        run(py, progress.as_ref(), |watch| {
            Ok(Self(params.graph_with(points, &lens, clusterer, None, watch)?))
        })
    }

    fn nodes<'py>(&self, py: Python<'py>) -> Vec<Bound<'py, PyArray1<i64>>> {
        self.0.graph().node_weights().map(|node| indices(py, &node.members)).collect()
    }

    fn edges(&self) -> Vec<(usize, usize, usize)> {
        let edges = self.0.graph().raw_edges().iter();
        edges.map(|e| (e.source().index(), e.target().index(), e.weight.shared)).collect()
    }

    fn components<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        let labels = self.0.component_labels().into_iter();
        PyArray1::from_iter(py, labels.map(|label| label.map_or(-1, |label| label as i64)))
    }

    fn hint(&self) -> Option<&'static str> {
        self.0.hint()
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn page(
        &self,
        title: &str,
        names: Option<Vec<String>>,
        labels: Option<Vec<String>>,
    ) -> Result<String> {
        if names.iter().chain(&labels).any(|own| own.len() != self.0.point_count()) {
            return Err(Error::input("there must be one name or label for each point"));
        }
        let drawing = MapperDrawing::new(title, &self.0).labels(&labels.unwrap_or_default());
        let points = names
            .as_ref()
            .map(|names| Table::over(names).column("point", |name| name.as_str()).finish());
        crate::results::html(&tipoff_report::mapper_page(&drawing, points.as_ref()))
    }

    fn export(&self, format: &str, names: Option<Vec<String>>) -> Result<String> {
        let export = match &names {
            Some(names) => self.0.export().names(names)?,
            None => self.0.export(),
        };
        match format {
            "dot" => Ok(export.to_dot()),
            "graphml" => Ok(export.to_graphml()),
            "kepler" => Ok(export.to_kepler_json()),
            _ => Err(Error::setting(format!("`{format}` is not dot, graphml or kepler"))),
        }
    }
}

/// Algorithm 1. Each lens comes with its target, as JSON.
#[pyfunction]
pub fn select<'py>(
    py: Python<'py>,
    data: Data,
    lenses: Vec<(PyReadonlyArray2<f64>, String)>,
    settings: &str,
    progress: Option<Py<PyAny>>,
) -> Result<Bound<'py, PyArray1<i64>>> {
    let params: SelectionParams = parse(settings)?;
    let owned = lenses.iter().map(|lens| Ok((lens.0.as_array().into(), parse_choice(&lens.1)?)));
    let owned: Vec<(Lens, Target)> = owned.collect::<Result<_>>()?;
    let lenses: Vec<_> = owned.iter().map(|(lens, target)| (lens, *target)).collect();
    let (points, clusterer) = (data.points()?, data.clusterer()?);
    let (points, clusterer) = (&*points, &*clusterer);
    let selected = run(py, progress.as_ref(), |watch| {
        Ok(params.select_with(points, &lenses, clusterer, None, watch)?)
    })?;
    Ok(indices(py, &selected))
}

/// `setting` is the number of components, the order or the bandwidth, and `metric` is JSON.
#[pyfunction]
pub fn standard_lens<'py>(
    py: Python<'py>,
    points: PyReadonlyArray2<f64>,
    name: &str,
    setting: f64,
    metric: &str,
) -> Result<Bound<'py, numpy::PyArray2<f64>>> {
    let (points, metric) = (points.as_array(), crate::settings::parse_choice(metric)?);
    let lens = run(py, None, |watch| {
        Ok(match name {
            "eccentricity" => Lens::eccentricity(points, metric, setting, watch),
            "density" => Lens::density(points, metric, setting, watch),
            _ => Lens::principal_components(points, setting as usize),
        }?)
    })?;
    Ok(numpy::PyArray2::from_array(py, &lens.values()))
}
