//! Decides which column holds each field of one file, whatever its table.
//!
//! The user's choices come first. The fields of a market's records are then matched together,
//! by the [`rules`]. Any other field is matched when its reader [picks](Mapping::pick) it.

mod rules;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::exports::{Export, Fitted};
use super::fields::{self, Field, Spec, key};
use super::report::{ColumnUse, TableReport};
use super::{ColumnChoice, ReadParams, TableKind};
use crate::Error;
use crate::error::listed;
use crate::spelling::number;
use crate::spelling::text::{among, truth};
use crate::table::{Expected, Row, TableFiles, TableReader, Value};

/// Opens one of a table's `files`. Its header is the row that names the most fields, by the
/// user's choices or by `known`, which has a list of keys for each field.
pub(super) fn open<'a>(
    files: &TableFiles,
    path: &Path,
    kind: TableKind,
    known: &[String],
    params: &ReadParams,
) -> Result<TableReader<'a>, Error> {
    let choices = &params.columns;
    let field_of = |header: &str| {
        let key = header.contains(char::is_alphabetic).then(|| key(header))?;
        let names_it = |choice: &ColumnChoice| {
            choice.table.is_none_or(|table| table == kind) && fields::key(&choice.header) == key
        };
        let chosen = choices.iter().position(names_it).map(|at| known.len() + at);
        chosen.or_else(|| known.iter().position(|keys| among(&key, keys)))
    };
    files.open(path, &Expected::new(kind.name(), &field_of).encoding(params.encoding))
}

/// The columns that a user's name for one could mean: those spelled just so, else those like it.
pub(super) fn columns_called(header: &Row, name: &str) -> Vec<usize> {
    let all = || 0..header.width();
    let exact: Vec<_> = all().filter(|&at| header.text(at) == name).collect();
    let wanted = key(name);
    if exact.is_empty() && wanted != "_" {
        all().filter(|&at| key(header.text(at)) == wanted).collect()
    } else {
        exact
    }
}

/// The fields that the user may name for a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Vocabulary {
    /// Only those of the table's records.
    Records,
    /// Any, as vendors' layouts, statements and lists have fields of their own.
    Open,
}

pub(super) struct Mapping {
    pub kind: TableKind,
    /// The layout of a file of trades, if it is a known one.
    pub export: Option<&'static Export>,
    /// Whether each row is a whole order.
    pub lists_orders: bool,
    /// The file's own columns, after which come those that are worked out or constant.
    width: usize,
    pub headers: Vec<String>,
    pub keys: Vec<String>,
    /// The file and the line of its header, for errors.
    place: (PathBuf, u64),
    /// The fields that the user has named, each with its column, or none if it is not to be read.
    chosen: Vec<(String, Option<usize>)>,
    /// The fields of records, which are looked up in every row.
    columns: [Option<usize>; Field::COUNT],
    /// For each of those, the columns that could hold it but were not chosen.
    undecided: [Vec<usize>; Field::COUNT],
    /// The other fields that have a column.
    taken: Vec<(Cow<'static, str>, usize)>,
    /// The positions of the user's choices that applied.
    pub applied: Vec<usize>,
    pub notes: Vec<String>,
}

impl Mapping {
    pub fn new(
        table: &TableReader,
        kind: TableKind,
        choices: &[ColumnChoice],
        vocabulary: Vocabulary,
    ) -> Result<Self, Error> {
        Self::in_layout(table, kind, choices, vocabulary, None)
    }

    /// The user's choices come before those of the `layout`.
    pub fn in_layout(
        table: &TableReader,
        kind: TableKind,
        choices: &[ColumnChoice],
        vocabulary: Vocabulary,
        layout: Option<Fitted>,
    ) -> Result<Self, Error> {
        let header = table.header();
        let mut mapping = Self {
            kind,
            export: layout.as_ref().map(|layout| layout.export),
            lists_orders: layout.as_ref().is_some_and(|layout| layout.lists_orders),
            width: layout.as_ref().map_or(header.width(), |layout| layout.width),
            headers: header.texts().map(String::from).collect(),
            keys: header.texts().map(key).collect(),
            place: (table.path().into(), header.line().max(1)),
            chosen: Vec::new(),
            columns: [None; Field::COUNT],
            undecided: std::array::from_fn(|_| Vec::new()),
            taken: Vec::new(),
            applied: Vec::new(),
            notes: Vec::new(),
        };
        // A choice for this table overrides one for all tables.
        for scope in [Some(kind), None] {
            let overriding = mapping.chosen.len();
            for (at, choice) in choices.iter().enumerate().filter(|c| c.1.table == scope) {
                let is_overridden =
                    mapping.chosen[..overriding].iter().any(|c| c.0 == choice.field);
                if !is_overridden && mapping.choose(header, choice, vocabulary)? {
                    mapping.applied.push(at);
                }
            }
        }
        if let Some(Fitted { export, mut columns, mut inputs, .. }) = layout {
            inputs.retain(|input| mapping.choice(input.0).is_none());
            columns.retain(|column| mapping.choice(column.0).is_none());
            inputs.iter().for_each(|&(field, at)| mapping.take(field, at));
            mapping.chosen.extend(columns.into_iter().map(|(field, at)| (field.into(), at)));
            mapping.notes.push(format!("read in the layout of {}", export.name));
        }
        if vocabulary == Vocabulary::Records {
            mapping.match_records(table)?;
        }
        Ok(mapping)
    }

