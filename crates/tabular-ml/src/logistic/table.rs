//! The inner loops of a pass over the table.

use fearless_simd::{Simd, SimdBase, f64x8};
use ndarray::{Array1, s};

/// Rows that are added to the columns' sums at once.
pub(super) const GROUP: usize = 4;
const LANES: usize = 8;

pub(super) type Group<'a> = [&'a [f64]; GROUP];

/// The rows from `first` on. Past the end, the last row repeats.
#[inline(always)]
pub(super) fn group(cells: &[f64], columns: usize, first: usize) -> Group<'_> {
    let row = |at: usize| &cells[((first + at) * columns).min(cells.len() - columns)..][..columns];
    [row(0), row(1), row(2), row(3)]
}

/// A copy that starts on a cache line. Loads that straddle two make a pass a quarter slower.
pub(super) fn aligned(values: Vec<f64>) -> Array1<f64> {
    let cells = Array1::<f64>::zeros(values.len() + LANES);
    let first = cells.as_ptr().align_offset(LANES * size_of::<f64>()).min(LANES);
    let mut cells = cells.slice_move(s![first..first + values.len()]);
    cells.assign(&Array1::from(values));
    cells
}

/// The centred row's product with `weights`.
#[inline(always)]
pub(super) fn centred_dot<S: Simd>(simd: S, row: &[f64], centres: &[f64], weights: &[f64]) -> f64 {
    let (row, centres, weights) = (row.as_chunks(), centres.as_chunks(), weights.as_chunks());
    let rest = row.1.iter().zip(centres.1).zip(weights.1);
    let rest = rest.fold(0.0, |sum, ((value, centre), weight)| sum + (value - centre) * weight);
    if row.0.is_empty() {
        return rest;
    }
    // Two sums take turns, so that one addition need not wait for the last.
    let mut sums = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
    for ((row, centres), weights) in row.0.iter().zip(centres.0).zip(weights.0) {
        let centred = f64x8::load_array_ref(simd, row) - f64x8::load_array_ref(simd, centres);
        sums = (sums.1, sums.0 + centred * f64x8::load_array_ref(simd, weights));
    }
    (sums.0 + sums.1).reduce_sum() + rest
}

/// Adds the weighted sum of the centred rows to `sums`.
#[inline(always)]
pub(super) fn add_rows(sums: &mut [f64], rows: Group, centres: &[f64], weights: [f64; GROUP]) {
    add_terms(sums, rows, centres, |row, value| weights[row] * value);
}

/// Adds to each column's sum a `term` of each row's position in the group and centred cell.
#[inline(always)]
pub(super) fn add_terms(
    sums: &mut [f64],
    [a, b, c, d]: Group,
    centres: &[f64],
    term: impl Fn(usize, f64) -> f64,
) {
    let cells = a.iter().zip(b).zip(c.iter().zip(d));
    for ((sum, centre), ((a, b), (c, d))) in sums.iter_mut().zip(centres).zip(cells) {
        *sum += (term(0, a - centre) + term(1, b - centre))
            + (term(2, c - centre) + term(3, d - centre));
    }
}

/// Up to [`GROUP`] values, followed by zeros.
#[inline(always)]
pub(super) fn padded(values: &[f64]) -> [f64; GROUP] {
    let value = |at: usize| values.get(at).copied().unwrap_or(0.0);
    [value(0), value(1), value(2), value(3)]
}
