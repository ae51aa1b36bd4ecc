//! Kernels, and the quadratic programme behind every support vector machine.

mod cache;
pub(crate) mod linear;
mod smo;

pub(crate) use cache::KernelCache;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub use smo::SolverStop;
pub(crate) use smo::{Dual, Limits};

use crate::Error;
use crate::check::{require, require_positive};
use crate::stored::{all_bounded, require_sound};

/// Rows whose kernel values one matrix product computes.
const BLOCK_ROWS: usize = 256;
/// With this many cells for each that is not zero, skipping zeros beats a matrix product.
const SPARSE_RATIO: usize = 12;

/// The similarity of two rows a and b. The scale, gamma, is a setting of the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kernel {
    /// a · b
    Linear,
    /// (gamma a · b + offset) ^ degree
    Polynomial {
        /// From 1 to 20. scikit-learn's default is 3.
        degree: u8,
        /// scikit-learn's `coef0`, by default 0.
        offset: f64,
    },
    /// exp(-gamma |a - b|²)
    #[default]
    Radial,
    /// tanh(gamma a · b + offset). It is not positive definite, so a fit may
    /// end in a local optimum.
    Sigmoid {
        /// scikit-learn's `coef0`, by default 0.
        offset: f64,
    },
}

impl Kernel {
    pub(crate) fn validate(self, gamma: Option<f64>) -> Result<(), Error> {
        gamma.map_or(Ok(()), |gamma| require_positive("gamma", gamma))?;
        if let Self::Polynomial { degree, .. } = self {
            require((1..=20).contains(&degree), "degree", "from 1 to 20", degree)?;
        }
        if let Self::Polynomial { offset, .. } | Self::Sigmoid { offset } = self {
            require(offset.is_finite(), "offset", "finite", offset)?;
        }
        Ok(())
    }

    /// Fixes gamma: by default 1 / (columns × the variance of all cells), scikit-learn's "scale".
    pub(crate) fn scaled(self, gamma: Option<f64>, x: ArrayView2<f64>) -> ScaledKernel {
        let gamma = gamma.unwrap_or_else(|| {
            let mean = x.mean().unwrap_or(0.0);
            let scale = x.nrows() as f64 / x.fold(0.0, |sum, value| sum + (value - mean).powi(2));
            if scale.is_finite() { scale } else { 1.0 }
        });
        ScaledKernel { kernel: self, gamma }
    }
}

/// A kernel with its gamma.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ScaledKernel {
    pub kernel: Kernel,
    pub gamma: f64,
}

impl ScaledKernel {
    /// The kernel of two rows, from their dot product and their summed squared lengths.
    #[inline]
    fn value(self, dot: f64, squares: f64) -> f64 {
        match self.kernel {
            Kernel::Linear => dot,
            Kernel::Polynomial { degree, offset } => {
                (self.gamma * dot + offset).powi(degree.into())
            }
            Kernel::Radial => (-self.gamma * (squares - 2.0 * dot).max(0.0)).exp(),
            Kernel::Sigmoid { offset } => (self.gamma * dot + offset).tanh(),
        }
    }

    /// The kernel of each row of `a` with each row of `b`, given `b`'s squared lengths.
    fn matrix(self, a: ArrayView2<f64>, b: ArrayView2<f64>, squares: &Array1<f64>) -> Array2<f64> {
        let mut values = dot_products(a, b);
        for (mut row, point) in values.rows_mut().into_iter().zip(a.rows()) {
            let square = point.dot(&point);
            row.zip_mut_with(squares, |value, other| *value = self.value(*value, square + other));
        }
        values
    }

    /// Checks a machine that was loaded.
    pub fn require_sound(
        self,
        support: ArrayView2<f64>,
        weights: ArrayView1<f64>,
        bias: f64,
    ) -> Result<(), Error> {
        self.kernel.validate(Some(self.gamma))?;
        require_sound(
            support.nrows() == weights.len(),
            "the support vectors and their weights differ in number",
        )?;
        require_sound(
            all_bounded(support.iter().chain(weights).chain([&bias])),
            "a support vector or weight is out of range",
        )
    }

    /// For each row of `x`, the weighted sum of its kernel with the rows of `support`.
    pub fn expand(
        self,
        support: ArrayView2<f64>,
        weights: ArrayView1<f64>,
        x: ArrayView2<f64>,
    ) -> Array1<f64> {
        let squares = squared_lengths(support);
        let blocks: Vec<_> = x.axis_chunks_iter(Axis(0), BLOCK_ROWS).collect();
        let sums = |block| self.matrix(block, support, &squares).dot(&weights).to_vec();
        blocks.into_par_iter().flat_map_iter(sums).collect::<Vec<f64>>().into()
    }
}

/// Each row of `a` with each row of `b`, skipping the zeros of a sparse `b`.
fn dot_products(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    let filled = b.fold(0, |count, &value| count + usize::from(value != 0.0));
    if filled * SPARSE_RATIO > b.len() {
        return a.dot(&b.t());
    }
    let columns = a.t().as_standard_layout().into_owned();
    let mut products = Array2::<f64>::zeros((b.nrows(), a.nrows()));
    for (mut sums, row) in products.rows_mut().into_iter().zip(b.rows()) {
        for (column, &value) in row.iter().enumerate().filter(|cell| *cell.1 != 0.0) {
            sums.scaled_add(value, &columns.row(column));
        }
    }
    products.t().as_standard_layout().into_owned()
}

fn squared_lengths(x: ArrayView2<f64>) -> Array1<f64> {
    x.rows().into_iter().map(|row| row.dot(&row)).collect()
}
