use tipoff::Table;
use tipoff::ml::Column;
use tipoff::ml::audit::Exclusion;
use tipoff::ml::evaluate::{Evaluation, Friedman, Metric};
use tipoff::train::{Training, TrainingCases};

use crate::words::{count, number, percent, some_of, whole};
use crate::{Page, PageTable, Section, train_figures};

const MOST_ROWS: usize = 200;

/// Puts a training run into words.
#[derive(Clone, Copy, Debug)]
pub struct TrainReport<'a> {
    training: &'a Training,
    cases: &'a TrainingCases,
}

impl<'a> TrainReport<'a> {
    /// The report of a run on these cases.
    pub fn new(training: &'a Training, cases: &'a TrainingCases) -> Self {
        Self { training, cases }
    }

    /// What a terminal should show.
    pub fn summary(&self) -> Page {
        Page::new("", [self.warnings(), self.data(), self.scores()])
    }

    /// The whole report. O(rows log rows) for each model's curves.
    pub fn page(&self) -> Page {
        let first = [self.warnings(), self.scores(), self.decisions(), self.data()];
        let rest = [self.tasks(), self.screening(), self.saved_model(), self.studies()];
        Page::new("Training report", first.into_iter().chain(rest))
    }

    fn best(&self) -> &Evaluation {
        &self.training.best().evaluation
    }

    fn warnings(&self) -> Section {
        let mut section = Section::new("Warnings");
        for leak in &self.cases.leaks {
            section.say(format!(
                "“{}” is a likely leak: alone it has an AUC of {}. If it is not known before a case \
                 is decided, the scores mean nothing until it is left out with Roles::drop.",
                leak.column,
                number(leak.auc)
            ));
        }
        if !self.cases.ungrouped.is_empty() {
            section.say(format!(
                "Rows that share a value of {} are on both sides of the folds. If that is a repeated \
                 identifier, the scores may be inflated; Roles::group chooses the column to keep whole.",
                quoted(&self.cases.ungrouped)
            ));
        }
        let auc = self.best().metrics.get(Metric::Auc);
        if auc.is_none_or(|auc| auc.interval.is_some_and(|(low, _)| low <= 0.5)) {
            section.say(
                "No model is shown to be better than chance. Do not act on its probabilities.",
            );
        }
        section
    }

    fn data(&self) -> Section {
        let TrainingCases { data, excluded, grouped_by, notes, .. } = self.cases;
        let (rows, positives) =
            (data.labels.len(), data.labels.iter().filter(|&&label| label).count());
        let is_text = |(_, cells): &(&str, &Column)| matches!(cells, Column::Categories(_));
        let mut section = Section::new("Data");
        section.say(format!(
            "{}, of which {} ({}) are suspicious, with {}.",
            count(rows, "row"),
            whole(positives),
            percent(positives as f64 / rows as f64),
            count(data.frame.columns().len(), "feature")
        ));
        let categorical: Vec<&str> =
            data.frame.columns().filter(is_text).map(|(name, _)| name).collect();
        if !categorical.is_empty() {
            section.say(format!("Read as categories: {}.", quoted(&categorical)));
        }
        for (reason, what) in [
            (Exclusion::Identifier, "identifiers"),
            (Exclusion::Date, "dates"),
            (Exclusion::Constant, "constant"),
        ] {
            let names: Vec<_> = excluded
                .iter()
                .filter(|(_, own)| *own == reason)
                .map(|(name, _)| format!("“{name}”"))
                .collect();
            if !names.is_empty() {
                section.say(format!(
                    "Left out as {what}, unless named with Roles::keep: {}.",
                    names.join(", ")
                ));
            }
        }
        section.say(match data.groups.as_ref().map(std::collections::BTreeSet::from_iter) {
            Some(groups) => format!(
                "Rows that share a value of {} stay on one side of every fold, in {}.",
                quoted(grouped_by),
                count(groups.len(), "group")
            ),
            None => "Each row is taken as a separate case. If people or firms recur, name them with Roles::group.".into(),
        });
        notes
            .iter()
            .chain(&self.training.notes)
            .for_each(|note| _ = section.say(format!("Note: {note}.")));
        section
    }

    fn scores(&self) -> Section {
        let Training { params, contenders, friedman, .. } = self.training;
        let (best, repeats) = (self.best(), params.evaluate.folds.repeats);
        let mut section = Section::new("Scores out of fold");
        section.say(format!(
            "{} of {} were scored by models that never saw them, in {}{}{}. An AUC of 0.5 is chance; \
             low and high bound its 95% interval.",
            whole(best.metrics.rows),
            count(self.cases.lines.len(), "row"),
            count(best.fold_aucs.len() / repeats, "fold"),
            if repeats > 1 { format!(", {repeats} times over") } else { String::new() },
            if self.cases.data.times.is_some() { ", each from earlier rows only" } else { "" },
        ));
        section.show(self.metrics(&[
            "auc",
            "auc_low",
            "auc_high",
            "average_precision",
            "precision_at_k",
            "k",
        ]));
        if contenders.len() > 1 {
            section.say(format!(
                "“{}” has the highest AUC and is saved. The best of {} is partly lucky, so expect a \
                 little less of it on new cases.",
                self.training.best().name,
                contenders.len()
            ));
        }
        train_figures::curves(self.training, &mut section);
        if let Some(test) = friedman {
            section
                .say(format!("Over the folds' AUCs, {}", friedman_words(test, "folds share rows")));
        }
        section
    }

