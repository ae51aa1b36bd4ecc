//! The trades or events that each become a row of indicators, with all their columns.

use insider_features::labels::{Pseudonyms, Subject};
use insider_features::{Date, Instrument, TimeOfDay, Trade};
use tipoff_core::Cell;

use super::super::fields::{Field, key};
use super::super::mapping::Mapping;
use super::super::picker;
use crate::spelling::text::{among, is_missing, truth};
use crate::table::{Numbers, TableReader};
use crate::{DecimalMark, Error};

/// The columns whose text names no person.
const IMPERSONAL: &str = "company date time side kind instrument sector industry exchange quantity price value \
    sharesafter underlyingshares derivativestraded derivativesafter derivativesheld exerciseprice";

/// Trades or events in the order of their files. A cell takes 16 bytes and its text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    names: Vec<String>,
    /// Each row's company and date.
    keys: Vec<(Box<str>, Date)>,
    /// A column ends early where its last cells are blank.
    columns: Vec<Vec<Box<str>>>,
}

impl Rows {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// Each row's company and date.
    pub fn events(&self) -> impl ExactSizeIterator<Item = (&str, Date)> {
        self.keys.iter().map(|(company, date)| (&**company, *date))
    }

    /// The names of the columns, among them `company` and `date`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The position of the column called `name`, in any letter case and punctuation.
    pub fn column(&self, name: &str) -> Option<usize> {
        let exact = self.names.iter().position(|held| held == name);
        exact.or_else(|| self.names.iter().position(|held| key(held) == key(name)))
    }

    /// The text of a cell; empty outside the table.
    pub fn text(&self, row: usize, column: Option<usize>) -> &str {
        column.and_then(|column| self.columns.get(column)?.get(row)).map_or("", |text| text)
    }

    /// A cell for writing: a negative number is a number, and the rest stays as it is spelled.
    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        let text = self.text(row, Some(column));
        let signed = text.starts_with(['-', '+']).then(|| text.parse::<f64>().ok()).flatten();
        signed.map_or(text.into(), Cell::from)
    }

    /// A cell as true or false: `1`, `true`, `yes` or `y`, against `0`, `false`, `no` or `n`.
    pub fn truth(&self, row: usize, column: usize) -> Option<bool> {
        let text = self.text(row, Some(column));
        let number = text.parse().ok().or_else(|| truth(text).map(f64::from))?;
        [0.0, 1.0].contains(&number).then_some(number == 1.0)
    }

    /// The rows as people's trades or companies' events, for labelling.
    pub fn subjects(&self) -> Vec<Subject<'_>> {
        let [investor, name, co_filers] =
            ["investor", "name", "co_filers"].map(|name| self.column(name));
        let subject = |(row, (company, date))| {
            let mut subject =
                Subject::new(company, date).by(self.text(row, investor), self.text(row, name));
            subject.co_filers = self.text(row, co_filers);
            subject
        };
        self.events().enumerate().map(subject).collect()
    }

    /// Replaces by pseudonyms every column that could name somebody: all but the fields
    /// of a trade or event, true and false, fractions, and whole numbers below 1,000.
    pub fn pseudonymise(&mut self, pseudonyms: &Pseudonyms) {
        let is_measure = |text: &str| {
            text.is_empty()
                || truth(text).is_some()
                || text.parse::<f64>().is_ok_and(|n| n.fract() != 0.0 || n.abs() < 1e3)
        };
        for (name, cells) in self.names.iter().zip(&mut self.columns) {
            if name == "investor"
                || !(among(&key(name), IMPERSONAL) || cells.iter().all(|text| is_measure(text)))
            {
                cells
                    .iter_mut()
                    .filter(|text| !text.is_empty())
                    .for_each(|text| *text = pseudonyms.of(text).into());
            }
        }
    }

    /// Fills the blank cells of the column `name` with what `value` gives for each row.
    pub(super) fn fill<'v>(&mut self, name: &str, value: impl Fn(&Self, usize) -> Option<&'v str>) {
        let name = self.column(name).map_or(name.into(), |at| self.names[at].clone());
        for row in 0..self.len() {
            let column = self.names.iter().position(|held| *held == name);
            if let Some(text) = value(self, row)
                .filter(|text| !text.is_empty() && self.text(row, column).is_empty())
            {
                self.set(row, &name, text);
            }
        }
    }

    fn set(&mut self, row: usize, name: &str, text: &str) {
        let column = self.names.iter().position(|held| held == name).unwrap_or_else(|| {
            self.names.push(name.into());
            self.columns.push(Vec::new());
            self.names.len() - 1
        });
        let cells = &mut self.columns[column];
        cells.resize(cells.len().max(row + 1), Box::default());
        cells[row] = text.into();
    }

    fn put(&mut self, name: &str, value: Option<impl ToString>) {
        self.set(self.len() - 1, name, &value.map(|value| value.to_string()).unwrap_or_default());
    }

    pub(in crate::market) fn push_event(
        &mut self,
        investor: Option<&str>,
        company: &str,
        date: Date,
        time: Option<TimeOfDay>,
    ) {
        self.keys.push((company.into(), date));
        investor.inspect(|_| self.put("investor", investor));
        self.put("company", Some(company));
        self.put("date", Some(date));
        time.inspect(|_| self.put("time", time));
    }

    pub(in crate::market) fn push_trade(&mut self, trade: &Trade, mapping: &Mapping) {
        self.push_event(Some(trade.investor), trade.company, trade.date, trade.time);
        self.put("side", Some(trade.side.name()));
        let numbers = [
            ("quantity", Field::Quantity, trade.quantity),
            ("price", Field::Price, trade.price),
            ("value", Field::Value, trade.value),
        ];
        for (name, _, number) in
            numbers.into_iter().filter(|n| n.2.is_some() || mapping.column(n.1).is_some())
        {
            self.put(name, number);
        }
        if trade.instrument != Instrument::Stock || mapping.column(Field::Instrument).is_some() {
            self.put("instrument", Some(format!("{:?}", trade.instrument).to_lowercase()));
        }
        if trade.planned || mapping.column(Field::Planned).is_some() {
            self.put("planned", Some(trade.planned));
        }
    }
}

