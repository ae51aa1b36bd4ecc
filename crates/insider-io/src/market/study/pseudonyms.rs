//! Takes out of the rows what could tell who traded.

use insider_features::labels::Pseudonyms;

use super::rows::Rows;
use crate::spelling::code::names_ids;
use crate::spelling::number::is_number;
use crate::spelling::text::{among, is_missing, truth};

/// The fields that describe a trade, an event or a company, and no person.
const IMPERSONAL: &str =
    "company date time side quantity price value instrument planned exchange sector industry";

/// What became of a column when the rows got pseudonyms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Treatment {
    /// It is as it was.
    Clear,
    /// Each value is replaced by its pseudonym, so equal values stay equal.
    Pseudonyms,
    /// It is gone.
    LeftOut,
}

impl Rows {
    /// Sorts the rows by date and company, and then in an order that only the key explains. A
    /// file's own order, such as by surname, would tell whose pseudonym is whose. O(n log n).
    pub fn conceal_order(&mut self, pseudonyms: &Pseudonyms) {
        let mut by_name: Vec<usize> = (0..self.names.len()).collect();
        by_name.sort_by_key(|&column| &self.names[column]);
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.sort_by_cached_key(|&row| {
            let cells: Vec<_> = by_name.iter().map(|&at| self.text(row, Some(at))).collect();
            (self.keys[row].1, &self.keys[row].0, pseudonyms.of(&cells.join("\0")))
        });
        permute(&mut self.keys, &order);
        self.columns.iter_mut().for_each(|column| permute(&mut column.cells, &order));
    }

    /// Leaves in clear only the fields of a trade or event and the columns at the positions
    /// `clear`, and returns what became of each column. Linear in the cells.
    ///
    /// Ids and text get pseudonyms. Other numbers, and true and false, are left out: a salary can
    /// give a person away, and its pseudonym would be of no use.
    pub fn pseudonymise(
        &mut self,
        pseudonyms: &Pseudonyms,
        clear: &[usize],
    ) -> Vec<(String, Treatment)> {
        let mut treatments = Vec::new();
        let all =
            std::mem::take(&mut self.names).into_iter().zip(std::mem::take(&mut self.columns));
        for (at, (name, mut column)) in all.enumerate() {
            let is_field = !column.is_carried && among(&name, IMPERSONAL);
            let treatment = if is_field || clear.contains(&at) {
                Treatment::Clear
            } else if names_ids(&name) || !is_mostly_amounts(&column.cells) {
                let filled = column.cells.iter_mut().filter(|text| !text.is_empty());
                filled.for_each(|text| *text = pseudonyms.of(text).into());
                column.holds_codes = true;
                Treatment::Pseudonyms
            } else {
                Treatment::LeftOut
            };
            treatments.push((name.clone(), treatment));
            if treatment != Treatment::LeftOut {
                self.names.push(name);
                self.columns.push(column);
            }
        }
        treatments
    }
}

fn is_mostly_amounts(cells: &[Box<str>]) -> bool {
    let known = cells.iter().filter(|text| !is_missing(text));
    let amounts = known.clone().filter(|text| is_number(text) || truth(text).is_some());
    2 * amounts.count() > known.count()
}

/// Puts the item at `order[n]` in place `n`. Items past the end are blank.
fn permute<T: Default>(items: &mut Vec<T>, order: &[usize]) {
    items.resize_with(order.len(), T::default);
    *items = order.iter().map(|&from| std::mem::take(&mut items[from])).collect();
}
