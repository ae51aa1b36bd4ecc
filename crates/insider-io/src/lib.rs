//! Reads trades, prices and announcements from files as people really save them,
//! and writes results whole or not at all.
//!
//! ```
//! use insider_io::{ReadParams, TableKind, read_market};
//!
//! let folder = tempfile::tempdir()?;
//! let export = "\
//! Dealings, first quarter
//!
//! Insider;Ticker;Trade Date;Buy/Sell;Shares;Price (EUR)
//! 007;ACME;31.01.2024;Purchase;1.500;12,50
//! 008;ACME;01.02.2024;Sale (Partial);200;13,10
//! 009;ACME;02.02.2024;Gift;50;
//! ";
//! std::fs::write(folder.path().join("Trades.csv"), export)?;
//!
//! let loaded = read_market(&folder, &ReadParams::default())?;
//! let first = loaded.market.trades().next().unwrap();
//! assert_eq!((first.investor, first.quantity, first.price), ("007", Some(1500.0), Some(12.5)));
//!
//! let trades = loaded.account.table(TableKind::Trades).unwrap();
//! assert_eq!((trades.rows_read, trades.rows_used), (3, 2));
//! let gift = loaded.skipped.iter().next().unwrap();
//! assert_eq!(gift.line, 6);
//! assert_eq!(gift.reason, "side `Gift` is not a purchase or sale on the market");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing is dropped or guessed in silence. A row that cannot be used is listed in
//! [`Skipped`]; a file that can be read in two ways is an [`Error`] that names the
//! setting in [`ReadParams`] that settles it.
//!
//! # Tour
//!
//! - [`read_market`] turns a folder of tables into a [`Market`](insider_features::Market)
//!   and an [`Account`] of how it was read. [`read_investor_list`] reads a list of ids.
//! - [`cases`] reads a table of cases, with any columns, for a model.
//! - [`edgar`] turns the SEC's filings into such a folder, and [`read_raw_tables`] reads one
//!   for a training table, vendors' layouts included.
//! - [`table`] streams any CSV, TSV, xlsx or Parquet file, within the [`limits`].
//! - [`write_csv`] writes a [`Table`](tipoff_core::Table), [`write_market`] a market, and
//!   [`OutputFolder`] publishes several files together.
//!
//! The repository's `docs/input.md` lists the tables, columns and spellings.
//!
//! # Features
//!
//! - `parquet` (default): reads Parquet files. It needs a C compiler, for zstd.
//! - `chinese`: scores Chinese news against a lexicon.

pub mod cases;
pub mod edgar;
mod error;
pub mod limits;
mod market;
mod spelling;
pub mod table;
mod write;

pub use error::Error;
pub use market::{
    Account, ColumnChoice, ColumnUse, InvestorList, Loaded, Profile, Provenance, RawTables,
    ReadParams, RowFilter, Rows, SkipCause, Skipped, SkippedRow, TableAccount, TableKind,
    read_investor_list, read_market, read_market_with, read_raw_tables, read_raw_tables_with,
};
pub use market::{Links, read_edges, read_memberships};
pub use table::{DateOrder, DecimalMark};
pub use write::{OutputFolder, write_csv, write_market};
