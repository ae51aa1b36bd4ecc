use std::collections::BTreeSet;

use ndarray::array;
use rand::RngExt;
use tabular_ml::Error;
use tabular_ml::evaluate::{
    EvaluateParams, FoldParams, Metric, MetricParams, Score, curve, friedman,
};
use tabular_ml::pipeline::{Dataset, Preset};
use tipoff_core::stream;

use crate::data::{PEERS, assert_close, frame, numbers, peer_labels, peer_matrix, table};

#[test]
fn metrics_equal_scikit_learns_with_ties() {
    let scores = Score::all(&peer_labels(), &numbers(&PEERS["probabilities"]), 0.5).unwrap();
    let metrics = MetricParams::default().measure(&scores, None).unwrap();
    for (name, want) in PEERS["metrics"].as_object().unwrap() {
        let metric = Metric::ALL.into_iter().find(|metric| metric.name() == name).unwrap();
        let (estimate, want) = (metrics.get(metric).unwrap(), want.as_f64().unwrap());
        assert!((estimate.value - want).abs() < 1e-12, "{name}");
        assert!(estimate.interval.is_some_and(|(low, high)| low < want && want < high), "{name}");
    }
    let (mut area, mut last) = (0.0, (0.0, 0.0));
    for point in curve(&scores).unwrap() {
        area += (point.false_positive_rate - last.0) * point.recall.midpoint(last.1);
        last = (point.false_positive_rate, point.recall);
    }
    assert!((area - metrics.value(Metric::Auc).unwrap()).abs() < 1e-12);
}

#[test]
fn precision_at_k_shares_out_a_tie_and_undefined_metrics_are_none() {
    let scores =
        Score::all(&[true, true, false, false, false], &[0.9, 0.5, 0.5, 0.5, 0.1], 1.0).unwrap();
    let metrics = MetricParams::default().top(Some(2)).measure(&scores, None).unwrap();
    assert_eq!(metrics.value(Metric::PrecisionAtK), Some((1.0 + 1.0 / 3.0) / 2.0));
    assert_eq!(metrics.get(Metric::Precision), None);
}

#[test]
fn a_flawless_handful_has_a_wide_interval() {
    let scores =
        Score::all(&[true, true, true, false, false, false], &[0.9, 0.8, 0.7, 0.3, 0.2, 0.1], 0.5)
            .unwrap();
    let auc = MetricParams::default().measure(&scores, None).unwrap().get(Metric::Auc).unwrap();
    assert!(auc.value == 1.0 && auc.interval.unwrap().0 < 0.5);
}

#[test]
fn intervals_cover_when_each_group_repeats_one_case() {
    let groups: Vec<u32> = (0..400).map(|row| row / 4).collect();
    let covers = |&seed: &u64| {
        let mut rng = stream(seed, 9);
        let cases = (0..100).flat_map(|_| [(rng.random_bool(0.4), rng.random::<f64>()); 4]);
        let (labels, probabilities): (Vec<_>, Vec<_>) = cases.unzip();
        let scores = Score::all(&labels, &probabilities, 0.5).unwrap();
        let metrics =
            MetricParams::default().resamples(200).measure(&scores, Some(&groups)).unwrap();
        metrics
            .get(Metric::Auc)
            .unwrap()
            .interval
            .is_some_and(|(low, high)| low < 0.5 && 0.5 < high)
    };
    assert!((88..100).contains(&(0..100).filter(covers).count()));
}

/// Table 7 of "Identification of Insider Trading Using Extreme Gradient Boosting and
/// Multi-Objective Optimization", with its Table 8's result.
#[test]
fn friedman_gives_the_nsga_papers_figures_and_scipys() {
    let accuracies = array![
        [66.18, 73.52, 73.17, 76.81, 78.13, 81.25, 84.06],
        [66.67, 77.05, 75.71, 77.59, 76.92, 81.03, 84.13],
        [75.86, 75.41, 75.36, 77.05, 81.97, 83.02, 86.79],
    ];
    let test = friedman(accuracies.view()).unwrap();
    assert_close(&[test.statistic, test.p_value, test.mean_ranks[6]], &[16.143, 0.013, 1.0], 5e-4);
    let tied = friedman(peer_matrix("trials").view()).unwrap();
    assert_close(&[tied.statistic, tied.p_value], &numbers(&PEERS["friedman"]), 1e-9);
    assert_eq!(friedman(array![[1.0, 1.0], [2.0, 2.0]].view()).unwrap().p_value, 1.0);
}

