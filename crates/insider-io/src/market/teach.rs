//! The user's own words for cells, and values for the fields that a file leaves out.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::filters::same_letters;
use super::mapping::{Mapping, columns_called};
use super::{ColumnChoice, TableKind, fields, side};
use crate::Error;
use crate::spelling::text::tidy;
use crate::table::{Row, TableReader};

/// Says what a cell means; parsed from `[TABLE.]FIELD:CELL=MEANING`.
///
/// A header may stand for the field. The cell may be in any letter case, and a `*` at its end
/// stands for any text. The first spelling that fits is used.
///
/// ```
/// assert!("side:Bought *=buy".parse::<insider_io::Spelling>().is_ok());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Spelling {
    table: Option<TableKind>,
    column: String,
    cell: String,
    meaning: String,
}

impl FromStr for Spelling {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text
            .rsplit_once('=')
            .and_then(|(left, meaning)| Some((left.split_once(':')?, meaning)));
        let Some(((column, cell), meaning)) = parts.filter(|parts| !parts.0.0.trim().is_empty())
        else {
            return Err(Error::param("ReadParams::spellings", "[TABLE.]FIELD:CELL=MEANING", text));
        };
        let scoped = column.split_once('.');
        let scoped = scoped.and_then(|(table, column)| Some((TableKind::called(table)?, column)));
        Ok(Self {
            table: scoped.map(|parts| parts.0),
            column: scoped.map_or(column, |parts| parts.1).trim().into(),
            cell: tidy(cell).into(),
            meaning: tidy(meaning).into(),
        })
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.map_or(Ok(()), |table| write!(f, "{table}."))?;
        write!(f, "{}:{}={}", self.column, self.cell, self.meaning)
    }
}

impl Spelling {
    fn fits(&self, text: &str) -> bool {
        let Some(start) = self.cell.strip_suffix('*') else {
            return same_letters(&self.cell, text);
        };
        text.get(..start.len()).is_some_and(|head| same_letters(start, head))
    }
}

/// A field's value wherever a file has no column for it, or a blank; parsed from
/// `[TABLE.]FIELD=VALUE`.
///
/// The table is the trades unless another is named. `{file}` stands for the file's name without
/// its ending.
///
/// ```
/// assert!("investor={file}".parse::<insider_io::Constant>().is_ok());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Constant {
    pub(super) table: TableKind,
    pub(super) field: String,
    pub(super) value: String,
}

impl FromStr for Constant {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let refuse = |need| Error::param("ReadParams::constants", need, text);
        let parts = text.split_once('=').filter(|parts| !parts.1.trim().is_empty());
        let (target, value) = parts.ok_or_else(|| refuse("[TABLE.]FIELD=VALUE".into()))?;
        let scope = if target.contains('.') { "" } else { "trades." };
        match format!("{scope}{target}=").parse() {
            Ok(ColumnChoice { table, field, .. }) => Ok(Self {
                table: table.unwrap_or(TableKind::Trades),
                field,
                value: tidy(value).into(),
            }),
            Err(Error::Param { need, .. }) => Err(refuse(need)),
            Err(other) => Err(other),
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}={}", self.table, self.field, self.value)
    }
}

crate::stored_as_text!(Spelling, Constant);

/// Respells the cells of `table`, and returns the positions of the `spellings` that have a column.
///
/// Those that name a header come before there is a `mapping`, which their cells may help to make.
pub(super) fn respell(
    table: &mut TableReader,
    kind: TableKind,
    mapping: Option<&Mapping>,
    spellings: &[Spelling],
) -> Result<Vec<usize>, Error> {
    let column = |spelling: &Spelling| {
        let is_field = fields::of(kind).iter().any(|spec| spec.name == spelling.column);
        match mapping {
            _ if spelling.table.is_some_and(|table| table != kind) => None,
            Some(mapping) if is_field => mapping.column_of(&spelling.column),
            None if !is_field => columns_called(table.header(), &spelling.column).pop(),
            _ => None,
        }
    };
    let bound = spellings
        .iter()
        .enumerate()
        .filter_map(|(at, own)| Some((at, (column(own)?, own.clone()))));
    let (applied, mut bound): (Vec<_>, Vec<_>) = bound.unzip();
    bound.sort_by_key(|pair| pair.0);
    for own in bound.chunk_by(|a, b| a.0 == b.0) {
        require_p_beside_k(table, own)?;
    }
    let edit = move |row: &mut Row, _: usize, _: &mut String| {
        for own in bound.chunk_by(|a, b| a.0 == b.0) {
            if let Some((at, spelling)) = own.iter().find(|(at, own)| own.fits(row.text(*at))) {
                row.replace(*at, &spelling.meaning);
            }
        }
        true
    };
    if !applied.is_empty() {
        table.edit(&[], Arc::new(edit));
    }
    Ok(applied)
}

/// Where K is a purchase, as in Czech or Polish, P may be a sale, and not Form 4's purchase. `own`
/// are one column's spellings.
fn require_p_beside_k(table: &TableReader, own: &[(usize, Spelling)]) -> Result<(), Error> {
    let meaning =
        |cell| own.iter().find(|own| own.1.fits(cell)).map(|own| own.1.meaning.to_lowercase());
    let (column, is_open) =
        (own[0].0, meaning("K").is_some_and(|k| side::is_side_word(&k)) && meaning("P").is_none());
    if !is_open || !table.any(column, |text| text.eq_ignore_ascii_case("p"))? {
        return Ok(());
    }
    Err(Error::Meaning {
        path: table.path().into(),
        line: table.header().line().max(1),
        problem: format!(
            "beside `K`, `P` in `{}` could be a purchase or a sale",
            table.header().text(column)
        ),
        remedy: "pass `ReadParams::spellings side:P=sell` or `ReadParams::spellings side:P=buy`"
            .into(),
    })
}

/// Gives `field` the `value` in every row that has none.
pub(super) fn fill(table: &mut TableReader, mapping: &mut Mapping, field: &str, value: String) {
    let held = mapping.column_of(field);
    mapping.notes.push(match held {
        Some(at) => {
            format!("the {field} is `{value}` only where `{}` is blank", mapping.headers[at])
        }
        None => format!("the {field} is `{value}` in every row"),
    });
    let edit = move |row: &mut Row, _: usize, _: &mut String| {
        match held {
            Some(at) if row.text(at).is_empty() => row.replace(at, &value),
            Some(_) => {}
            None => row.append(&value),
        }
        true
    };
    if held.is_none() {
        mapping.add(field);
    }
    table.edit(if held.is_none() { std::slice::from_ref(&field) } else { &[] }, Arc::new(edit));
}
