use std::num::NonZero;

use fearless_simd::{Level, dispatch};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;
use tipoff_core::{Stage, Watch};

use crate::Metric;
use crate::error::{Error, require, require_size};
use crate::low::{self, LowTree};
use crate::space::Space;
use crate::tree::Tree;

/// Below this many points a scan is as quick as a tree.
const MIN_TREE_POINTS: usize = 256;

/// Queries in one piece of work.
const BATCH: usize = 128;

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
#[derive(Clone, Copy, Debug, PartialEq)]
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
        Ok(self.nearest_to(query, count))
    }

    /// [`Self::nearest`] for each row of `queries`, in parallel.
    ///
    /// # Errors
    /// As [`Self::nearest`], and [`Error::Cancelled`].
    pub fn nearest_each_with(
        &self,
        queries: ArrayView2<f64>,
        count: usize,
        watch: impl Watch,
    ) -> Result<Vec<Vec<Neighbour>>, Error> {
        self.check(queries)?;
        let stage = Stage::new("finding neighbours", queries.nrows(), &watch);
        let order = match self.method {
            Method::Low(_) => low::z_order(queries),
            _ => (0..queries.nrows()).collect(),
        };
        let search = |rows: &[usize]| {
            let queries = Array2::from_shape_fn((rows.len(), self.columns), |(at, axis)| {
                queries[[rows[at], axis]]
            });
            let found: Vec<_> =
                queries.outer_iter().map(|query| self.nearest_to(query, count)).collect();
            stage.advance(rows.len()).map(|()| found)
        };
        let batches: Vec<_> = order.par_chunks(BATCH).map(search).collect::<Result<_, _>>()?;
        let mut found = vec![Vec::new(); queries.nrows()];
        batches.into_iter().flatten().zip(order).for_each(|(own, row)| found[row] = own);
        Ok(found)
    }

    /// For each row of `queries`, in parallel, what `summarise` makes of its distances of at most
    /// `radius`. They come in no particular order, but in the same one on any number of threads.
    ///
    /// # Errors
    /// As [`Self::within`], and [`Error::Cancelled`].
    pub fn summarise_each_with<T: Send>(
        &self,
        queries: ArrayView2<f64>,
        radius: f64,
        summarise: impl Fn(&[f64]) -> T + Sync,
        watch: impl Watch,
    ) -> Result<Vec<T>, Error> {
        require(radius >= 0.0, "radius", "0 or more", radius)?;
        self.check(queries)?;
        let stage = Stage::new("measuring distances", queries.nrows(), &watch);
        let one = |distances: &mut Vec<f64>, row| {
            distances.clear();
            self.visit_within(queries.row(row), radius, |_, distance| distances.push(distance));
            stage.advance(1)?;
            Ok(summarise(distances))
        };
        (0..queries.nrows()).into_par_iter().map_init(Vec::new, one).collect()
    }

    fn check(&self, queries: ArrayView2<f64>) -> Result<(), Error> {
        require_size("values in a query", self.columns, queries.ncols())?;
        self.metric.check_queries(queries)
    }

    fn nearest_to(&self, query: ArrayView1<f64>, count: usize) -> Vec<Neighbour> {
        // A radius that holds the `count` nearest points and all that tie with them.
        let reach = match &self.method {
            _ if !(1..self.points).contains(&count) => f64::INFINITY,
            Method::Scan(_) => f64::INFINITY,
            Method::Tree(tree) => {
                let query = self.metric.embed(query);
                dispatch!(Level::new(), _ => tree.reach(&query, count))
            }
            Method::Low(tree) => {
                // One more shows whether the last has a tie, which kiddo would settle its own way.
                let mut found = Vec::with_capacity(count + 1);
                let mut keep =
                    |index, sum: f64| found.push(Neighbour { index, distance: sum.sqrt() });
                tree.nearest(
                    &padded(query),
                    NonZero::<usize>::MIN.saturating_add(count),
                    &mut keep,
                );
                let (last, next) = (found[count - 1].distance, found[count].distance);
                if next > last * (1.0 + 1e-9) + 1e-140 {
                    found.pop();
                    found.sort_unstable_by(order);
                    return found;
                }
                next
            }
        };
        self.closest(query, reach, count)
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
            found.shrink_to_fit();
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
                tree.within(&padded(query), self.metric.sum_bound(radius), &mut |row, sum| {
                    Some(sum.sqrt())
                        .filter(|&distance| distance <= radius)
                        .inspect(|&d| visit(row, d));
                });
            }
        }
    }
}

fn order(a: &Neighbour, b: &Neighbour) -> std::cmp::Ordering {
    a.distance.total_cmp(&b.distance).then(a.index.cmp(&b.index))
}

fn padded(query: ArrayView1<f64>) -> [f64; 4] {
    std::array::from_fn(|axis| query.get(axis).copied().unwrap_or(0.0))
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
