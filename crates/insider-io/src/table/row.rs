use crate::spelling::text::{needs_apostrophe, tidy};

/// What a row below the header is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RowKind {
    /// An ordinary row.
    #[default]
    Data,
    /// The header again, as when files were joined.
    RepeatedHeader,
    /// A label such as `Total` beside sums.
    Total,
    /// It has more cells than the header, so they may have shifted.
    TooLong,
    /// The file ends in the middle of it.
    CutShort,
}

impl RowKind {
    /// Why such a row cannot be used; `None` for [`Data`](Self::Data).
    pub fn fault(self) -> Option<&'static str> {
        match self {
            Self::Data => None,
            Self::RepeatedHeader => Some("repeats the header"),
            Self::Total => Some("is a row of totals"),
            Self::TooLong => Some("has more cells than the header"),
            Self::CutShort => Some("is cut short by the end of the file"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Text,
    /// Stored as a number, so written here with a decimal point.
    Number,
    /// Text behind an apostrophe, to be taken as it is.
    Literal,
}

/// One row, with every cell as text.
///
/// Padding is trimmed and accents are composed. The typed cells of a workbook or
/// Parquet file are spelled with a decimal point, or in ISO 8601.
#[derive(Clone, Debug, Default)]
pub struct Row {
    text: String,
    /// Where each cell ends.
    cells: Vec<(usize, Origin)>,
    line: u64,
    pub(super) kind: RowKind,
    /// Whether a quoted cell runs over several lines.
    pub(super) multiline: bool,
    /// Whether the file ends here with no line break.
    pub(super) unterminated: bool,
}

impl Row {
    /// The line of a text file on which the row begins, the row of a sheet, or the
    /// row of a Parquet file; the first is 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// Whether it is data, or something else that lies among the data.
    pub fn kind(&self) -> RowKind {
        self.kind
    }

    /// The number of cells, blank ones included.
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// The text in `column`; empty past the row's end.
    pub fn text(&self, column: usize) -> &str {
        let Some(&(end, _)) = self.cells.get(column) else { return "" };
        &self.text[column.checked_sub(1).map_or(0, |before| self.cells[before].0)..end]
    }

    /// The text of every cell.
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.width()).map(|column| self.text(column))
    }

    pub(crate) fn is_literal(&self, column: usize) -> bool {
        self.origin(column) == Origin::Literal
    }

    pub(super) fn origin(&self, column: usize) -> Origin {
        self.cells.get(column).map_or(Origin::Text, |cell| cell.1)
    }

    pub(super) fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub(super) fn filled(&self) -> usize {
        self.texts().filter(|text| !text.is_empty()).count()
    }

    /// The number of cells up to the last that is not blank.
    pub(super) fn reach(&self) -> usize {
        self.texts().rposition(|text| !text.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len()
    }

    pub(super) fn restart(&mut self, line: u64) {
        self.text.clear();
        self.cells.clear();
        (self.line, self.multiline, self.unterminated) = (line, false, false);
    }

    pub(super) fn push(&mut self, text: &str, origin: Origin) {
        self.text.push_str(text);
        self.cells.push((self.text.len(), origin));
    }

    /// Adds a cell that is not stored as text.
    pub(super) fn push_shown(&mut self, value: impl std::fmt::Display, origin: Origin) {
        use std::fmt::Write;
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{value}");
        self.push("", origin);
    }

    /// Fills an empty row with typed cells that lie end to end in `text`, if none needs tidying.
    pub(super) fn fill_if_tidy(&mut self, text: &str, ends: &[usize]) -> bool {
        let mut start = 0;
        let is_tidy =
            |&end: &usize| has_tidy_ends(&text.as_bytes()[std::mem::replace(&mut start, end)..end]);
        let all_tidy = text.is_ascii() && ends.iter().all(is_tidy);
        if all_tidy {
            self.text.push_str(text);
            self.cells.extend(ends.iter().map(|&end| (end, Origin::Text)));
        }
        all_tidy
    }

    /// Adds a cell as somebody typed it.
    pub(super) fn push_text(&mut self, raw: &str) {
        if has_tidy_ends(raw.as_bytes()) && raw.is_ascii() {
            return self.push(raw, Origin::Text);
        }
        if let Some(literal) = raw.strip_prefix('\'').filter(|rest| needs_apostrophe(rest)) {
            return self.push(literal, Origin::Literal);
        }
        let text = tidy(raw);
        // ="007" keeps leading zeros in Excel; a space after the separator hides quotes.
        let opening = if raw.starts_with(' ') { "\"" } else { "=\"" };
        let quoted = text.strip_prefix(opening).and_then(|text| text.strip_suffix('"'));
        self.push(quoted.unwrap_or(&text), Origin::Text);
    }
}

fn has_tidy_ends(cell: &[u8]) -> bool {
    let is_tidy = |b: &u8| b.is_ascii_graphic() && !matches!(b, b'\'' | b'=');
    cell.first().is_none_or(is_tidy) && cell.last().is_none_or(is_tidy)
}

/// A queue of rows in flat arrays, which pass between cores far quicker than single rows.
#[derive(Default)]
pub(super) struct Rows {
    text: String,
    cells: Vec<(usize, Origin)>,
    rows: std::collections::VecDeque<Queued>,
    /// Where the first waiting row begins in `text` and in `cells`.
    front: (usize, usize),
}

struct Queued {
    end: (usize, usize),
    line: u64,
    multiline: bool,
    unterminated: bool,
}

impl Rows {
    pub fn is_full(&self) -> bool {
        self.text.len() + self.cells.len() + self.rows.len() >= 1 << 17
    }

    pub fn push(&mut self, row: &Row) {
        self.text.push_str(&row.text);
        self.cells.extend_from_slice(&row.cells);
        let (end, &Row { line, multiline, unterminated, .. }) =
            ((self.text.len(), self.cells.len()), row);
        self.rows.push_back(Queued { end, line, multiline, unterminated });
    }

    /// False if none is left.
    pub fn pop_into(&mut self, row: &mut Row) -> bool {
        let Some(Queued { end, line, multiline, unterminated }) = self.rows.pop_front() else {
            return false;
        };
        let start = std::mem::replace(&mut self.front, end);
        row.restart(line);
        row.text.push_str(&self.text[start.0..end.0]);
        row.cells.extend_from_slice(&self.cells[start.1..end.1]);
        (row.multiline, row.unterminated) = (multiline, unterminated);
        true
    }
}
