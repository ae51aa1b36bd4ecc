//! `tabular-ml`: scores two classifiers on rows that they have not seen.

use rand::RngExt;
use tabular_ml::Frame;
use tabular_ml::evaluate::{EvaluateParams, Metric};
use tabular_ml::pipeline::{Dataset, Preset};

const ROWS: usize = 600;

fn main() -> Result<(), tabular_ml::Error> {
    // A large move either way makes a case likely, which no straight line can express.
    let mut rng = tipoff_core::stream(0, 0);
    let run_up: Vec<f64> = (0..ROWS).map(|_| rng.random_range(-1.0..1.0)).collect();
    let noise: Vec<f64> = (0..ROWS).map(|_| rng.random()).collect();
    let labels = run_up.iter().map(|change| rng.random_bool(change * change)).collect();
    let frame = Frame::default().with("run_up", run_up)?.with("noise", noise)?;
    let data = Dataset::new(frame, labels);

    for model in [Preset::Logistic, Preset::Boost] {
        let evaluation = EvaluateParams::default().evaluate(&model.params(ROWS), &data)?;
        if let Some(auc) = evaluation.metrics.value(Metric::Auc) {
            println!("{}: AUC {auc:.2}", model.name());
        }
    }
    Ok(())
}
