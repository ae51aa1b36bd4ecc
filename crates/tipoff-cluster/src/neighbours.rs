use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;
use tipoff_core::{Stage, Watch};

use crate::Metric;
use crate::error::{Error, require, require_size};
use crate::grouped::{GROUP, Grouped, Ranking};
use crate::low::{self, LowTree};
use crate::space::Space;
use crate::tree::Tree;
use crate::z_order::z_order;

/// Below this many points a scan is as quick as a tree.
const MIN_TREE_POINTS: usize = 256;

/// Queries in one piece of work.
const BATCH: usize = 256;

/// How a [`NeighbourIndex`] searches. The answers are the same to the last bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Search {
    /// A tree for 256 points or more where one can be built, else brute force.
    #[default]
    Auto,
    /// A k-d tree: about O(log n + neighbours) a query. It needs at least one
    /// point, and coordinates in 1 to [`MAX_TREE_COLUMNS`](crate::MAX_TREE_COLUMNS) columns.
    /// It is kiddo's for Euclidean distance in two to four.
    Tree,
    /// A vectorised scan: O(n × columns) a query.
    BruteForce,
}

/// A point found by a search.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Neighbour {
    /// Its row in the indexed data.
    pub index: usize,
    /// Its distance from the query.
    pub distance: f64,
}

/// Exact search for the points near a query.
///
/// Results come nearest first, and ties in order of row. A query that is one
/// of the indexed points finds itself. With [`Metric::Precomputed`] a query is
/// its distances to every indexed point.
///
/// ```
/// # use {ndarray::array, tipoff_cluster::{Metric, NeighbourIndex}};
/// let index = NeighbourIndex::new(array![[0.0], [4.0], [5.0]].view(), Metric::Euclidean)?;
/// assert_eq!(index.nearest(array![3.0].view(), 1)?[0].index, 1);
/// assert_eq!(index.within(array![3.0].view(), 2.0)?.len(), 2);
/// assert!(index.within(array![3.0].view(), f64::NAN).is_err());
/// # Ok::<(), tipoff_cluster::Error>(())
/// ```
pub struct NeighbourIndex {
    metric: Metric,
    points: usize,
    columns: usize,
    method: Method,
}

enum Method {
    Scan(Space),
    Tree(Tree),
    Low(Box<dyn LowTree>),
}

impl NeighbourIndex {
    /// Indexes a copy of the rows of `x`. O(n × columns) memory, and that
    /// times log n in time.
    ///
    /// # Errors
    /// [`Error::Value`] for an unusable cell, and [`Error::Shape`] if
    /// precomputed distances are not square.
    pub fn new(x: ArrayView2<f64>, metric: Metric) -> Result<Self, Error> {
        Self::with_search(x, metric, Search::Auto)
    }

    /// [`Self::new`] with a choice of method.
    ///
    /// # Errors
    /// As [`Self::new`], and [`Error::Param`] if [`Search::Tree`] does not suit the data.
    pub fn with_search(x: ArrayView2<f64>, metric: Metric, search: Search) -> Result<Self, Error> {
        let wants_tree =
            search == Search::Tree || (search == Search::Auto && x.nrows() >= MIN_TREE_POINTS);
        metric.check_data(x)?;
        let low = (wants_tree && metric == Metric::Euclidean).then(|| low::build(x));
        let method = match low.flatten() {
            Some(tree) => Method::Low(tree),
            None => {
                let space = Space::new(x, metric)?;
                let tree = wants_tree.then(|| Tree::new(&space)).flatten();
                tree.map_or(Method::Scan(space), Method::Tree)
            }
        };
        let possible = !matches!(method, Method::Scan(_)) || search != Search::Tree;
        require(possible, "search", "Auto or BruteForce for data of this shape", search)?;
        Ok(Self { metric, points: x.nrows(), columns: x.ncols(), method })
    }

    /// The points at most `radius` from `query`. See [`Search`] for the cost.
    ///
    /// # Errors
    /// [`Error::Param`] if `radius` is negative or NaN, [`Error::Shape`] if the
    /// query has the wrong length, and [`Error::Value`] for an unusable value in it.
    pub fn within(&self, query: ArrayView1<f64>, radius: f64) -> Result<Vec<Neighbour>, Error> {
        require(radius >= 0.0, "radius", "0 or more", radius)?;
        self.check(query.insert_axis(Axis(0)))?;
        Ok(self.closest(query, radius, usize::MAX))
    }

    /// The `count` points nearest to `query`, or all if there are fewer. See
    /// [`Search`] for the cost.
    ///
    /// # Errors
    /// [`Error::Shape`] if the query has the wrong length, and [`Error::Value`]
    /// for an unusable value in it.
    pub fn nearest(&self, query: ArrayView1<f64>, count: usize) -> Result<Vec<Neighbour>, Error> {
        self.check(query.insert_axis(Axis(0)))?;
        let mut nearest = vec![Neighbour::default(); count.min(self.points)];
        self.fill_nearest(query, &mut nearest);
        Ok(nearest)
    }

