//! "Identification of Insider Trading Using Extreme Gradient Boosting and Multi-Objective
//! Optimization", from raw tables to its comparison and importances by window length.
//!
//! `cargo run --release -p tipoff-examples --bin nsga_paper [DIR]`

use tipoff::io::TableKind;
use tipoff::market::indicators::Paper;
use tipoff::ml::evaluate::Metric;
use tipoff::train::{Protocol, Studies, TrainParams};
use tipoff_examples::{RATES, Result, cases, print_heading, print_row};

const WINDOWS: [u16; 3] = [30, 60, 90];

fn main() -> Result {
    let cases = cases(Paper::Nsga, TableKind::Events, &WINDOWS, 1.0, None)?;
    let training = TrainParams::default()
        .models(Protocol::Nsga.models())
        .protocol(Some(Protocol::Nsga))
        .studies(Studies::default().windows(WINDOWS.map(|days| days.to_string()).into()))
        .run(&cases)?;
    for own in &training.studies.window_importance {
        print_heading(&format!("{} days, {} rows", own.window, cases.data.labels.len()), &RATES);
        for row in training.studies.rows.iter().filter(|row| row.level == own.window) {
            print_row(&row.model, &RATES, |metric| {
                row.values[Metric::ALL.iter().position(|&known| known == metric)?]
            });
        }
        let shares: Vec<_> =
            own.shares.iter().map(|(name, share)| format!("{name} {share:.3}")).collect();
        println!("Importance in {}: {}", own.model, shares.join(", "));
    }
    let test = training.studies.window_friedman.ok_or("an accuracy is undefined")?;
    println!(
        "\nFriedman's test of the accuracies: F = {:.3}, p = {:.3}",
        test.statistic, test.p_value
    );
    Ok(())
}
