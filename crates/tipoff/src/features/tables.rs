//! The training table and the files beside it.

use std::io;
use std::ops::Range;

use insider_features::labels::{Defendant, Match};
use insider_io::{RawTables, Rows, Sink, TableFormat, TablePieces};
use tipoff_core::{CellType, Stage, Table, Watch};

use super::{FeatureParams, Features, Gap, Summary};
use crate::Error;

/// The names of the files beside the table `name`: why cells are missing, the matches to
/// review, each control's case, and the rows that were skipped.
pub fn companions(name: &str) -> [String; 4] {
    let end = TableFormat::of_file(name).unwrap_or_default().extension();
    let stem = name.strip_suffix(&format!(".{end}")).unwrap_or(name);
    ["missing", "matches", "controls", "skipped"].map(|part| format!("{stem}.{part}.{end}"))
}

/// The columns with people's names, which serve only to match defendants.
pub(super) fn name_columns(rows: &Rows) -> Vec<usize> {
    let names = rows.column("investor").map(|_| ["name", "co_filers"]);
    names.into_iter().flatten().filter_map(|name| rows.column(name)).collect()
}

impl FeatureParams {
    /// [Runs](Self::run_with) and [writes](Features::write) at once, and returns the table's
    /// summary and notes. It takes rows that wait on disk, a piece at a time, and writes the same
    /// bytes.
    ///
    /// # Errors
    /// Those of both. Defendants and controls need all the rows in memory.
    pub fn write(
        &self,
        tables: &RawTables,
        name: &str,
        out: &mut impl Sink,
        watch: impl Watch,
    ) -> Result<Written, Error> {
        if tables.defendants.is_some() || self.controls.is_some() {
            let features = self.run_with(tables, watch)?;
            features.write(tables, name, out)?;
            return Ok(features.into());
        }
        out.claim("features", &[name, &companions(name)[0]])?;
        let (pieces, mut summary, mut failure) = (tables.rows.pieces(), Summary::default(), None);
        let stage = Stage::new("computing indicators", pieces.len(), &watch);
        let polling = stage.polling();
        let each: &dyn Watch = if pieces.len() == 1 { &watch } else { &polling };
        let written = out.write_pieces(name, |add| {
            for rows in pieces {
                let described = rows.map_err(Error::from).and_then(|rows| {
                    let features = self.describe(tables, &rows, each)?;
                    stage.advance(1)?;
                    Ok((features, rows))
                });
                let (features, rows) = described.map_err(|error| {
                    failure = Some(error);
                    io::ErrorKind::Interrupted
                })?;
                features.add_blocks(&rows, false, add)?;
                summary.append(features.summary);
            }
            Ok(())
        });
        failure.map_or(Ok(written?), Err)?;
        write_companions(&summary, name, out)?;
        write_skipped(&tables.skipped.table(), name, out)?;
        Ok(Written { notes: summary.uneven_coverage(), summary, matches: Vec::new() })
    }
}

/// What [`FeatureParams::write`] wrote. Its fields are those of [`Features`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Written {
    /// The counts of its cells and labels.
    pub summary: Summary,
    /// What came of each defendant.
    pub matches: Vec<Match>,
    /// Plain sentences that a user should see.
    pub notes: Vec<String>,
}

impl From<Features> for Written {
    fn from(Features { summary, matches, notes, .. }: Features) -> Self {
        Self { summary, matches, notes }
    }
}

/// Writes why cells are missing, and withdraws the other companions of an earlier run.
fn write_companions(summary: &Summary, name: &str, out: &mut impl Sink) -> Result<(), Error> {
    let ([missing, others @ ..], gaps) = (companions(name), summary.gaps());
    let table = Table::over(&gaps)
        .column("indicator", |gap| &*gap.indicator)
        .column("reason", |gap| gap.reason.to_string())
        .column("rows", |gap| gap.rows)
        .column("first_line", |gap| gap.first + 2);
    out.write_table(&missing, &table.finish())?;
    Ok(others.iter().try_for_each(|name| out.withdraw(name))?)
}

fn write_skipped(skipped: &Table, name: &str, out: &mut impl Sink) -> Result<(), Error> {
    if !skipped.is_empty() {
        out.write_table(&companions(name)[3], skipped)?;
    }
    Ok(())
}