    /// [`Self::nearest`] for each row of `queries`, in parallel, as one row of the result.
    ///
    /// # Errors
    /// As [`Self::nearest`], and [`Error::Cancelled`].
    pub fn nearest_each_with(
        &self,
        queries: ArrayView2<f64>,
        count: usize,
        watch: impl Watch,
    ) -> Result<Array2<Neighbour>, Error> {
        self.check(queries)?;
        let stage = Stage::new("finding neighbours", queries.nrows(), &watch);
        let mut found = Array2::default((queries.nrows(), count.min(self.points)));
        if found.is_empty() {
            stage.advance(queries.nrows())?;
            return Ok(found);
        }
        let count = found.ncols();
        let grouped = match &self.method {
            Method::Low(tree) => Grouped::new(&**tree, queries.dim(), count),
            _ => None,
        };
        let cells = Mutex::new(found.as_slice_mut().unwrap_or_default());
        z_order(queries).par_chunks(BATCH).try_for_each(|rows| {
            // The rows are scattered. Read and written together, they miss the cache at once.
            let mut batch = Vec::with_capacity(rows.len() * self.columns);
            for &row in rows {
                batch.extend((0..self.columns).map(|axis| queries[[row, axis]]));
            }
            let mut own = vec![Neighbour::default(); rows.len() * count];
            self.fill_in_order(&batch, count, grouped.as_ref(), &mut own);
            let mut cells = cells.lock().unwrap_or_else(PoisonError::into_inner);
            for (row, own) in rows.iter().zip(own.chunks_exact(count)) {
                cells[row * count..][..count].copy_from_slice(own);
            }
            drop(cells);
            stage.advance(rows.len())
        })?;
        Ok(found)
    }

    fn check(&self, queries: ArrayView2<f64>) -> Result<(), Error> {
        require_size("values in a query", self.columns, queries.ncols())?;
        self.metric.check_queries(queries)
    }

    /// Fills `found` with the `count` neighbours of each of `queries`, which lie along a curve.
    fn fill_in_order(
        &self,
        queries: &[f64],
        count: usize,
        grouped: Option<&Grouped>,
        found: &mut [Neighbour],
    ) {
        // A running mean of the distance to the last neighbour.
        let mut usual = None;
        let (columns, mut ranking) = (self.columns, Ranking::default());
        for (index, found) in found.chunks_mut(GROUP * count).enumerate() {
            let group = &queries[index * GROUP * columns..][..found.len() / count * columns];
            let is_ranked = grouped
                .zip(usual)
                .is_some_and(|(grouped, usual)| grouped.search(group, usual, &mut ranking));
            for (at, nearest) in found.chunks_exact_mut(count).enumerate() {
                let query = &group[at * columns..][..columns];
                if !(is_ranked && settle(ranking.nearest(at, nearest), nearest)) {
                    self.fill_nearest(query.into(), nearest);
                }
                let reach = nearest[count - 1].distance;
                usual = Some(usual.map_or(reach, |usual| 0.9 * usual + 0.1 * reach));
            }
        }
    }

    /// `nearest` has room for no more than all the points.
    fn fill_nearest(&self, query: ArrayView1<f64>, nearest: &mut [Neighbour]) {
        let count = nearest.len();
        // A radius that holds the nearest points and all that tie with them.
        let reach = match &self.method {
            _ if count == 0 => return,
            Method::Tree(tree) => {
                let query = self.metric.embed(query);
                return dispatch!(Level::new(), _ => tree.nearest(&query, nearest));
            }
            Method::Low(tree) if count < self.points => {
                // The next point shows whether the last has a tie, which kiddo settles its own way.
                let next = tree.nearest(query, nearest);
                if settle(next, nearest) {
                    return;
                }
                next
            }
            Method::Low(_) | Method::Scan(_) => f64::INFINITY,
        };
        nearest.copy_from_slice(&self.closest(query, reach, count));
    }

    fn closest(&self, query: ArrayView1<f64>, radius: f64, count: usize) -> Vec<Neighbour> {
        let mut found = Vec::new();
        self.visit_within(query, radius, |index, distance| {
            // Adding zero turns a precomputed -0 into 0, so that it ties.
            found.push(Neighbour { index, distance: distance + 0.0 });
        });
        if count < found.len() {
            found.select_nth_unstable_by(count, order);
            found.truncate(count);
        }
        found.sort_unstable_by(order);
        found
    }

    /// Visits the points within `radius` of a checked query, in any order.
    pub(crate) fn visit_within(
        &self,
        query: ArrayView1<f64>,
        radius: f64,
        mut visit: impl FnMut(usize, f64),
    ) {
        match &self.method {
            Method::Scan(space) => space.scan(query, 0, radius, visit),
            Method::Tree(tree) => {
                let query = self.metric.embed(query);
                dispatch!(Level::new(), _ => tree.within(&query, radius, visit));
            }
            Method::Low(tree) => {
                tree.within(query, self.metric.sum_bound(radius), &mut |row, sum| {
                    Some(sum.sqrt())
                        .filter(|&distance| distance <= radius)
                        .inspect(|&d| visit(row, d));
                });
            }
        }
    }
}

/// Puts ties among `nearest` in order of row. False if another point, at `next` or further, could
/// tie with the last.
fn settle(next: f64, nearest: &mut [Neighbour]) -> bool {
    if !nearest.is_sorted_by(|a, b| a.distance < b.distance) {
        nearest.sort_unstable_by(order);
    }
    nearest.last().is_some_and(|last| next > last.distance * (1.0 + 1e-9) + 1e-140)
}

fn order(a: &Neighbour, b: &Neighbour) -> std::cmp::Ordering {
    a.distance.total_cmp(&b.distance).then(a.index.cmp(&b.index))
}

impl std::fmt::Debug for NeighbourIndex {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("NeighbourIndex")
            .field("points", &self.points)
            .field("metric", &self.metric)
            .field("tree", &!matches!(self.method, Method::Scan(_)))
            .finish()
    }
}
