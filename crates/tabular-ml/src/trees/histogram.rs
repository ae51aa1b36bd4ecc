//! Sums over a node's rows by bin, for one column or for a block of them at once.

use std::ops::AddAssign;

use super::bins::{Binned, LANES, MISSING};

/// The histogram of one column. Its cost follows the rows and not the bins, which suits
/// forests: their nodes are mostly small, and each looks at few columns.
pub(crate) struct ColumnHistogram<Sum> {
    sums: [Sum; 256],
    occupied: [u64; 4],
}

impl<Sum: Copy + Default + AddAssign> ColumnHistogram<Sum> {
    pub fn new() -> Self {
        Self { sums: [Sum::default(); 256], occupied: [0; 4] }
    }

    /// Replaces the contents; `values[i]` belongs to `rows[i]`.
    pub fn fill(&mut self, binned: &Binned, column: usize, rows: &[u32], values: &[Sum]) {
        set_bits(self.occupied).for_each(|bin| self.sums[usize::from(bin)] = Sum::default());
        self.occupied = [0; 4];
        let bin_of = binned.column(column);
        for (&row, &value) in rows.iter().zip(values) {
            let bin = usize::from(bin_of(row));
            self.sums[bin] += value;
            self.occupied[bin / 64] |= 1 << (bin % 64);
        }
    }

    /// The bins that hold a row, ascending, without the missing one.
    pub fn present(&self) -> impl Iterator<Item = (u8, Sum)> + '_ {
        let bins = set_bits(self.occupied).filter(|&bin| bin != MISSING);
        bins.map(|bin| (bin, self.sums[usize::from(bin)]))
    }

    /// The sum over the rows whose value is missing, if there are any.
    pub fn missing(&self) -> Option<Sum> {
        (self.occupied[3] >> 63 == 1).then(|| self.sums[usize::from(MISSING)])
    }
}

fn set_bits(mut words: [u64; 4]) -> impl Iterator<Item = u8> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while *words.get(at)? == 0 {
            at += 1;
        }
        let bit = words[at].trailing_zeros() as u8;
        words[at] &= words[at] - 1;
        Some(at as u8 * 64 + bit)
    })
}

/// The histograms of one block of columns, in 16 KB. The sums are integers, so that
/// a child's histogram taken from its parent's leaves exactly its sibling's.
#[repr(align(64))]
pub(crate) struct BlockHistogram(pub [[i64; LANES]; 256]);

impl BlockHistogram {
    pub fn new() -> Box<Self> {
        Box::new(Self([[0; LANES]; 256]))
    }

    /// Replaces the first `bins` bins and the missing one; `values[i]` belongs to `rows[i]`.
    pub fn fill(&mut self, block: &[[u8; LANES]], bins: usize, rows: &[u32], values: &[i64]) {
        self.0[..bins].fill([0; LANES]);
        self.0[usize::from(MISSING)] = [0; LANES];
        if rows.len() == block.len() {
            // Rows are distinct and ascending, so these are all of them in order.
            return self.add(block, values);
        }
        // Fetching a batch first lets its cache misses overlap.
        let mut fetched = [[0; LANES]; 256];
        for (rows, values) in rows.chunks(256).zip(values.chunks(256)) {
            fetched.iter_mut().zip(rows).for_each(|(to, &row)| *to = block[row as usize]);
            self.add(&fetched, values);
        }
    }

    #[inline(never)]
    fn add(&mut self, rows: &[[u8; LANES]], values: &[i64]) {
        for (bins, &value) in rows.iter().zip(values) {
            for (lane, &bin) in bins.iter().enumerate() {
                let sum = &mut self.0[usize::from(bin)][lane];
                *sum = sum.wrapping_add(value);
            }
        }
    }

    #[inline(always)]
    pub fn subtract(&mut self, other: &Self, bins: usize) {
        for range in [0..bins, usize::from(MISSING)..256] {
            let sums = self.0[range.clone()].as_flattened_mut();
            for (sum, &part) in sums.iter_mut().zip(other.0[range].as_flattened()) {
                *sum = sum.wrapping_sub(part);
            }
        }
    }
}
