use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use bytesize::ByteSize;
use insider_features::Budget;
use serde::{Deserialize, Serialize};

use super::{Constant, Spelling, TableKind, fields, layouts};
use crate::error::listed;
use crate::{DateOrder, DecimalMark, Encoding, Error};

/// Says which column holds a field; parsed from `[TABLE.]FIELD=HEADER`.
///
/// Without a table it holds in every file that has such a field and such a header.
/// With nothing after the `=`, the field is not read.
///
/// ```
/// use insider_io::ColumnChoice;
///
/// assert!("trades.investor=Owner".parse::<ColumnChoice>().is_ok());
/// assert!("prices.investor=Owner".parse::<ColumnChoice>().is_err());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ColumnChoice {
    pub(super) table: Option<TableKind>,
    pub(super) field: String,
    pub(super) header: String,
}

impl FromStr for ColumnChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let refuse = |need: String| Error::param("ReadParams::columns", need, text);
        let (target, header) =
            text.split_once('=').ok_or_else(|| refuse("[TABLE.]FIELD=HEADER".into()))?;
        let target = target.trim().to_lowercase();
        let all = || TableKind::ALL.iter().chain(TableKind::OTHERS).copied();
        let (table, field) = match target.split_once('.') {
            None => (None, target.as_str()),
            Some((name, field)) => {
                let unknown = || {
                    refuse(format!("for one of the tables {}", listed(all().map(TableKind::name))))
                };
                (Some(TableKind::called(name).ok_or_else(unknown)?), field)
            }
        };
        let is_meant = |&kind: &TableKind| table.is_none_or(|table| table == kind);
        let tables = all().filter(is_meant);
        let wide = |kind| {
            layouts::plain(kind).iter().map(|column| column.0).filter(move |_| table.is_some())
        };
        let names: std::collections::BTreeSet<_> = tables
            .flat_map(|kind| fields::of(kind).iter().map(|spec| spec.name).chain(wide(kind)))
            .chain(all().filter(is_meant).flat_map(fields::extras))
            .collect();
        // The other tables take any name, under which the column passes through.
        if !(names.contains(field) || table.is_some_and(|table| TableKind::OTHERS.contains(&table)))
        {
            let names = names.into_iter().collect::<Vec<_>>().join(", ");
            return Err(refuse(format!("for one of the fields {names}")));
        }
        Ok(Self { table, field: field.to_string(), header: header.trim().into() })
    }
}

impl ColumnChoice {
    /// Whether both are choices for one field of the same tables.
    pub fn is_about(&self, other: &Self) -> bool {
        (self.table, &self.field) == (other.table, &other.field)
    }
}

impl fmt::Display for ColumnChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.map_or(Ok(()), |table| write!(f, "{table}."))?;
        write!(f, "{}={}", self.field, self.header)
    }
}

/// Keeps the trades whose cell is one of some values (`COLUMN=A,B`), or is none of
/// them (`COLUMN!=A,B`).
///
/// The column is a header or a field. Cells are compared as text, in any letter case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RowFilter {
    pub(crate) column: String,
    pub(crate) keeps_matches: bool,
    pub(crate) values: Vec<String>,
}

impl FromStr for RowFilter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let refuse = || Error::param("ReadParams::filters", "COLUMN=A,B or COLUMN!=A,B", text);
        let (left, values) = text.split_once('=').ok_or_else(refuse)?;
        let column = left.strip_suffix('!').unwrap_or(left).trim();
        if column.is_empty() || column.ends_with(['<', '>']) || values.starts_with('=') {
            return Err(refuse());
        }
        let values =
            values.split(',').map(|value| crate::spelling::text::tidy(value).into()).collect();
        Ok(Self { column: column.into(), keeps_matches: !left.ends_with('!'), values })
    }
}

impl fmt::Display for RowFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.keeps_matches { "=" } else { "!=" };
        write!(f, "{}{sign}{}", self.column, self.values.join(","))
    }
}

crate::stored_as_text!(ColumnChoice, RowFilter);

