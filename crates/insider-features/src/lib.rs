//! Typed market records, and the evidence of informed trading that they hold.
//!
//! ```
//! use insider_features::{
//!     Announcement, EvidenceParams, Market, Price, Side, StudyParams, Trade, date,
//! };
//!
//! // Every 20 trading days ACME moves 5% on news. One investor trades the right way
//! // two days earlier, and another always buys.
//! let days = std::iter::successors(Some(date(2024, 1, 1)), |day| day.tomorrow().ok());
//! let days: Vec<_> = days.filter(|day| day.weekday().to_monday_one_offset() < 6).take(420).collect();
//! let (mut market, mut close) = (Market::builder(), 100.0);
//! for (i, &day) in days.iter().enumerate() {
//!     close *= if i % 2 == 0 { 1.004 } else { 0.996 };
//!     if i % 20 == 19 && i < 400 {
//!         let good = "++-+---++-+++--+-+--".as_bytes()[i / 20] == b'+';
//!         close *= if good { 1.05 } else { 0.95 };
//!         let side = if good { Side::Buy } else { Side::Sell };
//!         market.announcement(Announcement::new("ACME", day))?;
//!         market.trade(Trade::new("tipped", "ACME", days[i - 2], side))?;
//!         market.trade(Trade::new("hopeful", "ACME", days[i - 2], Side::Buy))?;
//!     }
//!     market.price(Price::new("ACME", day, close))?;
//! }
//! let market = market.finish()?;
//!
//! let evidence = EvidenceParams::default().test(&StudyParams::default().prepare(&market)?)?;
//! let flagged = evidence.pairs.iter().filter(|pair| pair.verdict.flagged());
//! let names: Vec<_> = flagged.map(|pair| market.investor_name(pair.investor)).collect();
//! assert_eq!(names, ["tipped"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Tour
//!
//! | To | Use |
//! |---|---|
//! | Collect records | [`Market::builder`] |
//! | Define events and windows | [`StudyParams::prepare`], then [`Study::company`] |
//! | Get daily returns, F1 and F2 | [`CompanyStudy::returns`], [`return_matrix`] |
//! | Test who knew the news | [`EvidenceParams::test`]; see [`Verdict`] and [`Guard`] |
//! | List large and unusual bets | [`Evidence::review`] |
//! | Review the trading before one event | [`LookbackParams`] |
//! | Find people who trade together | [`RingParams::find`] |
//! | Measure distance to insiders | [`InsiderNetwork`] |
//! | Describe a market and its suspects | [`Description`], [`Comparison`], [`Breakdown`], [`Overlap`] |
//! | Build a training table | [`indicators`], [`labels`] |
//!
//! Returns, lenses and the descriptive tables follow Goel, Hansen and Kanniainen,
//! "Topological Clustering of Agents in Information Contagions: Application to
//! Financial Markets". The repository's `docs/evidence.md` explains the test.
//! This crate reads no files; `insider-io` does.

mod bets;
mod clouds;
mod error;
mod evidence;
pub mod indicators;
pub mod labels;
mod lookback;
mod market;
mod network;
mod records;
mod reference;
mod returns;
mod rings;
mod stats;
mod study;
mod tables;
mod timeline;

pub use bets::{Bet, LeftOut, UnusedTrades};
pub use clouds::{Cloud, PairClouds};
pub use error::{Error, RecordError};
pub use evidence::{
    BetBook, Chance, CompanyBets, Coverage, Evidence, EvidenceParams, Guard, InvestorEvidence,
    Odds, PairEvidence, ReviewItem, Status, Verdict,
};
pub use jiff::civil::{Date, Time, date};
pub use lookback::{EventDay, EventTrader, History, Lookback, LookbackParams, RunUp};
pub use market::{CompanyId, InvestorId, Market, MarketBuilder};
pub use network::{InsiderNetwork, Seat};
pub use records::{Announcement, Instrument, Price, Side, TimeOfDay, Trade};
pub use reference::{Matched, ReferenceParams, TradingDays};
pub use returns::{Activity, DailyReturn, Lenses, PairReturns, PairSummary, return_matrix};
pub use rings::{Ring, RingMember, RingParams};
pub use study::{
    Benchmark, CompanyStudy, DataQuality, Event, EventSource, MarketHours, Period, PriceSource,
    Study, StudyParams,
};
pub use tables::{
    Breakdown, BreakdownRow, CompanyActivity, ComparedPair, Comparison, Description, GroupProfile,
    Overlap, Spread,
};
pub use timeline::PlacedTrade;
pub use tipoff_core::{Progress, Watch, unwatched};
pub use {jiff, ndarray};
