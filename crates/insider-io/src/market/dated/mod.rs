//! Reads dated numbers by company: prices in a vendor's layout, and the tables behind the
//! indicators.

mod plan;
mod prices;

use foldhash::HashSet;
use insider_features::indicators::Source;
use insider_features::{Date, RecordKind};

use super::TableKind;
use super::bar_days::BarDays;
use super::fields::{self, ADJ_CLOSE, CLOSE, key};
use super::ids::Scheme;
use super::layouts::{self, Layout};
use super::loader::Loader;
use super::mapping::Mapping;
use super::money;
use super::skipped::Skip;
use crate::Error;
use crate::spelling::date;
use crate::spelling::text::{among, spells, truth};
use crate::spelling::time::{Spelled, Zone};
use crate::table::{Dates, Numbers, TableReader};
use plan::{Measure, Owner, Plan, Planner};

/// The table of indicators' inputs that `kind` is, if it is one of dated numbers.
pub(super) fn source(kind: TableKind) -> Option<Source> {
    Some(match kind {
        TableKind::Prices => Source::Prices,
        TableKind::Factors => Source::Factors,
        TableKind::Statements => Source::Statements,
        TableKind::Ratios => Source::Ratios,
        TableKind::Governance => Source::Governance,
        TableKind::Holders => Source::Holders,
        TableKind::News => Source::News,
        _ => return None,
    })
}

/// For each field that such a table may have, the keys of its headers.
pub(super) fn headers(kind: TableKind) -> Vec<String> {
    let days = format!("{} dlycaldt year", layouts::DAY);
    let common = [fields::company_keys(), days, layouts::PERIOD.into(), layouts::PUBLISHED.into()];
    let own = layouts::plain(kind).iter().map(|column| format!("{} {}", key(column.0), column.1));
    common.into_iter().chain(own).collect()
}

/// Refuses French's weekly and monthly factors, which have the header of the daily ones.
pub(super) fn require_daily(table: &TableReader, kind: TableKind) -> Result<(), Error> {
    if kind != TableKind::Factors || !table.header().texts().any(|name| key(name) == "mktrf") {
        return Ok(());
    }
    // The days by either order of day and month.
    let (mut orders, mut is_month) = ([Vec::new(), Vec::new()], None);
    table.scan_all(|row| {
        let text = row.text(0);
        is_month.get_or_insert(text.len() == 6 && text.parse::<u32>().is_ok());
        let spelled = date::parse(text).filter(|_| text.len() >= 8);
        let readings = spelled.map_or([None; 2], |spelled| spelled.readings);
        orders.iter_mut().zip(readings).for_each(|(days, day)| days.extend(day));
    })?;
    let are_sparse = |mut days: Vec<Date>| {
        days.sort_unstable();
        days.dedup();
        let long_weekend = jiff::SignedDuration::from_hours(4 * 24);
        let gaps = days.windows(2).filter(|pair| pair[1].duration_since(pair[0]) > long_weekend);
        days.len() >= 5 && 2 * gaps.count() > days.len()
    };
    if is_month == Some(true) || orders.into_iter().all(are_sparse) {
        let problem = "these factors are weekly or monthly; download the daily file";
        return Err(Error::format(table.path(), problem));
    }
    Ok(())
}

/// What one file's cells are read with.
struct Cursor<'p> {
    plan: &'p Plan,
    layout: &'static Layout,
    source: Source,
    dates: [Dates; 2],
    bar_days: BarDays,
    /// For each group of the plan, the unit of its closes. A study converts nothing.
    units: Vec<Option<money::Source>>,
    numbers: Numbers,
    /// The last company as written, and as the trades or events know it.
    company: (String, String),
    is_look_alike: bool,
    holders: HashSet<(String, Date, String)>,
    /// The rows whose publication is not stated and is assumed to be late.
    lagged: usize,
}

type Read<'t, T> = Result<Result<T, Skip<'t>>, Error>;

