//! Explains a fitted pipeline by the columns that its user knows.

use ndarray::{Array1, Array2, Array3, Axis};
use rand::seq::index;
use serde::{Deserialize, Serialize};
use tipoff_core::{Watch, setters, stream, unwatched};

use super::sampling::Game;
use super::trees::interaction_cells;
use super::{Baseline, MAX_BACKGROUND, SamplingParams, Shap, TreeExplainer, Unit, linear};
use crate::cases::rows_by_key;
use crate::check::{require, require_at_least};
use crate::pipeline::{Model, Pipeline};
use crate::{Error, Frame};

/// How a pipeline is explained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ShapMethod {
    /// Exact values for a model of trees (path-dependent) or a logistic regression, and sampling
    /// for any other.
    #[default]
    Auto,
    /// Exact values of a model of trees or a logistic regression against background rows.
    Interventional,
    /// Sampled values of the probability, for any model.
    Sampling,
}

/// Settings for explaining a [`Pipeline`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ShapParams {
    /// Default [`ShapMethod::Auto`].
    pub method: ShapMethod,
    /// The background rows to draw. By default 100 for interventional values, which take up to
    /// [`MAX_BACKGROUND`], the default [`SamplingParams::samples`] for sampling, and all of them
    /// for a logistic regression under [`ShapMethod::Auto`].
    pub samples: Option<usize>,
    /// Default 0.
    pub seed: u64,
}

setters!(ShapParams { method: ShapMethod, samples: Option<usize>, seed: u64 });

/// Shapley values by named column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The columns that the model reads, in the order of the values. A column of categories is one.
    pub features: Vec<String>,
    /// The values, with their unit and base.
    pub shap: Shap,
    /// The pipeline's probability for each row; for a regression, its prediction.
    pub probabilities: Array1<f64>,
}

/// How much a model leans on one feature.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Importance {
    /// Its name.
    pub feature: String,
    /// Its place among the [features](Explanation::features).
    pub column: usize,
    /// The mean size of its values.
    pub mean_abs: f64,
}

impl Explanation {
    /// Every feature, the most important first; equals keep their order. Linear in the values.
    pub fn ranking(&self) -> Vec<Importance> {
        let importance = |(column, feature): (usize, &String)| {
            let mean_abs = self.shap.values.column(column).abs().mean().unwrap_or(0.0);
            Importance { feature: feature.clone(), column, mean_abs }
        };
        let mut ranking: Vec<_> = self.features.iter().enumerate().map(importance).collect();
        ranking.sort_by(|a, b| b.mean_abs.total_cmp(&a.mean_abs));
        ranking
    }
}

impl ShapParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for `samples` out of range.
    pub fn validate(&self) -> Result<(), Error> {
        match (self.method, self.samples) {
            (_, None) => Ok(()),
            (ShapMethod::Interventional, Some(samples)) => require(
                (1..=MAX_BACKGROUND).contains(&samples),
                "samples",
                "from 1 to 1,000",
                samples,
            ),
            (_, Some(samples)) => SamplingParams::default().samples(samples).validate(),
        }
    }

    /// Explains every row of `frame`, which is also where any background is drawn from. The cost
    /// is that of [`TreeExplainer::explain`] or [`SamplingParams::explain`].
    ///
    /// # Errors
    /// Those of [`Pipeline::predict`]; [`Error::TooFew`] without rows; [`Error::Param`] for
    /// `samples` out of range, for interventional values of a model that has no exact ones, or for
    /// sampled values of a regression.
    pub fn explain(&self, model: &Pipeline, frame: &Frame) -> Result<Explanation, Error> {
        self.explain_with(model, frame, frame, unwatched)
    }

    /// [`Self::explain`] against another `background`, reporting progress.
    ///
    /// # Errors
    /// As [`Self::explain`], and [`Error::Cancelled`].
    pub fn explain_with(
        &self,
        model: &Pipeline,
        frame: &Frame,
        background: &Frame,
        watch: impl Watch,
    ) -> Result<Explanation, Error> {
        let probabilities = model.predict(frame)?;
        let job = Job::new(self, model, frame, background)?;
        let shap = match job.is_exact() {
            true => job.exact(&watch)?,
            false => {
                let need = "exact for a regression, as sampling explains probabilities";
                require(model.regression().is_none(), "method", need, self.method)?;
                let sampling = SamplingParams { samples: job.samples, seed: self.seed };
                let game = Game { model, owners: &job.owners, features: job.features };
                let (x, tasks) = (job.x.view(), job.tasks.as_deref());
                game.sample(&sampling, x, tasks, job.background.view(), &watch)?
            }
        };
        let features = model.encoder().inputs().iter().map(|input| input.name.clone()).collect();
        Ok(Explanation { features, shap, probabilities })
    }

    /// [`TreeExplainer::interactions`] between the [features](Explanation::features).
    ///
    /// # Errors
    /// Those of [`Self::explain`] and [`TreeExplainer::interactions`], and [`Error::Param`] if
    /// the values would be sampled or the model has no trees.
    pub fn interactions(&self, model: &Pipeline, frame: &Frame) -> Result<Array3<f64>, Error> {
        self.interactions_with(model, frame, frame, unwatched)
    }

    /// [`Self::interactions`] against another `background`, reporting progress.
    ///
    /// # Errors
    /// As [`Self::interactions`], and [`Error::Cancelled`].
    pub fn interactions_with(
        &self,
        model: &Pipeline,
        frame: &Frame,
        background: &Frame,
        watch: impl Watch,
    ) -> Result<Array3<f64>, Error> {
        let job = Job::new(self, model, frame, background)?;
        let need = "asked of the exact values of a model of trees";
        require(job.is_exact() && !is_linear(model), "interactions", need, self.method)?;
        let mut all = interaction_cells(frame.rows(), job.features)?;
        for rows in job.rows_by_model() {
            let x = job.x.select(Axis(0), &rows);
            let explainer = job.explainer(model.model_of(job.task(rows[0])).0)?;
            let part = explainer.interactions_with(x.view(), &watch)?;
            for (&row, values) in rows.iter().zip(part.outer_iter()) {
                all.index_axis_mut(Axis(0), row).assign(&values);
            }
        }
        Ok(all)
    }
}

