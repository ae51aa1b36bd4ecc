//! Compares the three networks on related tasks, and prints their AUCs as JSON.

use rand::RngExt;
use serde_json::{Value, json};
use tipoff::ml::Frame;
use tipoff::ml::evaluate::{EvaluateParams, Metric};
use tipoff::ml::pipeline::{Dataset, Preset};
use tipoff::ndarray::Array2;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Five tasks of 200 rows, the multi-task paper's size, weigh two hidden factors of 19 columns,
/// each in its own way. Gives each network's AUC within tasks, for ten seeds.
fn tasks() -> Result<Value> {
    let networks = [
        ("multi_task", Preset::Mtl, false),
        ("pooled", Preset::Ann, false),
        ("single_task", Preset::Ann, true),
    ];
    let mut aucs = [const { Vec::new() }; 3];
    for seed in 0..10 {
        let mut rng = tipoff_core::stream(seed, 0);
        let mut draw = || rng.random_range(-1.0..1.0);
        let x = Array2::from_shape_simple_fn((1000, 19), &mut draw);
        let factors = x.dot(&Array2::from_shape_simple_fn((19, 2), &mut draw));
        let label = |row: usize| {
            let (sin, cos) = ((row % 5) as f64 * 0.5).sin_cos();
            cos * factors[[row, 0]] + sin * factors[[row, 1]] + 2.0 * draw() > 0.0
        };
        let mut columns = ('a'..).zip(x.columns());
        let frame = columns
            .try_fold(Frame::default(), |frame, (name, cells)| frame.with(name, cells.to_vec()))?;
        let task = ("task".into(), (0..1000).map(|row| (row % 5).to_string()).collect());
        let data = Dataset::new(frame, (0..1000).map(label).collect()).task(Some(task));
        for (aucs, (_, preset, alone)) in aucs.iter_mut().zip(networks) {
            let run = EvaluateParams::default()
                .evaluate(&preset.params(1000).single_task(alone), &data)?;
            aucs.extend(run.task_mean(Metric::Auc));
        }
    }
    let summary = |(network, aucs): (&(&str, _, _), &Vec<f64>)| {
        (network.0.to_owned(), json!({"mean": aucs.iter().sum::<f64>() / 10.0, "each": aucs}))
    };
    Ok(Value::Object(networks.iter().zip(&aucs).map(summary).collect()))
}

fn main() -> Result<()> {
    println!("{}", tasks()?);
    Ok(())
}
