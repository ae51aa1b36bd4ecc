//! An order of queries in which each finds in the cache what the last has read.

use ndarray::ArrayView2;

const KEY_BITS: usize = 24;

/// The rows along a Z-order curve through their first 24 columns.
pub(crate) fn z_order(x: ArrayView2<f64>) -> Vec<usize> {
    let axes = x.ncols().clamp(1, KEY_BITS);
    // A curve much finer than the rows are many would take longer to set up than it saves.
    let bits = (KEY_BITS / axes.max(2)).min(x.nrows().max(1).ilog2() as usize);
    let spread: Vec<u64> = (0..1_u64 << bits)
        .map(|cell| (0..bits).map(|bit| (cell >> bit & 1) << (bit * axes)).sum())
        .collect();
    // Each key stands above its row's number.
    let mut keys: Vec<u64> = (0..x.nrows() as u64).collect();
    for (axis, column) in x.columns().into_iter().take(axes).enumerate() {
        let (low, high) =
            column.fold((f64::MAX, f64::MIN), |ends, &at| (ends.0.min(at), ends.1.max(at)));
        let scale = spread.len() as f64 / (high - low);
        for (key, at) in keys.iter_mut().zip(column) {
            let cell = (((at - low) * scale) as usize).min(spread.len() - 1);
            *key |= spread[cell] << (64 - KEY_BITS + axis);
        }
    }
    keys.sort_unstable();
    keys.into_iter().map(|key| (key & u64::MAX >> KEY_BITS) as usize).collect()
}
