//! Finds a day that one file gives as orders and another as their fills, which no ids connect.

use std::hash::BuildHasher;

use foldhash::HashSet;
use insider_features::Trade;

use crate::Error;
use crate::table::TableReader;

/// The hashes of the holdings and days that have fills, and of those that have orders.
#[derive(Default)]
pub(super) struct Overlap([HashSet<u64>; 2]);

impl Overlap {
    pub fn note(
        &mut self,
        table: &TableReader,
        trade: &Trade,
        is_order: bool,
    ) -> Result<(), Error> {
        let key = foldhash::quality::FixedState::default().hash_one((
            trade.investor,
            trade.company,
            trade.date,
        ));
        self.0[usize::from(is_order)].insert(key);
        if !self.0[usize::from(!is_order)].contains(&key) {
            return Ok(());
        }
        Err(Error::Meaning {
            path: table.path().into(),
            line: table.row().line(),
            problem: "one file lists this day's orders and another their fills, so they would count twice".into(),
            remedy: "keep either the statement or the Flex export for that period".into(),
        })
    }
}
