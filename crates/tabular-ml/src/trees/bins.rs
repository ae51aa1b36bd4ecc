//! Turns each cell into one byte: the number of its bin.

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use super::{Split, single};
use crate::Error;
use crate::cases::require_present_or_missing;
use crate::check::{require_at_least, require_within};

/// The most training rows of a tree model.
pub const MAX_TREE_ROWS: usize = 50_000_000;

/// Columns that are stored, and searched for splits, side by side.
pub(crate) const LANES: usize = 8;
/// The bin of NaN.
pub(crate) const MISSING: u8 = 255;
/// A split here parts missing values from all numbers, those above any seen included.
pub(crate) const TOP: u8 = 254;
/// The most bins of a column, besides [`MISSING`].
pub(crate) const MAX_BINS: usize = 255;

/// A split in terms of bins.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BinSplit {
    pub column: usize,
    /// The highest bin that goes left.
    pub bin: u8,
    pub missing_left: bool,
}

/// A table of bin numbers, in blocks of [`LANES`] columns.
pub(crate) struct Binned {
    /// For each column, the threshold above each bin.
    tops: Vec<Vec<f64>>,
    blocks: Vec<Vec<[u8; LANES]>>,
}

impl Binned {
    /// O(cells × log rows). A column with at most `bins` values gets a bin for each.
    pub fn new(x: ArrayView2<f64>, bins: usize) -> Result<Self, Error> {
        require_at_least("rows", 1, x.nrows())?;
        require_at_least("columns", 1, x.ncols())?;
        require_within("rows for a tree model", MAX_TREE_ROWS, x.nrows())?;
        require_present_or_missing(x)?;
        let blocks: Vec<_> = x.axis_chunks_iter(Axis(1), LANES).collect();
        let (tops, blocks): (Vec<_>, _) =
            blocks.into_par_iter().map(|block| bin_block(block, bins.min(MAX_BINS))).unzip();
        Ok(Self { tops: tops.concat(), blocks })
    }

    pub fn rows(&self) -> usize {
        self.blocks[0].len()
    }

    pub fn columns(&self) -> usize {
        self.tops.len()
    }

    pub fn blocks(&self) -> &[Vec<[u8; LANES]>] {
        &self.blocks
    }

    /// The most bins of any column in a block.
    pub fn block_bins(&self, block: usize) -> usize {
        self.tops.iter().skip(block * LANES).take(LANES).map(Vec::len).max().unwrap_or(0)
    }

    /// A row's bin in `column`.
    #[inline]
    pub fn column(&self, column: usize) -> impl Fn(u32) -> u8 + '_ {
        let block = self.blocks[column / LANES].as_slice();
        move |row| block[row as usize][column % LANES]
    }

    /// The split that routes raw values as `split` routes their bins.
    pub fn unbin(&self, split: BinSplit, left: usize, gain: f64) -> Split {
        let BinSplit { column, bin, missing_left } = split;
        let tops = &self.tops[column];
        let threshold = tops[usize::from(bin).min(tops.len() - 1)];
        Split { column: column as u32, threshold, missing_left, left: left as u32, gain }
    }

    /// Moves the rows that go left to the front and counts them. Each side keeps its order.
    pub fn partition(&self, split: BinSplit, rows: &mut [u32], scratch: &mut Vec<u32>) -> usize {
        if scratch.len() < rows.len() {
            scratch.resize(rows.len(), 0);
        }
        let bin_of = self.column(split.column);
        // Wrapping puts the missing bin below all the others.
        let turn = u8::from(split.missing_left);
        let mut left = 0;
        for at in 0..rows.len() {
            // Writing to both sides spares a branch that cannot be predicted.
            let row = rows[at];
            (rows[left], scratch[at - left]) = (row, row);
            left += usize::from(bin_of(row).wrapping_add(turn) <= split.bin + turn);
        }
        let right = rows.len() - left;
        rows[left..].copy_from_slice(&scratch[..right]);
        left
    }
}

