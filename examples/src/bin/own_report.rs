//! `tipoff-report`: prints a screen's report, with a section of your own, as HTML.

use tipoff::screen::{CaseParams, ScreenParams};
use tipoff::sim::market::MarketParams;
use tipoff_report::{ScreenReport, Section, figure};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let market = MarketParams::default().companies(10).investors(100).simulate()?.market;
    let screen = ScreenParams::default().run(&market)?;

    let gains: Vec<f64> = screen.evidence.bets.iter().filter_map(|bet| bet.gain).collect();
    let mut own = Section::new("Gains");
    own.draw(figure::histogram("Gains", "Gain (EUR)", "Bets", &gains), "Every bet before news.");

    let cases = CaseParams::default().collect(&screen, &market)?;
    let mut page = ScreenReport::new(&screen, &market).cases(&cases).page();
    page.sections.push(own);
    println!("{}", page.html()?);
    Ok(())
}
