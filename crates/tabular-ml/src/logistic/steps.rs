//! L-BFGS, preconditioned by an estimate of the Hessian that is renewed when the steps are slow.

use ndarray::Array1;
use tipoff_core::{Cancelled, Stage};

use super::hessian::Hessian;
use super::problem::{Problem, Trial};

/// The most steps that a slow fit takes before its Hessian is renewed, however costly that is.
const PATIENCE: f64 = 15.0;

/// What one step showed of the curvature.
struct Change {
    point: Array1<f64>,
    gradient: Array1<f64>,
    solved: Array1<f64>,
    /// The product of the first two.
    product: f64,
    /// The rows' curvature where the step began.
    curvature: f64,
}

pub(super) struct Steps<'a> {
    problem: &'a Problem<'a>,
    hessian: Hessian,
    /// Whether the estimate is from only some of the rows.
    is_partial: bool,
    /// Rows in the next estimate.
    sample: usize,
    /// The steps since the last estimate.
    history: Vec<Change>,
    /// The inverse of the estimate, times the gradient.
    solved: Array1<f64>,
    /// The fall in the loss that each step since then has promised.
    promises: Vec<f64>,
    /// Steps in a row that did not lower the loss.
    pub failures: usize,
    /// Whether the last step [`drifts`]. An outlier whose loss is dying away makes each step
    /// promise little, however much the other rows have left to gain.
    is_drifting: bool,
    /// Whether that has happened near the goal since the last estimate.
    has_drifted: bool,
}

/// Whether one row's log-odds moved far, and much further than the others'. Past 40, a row has no
/// loss left to count.
fn drifts(from: &Trial, to: &Trial) -> bool {
    let square = |(a, b): (&f64, &f64)| if a.abs() < 40.0 { (a - b).powi(2) } else { 0.0 };
    let squares = Array1::from_vec(from.margins.iter().zip(&to.margins).map(square).collect());
    let far = (0.1 * squares.sum()).max(0.04);
    squares.fold(false, |any, &square| any | (square > far))
}

impl<'a> Steps<'a> {
    pub fn new(problem: &'a Problem, start: &Trial) -> Self {
        let sample = (problem.rows() / 8).max(8 * start.point.len()).min(problem.rows());
        let hessian = Hessian::diagonal(problem, start);
        let solved = hessian.solve(start.gradient.clone());
        Self {
            problem,
            hessian,
            solved,
            sample,
            history: Vec::new(),
            promises: Vec::new(),
            failures: 0,
            is_drifting: false,
            has_drifted: false,
            is_partial: false,
        }
    }

    /// The next step, and the fall in the loss that it promises. `goal` is a fall too small to
    /// count.
    pub fn next(
        &mut self,
        trial: &Trial,
        goal: f64,
        steps_left: usize,
        stage: &Stage,
    ) -> Result<(Array1<f64>, f64), Cancelled> {
        let (mut step, mut promise) = self.step(trial);
        self.is_drifting &= trial.loss > 100.0 * goal;
        self.has_drifted |= self.is_drifting && promise < 300.0 * goal;
        let is_small = promise < goal && !self.is_drifting;
        // Short steps may also be L-BFGS's answer to a sample that lacks an outlier.
        let is_suspect = self.has_drifted || (self.is_partial && self.scale() < 0.1);
        let is_doubtful = self.failures > 0 || (is_small && is_suspect);
        if is_doubtful {
            self.sample = self.problem.rows();
        }
        if is_doubtful || (!is_small && self.is_slow(promise, goal, steps_left)) {
            if let Some(hessian) = Hessian::sampled(self.problem, trial, self.sample, stage)? {
                self.solved = hessian.solve(trial.gradient.clone());
                self.hessian = hessian;
                self.history.clear();
                (step, promise) = self.step(trial);
            }
            self.promises.clear();
            self.has_drifted = false;
            self.is_partial = self.sample < self.problem.rows();
            self.sample = (2 * self.sample).min(self.problem.rows());
        }
        self.promises.push(promise);
        Ok((step, promise))
    }

    /// Whether a step that promises less than the goal can be trusted to end the fit.
    pub fn is_settled(&self) -> bool {
        !self.is_drifting
    }

    /// Takes `step`, or a better multiple of it. `None` if the loss does not fall.
    pub fn take(&mut self, from: &Trial, step: &Array1<f64>) -> Option<Trial> {
        let mut to = self.problem.at(&from.point + step);
        let slope_left = step.dot(&to.gradient) / step.dot(&from.gradient);
        let is_first = self.promises.len() <= 1;
        if !(to.loss < from.loss && slope_left < if is_first { 0.2 } else { 0.7 }) {
            to = self.problem.at(&from.point + step * self.problem.best_length(from, &to));
        }
        self.failures = if to.loss < from.loss { 0 } else { self.failures + 1 };
        (self.failures == 0).then(|| {
            self.record(from, &to);
            to
        })
    }

    fn record(&mut self, from: &Trial, to: &Trial) {
        self.is_drifting = !self.promises.is_empty() && drifts(from, to);
        let (point, gradient) = (&to.point - &from.point, &to.gradient - &from.gradient);
        let before = std::mem::replace(&mut self.solved, self.hessian.solve(to.gradient.clone()));
        let (solved, product) = (&self.solved - before, point.dot(&gradient));
        // As separable classes are pulled apart the curvature falls, and early steps mislead.
        self.history.retain(|change| change.curvature < 4.0 * to.curvature);
        if product > 0.0 {
            self.history.push(Change {
                point,
                gradient,
                solved,
                product,
                curvature: from.curvature,
            });
        }
    }

    /// Whether, at the rate of the later half of the steps, the rest would cost more than a
    /// Hessian, or come near the limit.
    fn is_slow(&self, promise: f64, goal: f64, steps_left: usize) -> bool {
        let cost = Hessian::cost(self.problem, self.sample);
        let span = (self.promises.len() / 2).max(3);
        let Some(earlier) = self.promises.iter().nth_back(span - 1) else { return false };
        let rate = (earlier / promise).ln() / span as f64;
        self.promises.len() as f64 >= (cost / 2.0).min(PATIENCE)
            && (promise / goal).ln() > rate * (cost + 5.0).min(0.6 * steps_left as f64)
    }

    /// The factor by which the last step corrects the estimate's inverse.
    fn scale(&self) -> f64 {
        self.history.last().map_or(1.0, |last| last.product / last.gradient.dot(&last.solved))
    }

    fn step(&self, trial: &Trial) -> (Array1<f64>, f64) {
        let (mut rest, mut step, mut shares) = (-&trial.gradient, -&self.solved, Vec::new());
        for change in self.history.iter().rev() {
            let share = change.point.dot(&rest) / change.product;
            rest.scaled_add(-share, &change.gradient);
            step.scaled_add(-share, &change.solved);
            shares.push(share);
        }
        step *= self.scale();
        for (change, share) in self.history.iter().zip(shares.iter().rev()) {
            let back = change.gradient.dot(&step) / change.product;
            step.scaled_add(share - back, &change.point);
        }
        // A poor estimate can promise too little, but not less than one column alone would give.
        let alone = trial.gradient.pow2() / (&self.problem.penalties + trial.curvature);
        let promise = alone.fold(-step.dot(&trial.gradient), |most, &own| most.max(own));
        (step, 0.5 * promise)
    }
}
