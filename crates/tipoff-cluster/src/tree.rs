//! kiddo's k-d tree, with the number of dimensions chosen at run time.
//!
//! The tree only proposes candidates. [`Space`] measures them, so that the
//! tree's own rounding never changes an answer.

use std::num::NonZero;

use kiddo::{ImmutableKdTree, Manhattan, SquaredEuclidean};

use crate::Metric;
use crate::space::Space;

/// The most columns for which a k-d tree is built; one fewer for [`Metric::Cosine`].
pub const MAX_TREE_COLUMNS: usize = 10;

pub(crate) trait Tree: Send + Sync {
    /// The points whose sum of terms is at most `bound`, in any order.
    fn within(&self, query: &[f64], metric: Metric, bound: f64) -> Vec<usize>;

    /// The `count` nearest points, with ties broken anyhow.
    fn nearest(&self, query: &[f64], metric: Metric, count: NonZero<usize>) -> Vec<usize>;
}

macro_rules! candidates {
    ($tree:ident, $query:ident, $metric:ident, $search:ident($limit:ident) $(.$option:ident())?) => {{
        let query = std::array::from_fn(|axis| $query[axis]);
        let query = $tree.query(&query);
        let found = match $metric {
            Metric::Manhattan => query.$search::<Manhattan<f64>>($limit)$(.$option())?.execute(),
            _ => query.$search::<SquaredEuclidean<f64>>($limit)$(.$option())?.execute(),
        };
        found.iter().map(|found| found.item as usize).collect()
    }};
}

impl<const K: usize> Tree for ImmutableKdTree<f64, K> {
    fn within(&self, query: &[f64], metric: Metric, bound: f64) -> Vec<usize> {
        candidates!(self, query, metric, within(bound).unsorted())
    }

    fn nearest(&self, query: &[f64], metric: Metric, count: NonZero<usize>) -> Vec<usize> {
        candidates!(self, query, metric, nearest_n(count))
    }
}

/// A tree over `space`, if it has points and few enough dimensions.
pub(crate) fn build(space: &Space) -> Option<Box<dyn Tree>> {
    match space.width {
        _ if space.len == 0 => None,
        1 => build_in::<1>(space),
        2 => build_in::<2>(space),
        3 => build_in::<3>(space),
        4 => build_in::<4>(space),
        5 => build_in::<5>(space),
        6 => build_in::<6>(space),
        7 => build_in::<7>(space),
        8 => build_in::<8>(space),
        9 => build_in::<9>(space),
        MAX_TREE_COLUMNS => build_in::<MAX_TREE_COLUMNS>(space),
        _ => None,
    }
}

fn build_in<const K: usize>(space: &Space) -> Option<Box<dyn Tree>> {
    let mut points = vec![[0.0; K]; space.len];
    for (index, point) in points.iter_mut().enumerate() {
        point.iter_mut().zip(space.coordinates(index)).for_each(|(slot, value)| *slot = value);
    }
    Some(Box::new(ImmutableKdTree::<f64, K>::new_from_slice(&points).ok()?))
}
