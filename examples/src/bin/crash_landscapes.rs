//! Watches the loops in a sliding cloud of daily returns, as Gidea and Katz do in "Topological Data
//! Analysis of Financial Time Series: Landscapes of Crashes".
//!
//! Give it a table with a date and then the closes of a few indices, oldest first. The paper has
//! the S&P 500, the Dow, the NASDAQ and the Russell 2000.

use insider_io::table::{Numbers, TableReader};
use ndarray::{Array1, Array2, Axis, s};
use persistence::RipsParams;
use rand::RngExt;
use tipoff_examples::Result;

/// Trading days in one cloud.
const WINDOW: usize = 50;

fn read(path: &str) -> Result<(Vec<String>, Array2<f64>)> {
    let mut table = TableReader::open(path)?;
    let columns = 1..table.header().width();
    let (mut numbers, mut days, mut closes) =
        (Numbers::new(columns.clone(), None), Vec::new(), Vec::new());
    while table.advance()? {
        let row = columns.clone().map(|column| numbers.read(&table, column));
        if let Some(row) = row.collect::<std::result::Result<Option<Vec<_>>, _>>()? {
            days.push(table.row().text(0).to_owned());
            closes.extend(row);
        }
    }
    let closes = Array2::from_shape_vec((days.len(), columns.len()), closes)?;
    Ok((days, closes))
}

/// Four indices that move together, and grow wilder towards day 700.
fn made_up() -> (Vec<String>, Array2<f64>) {
    let (mut rng, mut closes) = (tipoff_core::stream(1, 0), Array2::from_elem((1000, 4), 100.0));
    for day in 1..1000 {
        let size = 0.01 + 0.03 * (-((day as f64 - 700.0) / 80.0).powi(2)).exp();
        let market: f64 = rng.random_range(-1.0..1.0);
        for index in 0..4 {
            let change = size * (market + rng.random_range(-0.6..0.6));
            closes[[day, index]] = closes[[day - 1, index]] * change.exp();
        }
    }
    println!("Made-up indices, which are wildest on day 700.");
    ((0..1000).map(|day| format!("day {day}")).collect(), closes)
}

fn main() -> Result {
    let (days, closes) =
        std::env::args().nth(1).map_or_else(|| Ok(made_up()), |path| read(&path))?;
    if days.len() <= WINDOW {
        return Err(format!("more than {WINDOW} days are needed").into());
    }
    let returns = (&closes.slice(s![1.., ..]) / &closes.slice(s![..-1, ..])).ln();
    let norm = |cloud| RipsParams::default().of_points(cloud)?[1].landscape_norm(1.0);
    let norms = returns.axis_windows(Axis(0), WINDOW).into_iter().map(norm);
    let norms = norms.collect::<std::result::Result<Array1<f64>, _>>()?;

    println!("The L1 norm of the loops' landscape, averaged up to each day:");
    let means: Vec<f64> =
        norms.axis_chunks_iter(Axis(0), WINDOW).map(|run| run.sum() / run.len() as f64).collect();
    let highest = means.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    for (run, mean) in means.into_iter().enumerate() {
        let day = &days[((run + 2) * WINDOW - 1).min(days.len() - 1)];
        println!("{day:>10} {mean:9.2e} {}", "#".repeat((50.0 * mean / highest) as usize));
    }
    println!(
        "The norm grows with the square of volatility, so compare it with that before you trust it."
    );
    Ok(())
}
