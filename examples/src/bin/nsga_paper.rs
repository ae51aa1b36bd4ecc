//! "Identification of Insider Trading Using Extreme Gradient Boosting and Multi-Objective
//! Optimization", from raw tables to its comparison and importances by window length.
//!
//! `cargo run --release -p tipoff-examples --bin nsga_paper [DIR]`

use tipoff::io::TableKind;
use tipoff::market::indicators::Paper;
use tipoff::ml::evaluate::{Metric, friedman};
use tipoff::ml::pipeline::Preset::{AdaBoost, Ann, Boost, BoostGa, BoostNsga2, Forest, Svm};
use tipoff::ndarray::Array2;
use tipoff::train::TrainParams;
use tipoff_examples::{RATES, Result, cases, print_heading, print_row};

const WINDOWS: [u16; 3] = [30, 60, 90];

fn main() -> Result {
    let models = [Ann, Svm, AdaBoost, Forest, Boost, BoostGa, BoostNsga2];
    let all = cases(Paper::Nsga, TableKind::Events, &WINDOWS, 1.0, None)?;
    let mut accuracies = Array2::zeros((WINDOWS.len(), models.len()));
    for (trial, window) in WINDOWS.into_iter().enumerate() {
        let mut cases = all.clone();
        let is_other = |name: &str| {
            WINDOWS.iter().any(|other| *other != window && name.ends_with(&format!("_{other}")))
        };
        cases.data.frame = cases.data.frame.filter(|name| !is_other(name));

        print_heading(&format!("{window} days, {} rows", cases.data.labels.len()), &RATES);
        let mut last = None;
        for (column, model) in models.into_iter().enumerate() {
            let training = TrainParams::default().models(vec![model]).run(&cases)?;
            let metrics = &training.best().evaluation.metrics;
            print_row(model.name(), &RATES, |metric| metrics.value(metric));
            accuracies[[trial, column]] = metrics.value(Metric::Accuracy).unwrap_or(f64::NAN);
            last = Some(training.model);
        }
        let importance =
            last.as_ref().and_then(|model| model.input_importance()).unwrap_or_default();
        let shares: Vec<_> =
            importance.iter().map(|(name, share)| format!("{name} {share:.3}")).collect();
        println!("Importance in {}: {}", BoostNsga2.name(), shares.join(", "));
    }
    let test = friedman(accuracies.view())?;
    println!(
        "\nFriedman's test of the accuracies: F = {:.3}, p = {:.3}",
        test.statistic, test.p_value
    );
    Ok(())
}
