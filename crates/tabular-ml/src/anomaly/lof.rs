use ndarray::{Array1, ArrayView1, ArrayView2, s};
use serde::{Deserialize, Serialize};
use tipoff_cluster::{Metric, Neighbour};
use tipoff_core::{Watch, setters, unwatched};

use super::KnnParams;
use super::search::{Fitted, Neighbourhoods, Search};
use crate::Error;
use crate::check::require;

/// Keeps the density of repeated rows finite, as in scikit-learn.
const LEAST_REACH: f64 = 1e-10;

/// Settings of the local outlier factor. The defaults, and the scores, are scikit-learn's.
///
/// A row as dense as its neighbours scores about 1. Of neighbours at one
/// distance the earlier rows count. A row beside more than k copies of one
/// other row gets a huge score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LofParams {
    /// k, lowered to the number of other rows if there are fewer. Default 20.
    pub neighbours: usize,
    /// Default Euclidean.
    pub metric: Metric,
}

setters!(LofParams { neighbours: usize, metric: Metric });

impl Default for LofParams {
    fn default() -> Self {
        Self { neighbours: 20, metric: Metric::Euclidean }
    }
}

impl LofParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] if `neighbours` is 0.
    pub fn validate(&self) -> Result<(), Error> {
        require(self.neighbours > 0, "neighbours", "at least 1", self.neighbours)
    }

    /// Keeps a copy of `x` and scores its rows, at the cost of [`KnnParams::fit`].
    ///
    /// # Errors
    /// As [`KnnParams::fit`].
    pub fn fit(&self, x: ArrayView2<f64>) -> Result<Lof, Error> {
        self.fit_with(x, unwatched)
    }

    /// [`Self::fit`], reporting the rows searched.
    ///
    /// # Errors
    /// As [`Self::fit`], and [`Error::Cancelled`].
    pub fn fit_with(&self, x: ArrayView2<f64>, watch: impl Watch) -> Result<Lof, Error> {
        self.validate()?;
        let fitted = Fitted::new(self.clone(), x);
        let (search, found) = Search::fit(&fitted.rows, self.metric, self.neighbours, &watch)?;
        let radii: Vec<f64> = found.outer_iter().map(|row| row[row.len() - 1].distance).collect();
        let densities = found.outer_iter().map(|row| density(row, &radii)).collect();
        let training_scores = Array1::zeros(0);
        let mut lof = Lof { fitted, search, found, radii, densities, training_scores };
        lof.training_scores = lof.found.outer_iter().map(|row| lof.factor(row)).collect();
        Ok(lof)
    }
}

/// Scores rows by how much denser their neighbours' surroundings are than their own.
///
/// It is stored as its settings and training rows, and loading fits it again.
#[derive(Debug, Serialize, Deserialize)]
#[serde(try_from = "Fitted<LofParams>")]
pub struct Lof {
    #[serde(flatten)]
    fitted: Fitted<LofParams>,
    #[serde(skip_serializing)]
    search: Search,
    #[serde(skip_serializing)]
    found: Neighbourhoods,
    /// Each training row's distance to its k-th neighbour.
    #[serde(skip_serializing)]
    radii: Vec<f64>,
    #[serde(skip_serializing)]
    densities: Vec<f64>,
    #[serde(skip_serializing)]
    training_scores: Array1<f64>,
}

impl TryFrom<Fitted<LofParams>> for Lof {
    type Error = Error;

    fn try_from(stored: Fitted<LofParams>) -> Result<Self, Error> {
        stored.params.fit(stored.rows.view())
    }
}

impl Lof {
    /// The factor of each training row, which is not its own neighbour.
    pub fn training_scores(&self) -> ArrayView1<'_, f64> {
        self.training_scores.view()
    }

    /// The training scores that `knn` would give, without a second search. `None`
    /// if it has another metric, no neighbour or more than this model. O(n × k).
    pub fn knn_scores(&self, knn: &KnnParams) -> Option<Array1<f64>> {
        let is_covered = knn.metric == self.fitted.params.metric
            && (1..=self.fitted.params.neighbours).contains(&knn.neighbours);
        let score = |row: ArrayView1<Neighbour>| {
            knn.score.of(row.slice(s![..knn.neighbours.min(row.len())]))
        };
        is_covered.then(|| self.found.outer_iter().map(score).collect())
    }

    /// The factors of new rows, at one search each.
    ///
    /// # Errors
    /// [`Error::Shape`] for another number of columns, and [`Error::Value`] for an unusable cell.
    pub fn scores(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        Ok(self.search.around(x, &unwatched)?.outer_iter().map(|row| self.factor(row)).collect())
    }

    fn factor(&self, neighbours: ArrayView1<Neighbour>) -> f64 {
        let theirs: f64 = neighbours.iter().map(|other| self.densities[other.index]).sum();
        theirs / neighbours.len() as f64 / density(neighbours, &self.radii)
    }
}

fn density(neighbours: ArrayView1<Neighbour>, radii: &[f64]) -> f64 {
    let reach: f64 = neighbours.iter().map(|other| other.distance.max(radii[other.index])).sum();
    (reach / neighbours.len() as f64 + LEAST_REACH).recip()
}
