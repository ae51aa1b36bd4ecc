//! Reads, from all the columns that may say so, whether a row is a trade or undoes one.

use std::collections::BTreeSet;

use super::cells::Cells;
use super::fields::Field;
use super::ledger::Effect;
use super::mapping::Mapping;
use super::memo::Memo;
use super::skipped::Skip;
use super::status::{self, Status, Subject};
use crate::Error;
use crate::error::listed;
use crate::table::TableReader;

const FIELDS: [Field; 5] =
    [Field::Status, Field::Cancelled, Field::Corrected, Field::Codes, Field::Mode];

/// What one cell says: `None` for shares that changed hands off the market.
type Meaning = Option<Status>;

fn meaning(field: Field, text: &str, subject: Option<Subject>) -> Meaning {
    match field {
        Field::Status => Some(status::status_among(text, subject.unwrap_or(Subject::Trades))),
        Field::Cancelled => Some(status::flag(text, Status::Cancellation)),
        Field::Corrected => Some(status::flag(text, Status::Correction)),
        Field::Codes => status::codes(text),
        _ => status::is_on_market(text)
            .map_or(Some(Status::Unknown), |on| on.then_some(Status::Blank)),
    }
}

/// The status that overrides the others in a row's columns, and the field that has it.
#[derive(Clone, Copy)]
pub(super) struct RowStatus {
    pub status: Status,
    pub field: Field,
    off_market: Option<Field>,
}

impl RowStatus {
    /// What the row does in the ledger, and the reason to skip it if it is not a trade.
    /// A row with no effect is skipped without undoing any other.
    pub fn effect<'a>(
        &self,
        cells: &Cells<'a>,
        size: Option<f64>,
    ) -> (Option<Effect>, Option<Skip<'a>>) {
        if let Some(field) = self.off_market {
            return (None, Some(cells.skip(field, "is not a purchase or sale on the market")));
        }
        let filled = cells.numbers[Field::Filled as usize].map(f64::abs);
        let is_part = filled
            .is_some_and(|filled| filled > 0.0 && size.is_some_and(|size| filled < size.abs()));
        let refusal = |problem| Some(cells.skip(self.field, problem));
        match self.status {
            Status::Cancellation => (Some(Effect::Flagged), refusal("marks the row as cancelled")),
            Status::Superseded => (Some(Effect::Superseded), refusal("is withdrawn or replaced")),
            _ if filled == Some(0.0) => (None, Some(cells.skip(Field::Filled, "is zero"))),
            Status::Correction => (Some(Effect::Correction), None),
            // What was filled stands, whatever became of the rest of the order.
            _ if is_part => (Some(Effect::PartialFill), None),
            Status::Cancelled => (Some(Effect::Void), refusal("marks the row as cancelled")),
            Status::Unfilled => (None, refusal("is an order that was not filled")),
            Status::Partial => (Some(Effect::PartialFill), None),
            _ => (Some(Effect::Fill), None),
        }
    }
}

/// One file's columns of statuses, flags, codes and modes.
pub(super) struct StatusColumns {
    columns: Vec<(Field, usize, Memo<Meaning>)>,
    /// What the column of statuses is about, once a cell has depended on it.
    subject: Option<Subject>,
    needs_subject: Memo<bool>,
}

impl StatusColumns {
    pub fn new(mapping: &Mapping) -> Self {
        let column = |field| Some((field, mapping.column(field)?, Memo::default()));
        let columns = FIELDS.into_iter().filter_map(column).collect();
        Self { columns, subject: None, needs_subject: Memo::default() }
    }

    #[inline]
    pub fn read(&mut self, table: &TableReader) -> Result<RowStatus, Error> {
        let mut stated =
            RowStatus { status: Status::Blank, field: Field::Status, off_market: None };
        for (field, column, memo) in &mut self.columns {
            let text = table.row().text(*column);
            if *field == Field::Status
                && self.subject.is_none()
                && self.needs_subject.get(text, status::needs_subject)
            {
                let (mut surest, mut subjects) = (Subject::Trades, Memo::default());
                table.any_row(|row| {
                    surest = surest.max(subjects.get(row.text(*column), status::subject));
                    surest == Subject::Orders
                })?;
                self.subject = Some(surest);
            }
            let Some(status) = memo.get(text, |text| meaning(*field, text, self.subject)) else {
                stated.off_market = Some(*field);
                continue;
            };
            if status > stated.status {
                (stated.status, stated.field) = (status, *field);
            }
        }
        Ok(stated)
    }

    /// The error for a `column` with cells that are not understood. It lists them all.
    pub(super) fn refuse_unknown(
        &self,
        table: &TableReader,
        cells: &Cells,
        field: Field,
        column: usize,
    ) -> Error {
        let (mut unknown, mut memo) = (BTreeSet::new(), Memo::default());
        let scanned = table.scan_all(|row| {
            let text = row.text(column);
            if unknown.len() < 100
                && memo.get(text, |text| meaning(field, text, self.subject))
                    == Some(Status::Unknown)
            {
                unknown.insert(text.to_owned());
            }
        });
        scanned.err().unwrap_or_else(|| {
        let (header, name) = (table.header().text(column), cells.name(field));
        let meaning = match field {
            Field::Status => "filled",
            Field::Mode => "market",
            _ => "no",
        };
        Error::Meaning {
            path: table.path().into(),
            line: table.row().line(),
            problem: format!("`{header}` has {}, which may or may not be trades", listed(unknown)),
            remedy: format!(
                "say what each means, as in `ReadParams::spellings {name}:CELL={meaning}`, say which are \
 with `ReadParams::filters \"{header}=A,B\"` or `ReadParams::filters \"{header}!=A,B\"`, or \
                 leave the column unread with `ReadParams::columns trades.{name}=`"
            ),
        }
    })
    }
}
