use super::{BarCells, Persistence, PersistenceParams};
use crate::Bar;

const SIGN: u64 = 1 << 63;

/// A cell and when it enters, ordered by that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))] // Millions are kept, and padding would add a third.
pub(super) struct Entry {
    /// The bits of its rising level, rearranged to compare as the level does.
    pub time: u64,
    pub cell: u32,
}

impl Entry {
    /// The outside, which comes after every cell, even an infinite one.
    pub const NEVER: Self = Self { time: f64::INFINITY.to_bits() | SIGN, cell: u32::MAX };

    /// Its rising level, which saves a cache miss on the field.
    fn level(self) -> f64 {
        f64::from_bits(if self.time & SIGN == 0 { !self.time } else { self.time ^ SIGN })
    }
}

/// A field being swept, and the bars found so far.
pub(super) struct Sweep<'a> {
    pub params: &'a PersistenceParams,
    pub values: &'a [f64],
    pub found: Persistence,
}

impl Sweep<'_> {
    pub fn wants(&self, dimension: usize) -> bool {
        dimension < self.found.diagrams.len()
    }

    pub fn reserve(&mut self, dimension: usize, bars: usize) {
        self.found.diagrams[dimension].bars.reserve(bars);
        self.found.cells[dimension].reserve(bars);
    }

    #[inline]
    pub fn entry(&self, cell: usize) -> Entry {
        // Adding zero turns -0 into 0.
        let bits = (self.values[cell] * self.params.direction.sign() + 0.0).to_bits();
        Entry { time: if bits & SIGN == 0 { bits | SIGN } else { !bits }, cell: cell as u32 }
    }

    #[inline]
    pub fn record(&mut self, dimension: usize, birth: Entry, death: Entry) {
        // If both are infinite the difference is NaN, and there is no bar.
        if death.level() - birth.level() > self.params.min_length {
            let death = (death.time < Entry::NEVER.time).then_some(death);
            let value = |entry: Entry| entry.level() * self.params.direction.sign() + 0.0;
            self.found.diagrams[dimension]
                .bars
                .push(Bar { birth: value(birth), death: death.map(value) });
            let cell = |entry: Entry| entry.cell as usize;
            self.found.cells[dimension]
                .push(BarCells { birth: cell(birth), death: death.map(cell) });
        }
    }
}
