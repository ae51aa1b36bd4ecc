//! Shapley values, decorrelation and causal forests.

mod causal;
mod decorrelate;
mod drivers;
mod named;
mod shap;

use std::sync::LazyLock;

use ndarray::Array2;
use rand::RngExt;
use serde_json::Value;
use tipoff_core::Stream;

/// From `make_explaining_peers.py`.
static PEERS: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../fixtures/explaining_peers.json")).unwrap()
});

fn peer(name: &str, columns: usize) -> Array2<f64> {
    let cells: Vec<Option<f64>> = serde_json::from_value(PEERS[name].clone()).unwrap();
    let cell = |(row, column): (usize, usize)| cells[row * columns + column].unwrap_or(f64::NAN);
    Array2::from_shape_fn((cells.len() / columns, columns), cell)
}

/// The largest difference; infinite if a value is NaN or the lengths differ.
fn gap<'a>(a: impl IntoIterator<Item = &'a f64>, b: impl IntoIterator<Item = &'a f64>) -> f64 {
    let (a, b): (Vec<_>, Vec<_>) = (a.into_iter().collect(), b.into_iter().collect());
    let gaps = a.iter().zip(&b).map(|(a, b)| (*a - *b).abs());
    let largest =
        gaps.map(|gap| if gap.is_nan() { f64::INFINITY } else { gap }).fold(0.0, f64::max);
    if a.len() == b.len() { largest } else { f64::INFINITY }
}

/// Nearly normal, with variance 1.
fn noise(rng: &mut Stream) -> f64 {
    (0..3).map(|_| rng.random_range(-1.0..1.0)).sum()
}

fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
