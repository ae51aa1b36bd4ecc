//! Typed market records and what is computed from them.

mod bets;
mod error;
mod evidence;
mod market;
mod network;
mod records;
mod returns;
mod stats;
mod study;
mod tables;

pub use bets::{Bet, LeftOut, UnusedTrades};
pub use error::{Error, RecordError};
pub use evidence::{
    CompanyBets, Coverage, Evidence, EvidenceParams, Guard, InvestorEvidence, PairEvidence,
    ReviewItem, Status, Verdict,
};
pub use jiff::civil::{Date, Time, date};
pub use market::{CompanyId, InvestorId, Market, MarketBuilder};
pub use network::InsiderNetwork;
pub use records::{Announcement, Instrument, Price, Side, TimeOfDay, Trade};
pub use returns::{Activity, DailyReturn, Lenses, PairReturns, PairSummary, return_matrix};
pub use study::{
    Benchmark, CompanyStudy, DataQuality, Event, EventSource, MarketHours, Period, PriceSource,
    Study, StudyParams,
};
pub use tables::{
    Breakdown, BreakdownRow, CompanyActivity, ComparedPair, Comparison, Description, GroupProfile,
    Overlap, Spread,
};