    fn metrics(&self, names: &[&str]) -> PageTable {
        let table = self.training.metrics_table(self.cases);
        PageTable::pick(&table, &[&["model"], names].concat(), 0..table.len(), MOST_ROWS)
    }

    fn decisions(&self) -> Section {
        let threshold = self.training.params.evaluate.threshold;
        let mut section = Section::new("If a line is drawn");
        section.say(format!(
            "These count a row as suspicious when its probability is above {}. Precision is the \
             share of such rows that really are; the rest would be falsely accused. A probability \
             is a lead, not proof. Intervals are in metrics.csv.",
            threshold.map_or("the share of suspicious rows in training".into(), number)
        ));
        let names: Vec<&str> = Metric::ALL[3..].iter().map(|metric| metric.name()).collect();
        section.show(self.metrics(&names));
        section
    }

    fn tasks(&self) -> Section {
        let mut section = Section::new("By task");
        let tasks = &self.best().tasks;
        // The last row is the mean.
        let rows: Vec<usize> = (0..=tasks.len()).collect();
        for (metric, name) in train_figures::MAIN_METRICS.into_iter().filter(|_| !tasks.is_empty())
        {
            let mut table = Table::over(&rows)
                .column("task", |&at| match tasks.get(at) {
                    None => "mean over tasks",
                    Some((name, _)) if name.is_empty() => "(blank)",
                    Some((name, _)) => name.as_str(),
                })
                .column("suspicious", |&at| tasks.get(at).map(|task| task.1.positives));
            for model in &self.training.contenders {
                let run = &model.evaluation;
                let value = move |&at: &usize| {
                    run.tasks.get(at).map_or(run.task_mean(metric), |t| t.1.value(metric))
                };
                table = table.column(&model.name, value);
            }
            section.say(format!("{name} within each task:")).show(PageTable::new(&table.finish()));
        }
        section
    }

    fn screening(&self) -> Section {
        let (rows, mut section) = (&self.training.screening, Section::new("Screening"));
        if rows.is_empty() {
            return section;
        }
        section.say(format!(
            "Screening kept: {}.",
            self.training.model.encoder().feature_names().join(", ")
        ));
        train_figures::gains(rows, &mut section);
        let dropped: Vec<usize> =
            (0..rows.len()).filter(|&at| rows[at].duplicate_of.is_some()).collect();
        if !dropped.is_empty() {
            let columns = ["task", "feature", "gain", "duplicate_of", "its_gain", "correlation"];
            section
                .say("These had enough gain, but were dropped for a better feature that moves with them:")
                .show(PageTable::pick(&self.training.screening_table(), &columns, dropped, MOST_ROWS));
        }
        section
    }

    fn saved_model(&self) -> Section {
        let model = &self.training.model;
        let mut section = Section::new("The saved model");
        section.say(format!(
            "model.json is “{}”, fitted to all rows. Its probabilities for those same rows are too \
             sure; scores.csv has fair ones.",
            self.training.best().name
        ));
        if let Some(shares) = model.input_importance() {
            let table = Table::over(&shares)
                .column("feature", |row| row.0)
                .column("gain_share", |row| row.1)
                .finish();
            section
                .say("Each feature's share of the gain of its splits. This shows use, not cause.");
            train_figures::importance(&shares, &mut section);
            section.show(PageTable::pick(&table, &["feature", "gain_share"], 0..shares.len(), 30));
        }
        let front = self.training.front_table();
        if !front.is_empty() {
            section.say(
                "The best settings that the search found. These rates chose the winner, so they \
                 flatter it. From a Pareto front the highest sum of the two is taken.",
            );
            section.show(PageTable::new(&front));
            train_figures::front(self.training, &mut section);
        }
        section
    }

    fn studies(&self) -> Section {
        let (studies, table) = (&self.training.studies, self.training.studies_table());
        let columns = ["level", "model", "auc", "accuracy", "recall", "specificity", "f1"];
        let mut section = Section::new("Studies");
        for (study, title) in [
            ("screening", "By screening threshold:"),
            (
                "tasks",
                "By number of tasks, as means over the tasks. Each level has other tasks, which moves the scores too.",
            ),
            ("window", "By window:"),
        ] {
            let rows: Vec<usize> =
                (0..table.len()).filter(|&at| studies.rows[at].study == study).collect();
            if !rows.is_empty() {
                section.say(title).show(PageTable::pick(&table, &columns, rows, MOST_ROWS));
                train_figures::study(self.training, study, &mut section);
            }
        }
        studies
            .window_importance
            .iter()
            .for_each(|own| train_figures::window_importance(own, &mut section));
        if let Some(test) = &studies.window_friedman {
            section.say(format!(
                "Over the windows' accuracies, {}",
                friedman_words(test, "windows share rows")
            ));
        }
        section
    }
}

fn friedman_words(test: &Friedman, dependence: &str) -> String {
    format!(
        "Friedman's test that the models rank alike gives {} and p = {}. The {dependence}, so that \
         p is too small.",
        number(test.statistic),
        number(test.p_value)
    )
}

fn quoted(names: &[impl AsRef<str>]) -> String {
    some_of(&names.iter().map(|name| format!("“{}”", name.as_ref())).collect::<Vec<_>>())
}
