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
//! assert!(report.summary().text().contains("could be tested"));
//! assert!(report.page().html()?.contains("a lead, not proof"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | For the result of | Use |
//! |---|---|
//! | [`tipoff::screen`] | [`ScreenReport`] |
//! | [`tipoff::event`], [`tipoff::rings`] | [`EventReport`], [`events_section`], [`event_section`], [`add_event_views`], [`rings_section`] |
//! | [`tipoff::rules`] | [`rules_page`], [`rules_sections`] |
//! | [`tipoff::io::Tables::inspect`] | [`inspection_page`], [`config_of`] |
//! | [`tipoff::validate`] | [`validation_page`], [`validation_summary`] |
//! | [`tipoff::montecarlo`] | [`montecarlo_page`] |
//! | [`tipoff::train`], [`tipoff::explain`] | [`TrainReport`], [`ExplainReport`] |
//! | Any Mapper graph | [`mapper_page`] |
//! | Your own numbers | [`figure`], and a [`PageTable`] in a [`Section`] |
//!
//! A [`Page`] is a list of [`Section`]s, which hold sentences, tables and
//! [figures](figure). Ids and other text from users' files stay text, in a browser and in a
//! terminal. Only [`Page::html`] can fail. Pass each report the market or cases that its result
//! came from.

mod event;
mod event_report;
mod explain;
mod explain_figures;
pub mod figure;
mod grid;
mod inspection;
mod link;
mod mapper_page;
mod montecarlo;
mod page;
mod repairs;
mod rings;
mod rules;
mod screen;
mod section;
mod train;
mod train_figures;
mod validation;
mod validation_page;
pub mod words;

pub use event::{add_event_views, event_section, events_section};
pub use event_report::EventReport;
pub use explain::ExplainReport;
pub use grid::PageTable;
pub use inspection::{config_of, inspection_page};
pub use mapper_page::mapper_page;
pub use montecarlo::montecarlo_page;
pub use page::{Error, Page};
pub use rings::rings_section;
pub use rules::{rules_page, rules_sections};
pub use screen::ScreenReport;
pub use section::Section;
pub use train::TrainReport;
pub use validation::validation_summary;
pub use validation_page::validation_page;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
