//! `insider-features`: tests records built in memory, with no files and no Mapper.

use insider_features::{
    Announcement, EvidenceParams, Market, Price, Side, StudyParams, Trade, date,
};
use rand::RngExt;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let days = std::iter::successors(Some(date(2022, 1, 3)), |day| day.tomorrow().ok());
    let weekdays = days.filter(|day| day.weekday().to_monday_one_offset() < 6);
    let days: Vec<_> = weekdays.take(610).collect();

    // Every 20 days the price moves 6% on news. One investor knows which way; one guesses.
    let (mut records, mut close) = (Market::builder(), 100.0);
    let mut rng = tipoff_core::stream(0, 0);
    let side = |buys| if buys { Side::Buy } else { Side::Sell };
    for (at, &day) in days.iter().enumerate() {
        close *= rng.random_range(0.99..1.01);
        if at % 20 == 19 {
            let (good, guess) = (rng.random_bool(0.5), rng.random_bool(0.5));
            close *= if good { 1.06 } else { 0.94 };
            records.announcement(Announcement::new("ACME", day))?;
            records.trade(Trade::new("tipped", "ACME", days[at - 2], side(good)))?;
            records.trade(Trade::new("guessing", "ACME", days[at - 2], side(guess)))?;
        }
        records.price(Price::new("ACME", day, close))?;
    }

    let market = records.finish()?;
    let study = StudyParams::default().prepare(&market)?;
    for pair in EvidenceParams::default().test(&study)?.pairs {
        let (name, verdict) = (market.investor_name(pair.investor), pair.verdict);
        println!("{name}: won {} of {}, {}", verdict.wins, verdict.bets, verdict.status.name());
    }
    Ok(())
}
