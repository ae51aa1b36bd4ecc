//! "Detecting and Explaining Unlawful Insider Trading", from trades and a list of defendants to
//! its Table 4: boosting on few and many rows, with few and many features. Unlike the paper's,
//! the folds keep each insider on one side.
//!
//! `cargo run --release -p tipoff-examples --bin shap_paper [DIR]`

use rand::seq::SliceRandom;
use tipoff::io::TableKind;
use tipoff::market::indicators::Paper;
use tipoff::ml::evaluate::{EvaluateParams, FoldParams};
use tipoff::ml::pipeline::{Dataset, Preset};
use tipoff::ml::{Categories, Column, Frame};
use tipoff_examples::{RATES, Result, cases, print_heading, print_row};

/// The paper's small sample has this many rows of each class.
const FEW: usize = 160;

fn few_rows(data: &Dataset) -> Result<Dataset> {
    let mut order: Vec<usize> = (0..data.labels.len()).collect();
    order.shuffle(&mut tipoff_core::stream(0, 0));
    let of_class =
        |class| order.iter().copied().filter(move |&row| data.labels[row] == class).take(FEW);
    let rows: Vec<usize> = of_class(true).chain(of_class(false)).collect();
    let mut frame = Frame::default();
    for (name, column) in data.frame.columns() {
        frame = match column {
            Column::Numbers(all) => {
                frame.with(name, rows.iter().map(|&row| all[row]).collect::<Vec<_>>())?
            }
            Column::Categories(all) => {
                let cells = rows.iter().map(|&row| &all.levels()[all.codes()[row] as usize]);
                frame.with(name, cells.collect::<Categories>())?
            }
        };
    }
    let groups = data.groups.as_ref().map(|all| rows.iter().map(|&row| all[row]).collect());
    Ok(Dataset::new(frame, rows.iter().map(|&row| data.labels[row]).collect()).groups(groups))
}

fn main() -> Result {
    let [few, many] = [Paper::ShapStarred, Paper::Shap]
        .map(|paper| cases(paper, TableKind::Trades, &[30], 1.0, None));
    let (few, many) = (few?.data, many?.data);
    let evaluate = EvaluateParams::default().folds(FoldParams::default().repeats(3));
    print_heading("Five folds, three times", &RATES);
    for data in [few_rows(&few)?, few_rows(&many)?, few, many] {
        let (rows, features) = (data.labels.len(), data.frame.columns().len());
        let metrics = evaluate.evaluate(&Preset::Boost.params(rows), &data)?.metrics;
        print_row(&format!("{rows} rows, {features} features"), &RATES, |metric| {
            metrics.value(metric)
        });
    }
    Ok(())
}
