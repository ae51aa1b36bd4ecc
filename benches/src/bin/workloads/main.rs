//! Our side of the scripts in `benches/peers`, which write the inputs and check the results.
//!
//! `workloads FOLDER TASK ARGUMENTS` prints `[seconds, result]` as JSON.

mod bare_kiddo;
mod learning;
mod shapes;
mod untuned;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::{Value, json};
use tipoff::ndarray::Array2;
use tipoff::sim::{Agent, CascadeModel, EdgeDirection, Network};

type Result<T = Value> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Little-endian doubles: the number of columns, then the rows.
fn read(folder: &Path, name: &str) -> Result<Array2<f64>> {
    let bytes = std::fs::read(folder.join(name))?;
    let mut numbers = bytes.as_chunks().0.iter().map(|&number| f64::from_le_bytes(number));
    let columns = numbers.next().ok_or("the file is empty")? as usize;
    Ok(Array2::from_shape_vec((numbers.len() / columns, columns), numbers.collect())?)
}

/// The quickest of a first run and those in the second after it, as on the peers' side.
fn best_time<T>(work: impl Fn() -> Result<T>) -> Result<(f64, T)> {
    let mut times = Vec::new();
    loop {
        let start = Instant::now();
        let result = work()?;
        times.push(start.elapsed().as_secs_f64());
        if times[1..].iter().sum::<f64>() > 1.0 || times[0] > 10.0 {
            return Ok((times.into_iter().fold(f64::INFINITY, f64::min), result));
        }
    }
}

fn cascades(folder: &Path, probability: f64, runs: usize) -> Result {
    let ends = read(folder, "edges")?.mapv(|end| end as u32);
    let agents = ends.iter().max().map_or(0, |&last| last as usize + 1);
    let edges = ends.outer_iter().map(|ends| (ends[0], ends[1]));
    let network = Network::from_edges(agents, edges, EdgeDirection::Both)?;
    let model = CascadeModel::uniform(&network, probability)?;
    let seeds: Vec<_> = (0..10).map(Agent).collect();
    Ok(json!(best_time(|| Ok(model.spread(&seeds, runs, 0)?.mean()))?))
}

fn screen(folder: &Path, tipoff: &str) -> Result {
    let run = || {
        let mut command = Command::new(tipoff);
        command.arg("screen").arg(folder.join("market")).arg("--out").arg(folder.join("ours"));
        match command.output()? {
            output if output.status.success() => Ok(String::from_utf8(output.stdout)?),
            output => Err(String::from_utf8(output.stderr)?.into()),
        }
    };
    Ok(json!(best_time(run)?))
}

fn run(arguments: &[&str]) -> Result {
    let [folder, task @ ..] = arguments else {
        return Err("usage: workloads FOLDER TASK ARGUMENTS".into());
    };
    let folder = Path::new(folder);
    match *task {
        ["screen", tipoff] => screen(folder, tipoff),
        ["cascades", probability, runs] => cascades(folder, probability.parse()?, runs.parse()?),
        ["mapper", method] => shapes::mapper(folder, method),
        ["density"] => shapes::density(folder),
        ["diagram"] => shapes::diagram(folder),
        ["field"] => shapes::field(folder),
        ["wasserstein"] => shapes::distance(folder, &tipoff::persistence::Wasserstein::default()),
        ["wasserstein", order] => shapes::distance(
            folder,
            &tipoff::persistence::Wasserstein::default().order(order.parse()?),
        ),
        ["on", task, settings] => untuned::run(folder, task, settings),
        ["kiddo", task, setting] => bare_kiddo::run(folder, task, setting),
        ["bottleneck"] => shapes::distance(folder, &tipoff::persistence::Bottleneck::default()),
        ["boost", settings] => learning::boost(folder, settings),
        ["import"] => learning::import(folder),
        ["shap"] => learning::shap(folder),
        ["causal"] => learning::causal(folder),
        ["nsga2", number] => learning::nsga2(number.parse()?),
        _ => Err(format!("no task {task:?}").into()),
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    // Inside the pool, so that parallel calls do not cross threads when it has only one.
    println!("{}", rayon::scope(|_| run(&arguments))?);
    Ok(())
}
