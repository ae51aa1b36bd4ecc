//! The crate against slow references, against GUDHI, and against theorems.

mod boundary_matrix;
mod density;
mod diagrams;
mod distances;
mod grids;
mod rips;

use persistence::{Bar, Diagram, Direction};
use serde_json::{Value, from_value};

fn gudhi(topic: &str) -> Value {
    let all: Value = serde_json::from_str(include_str!("../fixtures/gudhi_values.json")).unwrap();
    all[topic].clone()
}

fn numbers(list: &Value) -> Vec<f64> {
    from_value(list.clone()).unwrap()
}

fn bars(list: &Value) -> Vec<Bar> {
    let pairs: Vec<(f64, Option<f64>)> = from_value(list.clone()).unwrap();
    pairs.into_iter().map(|(birth, death)| Bar { birth, death }).collect()
}

fn sublevel(bars: impl Into<Vec<Bar>>) -> Diagram {
    Diagram::new(0, Direction::Sublevel, bars.into()).unwrap()
}

#[track_caller]
fn assert_near(got: f64, want: f64, tolerance: f64) {
    assert!((got - want).abs() <= tolerance, "{got} against {want}");
}

fn stop(_: persistence::Progress) -> std::ops::ControlFlow<()> {
    std::ops::ControlFlow::Break(())
}
