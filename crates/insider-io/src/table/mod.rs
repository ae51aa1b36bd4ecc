//! Streams the rows of any table, knowing nothing of what they mean.
//!
//! [`TableReader`] finds the format, separator and header of one file. [`Numbers`] and
//! [`Dates`] read cells by the conventions that the whole file follows.
//!
//! ```
//! use insider_io::table::{Numbers, RowKind, TableReader};
//!
//! # let folder = tempfile::tempdir()?;
//! let path = folder.path().join("firms.csv");
//! std::fs::write(&path, "Staff by firm\n\nfirm;sector;staff\n007;oil;1.200\n008;gas;2,5\n")?;
//!
//! let mut table = TableReader::open(&path)?;
//! let mut numbers = Numbers::new([2], None);
//! let mut rows = Vec::new();
//! while table.advance()? {
//!     assert_eq!(table.row().kind(), RowKind::Data);
//!     rows.push((table.row().text(0).to_owned(), numbers.read(&table, 2)?));
//! }
//! numbers.finish(&table)?;
//! assert_eq!(rows, [("007".into(), Some(1200.0)), ("008".into(), Some(2.5))]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ahead;
mod archive;
mod convention;
mod dates;
mod delimited;
pub(crate) mod files;
mod format;
mod header;
mod numbers;
#[cfg(feature = "parquet")]
mod parquet;
mod reader;
mod row;
mod text_stream;
mod workbook;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

pub use dates::{DateOrder, Dates};
pub(crate) use files::{TableFiles, table_files};
pub use numbers::{DecimalMark, Numbers};
pub use reader::{Expected, TableReader};
pub use row::{Row, RowKind};

use crate::Error;

/// One format's rows, titles and blanks included.
trait Source: Send {
    /// Fills `row`; false at the end.
    fn read(&mut self, row: &mut Row) -> Result<bool, Error>;

    /// The share of the file that has been read.
    fn progress(&self) -> f64;
}

/// The decoders of binary formats panic on some damaged files. The program's panic hook still runs.
fn contain_panic<T>(path: &Path, decode: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Error::format(path, "the file is damaged")))
}
