//! Finds all that is wrong with a market's files, by following each refusal's advice and reading
//! on.

use std::collections::BTreeSet;

use insider_features::Market;
use serde::Serialize;
use tipoff_core::Watch;

use super::locate::Located;
use super::{Loaded, ReadParams, TableKind, assemble};
use crate::Error;

/// Each problem costs another reading.
const MOST_ROUNDS: usize = 40;

/// What reading a market's files shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// All that would stop a run, in the order in which it was met.
    pub problems: Vec<Problem>,
    /// The given settings with the guesses that got past the problems.
    pub guessed: ReadParams,
    /// What was read under those guesses, if anything. Take no lead from it if there are problems.
    pub loaded: Option<Loaded>,
    /// How the announcements and the prices join the trades.
    pub joins: Vec<Join>,
}

impl Inspection {
    /// Rewrites each message, as a program does to name its own options for the parameters.
    pub fn reword(&mut self, reword: impl Fn(&str) -> String) {
        for Problem { message, guess } in &mut self.problems {
            (*message, *guess) = (reword(message), guess.as_deref().map(&reword));
        }
        if let Some(loaded) = &mut self.loaded {
            loaded.account.reword(&reword);
            loaded.skipped.reword(&reword);
        }
    }
}

/// One thing that would stop a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The error.
    pub message: String,
    /// The setting that was tried in order to read on. With none, the file was left out.
    pub guess: Option<String>,
}

/// The companies of one table, beside those of the trades.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Join {
    /// The table.
    pub table: TableKind,
    /// The number of traded companies that it has.
    pub joined: usize,
    /// The traded companies that it lacks.
    pub lacking: Vec<String>,
    /// Its companies that nobody trades.
    pub untraded: Vec<String>,
}

pub(super) fn inspect(
    folder: &std::path::Path,
    located: Result<(Vec<Located>, Option<String>), Error>,
    params: &ReadParams,
    watch: &dyn Watch,
) -> Result<Inspection, Error> {
    let mut found = Inspection {
        problems: Vec::new(),
        guessed: params.clone(),
        loaded: None,
        joins: Vec::new(),
    };
    let (mut located, unread) = located.unwrap_or_else(|error| {
        found.problems.push(Problem { message: error.to_string(), guess: None });
        Default::default()
    });
    for _ in 0..MOST_ROUNDS {
        let Some(first) = located.first() else { break };
        let mut params = found.guessed.clone();
        params.exact_ids |= first.kind != TableKind::Trades;
        let error = match assemble(folder, &located, unread.clone(), &params, false, watch) {
            Ok(loaded) => {
                found.joins = joins(&loaded.market);
                found.loaded = Some(loaded);
                break;
            }
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => error,
        };
        let guess = follow(&error, &mut found.guessed);
        let goes_on = guess.is_some() || leave_out(&error, &mut located);
        found.problems.push(Problem { message: error.to_string(), guess });
        if !goes_on {
            break;
        }
    }
    Ok(found)
}

/// Adopts the first advice in the message that needs no knowledge of the data, and returns it.
fn follow(error: &Error, params: &mut ReadParams) -> Option<String> {
    let advice = match error {
        Error::Column { table, field, candidate: Some(header), .. } => {
            format!("`ReadParams::columns {table}.{field}={header}`")
        }
        Error::Column { table, field, .. } => {
            let stand_ins = [("side", "buy"), ("date", "2000-01-03"), ("close", "1")];
            let value =
                stand_ins.iter().find(|pair| pair.0 == *field).map_or("{file}", |pair| pair.1);
            format!("`ReadParams::constants {table}.{field}={value}`")
        }
        other => other.to_string(),
    };
    advice.split("`ReadParams::").skip(1).find_map(|rest| {
        let setting = rest.split('`').next()?;
        let (name, value) = setting.split_once(' ').unwrap_or((setting, ""));
        let value = value.trim_matches('"').split('|').next()?.replace("ZONE", "UTC");
        let is_open =
            ["HEADER", "VALUE", "A,B", "CELL", "NAME"].iter().any(|blank| value.contains(blank));
        let mut changed = params.clone();
        (!is_open).then(|| adopt(&mut changed, name, &value))??;
        (std::mem::replace(params, changed) != *params)
            .then(|| format!("ReadParams::{name} {value}").trim_end().into())
    })
}

fn adopt(params: &mut ReadParams, name: &str, value: &str) -> Option<()> {
    fn add<T: std::str::FromStr + PartialEq>(list: &mut Vec<T>, text: &str) -> Option<()> {
        text.parse().ok().filter(|item| !list.contains(item)).map(|item| list.push(item))
    }
    match name {
        "columns" => add(&mut params.columns, value)?,
        "constants" => add(&mut params.constants, value)?,
        "filters" => add(&mut params.filters, value)?,
        "date_order" => _ = params.date_order.get_or_insert(value.parse().ok()?),
        "decimal" => _ = params.decimal.get_or_insert(value.parse().ok()?),
        "encoding" => _ = params.encoding.get_or_insert(value.parse().ok()?),
        "repeats" => _ = params.repeats.get_or_insert(value.parse().ok()?),
        "time_zone" => _ = params.time_zone.get_or_insert(value.into()),
        "exact_ids" => params.exact_ids = true,
        _ => return None,
    }
    Some(())
}

/// Drops the file or table at fault; false if the error names none.
fn leave_out(error: &Error, located: &mut Vec<Located>) -> bool {
    let count =
        |located: &[Located]| located.iter().map(|table| table.files.files.len()).sum::<usize>();
    let before = count(located);
    for table in located.iter_mut() {
        let is_whole = error.path() == Some(&table.path)
            || matches!(error, Error::Market(insider_features::Error::Conflict { table: name, .. }) if *name == table.kind.name());
        table.files.files.retain(|file| !is_whole && error.path() != Some(file));
    }
    located.retain(|table| !table.files.files.is_empty());
    count(located) < before
}

fn joins(market: &Market) -> Vec<Join> {
    let mut traded = BTreeSet::new();
    traded.extend(market.trades().map(|trade| trade.company));
    let tables: [(_, BTreeSet<_>); 2] = [
        (TableKind::Announcements, market.announcements().map(|news| news.company).collect()),
        (TableKind::Prices, market.prices().map(|price| price.company).collect()),
    ];
    fn only<'a>(one: &BTreeSet<&'a str>, other: &BTreeSet<&'a str>) -> Vec<String> {
        one.difference(other).map(|&id| id.into()).collect()
    }
    let join = |(table, own): &(TableKind, BTreeSet<&str>)| Join {
        table: *table,
        joined: traded.intersection(own).count(),
        lacking: only(&traded, own),
        untraded: only(own, &traded),
    };
    tables.iter().filter(|table| !table.1.is_empty() && !traded.is_empty()).map(join).collect()
}
