//! Sequential minimal optimisation, with the second-order choice of pairs from Fan, Chen and
//! Lin, "Working Set Selection Using Second Order Information for Training Support Vector
//! Machines".

use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch};

use super::cache::KernelCache;
use crate::Error;
use crate::check::{require, require_positive};

/// Stands in for the curvature where the kernel is not positive definite.
const LEAST_CURVATURE: f64 = 1e-12;
const STEPS_BETWEEN_REPORTS: usize = 64;

/// Why the solver of a support vector machine stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SolverStop {
    /// The optimality conditions hold within the tolerance.
    Converged,
    /// It ran out of steps.
    MaxIterations,
}

/// Minimise ½ wᵀKw - targetᵀw over lower ≤ w ≤ upper, keeping the sum of w as at the start.
///
/// The weights carry the class's sign, and the decision value is Σ wᵢ K(xᵢ, x) + bias.
///
/// | Machine | target | bounds | start |
/// |---|---|---|---|
/// | Classifier | +1 or -1 | (0, C) or (-C, 0) | 0 |
/// | One-class | 0 | (0, 1) | sums to nu × rows |
pub(crate) struct Dual {
    pub target: Vec<f64>,
    pub bounds: Vec<(f64, f64)>,
    pub start: Vec<f64>,
}

pub(crate) struct Limits {
    pub tolerance: f64,
    pub max_iterations: usize,
}

impl Limits {
    pub fn validate(&self) -> Result<(), Error> {
        require_positive("tolerance", self.tolerance)?;
        require(self.max_iterations > 0, "max_iterations", "at least 1", self.max_iterations)
    }
}

pub(crate) struct Solution {
    /// One for each row; those that are not 0 mark the support vectors.
    pub weights: Vec<f64>,
    /// Each row's target less its decision value without the bias.
    pub residual: Vec<f64>,
    pub bias: f64,
    pub iterations: usize,
    pub stop: SolverStop,
}

impl Dual {
    /// O(rows) a step, and O(rows × columns) more for each kernel row that is not cached.
    pub fn solve(
        self,
        cache: &mut KernelCache,
        limits: &Limits,
        watch: &dyn Watch,
    ) -> Result<Solution, Error> {
        let diagonal = cache.diagonal();
        let stage = Stage::new("fitting support vectors", limits.max_iterations, watch);
        let mut state = State { weights: self.start, residual: self.target, bounds: self.bounds };
        for (row, &weight) in state.weights.iter().enumerate().filter(|(_, w)| **w != 0.0) {
            state.residual.iter_mut().zip(&*cache.row(row)).for_each(|(r, k)| *r -= weight * k);
            stage.advance(0)?;
        }
        let mut iterations = 0;
        let stop = loop {
            if iterations == limits.max_iterations {
                break SolverStop::MaxIterations;
            }
            if !state.step(cache, &diagonal, limits.tolerance) {
                break SolverStop::Converged;
            }
            iterations += 1;
            if iterations % STEPS_BETWEEN_REPORTS == 0 {
                stage.advance(STEPS_BETWEEN_REPORTS)?;
            }
        };
        Ok(Solution {
            bias: state.bias(),
            weights: state.weights,
            residual: state.residual,
            iterations,
            stop,
        })
    }
}

struct State {
    weights: Vec<f64>,
    /// target - Kw, the direction of steepest descent.
    residual: Vec<f64>,
    bounds: Vec<(f64, f64)>,
}

impl State {
    fn can_rise(&self, row: usize) -> bool {
        self.weights[row] < self.bounds[row].1
    }

    fn can_fall(&self, row: usize) -> bool {
        self.weights[row] > self.bounds[row].0
    }

    /// Moves weight between the best pair of rows; false if no pair is worth it.
    fn step(&mut self, cache: &mut KernelCache, diagonal: &[f64], tolerance: f64) -> bool {
        let rows = 0..self.weights.len();
        let by_residual = |&a: &usize, &b: &usize| self.residual[a].total_cmp(&self.residual[b]);
        let Some(rising) = rows.clone().filter(|&row| self.can_rise(row)).max_by(by_residual)
        else {
            return false;
        };
        let rising_row = cache.row(rising);
        let (mut widest, mut best_gain, mut best) = (0.0_f64, 0.0, None);
        for row in rows.filter(|&row| self.can_fall(row)) {
            let gap = self.residual[rising] - self.residual[row];
            if gap > 0.0 {
                widest = widest.max(gap);
                let curvature = diagonal[rising] + diagonal[row] - 2.0 * rising_row[row];
                let step = gap / if curvature > 0.0 { curvature } else { LEAST_CURVATURE };
                if gap * step >= best_gain {
                    (best_gain, best) = (gap * step, Some((row, step)));
                }
            }
        }
        let Some((falling, step)) = best.filter(|_| widest >= tolerance) else {
            return false;
        };

        let (ceiling, floor) = (self.bounds[rising].1, self.bounds[falling].0);
        let (headroom, legroom) = (ceiling - self.weights[rising], self.weights[falling] - floor);
        let step = step.min(headroom).min(legroom);
        // A weight that reaches its bound must equal it exactly.
        self.weights[rising] = if step == headroom { ceiling } else { self.weights[rising] + step };
        self.weights[falling] = if step == legroom { floor } else { self.weights[falling] - step };
        let falling_row = cache.row(falling);
        for ((residual, up), down) in self.residual.iter_mut().zip(&*rising_row).zip(&*falling_row)
        {
            *residual -= step * (up - down);
        }
        true
    }

    /// The mean residual of the weights strictly inside their bounds, or else
    /// the middle of the range that the others allow.
    fn bias(&self) -> f64 {
        let (mut sum, mut inside) = (0.0, 0.0);
        let (mut least, mut most) = (f64::NEG_INFINITY, f64::INFINITY);
        for (row, &residual) in self.residual.iter().enumerate() {
            match (self.can_rise(row), self.can_fall(row)) {
                (true, true) => (sum, inside) = (sum + residual, inside + 1.0),
                (true, false) => least = least.max(residual),
                (false, true) => most = most.min(residual),
                (false, false) => {}
            }
        }
        match (least.is_finite(), most.is_finite()) {
            _ if inside > 0.0 => sum / inside,
            (true, true) => least.midpoint(most),
            (true, false) => least,
            (false, true) => most,
            (false, false) => 0.0,
        }
    }
}
