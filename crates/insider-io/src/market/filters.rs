//! The user's conditions on trades.

use super::RowFilter;
use super::mapping::{Mapping, columns_called};
use super::skipped::Skip;
use crate::Error;
use crate::error::listed;
use crate::table::{Row, TableReader};

struct Condition<'a> {
    filter: &'a RowFilter,
    problem: String,
    /// Its column in the current file; `None` for the company in the file's name.
    column: Option<usize>,
    /// Whether each value has been met in any row.
    met: Vec<bool>,
}

pub(super) struct Filters<'a>(Vec<Condition<'a>>);

impl<'a> Filters<'a> {
    pub fn new(filters: &'a [RowFilter]) -> Self {
        let condition = |filter: &'a RowFilter| Condition {
            filter,
            problem: format!("is left out by ReadParams::filters {filter}"),
            column: None,
            met: vec![false; filter.values.len()],
        };
        Self(filters.iter().map(condition).collect())
    }

    /// Finds each condition's column in a new file.
    pub fn bind(&mut self, table: &TableReader, mapping: &Mapping) -> Result<(), Error> {
        for Condition { filter, column, .. } in &mut self.0 {
            let field =
                mapping.used().find(|(spec, _)| spec.name.eq_ignore_ascii_case(&filter.column));
            *column = match (&columns_called(table.header(), &filter.column)[..], field) {
                (&[column], _) | ([], Some((_, column))) => Some(column),
                ([], None) if filter.column.eq_ignore_ascii_case("company") => None,
                _ => {
                    let (path, headers) = (table.path().display(), listed(table.header().texts()));
                    return Err(Error::param(
                        "ReadParams::filters",
                        format!("about one column of {path} ({headers})"),
                        filter,
                    ));
                }
            };
        }
        Ok(())
    }

    pub fn check(&mut self, row: &Row, company: &str) -> Result<(), Skip<'static>> {
        let mut failed = None;
        for (at, Condition { filter, column, met, .. }) in self.0.iter_mut().enumerate() {
            let text = column.map_or(company, |column| row.text(column));
            let found = filter.values.iter().position(|value| same_letters(value, text));
            found.into_iter().for_each(|value| met[value] = true);
            failed = failed.or((found.is_some() != filter.keeps_matches).then_some(at));
        }
        failed.map_or(Ok(()), |at| Err(Skip::row(self.0[at].problem.clone())))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the user has chosen rows by this column, and so has seen to what it means.
    pub fn concern(&self, column: usize) -> bool {
        self.0.iter().any(|condition| condition.column == Some(column))
    }

    /// A value that no row has is probably misspelled.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(|Condition { filter, met, .. }| {
            let unmet = filter.values.iter().zip(met).filter(|(_, met)| !**met);
            unmet.map(move |(value, _)| {
                format!("no row has the value `{value}` of `ReadParams::filters {filter}`")
            })
        })
    }
}

pub(super) fn same_letters(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b)
        || (!a.is_ascii()
            && a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase)))
}
