//! Boosting, TreeSHAP, the causal forest and NSGA-II.

use std::path::Path;

use serde_json::json;
use tipoff::ml::boost::{BoostParams, Booster, Samples};
use tipoff::ml::causal::{CausalParams, Observations};
use tipoff::ml::evolve::{EvolutionParams, hypervolume};
use tipoff::ml::shap::TreeExplainer;
use tipoff::ndarray::{Array2, s};

use crate::{Result, best_time, read};

/// The columns but the last, and the last.
fn labelled(folder: &Path, name: &str) -> Result<(Array2<f64>, Vec<f64>)> {
    let table = read(folder, name)?;
    Ok((table.slice(s![.., ..-1]).to_owned(), table.slice(s![.., -1]).to_vec()))
}

fn their_model(folder: &Path) -> Result<Booster> {
    Ok(Booster::from_xgboost_json(&std::fs::read_to_string(folder.join("theirs.json"))?)?)
}

/// Also writes the model for XGBoost.
pub fn boost(folder: &Path, settings: &str) -> Result {
    let params: BoostParams = serde_json::from_str(settings)?;
    let ((x, y), (test, _)) = (labelled(folder, "train")?, labelled(folder, "test")?);
    let (seconds, booster) = best_time(|| Ok(params.train(Samples::new(x.view(), &y), None)?))?;
    std::fs::write(folder.join("ours.json"), booster.to_xgboost_json()?)?;
    Ok(json!([seconds, booster.margins(test.view())?.to_vec()]))
}

pub fn import(folder: &Path) -> Result {
    let (booster, (test, _)) = (their_model(folder)?, labelled(folder, "test")?);
    Ok(json!(best_time(|| Ok(booster.margins(test.view())?.to_vec()))?))
}

pub fn shap(folder: &Path) -> Result {
    let (booster, (x, _)) = (their_model(folder)?, labelled(folder, "train")?);
    let (seconds, shap) = best_time(|| Ok(TreeExplainer::from(&booster).explain(x.view())?))?;
    Ok(json!([seconds, shap.values.iter().collect::<Vec<_>>()]))
}

/// The last two columns are treatment and outcome.
pub fn causal(folder: &Path) -> Result {
    let (table, y) = labelled(folder, "observations")?;
    let (x, w) = (table.slice(s![.., ..-1]), table.slice(s![.., -1]).to_vec());
    let params = CausalParams::default().trees(1000);
    let (seconds, fit) = best_time(|| Ok(params.fit(Observations::new(x, &w, &y))?))?;
    let effects: Vec<_> = fit.effects.iter().map(|effect| effect.map(|own| own.value)).collect();
    Ok(json!([seconds, effects]))
}

pub fn nsga2(number: u8) -> Result {
    let zdt = |x: &[f64]| {
        let g = 1.0 + 9.0 * x[1..].iter().sum::<f64>() / 29.0;
        let share = x[0] / g;
        let fall = match number {
            1 => share.sqrt(),
            2 => share * share,
            _ => share.sqrt() + share * (10.0 * std::f64::consts::PI * x[0]).sin(),
        };
        vec![x[0], g * (1.0 - fall)]
    };
    let params = EvolutionParams::default().seed(1);
    let (seconds, front) = best_time(|| Ok(params.nsga2(&[(0.0, 1.0); 30], zdt)?))?;
    let points: Vec<_> = front.iter().map(|s| [s.objectives[0], s.objectives[1]]).collect();
    Ok(json!([seconds, hypervolume(&points, [1.1, 1.1])]))
}
