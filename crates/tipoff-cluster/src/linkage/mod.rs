mod streamed;

use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, unwatched};

use crate::Metric;
use crate::error::{Error, require};
use crate::partition::{DisjointSets, renumber};
use crate::space::Space;

/// The most points where linkage holds their distances, which then fill 1.6 GB. Single and Ward
/// linkage of coordinates have no limit.
pub const MAX_LINKAGE_POINTS: usize = 20_000;

/// In more columns, measuring means again and again costs more than a matrix of distances.
const MAX_STREAMED_WARD_COLUMNS: usize = 32;

/// The distance between two clusters, as SciPy defines it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Linkage {
    /// That of their nearest pair.
    Single,
    /// The mean over their pairs.
    Average,
    /// That of their farthest pair.
    Complete,
    /// The root of twice the sum of squares that merging adds. Distances must
    /// be Euclidean, whether computed or precomputed.
    #[default]
    Ward,
}

/// Where to cut a [`Dendrogram`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cut {
    /// Into this many clusters, or one for each distinct point if those are fewer.
    Count(usize),
    /// Above every merge of at most this height.
    Height(f64),
}

impl Cut {
    fn validate(self) -> Result<(), Error> {
        match self {
            Self::Count(count) => require(count > 0, "cut", "a count of at least 1", count),
            Self::Height(height) => require(height >= 0.0, "cut", "a height of 0 or more", height),
        }
    }
}

/// Settings of agglomerative clustering. The defaults are scikit-learn's.
///
/// ```
/// # use {ndarray::array, tipoff_cluster::{Cut, Linkage, LinkageParams}};
/// let x = array![[0.0], [1.0], [3.0], [9.0]];
/// let params = LinkageParams::default().linkage(Linkage::Single);
/// assert_eq!(params.fit(x.view())?, [0, 0, 0, 1]);
/// assert_eq!(params.dendrogram(x.view())?.cut(Cut::Height(1.0))?, [0, 0, 1, 2]);
/// # Ok::<(), tipoff_cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LinkageParams {
    /// Default Ward.
    pub linkage: Linkage,
    /// Default Euclidean.
    pub metric: Metric,
    /// Default two clusters.
    pub cut: Cut,
}

setters!(LinkageParams { linkage: Linkage, metric: Metric, cut: Cut });

impl Default for LinkageParams {
    fn default() -> Self {
        Self { linkage: Linkage::Ward, metric: Metric::Euclidean, cut: Cut::Count(2) }
    }
}

impl LinkageParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for Ward linkage with Manhattan or cosine distance, a
    /// count of 0, or a height that is negative or NaN.
    pub fn validate(&self) -> Result<(), Error> {
        let suits = self.linkage != Linkage::Ward
            || matches!(self.metric, Metric::Euclidean | Metric::Precomputed);
        require(suits, "metric", "Euclidean or Precomputed for Ward linkage", self.metric)?;
        self.cut.validate()
    }

    /// Each row's cluster: [`Self::dendrogram`], then [`Dendrogram::cut`].
    ///
    /// # Errors
    /// As [`Self::dendrogram`].
    pub fn fit(&self, x: ArrayView2<f64>) -> Result<Vec<usize>, Error> {
        self.fit_with(x, unwatched)
    }

    /// [`Self::fit`], watched as [`Self::dendrogram_with`] is.
    ///
    /// # Errors
    /// As [`Self::dendrogram_with`].
    pub fn fit_with(&self, x: ArrayView2<f64>, watch: impl Watch) -> Result<Vec<usize>, Error> {
        self.dendrogram_with(x, watch)?.cut(self.cut)
    }

    /// Merges the rows of `x` until one cluster is left. O(n² × columns) time.
    /// Memory is linear for single linkage of coordinates, and for Ward linkage of up to 32
    /// columns or of more than [`MAX_LINKAGE_POINTS`]. Otherwise it is 4n² bytes.
    ///
    /// # Errors
    /// Those of [`Self::validate`]; [`Error::Limit`] past
    /// [`MAX_LINKAGE_POINTS`]; [`Error::Value`] for an unusable cell;
    /// [`Error::Shape`] if precomputed distances are not square.
    pub fn dendrogram(&self, x: ArrayView2<f64>) -> Result<Dendrogram, Error> {
        self.dendrogram_with(x, unwatched)
    }

    /// [`Self::dendrogram`], reporting progress. The merging of a matrix of distances cannot
    /// be interrupted.
    ///
    /// # Errors
    /// As [`Self::dendrogram`], and [`Error::Cancelled`].
    pub fn dendrogram_with(
        &self,
        x: ArrayView2<f64>,
        watch: impl Watch,
    ) -> Result<Dendrogram, Error> {
        self.validate()?;
        let points = x.nrows();
        let is_narrow = x.ncols() <= MAX_STREAMED_WARD_COLUMNS || points > MAX_LINKAGE_POINTS;
        let stream = match self.linkage {
            _ if self.metric == Metric::Precomputed || x.ncols() == 0 => None,
            Linkage::Single => Some(streamed::single as fn(Space, &Stage) -> _),
            Linkage::Ward if is_narrow => Some(streamed::ward as fn(Space, &Stage) -> _),
            _ => None,
        };
        if let Some(stream) = stream {
            let stage = Stage::new("merging clusters", points.saturating_sub(1), &watch);
            return Ok(Dendrogram::of_joins(stream(Space::new(x, self.metric)?, &stage)?, points));
        }
        if points > MAX_LINKAGE_POINTS {
            let limit = MAX_LINKAGE_POINTS;
            return Err(Error::Limit { what: "points for linkage", limit, got: points });
        }
        let distances = upper_triangle(x, self.metric, &watch)?;
        Ok(Dendrogram::new(distances, points, self.linkage))
    }
}

