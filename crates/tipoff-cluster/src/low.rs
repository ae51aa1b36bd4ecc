//! kiddo's k-d tree, which is quicker than ours for Euclidean distance in two to four columns.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use ndarray::{ArrayView1, ArrayView2};

use crate::Neighbour;

pub(crate) trait LowTree: Send + Sync {
    /// Fills `nearest` in order of distance, with ties in any order. Returns the distance of the
    /// next point, which must exist.
    fn nearest(&self, query: ArrayView1<f64>, nearest: &mut [Neighbour]) -> f64;

    /// Sets `points` to the rows of [`Self::within`], each with its first three coordinates.
    /// Returns how many were left out for being more than `limit`.
    fn gather(
        &self,
        query: [f64; 3],
        bound: f64,
        limit: usize,
        points: &mut Vec<(usize, [f64; 3])>,
    ) -> usize;

    /// Visits the rows whose squared distance is at most `bound`, in any order.
    fn within(&self, query: ArrayView1<f64>, bound: f64, visit: &mut dyn FnMut(usize, f64));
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

/// Cut short, or padded with zeros.
fn resized<const FROM: usize, const TO: usize>(point: [f64; FROM]) -> [f64; TO] {
    std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(0.0))
}

impl<const K: usize> LowTree for ImmutableKdTree<f64, K> {
    fn nearest(&self, query: ArrayView1<f64>, nearest: &mut [Neighbour]) -> f64 {
        let query = std::array::from_fn(|axis| query[axis]);
        let count = NonZero::<usize>::MIN.saturating_add(nearest.len());
        let found = self.query(&query).nearest_n::<SquaredEuclidean<f64>>(count).execute();
        for (slot, found) in nearest.iter_mut().zip(&found) {
            *slot = Neighbour { index: found.item as usize, distance: found.distance.sqrt() };
        }
        found[nearest.len()].distance.sqrt()
    }

    fn gather(
        &self,
        query: [f64; 3],
        bound: f64,
        limit: usize,
        points: &mut Vec<(usize, [f64; 3])>,
    ) -> usize {
        let (query, mut excess) = (resized(query), 0);
        points.clear();
        let search = self.query(&query).within::<SquaredEuclidean<f64>>(bound).unsorted();
        search.with_points().visit(|found| match points.len() < limit {
            true => points.push((found.item as usize, resized(found.point))),
            false => excess += 1,
        });
        excess
    }

    fn within(&self, query: ArrayView1<f64>, bound: f64, visit: &mut dyn FnMut(usize, f64)) {
        let query = std::array::from_fn(|axis| query[axis]);
        let search = self.query(&query).within::<SquaredEuclidean<f64>>(bound).unsorted();
        search.visit(|found| visit(found.item as usize, found.distance));
    }
}
