//! The papers' comparisons of one setting at a time.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;
use tipoff_core::{Watch, stream, unwatched};

use super::intervals::mean;
use super::{EvaluateParams, Evaluation, Metric};
use crate::Error;
use crate::check::{require, require_at_least};
use crate::pipeline::{Dataset, PipelineParams};

/// A pipeline's metrics when it learns from some number of tasks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TaskCount {
    /// The tasks in each run.
    pub tasks: usize,
    /// Each run's tasks, by name, and how it did.
    pub runs: Vec<(Vec<String>, Evaluation)>,
}

impl TaskCount {
    /// The mean over the runs of [`Evaluation::task_mean`]. Metrics over pooled rows would rise
    /// with the tasks merely because their base rates differ.
    pub fn mean(&self, metric: Metric) -> Option<f64> {
        mean(self.runs.iter().filter_map(|(_, run)| run.task_mean(metric)))
    }
}

fn is_of(name: &str, window: &str) -> bool {
    name.strip_suffix(window).is_some_and(|stem| stem.ends_with(['_', ' ']))
}

impl Dataset {
    /// Whether [`EvaluateParams::window_study`] finds a feature for `window`.
    pub fn has_window(&self, window: &str) -> bool {
        self.frame.columns().any(|(name, _)| is_of(name, window))
    }

    /// The table without the features of `windows` other than `window`.
    #[must_use]
    pub fn for_window(&self, window: &str, windows: &[impl AsRef<str>]) -> Self {
        let is_other = |name: &str| windows.iter().any(|other| is_of(name, other.as_ref()));
        let mut data = self.clone();
        data.frame = data.frame.filter(|name| is_of(name, window) || !is_other(name));
        data
    }
}

impl EvaluateParams {
    /// Evaluates `pipeline` with each of `thresholds` as its [screening
    /// threshold](crate::prepare::ScreenParams::threshold): the multi-task paper's Table 5. It
    /// costs an evaluation each.
    ///
    /// # Errors
    /// As [`Self::evaluate`].
    pub fn screening_study(
        &self,
        pipeline: &PipelineParams,
        data: &Dataset,
        thresholds: &[f64],
    ) -> Result<Vec<Evaluation>, Error> {
        self.screening_study_with(pipeline, data, thresholds, unwatched)
    }

    /// [`Self::screening_study`], reporting the folds of each evaluation.
    ///
    /// # Errors
    /// As [`Self::screening_study`], and [`Error::Cancelled`].
    pub fn screening_study_with(
        &self,
        pipeline: &PipelineParams,
        data: &Dataset,
        thresholds: &[f64],
        watch: impl Watch,
    ) -> Result<Vec<Evaluation>, Error> {
        let screen = pipeline.screen.clone().unwrap_or_default();
        let with = |threshold| pipeline.clone().screen(Some(screen.clone().threshold(threshold)));
        thresholds
            .iter()
            .map(|&threshold| self.evaluate_with(&with(threshold), data, &watch))
            .collect()
    }

    /// Evaluates `pipeline` for each of `windows`, without the features of the others: the NSGA
    /// paper's Tables 5 to 11. A window is the last word of its features' names, such as `30` in
    /// `volatility_30`. It costs an evaluation each.
    ///
    /// # Errors
    /// [`Error::Param`] for a window that has no feature, and as [`Self::evaluate`].
    pub fn window_study(
        &self,
        pipeline: &PipelineParams,
        data: &Dataset,
        windows: &[impl AsRef<str>],
    ) -> Result<Vec<Evaluation>, Error> {
        self.window_study_with(pipeline, data, windows, unwatched)
    }

    /// [`Self::window_study`], reporting the folds of each evaluation.
    ///
    /// # Errors
    /// As [`Self::window_study`], and [`Error::Cancelled`].
    pub fn window_study_with(
        &self,
        pipeline: &PipelineParams,
        data: &Dataset,
        windows: &[impl AsRef<str>],
        watch: impl Watch,
    ) -> Result<Vec<Evaluation>, Error> {
        let each = || windows.iter().map(AsRef::as_ref);
        for window in each() {
            require(data.has_window(window), "windows", "endings of features' names", window)?;
        }
        each()
            .map(|window| self.evaluate_with(pipeline, &data.for_window(window, windows), &watch))
            .collect()
    }

    /// Evaluates `pipeline` on sets of two tasks, then three, up to all: the multi-task paper's
    /// Figure 4. Each size has up to `sets` different ones, drawn at random. Tasks that cannot be
    /// split into folds alone are left out. It costs up to `sets` evaluations a task.
    ///
    /// # Errors
    /// [`Error::Param`] unless `sets` is from 1 to 1,000, [`Error::TooFew`] without two usable
    /// tasks, and as [`Self::evaluate`].
    pub fn task_count_study(
        &self,
        pipeline: &PipelineParams,
        data: &Dataset,
        sets: usize,
    ) -> Result<Vec<TaskCount>, Error> {
        self.task_count_study_with(pipeline, data, sets, unwatched)
    }

    /// [`Self::task_count_study`], reporting the folds of each evaluation.
    ///
    /// # Errors
    /// As [`Self::task_count_study`], and [`Error::Cancelled`].
    pub fn task_count_study_with(
        &self,
        pipeline: &PipelineParams,
        data: &Dataset,
        sets: usize,
        watch: impl Watch,
    ) -> Result<Vec<TaskCount>, Error> {
        require((1..=1000).contains(&sets), "sets", "from 1 to 1,000", sets)?;
        data.validate()?;
        let mut tasks = data.rows_by_task();
        tasks.retain(|(_, rows)| {
            let own = data.select(rows);
            self.folds.split(&own.labels, own.groups.as_deref(), own.times.as_deref()).is_ok()
        });
        require_at_least("tasks with enough rows of both classes", 2, tasks.len())?;
        let quick = self.clone().metrics(self.metrics.clone().resamples(0));
        let study = |size: usize| {
            let (mut rng, mut chosen) = (stream(self.folds.seed, size as u64), BTreeSet::new());
            // Enough draws to meet every set, where there are no more than were asked for.
            for _ in 0..50 * sets {
                let mut order: Vec<usize> = (0..tasks.len()).collect();
                let set =
                    BTreeSet::from_iter(order.partial_shuffle(&mut rng, size).0.iter().copied());
                if chosen.len() < sets {
                    chosen.insert(set);
                }
            }
            let run = |set: BTreeSet<usize>| {
                let rows: Vec<usize> = set.iter().flat_map(|&t| &tasks[t].1).copied().collect();
                let mut evaluation = quick.evaluate_with(pipeline, &data.select(&rows), &watch)?;
                evaluation.scores.iter_mut().for_each(|score| score.row = rows[score.row]);
                Ok((set.iter().map(|&task| tasks[task].0.to_owned()).collect(), evaluation))
            };
            Ok(TaskCount {
                tasks: size,
                runs: chosen.into_iter().map(run).collect::<Result<_, Error>>()?,
            })
        };
        (2..=tasks.len()).map(study).collect()
    }
}
