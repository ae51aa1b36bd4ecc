#![doc = include_str!("../README.md")]
//!
//! ## Where to look
//!
//! | To | Use |
//! |---|---|
//! | Turn a folder of tables into a [`Market`](insider_features::Market) | [`read_market`], with [`ReadParams`] |
//! | Do the same with Arrow record batches, or turn a [`Table`] into one | [`market_from_batches`], [`to_record_batch`] |
//! | Mix batches, files and a folder, or keep results in memory | [`Tables`], [`Sink`] |
//! | Find all that is wrong with a folder at once | [`Tables::inspect`] |
//! | See how it was read, and what was left out | [`ReadReport`], [`Skipped`] |
//! | Read a list of ids, or a network | [`read_investor_list`], [`read_edges`], [`read_memberships`] |
//! | Read a table of cases, with any columns, for a model | [`cases`] |
//! | Turn the SEC's filings into a folder of tables | [`edgar`] |
//! | Read a folder for a training table, vendors' layouts included | [`read_raw_tables`] |
//! | Stream any table, within the [`limits`] | [`table`] |
//! | Write a [`Table`], a market, or several files together | [`write_csv`], [`write_market`], [`OutputFolder`] |

pub mod cases;
#[cfg(feature = "edgar")]
pub mod edgar;
mod error;
pub mod limits;
mod market;
mod spelling;
pub mod table;
mod write;

/// Gives settings that parse and display the conversions through which serde stores them.
macro_rules! stored_as_text {
    ($($setting:ty),*) => {$(
        impl TryFrom<String> for $setting {
            type Error = Error;

            fn try_from(text: String) -> Result<Self, Error> {
                text.parse()
            }
        }

        impl From<$setting> for String {
            fn from(setting: $setting) -> Self {
                setting.to_string()
            }
        }
    )*};
}
use stored_as_text;

pub use bytesize::ByteSize;
pub use error::Error;
pub use insider_features;
pub use market::{
    ColumnChoice, ColumnUse, InvestorList, Loaded, Profile, Provenance, RawTables, ReadParams,
    ReadReport, Repeats, RowFilter, Rows, SkipCause, Skipped, SkippedRow, TableKind, TableReport,
    Tables, read_investor_list, read_market, read_market_for_rules, read_market_or_prices,
    read_market_with, read_raw_tables, read_raw_tables_with,
};
pub use market::{Constant, Inspection, Join, Problem, Spelling};
pub use market::{Links, Treatment, read_edges, read_memberships};
pub use table::{DateOrder, DecimalMark, Encoding};
pub use tipoff_core::{
    CalendarDate, Cell, CellType, CellValue, Progress, Table, TableBuilder, Watch, unwatched,
};
pub use write::{OutputFolder, Sink, TableFormat, TablePieces, write_csv, write_market};
#[cfg(feature = "arrow")]
pub use {arrow_array, arrow_schema, market::market_from_batches, write::to_record_batch};
