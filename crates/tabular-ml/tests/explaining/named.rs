use ndarray::Axis;
use tabular_ml::forest::ForestParams;
use tabular_ml::pipeline::{Dataset, Method, Model, PipelineParams, Preset};
use tabular_ml::prepare::SmoteParams;
use tabular_ml::shap::{ShapMethod, ShapParams, TreeExplainer, Unit};
use tabular_ml::{Categories, Error, Frame};
use tipoff_core::{stream, unwatched};

use crate::{gap, noise};

fn cases() -> Dataset {
    let rng = &mut stream(2, 0);
    let size: Vec<f64> = (0..150).map(|_| noise(rng)).collect();
    let labels = (0..150).map(|row| size[row] + (row % 3) as f64 + noise(rng) > 1.5).collect();
    let sector: Categories = (0..150).map(|row| ["gas", "ore", "oil"][row % 3]).collect();
    let frame = Frame::default().with("size", size).unwrap().with("sector", sector).unwrap();
    let market: Categories = (0..150).map(|row| ["east", "west"][row % 2]).collect();
    Dataset::new(frame, labels).task(Some(("market".into(), market)))
}

#[test]
fn every_kind_of_model_adds_up_to_its_own_prediction() {
    let data = cases();
    let frame = data.frame.clone().with("market", data.task.clone().unwrap().1).unwrap();
    let forest = PipelineParams::from(Method::Forest(ForestParams::default().trees(10)));
    for (params, method, unit) in [
        (Preset::Boost.params(150), ShapMethod::Auto, Unit::LogOdds),
        (Preset::Boost.params(150), ShapMethod::Sampling, Unit::Probability),
        (Preset::AdaBoost.params(150).single_task(true), ShapMethod::Interventional, Unit::LogOdds),
        (forest.clone().single_task(true), ShapMethod::Auto, Unit::Probability),
        (forest.smote(Some(SmoteParams::default())), ShapMethod::Auto, Unit::Votes),
        (Preset::Mtl.params(150), ShapMethod::Auto, Unit::Probability),
        (Preset::Svm.params(150), ShapMethod::Auto, Unit::Probability),
        (
            Preset::Logistic.params(150).smote(Some(SmoteParams::default())),
            ShapMethod::Auto,
            Unit::LogOdds,
        ),
    ] {
        let model = params.fit(&data).unwrap();
        let params = ShapParams::default().method(method).samples(Some(8));
        let explanation = params.explain(&model, &frame).unwrap();
        let shap = &explanation.shap;
        assert_eq!(
            (shap.unit, &explanation.features[..]),
            (unit, &["size".into(), "sector".into()][..])
        );
        let sums = shap.values.sum_axis(Axis(1)) + &shap.bases;
        assert!(gap(&sums, &shap.outputs) < 1e-9);
        if unit != Unit::Votes {
            let probabilities = sums.mapv(|sum| unit.probability(sum).unwrap());
            assert!(gap(&probabilities, &model.predict(&frame).unwrap()) < 1e-9);
        }
        match params.interactions_with(&model, &frame, &frame, unwatched) {
            Ok(pairs) => assert!(gap(&pairs.sum_axis(Axis(2)), &shap.values) < 1e-9),
            Err(error) => {
                let is_linear = matches!(model.model(), Some(Model::Logistic(_)));
                assert!(is_linear || shap.std_errors.is_some());
                assert!(matches!(error, Error::Param { .. }));
            }
        }
    }
}

#[test]
fn a_logistic_value_is_the_mean_change_in_log_odds_from_another_row_s_cell() {
    let data = cases().task(None);
    let model = Preset::Logistic.params(150).fit(&data).unwrap();
    let values = ShapParams::default().explain(&model, &data.frame).unwrap().shap.values;
    let log_odds = |frame: &Frame| model.predict(frame).unwrap().mapv(|p| (p / (1.0 - p)).ln());
    // A sum's change does not depend on the other columns, so any one size will do.
    let size = vec![0.3; 150];
    let sector: Categories = (0..150).map(|row| ["gas", "ore", "oil"][row % 3]).collect();
    let others = Frame::default().with("size", size).unwrap().with("sector", sector).unwrap();
    let change = log_odds(&others)[7] - log_odds(&others).mean().unwrap();
    assert!((values[[7, 1]] - change).abs() < 1e-9 && change.abs() > 1e-3, "{change}");
}

#[test]
fn a_column_of_categories_gets_the_sum_of_its_indicators() {
    let data = cases();
    let model = Preset::Boost.params(150).fit(&data).unwrap();
    let Some(Model::Booster(booster)) = model.model() else { panic!("not boosted") };
    let x = model.encoder().encode(&data.frame).unwrap();
    let apart = TreeExplainer::from(booster).explain(x.view()).unwrap().values;
    let together = ShapParams::default().explain(&model, &data.frame).unwrap().shap.values;
    assert!(gap(together.column(1), &(apart.sum_axis(Axis(1)) - apart.column(0))) < 1e-12);
    assert!(together.column(1).iter().any(|value| value.abs() > 0.1));
}