impl Features {
    /// Why cells are missing, by indicator and reason.
    pub fn gaps(&self) -> Vec<Gap> {
        self.summary.gaps()
    }

    /// The training table: the rows' own columns but for people's names, any new labels, and the
    /// indicators.
    pub fn table<'a>(&'a self, tables: &'a RawTables) -> Table<'a> {
        self.block(&tables.rows, tables.defendants.is_some(), 0..self.rows.len())
    }

    fn block<'a>(&'a self, given: &'a Rows, has_new_labels: bool, rows: Range<usize>) -> Table<'a> {
        let (mut table, names, first) =
            (Table::numbered(rows.len()), name_columns(given), rows.start);
        for (column, name) in given.names().iter().enumerate() {
            if !names.contains(&column) {
                let cell = move |row| given.cell(self.rows[first + row], column);
                table.push(name, given.cell_type(column), cell);
            }
        }
        if let Some(labels) = self.labels.as_ref().filter(|_| has_new_labels) {
            table.push(&self.label, CellType::Bool, move |row| labels[first + row].into());
        }
        for (column, name) in self.indicators.names().iter().enumerate() {
            let cell =
                move |row| self.indicators.cell(first + row, column).and_then(Result::ok).into();
            table.push(name, CellType::Number, cell);
        }
        table
    }

    fn add_blocks(&self, given: &Rows, has_new_labels: bool, add: TablePieces) -> io::Result<()> {
        let rows = self.rows.len();
        (0..rows.max(1)).step_by(Rows::BLOCK).try_for_each(|first| {
            add(&self.block(given, has_new_labels, first..rows.min(first + Rows::BLOCK)))
        })
    }

    /// The matches to review. It can serve as the next list of defendants, in which only the
    /// rows whose outcome is `labelled` count.
    pub fn matches_table<'a>(&'a self, defendants: &'a [Defendant]) -> Table<'a> {
        let of = |found: &Match| defendants.get(found.defendant);
        Table::over(&self.matches)
            .column("name", move |found| of(found).map(|defendant| &*defendant.name))
            .column("company", move |found| of(found)?.company.as_deref())
            .column("start", move |found| of(found)?.start)
            .column("end", move |found| of(found)?.end)
            .column("investor", |found| &*found.investor)
            .column("filed_as", |found| &*found.filer)
            .column("similarity", |found| found.similarity)
            .column("rows", |found| found.rows.len())
            .column("outcome", |found| found.outcome.name())
            .finish()
    }

    /// Stages the table as `name`, and those of its [`companions`] that apply; the caller
    /// publishes them, which removes an earlier run's others. O(cells).
    ///
    /// # Errors
    /// [`Error::Io`] if writing fails, or `out` refuses the files.
    pub fn write(&self, tables: &RawTables, name: &str, out: &mut impl Sink) -> Result<(), Error> {
        let [missing, matches, controls, _] = companions(name);
        out.claim("features", &[name, &missing])?;
        let has_new_labels = tables.defendants.is_some();
        out.write_pieces(name, |add| self.add_blocks(&tables.rows, has_new_labels, add))?;
        write_companions(&self.summary, name, out)?;
        if tables.defendants.is_some() {
            out.write_table(
                &matches,
                &self.matches_table(tables.defendants.as_deref().unwrap_or_default()),
            )?;
        }
        if !self.cases.is_empty() {
            let line = |row: usize| self.rows.partition_point(|&other| other < row) + 2;
            let pairs: Vec<_> =
                self.rows.iter().zip(&self.cases).filter(|(row, case)| row != case).collect();
            let table = Table::over(&pairs)
                .column("control_line", |pair| line(*pair.0))
                .column("case_line", |pair| line(*pair.1));
            out.write_table(&controls, &table.finish())?;
        }
        let skipped = match &self.redacted_skips {
            Some(rows) => Table::over(rows)
                .column("file", |row| &*row.0)
                .column("line", |row| row.1)
                .column("reason", |row| &*row.2)
                .finish(),
            None => tables.skipped.table(),
        };
        write_skipped(&skipped, name, out)
    }
}
