//! Matches the fields of a market's records, where a wrong column could accuse somebody.
//!
//! A field's own name comes first, then its synonyms, and last the content of doubtful columns.
//! Two equally good columns are never chosen between.

use super::super::TableKind;
use super::super::fields::{self, Field, Spec};
use super::super::memo::Memo;
use super::super::remarks::describes_bond;
use super::{Mapping, mostly};
use crate::Error;
use crate::spelling::text::among;
use crate::spelling::{number, option_symbol};
use crate::table::TableReader;

impl Mapping {
    pub(super) fn match_records(&mut self, table: &TableReader) -> Result<(), Error> {
        let (specs, is_trades) = (fields::of(self.kind), self.kind == TableKind::Trades);
        for spec in specs {
            self.columns[spec.field as usize] = self.choice(spec.name).flatten();
        }
        for spec in specs {
            self.take_only(spec, self.free(|key| spec.is_named(key) && !among(key, spec.doubtful)));
        }
        for spec in specs {
            let mut synonyms = self.free(|key| among(key, spec.synonyms));
            if spec.is_ranked {
                synonyms = self.ranked(spec.synonyms).into_iter().take(1).collect();
            }
            self.take_only(spec, synonyms);
        }
        if self.is_complete() {
            return Ok(());
        }
        if is_trades {
            self.find_codes(table)?;
        }
        specs.iter().try_for_each(|spec| self.settle_by_content(table, spec))?;
        if is_trades {
            self.complete_trades(table)?;
        }
        specs.iter().for_each(|spec| self.note_unused(spec));
        Ok(())
    }

    /// Refuses a file that lacks a required field. Its name may stand in for the company.
    pub fn require(&self, named_for_company: bool) -> Result<(), Error> {
        for group in fields::required(self.kind) {
            let Some(spec) = fields::of(self.kind).iter().find(|spec| spec.field == group[0])
            else {
                continue;
            };
            let rivals = &self.undecided[spec.field as usize];
            let doubtful = self.free(|key| key != "_" && among(key, spec.doubtful));
            let stood_in = match spec.field {
                Field::Company => {
                    named_for_company && (doubtful.is_empty() || self.is_decided(Field::Company))
                }
                // Neither signs nor A and D replace a column that may be the side.
                Field::Side
                    if !(doubtful.is_empty()
                        || self.is_decided(Field::Side)
                        || self.column(Field::Code).is_some()) =>
                {
                    false
                }
                Field::End => self.is_decided(Field::End),
                _ => group.iter().any(|&field| self.column(field).is_some()),
            };
            if self.column(spec.field).is_some() || (stood_in && rivals.is_empty()) {
                continue;
            }
            return Err(match (rivals.is_empty(), doubtful.is_empty()) {
                (false, _) => self.refuse_among(spec.name, rivals, "could each be"),
                (_, false) => self.refuse_among(spec.name, &doubtful, "may or may not mean"),
                _ => self.lacks(spec.name),
            });
        }
        Ok(())
    }

    /// Gives `field` the first free column, of those with one of the `keys`, in which some
    /// cell passes `test`.
    fn take_by_any(
        &mut self,
        table: &TableReader,
        field: Field,
        keys: &str,
        test: impl Fn(&str) -> bool,
    ) -> Result<(), Error> {
        let columns = self.ranked(keys);
        if self.is_decided(field) || columns.is_empty() {
            return Ok(());
        }
        let (mut best, mut verdicts) = (columns.len(), Memo::default());
        table.any_row(|row| {
            let passes = |&at: &usize| verdicts.get(row.text(at), &test);
            best = columns[..best].iter().position(passes).unwrap_or(best);
            best == 0
        })?;
        self.columns[field as usize] = columns.get(best).copied();
        Ok(())
    }

    /// A broker's codes share their header, and some letters, with those of Form 4.
    fn find_codes(&mut self, table: &TableReader) -> Result<(), Error> {
        let amends = |text: &str| {
            let mut codes = text.split([';', ',']).map(str::trim);
            codes.clone().all(|code| code.len() <= 3) && codes.any(|code| among(code, "Ca Co"))
        };
        self.take_by_any(table, Field::Codes, "code notes", amends)
    }

