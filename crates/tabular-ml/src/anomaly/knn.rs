use ndarray::{Array1, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};
use tipoff_cluster::{Metric, Neighbour};
use tipoff_core::{Watch, setters, unwatched};

use super::search::{Fitted, Search};
use crate::Error;
use crate::check::require;

/// How the distances to a row's neighbours become one score.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum KnnScore {
    /// The distance to the k-th neighbour.
    #[default]
    Largest,
    /// The mean distance to the k neighbours.
    Mean,
}

impl KnnScore {
    pub(super) fn of(self, neighbours: ArrayView1<Neighbour>) -> f64 {
        let distances = neighbours.iter().map(|neighbour| neighbour.distance);
        match self {
            Self::Largest => distances.fold(0.0, f64::max),
            Self::Mean => distances.sum::<f64>() / neighbours.len() as f64,
        }
    }
}

/// Settings of the k-nearest-neighbour score. The defaults are PyOD's.
///
/// ```
/// # use tabular_ml::{anomaly::KnnParams, ndarray::array};
/// let knn = KnnParams::default().neighbours(1).fit(array![[0.0], [1.0], [5.0]].view())?;
/// assert_eq!(knn.training_scores(), array![1.0, 1.0, 4.0]);
/// assert_eq!(knn.scores(array![[7.0]].view())?, array![2.0]);
/// # Ok::<(), tabular_ml::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct KnnParams {
    /// k, lowered to the number of other rows if there are fewer. Default 5.
    pub neighbours: usize,
    /// Default the largest distance.
    pub score: KnnScore,
    /// Default Euclidean.
    pub metric: Metric,
}

setters!(KnnParams { neighbours: usize, score: KnnScore, metric: Metric });

impl Default for KnnParams {
    fn default() -> Self {
        Self { neighbours: 5, score: KnnScore::Largest, metric: Metric::Euclidean }
    }
}

impl KnnParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] if `neighbours` is 0.
    pub fn validate(&self) -> Result<(), Error> {
        require(self.neighbours > 0, "neighbours", "at least 1", self.neighbours)
    }

    /// Keeps a copy of `x` and scores its rows. About O(n log n) in up to ten
    /// columns, and O(n² × columns) in more.
    ///
    /// # Errors
    /// Those of [`Self::validate`]; [`Error::TooFew`] without two rows and a column;
    /// [`Error::Value`] for an unusable cell; [`Error::Shape`] if precomputed
    /// distances are not square.
    pub fn fit(&self, x: ArrayView2<f64>) -> Result<Knn, Error> {
        self.fit_with(x, unwatched)
    }

    /// [`Self::fit`], reporting the rows searched.
    ///
    /// # Errors
    /// As [`Self::fit`], and [`Error::Cancelled`].
    pub fn fit_with(&self, x: ArrayView2<f64>, watch: impl Watch) -> Result<Knn, Error> {
        self.validate()?;
        let fitted = Fitted::new(self.clone(), x);
        let (search, found) = Search::fit(&fitted.rows, self.metric, self.neighbours, &watch)?;
        let training_scores = found.outer_iter().map(|row| self.score.of(row)).collect();
        Ok(Knn { fitted, search, training_scores })
    }
}

/// Scores rows by the distance to their nearest training rows.
///
/// It is stored as its settings and training rows, and loading fits it again.
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Fitted<KnnParams>")]
pub struct Knn {
    #[serde(flatten)]
    fitted: Fitted<KnnParams>,
    #[serde(skip_serializing)]
    search: Search,
    #[serde(skip_serializing)]
    training_scores: Array1<f64>,
}

impl TryFrom<Fitted<KnnParams>> for Knn {
    type Error = Error;

    fn try_from(stored: Fitted<KnnParams>) -> Result<Self, Error> {
        stored.params.fit(stored.rows.view())
    }
}

impl Knn {
    /// The score of each training row, which is not its own neighbour.
    pub fn training_scores(&self) -> ArrayView1<'_, f64> {
        self.training_scores.view()
    }

    /// The scores of new rows, at one search each.
    ///
    /// # Errors
    /// [`Error::Shape`] for another number of columns, and [`Error::Value`] for an unusable cell.
    pub fn scores(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        Ok(self
            .search
            .around(x, &unwatched)?
            .outer_iter()
            .map(|row| self.fitted.params.score.of(row))
            .collect())
    }
}
