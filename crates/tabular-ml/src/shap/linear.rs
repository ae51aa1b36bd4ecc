use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

use super::{Baseline, Shap, Unit};
use crate::logistic::Logistic;

/// The exact values of a sum: each coefficient times its column's distance from the background's
/// mean. Column `c` is credited to the feature `owners[c]`.
pub(super) fn explain(
    model: &Logistic,
    x: ArrayView2<f64>,
    background: ArrayView2<f64>,
    owners: &[usize],
    features: usize,
) -> Shap {
    let coefficients = ArrayView1::from(model.coefficients());
    let means = background.sum_axis(Axis(0)) / background.nrows() as f64;
    let mut values = Array2::zeros((x.nrows(), features));
    for (row, mut values) in x.outer_iter().zip(values.outer_iter_mut()) {
        for (column, &owner) in owners.iter().enumerate() {
            values[owner] += coefficients[column] * (row[column] - means[column]);
        }
    }
    Shap {
        values,
        std_errors: None,
        bases: Array1::from_elem(x.nrows(), model.intercept() + means.dot(&coefficients)),
        outputs: x.dot(&coefficients) + model.intercept(),
        unit: Unit::LogOdds,
        baseline: Baseline::Background(background.nrows()),
    }
}
