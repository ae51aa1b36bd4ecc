//! Saved models that every later version must load, and get the same answers from. The pipelines
//! hold a model of each classifier, and an encoder.

use std::path::PathBuf;

use serde_json::Value;
use tabular_ml::adaboost::AdaBoostParams;
use tabular_ml::boost::{BoostParams, Booster, Objective, Samples};
use tabular_ml::causal::{CausalForest, CausalParams, Observations};
use tabular_ml::forest::ForestParams;
use tabular_ml::logistic::LogisticParams;
use tabular_ml::network::NetworkParams;
use tabular_ml::pipeline::{Choice, Method, Pipeline, PipelineParams, Preset};
use tabular_ml::prepare::SmoteParams;
use tabular_ml::svm::SvmParams;

use crate::data::{assert_close, numbers, table};
use crate::pipeline::{mixed_table, quick_search};

fn small_pipelines() -> [(&'static str, PipelineParams); 10] {
    let network = NetworkParams::default().hidden(vec![3]).epochs(5);
    let logistic = PipelineParams::from(Method::Logistic(LogisticParams::default()));
    let search = quick_search().base(BoostParams::default().rounds(2).max_depth(2));
    [
        ("boost", Choice::Nsga2(search.clone()).into()),
        ("boost_ga", Choice::Genetic(search.clone()).into()),
        ("boost_grid", Method::Boost(search.base).grid().into()),
        ("mtl", Method::Network(network.clone()).into()),
        ("ann", Method::Network(network.multi_task(false)).into()),
        ("logistic", logistic.clone().smote(Some(SmoteParams::default()))),
        ("single_task", logistic.single_task(true)),
        ("svm", Method::Svm(SvmParams::default()).into()),
        ("forest", Method::Forest(ForestParams::default().trees(2).max_depth(2)).into()),
        ("adaboost", Method::AdaBoost(AdaBoostParams::default().rounds(2)).into()),
    ]
}

/// A fresh model of each kind, as JSON.
fn models() -> Vec<(&'static str, String)> {
    let data = mixed_table().0;
    let fitted =
        small_pipelines().map(|(name, params)| (name, params.fit(&data).unwrap().to_json()));

    let x = table(60, 2, 0).0;
    let dose = table(60, 2, 1).0.column(0).to_vec();
    let y: Vec<f64> = dose.iter().zip(x.column(0)).map(|(dose, x)| dose * (2.0 + x)).collect();
    let boost = BoostParams::default().rounds(2).max_depth(2);
    let amounts = boost.clone().objective(Objective::SquaredError);
    let regression = amounts.train(Samples::new(x.view(), &y), None).unwrap();
    let causal = CausalParams::default().trees(4).min_samples_leaf(2).centring_trees(20);
    let causal = causal.fit(Observations::new(x.view(), &dose, &y)).unwrap();

    let labels: Vec<f64> = data.labels.iter().map(|&label| label.into()).collect();
    let own = boost.train(Samples::new(x.view(), &labels), None).unwrap();
    let exported = own.named(vec!["a".into(), "b".into()]).unwrap().to_xgboost_json().unwrap();
    let imported = Pipeline::from_booster(Booster::from_xgboost_json(&exported).unwrap()).unwrap();
    let others = [
        ("imported", imported.to_json()),
        ("regression", serde_json::to_string(&regression).unwrap()),
        ("causal_forest", serde_json::to_string(&causal.forest).unwrap()),
    ];
    fitted.into_iter().chain(others).collect()
}

/// What the model in `json` says of the first rows.
fn answers(name: &str, json: &str) -> Result<Vec<f64>, Box<dyn std::error::Error>> {
    let x = table(60, 2, 0).0;
    let all = match name {
        "regression" => serde_json::from_str::<Booster>(json)?.margins(x.view())?.to_vec(),
        "causal_forest" => {
            let effects = serde_json::from_str::<CausalForest>(json)?.predict(x.view())?;
            effects.iter().flatten().flat_map(|e| [e.value, e.variance.unwrap()]).collect()
        }
        _ => Pipeline::from_json(json)?.predict(&mixed_table().1)?.to_vec(),
    };
    Ok(all[..6].to_vec())
}

fn fixture(name: &str) -> PathBuf {
    format!("{}/tests/fixtures/format_1/{name}.json", env!("CARGO_MANIFEST_DIR")).into()
}

fn read(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

fn expected() -> serde_json::Map<String, Value> {
    serde_json::from_str(&read("predictions")).unwrap()
}

#[test]
#[ignore = "writes the fixtures that are missing"]
fn write_fixtures() {
    let mut expected = expected();
    for (name, json) in models().into_iter().filter(|(name, _)| !fixture(name).exists()) {
        expected.insert(name.into(), answers(name, &json).unwrap().into());
        std::fs::write(fixture(name), json + "\n").unwrap();
    }
    std::fs::write(fixture("predictions"), Value::from(expected).to_string() + "\n").unwrap();
}

#[test]
fn models_of_format_1_load_and_answer_as_they_did() {
    let expected = expected();
    assert_eq!(expected.len(), models().len());
    for (name, want) in expected {
        assert_close(&answers(&name, &read(&name)).unwrap(), &numbers(&want), 1e-12);
    }
}

#[test]
fn presets_are_stored_under_their_names() {
    for preset in Preset::ALL {
        assert_eq!(serde_json::to_value(preset).unwrap(), preset.name());
    }
}
