use ndarray::ArrayView2;
use serde::Serialize;
use statrs::function::gamma::checked_gamma_ur;

use crate::Error;
use crate::check::{require_at_least, require_finite};

/// Friedman's test that several models rank alike.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Friedman {
    /// The chi-squared statistic, corrected for ties: the NSGA paper's F.
    pub statistic: f64,
    /// From the chi-squared distribution with one degree fewer than there are models. A small
    /// value says that some models differ, and not which.
    pub p_value: f64,
    /// Each model's mean rank; 1 is the highest score.
    pub mean_ranks: Vec<f64>,
}

/// Tests `scores`, with a row for each trial and a column for each model. O(trials × models²).
///
/// The test takes the trials to be independent. Folds of one table share training rows, so over
/// folds the p-value is too small.
///
/// # Errors
/// [`Error::TooFew`] without two rows and two columns, and [`Error::Value`] for a score that is
/// not finite.
pub fn friedman(scores: ArrayView2<f64>) -> Result<Friedman, Error> {
    require_at_least("trials", 2, scores.nrows())?;
    require_at_least("models", 2, scores.ncols())?;
    require_finite(scores)?;
    let (trials, models) = (scores.nrows() as f64, scores.ncols() as f64);
    let middle = (models + 1.0) / 2.0;
    let (mut sums, mut spread) = (vec![0.0; scores.ncols()], 0.0);
    for trial in scores.rows() {
        for (sum, score) in sums.iter_mut().zip(trial) {
            let ahead = |other: &f64| f64::from(other > score) + f64::from(other == score) / 2.0;
            let rank = 0.5 + trial.iter().map(ahead).sum::<f64>();
            *sum += rank;
            spread += (rank - middle).powi(2);
        }
    }
    let between: f64 = sums.iter().map(|sum| (sum - trials * middle).powi(2)).sum();
    let statistic = if spread > 0.0 { (models - 1.0) * between / spread } else { 0.0 };
    Ok(Friedman {
        statistic,
        // The function refuses a statistic of 0.
        p_value: checked_gamma_ur((models - 1.0) / 2.0, statistic / 2.0).unwrap_or(1.0),
        mean_ranks: sums.iter().map(|sum| sum / trials).collect(),
    })
}
