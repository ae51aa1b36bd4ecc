//! The penalised loss of a logistic regression, on columns that are centred and scaled as they
//! are read. That changes how well the steps are conditioned, and not the optimum.

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, Array2, ArrayView2, aview1, s};
use rayon::prelude::*;

use super::table::{GROUP, add_rows, add_terms, aligned, centred_dot, group, padded};
use crate::Error;
use crate::check::require_finite;
use crate::classifier::{log_odds, sigmoid};

/// Rows in one piece of work. It is fixed, so that threads cannot change rounding.
const BLOCK: usize = 2048;

pub(super) struct Problem<'a> {
    cells: &'a [f64],
    targets: &'a [f64],
    centres: Array1<f64>,
    /// With one more for the intercept, as the penalties and every point have.
    pub scales: Array1<f64>,
    pub penalties: Array1<f64>,
}

/// A point, with its loss and gradient.
pub(super) struct Trial {
    pub point: Array1<f64>,
    pub loss: f64,
    pub gradient: Array1<f64>,
    /// Each row's log-odds.
    pub margins: Vec<f64>,
    /// The sum of the second derivatives of the rows' losses.
    pub curvature: f64,
}

impl<'a> Problem<'a> {
    /// The problem, and its best point at which only the intercept is not zero. One pass gives
    /// both. `x` has a row and a column, in standard layout.
    pub fn new(x: ArrayView2<'a, f64>, targets: &'a [f64], c: f64) -> Result<(Self, Trial), Error> {
        let (cells, rows, columns) =
            (x.to_slice().unwrap_or_default(), x.nrows() as f64, x.ncols());
        let origins = aligned(cells[..columns].to_vec());
        let first = origins.as_slice().unwrap_or_default();
        let mut moments = [(); 3].map(|()| aligned(vec![0.0; columns]));
        let [sums, squares, hits] =
            moments.each_mut().map(|own| own.as_slice_mut().unwrap_or_default());
        dispatch!(Level::new(), _ => for (index, targets) in targets.chunks(GROUP).enumerate() {
            let (rows, present) = (group(cells, columns, index * GROUP), padded(&[1.0; GROUP][..targets.len()]));
            add_rows(sums, rows, first, present);
            add_rows(hits, rows, first, padded(targets));
            add_terms(squares, rows, first, |row, value| present[row] * value * value);
        });
        let [sums, squares, hits] = moments;
        // Moments this small vouch for every cell, which saves a pass.
        if !squares.iter().zip(first).all(|(square, origin)| square.sqrt() + origin.abs() < 1e99) {
            require_finite(x)?;
        }
        let means = sums / rows;
        let variances = (squares / rows - means.pow2()).mapv(|own| own.max(0.0));
        let scales = (variances + 1.0 / (c * rows)).sqrt();
        let penalties = scales.iter().map(|scale| 1.0 / (c * scale * scale)).chain([0.0]).collect();

        let positives = aview1(targets).sum();
        let share = (positives / rows).clamp(1e-9, 1.0 - 1e-9);
        let slopes = (&means * positives - hits) / &scales;
        let mut point = Array1::zeros(columns + 1);
        point[columns] = log_odds(share);
        let start = Trial {
            margins: vec![point[columns]; targets.len()],
            point,
            loss: -positives * share.ln() - (rows - positives) * (-share).ln_1p(),
            gradient: slopes.into_iter().chain([share * rows - positives]).collect(),
            curvature: rows * share * (1.0 - share),
        };
        let (centres, scales) =
            (aligned((means + aview1(first)).to_vec()), scales.into_iter().chain([1.0]).collect());
        Ok((Self { cells, targets, centres, scales, penalties }, start))
    }

    pub fn rows(&self) -> usize {
        self.targets.len()
    }

    pub fn centres(&self) -> &[f64] {
        self.centres.as_slice().unwrap_or_default()
    }

    /// Each row as it was given, with its target.
    pub fn cases(&self) -> impl Iterator<Item = (&[f64], f64)> {
        self.cells.chunks_exact(self.centres.len()).zip(self.targets.iter().copied())
    }

    /// The coefficients and the intercept on the columns as they were given.
    pub fn unscaled(&self, point: &Array1<f64>) -> (Vec<f64>, f64) {
        let coefficients = (point / &self.scales).slice_move(s![..-1]);
        let intercept = point[self.centres.len()] - coefficients.dot(&self.centres);
        (coefficients.to_vec(), intercept)
    }

