use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};
use tipoff_cluster::{Cut, DbscanParams, KMeansParams, LinkageParams, Metric, Start, silhouette};
use tipoff_core::{Stage, Watch, setters, unwatched};

use crate::Error;
use crate::check::{require, require_at_least, require_finite, require_within};

/// The most rows for which DBSCAN is tuned, as each trial costs O(n²).
pub const MAX_TUNED_DBSCAN_ROWS: usize = 20_000;

/// How [`TopClusterParams`] groups the rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Clustering {
    /// k-means from random rows.
    KMeans,
    /// k-means from a k-means++ start.
    #[default]
    KMeansPlusPlus,
    /// Ward's linkage.
    Ward,
    /// DBSCAN at the radius and minimum with the best mean silhouette. The
    /// noise counts as one more cluster, in the silhouette and in the choice.
    Dbscan,
}

/// Standardises the columns, clusters the rows, and picks the cluster whose
/// mean over all columns is highest.
///
/// The rule and the defaults are from appendix A of Goel, Hansen and Kanniainen,
/// "Topological Clustering of Agents in Information Contagions: Application to
/// Financial Markets". Rows that form a single cluster give no pick.
///
/// ```
/// # use tabular_ml::{anomaly::{Clustering, TopClusterParams}, ndarray::array};
/// let x = array![[0.0, 0.0], [0.0, 1.0], [9.0, 90.0], [9.0, 91.0], [9.0, 0.0]];
/// let top = TopClusterParams::default().clustering(Clustering::Ward).fit(x.view())?;
/// assert_eq!(top.members, [2, 3]);
/// # Ok::<(), tabular_ml::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TopClusterParams {
    /// Default k-means++.
    pub clustering: Clustering,
    /// The clusters of k-means and Ward. Default 3.
    pub clusters: usize,
    /// The radii that DBSCAN tries. Default nine from 0.05 to 1.5.
    pub radii: Vec<f64>,
    /// The minimum neighbourhoods that DBSCAN tries. Default 30 and 50.
    pub min_points: Vec<usize>,
    /// Seeds k-means. Default 0.
    pub seed: u64,
}

setters!(TopClusterParams {
    clustering: Clustering,
    clusters: usize,
    radii: Vec<f64>,
    min_points: Vec<usize>,
    seed: u64,
});

impl Default for TopClusterParams {
    fn default() -> Self {
        Self {
            clustering: Clustering::default(),
            clusters: 3,
            radii: vec![0.05, 0.08, 0.12, 0.2, 0.3, 0.45, 0.7, 1.0, 1.5],
            min_points: vec![30, 50],
            seed: 0,
        }
    }
}

/// A clustering, and the cluster picked from it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TopCluster {
    /// The rows of the picked cluster, ascending.
    pub members: Vec<usize>,
    /// Each row's cluster. DBSCAN's noise is cluster 0.
    pub labels: Vec<usize>,
    /// The settings that won, if DBSCAN split the rows at all.
    pub dbscan: Option<DbscanParams>,
}

