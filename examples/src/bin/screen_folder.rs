//! `tipoff`: screens a folder, or without an argument a simulated market, within a time limit.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tipoff::Progress;
use tipoff::io::{ReadParams, read_market};
use tipoff::market::StudyParams;
use tipoff::screen::ScreenParams;
use tipoff::sim::market::MarketParams;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let market = match std::env::args().nth(1) {
        Some(folder) => read_market(folder, &ReadParams::default())?.market,
        None => MarketParams::default().companies(30).investors(300).simulate()?.market,
    };

    let started = Instant::now();
    let watch = |progress: Progress| {
        if progress.done == progress.total {
            eprintln!("{}: done", progress.stage);
        }
        match started.elapsed() < Duration::from_secs(600) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    };
    let params = ScreenParams::default().study(StudyParams::default().windows(vec![4, 10]));
    let screen = params.run_with(&market, watch)?;

    for pair in screen.pairs.iter().filter(|pair| pair.verdict.flagged()) {
        let investor = market.investor_name(pair.summary.investor);
        let company = market.company_name(pair.summary.company);
        println!("{investor} in {company}: won {} of {}", pair.verdict.wins, pair.verdict.bets);
    }
    Ok(())
}
