//! The eight methods that Goel, Hansen and Kanniainen compare Algorithm 1 with.
//!
//! They all name somebody in pure noise. Their picks are candidates, never flags.

#[cfg(feature = "screen")]
mod screened;

use std::cell::OnceCell;

use ndarray::{ArrayView1, ArrayView2, Axis};
#[cfg(feature = "screen")]
pub use screened::{MethodProfile, RivalComparison};
use serde::{Deserialize, Serialize};
use tabular_ml::Kernel;
use tabular_ml::anomaly::{
    Clustering, IsolationForestParams, KnnParams, Lof, LofParams, OneClassSvmParams,
    TopClusterParams, above_percentile,
};
use tipoff_core::Watch;

use crate::error::{Error, require};

/// The most agents, or investor-company pairs, in one run of a rival. Most cost their square.
pub const MAX_ROWS: usize = 20_000;

/// A rival of Algorithm 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Rival {
    /// The highest of three k-means clusters of (F1, F2), from a random start.
    #[serde(rename = "kmeans")]
    KMeans,
    /// The same from a k-means++ start.
    #[serde(rename = "kmeans++")]
    KMeansPlusPlus,
    /// The highest of three clusters by Ward's linkage.
    #[serde(rename = "ward")]
    Ward,
    /// The highest cluster of DBSCAN tuned by silhouette.
    #[serde(rename = "dbscan")]
    Dbscan,
    /// Those whose announcement returns fall outside a one-class SVM trained on quiet ones.
    #[serde(rename = "ocsvm")]
    OneClassSvm,
    /// The top k-nearest-neighbour scores of the return vectors.
    #[serde(rename = "knn")]
    Knn,
    /// Their top local outlier factors.
    #[serde(rename = "lof")]
    Lof,
    /// Their top isolation forest scores.
    #[serde(rename = "iforest")]
    IsolationForest,
}

impl Rival {
    /// All eight, in the order of the paper's Table 5.
    pub const ALL: [Self; 8] = [
        Self::KMeans,
        Self::KMeansPlusPlus,
        Self::Ward,
        Self::Dbscan,
        Self::OneClassSvm,
        Self::Knn,
        Self::Lof,
        Self::IsolationForest,
    ];

    /// Its name in files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::KMeans => "kmeans",
            Self::KMeansPlusPlus => "kmeans++",
            Self::Ward => "ward",
            Self::Dbscan => "dbscan",
            Self::OneClassSvm => "ocsvm",
            Self::Knn => "knn",
            Self::Lof => "lof",
            Self::IsolationForest => "iforest",
        }
    }

    /// How it clusters (F1, F2); `None` if it reads the returns instead.
    pub fn clustering(self) -> Option<Clustering> {
        match self {
            Self::KMeans => Some(Clustering::KMeans),
            Self::KMeansPlusPlus => Some(Clustering::KMeansPlusPlus),
            Self::Ward => Some(Clustering::Ward),
            Self::Dbscan => Some(Clustering::Dbscan),
            Self::OneClassSvm | Self::Knn | Self::Lof | Self::IsolationForest => None,
        }
    }
}

impl std::str::FromStr for Rival {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown = || Error::Param { name: "rival", need: "one of the eight", got: name.into() };
        Self::ALL.into_iter().find(|rival| rival.name() == name).ok_or_else(unknown)
    }
}

/// Settings of the rivals. The defaults are the paper's where it gives any, and
/// otherwise each method's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RivalParams {
    /// For the four that cluster; each sets its own `clustering`. The run's seed is added to `seed`.
    pub clusters: TopClusterParams,
    /// Default the sigmoid kernel.
    pub svm: OneClassSvmParams,
    /// The neighbour score.
    pub knn: KnnParams,
    /// The local outlier factor.
    pub lof: LofParams,
    /// The isolation forest. The run's seed is added to `seed`.
    pub forest: IsolationForestParams,
    /// The last three name those above this percentile of their score. Default 88.
    pub percentile: f64,
}

tipoff_core::setters!(RivalParams {
    clusters: TopClusterParams,
    svm: OneClassSvmParams,
    knn: KnnParams,
    lof: LofParams,
    forest: IsolationForestParams,
    percentile: f64,
});

impl Default for RivalParams {
    fn default() -> Self {
        Self {
            clusters: TopClusterParams::default(),
            svm: OneClassSvmParams::default().kernel(Kernel::Sigmoid { offset: 0.0 }),
            knn: KnnParams::default(),
            lof: LofParams::default(),
            forest: IsolationForestParams::default(),
            percentile: 88.0,
        }
    }
}

/// What the rivals read, one trader a row.
#[derive(Clone, Copy)]
pub(crate) struct Features<'a> {
    /// F1 and F2. A row that lacks either is not clustered.
    pub lenses: ArrayView2<'a, f64>,
    pub returns: ArrayView2<'a, f64>,
    /// The two periods, in like columns.
    pub announcement: ArrayView2<'a, f64>,
    pub quiet: ArrayView2<'a, f64>,
    /// Starts empty; two rivals share its neighbour search.
    pub lof: &'a OnceCell<Lof>,
}

pub(crate) fn require_rows(rows: usize) -> Result<(), Error> {
    require(rows <= MAX_ROWS, "traders", "at most 20000 for a rival of Algorithm 1", rows)
}

impl RivalParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Ml`] for a setting out of range.
    pub fn validate(&self) -> Result<(), Error> {
        self.clusters.validate()?;
        self.svm.validate()?;
        self.knn.validate()?;
        self.lof.validate()?;
        self.forest.validate()?;
        above_percentile(ArrayView1::from(&[]), self.percentile)?;
        Ok(())
    }

    /// The rows that `rival` names, ascending.
    pub(crate) fn select(
        &self,
        rival: Rival,
        features: Features,
        seed: u64,
        watch: &dyn Watch,
    ) -> Result<Vec<usize>, tabular_ml::Error> {
        let Features { lenses, returns, announcement, quiet, lof } = features;
        if let Some(clustering) = rival.clustering() {
            let is_defined = |&row: &usize| lenses.row(row).iter().all(|value| value.is_finite());
            let rows: Vec<usize> = (0..lenses.nrows()).filter(is_defined).collect();
            let seed = self.clusters.seed.wrapping_add(seed);
            let params = self.clusters.clone().clustering(clustering).seed(seed);
            let top = params.fit_with(lenses.select(Axis(0), &rows).view(), watch)?;
            return Ok(top.members.into_iter().map(|member| rows[member]).collect());
        }
        let top = |scores: ArrayView1<f64>| above_percentile(scores, self.percentile);
        let fitted_lof = || match lof.get() {
            Some(fitted) => Ok(fitted),
            None => self.lof.fit_with(returns, watch).map(|fitted| lof.get_or_init(|| fitted)),
        };
        match rival {
            _ if returns.nrows() < 2 => Ok(Vec::new()),
            Rival::OneClassSvm => self.svm.fit_with(quiet, watch)?.outliers(announcement),
            Rival::Knn => match fitted_lof()?.knn_scores(&self.knn) {
                Some(scores) => top(scores.view()),
                None => top(self.knn.fit_with(returns, watch)?.training_scores()),
            },
            Rival::Lof => top(fitted_lof()?.training_scores()),
            _ => {
                let forest = self.forest.clone().seed(self.forest.seed.wrapping_add(seed));
                top(forest.fit_with(returns, watch)?.scores(returns)?.view())
            }
        }
    }
}
