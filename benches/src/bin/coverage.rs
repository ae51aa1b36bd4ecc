//! `coverage RUNS` counts the causal forest's intervals that hold the true average effect.

use rand::RngExt;
use rayon::prelude::*;
use serde_json::{Value, json};
use tipoff::ml::causal::{CausalParams, Estimate, Observations};
use tipoff::ndarray::Array2;
use tipoff_core::{Stream, stream};

fn normal(rng: &mut Stream) -> f64 {
    let radius = (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt();
    radius * (std::f64::consts::TAU * rng.random::<f64>()).cos()
}

/// 1,000 rows in which two controls drive both sides. The true average effect is `size`.
fn confounded(run: u64, is_binary: bool, size: f64) -> Option<Estimate> {
    let rng = &mut stream(run, u64::from(is_binary) + 2 * size as u64);
    let x = Array2::from_shape_simple_fn((1000, 6), || normal(rng));
    let (mut w, mut y) = (Vec::new(), Vec::new());
    for x in x.rows() {
        let pull = 0.8 * x[0] + 0.5 * x[1].sin();
        let treatment = match is_binary {
            true => f64::from(rng.random_bool(1.0 / (1.0 + (-pull).exp()))),
            false => pull + normal(rng),
        };
        let untreated = 1.5 * x[0] + x[1].max(0.0) + 0.5 * x[0] * x[3];
        w.push(treatment);
        y.push(untreated + size * (1.0 + 0.5 * x[2]) * treatment + normal(rng));
    }
    let params = CausalParams::default().trees(100).centring_trees(50).seed(run);
    params.fit(Observations::new(x.view(), &w, &y)).ok()?.average_effect().ok()
}

fn coverage(runs: u64) -> Value {
    let study = |(is_binary, size): (bool, f64)| {
        let all: Vec<_> =
            (0..runs).into_par_iter().filter_map(|run| confounded(run, is_binary, size)).collect();
        let mean =
            |of: &dyn Fn(&Estimate) -> f64| all.iter().map(of).sum::<f64>() / all.len() as f64;
        json!({
            "binary": is_binary,
            "effect": size,
            "refused": runs as usize - all.len(),
            "covered": mean(&|e| (e.interval.0..=e.interval.1).contains(&size).into()),
            "significant": mean(&|e| (e.p_value <= 0.05).into()),
            "bias": mean(&|e| e.value - size),
            "rmse": mean(&|e| (e.value - size).powi(2)).sqrt(),
            "std_error": mean(&|e| e.std_error),
        })
    };
    [(true, 1.0), (true, 0.0), (false, 1.0), (false, 0.0)].into_iter().map(study).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("{}", coverage(std::env::args().nth(1).ok_or("usage: coverage RUNS")?.parse()?));
    Ok(())
}