    /// Some rows, centred, followed by a 1, and multiplied by their own and the columns' factors.
    pub fn weighted(&self, rows: &[(usize, f64)], factors: &Array1<f64>) -> Array2<f64> {
        let (columns, factors) = (self.centres.len(), (factors / &self.scales).to_vec());
        let mut cells = Vec::with_capacity(rows.len() * (columns + 1));
        for &(row, weight) in rows {
            let centred =
                self.cells[row * columns..].iter().zip(self.centres()).map(|(a, b)| a - b);
            cells.extend(centred.zip(&factors).map(|(value, factor)| weight * factor * value));
            cells.push(weight * factors[columns]);
        }
        Array2::from_shape_vec((rows.len(), columns + 1), cells).expect("each row was pushed")
    }

    /// Reads the table once.
    pub fn at(&self, point: Array1<f64>) -> Trial {
        let (centres, columns) = (self.centres(), self.centres.len());
        let weights = aligned((&point / &self.scales).to_vec());
        let (weights, intercept) =
            (&weights.as_slice().unwrap_or_default()[..columns], weights[columns]);
        // A run stays in the cache between its two readings.
        let run = (2048 / columns).clamp(1, 64).next_multiple_of(GROUP);
        let block = |(index, margins): (usize, &mut [f64])| {
            let (mut all, mut errors) = (aligned(vec![0.0; columns + 3]), [0.0; 64]);
            let (sums, mut totals) =
                (&mut all.as_slice_mut().unwrap_or_default()[..columns], [0.0; 3]);
            dispatch!(Level::new(), simd => for (at, margins) in margins.chunks_mut(run).enumerate() {
                let first = index * BLOCK + at * run;
                for (margin, row) in margins.iter_mut().zip(self.cells[first * columns..].chunks_exact(columns)) {
                    *margin = centred_dot(simd, row, centres, weights) + intercept;
                }
                let errors = &mut errors[..margins.len()];
                add_losses(&mut totals, margins, &self.targets[first..], errors);
                for (at, errors) in errors.chunks(GROUP).enumerate() {
                    let rows = group(self.cells, columns, first + at * GROUP);
                    add_rows(sums, rows, centres, padded(errors));
                }
            });
            all.slice_mut(s![columns..]).assign(&aview1(&totals));
            all
        };
        let mut margins = vec![0.0; self.rows()];
        let parts: Vec<_> = margins.par_chunks_mut(BLOCK).enumerate().map(block).collect();
        let sums = parts.into_iter().fold(Array1::zeros(columns + 3), |all, part| all + part);
        let pull = &self.penalties * &point;
        Trial {
            loss: sums[columns + 1] + 0.5 * pull.dot(&point),
            curvature: sums[columns + 2],
            gradient: &sums.slice(s![..=columns]) / &self.scales + pull,
            point,
            margins,
        }
    }

    /// The multiple of the step between two trials at which the loss is about least. The margins
    /// are linear along it, so the table is not read.
    pub fn best_length(&self, from: &Trial, to: &Trial) -> f64 {
        let step = &to.point - &from.point;
        let pull = &self.penalties * &step;
        let penalty = (pull.dot(&from.point), pull.dot(&step));
        let derivatives = |length: f64| {
            let rows = from.margins.iter().zip(&to.margins).zip(self.targets);
            rows.fold(
                (penalty.0 + length * penalty.1, penalty.1),
                |sums, ((start, end), target)| {
                    let (gain, chance) = (end - start, sigmoid(start + length * (end - start)));
                    (
                        sums.0 + (chance - target) * gain,
                        sums.1 + chance * (1.0 - chance) * gain * gain,
                    )
                },
            )
        };
        crate::line::minimum(-1e-2 * step.dot(&from.gradient), derivatives)
    }
}

/// Adds the rows' errors, losses and second derivatives to `totals`, and keeps each error.
#[inline(always)]
fn add_losses(totals: &mut [f64; 3], margins: &[f64], targets: &[f64], errors: &mut [f64]) {
    // One logarithm serves a run of rows, whose factors are each at most 2.
    let mut product = 1.0;
    for ((&margin, target), error) in margins.iter().zip(targets).zip(errors) {
        let odds = (-margin.abs()).exp();
        let likelier = 1.0 / (1.0 + odds);
        *error = std::hint::select_unpredictable(margin < 0.0, odds, 1.0) * likelier - target;
        product *= 1.0 + odds;
        totals[0] += *error;
        totals[1] += margin.max(0.0) - margin * target;
        totals[2] += odds * likelier * likelier;
    }
    totals[1] += product.ln();
}
