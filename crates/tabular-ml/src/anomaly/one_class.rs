use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};
use tipoff_core::{Watch, setters, unwatched};

use crate::check::{require, require_queries, require_training};
use crate::kernel::{Dual, KernelCache, Limits, ScaledKernel};
use crate::stored::Format;
use crate::{Error, Kernel, SolverStop};

/// Settings of the one-class support vector machine of Schölkopf and others.
/// The defaults, and the scale of the decision values, are scikit-learn's.
///
/// ```
/// # use tabular_ml::{anomaly::OneClassSvmParams, ndarray::{Array2, array}};
/// let normal = Array2::from_shape_fn((50, 1), |(row, _)| row as f64 / 50.0);
/// let svm = OneClassSvmParams::default().fit(normal.view())?;
/// assert_eq!(svm.outliers(array![[0.5], [3.0]].view())?, [1]);
/// assert!(OneClassSvmParams::default().nu(0.0).fit(normal.view()).is_err());
/// # Ok::<(), tabular_ml::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OneClassSvmParams {
    /// Default radial.
    pub kernel: Kernel,
    /// The kernel's scale. By default 1 / (columns × the variance of all cells).
    pub gamma: Option<f64>,
    /// About this share of the training rows falls outside. Above 0 and at most 1; default 0.5.
    pub nu: f64,
    /// The error allowed in the optimality conditions. Default 0.001.
    pub tolerance: f64,
    /// The most steps of the solver. Default 10,000,000.
    pub max_iterations: usize,
    /// Memory for rows of the kernel matrix. Default 200.
    pub cache_megabytes: usize,
}

setters!(OneClassSvmParams {
    kernel: Kernel,
    gamma: Option<f64>,
    nu: f64,
    tolerance: f64,
    max_iterations: usize,
    cache_megabytes: usize,
});

impl Default for OneClassSvmParams {
    fn default() -> Self {
        Self {
            kernel: Kernel::Radial,
            gamma: None,
            nu: 0.5,
            tolerance: 1e-3,
            max_iterations: 10_000_000,
            cache_megabytes: 200,
        }
    }
}

impl OneClassSvmParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a setting outside the range that its field or [`Kernel`] states,
    /// or if `gamma`, `tolerance` or `max_iterations` is not positive.
    pub fn validate(&self) -> Result<(), Error> {
        self.kernel.validate(self.gamma)?;
        require(self.nu > 0.0 && self.nu <= 1.0, "nu", "above 0 and at most 1", self.nu)?;
        self.limits().validate()
    }

    /// Draws a boundary round the rows of `x`. About O(n² × columns) time, and
    /// O(n × columns) memory beside the cache.
    ///
    /// # Errors
    /// Those of [`Self::validate`]; [`Error::TooFew`] without a row and a column;
    /// [`Error::Value`] for an unusable cell; [`Error::Param`] if the kernel overflows.
    pub fn fit(&self, x: ArrayView2<f64>) -> Result<OneClassSvm, Error> {
        self.fit_with(x, unwatched)
    }

    /// [`Self::fit`], reporting the solver's steps out of `max_iterations`.
    ///
    /// # Errors
    /// As [`Self::fit`], and [`Error::Cancelled`].
    pub fn fit_with(&self, x: ArrayView2<f64>, watch: impl Watch) -> Result<OneClassSvm, Error> {
        self.validate()?;
        require_training(x, 1)?;
        let (rows, kernel) = (x.nrows(), self.kernel.scaled(self.gamma, x));
        let total = self.nu * rows as f64;
        let start = (0..rows).map(|row| (total - row as f64).clamp(0.0, 1.0)).collect();
        let dual = Dual { target: vec![0.0; rows], bounds: vec![(0.0, 1.0); rows], start };
        let mut cache = KernelCache::new(kernel, x, self.cache_megabytes, &watch)?;
        let solution = dual.solve(&mut cache, &self.limits(), &watch)?;
        let support: Vec<usize> = (0..rows).filter(|&row| solution.weights[row] > 0.0).collect();
        Ok(OneClassSvm(Parts {
            format: Format::default(),
            kernel,
            vectors: x.select(Axis(0), &support),
            weights: support.iter().map(|&row| solution.weights[row]).collect(),
            support,
            bias: solution.bias,
            iterations: solution.iterations,
            stop: solution.stop,
        }))
    }

    fn limits(&self) -> Limits {
        Limits { tolerance: self.tolerance, max_iterations: self.max_iterations }
    }
}

/// A boundary round normal data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct OneClassSvm(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Parts {
    format: Format,
    kernel: ScaledKernel,
    support: Vec<usize>,
    vectors: Array2<f64>,
    weights: Array1<f64>,
    bias: f64,
    iterations: usize,
    stop: SolverStop,
}

impl TryFrom<Parts> for OneClassSvm {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        parts.kernel.require_sound(parts.vectors.view(), parts.weights.view(), parts.bias)?;
        Ok(Self(parts))
    }
}

impl OneClassSvm {
    /// Positive inside the boundary and negative outside. O(support vectors × columns) a row.
    ///
    /// # Errors
    /// [`Error::Shape`] for another number of columns, and [`Error::Value`] for an unusable cell.
    pub fn decision_values(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        require_queries(x, self.0.vectors.ncols())?;
        Ok(self.0.kernel.expand(self.0.vectors.view(), self.0.weights.view(), x) + self.0.bias)
    }

    /// The decision values negated, so that higher is more unusual.
    ///
    /// # Errors
    /// As [`Self::decision_values`].
    pub fn scores(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        Ok(-self.decision_values(x)?)
    }

    /// The rows outside the boundary, ascending.
    ///
    /// # Errors
    /// As [`Self::decision_values`].
    pub fn outliers(&self, x: ArrayView2<f64>) -> Result<Vec<usize>, Error> {
        let values = self.decision_values(x)?;
        Ok((0..values.len()).filter(|&row| values[row] < 0.0).collect())
    }

    /// The training rows that are support vectors, ascending.
    pub fn support(&self) -> &[usize] {
        &self.0.support
    }

    /// The steps that the solver took.
    pub fn iterations(&self) -> usize {
        self.0.iterations
    }

    /// Why the solver stopped.
    pub fn stop(&self) -> SolverStop {
        self.0.stop
    }
}
