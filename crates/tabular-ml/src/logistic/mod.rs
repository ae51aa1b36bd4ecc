//! Logistic regression.

mod problem;
mod steps;

use ndarray::{Array1, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters};

use crate::check::{require, require_positive, require_queries};
use crate::classifier::sigmoid;
use crate::stored::{Format, all_bounded, require_sound};
use crate::{Cases, Classifier, Error, Learner, SolverStop};
use problem::Problem;
use steps::History;

/// A fit that takes more steps than this is badly conditioned, and goes on with Newton's.
const QUASI_NEWTON_STEPS: usize = 25;

/// Settings of logistic regression with an L2 penalty, which spares the intercept. The loss
/// and the default `c` are scikit-learn's.
///
/// The first steps are those of L-BFGS, at O(rows × columns) each. Any later ones are Newton's,
/// solved by conjugate gradients. The table is not copied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LogisticParams {
    /// The inverse of the penalty, above 0. Default 1.
    pub c: f64,
    /// Stop once a step promises less than this fall in the mean loss. Above 0; default 1e-8.
    pub tolerance: f64,
    /// The most steps, at least 1. Default 100.
    pub max_iterations: usize,
}

setters!(LogisticParams { c: f64, tolerance: f64, max_iterations: usize });

impl Default for LogisticParams {
    fn default() -> Self {
        Self { c: 1.0, tolerance: 1e-8, max_iterations: 100 }
    }
}

impl Learner for LogisticParams {
    type Model = Logistic;

    fn validate(&self) -> Result<(), Error> {
        require_positive("c", self.c)?;
        require_positive("tolerance", self.tolerance)?;
        require(self.max_iterations > 0, "max_iterations", "at least 1", 0)
    }

    fn fit_with(&self, cases: Cases, watch: impl Watch) -> Result<Logistic, Error> {
        self.validate()?;
        cases.validate()?;
        self.fit_targets(cases.x, &cases.targets(), &watch)
    }
}

impl LogisticParams {
    /// Fits `targets` from 0 to 1.
    pub(crate) fn fit_targets(
        &self,
        x: ArrayView2<f64>,
        targets: &[f64],
        watch: &dyn Watch,
    ) -> Result<Logistic, Error> {
        let x = x.as_standard_layout();
        let problem = Problem::new(x.view(), targets, self.c)?;
        let stage = Stage::new("fitting the regression", self.max_iterations, watch);
        let (mut trial, mut history) = (problem.start(), History::default());
        let mut stop = SolverStop::MaxIterations;
        for round in 0..self.max_iterations {
            let step = match round < QUASI_NEWTON_STEPS.min(self.max_iterations / 2) {
                true => history.step(&trial),
                false => steps::newton(&problem, &mut trial, &stage)?,
            };
            stage.advance(1)?;
            if -0.5 * step.dot(&trial.gradient) < self.tolerance * problem.rows() {
                (trial.point, stop) = (trial.point + step, SolverStop::Converged);
                break;
            }
            let mut trials =
                (0..40).map(|halvings| problem.at(&trial.point + &step * 0.5_f64.powi(halvings)));
            let Some(lower) = trials.find(|other| other.loss < trial.loss) else {
                stop = SolverStop::Converged;
                break;
            };
            history.push(&trial, &lower);
            trial = lower;
        }
        let (coefficients, intercept) = problem.unscaled(&trial.point);
        Ok(Logistic(Parts { format: Format::default(), coefficients, intercept, stop }))
    }
}

/// A fitted logistic regression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Logistic(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Parts {
    format: Format,
    coefficients: Vec<f64>,
    intercept: f64,
    stop: SolverStop,
}

impl TryFrom<Parts> for Logistic {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        let bounded = all_bounded(parts.coefficients.iter().chain([&parts.intercept]));
        require_sound(bounded, "a coefficient is out of range")?;
        Ok(Self(parts))
    }
}

impl Logistic {
    /// The change in log-odds for one unit of each column.
    pub fn coefficients(&self) -> &[f64] {
        &self.0.coefficients
    }

    /// The log-odds of a row of zeros.
    pub fn intercept(&self) -> f64 {
        self.0.intercept
    }

    /// Why the solver stopped.
    pub fn stop(&self) -> SolverStop {
        self.0.stop
    }
}

impl Classifier for Logistic {
    fn columns(&self) -> usize {
        self.0.coefficients.len()
    }

    fn probabilities(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        require_queries(x, self.columns())?;
        let sums = x.as_standard_layout().dot(&ArrayView1::from(self.coefficients()));
        Ok(sums.mapv_into(|sum| sigmoid(sum + self.0.intercept)))
    }
}
