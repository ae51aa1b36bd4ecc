//! A support vector classifier with probabilities.

use ndarray::{Array1, Array2, ArrayView2, Axis, aview1};
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters};

use crate::cases::{count_positive, pick, rows_where};
use crate::check::{require_finite, require_positive, require_queries, require_within};
use crate::evaluate::{Fold, FoldParams};
use crate::kernel::{Dual, KernelCache, Limits, ScaledKernel, linear};
use crate::logistic::{Logistic, LogisticParams};
use crate::stored::{Version, all_bounded, require_sound};
use crate::{Cases, Classifier, Error, Kernel, Learner, SolverStop};

/// The most training rows of a support vector classifier.
pub const MAX_SVM_ROWS: usize = 100_000;

const CALIBRATION_FOLDS: usize = 3;

/// Settings of a kernel support vector classifier. The defaults are scikit-learn's.
///
/// Probabilities are Platt's: a sigmoid fitted to the decision values of three folds, which
/// keep groups whole. If a class has only one group, it is fitted to the training rows' own.
/// If the folds do worse than chance, every row gets the share of positives.
/// A fit takes between O(rows² × columns) and O(rows³) time. With the linear kernel and up to
/// 1,000 columns, but no more than rows, it takes O(rows × columns²) and any number of rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SvmParams {
    /// The price of a row inside the margin, above 0. Default 1.
    pub c: f64,
    /// Default radial.
    pub kernel: Kernel,
    /// The kernel's scale, above 0. By default 1 / (columns × the variance of all cells).
    pub gamma: Option<f64>,
    /// How nearly the optimality conditions must hold, above 0. Default 0.001.
    pub tolerance: f64,
    /// The most steps of one solve, at least 1. Default 10,000,000.
    pub max_iterations: usize,
    /// Memory for kernel values. Default 200.
    pub cache_megabytes: usize,
    /// For the folds. Default 0.
    pub seed: u64,
}

setters!(SvmParams {
    c: f64,
    kernel: Kernel,
    gamma: Option<f64>,
    tolerance: f64,
    max_iterations: usize,
    cache_megabytes: usize,
    seed: u64,
});

impl Default for SvmParams {
    fn default() -> Self {
        Self {
            c: 1.0,
            kernel: Kernel::Radial,
            gamma: None,
            tolerance: 1e-3,
            max_iterations: 10_000_000,
            cache_megabytes: 200,
            seed: 0,
        }
    }
}

impl Learner for SvmParams {
    type Model = Svm;

    fn validate(&self) -> Result<(), Error> {
        require_positive("c", self.c)?;
        self.kernel.validate(self.gamma)?;
        self.limits().validate()
    }

    fn fit_with(&self, cases: Cases, watch: impl Watch) -> Result<Svm, Error> {
        self.validate()?;
        cases.validate()?;
        let Cases { x, labels, groups, .. } = cases;
        let is_plane = self.kernel == Kernel::Linear && linear::suits(x);
        if !is_plane {
            require_within("rows for a support vector classifier", MAX_SVM_ROWS, x.nrows())?;
        }
        require_finite(x)?;
        let folds = FoldParams::default().folds(CALIBRATION_FOLDS).seed(self.seed);
        let folds = folds.split(labels, groups, None).unwrap_or_default();
        let new_stage = || Stage::new("fitting support vectors", folds.len() + 1, &watch);
        let plane =
            is_plane.then(|| self.fit_plane(x, labels, &folds, &new_stage())).transpose()?;
        let (machine, mut sigmoid) = match plane {
            // Rounding stalls Newton's steps on separable classes once C × cell² nears 1e16.
            Some(fit) if fit.0.stop == SolverStop::Converged || x.nrows() > MAX_SVM_ROWS => fit,
            _ => self.fit_dual(x, labels, &folds, &new_stage())?,
        };
        // Folds that do worse than chance show that nothing was learned, not that the reverse was.
        if sigmoid.coefficients().iter().any(|&slope| slope < 0.0) {
            sigmoid = platt(Array1::zeros(labels.len()), labels, &new_stage())?;
        }
        Ok(Svm(Parts { format: Version::new(machine.normal.is_some()), machine, sigmoid }))
    }
}

impl SvmParams {
    fn limits(&self) -> Limits {
        Limits { tolerance: self.tolerance, max_iterations: self.max_iterations }
    }

    fn fit_dual(
        &self,
        x: ArrayView2<f64>,
        labels: &[bool],
        folds: &[Fold],
        stage: &Stage,
    ) -> Result<(Machine, Logistic), Error> {
        let kernel = self.kernel.scaled(self.gamma, x);
        let mut cache = KernelCache::new(kernel, x, self.cache_megabytes, &stage.polling())?;
        let signs = Array1::from_iter(labels.iter().map(|&label| if label { 1.0 } else { -1.0 }));
        // A held-out row's weight is held at 0, so that every fold reads the same kernel values.
        let mut solve = |held_out: &[usize]| {
            let side = |&label: &bool| if label { (0.0, self.c) } else { (-self.c, 0.0) };
            let mut bounds: Vec<_> = labels.iter().map(side).collect();
            held_out.iter().for_each(|&row| bounds[row] = (0.0, 0.0));
            let dual = Dual { target: signs.to_vec(), bounds, start: vec![0.0; labels.len()] };
            let solution = dual.solve(&mut cache, &self.limits(), &stage.polling())?;
            stage.advance(1)?;
            Ok::<_, Error>((&signs - &aview1(&solution.residual) + solution.bias, solution))
        };
        let (mut decisions, whole) = solve(&[])?;
        for fold in folds {
            let (values, _) = solve(&fold.test)?;
            fold.test.iter().for_each(|&row| decisions[row] = values[row]);
        }
        let machine = Machine::new(kernel, x, &whole.weights, whole.bias, whole.stop);
        Ok((machine, platt(decisions, labels, stage)?))
    }