    /// Opens a lone file of records, and matches its columns.
    pub fn open<'a>(
        path: &Path,
        kind: TableKind,
        choices: &[ColumnChoice],
    ) -> Result<(TableReader<'a>, Self), Error> {
        let params = ReadParams::default().columns(choices.into());
        let table = open(&TableFiles::default(), path, kind, &fields::headers(kind), &params)?;
        Self::new(&table, kind, choices, Vocabulary::Records).map(|mapping| (table, mapping))
    }

    /// Records one choice of the user's, and says whether it fits this file.
    fn choose(
        &mut self,
        header: &Row,
        choice: &ColumnChoice,
        vocabulary: Vocabulary,
    ) -> Result<bool, Error> {
        let (field, is_open) = (&choice.field, vocabulary == Vocabulary::Open);
        let spec = fields::of(self.kind).iter().find(|spec| spec.name == field);
        let extra = fields::extras(self.kind).find(|name| name == field);
        let name = spec.map(|spec| spec.name).or(extra);
        let refuse = |problem| Err(self.refuse(name.unwrap_or("FIELD"), problem));
        let column = match columns_called(header, &choice.header)[..] {
            _ if name.is_none() && !is_open => return Ok(false),
            _ if choice.header.is_empty() => None,
            [] if choice.table.is_none() || is_open => return Ok(false),
            [] => {
                return refuse(format!(
                    "no column `{}` among {}",
                    choice.header,
                    listed(&self.headers[..self.width])
                ));
            }
            [only] if self.choice(field).is_none_or(|held| held == Some(only)) => Some(only),
            _ => return refuse(format!("more than one column is named for the {field}")),
        };
        self.chosen.push((field.clone(), column));
        Ok(true)
    }

    fn choice(&self, field: &str) -> Option<Option<usize>> {
        self.chosen.iter().find(|chosen| chosen.0 == field).map(|chosen| chosen.1)
    }

    pub fn column(&self, field: Field) -> Option<usize> {
        self.columns[field as usize]
    }

    /// The column of the field with this name, as far as that is known before any is picked.
    pub fn column_of(&self, field: &str) -> Option<usize> {
        let matched = self.used().find(|used| used.0.name == field).map(|used| used.1);
        matched.or_else(|| self.candidates(field, "").first().copied())
    }

    /// Gives `field` a new column at the end.
    pub fn add(&mut self, field: &str) {
        let column = Some(self.keys.len());
        self.headers.push(field.into());
        self.keys.push(key(field));
        self.chosen.insert(0, (field.into(), column));
        if let Some(spec) = fields::of(self.kind).iter().find(|spec| spec.name == field) {
            self.columns[spec.field as usize] = column;
        }
    }

    /// Whether the layout says what every column and every side means.
    #[inline]
    pub fn is_complete(&self) -> bool {
        self.export.is_some_and(|export| export.is_complete)
    }

    /// The fields that have a column.
    pub fn used(&self) -> impl Iterator<Item = (&'static Spec, usize)> {
        fields::of(self.kind).iter().filter_map(|spec| Some((spec, self.column(spec.field)?)))
    }

    /// The columns that hold no field.
    pub fn unused(&self) -> Vec<usize> {
        self.free(|_| true)
    }

    /// The columns that a row of indicators has as they are written.
    pub fn carried(&self) -> Vec<usize> {
        let is_read = |at| self.used().any(|(spec, held)| held == at && !spec.field.is_carried());
        (0..self.keys.len()).filter(|&at| !is_read(at)).collect()
    }

    #[inline]
    pub fn has_side(&self) -> bool {
        let has = |field| self.column(field).is_some();
        has(Field::Side) || has(Field::Code) || has(Field::AcquiredDisposed)
    }

    /// Whether the field has a column, or the user has said that it has none.
    pub fn is_decided(&self, field: Field) -> bool {
        self.column(field).is_some() || self.is_switched_off(fields::name(self.kind, field))
    }

    /// Whether several columns could each hold the field.
    pub fn is_in_doubt(&self, field: Field) -> bool {
        !self.undecided[field as usize].is_empty()
    }

    /// Whether the user has said that the field is not to be read.
    pub fn is_switched_off(&self, field: &str) -> bool {
        self.choice(field) == Some(None)
    }

    /// The columns that no field has, nor has the user named for one, whose keys pass `accept`.
    fn free(&self, accept: impl Fn(&str) -> bool) -> Vec<usize> {
        let is_free = |&at: &usize| {
            accept(&self.keys[at])
                && !self.columns.contains(&Some(at))
                && self.taken.iter().all(|taken| taken.1 != at)
                && self.chosen.iter().all(|chosen| chosen.1 != Some(at))
        };
        (0..self.width).filter(is_free).collect()
    }

