//! Keeps the rows of a study within a budget of memory.

use std::borrow::Cow;
use std::collections::BTreeSet;

use insider_features::{Budget, Date, Stash, Store};

use super::rows::{Column, Rows};
use crate::Error;

/// What a row costs in memory, with the whole catalogue of indicators.
const BYTES_A_ROW: u64 = 2500;

/// Some rows' keys, and their cells by column.
type Piece = (Vec<(Box<str>, Date)>, Vec<Vec<Box<str>>>);

/// The rows before those in memory.
#[derive(Clone, Debug)]
pub(super) struct Spill {
    store: Store,
    piece_rows: usize,
    pieces: Vec<Stash<Piece>>,
    companies: BTreeSet<Box<str>>,
}

impl PartialEq for Spill {
    /// What is on disk is not compared.
    fn eq(&self, other: &Self) -> bool {
        self.pieces.len() == other.pieces.len()
    }
}

impl Rows {
    /// Every piece but the last has a multiple of this many rows. A writer that takes so many at a
    /// time makes the same bytes under any budget.
    pub const BLOCK: usize = 1 << 13;

    pub(in crate::market) fn within(budget: Option<&Budget>) -> Self {
        let spill = budget.map(|budget| Spill {
            store: Store::new(Some(budget)),
            piece_rows: (budget.count(BYTES_A_ROW) / Self::BLOCK).max(1) * Self::BLOCK,
            pieces: Vec::new(),
            companies: BTreeSet::new(),
        });
        Self { spill, ..Self::default() }
    }

    /// Whether all the rows are in memory.
    pub fn is_whole(&self) -> bool {
        self.stored().is_empty()
    }

    /// All the rows in order, in at least one piece. Each has every column.
    pub fn pieces(&self) -> impl ExactSizeIterator<Item = Result<Cow<'_, Self>, Error>> {
        (0..self.stored().len() + 1).map(|at| {
            let Some(stored) = self.stored().get(at) else { return Ok(Cow::Borrowed(self)) };
            let columns = self.columns.iter().map(Column::emptied).collect();
            let mut rows = Self { names: self.names.clone(), columns, ..Self::default() };
            rows.exchange(stored.get()?.into_owned());
            Ok(Cow::Owned(rows))
        })
    }

    /// The companies of all the rows, some of them more than once.
    pub(in crate::market) fn companies(&self) -> impl Iterator<Item = &str> {
        let stored = self.spill.iter().flat_map(|spill| &spill.companies);
        stored.map(|company| &**company).chain(self.events().map(|event| event.0))
    }

    fn stored(&self) -> &[Stash<Piece>] {
        self.spill.as_ref().map_or(&[], |spill| &spill.pieces)
    }

    /// Puts `piece` in place of the rows in memory, and returns those.
    fn exchange(&mut self, (keys, cells): Piece) -> Piece {
        let mut cells = cells.into_iter();
        let swap = |column: &mut Column| {
            std::mem::replace(&mut column.cells, cells.next().unwrap_or_default())
        };
        (std::mem::replace(&mut self.keys, keys), self.columns.iter_mut().map(swap).collect())
    }

    /// Moves a full piece to disk. A failure waits for [`Self::finish`].
    pub(super) fn make_room(&mut self) {
        let Some(mut spill) = self.spill.take_if(|spill| self.keys.len() >= spill.piece_rows)
        else {
            return;
        };
        self.columns.iter_mut().for_each(Column::note_misfits);
        let piece = self.exchange(Piece::default());
        for (company, _) in &piece.0 {
            if !spill.companies.contains(company) {
                spill.companies.insert(company.clone());
            }
        }
        spill.pieces.extend(spill.store.put(piece));
        self.spill = Some(spill);
    }

    /// Lets `edit` change each piece in turn, as if it were all the rows.
    pub(super) fn edit_pieces(&mut self, edit: impl Fn(&mut Self)) -> Result<(), Error> {
        edit(self);
        let Some(mut spill) = self.spill.take() else { return Ok(()) };
        let last = self.exchange(Piece::default());
        for stored in &mut spill.pieces {
            self.exchange(stored.get()?.into_owned());
            edit(self);
            *stored = spill.store.put(self.exchange(Piece::default()))?;
        }
        self.exchange(last);
        self.spill = Some(spill);
        Ok(())
    }

    pub(super) fn finish(&mut self) -> Result<(), Error> {
        self.columns.iter_mut().for_each(Column::note_misfits);
        Ok(self.spill.as_ref().map_or(Ok(()), |spill| spill.store.check())?)
    }
}
