//! Decides what each column of one file of dated numbers holds.

use std::collections::BTreeSet;

use insider_features::indicators::{ITEMS, catalogue};

use super::super::fields::{company_keys, key};
use super::super::ids::{Ids, Scheme};
use super::super::layouts::{self, LAYOUTS, Layout, YFINANCE};
use super::super::mapping::{Mapping, numeric};
use crate::spelling::text::{among, is_missing};
use crate::spelling::{date, number};
use crate::table::TableReader;
use crate::{Error, TableKind};

/// A numeric field, its column, and the factor that gives plain units.
pub(super) type Measure = (String, usize, f64);

/// Whose numbers a row holds.
pub(super) enum Owner {
    Column(usize, Scheme),
    /// By the file's name or a row of tickers.
    Named(String),
}

pub(super) struct Plan {
    /// One for each company that a row is about.
    pub groups: Vec<(Owner, Vec<Measure>)>,
    pub date: usize,
    /// Whether `date` is the end of a period for certain, and whether it is a bare year.
    pub is_period: bool,
    pub is_year: bool,
    pub published: Option<usize>,
    pub texts: Vec<usize>,
    pub holder: Option<usize>,
    /// Each column of the layout's conditions, and the condition.
    pub conditions: Vec<(usize, &'static str)>,
}

/// The layout that the file's header shows, if any.
pub(super) fn detect(
    table: &TableReader,
    kind: TableKind,
) -> Result<Option<&'static Layout>, Error> {
    let keys: Vec<String> = table.header().texts().map(key).collect();
    let has = |options: &str| options.split('|').any(|wanted| keys.iter().any(|key| key == wanted));
    let signed = LAYOUTS
        .iter()
        .find(|layout| layout.tables.contains(&kind) && layout.signature.split(' ').all(has));
    let close = keys.iter().position(|key| key == "close");
    let Some(close) =
        close.filter(|_| kind == TableKind::Prices && among(&keys[0], "price date datetime"))
    else {
        return Ok(signed);
    };
    let below = table.first_row()?;
    let has_tickers = ["", "Ticker"].contains(&below.text(0))
        && !below.text(close).is_empty()
        && !number::is_number(below.text(close));
    Ok(if has_tickers || below.text(0) == "Date" { Some(&YFINANCE) } else { signed })
}

/// What a plan is made from.
pub(super) struct Planner<'a, 't> {
    pub table: &'a TableReader<'t>,
    pub kind: TableKind,
    pub layout: &'static Layout,
    pub ids: &'a Ids,
    /// The company that the file is named for, if it may be.
    pub file_company: Option<&'a str>,
    /// Whether to read no more than a market needs.
    pub narrow: bool,
}

impl Planner<'_, '_> {
    pub fn plan(&self, mapping: &mut Mapping) -> Result<Plan, Error> {
        let conditions = self
            .layout
            .rows
            .iter()
            .filter_map(|&(key, value)| Some((mapping.pick(key, "")?, value)));
        let mut plan = Plan {
            conditions: conditions.collect(),
            groups: Vec::new(),
            date: 0,
            is_period: false,
            is_year: false,
            published: None,
            texts: Vec::new(),
            holder: None,
        };
        self.dates(mapping, &mut plan)?;
        if self.kind == TableKind::News {
            plan.texts = mapping.candidates("text", layouts::TEXT);
            plan.texts.iter().for_each(|&at| mapping.take("text", at));
        }
        if self.kind == TableKind::Holders {
            plan.holder = mapping
                .pick("holder", "holdername shareholder shareholdername investor owner name");
        }
        plan.groups =
            if self.layout.is_wide { self.by_column(mapping)? } else { self.by_ticker(mapping)? };
        if plan.groups.is_empty() {
            let owner = self.owner(mapping)?;
            plan.groups.push((owner, self.measures(mapping)?));
        }
        let has = |fields| {
            plan.groups.iter().all(|group| group.1.iter().any(|measure| among(&measure.0, fields)))
        };
        let lacking = match self.kind {
            TableKind::Prices if !has("close adj_close") && (self.narrow || !has("return")) => {
                "close"
            }
            TableKind::Factors if !has("market mkt_rf") => "market",
            TableKind::Holders if !has("stake shares") => "stake",
            _ => return Ok(plan),
        };
        Err(mapping.lacks(lacking))
    }

