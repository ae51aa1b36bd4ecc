//! Logistic regression.

mod dual;
mod hessian;
mod problem;
mod steps;
mod table;

use ndarray::{Array1, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters};

use crate::check::{require, require_positive, require_queries};
use crate::classifier::sigmoid;
use crate::stored::{Format, all_bounded, require_sound};
use crate::{Cases, Classifier, Error, Learner, SolverStop};
use problem::Problem;
use steps::Steps;

/// Settings of logistic regression with an L2 penalty, which spares the intercept. The loss
/// and the default `c` are scikit-learn's.
///
/// The solver is L-BFGS, at O(rows × columns) a step, and does not copy the table. With twice as
/// many columns as rows it starts from coordinate descent on the dual problem. Where the steps are
/// slow, as on correlated columns, it is preconditioned by the Hessian of a sample of the rows, at
/// O(sample × columns × the lesser of the two). A table with more columns than rows is then copied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LogisticParams {
    /// The inverse of the penalty, above 0. Default 1.
    pub c: f64,
    /// Stop once a step promises less than this fall in the mean loss, unless an outlier is holding
    /// the steps back. Above 0; default 1e-8.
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
        let (problem, mut trial) = Problem::new(x.view(), targets, self.c)?;
        let stage = Stage::new("fitting the regression", self.max_iterations, watch);
        let (mut steps, goal) = (Steps::new(&problem, &trial), self.tolerance * x.nrows() as f64);
        let mut stop = SolverStop::MaxIterations;
        if let Some(step) = dual::first_step(&problem, &trial, self.c, goal, &stage)? {
            trial = steps.take(&trial, &step).unwrap_or(trial);
        }
        for left in (1..=self.max_iterations).rev() {
            let (step, promise) = steps.next(&trial, goal, left, &stage)?;
            stage.advance(1)?;
            if promise < goal && steps.is_settled() {
                // The last step is not checked, so a long one, where the loss is flat, is not
                // taken.
                if step.iter().all(|change| change.abs() < 0.01) {
                    trial.point += &step;
                }
                stop = SolverStop::Converged;
                break;
            }
            match steps.take(&trial, &step) {
                Some(lower) => trial = lower,
                // A fall this small is lost in the rounding of the loss.
                None if promise < 1e-12 * trial.loss.max(1.0) => {
                    stop = SolverStop::Converged;
                    break;
                }
                None if steps.failures > 1 => break,
                None => {}
            }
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
    /// The model that reads each cell as `slope` × cell + `offset`.
    pub(crate) fn after(mut self, slope: f64, offset: f64) -> Self {
        self.0.intercept += offset * self.0.coefficients.iter().sum::<f64>();
        self.0.coefficients.iter_mut().for_each(|coefficient| *coefficient *= slope);
        self
    }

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
