use tipoff::io::{ReadParams, read_market};
use tipoff::market::{Announcement, Instrument, Market, Price, Side, Time, TimeOfDay, Trade, date};

use crate::fixture;

/// A market with every kind of record, and ids that a spreadsheet would mangle.
fn market() -> Result<Market, Box<dyn std::error::Error>> {
    let mut market = Market::builder();
    let [monday, tuesday] = [4, 5].map(|day| date(2024, 3, day));
    let at = TimeOfDay::At(Time::constant(9, 45, 30, 0));
    market.trade(Trade::new("007", "ACME", monday, Side::Buy).filled(1500.0, 12.5).at(at))?;
    let mut put = Trade::new("=Åsa, Jr", "ACME", tuesday, Side::Sell).at(TimeOfDay::AfterClose);
    (put.instrument, put.planned, put.value) = (Instrument::Put, true, Some(900.25));
    market.trade(put)?;
    let news = Announcement::new("ACME", tuesday);
    market.announcement(news.at(TimeOfDay::BeforeOpen).of_kind("earnings"))?;
    let mut price = Price::new("ACME", monday, 12.4).adjusted(6.2);
    price.volume = Some(30_000.0);
    market.price(price)?;
    market.price(Price::new("ACME", tuesday, 6.5).adjusted(6.5))?;
    market.split("ACME", tuesday, 2.0)?;
    market.insider("007", "ACME")?;
    market.market_return(tuesday, -0.0125)?;
    market.attribute("007", "sector", "household")?;
    Ok(market.finish()?)
}

/// The folder is what `write_market` wrote. Its files are input tables, and so have no version.
#[test]
fn a_written_market_is_still_read_as_it_was() {
    let folder = fixture("tipoff", "market");
    let loaded = read_market(&folder, &ReadParams::default()).unwrap();
    assert_eq!(loaded.market, market().unwrap());
    assert_eq!(loaded.skipped.iter().count(), 0);
}
