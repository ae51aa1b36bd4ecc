//! Gram matrices and their Cholesky factors, for Newton's method.
//!
//! Only upper triangles are computed. Both work in panels, so that nearly all their time is spent
//! in ndarray's matrix product.

use fearless_simd::{Level, dispatch};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

/// Adds `weight` × `rows`ᵀ`rows` to the upper triangle of `gram`. O(rows × columns²).
pub(crate) fn add_products(gram: &mut Array2<f64>, weight: f64, rows: ArrayView2<f64>) {
    const PANEL: usize = 96;
    for (index, mut panel) in gram.axis_chunks_iter_mut(Axis(0), PANEL).enumerate() {
        let right = rows.slice(s![.., index * PANEL..]);
        let left = right.slice(s![.., ..panel.nrows()]);
        let mut upper = panel.slice_mut(s![.., index * PANEL..]);
        general_mat_mul(weight, &left.t(), &right, 1.0, &mut upper);
    }
}

/// The upper triangular U for which UᵀU is a given matrix.
pub(crate) struct Cholesky(Array2<f64>);

impl Cholesky {
    /// Reads the upper triangle. `None` unless the matrix is positive definite. O(size³).
    pub fn new(mut matrix: Array2<f64>) -> Option<Self> {
        const PANEL: usize = 32;
        let size = matrix.nrows();
        for first in (0..size).step_by(PANEL) {
            let height = PANEL.min(size - first);
            let (done, rest) = matrix.view_mut().split_at(Axis(0), first);
            let (done, mut panel) =
                (done.slice(s![.., first..]), rest.slice_move(s![..height, ..]));
            let mut upper = panel.slice_mut(s![.., first..]);
            general_mat_mul(-1.0, &done.slice(s![.., ..height]).t(), &done, 1.0, &mut upper);
            let cells = panel.as_slice_mut()?;
            dispatch!(Level::new(), _ => for at in first..first + height {
                let (above, row) = cells.split_at_mut((at - first) * size);
                let row = &mut row[at..size];
                for other in above.chunks_exact(size) {
                    add_scaled(row, -other[at], &other[at..]);
                }
                let scale = row[0].sqrt().recip();
                row.iter_mut().for_each(|cell| *cell *= scale);
            });
        }
        matrix.diag().iter().all(|&root| root > 0.0).then_some(Self(matrix))
    }

    /// The inverse of the matrix, times `vector`. O(size²).
    pub fn solve(&self, mut vector: Array1<f64>) -> Array1<f64> {
        for (at, row) in self.0.outer_iter().enumerate() {
            vector[at] /= row[at];
            let solved = vector[at];
            vector.slice_mut(s![at + 1..]).scaled_add(-solved, &row.slice(s![at + 1..]));
        }
        for (at, row) in self.0.outer_iter().enumerate().rev() {
            let known = row.slice(s![at + 1..]).dot(&vector.slice(s![at + 1..]));
            vector[at] = (vector[at] - known) / row[at];
        }
        vector
    }
}

#[inline(always)]
pub(crate) fn add_scaled(sums: &mut [f64], weight: f64, values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn solving_undoes_the_product_on_either_side_of_a_panel() {
        for size in [1, 5, 32, 33, 97, 200] {
            let mut rng = tipoff_core::stream(size as u64, 0);
            let rows = Array2::from_shape_simple_fn((50, size), || rng.random_range(-1.0..1.0));
            let want = Array1::from_shape_simple_fn(size, || rng.random_range(-1.0..1.0));
            let mut gram = Array2::eye(size);
            add_products(&mut gram, 2.0, rows.view());
            let product = rows.t().dot(&rows.dot(&want)) * 2.0 + &want;
            let got = Cholesky::new(gram).unwrap().solve(product);
            assert!((got - want).iter().all(|gap| gap.abs() < 1e-10), "{size}");
        }
    }

    #[test]
    fn a_matrix_that_is_not_positive_definite_has_no_factor() {
        assert!(Cholesky::new(ndarray::array![[1.0, 2.0], [2.0, 1.0]]).is_none());
        assert!(Cholesky::new(ndarray::array![[1.0, 1.0], [1.0, 1.0]]).is_none());
    }
}
