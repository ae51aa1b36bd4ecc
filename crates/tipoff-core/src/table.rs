use std::borrow::Cow;

/// One value in a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// No value. NaN and infinities convert to this.
    Empty,
    /// Text, which a writer must keep from being read as a formula or markup.
    Text(Cow<'a, str>),
    /// A whole number.
    Integer(i64),
    /// A finite number.
    Number(f64),
    /// True or false.
    Bool(bool),
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<f64> for Cell<'_> {
    fn from(number: f64) -> Self {
        // Adding zero turns -0 into 0.
        if number.is_finite() { Self::Number(number + 0.0) } else { Self::Empty }
    }
}

impl From<bool> for Cell<'_> {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

macro_rules! from_integer {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Cell<'_> {
            fn from(n: $integer) -> Self {
                i64::try_from(n).map_or(Self::Number(n as f64), Self::Integer)
            }
        }
    )*};
}
from_integer!(i8, i32, i64, u16, u32, u64, usize);

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

type Column<'a> = Box<dyn Fn(usize) -> Cell<'a> + Send + Sync + 'a>;

/// A view of typed rows as named columns, for writers and reports.
///
/// Cells are computed when asked for, so a table of millions of rows costs no
/// memory of its own.
pub struct Table<'a> {
    rows: usize,
    names: Vec<String>,
    columns: Vec<Column<'a>>,
}

impl<'a> Table<'a> {
    /// Starts a table with one row for each item of `rows`.
    pub fn over<R: Sync>(rows: &'a [R]) -> TableBuilder<'a, R> {
        let table = Table { rows: rows.len(), names: Vec::new(), columns: Vec::new() };
        TableBuilder { rows, table }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.rows
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// The column names, in order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The cell at `row` and `column`, or `None` outside the table.
    pub fn cell(&self, row: usize, column: usize) -> Option<Cell<'a>> {
        self.columns.get(column).filter(|_| row < self.rows).map(|cell| cell(row))
    }

    /// The cells of one row; none past the end.
    pub fn row(&self, row: usize) -> impl Iterator<Item = Cell<'a>> + '_ {
        (0..self.columns.len()).map_while(move |column| self.cell(row, column))
    }
}

impl std::fmt::Debug for Table<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Table").field("rows", &self.rows).field("names", &self.names).finish()
    }
}

/// Adds columns to the table that [`Table::over`] started.
#[derive(Debug)]
#[must_use]
pub struct TableBuilder<'a, R> {
    rows: &'a [R],
    table: Table<'a>,
}

impl<'a, R: Sync> TableBuilder<'a, R> {
    /// Adds a column whose cells are `value` of each row.
    pub fn column<V: Into<Cell<'a>>>(
        mut self,
        name: impl Into<String>,
        value: impl Fn(&'a R) -> V + Send + Sync + 'a,
    ) -> Self {
        let rows = self.rows;
        self.table.names.push(name.into());
        self.table.columns.push(Box::new(move |row| value(&rows[row]).into()));
        self
    }

    /// The finished table.
    pub fn finish(self) -> Table<'a> {
        self.table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undefined_numbers_are_empty_and_the_outside_is_none() {
        let rows = [("a", f64::NAN), ("b", 2.0)];
        let table = Table::over(&rows).column("id", |r| r.0).column("x", |r| r.1).finish();
        assert_eq!(table.row(0).collect::<Vec<_>>(), [Cell::from("a"), Cell::Empty]);
        assert_eq!(table.cell(1, 1), Some(Cell::Number(2.0)));
        assert_eq!((table.cell(2, 0), table.cell(0, 2)), (None, None));
    }
}
