//! Rows that look like trades, and only restate others or follow from an option.

use std::sync::Arc;

use foldhash::HashSet;

use super::Keys;
use crate::Error;
use crate::spelling::text::among;
use crate::spelling::{date, number, option_symbol};
use crate::table::{Report, Row, RowKind, TableReader};

/// Interactive Brokers may list each fill again under its order, in lots and in sums. In an
/// activity statement, `Trade` is a part of the `Order` above it. Says whether orders are kept.
pub(super) fn keep_one_level(table: &mut TableReader, column: usize) -> Result<bool, Error> {
    const LEVELS: [&str; 4] = ["execution", "confirmation", "order", "trade"];
    let rank = |text: &str| LEVELS.iter().position(|level| level.eq_ignore_ascii_case(text));
    let is_statement = matches!(table.report_format(), Some(Report::Statement(_)));
    let mut best = LEVELS.len();
    table.any_row(|row| {
        let text = row.text(column);
        best = rank(text).map_or(best, |rank| rank.min(best));
        best == 0 || (is_statement && text == "Order")
    })?;
    let edit = move |row: &mut Row, _: usize, _: &mut String| {
        if !row.text(column).is_empty() && rank(row.text(column)) != Some(best) {
            row.kind = RowKind::Restated;
        }
        true
    };
    table.edit(&[], Arc::new(edit));
    Ok(LEVELS.get(best) == Some(&"order"))
}

/// Schwab books the shares of an assigned or exercised option as a plain trade at the strike.
pub(super) fn mark_assignments(table: &mut TableReader, keys: &Keys) -> Result<(), Error> {
    let columns = ["date", "action", "symbol", "price"].map(|key| keys.find(key));
    let [Some(day), Some(action), Some(symbol), Some(price)] = columns else { return Ok(()) };
    let date = move |row: &Row| date::parse(row.text(day)).map(|spelled| spelled.readings);
    let mut assigned = HashSet::default();
    table.scan_all(|row| {
        let is_assigned =
            among(row.text(action), "Assigned") || row.text(action).ends_with("Exercise");
        if let Some(option) = is_assigned.then(|| option_symbol::parse(row.text(symbol))).flatten()
        {
            assigned.insert((
                date(row),
                option.root(row.text(symbol)).to_owned(),
                option.strike.to_bits(),
            ));
        }
    })?;
    if assigned.is_empty() {
        return Ok(());
    }
    let edit = move |row: &mut Row, _: usize, _: &mut String| {
        let is_strike =
            |paid: f64| assigned.contains(&(date(row), row.text(symbol).into(), paid.to_bits()));
        if number::readings(row.text(price)).into_iter().flatten().any(is_strike) {
            row.replace(action, "Assigned");
        }
        true
    };
    table.edit(&[], Arc::new(edit));
    Ok(())
}
