//! Plain-word summaries and self-contained HTML pages from tipoff's results.
//!
//! ```
//! use tipoff::screen::ScreenParams;
//! use tipoff::sim::market::MarketParams;
//! use tipoff_report::ScreenReport;
//!
//! let market = MarketParams::default().companies(5).investors(50).simulate()?.market;
//! let screen = ScreenParams::default().run(&market)?;
//! let report = ScreenReport::new(&screen, &market);
//! assert!(report.summary().text().starts_with("Coverage"));
//! assert!(report.page().html()?.contains("a lead, not proof"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Page`] is a list of [`Section`]s, which hold sentences and tables. Ids and
//! other text from users' files stay text, in a browser and in a terminal.

mod page;
mod screen;
mod train;
pub mod words;

pub use page::{Error, Grid, Page, Section};
pub use screen::ScreenReport;
pub use train::TrainReport;
