//! The figures of a training run.

use tipoff::ml::evaluate::{Metric, curve};
use tipoff::ml::prepare::ScreenedFeature;
use tipoff::train::{Contender, StudyRow, Training, WindowImportance};

use crate::Section;
use crate::figure::{self, Axis, EffectRow};

/// More curves cannot be told apart.
const MOST_CURVES: usize = 5;

/// An axis of scores spans at least this much, or noise would look like a trend.
const LEAST_SPAN: f64 = 0.2;

pub(crate) const MAIN_METRICS: [(Metric, &str); 4] = [
    (Metric::Auc, "AUC"),
    (Metric::Accuracy, "Accuracy"),
    (Metric::Recall, "Recall"),
    (Metric::F1, "F1"),
];

pub(crate) fn curves(training: &Training, section: &mut Section) {
    let auc = |model: &Contender| model.evaluation.metrics.get(Metric::Auc);
    let mut models: Vec<_> =
        training.contenders.iter().filter_map(|m| Some((m, auc(m)?))).collect();
    models.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
    let best = models.iter().take(MOST_CURVES).map(|model| model.0);
    let curves = best.filter_map(|m| Some((m.name.as_str(), curve(&m.evaluation.scores).ok()?)));
    let curves: Vec<_> = curves.collect();
    let curves: Vec<_> = curves.iter().map(|(name, points)| (*name, points.as_slice())).collect();
    if curves.is_empty() {
        return;
    }
    let which =
        if models.len() > MOST_CURVES { " The five models with the highest AUC." } else { "" };
    section
        .draw(
            figure::roc(&curves),
            format!("Each point is one threshold on the out-of-fold probabilities.{which}"),
        )
        .draw(
            figure::precision_recall(&curves),
            "Precision is the share of named cases that really are suspicious.",
        );
    if models.len() > 1 {
        let estimates = models.iter().map(|(model, auc)| EffectRow {
            name: &model.name,
            value: auc.value,
            interval: auc.interval,
            marked: model.name == training.best().name,
        });
        let estimates: Vec<_> = estimates.collect();
        let drawn = figure::effects(
            "AUC by model",
            "AUC, with its 95% interval",
            0.5,
            ["saved", "others"],
            &estimates,
        );
        section.draw(drawn, "The rule marks chance.");
    }
}

pub(crate) fn importance(shares: &[(&str, f64)], section: &mut Section) {
    let percents: Vec<_> = shares.iter().map(|&(name, share)| (name, 100.0 * share)).collect();
    section.draw(figure::importance("Share of the gain of all splits (%)", &percents), "");
}

pub(crate) fn window_importance(own: &WindowImportance, section: &mut Section) {
    let percents: Vec<_> =
        own.shares.iter().map(|(name, share)| (&**name, 100.0 * share)).collect();
    let title = format!("Share of the gain in {}, window {} (%)", own.model, own.window);
    section.draw(figure::importance(&title, &percents), "");
}

pub(crate) fn gains(rows: &[ScreenedFeature], section: &mut Section) {
    const MOST_TASKS: usize = 8;
    for own in rows.chunk_by(|a, b| a.task == b.task).take(MOST_TASKS) {
        let gains: Vec<_> = own.iter().map(|row| (&*row.feature, row.gain)).collect();
        let task =
            if own[0].task.is_empty() { String::new() } else { format!(" in {}", own[0].task) };
        let caption = format!(
            "{} of {} were kept; screening.csv has them all.",
            own.iter().filter(|row| row.kept).count(),
            own.len()
        );
        section
            .draw(figure::importance(&format!("Information gain{task} (bits)"), &gains), caption);
    }
}

pub(crate) fn front(training: &Training, section: &mut Section) {
    let front = training.model.tuned().map_or(&[][..], |tuned| &tuned.front);
    let points: Vec<_> = front.iter().map(|point| (point.specificity, point.recall)).collect();
    section.draw(figure::pareto_front(&points, front.iter().position(|point| point.chosen)), "");
}

/// Each main score against the levels of one study.
pub(crate) fn study(training: &Training, study: &str, section: &mut Section) {
    let rows: Vec<&StudyRow> =
        training.studies.rows.iter().filter(|row| row.study == study).collect();
    let distinct = |of: fn(&StudyRow) -> &str| {
        let mut names: Vec<&str> = Vec::new();
        for name in rows.iter().map(|row| of(row)) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names
    };
    let (levels, models) = (distinct(|row| &row.level), distinct(|row| &row.model));
    let (by, label) = match study {
        "tasks" => ("number of tasks", "Tasks learned together"),
        "window" => ("window length", "Window, as in the features' names"),
        _ => ("screening threshold", "Share of information gain kept"),
    };
    for (metric, name) in MAIN_METRICS {
        let column = Metric::ALL.iter().position(|&known| known == metric);
        let point = |row: &&StudyRow| {
            Some((
                levels.iter().position(|&level| level == row.level)? as f64,
                row.values[column?]?,
            ))
        };
        let line = |&model: &&str| {
            rows.iter().filter(|row| row.model == model).filter_map(point).collect::<Vec<_>>()
        };
        let lines: Vec<_> = models.iter().map(|model| (*model, line(model))).collect();
        let (title, x) = (format!("{name} by {by}"), Axis::levels(label, &levels));
        let scores: Vec<f64> = lines.iter().flat_map(|line| &line.1).map(|point| point.1).collect();
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        let low = (mean - LEAST_SPAN / 2.0).clamp(0.0, 1.0 - LEAST_SPAN);
        let y =
            Axis::new(format!("{name} out of fold (0 to 1)")).including([low, low + LEAST_SPAN]);
        section.draw(figure::scores(&title, x, y, &lines), "");
    }
}
