//! Finds columns by name, for the tables whose fields are data.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::Path;

use super::fields::{self, key};
use super::mapping::columns_called;
use super::{ColumnChoice, ColumnUse, TableAccount, TableKind};
use crate::Error;
use crate::error::listed;
use crate::spelling::number;
use crate::spelling::text::{among, is_missing, truth};
use crate::table::{Expected, TableReader};

/// The keys of the headers that may name a company.
pub(super) fn company_keys() -> String {
    format!("company {} cik stkcd lpermno", fields::COMPANY.synonyms)
}

/// Opens a file whose header has some of the keys in `lists`, each list one field's.
pub(super) fn open<'a>(
    path: &Path,
    kind: TableKind,
    lists: &[&str],
) -> Result<TableReader<'a>, Error> {
    let field_of = |header: &str| {
        let key = header.contains(char::is_alphabetic).then(|| key(header))?;
        lists.iter().position(|list| among(&key, list))
    };
    TableReader::open_expecting(path, &Expected::new(kind.name(), &field_of))
}

pub(super) struct Picker<'a> {
    kind: TableKind,
    pub keys: Vec<String>,
    pub headers: Vec<String>,
    /// The fields that the user has named, each with its column or none.
    chosen: Vec<(&'a str, Option<usize>)>,
    taken: Vec<(String, usize)>,
    pub notes: Vec<String>,
}

impl<'a> Picker<'a> {
    /// Records in `applied` the positions of the `choices` that fit this file.
    pub fn new(
        table: &TableReader,
        kind: TableKind,
        choices: &'a [ColumnChoice],
        applied: &mut BTreeSet<usize>,
    ) -> Self {
        let mut chosen = Vec::new();
        for scope in [Some(kind), None] {
            for (at, choice) in
                choices.iter().enumerate().filter(|(_, choice)| choice.table == scope)
            {
                let column = columns_called(table.header(), &choice.header)
                    .pop()
                    .filter(|_| !choice.header.is_empty());
                if column.is_some() || choice.header.is_empty() {
                    chosen.push((&*choice.field, column));
                    applied.insert(at);
                }
            }
        }
        let headers: Vec<String> = table.header().texts().map(String::from).collect();
        let keys = headers.iter().map(|header| key(header)).collect();
        Self { kind, keys, headers, chosen, taken: Vec::new(), notes: Vec::new() }
    }

    /// The columns that no field has, nor has the user named for one.
    pub fn free(&self) -> impl Iterator<Item = usize> {
        let is_free = |at: &usize| {
            !self.taken.iter().any(|taken| taken.1 == *at)
                && !self.chosen.iter().any(|chosen| chosen.1 == Some(*at))
        };
        (0..self.keys.len()).filter(is_free)
    }

    /// The columns that could hold `field`: the user's, or those with one of `keys` in that order.
    pub fn candidates(&self, field: &str, keys: &str) -> Vec<usize> {
        if let Some(chosen) = self.chosen.iter().find(|chosen| chosen.0 == field) {
            return chosen.1.into_iter().collect();
        }
        let own = key(field);
        let rank = |at: usize| {
            [&*own].into_iter().chain(keys.split_whitespace()).position(|key| key == self.keys[at])
        };
        let mut columns: Vec<_> = self.free().filter_map(|at| Some((rank(at)?, at))).collect();
        columns.sort_unstable();
        columns.into_iter().map(|(_, at)| at).collect()
    }

    /// Takes the first candidate, and notes any other.
    pub fn pick(&mut self, field: &str, keys: &str) -> Option<usize> {
        let candidates = self.candidates(field, keys);
        let (&first, rivals) = candidates.split_first()?;
        if !rivals.is_empty() {
            let (used, rivals) =
                (&self.headers[first], listed(rivals.iter().map(|&at| &self.headers[at])));
            let option = format!("`--column {}.{field}=HEADER`", self.kind);
            self.notes.push(format!(
                "the {field} is read from `{used}`, not {rivals}; {option} changes that"
            ));
        }
        self.take(field, first);
        Some(first)
    }

    pub fn take(&mut self, field: &str, column: usize) {
        self.taken.push((field.into(), column));
    }

    /// The user's choices of fields that nothing has asked for.
    pub fn unclaimed(&self) -> Vec<(&'a str, usize)> {
        let is_new = |field: &str| !self.taken.iter().any(|taken| taken.0 == field);
        self.chosen
            .iter()
            .filter(|chosen| is_new(chosen.0))
            .filter_map(|c| Some((c.0, c.1?)))
            .collect()
    }

    /// Whether the user has said that some field is not to be read.
    pub fn drops_any(&self) -> bool {
        self.chosen.iter().any(|chosen| chosen.1.is_none())
    }

    pub fn lacks(&self, table: &TableReader, field: &'static str) -> Error {
        let problem = format!("no column for the {field} among {}", listed(&self.headers));
        let (path, line) = (table.path().into(), table.header().line().max(1));
        Error::Column { path, line, table: self.kind.name(), field, problem }
    }

    /// Lists the columns in `account`, and returns the notes.
    pub fn finish(self, account: &mut TableAccount) -> Vec<String> {
        for at in self.free().filter(|&at| !self.headers[at].is_empty()) {
            super::load::add_new(&mut account.ignored_columns, self.headers[at].clone());
        }
        for (field, at) in self.taken {
            let used = ColumnUse { field: field.into(), header: self.headers[at].clone() };
            super::load::add_new(&mut account.columns, used);
        }
        self.notes
    }
}

/// Those of `columns` in which most of the known cells are numbers. Reads the file once.
pub(super) fn numeric(table: &TableReader, mut columns: Vec<usize>) -> Result<Vec<usize>, Error> {
    let mut leads = vec![0_i64; columns.len()];
    if !columns.is_empty() {
        table.scan(|row| {
            for (lead, text) in leads.iter_mut().zip(columns.iter().map(|&at| row.text(at))) {
                if !is_missing(text) {
                    *lead +=
                        if number::is_number(text.trim_end_matches('%')) || truth(text).is_some() {
                            1
                        } else {
                            -1
                        };
                }
            }
            ControlFlow::Continue(())
        })?;
    }
    let mut leads = leads.into_iter();
    columns.retain(|_| leads.next().is_some_and(|lead| lead > 0));
    Ok(columns)
}
