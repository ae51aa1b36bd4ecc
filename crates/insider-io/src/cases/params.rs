//! The settings for a table of cases, and how each pass over it opens the file.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tipoff_core::setters;

use crate::table::{Expected, TableFiles, TableReader};
use crate::{DateOrder, DecimalMark, Encoding, Error, RowFilter};

/// Settings for reading a table of cases.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CaseParams {
    /// Conditions that a row must all meet. Values are compared as
    /// [categories](super::CaseTable::categories).
    pub filters: Vec<RowFilter>,
    /// Names of columns that should be there, which help to find the header and the sheet.
    pub expected: Vec<String>,
    /// Settles dates that the file leaves open.
    pub date_order: Option<DateOrder>,
    /// Settles numbers that the file leaves open.
    pub decimal: Option<DecimalMark>,
    /// The encoding of text that is not UTF-8 and has no byte-order mark, in place of a guess.
    pub encoding: Option<Encoding>,
}

setters!(CaseParams {
    filters: Vec<RowFilter>,
    expected: Vec<String>,
    date_order: Option<DateOrder>,
    decimal: Option<DecimalMark>,
    encoding: Option<Encoding>,
});

impl CaseParams {
    pub(super) fn open<'a>(
        &self,
        files: &TableFiles,
        path: &Path,
    ) -> Result<TableReader<'a>, Error> {
        let field_of = |header: &str| self.expected.iter().position(|name| same_name(name, header));
        files.open(path, &Expected::new("", &field_of).encoding(self.encoding))
    }
}

pub(super) fn same_name(a: &str, b: &str) -> bool {
    let fold = |name: &str| name.trim().to_lowercase().replace(' ', "_");
    fold(a) == fold(b)
}

/// Advances a later pass to a line that the first one kept.
pub(super) fn move_to(reader: &mut TableReader, line: u64) -> Result<(), Error> {
    while reader.advance()? {
        if reader.row().line() == line {
            return Ok(());
        }
    }
    Err(Error::format(reader.path(), "the file changed while it was being read"))
}
