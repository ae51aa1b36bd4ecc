//! Typed market records and what is computed from them.

mod error;
mod market;
mod records;

pub use error::{Error, RecordError};
pub use jiff::civil::{Date, Time, date};
pub use market::{CompanyId, InvestorId, Market, MarketBuilder};
pub use records::{Announcement, Instrument, Price, Side, TimeOfDay, Trade};
