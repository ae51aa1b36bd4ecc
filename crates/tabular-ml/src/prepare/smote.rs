use ndarray::{Array2, ArrayView1, Axis};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use serde::{Deserialize, Serialize};
use tipoff_cluster::{Metric, NeighbourIndex};
use tipoff_core::{Watch, setters, stream, unwatched};

use crate::cases::{count_positive, require_present_or_missing};
use crate::check::require;
use crate::{Cases, Error};

/// Settings of Chawla, Bowyer, Hall and Kegelmeyer's SMOTE.
///
/// A new row lies on the line from a row of the rarer class to one of its nearest neighbours of
/// that class and task, by z-scores. Columns of only 0 and 1, and cells that either row lacks,
/// are copied from the first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SmoteParams {
    /// At least 1. Default 5.
    pub neighbours: usize,
    /// Rows of the rarer class for each of the other afterwards, above 0 and at most 1. Default 1.
    pub ratio: f64,
    /// Default 0.
    pub seed: u64,
}

setters!(SmoteParams { neighbours: usize, ratio: f64, seed: u64 });

impl Default for SmoteParams {
    fn default() -> Self {
        Self { neighbours: 5, ratio: 1.0, seed: 0 }
    }
}

/// The given rows, followed by synthetic ones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Oversampled {
    /// The cells.
    pub x: Array2<f64>,
    /// The given row that each row is, or starts from. It has that row's label, task and group.
    pub sources: Vec<usize>,
    /// Adding this to the log-odds of a model fitted on these rows restores the true base rate.
    pub offset: f64,
}

impl SmoteParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a setting outside the range that its field states.
    pub fn validate(&self) -> Result<(), Error> {
        require(self.neighbours > 0, "neighbours", "at least 1", 0)?;
        require(self.ratio > 0.0 && self.ratio <= 1.0, "ratio", "above 0 and at most 1", self.ratio)
    }

    /// Oversamples training rows; never give it rows that will be scored. O(rare rows² × columns).
    ///
    /// # Errors
    /// As [`Learner::fit`](crate::Learner::fit).
    pub fn resample(&self, cases: Cases) -> Result<Oversampled, Error> {
        self.resample_with(cases, unwatched)
    }

    /// [`Self::resample`], reporting the search for neighbours.
    ///
    /// # Errors
    /// As [`Self::resample`], and [`Error::Cancelled`].
    pub fn resample_with(&self, cases: Cases, watch: impl Watch) -> Result<Oversampled, Error> {
        self.validate()?;
        cases.validate()?;
        let Cases { x, labels, .. } = cases;
        require_present_or_missing(x)?;
        let positives = count_positive(labels);
        let rare = 2 * positives <= labels.len();
        let scarce = positives.min(labels.len() - positives);
        let wanted = ((self.ratio * (labels.len() - scarce) as f64).round() as usize).max(scarce);

        let mut scaled = x.to_owned();
        scaled.columns_mut().into_iter().for_each(|mut column| {
            let (mean, deviation) = moments(column.view());
            column.mapv_inplace(|v| {
                Some((v - mean) / deviation).filter(|z| z.is_finite()).unwrap_or(0.0)
            });
        });
        let mut origins = Vec::new();
        for mut rows in cases.rows_by_task() {
            rows.retain(|&row| labels[row] == rare);
            if rows.is_empty() {
                continue;
            }
            let points = scaled.select(Axis(0), &rows);
            let index = NeighbourIndex::new(points.view(), Metric::Euclidean)?;
            let found = index.nearest_each_with(
                points.view(),
                self.neighbours.saturating_add(1),
                &watch,
            )?;
            for (&row, near) in rows.iter().zip(found.outer_iter()) {
                let others = near.iter().map(|near| rows[near.index]).filter(|&other| other != row);
                origins.push((row, others.take(self.neighbours).collect::<Vec<_>>()));
            }
        }

        let mut rng = stream(self.seed, 0);
        origins.shuffle(&mut rng);
        let plan = origins.iter().cycle().take(wanted - scarce);
        let sources: Vec<usize> =
            (0..labels.len()).chain(plan.clone().map(|(row, _)| *row)).collect();
        let is_flag = x
            .map_axis(Axis(0), |column| column.iter().all(|&v| v == 0.0 || v == 1.0 || v.is_nan()));
        let mut all = x.select(Axis(0), &sources);
        for (mut new, (row, neighbours)) in all.rows_mut().into_iter().skip(labels.len()).zip(plan)
        {
            let (other, share) = (*neighbours.choose(&mut rng).unwrap_or(row), rng.random::<f64>());
            for ((cell, end), is_flag) in new.iter_mut().zip(x.row(other)).zip(&is_flag) {
                if !is_flag && !end.is_nan() {
                    *cell += share * (end - *cell);
                }
            }
        }
        let growth = (wanted as f64 / scarce as f64).ln();
        Ok(Oversampled { x: all, sources, offset: if rare { -growth } else { growth } })
    }
}

fn moments(column: ArrayView1<f64>) -> (f64, f64) {
    let present: ndarray::Array1<f64> = column.iter().copied().filter(|v| !v.is_nan()).collect();
    present.mean().map_or((0.0, 1.0), |mean| (mean, present.std(0.0)))
}
