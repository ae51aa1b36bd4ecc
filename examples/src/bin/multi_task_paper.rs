//! "Identification of Insider Trading in the Securities Market Based on Multi-task Deep Neural
//! Network", from raw tables to its Table 6. Screening and SMOTE are fitted inside each fold.
//!
//! `cargo run --release -p tipoff-examples --bin multi_task_paper [DIR]`

use tipoff::io::TableKind;
use tipoff::market::indicators::Paper;
use tipoff::ml::evaluate::Metric;
use tipoff::ml::pipeline::Preset::{Ann, Boost, Forest, Logistic, Mtl, Svm};
use tipoff::train::TrainParams;
use tipoff_examples::{Result, cases, print_heading, print_row};

const METRICS: [Metric; 4] = [Metric::Accuracy, Metric::Recall, Metric::Auc, Metric::F1];

fn main() -> Result {
    let cases = cases(Paper::MultiTask, TableKind::Events, &[30], 3.5, Some("industry"))?;
    let training = TrainParams::default()
        .models(vec![Logistic, Svm, Forest, Boost, Ann, Mtl])
        .single_task(true)
        .paper_network(true)
        .screen(Some(Default::default()))
        .smote(Some(Default::default()))
        .run(&cases)?;
    print_heading("Mean over industries", &METRICS);
    for model in &training.contenders {
        print_row(&model.name, &METRICS, |metric| model.evaluation.task_mean(metric));
    }
    Ok(())
}
