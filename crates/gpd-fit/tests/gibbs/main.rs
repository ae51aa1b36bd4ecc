//! The crate against SciPy and GUDHI, against simulation, and on awkward input.

mod law;
mod model;
mod paper;
mod permutation;
mod recovery;
mod reference;
mod stored;

use gpd_fit::Projected;
use ndarray::Array2;
use serde_json::{Value, from_value};

fn reference_values() -> Value {
    serde_json::from_str(include_str!("../fixtures/reference_values.json")).unwrap()
}

fn two_columns(rows: &Value) -> Array2<f64> {
    from_value::<Vec<[f64; 2]>>(rows.clone()).unwrap().into()
}

/// Death and length of each bar of an H0 diagram (0) or an H1 diagram (1).
fn bars(case: usize) -> Array2<f64> {
    two_columns(&reference_values()["cases"][case]["points"])
}

fn project(points: &Array2<f64>) -> Projected {
    Projected::from_points(points.view()).unwrap()
}

#[track_caller]
fn assert_all_near<'a>(got: impl IntoIterator<Item = &'a f64>, want: &[f64], tolerance: f64) {
    let got: Vec<f64> = got.into_iter().copied().collect();
    let near =
        got.len() == want.len() && got.iter().zip(want).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "{got:?} against {want:?}");
}
