//! Tables to test on.

use std::sync::LazyLock;

use ndarray::Array2;
use rand::RngExt;
use serde_json::Value;
use tabular_ml::Frame;
use tipoff_core::stream;

/// From `make_learning_peers.py`.
pub static PEERS: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../fixtures/learning_peers.json")).unwrap()
});

pub fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().unwrap().iter().map(|cell| cell.as_f64().unwrap_or(f64::NAN)).collect()
}

pub fn peer_matrix(name: &str) -> Array2<f64> {
    let rows: Vec<_> = PEERS[name].as_array().unwrap().iter().map(numbers).collect();
    Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
}

pub fn peer_labels() -> Vec<bool> {
    serde_json::from_value(PEERS["labels"].clone()).unwrap()
}

/// Compares as many values as `want` has.
#[track_caller]
pub fn assert_close<'a>(got: impl IntoIterator<Item = &'a f64>, want: &[f64], within: f64) {
    let mut got = got.into_iter();
    for (at, want) in want.iter().enumerate() {
        let got = got.next().unwrap();
        assert!((got - want).abs() <= within, "value {at} is {got}, not {want}");
    }
}

/// Uniform columns; the label follows the first two, with noise.
pub fn table(rows: usize, columns: usize, seed: u64) -> (Array2<f64>, Vec<bool>) {
    let mut rng = stream(seed, 77);
    let x = Array2::from_shape_simple_fn((rows, columns), || rng.random_range(-2.0..2.0));
    let label = |row: usize| x[[row, 0]] + 0.5 * x[[row, 1]] + rng.random_range(-1.0..1.0) > 0.8;
    let labels = (0..rows).map(label).collect();
    (x, labels)
}

/// The columns of `x`, called a, b, c and so on.
pub fn frame(x: &Array2<f64>) -> Frame {
    let named = ('a'..='z').zip(x.columns());
    named.fold(Frame::default(), |frame, (name, cells)| frame.with(name, cells.to_vec()).unwrap())
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