    /// The folds only shape the sigmoid, so they stop at the smoothed hinge loss. A regression of
    /// the smoothed plane's decisions on the exact plane's carries the sigmoid over to the latter.
    fn fit_plane(
        &self,
        x: ArrayView2<f64>,
        labels: &[bool],
        folds: &[Fold],
        stage: &Stage,
    ) -> Result<(Machine, Logistic), Error> {
        let rows = linear::Rows::new(x, labels);
        let mut solver = linear::Solver::smoothed(&rows, self.c, &self.limits(), stage)?;
        let smoothed = Array1::from(solver.decisions());
        let (mut held_out, mut is_stuck) = (smoothed.clone(), false);
        for fold in folds {
            let part = solver.without(&fold.test, stage)?;
            is_stuck |= part.is_stuck();
            let values = part.decisions();
            fold.test.iter().for_each(|&row| held_out[row] = values[row]);
            stage.advance(1)?;
        }
        let plane = solver.finish(self.tolerance, stage)?;
        stage.advance(1)?;
        let (slope, offset) = least_squares(solver.decisions().into(), &smoothed);
        let sigmoid = platt(held_out, labels, stage)?.after(slope, offset);
        let kernel = self.kernel.scaled(self.gamma.or(Some(1.0)), x);
        let stop = if is_stuck { SolverStop::MaxIterations } else { plane.stop };
        let machine = Machine::new(kernel, x, &plane.weights, plane.bias, stop);
        Ok((Machine { normal: Some(plane.normal), ..machine }, sigmoid))
    }
}

/// Platt's sigmoid from decision values to probabilities.
fn platt(decisions: Array1<f64>, labels: &[bool], stage: &Stage) -> Result<Logistic, Error> {
    // Targets short of 0 and 1 keep the slope finite when the classes are separable.
    let positives = count_positive(labels) as f64;
    let negatives = labels.len() as f64 - positives;
    let soft = [1.0 / (negatives + 2.0), (positives + 1.0) / (positives + 2.0)];
    let targets: Vec<f64> = labels.iter().map(|&label| soft[usize::from(label)]).collect();
    let unpenalised = LogisticParams::default().c(1e9);
    unpenalised.fit_targets(decisions.insert_axis(Axis(1)).view(), &targets, &stage.polling())
}

/// The slope and the offset of the line that best predicts `y` from the decision values `x`.
fn least_squares(x: Array1<f64>, y: &Array1<f64>) -> (f64, f64) {
    let rows = x.len() as f64;
    let mean = x.sum() / rows;
    let centred = x - mean;
    // Decisions that differ only by rounding predict nothing.
    let slope = centred.dot(y) / (centred.dot(&centred) + 1e-18 * rows);
    (slope, y.sum() / rows - slope * mean)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Machine {
    kernel: ScaledKernel,
    support: Array2<f64>,
    weights: Vec<f64>,
    bias: f64,
    stop: SolverStop,
    /// For the linear kernel, the weighted sum of the support vectors, free of their rounding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    normal: Option<Array1<f64>>,
}

impl Machine {
    /// Keeps the rows of `x` whose weights are not 0.
    fn new(
        kernel: ScaledKernel,
        x: ArrayView2<f64>,
        weights: &[f64],
        bias: f64,
        stop: SolverStop,
    ) -> Self {
        let rows = rows_where(0..x.nrows(), |row| weights[row] != 0.0);
        let mut support = Array2::zeros((rows.len(), x.ncols()));
        support.outer_iter_mut().zip(&rows).for_each(|(mut own, &row)| own.assign(&x.row(row)));
        Self { kernel, support, weights: pick(weights, &rows), bias, stop, normal: None }
    }

    fn decide(&self, x: ArrayView2<f64>) -> Array1<f64> {
        let expanded =
            || self.kernel.expand(self.support.view(), self.weights.as_slice().into(), x);
        self.normal.as_ref().map_or_else(expanded, |normal| x.dot(normal)) + self.bias
    }
}

/// A fitted support vector classifier. It holds copies of some training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Svm(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Parts {
    format: Version,
    machine: Machine,
    sigmoid: Logistic,
}

impl TryFrom<Parts> for Svm {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        let Machine { kernel, support, weights, bias, normal, .. } = &parts.machine;
        let fits =
            normal.as_ref().is_none_or(|own| own.len() == support.ncols() && all_bounded(own));
        require_sound(fits, "its normal does not fit its columns")?;
        kernel.require_sound(support.view(), weights.as_slice().into(), *bias)?;
        require_sound(parts.sigmoid.columns() == 1, "its sigmoid has several inputs")?;
        Ok(Self(parts))
    }
}

impl Svm {
    /// Each row's side of the margin: above 0 is positive. O(rows × support vectors × columns).
    ///
    /// # Errors
    /// As [`Classifier::probabilities`].
    pub fn decisions(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        require_queries(x, self.columns())?;
        Ok(self.0.machine.decide(x.as_standard_layout().view()))
    }

    /// The training rows that the decisions rest on.
    pub fn support_vectors(&self) -> ArrayView2<'_, f64> {
        self.0.machine.support.view()
    }

    /// Why the solver stopped.
    pub fn stop(&self) -> SolverStop {
        self.0.machine.stop
    }
}

impl Classifier for Svm {
    fn columns(&self) -> usize {
        self.0.machine.support.ncols()
    }

    fn probabilities(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        self.0.sigmoid.probabilities(self.decisions(x)?.insert_axis(Axis(1)).view())
    }
}