fn bin_block(block: ArrayView2<f64>, bins: usize) -> (Vec<Vec<f64>>, Vec<[u8; LANES]>) {
    // Row by row, so that a row-major table is read once. Zeros are only counted.
    let mut columns = vec![(Vec::new(), Vec::new()); block.ncols()];
    for (row, values) in block.rows().into_iter().enumerate() {
        let is_blank =
            |cells: &[f64]| cells.iter().fold(0, |bits, cell| bits | cell.to_bits()) == 0;
        if !values.as_slice().is_some_and(is_blank) {
            for ((rows, cells), &value) in
                columns.iter_mut().zip(values).filter(|cell| *cell.1 != 0.0)
            {
                rows.push(row as u32);
                cells.push(value);
            }
        }
    }
    let tops: Vec<_> = columns
        .iter()
        .map(|(_, cells)| choose_tops(cells, block.nrows() - cells.len(), bins))
        .collect();
    let zero = |lane| {
        tops.get(lane).map_or(0, |tops: &Vec<f64>| tops.partition_point(|&top| top <= 0.0) as u8)
    };
    let mut codes = vec![std::array::from_fn(zero); block.nrows()];
    for (lane, ((rows, cells), tops)) in columns.iter().zip(&tops).enumerate() {
        let mut padded = [f64::INFINITY; 256];
        padded[..tops.len()].copy_from_slice(tops);
        for (&row, &value) in rows.iter().zip(cells) {
            let bin = padded.partition_point(|&top| top <= value) as u8;
            codes[row as usize][lane] = if value.is_nan() { MISSING } else { bin };
        }
    }
    (tops, codes)
}

/// Each bin takes its share of the rows that are left, so a common value wastes no bins.
fn choose_tops(others: &[f64], zeros: usize, bins: usize) -> Vec<f64> {
    // Integers sort faster. Flipping all but the sign of a negative number is its own inverse.
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let value = |key: i64| f64::from_bits(flip(key) as u64);
    let present = others.iter().filter(|value| !value.is_nan());
    let mut keys: Vec<i64> = present.map(|value| flip(value.to_bits() as i64)).collect();
    keys.sort_unstable();
    let (below, above) = keys.split_at(keys.partition_point(|&key| key < 0));
    let [below, above] =
        [below, above].map(|keys| keys.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())));
    let runs = below.chain((zeros > 0).then_some((0, zeros))).chain(above);

    let mut runs_left = runs.clone().count();
    let (mut tops, mut rows_left, mut held, mut previous) =
        (Vec::new(), keys.len() + zeros, 0, 0.0);
    for (key, length) in runs {
        let (current, bins_left) = (value(key), bins - tops.len());
        if held > 0 && bins_left > 1 {
            let fill = held.max(length) * bins_left;
            // A bin may overfill while it waits for a cut that survives export.
            let due = rows_left * if single::separable(previous, current) { 1 } else { 2 };
            if runs_left < bins_left || fill >= due {
                tops.push(single::between(previous, current));
                (rows_left, held) = (rows_left - held, 0);
            }
        }
        (held, runs_left, previous) = (held + length, runs_left - 1, current);
    }
    tops.push(single::above(previous));
    tops
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::Array2;
    use rand::RngExt;

    #[test]
    fn bins_and_raw_values_are_routed_alike() {
        let mut rng = tipoff_core::stream(1, 0);
        let x = Array2::from_shape_fn((900, 11), |(_, column)| match rng.random_range(0..10) {
            0 => f64::NAN,
            1..5 if column % 2 == 0 => -0.0,
            _ => (rng.random_range(-1.0..1.0) * 3_f64.powi(column as i32)).round() / 7.0,
        });
        let binned = Binned::new(x.view(), MAX_BINS).unwrap();
        for _ in 0..300 {
            let column = rng.random_range(0..11);
            let bin = rng.random_range(0..binned.tops[column].len()) as u8;
            let split = BinSplit { column, bin, missing_left: rng.random() };
            let raw = binned.unbin(split, 0, 0.0);
            let mut rows: Vec<u32> = (0..900).collect();
            let (left, right): (Vec<u32>, Vec<u32>) =
                rows.iter().partition(|&&row| raw.child(x[[row as usize, column]]) == 0);
            assert_eq!(binned.partition(split, &mut rows, &mut Vec::new()), left.len());
            assert_eq!(rows, [left, right].concat());
        }
    }

    #[test]
    fn few_values_get_a_bin_each_and_many_share_them_evenly() {
        let skewed = Vec::from_iter((1..1000).map(|row| f64::from(row.min(9))));
        assert_eq!(choose_tops(&skewed, 1, 10).len(), 10);
        let tops = choose_tops(&Vec::from_iter((1..1000).map(f64::from)), 1, 4);
        let rounded: Vec<_> = tops[..3].iter().map(|&top| top as f32).collect();
        assert_eq!(rounded, [249.5, 499.5, 749.5]);
    }
}
