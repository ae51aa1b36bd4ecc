use std::ops::ControlFlow;

use ndarray::Array2;
use tabular_ml::boost::BoostParams;
use tabular_ml::evaluate::{EvaluateParams, FoldParams, Metric, MetricParams};
use tabular_ml::evolve::EvolutionParams;
use tabular_ml::forest::ForestParams;
use tabular_ml::logistic::LogisticParams;
use tabular_ml::pipeline::{BoostSearch, Choice, Dataset, Method, PipelineParams, Preset};
use tabular_ml::prepare::{ScreenParams, SmoteParams};
use tabular_ml::svm::SvmParams;
use tabular_ml::{Categories, Error, Frame};

use crate::data::{frame, on_threads, table};

pub fn quick_search() -> BoostSearch {
    let evolution = EvolutionParams::default().population(6).generations(2);
    BoostSearch::default().base(BoostParams::default().rounds(10).max_depth(3)).evolution(evolution)
}

pub fn mixed_table() -> (Dataset, Frame) {
    let (mut x, labels) = table(60, 2, 0);
    x[[1, 1]] = f64::NAN;
    let kinds: Categories = (0..60).map(|row| ["buy", "sell", ""][row % 3]).collect();
    let sectors: Categories = (0..60).map(|row| ["oil", "gas"][row % 2]).collect();
    let features = frame(&x).with("kind", kinds).unwrap();
    let with_task = features.clone().with("sector", sectors.clone()).unwrap();
    (Dataset::new(features, labels).task(Some(("sector".into(), sectors))), with_task)
}

#[test]
fn columns_are_matched_by_name() {
    let (x, labels) = table(100, 2, 0);
    let pipeline = Preset::Boost.params(100).fit(&Dataset::new(frame(&x), labels)).unwrap();
    let named = |names: [&str; 2], order: [usize; 2]| {
        let add =
            |frame: Frame, at: usize| frame.with(names[at], x.column(order[at]).to_vec()).unwrap();
        pipeline.predict(&(0..2).fold(Frame::default(), add))
    };
    assert_eq!(named(["b", "a"], [1, 0]), pipeline.predict(&frame(&x)));
    assert!(matches!(named(["a", "c"], [0, 1]), Err(Error::Column { name, .. }) if name == "b"));
}

#[test]
fn a_new_task_gets_the_pooled_model() {
    let (data, seen) = mixed_table();
    let unseen = data.frame.clone().with("sector", Categories::from_iter(["coal"; 60])).unwrap();
    let [pooled, single] = [false, true]
        .map(|alone| Preset::Logistic.params(0).single_task(alone).fit(&data).unwrap());
    assert_eq!(single.predict(&unseen), pooled.predict(&data.frame));
    assert_ne!(single.predict(&seen), pooled.predict(&seen));
}

#[test]
fn oversampling_leaves_probabilities_at_the_true_base_rate() {
    let (x, labels) = table(1000, 2, 0);
    let labels: Vec<bool> =
        labels.iter().enumerate().map(|(row, &label)| label && row % 4 == 0).collect();
    let data = Dataset::new(frame(&x), labels);
    for method in [
        Method::Logistic(LogisticParams::default()),
        Method::Boost(BoostParams::default().max_depth(1)),
    ] {
        let pipeline =
            PipelineParams::from(method).smote(Some(SmoteParams::default())).fit(&data).unwrap();
        let mean = pipeline.predict(&data.frame).unwrap().mean().unwrap();
        assert!((mean - pipeline.base_rate()).abs() < 0.025, "{mean}");
    }
}

#[test]
fn searches_pick_by_their_stated_rules() {
    let (x, labels) = table(300, 4, 0);
    let data = Dataset::new(frame(&x), labels);
    let tuned =
        |choice: Choice| PipelineParams::from(choice).fit(&data).unwrap().tuned().unwrap().clone();

    let nsga = tuned(Choice::Nsga2(quick_search()));
    assert!(nsga.front.is_sorted_by(|a, b| a.recall < b.recall && a.specificity > b.specificity));
    let chosen = nsga.front.iter().find(|point| point.chosen).unwrap();
    assert!(
        nsga.front.iter().all(|p| p.recall + p.specificity <= chosen.recall + chosen.specificity)
    );
    assert!(matches!(nsga.method, Method::Boost(params) if params.eta == chosen.settings[0]));

    let genetic = tuned(Choice::Genetic(quick_search())).front;
    assert!(genetic.len() == 1 && genetic[0].recall > 0.8 && genetic[0].specificity >= 0.5);

    let candidates = [1e-6, 1.0, 1e-3].map(|c| Method::Logistic(LogisticParams::default().c(c)));
    let grid = tuned(Choice::Grid { candidates: candidates.to_vec(), goal: Metric::LogLoss });
    assert_eq!((&grid.method, grid.grid.len()), (&candidates[1], 3));
}

/// The strictest test of honesty: a scored row's own label must not move its score.
#[test]
fn no_step_sees_the_labels_of_the_rows_that_it_scores() {
    let (x, labels) = table(240, 6, 1);
    // Time-ordered folds do not depend on the labels, and the last period is only ever scored.
    let data = Dataset::new(frame(&x), labels).times(Some((0..240).map(f64::from).collect()));
    let mut flipped = data.clone();
    flipped.labels[160..].iter_mut().for_each(|label| *label ^= true);
    let params = EvaluateParams::default()
        .folds(FoldParams::default().folds(2))
        .metrics(MetricParams::default().resamples(0));
    for choice in [
        Preset::Boost.params(0).choice,
        Choice::Nsga2(quick_search()),
        Method::Svm(SvmParams::default()).grid(),
    ] {
        let pipeline = PipelineParams::from(choice)
            .smote(Some(SmoteParams::default()))
            .screen(Some(ScreenParams::default()));
        let scores = |data| -> Vec<_> {
            params
                .evaluate(&pipeline, data)
                .unwrap()
                .scores
                .iter()
                .map(|s| (s.probability, s.flagged))
                .collect()
        };
        assert_eq!(on_threads(1, || scores(&data)), on_threads(3, || scores(&flipped)));
    }
}

#[test]
fn groups_stop_a_model_from_recognising_people() {
    let (people, guilty) = table(150, 4, 0);
    let x = Array2::from_shape_fn((600, 2), |(row, column)| people[[row / 4, column + 2]]);
    let data = Dataset::new(frame(&x), (0..600).map(|row| guilty[row / 4]).collect());
    let forest = Method::Forest(ForestParams::default().trees(20)).into();
    let auc = |data| {
        EvaluateParams::default()
            .evaluate(&forest, data)
            .unwrap()
            .metrics
            .value(Metric::Auc)
            .unwrap()
    };
    assert!(auc(&data) > 0.95);
    let grouped = data.clone().groups(Some((0..600).map(|row| row / 4).collect()));
    assert!((auc(&grouped) - 0.5).abs() < 0.15);
    let stopped =
        EvaluateParams::default()
            .evaluate_with(&PipelineParams::default(), &grouped, |_| ControlFlow::Break(()));
    assert_eq!(stopped, Err(Error::Cancelled));
}
