//! Estimates of the Hessian, from which L-BFGS starts.

use ndarray::{Array1, Array2};
use tipoff_core::{Cancelled, Stage};

use super::problem::{Problem, Trial};
use crate::classifier::sigmoid;
use crate::gram::{Cholesky, add_products};

/// Rows, or columns of a wide table, in one matrix product.
const BLOCK: usize = 256;
/// The least penalty in Woodbury's identity, which divides by it, as a share of the rows'
/// curvature.
const DAMPING: f64 = 1e-9;

/// With S the weighted rows and P the penalties, the Hessian is P + SᵀS.
pub(super) enum Hessian {
    /// The inverse of a diagonal that stands in for it.
    Diagonal(Array1<f64>),
    /// Its factor.
    Tall(Cholesky),
    /// For Woodbury's identity: R = P^-½, the `rows` SR, and the factor of I + SR(SR)ᵀ.
    Wide { roots: Array1<f64>, rows: Array2<f64>, factor: Cholesky },
}

impl Hessian {
    /// Uncorrelated columns of unit variance would each have the rows' whole curvature.
    ///
    /// With more columns than rows the optimum lies in the span of the rows, and scaling the
    /// columns would lead the steps out of it. So only those that stand out keep their own scale.
    pub fn diagonal(problem: &Problem, start: &Trial) -> Self {
        let (columns, mut variances) = (problem.scales.len() - 1, problem.scales.pow2());
        let mut inverse = Array1::from_elem(columns + 1, start.curvature.recip());
        if columns >= problem.rows() {
            let median = *variances.to_vec()[..columns]
                .select_nth_unstable_by(columns / 2, f64::total_cmp)
                .1;
            let common = median * (1.0 + columns as f64 / problem.rows() as f64);
            variances[columns] = common;
            inverse *= &variances.mapv(|variance| (variance / common).min(1.0));
        }
        Self::Diagonal(inverse)
    }

    /// About how many passes over the table [`Self::sampled`] costs.
    pub fn cost(problem: &Problem, sample: usize) -> f64 {
        let size = problem.scales.len().min(sample) as f64;
        sample as f64 / problem.rows() as f64 * (3.0 + size / 16.0)
    }

    /// The Hessian at `trial`, from about `sample` of the rows. `None` if rounding spoils it.
    pub fn sampled(
        problem: &Problem,
        trial: &Trial,
        sample: usize,
        stage: &Stage,
    ) -> Result<Option<Self>, Cancelled> {
        let (rows, columns) = (draw(problem, trial, sample), problem.scales.len());
        if rows.len() >= columns {
            let (mut gram, ones) = (Array2::from_diag(&problem.penalties), Array1::ones(columns));
            for block in rows.chunks(BLOCK) {
                add_products(&mut gram, 1.0, problem.weighted(block, &ones).view());
                stage.advance(0)?;
            }
            // It must not be singular where columns repeat, or a rare one is not in the sample.
            gram.diag_mut().mapv_inplace(|cell| cell + 1e-13 * cell.max(trial.curvature));
            return Ok(Cholesky::new(gram).map(Self::Tall));
        }
        let roots = problem.penalties.mapv(|own| own.max(DAMPING * trial.curvature).sqrt().recip());
        let (mut gram, rows) = (Array2::eye(rows.len()), problem.weighted(&rows, &roots));
        for block in rows.axis_chunks_iter(ndarray::Axis(1), BLOCK) {
            add_products(&mut gram, 1.0, block.t());
            stage.advance(0)?;
        }
        Ok(Cholesky::new(gram).map(|factor| Self::Wide { roots, rows, factor }))
    }

    /// The inverse of the estimate, times `vector`.
    pub fn solve(&self, vector: Array1<f64>) -> Array1<f64> {
        match self {
            Self::Diagonal(inverse) => vector * inverse,
            Self::Tall(factor) => factor.solve(vector),
            Self::Wide { roots, rows, factor } => {
                let mut vector = vector * roots;
                for (row, share) in rows.outer_iter().zip(factor.solve(rows.dot(&vector))) {
                    vector.scaled_add(-share, &row);
                }
                vector * roots
            }
        }
    }
}

/// A systematic sample in proportion to the rows' curvatures, each with the root of its weight.
fn draw(problem: &Problem, trial: &Trial, sample: usize) -> Vec<(usize, f64)> {
    let spacing = if sample < problem.rows() { trial.curvature / sample as f64 } else { 0.0 };
    let (mut rows, mut passed) = (Vec::new(), 0.0);
    for (row, margin) in trial.margins.iter().enumerate() {
        let rarer = sigmoid(-margin.abs());
        let curvature = rarer * (1.0 - rarer);
        passed += curvature.min(spacing);
        if passed >= spacing {
            passed -= spacing;
            rows.push((row, curvature.max(spacing).sqrt()));
        }
    }
    rows
}
