//! kiddo's k-d tree, which is quicker than ours for Euclidean distance in two to four columns.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use ndarray::ArrayView2;

pub(crate) trait LowTree: Send + Sync {
    /// Visits the `count` nearest rows in order, with their squared distances.
    fn nearest(&self, query: &[f64], count: NonZero<usize>, visit: &mut dyn FnMut(usize, f64));

    /// Visits the rows whose squared distance is at most `bound`, in any order.
    fn within(&self, query: &[f64], bound: f64, visit: &mut dyn FnMut(usize, f64));
}

/// `None` for any other number of columns, or no rows.
pub(crate) fn build(x: ArrayView2<f64>) -> Option<Box<dyn LowTree>> {
    fn of<const K: usize>(x: ArrayView2<f64>) -> Option<Box<dyn LowTree>> {
        let cells = x.as_standard_layout();
        let tree = ImmutableKdTree::<f64, K>::new_from_slice(cells.as_slice()?.as_chunks().0);
        Some(Box::new(tree.ok()?))
    }
    match x.dim() {
        (1.., 2) => of::<2>(x),
        (1.., 3) => of::<3>(x),
        (1.., 4) => of::<4>(x),
        _ => None,
    }
}

/// The rows along a Z-order curve, so that one query finds in the cache what the last has read.
pub(crate) fn z_order(x: ArrayView2<f64>) -> Vec<usize> {
    let bits = 16 / x.ncols();
    let spread: Vec<u16> = (0..1_u16 << bits)
        .map(|cell| (0..bits).map(|bit| (cell >> bit & 1) << (bit * x.ncols())).sum())
        .collect();
    let mut keys: Vec<_> = (0..x.nrows()).map(|row| (0_u16, row)).collect();
    for (axis, column) in x.columns().into_iter().enumerate() {
        let (low, high) =
            column.fold((f64::MAX, f64::MIN), |ends, &at| (ends.0.min(at), ends.1.max(at)));
        let scale = (spread.len() - 1) as f64 / (high - low);
        for (key, at) in keys.iter_mut().zip(column) {
            key.0 |= spread[(((at - low) * scale) as usize).min(spread.len() - 1)] << axis;
        }
    }
    keys.sort_unstable_by_key(|key| key.0);
    keys.into_iter().map(|key| key.1).collect()
}

impl<const K: usize> LowTree for ImmutableKdTree<f64, K> {
    fn nearest(&self, query: &[f64], count: NonZero<usize>, visit: &mut dyn FnMut(usize, f64)) {
        let query = std::array::from_fn(|axis| query[axis]);
        for found in self.query(&query).nearest_n::<SquaredEuclidean<f64>>(count).execute() {
            visit(found.item as usize, found.distance);
        }
    }

    fn within(&self, query: &[f64], bound: f64, visit: &mut dyn FnMut(usize, f64)) {
        let query = std::array::from_fn(|axis| query[axis]);
        let search = self.query(&query).within::<SquaredEuclidean<f64>>(bound).unsorted();
        search.visit(|found| visit(found.item as usize, found.distance));
    }
}