fn upper_triangle(
    x: ArrayView2<f64>,
    metric: Metric,
    watch: &dyn Watch,
) -> Result<Vec<f64>, Error> {
    let space = Space::new(x, metric)?;
    let mut triangle = vec![0.0; space.len * space.len.saturating_sub(1) / 2];
    let mut rest = triangle.as_mut_slice();
    let rows: Vec<_> = (0..space.len).rev().map_while(|len| rest.split_off_mut(..len)).collect();
    let stage = Stage::new("measuring distances", space.len, watch);
    rows.into_par_iter().enumerate().try_for_each(|(point, row)| {
        let first = point + 1;
        space.scan(x.row(point), first, f64::INFINITY, |other, d| row[other - first] = d);
        stage.advance(1)
    })?;
    Ok(triangle)
}

/// One step of a [`Dendrogram`]: a row of SciPy's linkage matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Merge {
    /// The two clusters, lower first. Below n a number is a row of the data;
    /// n + i is the result of merge i.
    pub clusters: [usize; 2],
    /// The distance between them.
    pub height: f64,
    /// The points in both.
    pub size: usize,
}

/// The merges that join n points into one cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct Dendrogram {
    points: usize,
    merges: Vec<Merge>,
}

impl Dendrogram {
    fn new(mut distances: Vec<f64>, points: usize, linkage: Linkage) -> Self {
        let method = match linkage {
            Linkage::Single => kodama::Method::Single,
            Linkage::Average => kodama::Method::Average,
            Linkage::Complete => kodama::Method::Complete,
            Linkage::Ward => kodama::Method::Ward,
        };
        let merge = |step: &kodama::Step<f64>| Merge {
            clusters: [step.cluster1, step.cluster2],
            height: step.dissimilarity,
            size: step.size,
        };
        let tree = kodama::linkage(&mut distances, points, method);
        Self { points, merges: tree.steps().iter().map(merge).collect() }
    }

    fn of_joins(mut joins: Vec<streamed::Join>, points: usize) -> Self {
        joins.sort_by(|a, b| a.2.total_cmp(&b.2));
        let mut sets = DisjointSets::new(points);
        // The number and the size of the cluster of each set.
        let mut clusters: Vec<_> = (0..points).map(|point| (point, 1)).collect();
        let merge = |(number, (a, b, height)): (usize, streamed::Join)| {
            let (a, b) = (sets.lowest(a), sets.lowest(b));
            let ((one, ours), (other, theirs)) = (clusters[a], clusters[b]);
            sets.join(a, b);
            clusters[a.min(b)] = (number, ours + theirs);
            Merge { clusters: [one.min(other), one.max(other)], height, size: ours + theirs }
        };
        Self { points, merges: (points..).zip(joins).map(merge).collect() }
    }

    /// The n - 1 merges, lowest first.
    pub fn merges(&self) -> &[Merge] {
        &self.merges
    }

    /// Each row's cluster, numbered in order of first appearance. About O(n).
    ///
    /// # Errors
    /// [`Error::Param`] for a count of 0, or a height that is negative or NaN.
    pub fn cut(&self, cut: Cut) -> Result<Vec<usize>, Error> {
        cut.validate()?;
        let up_to = |height| self.merges.partition_point(|merge| merge.height <= height);
        let steps = match cut {
            Cut::Count(count) => self.points.saturating_sub(count).max(up_to(0.0)),
            Cut::Height(height) => up_to(height),
        };
        let mut sets = DisjointSets::new(self.points + steps);
        for (step, merge) in self.merges[..steps].iter().enumerate() {
            merge.clusters.iter().for_each(|&part| sets.join(part, self.points + step));
        }
        Ok(renumber((0..self.points).map(|point| sets.lowest(point))))
    }
}
