use ndarray::{Array1, Array2, s};
use rand::RngExt;
use tabular_ml::adaboost::AdaBoostParams;
use tabular_ml::evaluate::{EvaluateParams, FoldParams, Metric, MetricParams, auc};
use tabular_ml::forest::ForestParams;
use tabular_ml::logistic::LogisticParams;
use tabular_ml::network::NetworkParams;
use tabular_ml::pipeline::{Dataset, Preset};
use tabular_ml::svm::SvmParams;
use tabular_ml::{Cases, Classifier, Learner, SolverStop};

use crate::data::{PEERS, assert_close, frame, numbers, peer_labels, peer_matrix, table};

#[test]
fn logistic_regression_has_scikit_learns_coefficients() {
    let fit = LogisticParams::default()
        .c(0.3)
        .tolerance(1e-14)
        .fit(Cases::new(peer_matrix("x").view(), &peer_labels()))
        .unwrap();
    assert_close(
        fit.coefficients().iter().chain([&fit.intercept()]),
        &numbers(&PEERS["logistic"]),
        1e-7,
    );
    assert_eq!(fit.stop(), SolverStop::Converged);
}

#[test]
fn the_svm_has_scikit_learns_decisions() {
    let x = peer_matrix("x");
    let svm = SvmParams::default()
        .c(2.0)
        .tolerance(1e-6)
        .fit(Cases::new(x.view(), &peer_labels()))
        .unwrap();
    assert_close(&svm.decisions(x.view()).unwrap(), &numbers(&PEERS["svm"]), 1e-4);
}

#[test]
fn adaboost_has_scikit_learns_votes() {
    let x = peer_matrix("x");
    let booster =
        AdaBoostParams::default().rounds(20).fit(Cases::new(x.view(), &peer_labels())).unwrap();
    assert_close(&booster.margins(x.view()).unwrap(), &numbers(&PEERS["adaboost"]), 1e-9);
}

#[test]
fn the_forest_is_near_scikit_learns_on_new_rows() {
    let (x, labels) = (peer_matrix("x"), peer_labels());
    let forest = ForestParams::default()
        .trees(1000)
        .fit(Cases::new(x.slice(s![..300, ..]), &labels[..300]))
        .unwrap();
    let gaps = forest.probabilities(x.slice(s![300.., ..])).unwrap()
        - Array1::from(numbers(&PEERS["forest"]));
    assert!(gaps.abs().mean().unwrap() < 0.02, "{gaps}");
    assert!(forest.trees().iter().all(|tree| tree.nodes()[0].cover == 300.0));
}

#[test]
fn the_papers_network_learns() {
    let (x, labels) = table(400, 3, 0);
    let network = NetworkParams::paper().epochs(100).fit(Cases::new(x.view(), &labels)).unwrap();
    assert!(auc(&labels, &network.probabilities(x.view()).unwrap().to_vec()).unwrap() > 0.9);
}

/// Twelve tasks weigh the same two hidden factors of twenty columns, each in its own way.
#[test]
fn on_related_tasks_sharing_beats_pooling_and_learning_alone() {
    let mut rng = tipoff_core::stream(0, 0);
    let x = Array2::from_shape_simple_fn((1200, 20), || rng.random_range(-1.0..1.0));
    let factors = x.dot(&Array2::from_shape_simple_fn((20, 2), || rng.random_range(-1.0..1.0)));
    let label = |row: usize| {
        let (sin, cos) = ((row % 12) as f64 * 0.3).sin_cos();
        cos * factors[[row, 0]] + sin * factors[[row, 1]] + rng.random_range(-1.0..1.0) > 0.0
    };
    let tasks = (0..1200).map(|row| (row % 12).to_string()).collect();
    let data =
        Dataset::new(frame(&x), (0..1200).map(label).collect()).task(Some(("task".into(), tasks)));
    let params = EvaluateParams::default()
        .folds(FoldParams::default().folds(2))
        .metrics(MetricParams::default().resamples(0));
    let [shared, pooled, alone] = [(Preset::Mtl, false), (Preset::Ann, false), (Preset::Ann, true)]
        .map(|(preset, alone)| {
            params
                .evaluate(&preset.params(0).single_task(alone), &data)
                .unwrap()
                .task_mean(Metric::Auc)
                .unwrap()
        });
    assert!(shared > pooled + 0.03 && shared > alone + 0.03, "{shared}, {pooled}, {alone}");
}