/// What equal trades in two files are, where no id tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Repeats {
    /// One trade, in exports that overlap; parsed from `once`.
    Once,
    /// Separate trades; parsed from `each`.
    Each,
}

impl FromStr for Repeats {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.to_lowercase().as_str() {
            "once" => Ok(Self::Once),
            "each" => Ok(Self::Each),
            _ => Err(Error::param("ReadParams::repeats", "once or each", text)),
        }
    }
}

/// How to read a market's files. The default guesses nothing.
///
/// ```
/// use insider_io::{DateOrder, ReadParams, TableKind};
///
/// let params = ReadParams::default()
///     .file(TableKind::Trades, "exports/march.xlsx")
///     .column("investor=Owner".parse()?)
///     .filter("account!=spouse,child".parse()?)
///     .date_order(Some(DateOrder::Dmy));
/// assert_eq!(params.filters[0].to_string(), "account!=spouse,child");
/// # Ok::<(), insider_io::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadParams {
    /// Files or folders to read in place of the folder's own.
    /// Relative paths start at the working directory.
    pub files: BTreeMap<TableKind, PathBuf>,
    /// Columns named by the user.
    pub columns: Vec<ColumnChoice>,
    /// What cells mean whose words are not known.
    pub spellings: Vec<Spelling>,
    /// Values for the fields that files leave out.
    pub constants: Vec<Constant>,
    /// The encoding of text that is not UTF-8 and has no byte-order mark, in place of a guess.
    pub encoding: Option<Encoding>,
    /// Conditions that a trade must all meet.
    pub filters: Vec<RowFilter>,
    /// The order in dates, where a column leaves it open.
    pub date_order: Option<DateOrder>,
    /// The decimal mark, where a file leaves it open.
    pub decimal: Option<DecimalMark>,
    /// The exchange's time zone, such as `America/New_York`, to which times in UTC or
    /// with an offset are converted.
    pub time_zone: Option<String>,
    /// Days from a period's end to its publication where a table does not say, in place
    /// of the default 121. Only indicators use it.
    pub publication_lag: Option<u16>,
    /// What equal trades in two files are, in place of what the files suggest.
    pub repeats: Option<Repeats>,
    /// The worth of each currency in the one that has no rate.
    pub rates: BTreeMap<String, f64>,
    /// Joins tables only by ids that are spelled alike, and accepts a table that joins
    /// nothing.
    pub exact_ids: bool,
    /// The memory for a market's trades and all that is computed from them; see [`Budget`]. Without
    /// it they are all held. No result depends on it.
    pub memory: Option<ByteSize>,
    /// The folder for what does not fit in it, in place of the system's temporary one.
    pub scratch: Option<PathBuf>,
}

tipoff_core::setters!(ReadParams {
    files: BTreeMap<TableKind, PathBuf>,
    columns: Vec<ColumnChoice>,
    spellings: Vec<Spelling>,
    constants: Vec<Constant>,
    encoding: Option<Encoding>,
    filters: Vec<RowFilter>,
    date_order: Option<DateOrder>,
    decimal: Option<DecimalMark>,
    time_zone: Option<String>,
    publication_lag: Option<u16>,
    repeats: Option<Repeats>,
    rates: BTreeMap<String, f64>,
    exact_ids: bool,
    memory: Option<ByteSize>,
    scratch: Option<PathBuf>,
});

impl ReadParams {
    /// [`Self::memory`] with its folder.
    pub fn budget(&self) -> Option<Budget> {
        let budget = Budget::new(self.memory?.as_u64());
        Some(self.scratch.iter().cloned().fold(budget, Budget::folder))
    }

    /// Reads `table` from the file or folder at `path`.
    #[must_use]
    pub fn file(mut self, table: TableKind, path: impl Into<PathBuf>) -> Self {
        self.files.insert(table, path.into());
        self
    }

    /// Adds one column choice.
    #[must_use]
    pub fn column(mut self, choice: ColumnChoice) -> Self {
        self.columns.push(choice);
        self
    }

    /// Adds one filter.
    #[must_use]
    pub fn filter(mut self, filter: RowFilter) -> Self {
        self.filters.push(filter);
        self
    }
}
