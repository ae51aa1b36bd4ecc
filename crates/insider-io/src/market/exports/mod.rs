//! Recognises the layout of a file of trades, and gives its rows the fields that it leaves
//! implicit.

mod layouts;
mod parties;
mod restated;
mod rules;

use std::sync::Arc;

use super::fields::key;
use super::{ColumnChoice, TableKind};
use crate::spelling::date;
use crate::spelling::text::{among, words};
use crate::spelling::time::Zone;
use crate::table::{Report, TableReader};
use crate::{DateOrder, DecimalMark, Error};

/// The most columns that one field is worked out from.
const INPUTS: usize = 5;

/// A field, the columns that it is worked out from, and how. The rule gets a blank for a column
/// that the file lacks. In a file with two sides, `a/b` is the buyer's column or the seller's.
type Derived = (&'static str, &'static [&'static str], fn([&str; INPUTS], &mut String));

/// How one broker, register or standard writes trades. A column is given by the keys of its
/// headers, best first; `key+` is the column after that one.
#[derive(Debug)]
pub(super) struct Export {
    pub name: &'static str,
    /// Columns that the header must all have.
    signature: &'static [&'static str],
    /// Fields and their columns; a field with no keys is not read. Others are matched as usual.
    columns: &'static [(&'static str, &'static str)],
    derived: &'static [Derived],
    pub date_order: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
    /// The clock that its times are on, if that is not the exchange's.
    pub zone: Option<Zone>,
    /// Whether each file is one account's, which it need not name.
    pub is_one_account: bool,
    has_two_sides: bool,
    hides_assignments: bool,
    /// Whether all its columns and its words for buying and selling are known. No column is then
    /// judged by its cells, and any other side is no trade.
    pub is_complete: bool,
    /// Whether a later row overrides an earlier one.
    pub is_in_sequence: bool,
}

impl Export {
    /// Whether a cancellation has the id of its trade, under which a correction may follow.
    pub fn withdraws(&self) -> bool {
        self.has_two_sides && self.is_in_sequence
    }
}

/// A layout, fitted to one file.
pub(super) struct Fitted {
    pub export: &'static Export,
    /// The number of the file's own columns.
    pub width: usize,
    /// Each field's column, or none if it is not to be read.
    pub columns: Vec<(&'static str, Option<usize>)>,
    /// The columns that fields are worked out from.
    pub inputs: Vec<(&'static str, usize)>,
    /// Whether a row is a whole order, whose fills another export may list.
    pub lists_orders: bool,
}

struct Keys(Vec<String>);

impl Keys {
    fn find(&self, wanted: &str) -> Option<usize> {
        wanted.split_whitespace().find_map(|key| {
            let at = self.0.iter().position(|own| own == key.trim_end_matches('+'))?;
            Some(at + usize::from(key.ends_with('+'))).filter(|&at| at < self.0.len())
        })
    }

    /// The column in the buyer's copy of a row, and in the seller's.
    fn by_side(&self, wanted: &str) -> [Option<usize>; 2] {
        let (buyer, seller) = wanted.split_once('/').unwrap_or((wanted, wanted));
        [self.find(buyer), self.find(seller)]
    }
}

/// Finds the layout of `table`, and adds the columns that it works out.
pub(super) fn fit(
    table: &mut TableReader,
    choices: &[ColumnChoice],
) -> Result<Option<Fitted>, Error> {
    let keys = Keys(table.header().texts().map(key).collect());
    let names_investor = choices.iter().any(|choice| {
        choice.field == "investor" && choice.table.is_none_or(|table| table == TableKind::Trades)
    });
    let fits = |export: &&Export| {
        export.signature.iter().all(|wanted| !keys.by_side(wanted).contains(&None))
            && !(export.has_two_sides && (names_investor || parties::has_own_side(&keys)))
    };
    let export = match table.report_format() {
        Some(Report::Fix) => Some(&layouts::FIX),
        _ => layouts::EXPORTS.iter().find(fits),
    };
    let Some(export) = export else { return Ok(None) };
    let stated = export.columns.iter().map(|&(field, wanted)| (field, wanted, keys.find(wanted)));
    let stated = stated.filter(|(_, wanted, column)| wanted.is_empty() || column.is_some());
    let columns = stated.map(|(field, _, column)| (field, column)).collect();
    let mut fitted =
        Fitted { export, width: keys.0.len(), columns, inputs: Vec::new(), lists_orders: false };
    if let Some(column) = keys.find("levelofdetail") {
        fitted.inputs.push(("level_of_detail", column));
        fitted.lists_orders = restated::keep_one_level(table, column)?;
    }
    if export.hides_assignments {
        restated::mark_assignments(table, &keys)?;
    }
    if export.has_two_sides {
        fitted.columns.push(("side", Some(table.header().width())));
        parties::split(table, &keys, export.withdraws());
    }
    fitted.derive(table, &keys);
    Ok(Some(fitted))
}

impl Fitted {
    fn derive(&mut self, table: &mut TableReader, keys: &Keys) {
        let (mut added, mut steps) = (Vec::new(), Vec::new());
        for &(field, inputs, rule) in self.export.derived {
            let columns: Vec<_> = inputs.iter().map(|wanted| keys.by_side(wanted)).collect();
            let used = || columns.iter().flatten().flatten();
            if used().next().is_some() {
                self.inputs.extend(used().map(|&at| (field, at)));
                self.columns.push((field, Some(table.header().width() + added.len())));
                added.push(field);
                steps.push((columns, rule));
            }
        }
        let edit = move |row: &mut crate::table::Row, copy: usize, cell: &mut String| {
            for (columns, rule) in &steps {
                let mut cells = [""; INPUTS];
                for (cell, column) in cells.iter_mut().zip(columns) {
                    *cell = column[copy].map_or("", |at| row.text(at));
                }
                cell.clear();
                rule(cells, cell);
                row.append(cell);
            }
            true
        };
        if !added.is_empty() {
            table.edit(&added, Arc::new(edit));
        }
    }
}

/// The account in the name of an export, without the period and the time of saving that follow
/// it. `None` if there is nothing else, as in `from_2024-01-01_to_2024-12-31` or `Transactions
/// (1)`.
pub(super) fn account_in(stem: &str) -> Option<&str> {
    const GENERAL: &str = "from transactions transacties transaktionen trades history export account \
                           accounts activity statement for";
    let is_period = |part: &str| {
        let is_year = |year: &str| year.parse().is_ok_and(|year: u16| (1990..2100).contains(&year));
        let is_day =
            part.len() >= 8 && date::parse(part).is_some() && part.get(..4).is_some_and(is_year);
        is_day || part.split('-').next().is_some_and(is_year)
    };
    let is_general = |part: &str| {
        is_period(part)
            || part.starts_with('(')
            || words(part).iter().all(|word| among(word, GENERAL))
    };
    let mut account = stem;
    loop {
        let (before, last) = account.rsplit_once(['_', ' ']).unwrap_or(("", account));
        if account.is_empty() || !(is_general(last) || last == "to") {
            return Some(account).filter(|account| !account.is_empty());
        }
        account = before;
    }
}
