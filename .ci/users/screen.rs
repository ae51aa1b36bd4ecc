//! A stranger's program: types from the single crates and from the umbrella must fit together.

use insider_features::Market;
use insider_io::{ReadParams, read_market};
use tipoff::screen::ScreenParams;
use tipoff_report::ScreenReport;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args().nth(1).ok_or("name a folder")?;
    let market: Market = read_market(folder, &ReadParams::default())?.market;
    let screen = ScreenParams::default().run(&market)?;
    assert!(screen.pairs.iter().any(|pair| pair.verdict.flagged()));
    assert!(ScreenReport::new(&screen, &market).page().html()?.contains("a lead, not proof"));
    Ok(())
}