impl Loader<'_> {
    /// The vendor's layout that the file is in, if any.
    pub(super) fn layout_of(
        &self,
        table: &TableReader,
        kind: TableKind,
    ) -> Result<Option<&'static Layout>, Error> {
        let is_traded = |name: &str| {
            let id = self.ids.resolve(Scheme::Own, name);
            let ids = [&*id, name.split([' ', '.', ':']).next().unwrap_or_default()];
            ids.iter().any(|id| self.ids.is_wanted(id) || self.ids.is_look_alike(id))
        };
        let (closes, ids) = (format!("close adjclose {CLOSE} {ADJ_CLOSE}"), fields::company_keys());
        let is_long = |name: &str| {
            let is_chosen =
                self.params.columns.iter().any(|c| c.header == name && c.field != "date");
            is_chosen
                || (!is_traded(name) && (among(&key(name), &closes) || among(&key(name), &ids)))
        };
        let names = || table.header().texts();
        let is_wide =
            || kind == TableKind::Prices && names().any(is_traded) && !names().any(is_long);
        Ok(plan::detect(table, kind)?.or_else(|| is_wide().then_some(&layouts::WIDE)))
    }

    /// Reads one file into the sources, and returns the notes on it.
    pub(super) fn dated(
        &mut self,
        table: &mut TableReader,
        mapping: &mut Mapping,
        source: Source,
        file_company: Option<&str>,
    ) -> Result<Vec<String>, Error> {
        let (kind, params) = (mapping.kind, self.params);
        let layout = self.layout_of(table, kind)?.unwrap_or(&layouts::PLAIN);
        let named =
            (!layout.name.is_empty()).then(|| format!("read in the layout of {}", layout.name));
        mapping.notes.extend(named);
        let planner = Planner {
            table,
            kind,
            layout,
            ids: &self.ids,
            file_company,
            narrow: self.study.is_none(),
        };
        let plan = planner.plan(mapping)?;
        let columns = plan.groups.iter().flat_map(|group| &group.1).map(|measure| measure.1);
        let is_money = source == Source::Prices && self.study.is_none();
        let currency = is_money.then(|| mapping.pick("currency", fields::CURRENCY.synonyms));
        let units = plan.groups.iter().map(|(_, measures)| {
            let close = measures.iter().find(|measure| among(&measure.0, "close adj_close"))?;
            Some(money::Source::of(table, close.1, currency?))
        });
        let mut cursor = Cursor {
            units: units.collect(),
            plan: &plan,
            layout,
            source,
            dates: [plan.date, plan.published.unwrap_or(plan.date)]
                .map(|at| Dates::new(at, params.date_order)),
            numbers: Numbers::new(columns, params.decimal).percent(true),
            bar_days: BarDays::default(),
            company: Default::default(),
            is_look_alike: false,
            holders: HashSet::default(),
            lagged: 0,
        };
        if layout.label_rows {
            table.pass_labels(plan.date, 2)?;
        }
        self.each_row(table, |loader, table| {
            loader.dated_row(table, &mut cursor)?.or_else(|skip| loader.skip(table, &skip))
        })?;
        let mut notes = Vec::from_iter(cursor.numbers.finish(table)?);
        notes.extend(cursor.bar_days.note());
        for dates in &cursor.dates {
            notes.extend(dates.finish(table)?);
        }
        if cursor.lagged > 0 {
            let lag = self.sources.publication_lag;
            notes.push(format!(
                "rows with no `published` date, which count from {lag} days after their own: {}",
                cursor.lagged
            ));
        }
        Ok(notes)
    }

    fn dated_row<'t>(&mut self, table: &'t TableReader, cursor: &mut Cursor) -> Read<'t, ()> {
        let (row, plan) = (table.row(), cursor.plan);
        for &(at, condition) in &plan.conditions {
            if row.text(at).eq_ignore_ascii_case(condition.trim_start_matches('!'))
                == condition.starts_with('!')
            {
                return Ok(Err(Skip::new(
                    table.header().text(at),
                    row.text(at),
                    "is not the standard record",
                )));
            }
        }
        let (date, published) = match self.row_dates(table, cursor)? {
            Ok(dates) => dates,
            Err(skip) => return Ok(Err(skip)),
        };
        let (mut outcome, mut values) = (None::<Result<(), Skip>>, Vec::new());
        for (group, (owner, measures)) in plan.groups.iter().enumerate() {
            let (written, scheme) = match owner {
                Owner::Named(name) => (&**name, Scheme::Own),
                Owner::Column(at, scheme) => match row.id_fault(*at) {
                    Some(fault) => return Ok(Err(Skip::new("company", row.text(*at), fault))),
                    None => (row.text(*at), *scheme),
                },
            };
            if cursor.company.0 != written {
                cursor.company = (written.into(), self.company_called(scheme, written));
                cursor.is_look_alike =
                    self.study.is_some() && self.ids.is_look_alike(&cursor.company.1);
            }
            if let (true, Owner::Column(at, _)) = (cursor.is_look_alike, owner) {
                let problem = "is one of the rows' companies but for letter case or punctuation";
                return Ok(Err(Skip::new("company", row.text(*at), problem)));
            }
            let added = read_values(table, cursor, measures, &mut values)?.and_then(|()| {
                if cursor.source == Source::Prices {
                    prices::normalise(&mut values, measures, cursor.layout);
                }
                if let Some(text) = cursor.units[group].as_ref().and_then(|unit| unit.unit(row)) {
                    self.money.note(RecordKind::Prices, &cursor.company.1, text);
                    let unit = self.money.unit(text);
                    let closes = values.iter_mut().filter(|v| among(v.0, "close adj_close"));
                    closes.for_each(|close| close.1 = unit.convert(close.1));
                }
                self.add_dated(table, cursor, date, published, &mut values)
            });
            // A row of several tickers is used if any of them has a price.
            outcome = Some(outcome.filter(Result::is_ok).unwrap_or(added));
        }
        Ok(outcome.unwrap_or(Ok(())))
    }

    fn row_dates<'t>(
        &self,
        table: &'t TableReader,
        cursor: &mut Cursor,
    ) -> Read<'t, (Date, Option<Date>)> {
        let (row, plan) = (table.row(), cursor.plan);
        let mut day = |which: usize| -> Result<Option<Date>, Error> {
            let Some((date, time)) = cursor.dates[which].read_with_time(table)? else {
                return Ok(None);
            };
            if !matches!(cursor.source, Source::Prices | Source::Factors) {
                return Ok(Some(self.on_exchange_clock(date, time)));
            }
            let stamp = (date, time.unwrap_or(Spelled::Unknown));
            cursor.bar_days.read(table, plan.date, stamp, self.exchange.as_ref()).map(Some)
        };
        let year_end = || Date::new(row.text(plan.date).parse().ok()?, 12, 31).ok();
        let Some(date) = (if plan.is_year { year_end() } else { day(0)? }) else {
            return Ok(Err(Skip::new("date", row.text(plan.date), "is not a date")));
        };
        if cursor.layout.opening_rows && date.day_of_year() == 1 {
            return Ok(Err(Skip::row("is an opening balance")));
        }
        let stated = plan.published.filter(|&at| !row.is_missing(at));
        let published = match stated {
            Some(at) => match day(1)? {
                None => return Ok(Err(Skip::new("published", row.text(at), "is not a date"))),
                published => published,
            },
            None if plan.is_period && !cursor.source.lags(date) => {
                date.checked_add(jiff::Span::new().days(self.sources.publication_lag)).ok()
            }
            None => None,
        };
        cursor.lagged +=
            usize::from(stated.is_none() && (plan.is_period || cursor.source.lags(date)));
        Ok(Ok((date, published)))
    }

    /// The exchange's date at a moment that is given with an offset.
    fn on_exchange_clock(&self, date: Date, time: Option<Spelled>) -> Date {
        let converted = || match (&self.exchange, time?) {
            (Some(zone), Spelled::Figures(time, Some(Zone::Fixed(offset))))
                if time != jiff::civil::Time::midnight() =>
            {
                Some(zone.to_datetime(offset.to_timestamp(date.to_datetime(time)).ok()?).date())
            }
            _ => None,
        };
        converted().unwrap_or(date)
    }

    fn add_dated<'t>(
        &mut self,
        table: &TableReader,
        cursor: &mut Cursor,
        date: Date,
        published: Option<Date>,
        values: &mut Vec<(&str, f64)>,
    ) -> Result<(), Skip<'t>> {
        let (row, company) = (table.row(), &cursor.company.1);
        let get = |values: &[(&str, f64)], field| {
            values.iter().find(|value| value.0 == field).map(|value| value.1)
        };
        let is_wanted =
            self.study.is_none() || cursor.source == Source::Factors || self.ids.is_wanted(company);
        match cursor.source {
            Source::Prices
                if !values.iter().any(|value| among(value.0, "close adj_close return")) =>
            {
                return Err(Skip::row("has no price"));
            }
            Source::Statements if cursor.layout.opening_rows && !values.is_empty() => {
                values.push(("fiscal_year_end_month", 12.0));
            }
            Source::Holders if is_wanted => {
                let holder =
                    cursor.plan.holder.map(|at| row.text(at)).filter(|holder| !holder.is_empty());
                if holder.is_some_and(|holder| {
                    !cursor.holders.insert((company.clone(), date, holder.into()))
                }) {
                    return Err(Skip::row("repeats a holder"));
                }
                let counted = get(values, "shares")
                    .zip(get(values, "shares_outstanding"))
                    .map(|(held, all)| held / all);
                values.extend(
                    counted
                        .filter(|_| get(values, "stake").is_none())
                        .map(|stake| ("stake", stake)),
                );
            }
            Source::News if is_wanted && values.is_empty() => {
                let text =
                    cursor.plan.texts.iter().map(|&at| row.text(at)).collect::<Vec<_>>().join(". ");
                let lexicon = self.study.as_ref().and_then(|study| study.lexicon.as_ref());
                values.extend(
                    lexicon.and_then(|lexicon| lexicon.tone(&text)).map(|tone| ("tone", tone)),
                );
            }
            _ => {}
        }
        // Other companies' news shows which months the table covers.
        if is_wanted || cursor.source == Source::News {
            self.sources.add(cursor.source, company, date, published, values)?;
        }
        Ok(())
    }
}

