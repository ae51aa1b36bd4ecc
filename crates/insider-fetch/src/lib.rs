#![doc = include_str!("../README.md")]

mod cache;
mod client;
mod error;
mod factors;
mod fetched;
pub mod labels;
mod params;
mod prices;
mod reply;
mod sec;
mod session;

pub use error::Error;
pub use fetched::{FAILED, Failure, Fetched};
pub use insider_io;
pub use jiff::civil::{Date, date};
pub use params::{ApiKey, FetchParams};