fn is_linear(model: &Pipeline) -> bool {
    matches!(model.model_of(None).0, Model::Logistic(_))
}

struct Job<'a> {
    method: ShapMethod,
    samples: usize,
    model: &'a Pipeline,
    x: Array2<f64>,
    tasks: Option<Vec<u32>>,
    background: Array2<f64>,
    owners: Vec<usize>,
    features: usize,
}

impl<'a> Job<'a> {
    fn new(
        params: &ShapParams,
        model: &'a Pipeline,
        frame: &Frame,
        background: &Frame,
    ) -> Result<Self, Error> {
        params.validate()?;
        let ShapParams { method, samples, seed } = *params;
        let (encoder, rows) = (model.encoder(), background.rows());
        require_at_least("rows", 1, frame.rows())?;
        require_at_least("background rows", usize::from(is_linear(model)), rows)?;
        let samples = match method {
            ShapMethod::Interventional => samples.unwrap_or(100),
            ShapMethod::Auto if is_linear(model) => samples.unwrap_or(rows),
            _ => samples.unwrap_or(SamplingParams::default().samples),
        };
        let drawn = index::sample(&mut stream(seed, 0), rows, samples.min(rows)).into_vec();
        Ok(Self {
            method,
            samples,
            model,
            x: encoder.encode(frame)?,
            tasks: model.tasks(frame)?,
            background: encoder.encode(&background.select(&drawn))?,
            owners: encoder.features().iter().map(|feature| feature.input).collect(),
            features: encoder.inputs().len(),
        })
    }

    fn is_exact(&self) -> bool {
        match self.method {
            ShapMethod::Auto => {
                matches!(
                    self.model.model_of(None).0,
                    Model::Booster(_) | Model::Forest(_) | Model::Logistic(_)
                )
            }
            method => method == ShapMethod::Interventional,
        }
    }

    fn task(&self, row: usize) -> Option<u32> {
        self.tasks.as_ref().map(|tasks| tasks[row])
    }

    fn rows_by_model(&self) -> Vec<Vec<usize>> {
        rows_by_key(self.x.nrows(), |row| self.task(row))
    }

    fn explainer(&self, model: &'a Model) -> Result<TreeExplainer<'a>, Error> {
        let explainer = match model {
            Model::Booster(booster) => TreeExplainer::from(booster),
            Model::Forest(forest) => TreeExplainer::from(forest),
            _ => {
                let need = "sampling for a model that is not made of trees";
                return Err(Error::Param { name: "method", need, got: "interventional".into() });
            }
        };
        let explainer = explainer.owned_by(&self.owners, self.features);
        match self.method {
            ShapMethod::Interventional => explainer.background(self.background.view()),
            _ => Ok(explainer),
        }
    }

    fn exact(&self, watch: &dyn Watch) -> Result<Shap, Error> {
        let rows = self.x.nrows();
        let mut all = Shap {
            values: Array2::zeros((rows, self.features)),
            std_errors: None,
            bases: Array1::zeros(rows),
            outputs: Array1::zeros(rows),
            unit: Unit::LogOdds,
            baseline: Baseline::Training,
        };
        for rows in self.rows_by_model() {
            let x = self.x.select(Axis(0), &rows);
            let (model, offset) = self.model.model_of(self.task(rows[0]));
            let part = match model {
                Model::Logistic(model) => linear::explain(
                    model,
                    x.view(),
                    self.background.view(),
                    &self.owners,
                    self.features,
                ),
                _ => self.explainer(model)?.explain_with(x.view(), watch)?,
            };
            let shift = if part.unit == Unit::LogOdds { offset } else { 0.0 };
            let is_uncorrected = shift != offset || all.unit == Unit::Votes;
            all.unit = if is_uncorrected { Unit::Votes } else { part.unit };
            all.baseline = part.baseline;
            for (at, &row) in rows.iter().enumerate() {
                all.values.row_mut(row).assign(&part.values.row(at));
                all.bases[row] = part.bases[at] + shift;
                all.outputs[row] = part.outputs[at] + shift;
            }
        }
        Ok(all)
    }
}