    fn own_keys(&self, field: &str) -> &'static str {
        self.layout.columns.iter().find(|column| column.0 == field).map_or("", |column| column.1)
    }

    fn dates(&self, mapping: &mut Mapping, plan: &mut Plan) -> Result<(), Error> {
        let date = if matches!(self.kind, TableKind::Prices | TableKind::Factors | TableKind::News)
        {
            let more = if self.kind == TableKind::News { layouts::PUBLISHED } else { "" };
            mapping.pick("date", &format!("{} {} {more}", self.own_keys("date"), layouts::DAY))
        } else {
            let period = mapping.pick("period_end", layouts::PERIOD);
            // In CSMAR's statements, and beside its `IfCorrect`, this is the day of a correction.
            let dates_corrections =
                self.layout.opening_rows || mapping.keys.iter().any(|key| key == "ifcorrect");
            let keys = layouts::PUBLISHED.split_whitespace();
            let keys: Vec<_> =
                keys.filter(|&key| !dates_corrections || key != "declaredate").collect();
            let published = mapping.pick("published", &keys.join(" "));
            // Beside one of the two, a plain date is the other.
            let plain = (period.is_none() || published.is_none())
                .then(|| mapping.pick("date", "reportdate asof"))
                .flatten();
            plan.published = published.or(plain.filter(|_| period.is_some()));
            let year = period
                .or(plain)
                .or(published)
                .is_none()
                .then(|| mapping.pick("year", "fyear fiscalyear"))
                .flatten();
            (plan.is_period, plan.is_year) = (period.or(year).is_some(), year.is_some());
            period.or(plain).or(published).or(year)
        };
        let first = self.table.first_row()?;
        // A data frame's index has no name.
        let is_unnamed = date.is_none() && mapping.keys[0] == "_";
        if is_unnamed && first.text(0).len() >= 8 && date::parse(first.text(0)).is_some() {
            mapping.take("date", 0);
            return Ok(());
        }
        plan.date = date.ok_or_else(|| mapping.lacks("date"))?;
        Ok(())
    }

    /// The groups of a file with tickers across the top. Returns are laid out so too.
    fn by_column(&self, mapping: &mut Mapping) -> Result<Vec<(Owner, Vec<Measure>)>, Error> {
        let mut columns = mapping.unused();
        columns.retain(|&at| !mapping.headers[at].is_empty());
        let is_fall = |text: &str| text.starts_with('-') && number::is_number(text);
        if self.table.any_row(|row| columns.iter().any(|&at| is_fall(row.text(at))))? {
            let problem = "some numbers are negative, as returns are; give a table of closes";
            return Err(Error::format(self.table.path(), problem));
        }
        let group = |at: usize| {
            mapping.take("close", at);
            (Owner::Named(mapping.headers[at].clone()), vec![("close".into(), at, 1.0)])
        };
        Ok(columns.into_iter().map(group).collect())
    }

    /// The groups of a yfinance file, whose second row gives each column's ticker.
    fn by_ticker(&self, mapping: &mut Mapping) -> Result<Vec<(Owner, Vec<Measure>)>, Error> {
        if !self.layout.ticker_row {
            return Ok(Vec::new());
        }
        let (below, mut groups) =
            (self.table.first_row()?, std::collections::BTreeMap::<_, Vec<Measure>>::new());
        let fields = ["close", "adj_close", "high", "low", "volume"].map(|field| (field, ""));
        for (field, keys) in
            fields.into_iter().chain([("split", "stocksplits"), ("dividend", "dividends")])
        {
            let columns = mapping.candidates(field, keys);
            if below.text(0) == "Date" && columns.len() > 1 {
                let problem =
                    "the columns are grouped by ticker; download with group_by=\"column\"";
                return Err(Error::format(self.table.path(), problem));
            }
            for at in columns.into_iter().filter(|&at| !below.text(at).is_empty()) {
                mapping.take(field, at);
                groups.entry(below.text(at).to_owned()).or_default().push((field.into(), at, 1.0));
            }
        }
        Ok(groups.into_iter().map(|(ticker, measures)| (Owner::Named(ticker), measures)).collect())
    }

    /// Of several columns of ids, the one that names the most companies that are wanted.
    fn owner(&self, mapping: &mut Mapping) -> Result<Owner, Error> {
        if self.kind == TableKind::Factors {
            return Ok(Owner::Named(String::new()));
        }
        let candidates =
            mapping.candidates("company", &format!("permno gvkey stkcd {}", company_keys()));
        let column = |at: usize| (at, Scheme::of(&mapping.headers[at]), BTreeSet::<String>::new());
        let mut columns: Vec<_> = candidates.into_iter().map(column).collect();
        let is_open = columns.len() > 1 && mapping.keys[columns[0].0] != "company";
        if is_open {
            self.table.scan_all(|row| {
                for (at, _, ids) in &mut columns {
                    if !ids.contains(row.text(*at)) {
                        ids.insert(row.text(*at).into());
                    }
                }
            })?;
        }
        let wanted = |(_, scheme, ids): &&(usize, Scheme, BTreeSet<String>)| {
            ids.iter().filter(|id| self.ids.is_wanted(&self.ids.resolve(*scheme, id))).count()
        };
        let Some(&(at, scheme, _)) = columns.iter().rev().max_by_key(wanted) else {
            return self
                .file_company
                .map(|name| Owner::Named(name.into()))
                .ok_or_else(|| mapping.lacks("company"));
        };
        if is_open {
            mapping.notes.push(format!(
                "the company is read from `{}`, whose ids fit best",
                mapping.headers[at]
            ));
        }
        mapping.take("company", at);
        Ok(Owner::Column(at, scheme))
    }

    fn measures(&self, mapping: &mut Mapping) -> Result<Vec<Measure>, Error> {
        let listed = self
            .layout
            .columns
            .iter()
            .chain(layouts::plain(self.kind))
            .filter(|column| column.0 != "date");
        let mut wanted: Vec<(String, String, f64)> =
            listed.map(|c| (c.0.into(), c.1.into(), c.2)).collect();
        wanted.retain(|column| {
            let is_needed = column.0 != "dividend" || self.layout.adjusted;
            is_needed && (!self.narrow || among(&column.0, super::prices::FOR_A_MARKET))
        });
        for item in ITEMS.iter().filter(|_| self.kind == TableKind::Statements) {
            let unit = if item.split_power < 0 { 1.0 } else { self.layout.unit };
            let (name, synonyms) = (item.name, item.synonyms.replace('_', ""));
            let ending = |end: &str| {
                synonyms.split_whitespace().map(|key| format!("{key}{end} ")).collect::<String>()
            };
            if item.is_flow {
                wanted.push((
                    format!("{name}_quarter"),
                    format!("{name}q {}", ending("quarter")),
                    unit,
                ));
                wanted.push((format!("{name}_ytd"), format!("{name}y {}", ending("ytd")), unit));
            }
            wanted.push((
                name.into(),
                if item.is_flow { synonyms } else { format!("{name}q {synonyms}") },
                unit,
            ));
        }
        let mut measures: Vec<Measure> = Vec::new();
        for (field, keys, scale) in wanted {
            if !measures.iter().any(|measure| measure.0 == field) {
                measures.extend(mapping.pick(&field, &keys).map(|at| (field, at, scale)));
            }
        }
        self.settle_percent(mapping, &mut measures)?;
        if !self.narrow {
            measures.extend(self.passed_through(mapping)?);
        }
        Ok(measures)
    }

    /// The columns that are named for an indicator, and other numbers where the table allows.
    fn passed_through(&self, mapping: &mut Mapping) -> Result<Vec<Measure>, Error> {
        let is_open =
            matches!(self.kind, TableKind::Statements | TableKind::Ratios | TableKind::Governance);
        let known = |at: usize| {
            let name = crate::spelling::text::words(&mapping.headers[at]).join("_");
            catalogue().any(|indicator| indicator.is_called(&name)).then_some(name)
        };
        let ids = company_keys();
        let is_measure = |key: &str| {
            !(among(key, layouts::NO_MEASURES) || among(key, &ids) || key.ends_with("date"))
        };
        let passes = |&at: &usize| match is_open {
            true => {
                known(at).is_some() || (self.layout.passes_others && is_measure(&mapping.keys[at]))
            }
            false => self.kind == TableKind::Prices && known(at).is_some(),
        };
        let columns = numeric(self.table, mapping.unused().into_iter().filter(passes).collect())?;
        let mut named: Vec<_> = columns
            .into_iter()
            .map(|at| (known(at).unwrap_or(mapping.headers[at].clone()), at, 1.0))
            .collect();
        let chosen = mapping
            .unclaimed()
            .into_iter()
            .filter(|(field, _)| is_open && !among(field, "company date time investor"));
        named.extend(chosen.map(|(field, at)| (field, at, 1.0)));
        named.iter().for_each(|(field, at, _)| mapping.take(field, *at));
        Ok(named)
    }

    /// Factors and stakes come as fractions or as percentages, and their size tells which.
    fn settle_percent(&self, mapping: &mut Mapping, measures: &mut [Measure]) -> Result<(), Error> {
        let telling = if self.kind == TableKind::Factors { "market mkt_rf" } else { "stake" };
        let Some(column) = measures
            .iter()
            .find(|m| self.kind != TableKind::Prices && among(&m.0, telling))
            .map(|m| m.1)
        else {
            return Ok(());
        };
        let (mut sizes, mut has_sign) = (Vec::new(), false);
        self.table.scan_all(|row| {
            let text = row.text(column);
            has_sign |= text.ends_with('%');
            let readings =
                number::readings(text).into_iter().flatten().filter(|_| !is_missing(text));
            sizes.extend(readings.map(f64::abs).reduce(f64::min));
        })?;
        sizes.sort_by(f64::total_cmp);
        let header = mapping.headers[column].to_lowercase();
        // The market's median daily move is near half a per cent.
        let is_percent = match self.kind {
            TableKind::Factors => sizes.get(sizes.len() / 2).is_some_and(|&median| median > 0.05),
            _ => {
                sizes.last() > Some(&1.0)
                    || ["%", "pct", "percent"].iter().any(|mark| header.contains(mark))
            }
        };
        if is_percent && !has_sign {
            mapping.notes.push("the numbers are read as percentages".into());
            let scaled =
                measures.iter_mut().filter(|m| self.kind == TableKind::Factors || m.1 == column);
            scaled.for_each(|measure| measure.2 /= 100.0);
        }
        Ok(())
    }
}
