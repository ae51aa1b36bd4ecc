//! Times independent cascades on one thread: `cascades EDGES PROBABILITY RUNS`.
//!
//! `benches/peers/cascades.py` makes the graphs, runs this and times cynetdiff
//! beside it. EDGES has two agent numbers a line, and agents 0 to 9 are the
//! seeds. Prints the seconds for RUNS cascades, and their mean size.

use std::time::Instant;

use tipoff::sim::{Agent, CascadeModel, Direction, Network, stream};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [edges, probability, runs] = &arguments[..] else {
        return Err("usage: cascades EDGES PROBABILITY RUNS".into());
    };
    let text = std::fs::read_to_string(edges)?;
    let ends: Vec<u32> = text.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let agents = ends.iter().max().map_or(0, |&last| last as usize + 1);
    let edges = ends.chunks_exact(2).map(|pair| (pair[0], pair[1]));
    let network = Network::from_edges(agents, edges, Direction::Both)?;
    let model = CascadeModel::uniform(&network, probability.parse()?)?;
    let mut simulator = model.simulator(&(0..10).map(Agent).collect::<Vec<_>>())?;

    let (runs, mut rng) = (runs.parse::<usize>()?, stream(0, 0));
    let (mut best, mut sizes, mut cascades) = (f64::INFINITY, 0, 0);
    for _ in 0..2 {
        let (start, mut batches) = (Instant::now(), 0.0);
        while start.elapsed().as_secs_f64() < 0.3 {
            sizes += (0..runs).map(|_| simulator.informed(&mut rng).len()).sum::<usize>();
            (batches, cascades) = (batches + 1.0, cascades + runs);
        }
        best = best.min(start.elapsed().as_secs_f64() / batches);
    }
    println!("{best} {}", sizes as f64 / cascades as f64);
    Ok(())
}
