use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, concatenate};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, stream, unwatched};

use super::{Baseline, Shap, Unit};
use crate::cases::{require_tasks, rows_by_key};
use crate::check::{require, require_at_least, require_size};
use crate::{Classifier, Error};

const BATCH: usize = 256;

/// Settings for estimating the interventional Shapley values of any classifier's probability.
///
/// A sample is a background row and an order of the columns, which is walked in both directions.
/// All rows share the samples, so a row's values do not depend on the rows beside it, and they add
/// up exactly. The standard errors cover the choice of orders and of background rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SamplingParams {
    /// From 2 to 100,000. Default 64.
    pub samples: usize,
    /// Default 0.
    pub seed: u64,
}

setters!(SamplingParams { samples: usize, seed: u64 });

impl Default for SamplingParams {
    fn default() -> Self {
        Self { samples: 64, seed: 0 }
    }
}

impl SamplingParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a setting outside the range that its field states.
    pub fn validate(&self) -> Result<(), Error> {
        let samples = self.samples;
        require((2..=100_000).contains(&samples), "samples", "from 2 to 100,000", samples)
    }

    /// Explains the rows of `x`, each under its own task if `tasks` are given. It costs
    /// 2 × `samples` × columns predictions a row.
    ///
    /// # Errors
    /// [`Error::Param`] for `samples` out of range, [`Error::TooFew`] without a background row, and
    /// those of [`Classifier::task_probabilities`].
    pub fn explain(
        &self,
        model: &dyn Classifier,
        x: ArrayView2<f64>,
        tasks: Option<&[u32]>,
        background: ArrayView2<f64>,
    ) -> Result<Shap, Error> {
        self.explain_with(model, x, tasks, background, unwatched)
    }

    /// [`Self::explain`], reporting the samples taken.
    ///
    /// # Errors
    /// As [`Self::explain`], and [`Error::Cancelled`].
    pub fn explain_with(
        &self,
        model: &dyn Classifier,
        x: ArrayView2<f64>,
        tasks: Option<&[u32]>,
        background: ArrayView2<f64>,
        watch: impl Watch,
    ) -> Result<Shap, Error> {
        let owners: Vec<usize> = (0..model.columns()).collect();
        Game { model, owners: &owners, features: owners.len() }
            .sample(self, x, tasks, background, &watch)
    }
}

/// A model whose columns are revealed together when they have one owner.
pub(super) struct Game<'a> {
    pub model: &'a dyn Classifier,
    pub owners: &'a [usize],
    pub features: usize,
}

impl Game<'_> {
    pub fn sample(
        &self,
        params: &SamplingParams,
        x: ArrayView2<f64>,
        tasks: Option<&[u32]>,
        background: ArrayView2<f64>,
        watch: &dyn Watch,
    ) -> Result<Shap, Error> {
        params.validate()?;
        let SamplingParams { samples, seed } = *params;
        require_at_least("background rows", 1, background.nrows())?;
        require_size("background columns", x.ncols(), background.ncols())?;
        require_tasks(tasks, x.nrows())?;
        let outputs = self.predict(x, tasks)?;
        let mut drawn: Vec<usize> = (0..background.nrows()).collect();
        drawn.shuffle(&mut stream(seed, u64::MAX));
        let players = rows_by_key(self.owners.len(), |column| self.owners[column]);
        let stage = Stage::new("sampling explanations", x.nrows() * samples, watch);

        let explain = |(batch, x): (usize, ArrayView2<f64>)| {
            let rows = batch * BATCH..batch * BATCH + x.nrows();
            let tasks = tasks.map(|tasks| &tasks[rows.clone()]);
            let outputs = outputs.slice(ndarray::s![rows]);
            let mut means = Array2::<f64>::zeros((x.nrows(), self.features));
            let (mut squares, mut bases) = (means.clone(), Array1::<f64>::zeros(x.nrows()));
            for (sample, &source) in (0..samples).zip(drawn.iter().cycle()) {
                let mut order: Vec<&Vec<usize>> = players.iter().collect();
                order.shuffle(&mut stream(seed, sample as u64));
                let (mut mixed, mut credit) = (x.to_owned(), Array2::zeros(means.dim()));
                let mut before = outputs.to_owned();
                // Hiding the columns and then revealing them in one order gives opposite coalitions.
                for sign in [-0.5, 0.5] {
                    for columns in &order {
                        for &column in *columns {
                            match sign < 0.0 {
                                true => mixed.column_mut(column).fill(background[[source, column]]),
                                false => mixed.column_mut(column).assign(&x.column(column)),
                            }
                        }
                        let after = self.predict(mixed.view(), tasks)?;
                        let owner = self.owners[columns[0]];
                        credit.column_mut(owner).scaled_add(sign, &(&after - &before));
                        before = after;
                    }
                    if sign < 0.0 {
                        bases += &before;
                    }
                }
                Zip::from(&mut means).and(&mut squares).and(&credit).for_each(|mean, sum, &new| {
                    let step: f64 = new - *mean;
                    *mean += step / (sample + 1) as f64;
                    *sum += step * (new - *mean);
                });
                stage.advance(x.nrows())?;
            }
            Ok((means, squares, bases))
        };
        let batches: Vec<_> = x.axis_chunks_iter(Axis(0), BATCH).enumerate().collect();
        let parts: Vec<_> = batches.into_par_iter().map(explain).collect::<Result<_, Error>>()?;
        let join = |parts: Vec<ArrayView2<f64>>| {
            concatenate(Axis(0), &parts).unwrap_or_else(|_| Array2::zeros((0, self.features)))
        };
        let squares = join(parts.iter().map(|part| part.1.view()).collect());
        let count = samples as f64;
        Ok(Shap {
            values: join(parts.iter().map(|part| part.0.view()).collect()),
            std_errors: Some(squares.mapv_into(|sum| (sum / (count * (count - 1.0))).sqrt())),
            bases: parts.iter().flat_map(|part| &part.2).map(|sum| sum / count).collect(),
            outputs,
            unit: Unit::Probability,
            baseline: Baseline::Background(samples.min(drawn.len())),
        })
    }

    fn predict(&self, x: ArrayView2<f64>, tasks: Option<&[u32]>) -> Result<Array1<f64>, Error> {
        match tasks {
            Some(tasks) => self.model.task_probabilities(x, tasks),
            None => self.model.probabilities(x),
        }
    }
}