    /// Settles the fields of trades that depend on what the others have left.
    fn complete_trades(&mut self, table: &TableReader) -> Result<(), Error> {
        // `Action` beside `Buy/Sell` is no rival once it has proved to be the status.
        let mut sides = std::mem::take(&mut self.undecided[Field::Side as usize]);
        sides.retain(|&at| self.column(Field::Status) != Some(at));
        match sides[..] {
            [only] => self.columns[Field::Side as usize] = Some(only),
            _ => self.undecided[Field::Side as usize] = sides,
        }
        if !self.is_decided(Field::Company) && self.undecided[Field::Company as usize].is_empty() {
            self.columns[Field::Company as usize] = self.columns[Field::Underlying as usize].take();
        }
        // A bare `id` may only number the rows, unless another column refers to it.
        let is_referred_to = self.column(Field::OriginalId).is_some();
        if is_referred_to && !self.is_decided(Field::TradeId) {
            self.columns[Field::TradeId as usize] = self.free(|key| key == "id").pop();
        }
        // With nothing but ones and zeros, such a column is a flag.
        self.take_by_any(table, Field::Filled, "filled executed", |text| {
            text.len() < 8 && number::readings(text).iter().flatten().any(|n| n.abs() > 1.0)
        })?;
        self.take_by_any(table, Field::Contract, fields::CONTRACT_HEADERS, |text| {
            option_symbol::parse(text).is_some() || describes_bond(text)
        })?;
        for field in [Field::Instrument, Field::PutCall, Field::Status, Field::Currency] {
            let (rivals, name) = (&self.undecided[field as usize], fields::name(self.kind, field));
            if !rivals.is_empty() {
                return Err(self.refuse_among(name, rivals, "could each be"));
            }
        }
        Ok(())
    }

    fn is_open(&self, spec: &Spec) -> bool {
        !self.is_decided(spec.field) && self.undecided[spec.field as usize].is_empty()
    }

    fn take_only(&mut self, spec: &Spec, candidates: Vec<usize>) {
        match candidates[..] {
            _ if !self.is_open(spec) => {}
            [only] => self.columns[spec.field as usize] = Some(only),
            _ => self.undecided[spec.field as usize] = candidates,
        }
    }

    /// Takes a doubtful column most of whose cells can only be this field's. The
    /// rows that hold something else are then skipped, each with its reason.
    fn settle_by_content(&mut self, table: &TableReader, spec: &Spec) -> Result<(), Error> {
        let Some(fits) = spec.settled_by.filter(|_| self.is_open(spec)) else { return Ok(()) };
        let mut verdicts: Vec<_> = self.keys.iter().map(|_| Memo::default()).collect();
        let fitting = mostly(table, self.free(|key| among(key, spec.doubtful)), |row, at| {
            verdicts[at].get(row.text(at), |text| fits(&self.keys[at], text))
        })?;
        self.take_only(spec, fitting);
        Ok(())
    }

    /// Notes the columns that might have held the field.
    fn note_unused(&mut self, spec: &Spec) {
        let name = spec.name;
        match self.column(spec.field) {
            Some(_) if self.kind == TableKind::Investors => {}
            Some(used) => self.note_rivals(name, used, &self.free(|key| among(key, spec.synonyms))),
            None if self.is_decided(spec.field) => {}
            None => {
                // Other fields' notes cover the columns that a code shares with them.
                let is_shared = |key: &str| {
                    matches!(spec.field, Field::Code | Field::Status)
                        && key != "code"
                        && among(key, spec.doubtful)
                };
                let rivals = self.free(|key| key != "_" && spec.knows(key) && !is_shared(key));
                if !rivals.is_empty() {
                    let (rivals, setting) = (self.names(&rivals), self.setting(name));
                    self.notes.push(format!(
                        "{rivals} may or may not be the {name} and is not used; {setting} \
                         would use it"
                    ));
                }
            }
        }
    }
}
