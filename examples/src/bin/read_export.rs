//! `insider-io`: reads a broker's export as it was saved, and accounts for every row.

use insider_io::{ReadParams, read_market, write_market};

const EXPORT: &str = "\
Dealings, first quarter

Insider;Ticker;Trade Date;Buy/Sell;Shares;Price (EUR)
007;ACME;31.01.2024;Purchase;1.500;12,50
008;ACME;01.02.2024;Sale;200;13,10
009;ACME;02.02.2024;Gift;50;
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (raw, clean) = (tempfile::tempdir()?, tempfile::tempdir()?);
    std::fs::write(raw.path().join("trades.csv"), EXPORT)?;

    let loaded = read_market(&raw, &ReadParams::default())?;
    for row in loaded.skipped.iter() {
        println!("Skipped line {} of {}: {}", row.line, row.file, row.reason);
    }

    write_market(&loaded.market, &clean)?;
    print!("{}", std::fs::read_to_string(clean.path().join("trades.csv"))?);
    Ok(())
}
