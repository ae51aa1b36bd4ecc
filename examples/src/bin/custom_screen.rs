//! Screens a folder, or without an argument a simulated market, with a lens and
//! a clusterer of your own.
//!
//! `cargo run --release -p tipoff-examples --bin custom_screen [DIR]`

use tipoff::io::{ReadParams, read_market};
use tipoff::mapper::{Clusterer, ClustererError, Labels, Target};
use tipoff::market::Period;
use tipoff::ndarray::ArrayView2;
use tipoff::screen::{Detector, PairView, ScreenParams};
use tipoff::sim::market::MarketParams;

/// Puts together the pairs whose best day is the same day.
struct SameBestDay;

impl Clusterer for SameBestDay {
    fn cluster(&self, rows: ArrayView2<f64>) -> Result<Labels, ClustererError> {
        let best_day = |row: &[f64]| (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b]));
        Ok(rows.rows().into_iter().map(|row| best_day(&row.to_vec())).collect())
    }
}

fn share_of_days_before_news(pair: PairView) -> Option<f64> {
    let before = pair.daily.iter().filter(|day| matches!(day.period, Period::Before(_)));
    (pair.daily.len() >= 10).then(|| before.count() as f64 / pair.daily.len() as f64)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let market = match std::env::args().nth(1) {
        Some(folder) => read_market(folder, &ReadParams::default())?.market,
        None => MarketParams::default().simulate()?.market,
    };
    let detector =
        Detector::new(SameBestDay).paper_lenses().lens(Target::Highest, share_of_days_before_news);
    let screen = ScreenParams::default().run_detector(&market, &detector, tipoff::unwatched)?;

    for pair in screen.pairs.iter().filter(|pair| pair.mapper_candidate) {
        let investor = market.investor_name(pair.summary.investor);
        let company = market.company_name(pair.summary.company);
        println!("{investor} in {company}: {}", pair.verdict.status.name());
    }
    let placebos: Vec<usize> = screen.placebos.iter().map(|placebo| placebo.candidates).collect();
    println!("candidates on shifted calendars: {placebos:?}");
    Ok(())
}
