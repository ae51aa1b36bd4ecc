//! What every classifier must do.

use std::ops::ControlFlow;

use ndarray::{Array2, ShapeBuilder, s};
use tabular_ml::adaboost::AdaBoostParams;
use tabular_ml::boost::BoostParams;
use tabular_ml::evaluate::auc;
use tabular_ml::forest::ForestParams;
use tabular_ml::logistic::LogisticParams;
use tabular_ml::network::NetworkParams;
use tabular_ml::pipeline::{Method, Model};
use tabular_ml::svm::SvmParams;
use tabular_ml::{Cases, Classifier, Error, Learner};

use crate::data::{on_threads, table};

fn methods() -> Vec<Method> {
    let sampled = BoostParams::default().rounds(30).subsample(0.8).colsample_bynode(0.7);
    let network = NetworkParams::default().hidden(vec![8, 4]).learning_rate(0.02).epochs(40);
    vec![
        Method::Boost(sampled),
        Method::Network(network.clone().multi_task(false)),
        Method::Network(network),
        Method::Logistic(LogisticParams::default()),
        Method::Svm(SvmParams::default()),
        Method::Forest(ForestParams::default().trees(30)),
        Method::AdaBoost(AdaBoostParams::default()),
    ]
}

#[test]
fn learns_and_gives_probabilities_near_the_base_rate() {
    let ((x, labels), (new_x, new_labels)) = (table(400, 3, 0), table(600, 3, 1));
    let rate = new_labels.iter().filter(|&&label| label).count() as f64 / 600.0;
    for method in methods() {
        let p =
            method.fit(Cases::new(x.view(), &labels)).unwrap().probabilities(new_x.view()).unwrap();
        assert!(p.iter().all(|p| (0.0..=1.0).contains(p)));
        assert!(auc(&new_labels, &p.to_vec()).unwrap() > 0.9, "{method:?}");
        assert!((p.mean().unwrap() - rate).abs() < 0.06, "{method:?}");
    }
}

#[test]
fn unusable_cases_are_typed_errors() {
    let (x, labels) = table(30, 2, 0);
    for method in methods() {
        let fit = |x: ndarray::ArrayView2<f64>, labels: &[bool]| {
            method.fit(Cases::new(x.view(), labels)).unwrap_err()
        };
        assert!(matches!(fit(x.slice(s![..0, ..]), &[]), Error::TooFew { .. }));
        assert!(matches!(fit(x.slice(s![..1, ..]), &[true]), Error::TooFew { .. }));
        assert!(matches!(fit(x.slice(s![.., ..0]), &labels), Error::TooFew { .. }));
        assert!(matches!(fit(x.view(), &labels[1..]), Error::Shape { .. }));
        assert_eq!(fit(x.view(), &[false; 30]), Error::OneClass { rows: 30, positive: false });
        let mut infinite = x.clone();
        infinite[[7, 1]] = f64::INFINITY;
        assert!(matches!(fit(infinite.view(), &labels), Error::Value { row: 7, col: 1, .. }));

        let cases = Cases::new(x.view(), &labels);
        assert!(matches!(method.fit(cases.tasks(&[0])), Err(Error::Shape { .. })));
        assert_eq!(method.fit_with(cases, |_| ControlFlow::Break(())), Err(Error::Cancelled));
        let model = method.fit(cases).unwrap();
        assert!(matches!(model.probabilities(x.slice(s![.., ..1])), Err(Error::Shape { .. })));
        assert!(matches!(model.probabilities(infinite.view()), Err(Error::Value { row: 7, .. })));
        assert!(matches!(model.task_probabilities(x.view(), &[0]), Err(Error::Shape { .. })));
        assert_eq!(model.probabilities(x.slice(s![..0, ..])).unwrap().len(), 0);
    }
}

#[test]
fn trees_learn_from_gaps_and_the_others_name_them() {
    let (mut x, _) = table(200, 2, 0);
    let labels: Vec<bool> = (0..200).map(|row| row % 4 == 3).collect();
    x.slice_mut(s![3..;4, 1]).fill(f64::NAN);
    for method in methods() {
        match method.fit(Cases::new(x.view(), &labels)) {
            Ok(model) => {
                assert!(model.importance().unwrap()[1] > 0.8, "{method:?}");
                let p = model
                    .probabilities(ndarray::array![[0.0, f64::NAN], [0.0, 99.0]].view())
                    .unwrap();
                assert!(p[0] > 0.6 && p[1] < 0.3, "{method:?}: {p}");
            }
            Err(error) => assert!(matches!(error, Error::Value { row: 3, col: 1, .. })),
        }
    }
}

#[test]
fn tiny_constant_and_extreme_tables_give_probabilities() {
    let (x, labels) = table(40, 2, 0);
    let tables = [
        (x.slice(s![..2, ..]).to_owned(), vec![true, false]),
        (Array2::ones((40, 2)), labels.clone()),
        (&x * 1e30, labels.clone()),
        (&x * 1e-200, labels),
    ];
    for (method, (x, labels)) in methods().iter().flat_map(|m| tables.iter().map(move |t| (m, t))) {
        let p = method.fit(Cases::new(x.view(), labels)).unwrap().probabilities(x.view()).unwrap();
        assert!(p.iter().all(|p| (0.0..=1.0).contains(p)), "{method:?}");
    }
}

#[test]
fn threads_layout_and_saving_change_nothing() {
    let (x, labels) = table(300, 20, 2);
    let mut by_column = Array2::zeros(x.dim().f());
    by_column.assign(&x);
    let tasks: Vec<u32> = (0..300).map(|row| row % 3).collect();
    for method in methods() {
        let fit =
            |x: &Array2<f64>| method.fit(Cases::new(x.view(), &labels).tasks(&tasks)).unwrap();
        let model = on_threads(1, || fit(&x));
        assert_eq!(model, on_threads(4, || fit(&x)), "{method:?}");
        let answer =
            |model: &Model, x: &Array2<f64>| model.task_probabilities(x.view(), &tasks).unwrap();
        let loaded: Model = serde_json::from_str(&serde_json::to_string(&model).unwrap()).unwrap();
        assert_eq!(answer(&loaded, &by_column), answer(&model, &x), "{method:?}");
        let gap = answer(&fit(&by_column), &x) - answer(&model, &x);
        assert!(gap.iter().all(|gap| gap.abs() < 0.01), "{method:?}");
    }
}

#[test]
fn settings_out_of_range_are_named() {
    for (method, name) in [
        (Method::Boost(BoostParams::default().eta(f64::NAN)), "eta"),
        (Method::Boost(BoostParams::default().lambda(-1.0)), "lambda"),
        (Method::Network(NetworkParams::default().dropout(1.0)), "dropout"),
        (Method::Network(NetworkParams::default().hidden(vec![])), "hidden"),
        (Method::Logistic(LogisticParams::default().c(0.0)), "c"),
        (Method::Svm(SvmParams::default().gamma(Some(f64::NAN))), "gamma"),
        (Method::Forest(ForestParams::default().trees(0)), "trees"),
        (Method::AdaBoost(AdaBoostParams::default().rounds(0)), "rounds"),
    ] {
        assert!(matches!(method.validate(), Err(Error::Param { name: got, .. }) if got == name));
    }
}
