mod bounded;
mod distinct;
mod geometry;
mod lloyd;
mod sparse;
mod start;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, stream, unwatched};

use crate::error::{Error, require, require_finite};
use crate::partition::{renumber, sizes};
use distinct::Distinct;
use geometry::Geometry;
pub use lloyd::KMeansStop;
use lloyd::{Limits, Outcome};

/// How k-means picks its first centres, which are always distinct points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Start {
    /// Greedy k-means++: each centre is the best of 2 + ln k points, drawn in
    /// proportion to their squared distance from the centres so far.
    #[default]
    PlusPlus,
    /// Rows drawn with equal chances.
    Random,
}

/// Settings of Euclidean k-means, by Lloyd's method.
///
/// Equal rows always share a cluster, and no cluster is empty.
///
/// ```
/// # use {ndarray::array, tipoff_cluster::{KMeansParams, KMeansStop}};
/// let x = array![[1.0], [5.0], [1.0]];
/// let fit = KMeansParams::default().fit(x.view())?;
/// assert_eq!((fit.labels, fit.stop), (vec![0, 1, 0], KMeansStop::FewDistinctPoints));
/// assert!(KMeansParams::default().clusters(0).fit(x.view()).is_err());
/// # Ok::<(), tipoff_cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct KMeansParams {
    /// k. Default 150, from appendix A of Goel, Hansen and Kanniainen,
    /// "Topological Clustering of Agents in Information Contagions: Application
    /// to Financial Markets".
    pub clusters: usize,
    /// Default k-means++.
    pub start: Start,
    /// The most rounds of assigning points. Default 300, as in scikit-learn.
    pub max_iterations: usize,
    /// Stop once the centres' squared moves in a round sum to less than this share of the columns'
    /// mean variance. Default 0.0001, as in scikit-learn. With 0, it runs until no point moves.
    pub tolerance: f64,
    /// Seeds the start. Default 0.
    pub seed: u64,
}

setters!(KMeansParams {
    clusters: usize,
    start: Start,
    max_iterations: usize,
    tolerance: f64,
    seed: u64
});

impl Default for KMeansParams {
    fn default() -> Self {
        Self {
            clusters: 150,
            start: Start::PlusPlus,
            max_iterations: 300,
            tolerance: 1e-4,
            seed: 0,
        }
    }
}

/// The clusters that k-means found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct KMeans {
    /// Each row's cluster, numbered in order of first appearance.
    pub labels: Vec<usize>,
    /// Each cluster's mean, one a row.
    pub centres: Array2<f64>,
    /// The summed squared distances from points to their centres.
    pub inertia: f64,
    /// Rounds of assigning points.
    pub iterations: usize,
    /// Why it stopped.
    pub stop: KMeansStop,
}

impl KMeansParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] if `clusters` or `max_iterations` is 0, or `tolerance` is not from 0 to 1.
    pub fn validate(&self) -> Result<(), Error> {
        require(self.clusters > 0, "clusters", "at least 1", self.clusters)?;
        require((0.0..=1.0).contains(&self.tolerance), "tolerance", "from 0 to 1", self.tolerance)?;
        require(self.max_iterations > 0, "max_iterations", "at least 1", self.max_iterations)
    }

    /// Clusters the rows of `x`.
    ///
    /// With at most k distinct rows this costs O(n × columns). Otherwise a round
    /// costs O(n × k × columns), and soon much less in up to 32 columns; O(k × non-zero cells) if
    /// at most a tenth are non-zero; or O(n²) for wide data of up to 4,096 distinct rows, whose
    /// inner products are kept in 8n² bytes. It also holds a copy of `x`.
    ///
    /// # Errors
    /// Those of [`Self::validate`], and [`Error::Value`] for an unusable cell.
    pub fn fit(&self, x: ArrayView2<f64>) -> Result<KMeans, Error> {
        self.fit_with(x, unwatched)
    }

    /// [`Self::fit`], reporting centres chosen and then rounds.
    ///
    /// # Errors
    /// As [`Self::fit`], and [`Error::Cancelled`].
    pub fn fit_with(&self, x: ArrayView2<f64>, watch: impl Watch) -> Result<KMeans, Error> {
        let Outcome { labels, iterations, stop } = self.solve(x, &watch)?;
        let mut sizes = sizes(&labels);
        let mut centres = Array2::zeros((sizes.len(), x.ncols()));
        // A running mean leaves the centre of equal rows exactly on them.
        sizes.fill(0);
        let (x, columns) = (x.as_standard_layout(), x.ncols());
        let rows = || x.as_slice().unwrap_or_default().chunks_exact(columns.max(1)).zip(&labels);
        let means: &mut [f64] = centres.as_slice_mut().unwrap_or_default();
        for (row, &label) in rows() {
            sizes[label] += 1;
            let share = 1.0 / sizes[label] as f64;
            let mean = means[label * columns..].iter_mut();
            mean.zip(row).for_each(|(mean, x)| *mean += (x - *mean) * share);
        }
        let error = |(row, &label): (&[f64], &usize)| -> f64 {
            row.iter().zip(&means[label * columns..]).map(|(x, mean)| (x - mean).powi(2)).sum()
        };
        let inertia = rows().map(error).fold(0.0, |sum, error| sum + error);
        Ok(KMeans { labels, centres, inertia, iterations, stop })
    }

    /// The labels of [`Self::fit_with`], without the cost of centres and inertia.
    ///
    /// # Errors
    /// As [`Self::fit_with`].
    pub fn labels_with(&self, x: ArrayView2<f64>, watch: impl Watch) -> Result<Vec<usize>, Error> {
        Ok(self.solve(x, &watch)?.labels)
    }

    fn solve(&self, x: ArrayView2<f64>, watch: &dyn Watch) -> Result<Outcome, Error> {
        self.validate()?;
        require_finite(x)?;
        let Distinct { labels, first_rows, weights } = Distinct::rows_of(x);
        if first_rows.len() <= self.clusters {
            return Ok(Outcome { labels, iterations: 0, stop: KMeansStop::FewDistinctPoints });
        }
        let geometry = Geometry::new(x, &first_rows, self.clusters, watch)?;
        let rng = &mut stream(self.seed, 0);
        let seeds = match self.start {
            Start::Random => start::random(&weights, self.clusters, rng),
            Start::PlusPlus => start::plus_plus(&geometry, &weights, self.clusters, rng, watch)?,
        };
        let stage = Stage::new("moving centres", self.max_iterations, watch);
        let variance = if self.tolerance > 0.0 { geometry.variance(&weights) } else { 0.0 };
        let shift = self.tolerance * variance / x.ncols() as f64;
        let limits = Limits { rounds: self.max_iterations, shift };
        let outcome = match geometry.coordinates().filter(|_| x.ncols() <= bounded::MAX_COLUMNS) {
            Some(points) => bounded::run(points, &weights, &seeds, limits, &stage)?,
            None => lloyd::run(&geometry, &weights, &seeds, limits, &stage)?,
        };
        let labels = renumber(labels.into_iter().map(|point| outcome.labels[point]));
        Ok(Outcome { labels, ..outcome })
    }
}
