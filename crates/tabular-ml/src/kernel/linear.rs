//! The linear classifier by Mehrotra's interior-point method, after Ferris and Munson,
//! "Interior-Point Methods for Massive Support Vector Machines". It takes some twenty steps of
//! O(rows × columns²), however the columns are scaled, where coordinate descent can take thousands
//! of passes.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};
use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, s};
use tipoff_core::{Cancelled, Stage};

use super::{Limits, SolverStop};

/// Past this, or with more columns than rows, the steps cost more than those of the dual solver.
const MAX_COLUMNS: usize = 1000;
const MAX_STEPS: usize = 200;
/// Rows in one matrix product.
const BLOCK: usize = 512;

pub(crate) struct Plane {
    pub normal: Array1<f64>,
    pub bias: f64,
    /// Each row's weight with its class's sign; 0 unless it is a support vector.
    pub weights: Vec<f64>,
    pub stop: SolverStop,
}

/// Each row's weight and what it lacks of C, and the multipliers that keep the two above 0.
#[derive(Clone)]
struct Rows {
    low: Array1<f64>,
    high: Array1<f64>,
    surplus: Array1<f64>,
    slack: Array1<f64>,
}

pub(crate) fn suits(x: ArrayView2<f64>) -> bool {
    x.ncols() <= MAX_COLUMNS.min(x.nrows())
}

pub(crate) fn solve(
    x: ArrayView2<f64>,
    labels: &[bool],
    c: f64,
    limits: &Limits,
    stage: &Stage,
) -> Result<Plane, Cancelled> {
    let (count, columns) = x.dim();
    let centre = x.sum_axis(Axis(0)) / count as f64;
    let signs = Array1::from_iter(labels.iter().map(|&label| if label { 1.0 } else { -1.0 }));
    // One signed and centred column a row, and the signs themselves for the bias.
    let signed = Array2::from_shape_fn((columns + 1, count), |(column, row)| {
        signs[row] * if column < columns { x[[row, column]] - centre[column] } else { 1.0 }
    });
    let filled = |value: f64| -> Array1<f64> { Array1::from_elem(count, value) };
    let mut rows = Rows {
        low: filled(c / 2.0),
        high: filled(c / 2.0),
        surplus: filled(1.0),
        slack: filled(1.0),
    };
    let (mut plane, mut margins) = (Array1::<f64>::zeros(columns + 1), filled(0.0));
    // The share of the start's violation of the linear conditions that is left.
    let (mut violation, mut stop) = (1.0, SolverStop::MaxIterations);
    for _ in 0..limits.max_iterations.min(MAX_STEPS) {
        let gap = rows.gap();
        if gap.max(violation * rows.low.sum()) < 1e-3 * limits.tolerance * rows.low.sum() {
            stop = SolverStop::Converged;
            break;
        }
        let (by_low, by_high) = (rows.low.recip(), rows.high.recip());
        let ease = (&rows.surplus * &by_low + &rows.slack * &by_high).recip();
        let Some(system) = factor(&signed, &ease) else { break };
        // The step that would leave each product of a weight and its multiplier at its aim.
        let direction = |aims: [&Array1<f64>; 2]| {
            let pull = (1.0 - &margins + aims[0] - aims[1]) * &ease;
            let mut right = signed.dot(&(&pull + &rows.low));
            right.slice_mut(s![..columns]).scaled_add(-1.0, &plane.slice(s![..columns]));
            let turn: Array1<f64> =
                Array1::from_iter(system.solve(&DVector::from_vec(right.to_vec())).iter().copied());
            let mut moved = filled(0.0);
            signed.outer_iter().zip(&turn).for_each(|(column, &by)| moved.scaled_add(by, &column));
            let low = pull - &moved * &ease;
            let surplus = aims[0] - (&low * &by_low + 1.0) * &rows.surplus;
            let slack = aims[1] + (&low * &by_high - 1.0) * &rows.slack;
            (turn, moved, Rows { high: -&low, low, surplus, slack })
        };
        let (_, _, bold) = direction([&filled(0.0); 2]);
        let mut reached = rows.clone();
        reached.add(&bold, rows.room(&bold).min(1.0));
        let aim = (reached.gap() / gap).powi(3) * gap / (2 * count) as f64;
        let aims = [
            (aim - &bold.low * &bold.surplus) * &by_low,
            (aim - &bold.high * &bold.slack) * &by_high,
        ];
        let (turn, moved, step) = direction(aims.each_ref());
        let length = (0.995 * rows.room(&step)).min(1.0);
        if !(length.is_finite() && turn.iter().all(|value| value.is_finite())) {
            break;
        }
        plane.scaled_add(length, &turn);
        margins.scaled_add(length, &moved);
        rows.add(&step, length);
        violation *= 1.0 - length;
        stage.advance(0)?;
    }
    let heaviest = rows.low.fold(0.0, |most: f64, &weight| most.max(weight));
    let weight = |row: usize| {
        if rows.low[row] > heaviest * rows.surplus[row] { signs[row] * rows.low[row] } else { 0.0 }
    };
    let normal = plane.slice(s![..columns]).to_owned();
    Ok(Plane {
        bias: plane[columns] - normal.dot(&centre),
        normal,
        weights: (0..count).map(weight).collect(),
        stop,
    })
}

/// The Cholesky factor of the rows' weighted products, plus the identity but for the bias.
fn factor(signed: &Array2<f64>, ease: &Array1<f64>) -> Option<Cholesky<f64, Dyn>> {
    let size = signed.nrows();
    let mut products = Array2::zeros((size, size));
    for (block, ease) in
        signed.axis_chunks_iter(Axis(1), BLOCK).zip(ease.axis_chunks_iter(Axis(0), BLOCK))
    {
        ndarray::linalg::general_mat_mul(1.0, &(&block * &ease), &block.t(), 1.0, &mut products);
    }
    // Rounding must not make it singular where columns repeat.
    let diagonal = |at: usize| f64::from(at + 1 < size) + 1e-14 * products[[at, at]];
    DMatrix::from_fn(size, size, |i, j| products[[i, j]] + if i == j { diagonal(i) } else { 0.0 })
        .cholesky()
}

impl Rows {
    fn gap(&self) -> f64 {
        self.low.dot(&self.surplus) + self.high.dot(&self.slack)
    }

    fn parts(&self) -> [&Array1<f64>; 4] {
        [&self.low, &self.high, &self.surplus, &self.slack]
    }

    /// The longest multiple of `step` that leaves nothing below 0.
    fn room(&self, step: &Self) -> f64 {
        let mut room = 2.0;
        for (values, changes) in self.parts().into_iter().zip(step.parts()) {
            Zip::from(values).and(changes).for_each(|&value, &change| {
                if value + room * change < 0.0 {
                    room = value / -change;
                }
            });
        }
        room
    }

    fn add(&mut self, step: &Self, length: f64) {
        let parts = [&mut self.low, &mut self.high, &mut self.surplus, &mut self.slack];
        parts
            .into_iter()
            .zip(step.parts())
            .for_each(|(values, changes)| values.scaled_add(length, changes));
    }
}
