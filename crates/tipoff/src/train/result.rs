use insider_io::Sink;
use tabular_ml::evaluate::{Evaluation, Friedman, Metric, Metrics};
use tabular_ml::pipeline::{Pipeline, SEARCHED};
use tabular_ml::prepare::ScreenedFeature;
use tipoff_core::{Table, TableBuilder};

use super::{StudyResults, TrainParams, TrainingCases};
use crate::Error;

/// The files that [`Training::write`] stages.
pub const FILES: [&str; 9] = [
    "model.json",
    "metrics.csv",
    "scores.csv",
    "tasks.csv",
    "importance.csv",
    "front.csv",
    "studies.csv",
    "screening.csv",
    "window_importance.csv",
];

/// A model that was scored.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contender {
    /// Its preset's name, with `-stl` if it was fitted to each task alone.
    pub name: String,
    /// Its out-of-fold scores and their metrics.
    pub evaluation: Evaluation,
}

/// The result of a training run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Training {
    /// The settings.
    pub params: TrainParams,
    /// Every model, in the order asked for. There is at least one.
    pub contenders: Vec<Contender>,
    pub(super) best: usize,
    /// The [best](Self::best), fitted to all rows. It holds the importances and any Pareto front.
    pub model: Pipeline,
    /// Friedman's test of several models' AUCs over the folds.
    pub friedman: Option<Friedman>,
    /// With screening, what it found in all rows for the saved model.
    pub screening: Vec<ScreenedFeature>,
    /// The further comparisons.
    pub studies: StudyResults,
    /// Why some models were left out.
    pub notes: Vec<String>,
}

impl Training {
    /// The model with the highest AUC; the first of equals.
    pub fn best(&self) -> &Contender {
        &self.contenders[self.best]
    }

    /// A row for each model: every metric with its interval, and what may have flattered it.
    pub fn metrics_table<'a>(&'a self, cases: &'a TrainingCases) -> Table<'a> {
        let table = Table::over(&self.contenders).column("model", |model| model.name.as_str());
        let leaks: Vec<&str> = cases.leaks.iter().map(|leak| leak.column.as_str()).collect();
        with_metrics(table, |model| &model.evaluation.metrics)
            .column("mean_fold_auc", |model| model.evaluation.mean_fold_auc())
            .column("mean_task_auc", |model| model.evaluation.task_mean(Metric::Auc))
            .column("saved", |model| std::ptr::eq(model, self.best()))
            .column("grouped_by", |_| cases.grouped_by.join(", "))
            .column("not_grouped_by", |_| cases.ungrouped.join(", "))
            .column("likely_leaks", move |_| leaks.join(", "))
            .finish()
    }

    /// The Pareto front of the saved model's search, if it had one.
    pub fn front_table(&self) -> Table<'_> {
        let mut table = Table::over(self.model.tuned().map_or(&[][..], |tuned| &tuned.front))
            .column("recall", |point| point.recall)
            .column("specificity", |point| point.specificity)
            .column("chosen", |point| point.chosen);
        for (at, name) in SEARCHED.into_iter().enumerate() {
            table = table.column(name, move |point| point.settings[at]);
        }
        table.finish()
    }

    /// A row for each task and feature that was screened.
    pub fn screening_table(&self) -> Table<'_> {
        Table::over(&self.screening)
            .column("task", |row| &*row.task)
            .column("feature", |row| &*row.feature)
            .column("gain", |row| row.gain)
            .column("kept", |row| row.kept)
            .column("duplicate_of", |row| row.duplicate_of.as_ref().map(|better| &*better.0))
            .column("its_gain", |row| row.duplicate_of.as_ref().map(|better| better.1))
            .column("correlation", |row| row.duplicate_of.as_ref().map(|better| better.2))
            .column("in_model", |row| row.in_model)
            .finish()
    }

    /// A row for each model at each level of each study.
    pub fn studies_table(&self) -> Table<'_> {
        let mut table = Table::over(&self.studies.rows)
            .column("study", |row| row.study)
            .column("level", |row| row.level.as_str())
            .column("model", |row| row.model.as_str());
        for (at, metric) in Metric::ALL.into_iter().enumerate() {
            table = table.column(metric.name(), move |row| row.values[at]);
        }
        table.finish()
    }

    /// Stages the [`FILES`] in `out`; the caller publishes them. A table that does not apply has
    /// only its header, so that none is left from an earlier run.
    ///
    /// # Errors
    /// [`Error::Io`] if writing fails, or `out` refuses the files.
    pub fn write(&self, cases: &TrainingCases, out: &mut impl Sink) -> Result<(), Error> {
        out.claim("train", &FILES)?;
        let [model, metrics, scores, tasks, importance, front, studies, screening, by_window] =
            FILES;
        out.write(model, self.model.to_json())?;
        out.write_table(metrics, &self.metrics_table(cases))?;

        let named = self.contenders.iter().map(|model| (model.name.as_str(), &model.evaluation));
        let mut rows = Vec::new();
        for (name, run) in named.clone() {
            let first = rows.len();
            rows.extend(run.scores.iter().map(|score| (name, score)));
            rows[first..].sort_by_key(|(_, score)| (score.repeat, cases.lines.get(score.row)));
        }
        let table = Table::over(&rows)
            .column("model", |row| row.0)
            .column("line", |row| cases.lines.get(row.1.row).copied())
            .column("repeat", |row| row.1.repeat + 1)
            .column("fold", |row| row.1.fold + 1)
            .column("label", |row| row.1.label)
            .column("probability", |row| row.1.probability)
            .column("above_threshold", |row| row.1.flagged);
        out.write_table(scores, &table.finish())?;

        let rows: Vec<_> =
            named.flat_map(|(name, run)| run.tasks.iter().map(move |task| (name, task))).collect();
        let table =
            Table::over(&rows).column("model", |row| row.0).column("task", |row| row.1.0.as_str());
        out.write_table(tasks, &with_metrics(table, |row| &row.1.1).finish())?;

        let rows = self.model.input_importance().unwrap_or_default();
        let table =
            Table::over(&rows).column("feature", |row| row.0).column("gain_share", |row| row.1);
        out.write_table(importance, &table.finish())?;
        out.write_table(front, &self.front_table())?;
        out.write_table(screening, &self.screening_table())?;
        let windows = self.studies.window_importance.iter();
        let rows: Vec<_> =
            windows.flat_map(|own| own.shares.iter().map(move |share| (own, share))).collect();
        let table = Table::over(&rows)
            .column("window", |row| &*row.0.window)
            .column("model", |row| &*row.0.model)
            .column("feature", |row| &*row.1.0)
            .column("gain_share", |row| row.1.1);
        out.write_table(by_window, &table.finish())?;
        Ok(out.write_table(studies, &self.studies_table())?)
    }
}

fn with_metrics<'a, R: Sync>(
    mut table: TableBuilder<'a, R>,
    of: fn(&'a R) -> &'a Metrics,
) -> TableBuilder<'a, R> {
    for metric in Metric::ALL {
        let (name, interval) = (metric.name(), move |row| of(row).get(metric)?.interval);
        table = table
            .column(name, move |row| of(row).value(metric))
            .column(format!("{name}_low"), move |row| interval(row).map(|(low, _)| low))
            .column(format!("{name}_high"), move |row| interval(row).map(|(_, high)| high));
    }
    table
        .column("k", move |row| of(row).top)
        .column("rows", move |row| of(row).rows)
        .column("positives", move |row| of(row).positives)
}
