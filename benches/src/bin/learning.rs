//! Our side of `benches/peers/learning.py`, which writes the inputs and reads the JSON printed here.
//!
//! - `boost FOLDER SETTINGS` fits `train.f64` and scores `test.f64`, whose last column is the
//!   label. It writes `ours.json` for XGBoost.
//! - `import FOLDER` scores `test.f64` with XGBoost's `theirs.json`.
//! - `nsga2` solves ZDT1 to 3.
//! - `tasks` compares the three networks on related tasks, and needs no peer.

use std::path::Path;
use std::time::Instant;

use rand::RngExt;
use serde_json::{Value, json};
use tipoff::ml::Frame;
use tipoff::ml::boost::{BoostParams, Booster, Samples};
use tipoff::ml::evaluate::{EvaluateParams, Metric};
use tipoff::ml::evolve::{EvolutionParams, hypervolume};
use tipoff::ml::pipeline::{Dataset, Preset};
use tipoff::ndarray::{Array2, s};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Little-endian doubles: the number of columns, then the rows.
fn read(path: &Path) -> Result<(Array2<f64>, Vec<f64>)> {
    let bytes = std::fs::read(path)?;
    let mut numbers = bytes.as_chunks().0.iter().map(|&number| f64::from_le_bytes(number));
    let columns = numbers.next().ok_or("the file is empty")? as usize;
    let table = Array2::from_shape_vec((numbers.len() / columns, columns), numbers.collect())?;
    Ok((table.slice(s![.., ..-1]).to_owned(), table.slice(s![.., -1]).to_vec()))
}

/// The quickest of the runs that fit into about two seconds.
fn timed<T>(work: impl Fn() -> T) -> (f64, T) {
    let (start, mut least) = (Instant::now(), f64::INFINITY);
    loop {
        let run = Instant::now();
        let result = work();
        least = least.min(run.elapsed().as_secs_f64());
        if start.elapsed().as_secs_f64() > 2.0 {
            return (least, result);
        }
    }
}

fn boost(folder: &Path, settings: &str) -> Result<Value> {
    let params: BoostParams = serde_json::from_str(settings)?;
    let ((x, y), (test, _)) = (read(&folder.join("train.f64"))?, read(&folder.join("test.f64"))?);
    let (seconds, booster) = timed(|| params.train(Samples::new(x.view(), &y), None));
    let booster = booster?;
    std::fs::write(folder.join("ours.json"), booster.to_xgboost_json()?)?;
    Ok(json!({"seconds": seconds, "margins": booster.margins(test.view())?.to_vec()}))
}

fn import(folder: &Path) -> Result<Value> {
    let booster =
        Booster::from_xgboost_json(&std::fs::read_to_string(folder.join("theirs.json"))?)?;
    Ok(json!(booster.margins(read(&folder.join("test.f64"))?.0.view())?.to_vec()))
}

fn nsga2() -> Result<Value> {
    let mut results = Vec::new();
    for problem in 0..3 {
        let zdt = |x: &[f64]| {
            let g = 1.0 + 9.0 * x[1..].iter().sum::<f64>() / 29.0;
            let (share, wave) = (x[0] / g, (10.0 * std::f64::consts::PI * x[0]).sin());
            vec![
                x[0],
                g * (1.0 - [share.sqrt(), share * share, share.sqrt() + share * wave][problem]),
            ]
        };
        let solve = |seed| EvolutionParams::default().seed(seed).nsga2(&[(0.0, 1.0); 30], zdt);
        let mut areas = Vec::new();
        for seed in 1..=20 {
            let points: Vec<_> =
                solve(seed)?.iter().map(|s| [s.objectives[0], s.objectives[1]]).collect();
            areas.push(hypervolume(&points, [1.1, 1.1]));
        }
        results.push(json!({"seconds": timed(|| solve(1)).0, "hypervolumes": areas}));
    }
    Ok(results.into())
}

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
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // Inside the pool, so that parallel calls do not cross threads when it has only one.
    let answer = rayon::scope(|_| {
        match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["boost", folder, settings] => boost(folder.as_ref(), settings),
            ["import", folder] => import(folder.as_ref()),
            ["nsga2"] => nsga2(),
            ["tasks"] => tasks(),
            _ => {
                Err("usage: learning boost FOLDER SETTINGS | import FOLDER | nsga2 | tasks".into())
            }
        }
        .map_err(|error| error.to_string())
    })?;
    println!("{answer}");
    Ok(())
}
