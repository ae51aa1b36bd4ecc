//! A first step for a wide table, by coordinate descent on the dual problem.
//!
//! The coefficients are C times the sum of the rows weighted by their residuals. With many more
//! columns than rows, the rows tend to be nearly orthogonal, and a few passes that each solve for
//! one residual at a time then come close to the optimum.

use fearless_simd::{Level, dispatch};
use ndarray::Array1;
use tipoff_core::{Cancelled, Stage};

use super::problem::{Problem, Trial};
use super::table::{aligned, centred_dot};
use crate::classifier::sigmoid;

/// With fewer columns for each row, L-BFGS is as quick.
const MIN_COLUMNS_PER_ROW: usize = 2;
const MAX_PASSES: usize = 20;

/// The step from `start`, unless the table is too narrow or its rows too alike.
pub(super) fn first_step(
    problem: &Problem,
    start: &Trial,
    c: f64,
    goal: f64,
    stage: &Stage,
) -> Result<Option<Array1<f64>>, Cancelled> {
    let (centres, rows) = (problem.centres(), problem.rows());
    let columns = centres.len();
    if columns < MIN_COLUMNS_PER_ROW * rows {
        return Ok(None);
    }
    // The residuals must sum to 0. The intercept is that condition's multiplier in an augmented
    // Lagrangian, whose weight makes it count as much as an average direction of the rows.
    let weight = c * problem.scales.iter().take(columns).map(|scale| scale * scale).sum::<f64>()
        / rows as f64;
    let (mut intercept, mut coefficients) = (start.point[columns], aligned(vec![0.0; columns]));
    let (mut residuals, mut squares, mut last) = (vec![0.0; rows], Vec::new(), f64::INFINITY);
    let mut centred = Vec::new();
    let cells = coefficients.as_slice_mut().unwrap_or_default();
    for pass in 0..MAX_PASSES {
        let mut progress = 0.0;
        dispatch!(Level::new(), simd => for (at, (row, target)) in problem.cases().enumerate() {
            let margin = centred_dot(simd, row, centres, cells) + intercept;
            if pass == 0 {
                centred.clear();
                centred.extend(row.iter().zip(centres).map(|(value, centre)| value - centre));
                squares.push(c * centred_dot(simd, row, centres, &centred) + weight);
            }
            let change = residual(margin - squares[at] * residuals[at], squares[at], target, margin) - residuals[at];
            for (cell, (value, centre)) in cells.iter_mut().zip(row.iter().zip(centres)) {
                *cell += c * change * (value - centre);
            }
            residuals[at] += change;
            intercept += weight * change;
            progress += squares[at] * change * change;
        });
        intercept += weight * residuals.iter().sum::<f64>();
        stage.advance(0)?;
        let rate = progress / last;
        if pass == 1 && rate > 0.5 {
            return Ok(None);
        }
        if pass > 0 && (rate > 0.5 || progress * rate < goal) {
            break;
        }
        last = progress;
    }
    let point = Array1::from_iter(coefficients.into_iter().chain([intercept])) * &problem.scales;
    Ok(Some(point - &start.point).filter(|step| step.dot(&start.gradient) < 0.0))
}

/// The residual r = target - sigmoid(others + square × r) of one row, by Newton's method on its
/// margin from `guess`, inside a bracket.
fn residual(others: f64, square: f64, target: f64, guess: f64) -> f64 {
    let (mut low, mut high) = (others + square * (target - 1.0), others + square * target);
    let mut margin = guess;
    for _ in 0..50 {
        let chance = sigmoid(margin);
        let excess = margin - others - square * (target - chance);
        (low, high) = if excess < 0.0 { (margin, high) } else { (low, margin) };
        let step = excess / (1.0 + square * chance * (1.0 - chance));
        if step.abs() < 1e-4 {
            return target - chance + step * chance * (1.0 - chance);
        }
        margin -= step;
        if !(low < margin && margin < high) {
            margin = low.midpoint(high);
        }
    }
    target - sigmoid(margin)
}
