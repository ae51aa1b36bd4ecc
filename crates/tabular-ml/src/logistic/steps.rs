//! Directions in which the loss falls.

use ndarray::Array1;
use tipoff_core::{Cancelled, Stage};

use super::problem::{Problem, Trial};

/// The changes of point and of gradient so far, from which L-BFGS estimates the curvature.
#[derive(Default)]
pub(super) struct History(Vec<(Array1<f64>, Array1<f64>)>);

impl History {
    pub fn push(&mut self, from: &Trial, to: &Trial) {
        let (moved, turned) = (&to.point - &from.point, &to.gradient - &from.gradient);
        if moved.dot(&turned) > 0.0 {
            self.0.push((moved, turned));
        }
    }

    pub fn step(&self, trial: &Trial) -> Array1<f64> {
        let (mut step, mut shares) = (-&trial.gradient, Vec::new());
        for (moved, turned) in self.0.iter().rev() {
            shares.push(moved.dot(&step) / moved.dot(turned));
            step.scaled_add(-shares[shares.len() - 1], turned);
        }
        // Uncorrelated columns of unit variance would each have the rows' whole curvature.
        let first = || trial.curvatures.iter().sum::<f64>().recip();
        step *= self
            .0
            .last()
            .map_or_else(first, |(moved, turned)| moved.dot(turned) / turned.dot(turned));
        for ((moved, turned), share) in self.0.iter().zip(shares.iter().rev()) {
            let back = turned.dot(&step) / moved.dot(turned);
            step.scaled_add(share - back, moved);
        }
        step
    }
}

/// Newton's step, by conjugate gradients.
pub(super) fn newton(
    problem: &Problem,
    trial: &mut Trial,
    stage: &Stage,
) -> Result<Array1<f64>, Cancelled> {
    let mut step = Array1::zeros(trial.point.len());
    let (mut residual, mut direction) = (-&trial.gradient, -&trial.gradient);
    let mut size = residual.dot(&residual);
    let enough = size * 1e-4;
    for _ in 0..2 * step.len() {
        let bent = problem.bend(trial, &direction);
        let length = size / direction.dot(&bent);
        if !length.is_finite() {
            break;
        }
        step.scaled_add(length, &direction);
        residual.scaled_add(-length, &bent);
        let previous = std::mem::replace(&mut size, residual.dot(&residual));
        if size <= enough {
            break;
        }
        direction = direction * (size / previous) + &residual;
        stage.advance(0)?;
    }
    Ok(step)
}
