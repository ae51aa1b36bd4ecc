mod grid;

use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, unwatched};

use crate::error::{Error, require};
use crate::partition::{DisjointSets, renumber};
use crate::{Metric, NeighbourIndex};

/// Neighbourhoods held at one time, which keeps memory linear in the points.
const BATCH: usize = 128;

/// Settings of DBSCAN. The defaults, and the labels, are scikit-learn's.
///
/// A core point has at least `min_points` points within `radius`. Core points
/// within `radius` of each other share a cluster, and clusters are numbered by
/// their first core point. Any other point joins the lowest-numbered cluster
/// with a core point within `radius`, or is noise.
///
/// ```
/// # use {ndarray::array, tipoff_cluster::DbscanParams};
/// let x = array![[0.0], [1.0], [2.0], [9.0]];
/// let fit = DbscanParams::default().radius(1.0).min_points(3).fit(x.view())?;
/// assert_eq!(fit.labels, [Some(0), Some(0), Some(0), None]);
/// assert_eq!(fit.core_points, [1]);
/// # Ok::<(), tipoff_cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DbscanParams {
    /// The reach of a neighbourhood, inclusive. Default 0.5.
    pub radius: f64,
    /// Points in a core point's neighbourhood, itself counted. Default 5.
    pub min_points: usize,
    /// Default Euclidean.
    pub metric: Metric,
}

setters!(DbscanParams { radius: f64, min_points: usize, metric: Metric });

impl Default for DbscanParams {
    fn default() -> Self {
        Self { radius: 0.5, min_points: 5, metric: Metric::Euclidean }
    }
}

/// The clusters that DBSCAN found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dbscan {
    /// Each row's cluster, or `None` for noise.
    pub labels: Vec<Option<usize>>,
    /// The rows that are core points, ascending.
    pub core_points: Vec<usize>,
}

impl DbscanParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] if `radius` is negative or not finite, or `min_points` is 0.
    pub fn validate(&self) -> Result<(), Error> {
        let usable = (0.0..f64::INFINITY).contains(&self.radius);
        require(usable, "radius", "finite and 0 or more", self.radius)?;
        require(self.min_points > 0, "min_points", "at least 1", self.min_points)
    }

    /// Clusters the rows of `x`. It costs one [radius search](crate::Search) a
    /// row, two for some that are not core, and O(n × columns) memory at any radius. With Euclidean
    /// distance in up to three columns, a grid makes it about O(n log n) at any radius.
    ///
    /// # Errors
    /// Those of [`Self::validate`] and [`NeighbourIndex::new`].
    pub fn fit(&self, x: ArrayView2<f64>) -> Result<Dbscan, Error> {
        self.fit_with(x, unwatched)
    }

    /// [`Self::fit`], reporting the rows searched.
    ///
    /// # Errors
    /// As [`Self::fit`], and [`Error::Cancelled`].
    pub fn fit_with(&self, x: ArrayView2<f64>, watch: impl Watch) -> Result<Dbscan, Error> {
        self.validate()?;
        self.cluster(x, &watch)
    }

    fn cluster(&self, x: ArrayView2<f64>, watch: &dyn Watch) -> Result<Dbscan, Error> {
        if self.metric == Metric::Euclidean && x.nrows() > 0 {
            self.metric.check_data(x)?;
            if let Some(grid) = grid::Grid::new(x, self.radius) {
                return Ok(grid.cluster(self.min_points, watch)?);
            }
        }
        let index = NeighbourIndex::new(x, self.metric)?;
        let others_near = |point: usize| {
            let mut others = Vec::new();
            index.visit_within(x.row(point), self.radius, |other, _| {
                if other != point {
                    others.push(other);
                }
            });
            others
        };

        let len = x.nrows();
        let stage = Stage::new("finding core points", len, watch);
        let mut is_core = vec![false; len];
        let mut maybe_border = Vec::new();
        let mut sets = DisjointSets::new(len);
        for first in (0..len).step_by(BATCH) {
            let batch = first..len.min(first + BATCH);
            let found: Vec<_> = batch.clone().into_par_iter().map(others_near).collect();
            for (point, others) in batch.clone().zip(found) {
                if others.len() + 1 >= self.min_points {
                    is_core[point] = true;
                    // A later core neighbour makes this link when its turn comes.
                    let earlier = others.into_iter().filter(|&other| is_core[other]);
                    earlier.for_each(|other| sets.join(point, other));
                } else if !others.is_empty() {
                    maybe_border.push(point);
                }
            }
            stage.advance(batch.len())?;
        }

        let core_points: Vec<usize> = (0..len).filter(|&point| is_core[point]).collect();
        let mut labels = vec![None; len];
        let clusters = renumber(core_points.iter().map(|&point| sets.lowest(point)));
        core_points.iter().zip(clusters).for_each(|(&point, label)| labels[point] = Some(label));

        let stage = Stage::new("placing border points", maybe_border.len(), watch);
        let place = |&point: &usize| {
            let label = others_near(point).into_iter().filter_map(|other| labels[other]).min();
            stage.advance(1).map(|()| label)
        };
        let placed: Vec<_> = maybe_border.par_iter().map(place).collect::<Result<_, _>>()?;
        maybe_border.into_iter().zip(placed).for_each(|(point, label)| labels[point] = label);
        Ok(Dbscan { labels, core_points })
    }
}
