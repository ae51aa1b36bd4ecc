//! The histograms of a table in which few cells differ from their column's usual bin.
//!
//! Only those cells are added up, and the usual bin gets the rest of the node's total. The sums
//! are integers, so the trees are those that the dense histograms give.

use crate::trees::bins::{Binned, LANES, MISSING};

/// At most one cell in this many may be unusual.
const RATIO: usize = 8;
/// The rows that show each column's usual bin.
const SAMPLE: usize = 63;

/// Each block's bins and then its missing one, for all blocks in turn.
pub(super) type Histogram = Vec<[i64; LANES]>;

pub(super) struct Sparse {
    usual: Vec<[u8; LANES]>,
    /// Where each block begins in a histogram, and where the last ends.
    offsets: Vec<usize>,
    /// The places in a flattened histogram of each row's unusual cells.
    starts: Vec<usize>,
    places: Vec<u32>,
}

impl Sparse {
    /// `None` if too many cells are unusual.
    pub fn new(binned: &Binned) -> Option<Self> {
        let (blocks, rows) = (binned.blocks(), binned.rows());
        let usual: Vec<_> = blocks.iter().map(|block| medians(block)).collect();
        let mut offsets = vec![0];
        for block in 0..blocks.len() {
            offsets.push(offsets[block] + binned.block_bins(block) + 1);
        }
        u32::try_from(offsets[blocks.len()] * LANES).ok()?;
        let (mut cells, most) = (Vec::new(), rows * binned.columns() / RATIO);
        for (index, (block, usual)) in blocks.iter().zip(&usual).enumerate() {
            for (row, codes) in block.iter().enumerate().filter(|(_, codes)| *codes != usual) {
                let lanes = (0..LANES).filter(|&lane| codes[lane] != usual[lane]);
                cells.extend(lanes.map(|lane| {
                    [row, line(&offsets, index, codes[lane]) * LANES + lane].map(|n| n as u32)
                }));
                if cells.len() > most {
                    return None;
                }
            }
        }
        let mut starts = vec![0; rows + 2];
        cells.iter().for_each(|&[row, _]| starts[row as usize + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut places = vec![0; cells.len()];
        for [row, place] in cells {
            places[starts[row as usize + 1]] = place;
            starts[row as usize + 1] += 1;
        }
        Some(Self { usual, offsets, starts, places })
    }

    /// The histogram of `rows`, whose packed gradients sum to `total`.
    pub fn fill(&self, rows: &[u32], packed: &[i64], total: i64) -> Histogram {
        let mut histogram = vec![[0_i64; LANES]; self.offsets[self.usual.len()]];
        let sums = histogram.as_flattened_mut();
        for row in rows.iter().map(|&row| row as usize) {
            for &place in &self.places[self.starts[row]..self.starts[row + 1]] {
                sums[place as usize] += packed[row];
            }
        }
        for (block, usual) in self.usual.iter().enumerate() {
            let lines = histogram[self.offsets[block]..self.offsets[block + 1]].iter();
            let rest =
                lines.fold([total; LANES], |rest, line| std::array::from_fn(|i| rest[i] - line[i]));
            for lane in 0..LANES {
                histogram[line(&self.offsets, block, usual[lane])][lane] = rest[lane];
            }
        }
        histogram
    }

    /// One block's bins, and its missing one.
    #[inline]
    pub fn block<'h>(
        &self,
        histogram: &'h Histogram,
        block: usize,
    ) -> (&'h [[i64; LANES]], [i64; LANES]) {
        let missing = self.offsets[block + 1] - 1;
        (&histogram[self.offsets[block]..missing], histogram[missing])
    }
}

fn line(offsets: &[usize], block: usize, bin: u8) -> usize {
    if bin == MISSING { offsets[block + 1] - 1 } else { offsets[block] + usize::from(bin) }
}

/// A bin that most rows have is also their median.
fn medians(block: &[[u8; LANES]]) -> [u8; LANES] {
    std::array::from_fn(|lane| {
        let mut bins: Vec<_> =
            block.iter().step_by(block.len().div_ceil(SAMPLE)).map(|codes| codes[lane]).collect();
        let middle = bins.len() / 2;
        *bins.select_nth_unstable(middle).1
    })
}
