use std::collections::BTreeSet;
use std::path::Path;

use insider_features::{Announcement, Date, Instrument, Market, Price, Time, TimeOfDay, Trade};
use tipoff_core::{Cell, CellType, Table};

use super::csv::CsvWriter;
use super::{OutputFolder, TableFormat};
use crate::market::{is_investor_header, locate::kind_of};
use crate::spelling::text::needs_apostrophe;
use crate::table::names::{file_name, visible_entries};
use crate::{Error, TableKind};

/// A column's name, and its cell in a row. A column of empty cells is left out.
type Column<'c, 'a, R> = (&'a str, &'c (dyn Fn(&R) -> Cell<'a> + Sync));

/// The rows of a Parquet file that are converted at a time.
const PIECE: usize = 1 << 16;

/// Writes `market` to `folder` as CSV files, whole or not at all, in linear time.
///
/// # Errors
/// Those of [`OutputFolder::write_market`] and [`OutputFolder::publish`].
pub fn write_market(market: &Market, folder: impl AsRef<Path>) -> Result<(), Error> {
    let mut out = OutputFolder::create(folder)?;
    out.write_market(market)?;
    out.publish()
}

impl OutputFolder {
    /// Stages the files, in the folder's [format](Self::format), from which
    /// [`read_market`](crate::read_market) reads an equal market, if it has a trade (with
    /// [`exact_ids`](crate::ReadParams::exact_ids) if its tables do not join). Empty tables and
    /// unused columns are left out, and so is what only
    /// [`read_market_for_rules`](crate::read_market_for_rules) reads.
    ///
    /// # Errors
    /// Those of [`claim_market`](Self::claim_market). [`Error::Param`] for an attribute called
    /// `investor` or nothing.
    /// [`Error::Io`] if writing fails.
    pub fn write_market(&mut self, market: &Market) -> Result<(), Error> {
        self.claim_market("write_market")?;
        self.trades(market)?;
        market.check()?;
        self.announcements(market)?;
        self.prices(market)?;
        self.rows(
            TableKind::Splits,
            || market.splits(),
            &[
                ("company", &|s: &(&str, Date, f64)| s.0.into()),
                ("date", &|s| s.1.into()),
                ("ratio", &|s| s.2.into()),
            ],
        )?;
        self.rows(
            TableKind::Insiders,
            || market.insider_spans(),
            &[
                ("investor", &|span: &(&str, &str, Option<Date>, Option<Date>)| span.0.into()),
                ("company", &|span| span.1.into()),
                ("start", &|span| span.2.into()),
                ("end", &|span| span.3.into()),
            ],
        )?;
        self.rows(
            TableKind::Companies,
            || companies(market),
            &[
                ("company", &|class: &(&str, Option<&str>, Option<&str>)| class.0.into()),
                ("sector", &|class| class.1.into()),
                ("industry", &|class| class.2.into()),
                ("name", &|class| {
                    market.company(class.0).and_then(|id| market.company_label(id)).into()
                }),
            ],
        )?;
        self.rows(
            TableKind::Factors,
            || market.market_returns().iter(),
            &[("date", &|r: &&(Date, f64)| r.0.into()), ("market", &|r| r.1.into())],
        )?;
        self.investors(market)
    }

    /// [Claims](Self::claim) all the tables of a market for `command`. Publishing removes those
    /// of its earlier ones that the new market lacks.
    ///
    /// # Errors
    /// As for [`claim`](Self::claim), and [`Error::Folder`] if the folder holds a table in
    /// another form, as it would be read with the new ones.
    pub fn claim_market(&mut self, command: &str) -> Result<(), Error> {
        let names: Vec<_> = TableKind::ALL
            .iter()
            .chain([&TableKind::Companies])
            .map(|table| format!("{table}.csv"))
            .collect();
        let entries = if self.path().exists() { visible_entries(self.path())? } else { Vec::new() };
        let mut tables = entries.iter().filter(|entry| kind_of(entry).is_some());
        let is_own = |entry: &Path| {
            names.iter().any(|name| self.path_of(name).file_name() == entry.file_name())
        };
        if let Some(entry) = tables.find(|entry| !is_own(entry)) {
            let problem = format!(
                "`{}` would be read as part of the new market; move it away, or write to \
                 another folder",
                file_name(entry)
            );
            return Err(Error::folder(self.path(), problem));
        }
        self.claim(command, &names.iter().map(String::as_str).collect::<Vec<_>>())?;
        names.iter().try_for_each(|name| self.withdraw(name))
    }

    fn trades<'a>(&mut self, market: &'a Market) -> Result<(), Error> {
        let instrument = |instrument| match instrument {
            Instrument::Put => "put",
            Instrument::Call => "call",
            _ => "stock",
        };
        let (has_options, has_plans) = market.trades().fold((false, false), |seen, t| {
            (seen.0 || t.instrument != Instrument::Stock, seen.1 || t.planned)
        });
        self.rows(
            TableKind::Trades,
            || market.trades(),
            &[
                ("investor", &|t: &Trade<'a>| t.investor.into()),
                ("company", &|t| t.company.into()),
                ("date", &|t| t.date.into()),
                ("time", &|t| time(t.time)),
                ("side", &|t| t.side.name().into()),
                ("quantity", &|t| t.quantity.into()),
                ("price", &|t| t.price.into()),
                ("value", &|t| t.value.into()),
                ("instrument", &|t| has_options.then(|| instrument(t.instrument)).into()),
                ("strike", &|t| t.strike.into()),
                ("expiry", &|t| t.expiry.into()),
                ("multiplier", &|t| t.multiplier.into()),
                ("planned", &|t| has_plans.then_some(t.planned).into()),
            ],
        )
    }

    fn announcements<'a>(&mut self, market: &'a Market) -> Result<(), Error> {
        self.rows(
            TableKind::Announcements,
            || market.announcements(),
            &[
                ("company", &|news: &Announcement<'a>| news.company.into()),
                ("date", &|news| news.date.into()),
                ("time", &|news| time(news.time)),
                ("kind", &|news| news.kind.into()),
                ("scheduled", &|news| news.scheduled.into()),
            ],
        )
    }

    fn prices<'a>(&mut self, market: &'a Market) -> Result<(), Error> {
        self.rows(
            TableKind::Prices,
            || market.prices(),
            &[
                ("company", &|price: &Price<'a>| price.company.into()),
                ("date", &|price| price.date.into()),
                ("close", &|price| price.close.into()),
                ("adj_close", &|price| price.adj_close.into()),
                ("volume", &|price| price.volume.into()),
                ("split", &|price| price.split.into()),
                ("split_adjusted", &|price| price.split_adjusted.then_some(true).into()),
                ("dividend_adjusted", &|price| price.dividend_adjusted.then_some(true).into()),
            ],
        )
    }

    fn investors(&mut self, market: &Market) -> Result<(), Error> {
        let names: Vec<_> = market.attribute_names().collect();
        if let Some(name) = names.iter().find(|name| name.is_empty() || is_investor_header(name)) {
            return Err(Error::param("attribute", "named, and not `investor`", name));
        }
        let values: Vec<_> =
            names.iter().map(|&name| move |&id: &_| market.attribute(id, name).into()).collect();
        let id = |&id: &_| market.investor_name(id).into();
        let label = |&id: &_| market.investor_label(id).into();
        let mut columns: Vec<Column<_>> = vec![("investor", &id), ("investor_name", &label)];
        columns.extend(names.iter().zip(&values).map(|(&name, value)| (name, value as _)));
        let described = |&id: &_| {
            market.investor_label(id).is_some()
                || names.iter().any(|name| market.attribute(id, name).is_some())
        };
        self.rows(TableKind::Investors, || market.investors().filter(described), &columns)
    }

    /// Stages a table unless it is empty.
    fn rows<R: Sync, I: Iterator<Item = R>>(
        &mut self,
        table: TableKind,
        rows: impl Fn() -> I,
        columns: &[Column<R>],
    ) -> Result<(), Error> {
        let mut types = vec![None; columns.len()];
        for row in rows() {
            let unseen = types.iter_mut().zip(columns).filter(|column| column.0.is_none());
            unseen.for_each(|(seen, (_, cell))| *seen = type_of(&cell(&row)));
        }
        let used =
            columns.iter().zip(types).filter_map(|(&(name, cell), of)| Some((name, cell, of?)));
        let used: Vec<_> = used.collect();
        if used.is_empty() {
            return Ok(());
        }
        let name = format!("{table}.csv");
        if self.format == Some(TableFormat::Parquet) {
            let mut rows = rows().peekable();
            return self.write_pieces(&name, |add| {
                while rows.peek().is_some() {
                    let piece: Vec<R> = rows.by_ref().take(PIECE).collect();
                    let table =
                        used.iter().fold(Table::over(&piece), |table, &(name, cell, of)| {
                            table.column_as(name, of, move |row| literal(cell(row)))
                        });
                    add(&table.finish())?;
                }
                Ok(())
            });
        }
        self.write_with(&name, |out| {
            let mut csv = CsvWriter::new(out, needs_apostrophe);
            csv.row(used.iter().map(|column| column.0.into()))?;
            rows().try_for_each(|row| csv.row(used.iter().map(|column| column.1(&row))))?;
            csv.finish()
        })
    }
}

fn type_of(cell: &Cell) -> Option<CellType> {
    Some(match cell {
        Cell::Empty => return None,
        Cell::Text(_) => CellType::Text,
        Cell::Integer(_) | Cell::Number(_) => CellType::Number,
        Cell::Bool(_) => CellType::Bool,
        Cell::Date(_) => CellType::Date,
    })
}

/// Text that the reader would change or take for none gets an apostrophe, as in CSV.
fn literal(cell: Cell) -> Cell {
    match cell {
        Cell::Text(text) if needs_apostrophe(&text) => format!("'{text}").into(),
        cell => cell,
    }
}

/// The classifications, and a row for each company of which only the name is known.
fn companies(market: &Market) -> impl Iterator<Item = (&str, Option<&str>, Option<&str>)> {
    let classified: BTreeSet<&str> = market.classifications().map(|class| class.0).collect();
    let named = market.companies().filter(|&id| market.company_label(id).is_some());
    let only_named =
        named.map(|id| market.company_name(id)).filter(move |id| !classified.contains(id));
    market.classifications().chain(only_named.map(|id| (id, None, None)))
}

fn time(time: Option<TimeOfDay>) -> Cell<'static> {
    match time {
        // 00:00:00 reads as no time.
        Some(TimeOfDay::At(time)) if time == Time::midnight() => "midnight".into(),
        time => time.map(|time| time.to_string()).into(),
    }
}