impl TopClusterParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for fewer than two `clusters`, or if DBSCAN has nothing
    /// to try or a trial fails [`DbscanParams::validate`].
    pub fn validate(&self) -> Result<(), Error> {
        require(self.clusters >= 2, "clusters", "at least 2", self.clusters)?;
        require(!self.radii.is_empty(), "radii", "at least one radius", &self.radii)?;
        require(!self.min_points.is_empty(), "min_points", "at least one count", &self.min_points)?;
        Ok(self.trials().try_for_each(|trial| trial.validate())?)
    }

    /// Clusters the rows of `x`. O(n × columns) a round of k-means, and
    /// O(n² × columns) for Ward and for each trial of DBSCAN.
    ///
    /// # Errors
    /// Those of [`Self::validate`]; [`Error::TooFew`] without a column;
    /// [`Error::Value`] for an unusable cell; [`Error::Limit`] past
    /// [`MAX_TUNED_DBSCAN_ROWS`] or [`tipoff_cluster::MAX_LINKAGE_POINTS`].
    pub fn fit(&self, x: ArrayView2<f64>) -> Result<TopCluster, Error> {
        self.fit_with(x, unwatched)
    }

    /// [`Self::fit`], reporting the clustering's progress.
    ///
    /// # Errors
    /// As [`Self::fit`], and [`Error::Cancelled`].
    pub fn fit_with(&self, x: ArrayView2<f64>, watch: impl Watch) -> Result<TopCluster, Error> {
        self.validate()?;
        require_at_least("columns", 1, x.ncols())?;
        require_finite(x)?;
        let z = standardise(x);
        let kmeans = KMeansParams::default().clusters(self.clusters).seed(self.seed);
        let ward = LinkageParams::default().cut(Cut::Count(self.clusters));
        let (labels, dbscan) = match self.clustering {
            _ if z.iter().all(|&value| value == 0.0) => (vec![0; z.nrows()], None),
            Clustering::KMeans => (kmeans.start(Start::Random).labels_with(z.view(), watch)?, None),
            Clustering::KMeansPlusPlus => (kmeans.labels_with(z.view(), watch)?, None),
            Clustering::Ward => (ward.fit_with(z.view(), watch)?, None),
            Clustering::Dbscan => self.tune_dbscan(z.view(), &watch)?,
        };
        Ok(TopCluster { members: highest_cluster(z.view(), &labels), labels, dbscan })
    }

    fn trials(&self) -> impl Iterator<Item = DbscanParams> {
        self.min_points.iter().flat_map(|&count| {
            let trial = move |&radius| DbscanParams::default().radius(radius).min_points(count);
            self.radii.iter().map(trial)
        })
    }

    fn tune_dbscan(
        &self,
        z: ArrayView2<f64>,
        watch: &dyn Watch,
    ) -> Result<(Vec<usize>, Option<DbscanParams>), Error> {
        let rows = z.nrows();
        require_within("rows for DBSCAN tuned by silhouette", MAX_TUNED_DBSCAN_ROWS, rows)?;
        let stage = Stage::new("tuning DBSCAN", self.trials().count(), watch);
        let (mut best, mut best_score) = ((vec![0; rows], None), f64::NEG_INFINITY);
        let mut seen = std::collections::BTreeSet::new();
        for trial in self.trials() {
            let found = trial.fit(z)?.labels.into_iter();
            let labels: Vec<usize> = found.map(|label| label.map_or(0, |l| l + 1)).collect();
            if is_split(&labels) && seen.insert(labels.clone()) {
                let score = silhouette(z, &labels, Metric::Euclidean)?.mean;
                if score > best_score {
                    (best, best_score) = ((labels, Some(trial)), score);
                }
            }
            stage.advance(1)?;
        }
        Ok(best)
    }
}

fn is_split(labels: &[usize]) -> bool {
    labels.iter().any(|&label| label != labels[0])
}

/// Z-scores by column; a constant column becomes 0.
fn standardise(x: ArrayView2<f64>) -> Array2<f64> {
    let mut z = x.to_owned();
    for mut column in z.columns_mut() {
        let Some(mean) = column.mean() else { continue };
        let deviation = column.std(0.0);
        column.mapv_inplace(|v| if deviation > 0.0 { (v - mean) / deviation } else { 0.0 });
    }
    z
}

fn highest_cluster(z: ArrayView2<f64>, labels: &[usize]) -> Vec<usize> {
    if !is_split(labels) {
        return Vec::new();
    }
    let mut totals = vec![(0.0, 0.0); labels.iter().max().map_or(0, |last| last + 1)];
    for (&label, sum) in labels.iter().zip(z.sum_axis(Axis(1))) {
        totals[label] = (totals[label].0 + sum, totals[label].1 + 1.0);
    }
    let mean = |label: usize| -> f64 { totals[label].0 / totals[label].1 };
    let top = labels.iter().max_by(|&&a, &&b| mean(a).total_cmp(&mean(b)));
    (0..labels.len()).filter(|&row| Some(&labels[row]) == top).collect()
}
