//! What the examples of the three supervised papers share.

mod made_up;
// Under tests/, it would make `cargo test` build every program.
#[cfg(test)]
mod manual;

use std::path::PathBuf;

use tipoff::features::FeatureParams;
use tipoff::io::cases::CaseParams;
use tipoff::io::{OutputFolder, ReadParams, TableKind, read_raw_tables};
use tipoff::market::indicators::{IndicatorParams, Paper};
use tipoff::market::labels::{ControlParams, Matching};
use tipoff::ml::evaluate::{Metric, auc};
use tipoff::train::{Roles, TrainingCases};

/// Any failure of an example.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The measures of the NSGA and SHAP papers' tables. Positive is the suspicious class.
pub const RATES: [Metric; 7] = [
    Metric::Auc,
    Metric::Accuracy,
    Metric::Recall,
    Metric::Specificity,
    Metric::Precision,
    Metric::FalsePositiveRate,
    Metric::FalseNegativeRate,
];

/// Goes from raw tables to a paper's indicators for the cases and `ratio` of its controls each.
///
/// The tables are those of the folder on the command line, or else made-up ones. `rows`
/// says whether to use its events or its trades; a `defendants.csv` there labels trades.
///
/// # Errors
/// If the tables cannot be read, or have no case.
pub fn cases(
    paper: Paper,
    rows: TableKind,
    windows: &[u16],
    ratio: f64,
    task: Option<&str>,
) -> Result<TrainingCases> {
    let scratch = tempfile::tempdir()?;
    let folder = std::env::args().nth(1).map_or_else(|| scratch.path().into(), PathBuf::from);
    if folder == scratch.path() {
        let truths = made_up::write(&folder)?;
        let (leaks, chances): (Vec<_>, Vec<_>) =
            truths.iter().map(|truth| (truth.leaks, truth.chance_of_leak())).unzip();
        println!(
            "Made-up tables: the figures show the method, and say nothing about real markets.\n\
             Without the run-up, the true chances of a leak have an AUC of {:.3}.",
            auc(&leaks, &chances)?
        );
    }
    let mut read = ReadParams::default();
    let labels = (rows == TableKind::Trades).then_some(TableKind::Defendants);
    for table in labels.into_iter().chain([rows]) {
        let file = folder.join(format!("{table}.csv"));
        read.files.extend(file.exists().then_some((table, file)));
    }
    let tables = read_raw_tables(&folder, &read)?;
    let matching = match paper {
        Paper::Nsga => Matching::Within(45),
        Paper::MultiTask => Matching::Size,
        _ => Matching::Random,
    };
    let features = FeatureParams::default()
        .indicators(
            IndicatorParams::default().windows(windows.into()).only(vec![paper.name().into()]),
        )
        .controls(Some(ControlParams::default().ratio(ratio).matching(matching)))
        .run(&tables)?;
    features.notes.iter().for_each(|note| println!("Note: {note}."));
    let mut out = OutputFolder::create(&scratch)?;
    features.write(&tables, "table.csv", &mut out)?;
    out.publish()?;

    // Of the rows' own columns, only those that the paper names are features.
    let is_indicator = |name: &str| {
        tipoff::market::indicators::catalogue()
            .any(|entry| entry.is_called(name) && entry.papers().any(|p| p == paper))
    };
    let group = if tables.rows.column("investor").is_some() { "investor" } else { "company" };
    let table = CaseParams::default().read(scratch.path().join("table.csv"))?;
    let others = table.columns().map(|column| table.name(column)).filter(|&name| {
        !(is_indicator(name) || ["label", group].contains(&name) || Some(name) == task)
    });
    let roles = Roles::default()
        .label("label".into())
        .group(Some(group.into()))
        .task(task.map(String::from));
    Ok(roles.drop(others.map(String::from).collect()).assign(&table)?)
}

/// Prints the heading of a table of `metrics`.
pub fn print_heading(title: &str, metrics: &[Metric]) {
    let names: String = metrics.iter().map(|metric| format!("  {:>9}", metric.name())).collect();
    println!("\n{title:<28}{names}");
}

/// Prints one row of such a table.
pub fn print_row(name: &str, metrics: &[Metric], value: impl Fn(Metric) -> Option<f64>) {
    let cell = |&metric: &Metric| {
        let text = value(metric).map_or("-".into(), |value| format!("{value:.3}"));
        format!("  {text:>width$}", width = metric.name().len().max(9))
    };
    println!("{name:<28}{}", metrics.iter().map(cell).collect::<String>());
}
