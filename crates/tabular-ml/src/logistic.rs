//! Logistic regression.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, s};
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters};

use crate::check::{require, require_finite, require_positive, require_queries};
use crate::classifier::{cross_entropy, sigmoid};
use crate::stored::{Format, all_bounded, require_sound};
use crate::{Cases, Classifier, Error, Learner, SolverStop};

/// Settings of logistic regression with an L2 penalty, which spares the intercept. The loss
/// and the default `c` are scikit-learn's.
///
/// Each Newton step is solved by conjugate gradients, at O(rows × columns) an iteration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LogisticParams {
    /// The inverse of the penalty, above 0. Default 1.
    pub c: f64,
    /// Stop once a step promises less than this fall in the mean loss. Above 0; default 1e-12.
    pub tolerance: f64,
    /// The most Newton steps, at least 1. Default 100.
    pub max_iterations: usize,
}

setters!(LogisticParams { c: f64, tolerance: f64, max_iterations: usize });

impl Default for LogisticParams {
    fn default() -> Self {
        Self { c: 1.0, tolerance: 1e-12, max_iterations: 100 }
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
        require_finite(x)?;
        // Centring and scaling change how well the steps are conditioned, and not the optimum.
        let (rows, columns) = x.dim();
        let centres = x.sum_axis(Axis(0)) / rows as f64;
        let scales = (x.var_axis(Axis(0), 0.0) + 1.0 / (self.c * rows as f64)).sqrt();
        let mut design = Array2::ones((rows, columns + 1));
        design.slice_mut(s![.., ..columns]).assign(&((&x - &centres) / &scales));
        let penalties = scales.iter().map(|scale| 1.0 / (self.c * scale * scale)).chain([0.0]);
        let problem = Problem { design, targets: targets.into(), penalties: penalties.collect() };

        let stage = Stage::new("fitting the regression", self.max_iterations, watch);
        let (mut point, mut stop) = (Array1::zeros(columns + 1), SolverStop::MaxIterations);
        for _ in 0..self.max_iterations {
            let (step, promise) = problem.newton_step(&point, &stage)?;
            stage.advance(1)?;
            let loss = problem.loss(&point);
            let mut trials = (0..40).map(|halvings| &point + &step * 0.5_f64.powi(halvings));
            let lower = trials.find(|trial| problem.loss(trial) < loss);
            let is_done = lower.is_none() || promise < self.tolerance * rows as f64;
            point = lower.unwrap_or(point);
            if is_done {
                stop = SolverStop::Converged;
                break;
            }
        }
        let coefficients = &point.slice(s![..columns]) / &scales;
        let intercept = point[columns] - coefficients.dot(&centres);
        Ok(Logistic(Parts {
            format: Format::default(),
            coefficients: coefficients.to_vec(),
            intercept,
            stop,
        }))
    }
}

struct Problem<'a> {
    design: Array2<f64>,
    targets: ArrayView1<'a, f64>,
    penalties: Array1<f64>,
}

impl Problem<'_> {
    fn loss(&self, point: &Array1<f64>) -> f64 {
        let penalty = 0.5 * (&self.penalties * point).dot(point);
        let terms = Zip::from(&self.design.dot(point))
            .and(self.targets)
            .map_collect(|&m, &t| cross_entropy(m, t));
        penalty + terms.sum()
    }

    /// The rows' weighted sum, plus the penalty's gradient at `point`.
    fn gather(&self, weights: &Array1<f64>, point: &Array1<f64>) -> Array1<f64> {
        let mut sum = &self.penalties * point;
        self.design.rows().into_iter().zip(weights).for_each(|(row, &w)| sum.scaled_add(w, &row));
        sum
    }

    /// The step, and the fall in loss that it promises.
    fn newton_step(&self, point: &Array1<f64>, stage: &Stage) -> Result<(Array1<f64>, f64), Error> {
        let probabilities = self.design.dot(point).mapv_into(sigmoid);
        let curvatures = probabilities.mapv(|p| (p * (1.0 - p)).max(1e-12));
        let descent = -self.gather(&(probabilities - self.targets), point);
        let mut step = Array1::zeros(point.len());
        let (mut residual, mut direction) = (descent.clone(), descent.clone());
        let mut size = residual.dot(&residual);
        let enough = size * 1e-4;
        for _ in 0..2 * point.len() {
            let bent = self.gather(&(self.design.dot(&direction) * &curvatures), &direction);
            let length = size / direction.dot(&bent);
            if size <= enough || !length.is_finite() {
                break;
            }
            step.scaled_add(length, &direction);
            residual.scaled_add(-length, &bent);
            let previous = std::mem::replace(&mut size, residual.dot(&residual));
            direction = direction * (size / previous) + &residual;
            stage.advance(0)?;
        }
        let promise = 0.5 * step.dot(&descent);
        Ok((step, promise))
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
