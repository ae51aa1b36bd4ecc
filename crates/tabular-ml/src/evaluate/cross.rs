use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, unwatched};

use super::intervals::mean;
use super::metrics::Ranking;
use super::{Fold, FoldParams, Friedman, Metric, MetricParams, Metrics, Score, friedman};
use crate::Error;
use crate::cases::rows_by_key;
use crate::check::require;
use crate::pipeline::{Dataset, PipelineParams};

/// Folds in work at one time, which bounds the copies of the data.
const FOLDS_AT_ONCE: usize = 16;

/// Settings of an evaluation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EvaluateParams {
    /// How the rows are split.
    pub folds: FoldParams,
    /// How the scores are measured.
    pub metrics: MetricParams,
    /// A row is flagged above this probability, from 0 to 1. By default it is the share of
    /// positives in the fold's training rows, which on a balanced table is the papers' 0.5.
    pub threshold: Option<f64>,
}

setters!(EvaluateParams { folds: FoldParams, metrics: MetricParams, threshold: Option<f64> });

/// How a pipeline did on rows that it had not seen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// Every out-of-fold prediction, by repeat and then by row.
    pub scores: Vec<Score>,
    /// Over all scored rows.
    pub metrics: Metrics,
    /// The AUC within each fold of each repeat; `None` where it has one class.
    pub fold_aucs: Vec<Option<f64>>,
    /// Over each task's rows, in order of name. Empty without tasks.
    pub tasks: Vec<(String, Metrics)>,
}

impl Evaluation {
    /// The mean of the folds' own AUCs.
    pub fn mean_fold_auc(&self) -> Option<f64> {
        mean(self.fold_aucs.iter().flatten().copied())
    }

    /// The mean of `metric` over the tasks that define it: the multi-task paper's average.
    pub fn task_mean(&self, metric: Metric) -> Option<f64> {
        mean(self.tasks.iter().filter_map(|(_, metrics)| metrics.value(metric)))
    }

    /// Friedman's test of the AUCs in the first repeat's folds, for evaluations that shared their
    /// folds. Later repeats score the same rows again, so they add no trials. `None` without two
    /// evaluations and two folds that define an AUC.
    pub fn compare(evaluations: &[&Self]) -> Option<Friedman> {
        let first = evaluations.first()?.scores.iter().filter(|score| score.repeat == 0);
        let folds: std::collections::BTreeSet<_> = first.map(|score| score.fold).collect();
        let trial = |fold: usize| -> Option<Vec<f64>> {
            evaluations.iter().map(|evaluation| *evaluation.fold_aucs.get(fold)?).collect()
        };
        let trials: Vec<_> = (0..folds.len()).filter_map(trial).collect();
        let table = Array2::from_shape_vec((trials.len(), evaluations.len()), trials.concat());
        friedman(table.ok()?.view()).ok()
    }
}

impl EvaluateParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a setting outside the range that its field states.
    pub fn validate(&self) -> Result<(), Error> {
        self.folds.validate()?;
        let usable = self.threshold.is_none_or(|threshold| (0.0..=1.0).contains(&threshold));
        require(usable, "threshold", "from 0 to 1", self.threshold.unwrap_or_default())?;
        self.metrics.validate()
    }

    /// Fits the whole of `pipeline`, tuning included, on each fold's training rows, and scores the
    /// rest. It costs one fit a fold; folds run in parallel.
    ///
    /// # Errors
    /// Those of [`FoldParams::split`], [`PipelineParams::fit`] and [`MetricParams::measure`], and
    /// [`Error::Param`] for a threshold out of range.
    pub fn evaluate(&self, pipeline: &PipelineParams, data: &Dataset) -> Result<Evaluation, Error> {
        self.evaluate_with(pipeline, data, unwatched)
    }

    /// [`Self::evaluate`], reporting finished folds.
    ///
    /// # Errors
    /// As [`Self::evaluate`], and [`Error::Cancelled`].
    pub fn evaluate_with(
        &self,
        pipeline: &PipelineParams,
        data: &Dataset,
        watch: impl Watch,
    ) -> Result<Evaluation, Error> {
        self.run(pipeline, data, &watch)
    }

    fn run(
        &self,
        pipeline: &PipelineParams,
        data: &Dataset,
        watch: &dyn Watch,
    ) -> Result<Evaluation, Error> {
        self.validate()?;
        pipeline.validate()?;
        data.validate()?;
        let groups = data.groups.as_deref();
        let folds = self.folds.split(&data.labels, groups, data.times.as_deref())?;
        let stage = Stage::new("scoring folds", folds.len(), watch);
        let mut scores = Vec::new();
        for folds in folds.chunks(FOLDS_AT_ONCE) {
            let scored = folds.par_iter().map(|fold| self.score(pipeline, data, fold, &stage));
            // In order, so that the error does not depend on the threads.
            for scored in scored.collect::<Vec<_>>() {
                scores.extend(scored?);
            }
        }
        scores.sort_by_key(|score| (score.repeat, score.row));

        let by_fold = rows_by_key(scores.len(), |at| (scores[at].repeat, scores[at].fold));
        let auc =
            |fold: &Vec<usize>| Ranking::new(fold.iter().map(|&at| &scores[at])).value(Metric::Auc);
        let fold_aucs = by_fold.iter().map(auc).map(|auc| auc.is_finite().then_some(auc)).collect();
        let mut tasks = Vec::new();
        if let Some((_, task)) = &data.task {
            for own in rows_by_key(scores.len(), |at| task.codes()[scores[at].row]) {
                let own = crate::cases::pick(&scores, &own);
                let metrics = self.metrics.measure_with(&own, groups, stage.polling())?;
                tasks.push((task.text(own[0].row).to_owned(), metrics));
            }
        }
        let metrics = self.metrics.measure_with(&scores, groups, stage.polling())?;
        Ok(Evaluation { scores, metrics, fold_aucs, tasks })
    }

    fn score(
        &self,
        pipeline: &PipelineParams,
        data: &Dataset,
        fold: &Fold,
        stage: &Stage,
    ) -> Result<Vec<Score>, Error> {
        let fitted = pipeline.fit_with(&data.select(&fold.train), stage.polling())?;
        let probabilities = fitted.predict_rows(&data.select(&fold.test))?;
        let threshold = self.threshold.unwrap_or(fitted.base_rate());
        stage.advance(1)?;
        let score = |(&row, probability)| Score {
            row,
            repeat: fold.repeat,
            fold: fold.index,
            label: data.labels[row],
            probability,
            flagged: probability > threshold,
        };
        Ok(fold.test.iter().zip(probabilities).map(score).collect())
    }
}
