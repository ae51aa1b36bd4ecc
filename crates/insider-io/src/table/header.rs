//! Tells the header from the title rows above it.

use std::collections::BTreeSet;

use super::{Encoding, Row};
use crate::{Error, limits};

/// What a caller knows of a table, which helps to find its header and sheet.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    #[cfg_attr(not(feature = "excel"), expect(dead_code))]
    pub(super) sheet: &'a str,
    pub(super) field_of: &'a dyn Fn(&str) -> Option<usize>,
    pub(super) encoding: Option<Encoding>,
}

impl<'a> Expected<'a> {
    /// `field_of` numbers the field that a column name stands for, and the header is
    /// the row that names the most fields. Of a workbook's sheets, one called `sheet`
    /// is preferred.
    pub fn new(sheet: &'a str, field_of: &'a dyn Fn(&str) -> Option<usize>) -> Self {
        Self { sheet, field_of, encoding: None }
    }

    /// Sets the encoding of text that is not UTF-8 and has no byte-order mark.
    #[must_use]
    pub fn encoding(self, encoding: Option<Encoding>) -> Self {
        Self { encoding, ..self }
    }
}

/// The first rows that are not blank.
pub(super) fn head(
    mut read: impl FnMut(&mut Row) -> Result<bool, Error>,
) -> Result<Vec<Row>, Error> {
    let (mut rows, mut row) = (Vec::new(), Row::default());
    while rows.len() < limits::HEADER_ROWS && read(&mut row)? {
        let names_separator = row.text(0).get(..4).is_some_and(|s| s.eq_ignore_ascii_case("sep="));
        if !(row.is_blank() || (row.line() == 1 && names_separator)) {
            rows.push(row.clone());
        }
    }
    Ok(rows)
}

/// The header's position, and how many fields it names.
pub(super) fn find(head: &[Row], expected: &Expected) -> Option<(usize, usize)> {
    let widest = head.iter().map(Row::filled).max()?;
    let is_wide = |row: &Row| 2 * row.filled() > widest;
    // A data frame's index column has no name.
    let is_full = |row: &Row| row.filled() + usize::from(row.text(0).is_empty()) >= widest;
    let first_wide = head.iter().position(is_wide).unwrap_or(0);
    let nearly_full = |row: &Row| is_full(row) || (is_wide(row) && row.filled() + 1 >= widest);
    let by_shape = head.iter().position(nearly_full).unwrap_or(first_wide);

    let (mut best, mut most) = (by_shape, 0);
    for (at, row) in head.iter().enumerate() {
        // One familiar word in a row of data does not make it the header.
        let needed = if at > by_shape && widest > 1 { (most + 1).max(2) } else { most + 1 };
        let known = row.texts().filter_map(expected.field_of).collect::<BTreeSet<_>>().len();
        if known >= needed || (known == most && known > 0 && at == by_shape) {
            (best, most) = (at, known);
        }
        // Below a header that has two known names and the full width, all is data.
        if most >= 2 && at >= by_shape && is_full(&head[best]) {
            break;
        }
    }
    Some((best, most))
}

/// The first of `rows`, with a blank in front if R has left its column of row names unnamed.
/// Between commas, a cell too many may as well come from a decimal comma in every row.
pub(super) fn with_row_names(rows: &[Row], separator: Option<u8>) -> Row {
    let (header, data) = (&rows[0], &rows[1..]);
    let names: BTreeSet<_> = data.iter().map(|row| row.text(0)).collect();
    let is_short = separator.is_some_and(|separator| separator != b',')
        && data.len() > 1
        && names.len() == data.len()
        && data.iter().all(|row| row.width() == header.width() + 1 && row.reach() == row.width());
    if !is_short {
        return header.clone();
    }
    let mut padded = Row::default();
    padded.restart(header.line());
    [""].into_iter().chain(header.texts()).for_each(|name| padded.append(name));
    padded
}

/// How well these rows look like a table; greater is better.
pub(super) fn fit(head: &[Row], expected: &Expected) -> (usize, usize, usize) {
    let Some((at, known)) = find(head, expected) else { return (0, 0, 0) };
    let width = head[at].width();
    let alike = head[at..].iter().filter(|row| row.width() == width && width > 1).count();
    (known, alike, width)
}