/// Copies the columns that hold no field into the last of the [`Rows`].
pub(in crate::market) struct Carrier {
    columns: Vec<(usize, String)>,
    numeric: Vec<usize>,
    numbers: Numbers,
}

impl Carrier {
    pub fn new(
        table: &TableReader,
        mapping: &Mapping,
        decimal: Option<DecimalMark>,
    ) -> Result<Self, Error> {
        let mut columns: Vec<(usize, String)> = Vec::new();
        for at in mapping.unused().into_iter().filter(|&at| !table.header().text(at).is_empty()) {
            let mut name = table.header().text(at).to_owned();
            while mapping.used().any(|field| field.0.name == name)
                || columns.iter().any(|held| held.1 == name)
            {
                name.push('_');
            }
            columns.push((at, name));
        }
        let numeric = picker::numeric(table, columns.iter().map(|column| column.0).collect())?;
        Ok(Self { columns, numbers: Numbers::new(numeric.clone(), decimal).percent(true), numeric })
    }

    pub fn carry(&mut self, table: &TableReader, rows: &mut Rows) -> Result<(), Error> {
        for (at, name) in &self.columns {
            let text = table.row().text(*at);
            // Whole numbers keep their spelling, as they may be ids with leading zeros.
            let is_respelled =
                self.numeric.contains(at) && !text.bytes().all(|byte| byte.is_ascii_digit());
            match if is_respelled { self.numbers.read(table, *at)? } else { None } {
                Some(number) => rows.put(name, Some(number)),
                None => {
                    rows.put(name, Some(text).filter(|text| !(is_respelled && is_missing(text))))
                }
            }
        }
        Ok(())
    }

    pub fn finish(&self, table: &TableReader) -> Result<Option<String>, Error> {
        self.numbers.finish(table)
    }
}