#[test]
fn folds_never_share_a_group_or_look_ahead() {
    for seed in 0..40 {
        let mut rng = stream(seed, 0);
        let rows = rng.random_range(60..300);
        let labels: Vec<bool> = (0..rows).map(|_| rng.random_bool(0.25)).collect();
        let groups: Vec<u32> = (0..rows).map(|_| rng.random_range(0..30)).collect();
        let times: Vec<f64> = (0..rows).map(|_| rng.random_range(0..25).into()).collect();
        let (groups, times) = (
            Some(&groups[..]).filter(|_| seed % 2 == 0),
            Some(&times[..]).filter(|_| seed % 4 < 2),
        );
        let folds =
            FoldParams::default().repeats(2).seed(seed).split(&labels, groups, times).unwrap();
        let mut scored = BTreeSet::new();
        for fold in &folds {
            assert!(fold.test.iter().all(|&row| scored.insert((fold.repeat, row))));
            for (&old, &new) in
                fold.train.iter().flat_map(|old| fold.test.iter().map(move |new| (old, new)))
            {
                assert!(old != new && groups.is_none_or(|groups| groups[old] != groups[new]));
                assert!(times.is_none_or(|times| times[old] < times[new]));
            }
        }
        assert!(if times.is_some() { scored.len() > rows } else { scored.len() == 2 * rows });
        if times.is_none() {
            assert_ne!(folds[0].test, folds[5].test);
            let positives =
                folds.iter().map(|fold| fold.test.iter().filter(|&&row| labels[row]).count());
            let spread = positives.clone().max().unwrap() - positives.min().unwrap();
            assert!(spread <= if groups.is_some() { 5 } else { 1 }, "{spread}");
        }
    }
}

#[test]
fn a_scarce_class_lowers_the_folds_and_a_lone_group_is_refused() {
    let labels: Vec<bool> = (0..30).map(|row| row < 3).collect();
    assert_eq!(FoldParams::default().split(&labels, None, None).unwrap().len(), 3);
    let groups: Vec<u32> = (0..30).map(|row| row / 3).collect();
    let error = FoldParams::default().split(&labels, Some(&groups), None).unwrap_err();
    assert_eq!(error, Error::TooFew { what: "groups with a positive row", need: 2, got: 1 });
}

#[test]
fn the_studies_cover_every_threshold_and_number_of_tasks() {
    let (x, labels) = table(240, 6, 0);
    let tasks = (0..240).map(|row| ["a", "b", "c"][row % 3]).collect();
    let data = Dataset::new(frame(&x), labels).task(Some(("sector".into(), tasks)));
    let (params, pipeline) = (
        EvaluateParams::default().metrics(MetricParams::default().resamples(0)),
        Preset::Logistic.params(0),
    );
    let screened = params.screening_study(&pipeline, &data, &[0.1, 1.0]).unwrap();
    assert!(screened[0].metrics.value(Metric::Auc) < screened[1].metrics.value(Metric::Auc));
    let study = params.task_count_study(&pipeline, &data, 10).unwrap();
    assert_eq!(
        study.iter().map(|size| (size.tasks, size.runs.len())).collect::<Vec<_>>(),
        [(2, 3), (3, 1)]
    );
    let (names, run) = &study[0].runs[1];
    assert!(names == &["a", "c"] && run.scores.iter().all(|score| score.row % 3 != 1));
    assert!(study[1].mean(Metric::Auc).unwrap() > 0.9);
}

#[test]
fn a_window_keeps_its_own_features_and_those_of_no_window() {
    let (x, labels) = table(240, 3, 0);
    let named = |columns: &[(&str, usize)]| {
        let add = |frame: tabular_ml::Frame, &(name, at): &(&str, usize)| {
            frame.with(name, x.column(at).to_vec()).unwrap()
        };
        Dataset::new(columns.iter().fold(Default::default(), add), labels.clone())
    };
    let all = [("gain_30", 0), ("size130", 1), ("gain 60", 2)];
    let params = EvaluateParams::default().metrics(MetricParams::default().resamples(0));
    let pipeline = Preset::Logistic.params(0);
    let alone = [&all[..2], &all[1..]].map(|own| params.evaluate(&pipeline, &named(own)).unwrap());
    assert_eq!(params.window_study(&pipeline, &named(&all), &["30", "60"]).unwrap(), alone);
    let error = params.window_study(&pipeline, &named(&all), &["90"]).unwrap_err();
    assert!(matches!(error, Error::Param { name: "windows", .. }));
}
