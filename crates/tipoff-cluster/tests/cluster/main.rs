//! The crate against slow references and against scikit-learn and SciPy.

mod bad_input;
mod dbscan;
mod kmeans;
mod linkage;
mod neighbours;
mod silhouette;

use ndarray::Array2;
use rand::RngExt;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tipoff_cluster::Metric;

const METRICS: [Metric; 3] = [Metric::Euclidean, Metric::Manhattan, Metric::Cosine];

fn peer_values(method: &str) -> Value {
    let text = include_str!("../fixtures/peer_values.json");
    serde_json::from_str::<Value>(text).unwrap()[method].take()
}

fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn matrix(value: &Value) -> Array2<f64> {
    let rows: Vec<Vec<f64>> = read(value);
    Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
}

fn distances(x: &Array2<f64>, metric: Metric) -> Array2<f64> {
    let distance = |(a, b)| metric.distance(x.row(a), x.row(b)).unwrap();
    Array2::from_shape_fn((x.nrows(), x.nrows()), distance)
}

/// Cells are 0, or with chance `filled` uniform on -1 to 1.
fn random(seed: u64, shape: (usize, usize), filled: f64) -> Array2<f64> {
    let mut rng = tipoff_core::stream(seed, 0);
    let cell = || if rng.random_bool(filled) { rng.random_range(-1.0..1.0) } else { 0.0 };
    Array2::from_shape_simple_fn(shape, cell)
}

/// Names each cluster by its first point, so that equal partitions compare equal.
fn partition(labels: &[usize]) -> Vec<usize> {
    labels.iter().map(|label| labels.iter().position(|other| other == label).unwrap()).collect()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
