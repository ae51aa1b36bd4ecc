//! The penalised loss of a logistic regression, on columns that are centred and scaled as they
//! are read. That changes how well the steps are conditioned, and not the optimum.

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, ArrayView2, s};
use rayon::prelude::*;

use crate::Error;
use crate::check::require_finite;

/// Rows in one piece of work. It is fixed, so that threads cannot change rounding.
const BLOCK: usize = 2048;
const LANES: usize = 16;

pub(super) struct Problem<'a> {
    cells: &'a [f64],
    targets: &'a [f64],
    centres: Vec<f64>,
    /// With one more for the intercept, as the penalties and every point have.
    scales: Array1<f64>,
    penalties: Array1<f64>,
}

/// A point, with its loss and gradient.
pub(super) struct Trial {
    pub point: Array1<f64>,
    pub loss: f64,
    pub gradient: Array1<f64>,
    /// The second derivative of each row's loss.
    pub curvatures: Vec<f64>,
}

impl<'a> Problem<'a> {
    /// `x` has a row and a column, in standard layout.
    pub fn new(x: ArrayView2<'a, f64>, targets: &'a [f64], c: f64) -> Result<Self, Error> {
        let (cells, rows) = (x.to_slice().unwrap_or_default(), x.nrows() as f64);
        let first = &cells[..x.ncols()];
        let (mut sums, mut squares) = (vec![0.0; first.len()], vec![0.0; first.len()]);
        dispatch!(Level::new(), _ => for row in cells.chunks_exact(first.len()) {
            for ((sum, square), (value, origin)) in sums.iter_mut().zip(&mut squares).zip(row.iter().zip(first)) {
                (*sum, *square) = (*sum + (value - origin), *square + (value - origin).powi(2));
            }
        });
        // Moments this small vouch for every cell, which saves a pass.
        if !squares.iter().zip(first).all(|(square, origin)| square.sqrt() + origin.abs() < 1e99) {
            require_finite(x)?;
        }
        let centres = sums.iter().zip(first).map(|(sum, origin)| origin + sum / rows).collect();
        let variance =
            |(sum, square): (&f64, &f64)| (square / rows - (sum / rows).powi(2)).max(0.0);
        let scales =
            sums.iter().zip(&squares).map(|moments| (variance(moments) + 1.0 / (c * rows)).sqrt());
        let penalties =
            scales.clone().map(|scale| 1.0 / (c * scale * scale)).chain([0.0]).collect();
        Ok(Self { cells, targets, centres, scales: scales.chain([1.0]).collect(), penalties })
    }

    pub fn rows(&self) -> f64 {
        self.targets.len() as f64
    }

    /// The best point at which only the intercept is not zero.
    pub fn start(&self) -> Trial {
        let share = (self.targets.iter().sum::<f64>() / self.rows()).clamp(1e-9, 1.0 - 1e-9);
        let mut point = Array1::zeros(self.scales.len());
        point[self.centres.len()] = crate::classifier::log_odds(share);
        self.at(point)
    }

    /// The coefficients and the intercept on the columns as they were given.
    pub fn unscaled(&self, point: &Array1<f64>) -> (Vec<f64>, f64) {
        let coefficients = (point / &self.scales).slice_move(s![..-1]);
        let intercept =
            point[self.centres.len()] - coefficients.dot(&ndarray::aview1(&self.centres));
        (coefficients.to_vec(), intercept)
    }

    pub fn at(&self, point: Array1<f64>) -> Trial {
        let mut curvatures = vec![0.0; self.targets.len()];
        let (loss, gradient) = self.pass(&point, &mut curvatures, |first, margins, curvatures| {
            // One logarithm serves a run of rows, whose factors are each at most 2.
            let (mut loss, mut product) = (0.0, 1.0);
            for ((margin, curvature), target) in
                margins.iter_mut().zip(curvatures).zip(&self.targets[first..])
            {
                let odds = (-margin.abs()).exp();
                (loss, product) =
                    (loss + (margin.max(0.0) - *margin * target), product * (1.0 + odds));
                let likelier = 1.0 / (1.0 + odds);
                *curvature = (odds * likelier * likelier).max(1e-12);
                *margin =
                    std::hint::select_unpredictable(*margin < 0.0, odds, 1.0) * likelier - target;
            }
            loss + product.ln()
        });
        let loss = loss + 0.5 * (&self.penalties * &point).dot(&point);
        Trial { point, loss, gradient, curvatures }
    }

