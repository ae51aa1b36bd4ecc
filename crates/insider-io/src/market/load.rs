//! Reads each table's files, and reports what became of every row.

use std::path::Path;

use insider_features::MarketBuilder;

use super::filters::Filters;
use super::ledger::Ledger;
use super::loader::Loader;
use super::locate::Located;
use super::mapping::{self, Mapping, Vocabulary};
use super::records::Shared;
use super::{Rows, TableKind, TableReport, dated, exports, fields, lists, teach, trade_file};
use crate::error::listed;
use crate::spelling::text::tidy;
use crate::table::TableReader;
use crate::table::names::{file_name, report_stem, table_stem};
use crate::{Error, limits};

pub(super) fn total_units(tables: &[Located]) -> usize {
    tables.iter().flat_map(|t| t.files.files.iter().map(|file| t.files.units(file))).sum()
}

impl Loader<'_> {
    /// Reads the tables, which begin with the trades or events and then any companies.
    pub fn tables(&mut self, located: &[Located]) -> Result<Vec<TableReport>, Error> {
        let leading =
            1 + usize::from(located.get(1).is_some_and(|table| table.kind == TableKind::Companies));
        let mut reports = Vec::new();
        for table in located {
            reports.push(self.table(table)?);
            match &self.study {
                _ if reports.len() != leading => {}
                Some(study) => self.ids.want(study.rows.companies()),
                None => self.ids.want(self.market.companies()),
            }
        }
        if let Some(unused) =
            (0..self.params.spellings.len()).find(|at| !self.respelled.contains(at))
        {
            let need = "for a field or a header that some file has";
            return Err(Error::param(
                "ReadParams::spellings",
                need,
                &self.params.spellings[unused],
            ));
        }
        match (0..self.params.columns.len()).find(|at| !self.applied.contains(at)) {
            Some(unused) => Err(Error::param(
                "ReadParams::columns",
                "for a header that some file has",
                &self.params.columns[unused],
            )),
            None => Ok(reports),
        }
    }

    /// Reads a table, and reads the trades again if some of them undo or repeat others.
    fn table(&mut self, located: &Located) -> Result<TableReport, Error> {
        let budget = self.params.budget();
        let may_spill = budget.is_some() && located.kind == TableKind::Trades;
        self.most_rows = if may_spill { limits::ROWS } else { limits::ROWS_IN_MEMORY };
        let mut ledger =
            Ledger::new(located.files.files.len() > 1, self.params.repeats, budget.as_ref());
        loop {
            if let Some(study) = self.study.as_mut().filter(|_| located.kind == TableKind::Trades) {
                study.rows = Rows::within(budget.as_ref());
            }
            let report = self.pass(located, &mut ledger)?;
            let again =
                ledger.end_pass().map_err(|doubt| trade_file::refuse(doubt, located, &report));
            self.market.check().and(ledger.check())?;
            if !again? {
                return self.close(located, report, ledger.has_settled_any());
            }
            // The trades are the first table, so nothing else is lost.
            self.market = MarketBuilder::default().budget(budget.clone());
            (self.skipped, self.skipped_companies) = Default::default();
            (self.labels, self.decision_makers) = Default::default();
            self.money.forget_trades();
        }
    }

    /// Reads all of a table's files once.
    fn pass(&mut self, located: &Located, ledger: &mut Ledger) -> Result<TableReport, Error> {
        let is_filtered = matches!(located.kind, TableKind::Trades | TableKind::Events);
        let filters = Filters::new(if is_filtered { &self.params.filters } else { &[] });
        let mut shared = Shared {
            located,
            filters,
            ledger,
            file: 0,
            unsigned: None,
            has_negative: false,
            overlap: Default::default(),
        };
        let (mut report, skipped_before) = (TableReport::new(located.kind), self.skipped.len());
        // Each note, and the files that it is about.
        let mut notes: Vec<(String, Vec<String>)> = Vec::new();
        self.rows_read = 0;
        for file in &located.files.files {
            let name = located.name_of(file);
            self.skipped.begin_file(&name);
            // All of a file's share of the progress goes to its first reading.
            let units = if shared.ledger.is_first_pass() { located.files.units(file) } else { 0 };
            let own = match self.file(file, units, &mut shared, &mut report) {
                Err(Error::Empty { .. }) if located.is_folder => {
                    self.stage.advance(units)?;
                    vec!["the file is empty".into()]
                }
                own => own?,
            };
            for note in own {
                match notes.iter_mut().find(|held| held.0 == note) {
                    Some((_, files)) => files.push(name.clone()),
                    None => notes.push((note, vec![name.clone()])),
                }
            }
            report.files.push(name);
            shared.file += 1;
        }
        if let Some(error) = shared.unsigned.filter(|_| !shared.has_negative) {
            return Err(error);
        }
        (report.rows_read, report.rows_skipped) =
            (self.rows_read, self.skipped.len() - skipped_before);
        report.rows_used = report.rows_read - report.rows_skipped;
        report.notes.extend(notes.iter().map(|(note, files)| match files.len() {
            1 => format!("{}: {note}", files[0]),
            count => format!("{} and {} more: {note}", files[0], count - 1),
        }));
        let others = &located.files.others;
        let unread = (!others.is_empty())
            .then(|| format!("not read: {}", listed(others.iter().map(|f| file_name(f)))));
        let empty = (report.rows_read == 0).then(|| "the table has no rows".into());
        let general = shared.filters.notes().chain(unread).chain(empty);
        report.notes.extend(general.map(|note| format!("{}: {note}", located.name)));
        Ok(report)
    }

    /// Refuses a table with no usable row, unless that is because its rows undo each other.
    fn close(
        &mut self,
        located: &Located,
        mut report: TableReport,
        is_undone: bool,
    ) -> Result<TableReport, Error> {
        let (causes, example) = self.skipped.end_table();
        let TableReport { table: kind, rows_read, rows_used, .. } = report;
        if rows_used == 0
            && !is_undone
            && (rows_read > 0
                || matches!(kind, TableKind::Trades | TableKind::Events | TableKind::Defendants))
        {
            let reason =
                causes.first().zip(example).map_or("it has no rows".into(), |(cause, row)| {
                    format!(
                        "the commonest reason, in {} of {rows_read} rows, is as on line {} of \
                     {}: {}{}",
                        cause.rows,
                        row.line,
                        row.file,
                        row.reason,
                        advice(kind, &cause.cause)
                    )
                });
            return Err(Error::NoUsableRows {
                path: located.path.clone(),
                table: kind.name(),
                reason,
            });
        }
        let untaught = causes.iter().find(|skip| skip.cause.ends_with(super::trades::UNKNOWN_SIDE));
        report.notes.extend(untaught.map(|skip| {
            format!("{}: some rows' {}{}", located.name, skip.cause, advice(kind, &skip.cause))
        }));
        report.skip_causes = causes;
        Ok(report)
    }

    /// Opens one file, hands it to the reader for its sort of table, and returns the notes on it.
    fn file(
        &mut self,
        path: &Path,
        units: usize,
        shared: &mut Shared,
        report: &mut TableReport,
    ) -> Result<Vec<String>, Error> {
        use TableKind::{Companies, Defendants, Insiders, Investors, Lexicon, Prices};
        let (located, is_study, choices) =
            (shared.located, self.study.is_some(), &self.params.columns);
        let (kind, name) = (located.kind, file_name(path));
        let is_list = matches!(kind, Companies | Defendants | Lexicon)
            || (is_study && matches!(kind, Insiders | Investors));
        let known = match dated::source(kind) {
            _ if is_list => lists::headers(),
            Some(_) if is_study => dated::headers(kind),
            _ => fields::headers(kind),
        };
        let table = mapping::open(&located.files, path, kind, &known, self.params)?;
        let mut table = table.watched(self.stage, units);
        let stem = tidy(table_stem(&name).or(report_stem(&name)).unwrap_or(&name));
        let mut read = |table: &mut TableReader| {
            dated::require_daily(table, kind)?;
            self.respelled.extend(teach::respell(table, kind, None, &self.params.spellings)?);
            let is_dated = is_study || (kind == Prices && self.layout_of(table, kind)?.is_some());
            let source = dated::source(kind).filter(|_| is_dated);
            let vocabulary =
                if is_list || source.is_some() { Vocabulary::Open } else { Vocabulary::Records };
            let layout =
                if kind == TableKind::Trades { exports::fit(table, choices)? } else { None };
            let mut mapping = Mapping::in_layout(table, kind, choices, vocabulary, layout)?;
            self.applied.extend(&mapping.applied);
            self.teach(table, &mut mapping, &stem, located)?;
            let company = located.is_folder.then_some(&*stem);
            let own = match source {
                _ if is_list => self.list(table, &mut mapping).map(|()| Vec::new()),
                Some(source) => self.dated(table, &mut mapping, source, company),
                None => self.records(table, &mut mapping, company, shared),
            }?;
            mapping.list_in(report);
            Ok([mapping.notes, table.notes(), own].concat())
        };
        let notes = read(&mut table);
        // Damage comes first, as it may be the cause of any other error.
        table.check().and(notes)
    }

    /// Applies the user's spellings and constants, and names the account of a broker's export.
    fn teach(
        &mut self,
        table: &mut TableReader,
        mapping: &mut Mapping,
        stem: &str,
        located: &Located,
    ) -> Result<(), Error> {
        let (kind, params) = (located.kind, self.params);
        self.respelled.extend(teach::respell(table, kind, Some(mapping), &params.spellings)?);
        // The last one for a field wins.
        for constant in params.constants.iter().rev().filter(|constant| constant.table == kind) {
            teach::fill(table, mapping, &constant.field, constant.value.replace("{file}", stem));
        }
        if !mapping.export.is_some_and(|export| export.is_one_account) {
            return Ok(());
        }
        if let Some(column) = mapping.column_of("investor") {
            if table.any(column, |text| !text.is_empty())? {
                return Ok(());
            }
        } else if mapping.is_in_doubt(fields::Field::Investor) {
            return Ok(());
        }
        let lone = (located.files.files.len() == 1).then_some(stem);
        let account = exports::account_in(stem).or(lone).ok_or_else(|| Error::Meaning {
            path: table.path().into(),
            line: table.header().line().max(1),
            problem: "neither the file nor its name says whose account this is".into(),
            remedy:
                "if all such files are one account's, pass `ReadParams::constants investor=NAME`; \
                     if each is another's, pass `ReadParams::constants \"investor={file}\"`"
                    .into(),
        })?;
        teach::fill(table, mapping, "investor", account.into());
        Ok(())
    }
}

/// What to do about rows that are skipped for a `cause` that begins with a field's name.
fn advice(kind: TableKind, cause: &str) -> String {
    let field = cause.split(' ').next().unwrap_or_default();
    if !fields::of(kind).iter().any(|spec| spec.name == field) || cause.contains("ReadParams::") {
        return String::new();
    }
    let remedy = match field {
        _ if cause.ends_with("is blank") => {
            format!("fill it in with `ReadParams::constants {kind}.{field}=VALUE`")
        }
        "side" => "if some are trades, say so as in `ReadParams::spellings side:CELL=buy`".into(),
        _ if cause.ends_with("is not a purchase or sale on the market") => return String::new(),
        "instrument" => {
            "if these are shares, pass `ReadParams::spellings instrument:CELL=stock`".into()
        }
        _ => format!("say what the cell means with `ReadParams::spellings {field}:CELL=MEANING`"),
    };
    format!("; {remedy}, or name another column with `ReadParams::columns {kind}.{field}=HEADER`")
}
