//! The level, power and speed of the validation.
//!
//! - `validation level [PAIRS]`: how often the permutation tests reject clouds of one law.
//! - `validation power [PAIRS]`: how often they reject clouds that differ.
//! - `validation wald [PAIRS]`: how often the paper's Wald test rejects clouds of one law.
//! - `validation market [DIR]`: every pair of a folder, or of a simulated market with no leak.

#[path = "../../../crates/gpd-fit/tests/gibbs/law.rs"]
mod law;

use std::time::Instant;

use gpd_fit::paper::WaldParams;
use gpd_fit::{FitParams, Form, PermutationParams, Projected, Variance};
use rayon::prelude::*;
use tipoff::io::{ReadParams, read_market};
use tipoff::sim::market::MarketParams;
use tipoff::validate::ValidateParams;

use law::{Law, PLAIN, clouds};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The tests use the seeds below this.
const FIRST_SEED: u64 = 1000;

/// The percentage of each column's p-values that are at most 0.05.
fn rejected<const N: usize>(p_values: &[[f64; N]]) -> String {
    let count = |column: usize| p_values.iter().filter(|row| row[column] <= 0.05).count();
    let percent = |column| format!("{:.1}", 100.0 * count(column) as f64 / p_values.len() as f64);
    (0..N).map(percent).collect::<Vec<_>>().join(" | ")
}

fn level(pairs: u64) -> Result {
    let (long, runs) = (Law { rows: 150, ..PLAIN }, Law { window: 5, correlation: 0.8, ..PLAIN });
    let cases = [
        ("one law, 50:50", [PLAIN, PLAIN]),
        ("one law, 50:150", [PLAIN, long]),
        ("one law, 50:50, correlated windows of 5", [runs, runs]),
        ("one law, 50:50, only the first in such windows", [runs, PLAIN]),
        ("the same with correlation 0.3", [Law { correlation: 0.3, ..runs }, PLAIN]),
    ];
    rejections(&cases, pairs)
}

fn power(pairs: u64) -> Result {
    let cases = [
        ("spread doubled, 50:50", [Law { spread: 2.0, ..PLAIN }, PLAIN]),
        ("mean higher by half a deviation, 50:50", [Law { mean: 0.5, ..PLAIN }, PLAIN]),
    ];
    rejections(&cases, pairs)
}

fn rejections(cases: &[(&str, [Law; 2])], pairs: u64) -> Result {
    println!("| Samples | Shape | Mean |");
    for &(name, laws) in cases {
        let p_values = (FIRST_SEED..FIRST_SEED + pairs).into_par_iter().map(|seed| {
            let (params, clouds) = (PermutationParams::default().seed(seed), clouds(laws, seed));
            Ok([params.shape_test(&clouds)?.p_value, params.mean_test(&clouds, 0)?.p_value])
        });
        let p_values = p_values.collect::<std::result::Result<Vec<_>, gpd_fit::Error>>()?;
        println!("| {name} | {} |", rejected(&p_values));
    }
    Ok(())
}

fn wald(pairs: u64) {
    println!("| Form | Sizes | Pairs fitted | Fisher | Sandwich |");
    for form in [Form::Literal, Form::Tilted] {
        for rows in [50, 150] {
            let p_values = (FIRST_SEED..FIRST_SEED + pairs).into_par_iter().filter_map(|seed| {
                let diagrams = clouds([PLAIN, Law { rows, ..PLAIN }], seed).diagrams().ok()?;
                let params = FitParams::default().form(form).max_nodes(8);
                let [a, b] = diagrams.map(|of| params.fit(&Projected::new(&of[0])?));
                let fits = [a.as_ref().ok()?, b.as_ref().ok()?];
                let test = |variance| WaldParams::default().variance(variance).test(&[fits]).ok();
                Some([test(Variance::Fisher)?.bonferroni, test(Variance::Sandwich)?.bonferroni])
            });
            let p_values: Vec<_> = p_values.collect();
            println!("| {form:?} | 50:{rows} | {} | {} |", p_values.len(), rejected(&p_values));
        }
    }
}

fn market(dir: Option<&str>) -> Result {
    let market = match dir {
        Some(dir) => read_market(dir, &ReadParams::default())?.market,
        None => MarketParams::default().leaks(false).seed(FIRST_SEED).simulate()?.market,
    };
    let start = Instant::now();
    let validation = ValidateParams::default().all(true).run(&market)?;
    let (seconds, summary) = (start.elapsed().as_secs_f64(), validation.summary());
    let tests = validation.pairs.iter().filter_map(|pair| pair.test.as_ref());
    let p_values: Vec<_> = tests.map(|test| [test.shape.p_value, test.mean.p_value]).collect();
    println!("| Trades | Pairs | Tested | Fitted | Shape | Mean | News spread | Seconds |");
    println!(
        "| {} | {} | {} | {} | {} | {:.2} | {seconds:.1} |",
        market.trade_count(),
        summary.pairs,
        summary.tested,
        summary.fitted,
        rejected(&p_values),
        summary.news_spread.unwrap_or(f64::NAN),
    );
    Ok(())
}

fn main() -> Result {
    let mut arguments = std::env::args().skip(1);
    let (study, value) = (arguments.next(), arguments.next());
    let pairs = |default| value.as_ref().map_or(Ok(default), |pairs| pairs.parse());
    match study.as_deref() {
        Some("level") => level(pairs(1000)?)?,
        Some("power") => power(pairs(200)?)?,
        Some("wald") => wald(pairs(150)?),
        Some("market") => market(value.as_deref())?,
        _ => return Err("usage: validation level|power|wald [PAIRS] | market [DIR]".into()),
    }
    Ok(())
}