    /// The free columns that have one of the `keys`, in the order of that list.
    fn ranked(&self, keys: &str) -> Vec<usize> {
        let mut columns = self.free(|key| among(key, keys));
        columns.sort_by_key(|&at| keys.split(' ').position(|key| key == self.keys[at]));
        columns
    }

    /// The columns that could hold `field`, best first: the user's, or else those with its
    /// name or one of the `keys`.
    pub fn candidates(&self, field: &str, keys: &str) -> Vec<usize> {
        let by_name = || self.ranked(&format!("{} {keys}", key(field)));
        self.choice(field).map_or_else(by_name, Vec::from_iter)
    }

    /// Takes the best candidate, and notes any other.
    pub fn pick(&mut self, field: &str, keys: &str) -> Option<usize> {
        let candidates = self.candidates(field, keys);
        let (&best, rivals) = candidates.split_first()?;
        self.note_rivals(field, best, rivals);
        self.take(field, best);
        Some(best)
    }

    pub fn take(&mut self, field: &str, column: usize) {
        self.taken.push((field.to_owned().into(), column));
    }

    fn note_rivals(&mut self, field: &str, used: usize, rivals: &[usize]) {
        if !rivals.is_empty() {
            let (used, rivals, setting) =
                (&self.headers[used], self.names(rivals), self.setting(field));
            let note =
                format!("the {field} is read from `{used}`, not {rivals}; {setting} changes that");
            self.notes.push(note);
        }
    }

    fn setting(&self, field: &str) -> String {
        format!("`ReadParams::columns {}.{field}=HEADER`", self.kind)
    }

    fn names(&self, columns: &[usize]) -> String {
        listed(columns.iter().map(|&at| &self.headers[at]))
    }

    /// The user's choices of fields that nothing has asked for.
    pub fn unclaimed(&self) -> Vec<(String, usize)> {
        let is_new = |field: &str| self.taken.iter().all(|taken| taken.0 != field);
        let unclaimed = self.chosen.iter().filter(|chosen| is_new(&chosen.0));
        unclaimed.filter_map(|chosen| Some((chosen.0.clone(), chosen.1?))).collect()
    }

    /// Whether the user has said that some field is not to be read.
    pub fn drops_any(&self) -> bool {
        self.chosen.iter().any(|chosen| chosen.1.is_none())
    }

    pub fn refuse(&self, field: &'static str, problem: String) -> Error {
        let (path, line) = self.place.clone();
        Error::Column { path, line, table: self.kind.name(), field, problem, candidate: None }
    }

    /// The error for a field that one of these `columns` may hold.
    fn refuse_among(&self, field: &'static str, columns: &[usize], doubt: &str) -> Error {
        let (path, line) = self.place.clone();
        let problem = format!("{} {doubt} the {field}", self.names(columns));
        let candidate = columns.first().map(|&at| self.headers[at].clone());
        Error::Column { path, line, table: self.kind.name(), field, problem, candidate }
    }

    pub fn lacks(&self, field: &'static str) -> Error {
        self.refuse(
            field,
            format!("no column for the {field} among {}", listed(&self.headers[..self.width])),
        )
    }

    /// Adds to `report` the columns that were used and those that were not.
    pub fn list_in(&self, report: &mut TableReport) {
        let ignored = self.unused().into_iter().map(|at| self.headers[at].clone());
        add_new(&mut report.ignored_columns, ignored.filter(|header| !header.is_empty()));
        let used = self.used().map(|(spec, at)| (spec.name.into(), at)).chain(self.taken.clone());
        let used = used.filter(|used| used.1 < self.width);
        let used = used.map(|(field, at)| ColumnUse { field, header: self.headers[at].clone() });
        add_new(&mut report.columns, used);
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// Those of `columns` in which most of the known cells pass `test`. Reads the file once.
fn mostly(
    table: &TableReader,
    columns: Vec<usize>,
    mut test: impl FnMut(&Row, usize) -> bool,
) -> Result<Vec<usize>, Error> {
    let mut majorities: Vec<_> = columns.into_iter().map(|at| (at, 0_i64)).collect();
    if !majorities.is_empty() {
        table.scan_all(|row| {
            for (at, majority) in majorities.iter_mut().filter(|c| !row.is_missing(c.0)) {
                *majority += if test(row, *at) { 1 } else { -1 };
            }
        })?;
    }
    Ok(majorities.into_iter().filter(|column| column.1 > 0).map(|column| column.0).collect())
}

/// Those of `columns` in which most of the known cells are numbers. Reads the file once.
pub(super) fn numeric(table: &TableReader, columns: Vec<usize>) -> Result<Vec<usize>, Error> {
    mostly(table, columns, |row, at| match row.value(at) {
        Value::Number(number) => number.is_finite(),
        _ => number::is_number(row.text(at).trim_end_matches('%')) || truth(row.text(at)).is_some(),
    })
}
