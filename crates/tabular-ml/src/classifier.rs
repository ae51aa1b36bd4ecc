use ndarray::{Array1, ArrayView2};
use tipoff_core::{Watch, unwatched};

use crate::{Cases, Error};

/// Settings that can be fitted to labelled cases.
pub trait Learner: Sync {
    /// What fitting gives.
    type Model: Classifier;

    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`], naming the first setting outside the range in its documentation.
    fn validate(&self) -> Result<(), Error>;

    /// Fits a model. Each learner's page gives its cost.
    ///
    /// # Errors
    /// Those of [`validate`](Self::validate); [`Error::Shape`] if the parts of `cases` differ in
    /// length; [`Error::TooFew`] without two rows and a column; [`Error::OneClass`];
    /// [`Error::Value`] for an unusable cell; [`Error::Limit`] past the learner's limit.
    fn fit(&self, cases: Cases) -> Result<Self::Model, Error> {
        self.fit_with(cases, unwatched)
    }

    /// [`fit`](Self::fit), reporting progress.
    ///
    /// # Errors
    /// As [`fit`](Self::fit), and [`Error::Cancelled`].
    fn fit_with(&self, cases: Cases, watch: impl Watch) -> Result<Self::Model, Error>;
}

/// A fitted model that gives each row its probability of being positive.
pub trait Classifier: Send + Sync {
    /// The number of columns that it was fitted on.
    fn columns(&self) -> usize;

    /// One probability a row, for rows whose task is not known. Linear in the rows and in the
    /// size of the model.
    ///
    /// # Errors
    /// [`Error::Shape`] for the wrong number of columns, and [`Error::Value`] for an unusable cell.
    fn probabilities(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error>;

    /// [`probabilities`](Self::probabilities) for rows of known tasks. A model that pools its
    /// tasks gives the same answer for all of them.
    ///
    /// # Errors
    /// As [`probabilities`](Self::probabilities), and [`Error::Shape`] without one task a row.
    fn task_probabilities(&self, x: ArrayView2<f64>, tasks: &[u32]) -> Result<Array1<f64>, Error> {
        crate::cases::require_tasks(Some(tasks), x.nrows())?;
        self.probabilities(x)
    }

    /// Each column's share of the gain of all splits, for a model made of trees.
    fn importance(&self) -> Option<Array1<f64>> {
        None
    }
}

#[inline]
pub(crate) fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

pub(crate) fn log_odds(probability: f64) -> f64 {
    (probability / (1.0 - probability)).ln()
}

/// The cross-entropy of a `target` from 0 to 1, without overflow.
#[inline]
pub(crate) fn cross_entropy(log_odds: f64, target: f64) -> f64 {
    log_odds.max(0.0) - log_odds * target + (-log_odds.abs()).exp().ln_1p()
}
