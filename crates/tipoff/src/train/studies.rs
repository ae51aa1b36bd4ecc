//! The papers' comparisons of screening thresholds, numbers of tasks and window lengths.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use tabular_ml::evaluate::{Evaluation, Friedman, Metric, friedman};
use tabular_ml::pipeline::{Dataset, Preset};
use tipoff_core::{Watch, setters};

use super::TrainParams;
use super::run::Entrant;
use crate::error::{Error, require};

/// Which further comparisons to make. By default none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Studies {
    /// Screening thresholds at which to score every model: the multi-task paper's Table 5.
    pub thresholds: Vec<f64>,
    /// Score the multi-task network on up to this many sets of each number of tasks: that paper's
    /// Figure 4.
    pub task_sets: Option<usize>,
    /// Endings of feature names, such as `30` for `volatility_30`. Every model is scored for each,
    /// without the features of the others: the NSGA paper's Tables 5 to 11.
    pub windows: Vec<String>,
}

setters!(Studies { thresholds: Vec<f64>, task_sets: Option<usize>, windows: Vec<String> });

/// One model's out-of-fold metrics at one level of a study.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StudyRow {
    /// `screening`, `tasks` or `window`.
    pub study: &'static str,
    /// The threshold, the number of tasks, or the window.
    pub level: String,
    /// The model's name.
    pub model: String,
    /// Each of [`Metric::ALL`]. For the number of tasks they are means over tasks and sets.
    pub values: Vec<Option<f64>>,
}

/// One model's use of the features of one window: the NSGA paper's Figure 3.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WindowImportance {
    /// The window.
    pub window: String,
    /// The model's name.
    pub model: String,
    /// Each feature's share of the gain, highest first.
    pub shares: Vec<(String, f64)>,
}

/// What the studies found.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StudyResults {
    /// By study, and then by model.
    pub rows: Vec<StudyRow>,
    /// Friedman's test of the models' accuracies with each window as a trial, as in the NSGA paper.
    pub window_friedman: Option<Friedman>,
    /// For each window, those of `boost-nsga2` if it was scored, or else of the saved model if that
    /// has any.
    pub window_importance: Vec<WindowImportance>,
}

impl Studies {
    /// Refuses before any model is fitted.
    pub(super) fn check(&self, data: &Dataset) -> Result<(), Error> {
        let has_tasks = self.task_sets.is_none() || data.task.is_some();
        require(
            has_tasks,
            "Roles::task",
            "given to study the number of tasks",
            format_args!("none"),
        )?;
        self.windows.iter().try_for_each(|window| {
            let exists = data.has_window(window);
            require(exists, "Studies::windows", "the ending of some feature's name", window)
        })
    }
}

impl TrainParams {
    pub(super) fn study(
        &self,
        data: &Dataset,
        entrants: &[Entrant],
        best: usize,
        watch: &dyn Watch,
    ) -> Result<StudyResults, Error> {
        let Studies { thresholds, task_sets, windows } = &self.studies;
        let mut evaluator = self.evaluator();
        evaluator.metrics.resamples = 0;
        let row = |study, level: String, model: &str, run: &Evaluation| {
            let values = Metric::ALL.map(|metric| run.metrics.value(metric)).into();
            StudyRow { study, level, model: model.into(), values }
        };
        let mut rows = Vec::new();
        for (name, params) in entrants {
            let runs = evaluator.screening_study_with(params, data, thresholds, watch)?;
            rows.extend(
                thresholds
                    .iter()
                    .zip(&runs)
                    .map(|(at, run)| row("screening", at.to_string(), name, run)),
            );
        }
        if let Some(sets) = *task_sets {
            let model = Preset::Mtl.name();
            let own =
                entrants.iter().find(|(name, _)| name == model).map(|(_, params)| params.clone());
            let params = own.unwrap_or_else(|| self.plain_pipeline(Preset::Mtl, data.labels.len()));
            for size in evaluator.task_count_study_with(&params, data, sets, watch)? {
                let values = Metric::ALL.map(|metric| size.mean(metric)).into();
                rows.push(StudyRow {
                    study: "tasks",
                    level: size.tasks.to_string(),
                    model: model.into(),
                    values,
                });
            }
        }
        let mut accuracies = Array2::zeros((windows.len(), entrants.len()));
        for (model, (name, params)) in entrants.iter().enumerate() {
            let runs = evaluator.window_study_with(params, data, windows, watch)?;
            for (trial, (window, run)) in windows.iter().zip(runs).enumerate() {
                accuracies[[trial, model]] =
                    run.metrics.value(Metric::Accuracy).unwrap_or(f64::NAN);
                rows.push(row("window", window.clone(), name, &run));
            }
        }
        let tuned = entrants.iter().find(|entrant| entrant.0 == Preset::BoostNsga2.name());
        let ((model, params), mut window_importance) =
            (tuned.unwrap_or(&entrants[best]), Vec::new());
        for window in windows {
            let fitted = params.fit_with(&data.for_window(window, windows), watch)?;
            let Some(shares) = fitted.input_importance() else { break };
            let shares = shares.into_iter().map(|(name, share)| (name.into(), share)).collect();
            window_importance.push(WindowImportance {
                window: window.clone(),
                model: model.clone(),
                shares,
            });
        }
        Ok(StudyResults {
            rows,
            window_friedman: friedman(accuracies.view()).ok(),
            window_importance,
        })
    }
}