fn read_values<'t, 'm>(
    table: &'t TableReader,
    cursor: &mut Cursor,
    measures: &'m [Measure],
    values: &mut Vec<(&'m str, f64)>,
) -> Read<'t, ()> {
    let (layout, mut fault) = (cursor.layout, None);
    values.clear();
    for (field, at, scale) in measures {
        let text = || table.row().text(*at);
        let in_words = || {
            let text = text();
            let tones = [("negative", -1.0), ("neutral", 0.0), ("positive", 1.0)];
            let tone = tones
                .iter()
                .find(|tone| field == "tone" && spells(text, tone.0))
                .map(|tone| tone.1);
            // Such as `Q3` or Compustat's `2023Q3`.
            let quarter = text.rsplit_once(['Q', 'q']).filter(|_| field == "fiscal_quarter");
            let quarter = quarter.and_then(|(_, number)| number.parse().ok());
            let ratio = || super::amounts::split_ratio(text).filter(|_| field == "split");
            tone.or(quarter)
                .or_else(ratio)
                .or_else(|| truth(text).filter(|_| layout.missing.is_empty()).map(f64::from))
        };
        let is_price = || layout.signed_prices && among(field, "close high low bid ask");
        match cursor.numbers.read(table, *at)?.or_else(in_words) {
            Some(0.0) if is_price() => {}
            Some(price) if is_price() => values.push((field, price.abs())),
            Some(code) if layout.missing.contains(&code) => {}
            Some(number) => values.push((field, number * scale)),
            None if cursor.source == Source::Prices && prices::is_dispensable(field) => {}
            // A label such as `FY23` is no reason to lose the statement.
            None if field.starts_with("fiscal_year") => {}
            None if table.row().is_missing(*at)
                || (text().len() == 1 && !layout.missing.is_empty()) => {}
            None => {
                fault =
                    fault.or(Some(Skip::new(table.header().text(*at), text(), "is not a number")))
            }
        }
    }
    Ok(fault.map_or(Ok(()), Err))
}
