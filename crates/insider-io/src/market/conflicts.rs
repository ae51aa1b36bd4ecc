//! Finds the lines of two prices that conflict. Records keep no line, so the files are read again.

use insider_features::{Date, Error as MarketError};

use super::locate::Located;
use super::{TableKind, dated, mapping};
use crate::spelling::{date, number};
use crate::table::Row;

/// The most lines to name.
const MOST_LINES: usize = 4;

/// Adds to a conflict of prices or splits the lines that give its day and one of its values.
pub(super) fn with_lines(mut error: MarketError, located: &[Located]) -> MarketError {
    let MarketError::Conflict { table: "prices" | "splits", key, first, second } = &mut error
    else {
        return error;
    };
    let Some((owner, Ok(day))) = key.rsplit_once(" on ").map(|key| (key.0, key.1.parse::<Date>()))
    else {
        return error;
    };
    let company = owner.split_once("` of ").map_or(owner, |column| column.1);
    let values = [first.parse::<f64>().ok(), second.parse().ok()];
    let has_day = |text: &str| date::parse(text).is_some_and(|d| d.readings.contains(&Some(day)));
    let has_value =
        |text: &str| number::readings(text).iter().any(|n| n.is_some() && values.contains(n));
    let mut found: Vec<(bool, String)> = Vec::new();
    for table in located.iter().filter(|t| matches!(t.kind, TableKind::Prices | TableKind::Splits))
    {
        for file in &table.files.files {
            let name = table.name_of(file);
            let visit = |row: &Row| {
                if row.texts().any(has_day) && row.texts().any(has_value) {
                    let is_own = name.contains(company) || row.texts().any(|text| text == company);
                    found.push((is_own, format!("{name}, line {}", row.line())));
                }
            };
            // The conflict is the error to report, with or without its lines.
            let known = dated::headers(TableKind::Prices);
            let reader = mapping::open(&table.files, file, table.kind, &known, &Default::default());
            let _ = reader.and_then(|reader| reader.scan_all(visit));
        }
    }
    // The file may know the company by another id.
    let is_named = found.iter().any(|line| line.0);
    let lines = found.into_iter().filter(|line| line.0 == is_named).map(|line| line.1);
    let lines: Vec<String> = lines.take(MOST_LINES).collect();
    if !lines.is_empty() {
        *key = format!("{key} ({})", lines.join("; "));
    }
    error
}