    /// The Hessian at `trial`, times `direction`.
    pub fn bend(&self, trial: &mut Trial, direction: &Array1<f64>) -> Array1<f64> {
        let weigh = |_, margins: &mut [f64], curvatures: &mut [f64]| {
            margins
                .iter_mut()
                .zip(curvatures)
                .for_each(|(margin, curvature)| *margin *= *curvature);
            0.0
        };
        self.pass(direction, &mut trial.curvatures, weigh).1
    }

    /// Reads the table once. `weigh` gets a run of rows: the number of the first, their margins
    /// under `point`, which it turns into weights, and their `curvatures`. Returns the sum of what
    /// it returns, and the weighted sum of the rows plus the penalty's gradient.
    fn pass(
        &self,
        point: &Array1<f64>,
        curvatures: &mut [f64],
        weigh: impl Fn(usize, &mut [f64], &mut [f64]) -> f64 + Sync,
    ) -> (f64, Array1<f64>) {
        let (columns, weights) = (self.centres.len(), (point / &self.scales).to_vec());
        // A run stays in the cache between its two readings.
        let run = (4096 / columns).clamp(4, 64);
        let block = |(index, curvatures): (usize, &mut [f64])| {
            let (mut total, mut sums, mut margins) = (0.0, vec![0.0; columns + 1], Vec::new());
            dispatch!(Level::new(), _ => for (at, curvatures) in curvatures.chunks_mut(run).enumerate() {
                let first = index * BLOCK + at * run;
                let rows = self.cells[first * columns..].chunks_exact(columns).take(curvatures.len());
                margins.clear();
                for row in rows.clone() {
                    margins.push(centred_dot(row, &self.centres, &weights) + weights[columns]);
                }
                total += weigh(first, &mut margins, curvatures);
                for (row, weight) in rows.zip(&margins) {
                    for (sum, (value, centre)) in sums.iter_mut().zip(row.iter().zip(&self.centres)) {
                        *sum += weight * (value - centre);
                    }
                    sums[columns] += weight;
                }
            });
            (total, Array1::from(sums))
        };
        let parts: Vec<_> = curvatures.par_chunks_mut(BLOCK).enumerate().map(block).collect();
        let zero = (0.0, Array1::zeros(columns + 1));
        let (total, sums) =
            parts.into_iter().fold(zero, |all, part| (all.0 + part.0, all.1 + part.1));
        (total, sums / &self.scales + &self.penalties * point)
    }
}

#[inline(always)]
fn centred_dot(row: &[f64], centres: &[f64], weights: &[f64]) -> f64 {
    let [row, centres, weights] =
        [row, centres, &weights[..row.len()]].map(<[f64]>::as_chunks::<LANES>);
    let mut sums = [0.0; LANES];
    for ((row, centres), weights) in row.0.iter().zip(centres.0).zip(weights.0) {
        sums = std::array::from_fn(|i| sums[i] + (row[i] - centres[i]) * weights[i]);
    }
    let rest = row
        .1
        .iter()
        .zip(centres.1)
        .zip(weights.1)
        .map(|((value, centre), weight)| (value - centre) * weight);
    let quarters: [f64; 4] =
        std::array::from_fn(|i| (sums[i] + sums[i + 8]) + (sums[i + 4] + sums[i + 12]));
    rest.sum::<f64>() + ((quarters[0] + quarters[2]) + (quarters[1] + quarters[3]))
}
