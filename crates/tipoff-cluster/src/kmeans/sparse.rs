//! Inner products that skip zeros.

use std::ops::Range;

use ndarray::Array2;

use super::geometry::Centre;

/// The non-zero cells of an array, listed both by row and by column.
pub(super) struct Sparse {
    rows: Vec<Vec<(usize, f64)>>,
    columns: Vec<Vec<(usize, f64)>>,
}

impl Sparse {
    pub fn new(points: &Array2<f64>) -> Self {
        let mut rows = vec![Vec::new(); points.nrows()];
        let mut columns = vec![Vec::new(); points.ncols()];
        for (point, row) in points.outer_iter().enumerate() {
            for (col, &value) in row.iter().enumerate().filter(|(_, value)| **value != 0.0) {
                rows[point].push((col, value));
                columns[col].push((point, value));
            }
        }
        Self { rows, columns }
    }

    /// Row i holds the products of point `from[i]` with every point.
    pub fn products_of(&self, from: &[usize]) -> Array2<f64> {
        let mut products = Array2::zeros((from.len(), self.rows.len()));
        for (mut row, &point) in products.outer_iter_mut().zip(from) {
            for &(col, value) in &self.rows[point] {
                self.columns[col].iter().for_each(|&(other, theirs)| row[other] += value * theirs);
            }
        }
        products
    }

    /// The coordinates of each centre, as a row. Columns are contiguous, to suit
    /// [`Self::products_with`].
    pub fn means(&self, centres: &[Centre]) -> Array2<f64> {
        let mut means = Array2::zeros((self.columns.len(), centres.len())).reversed_axes();
        for (mut mean, centre) in means.outer_iter_mut().zip(centres) {
            for &(point, share) in centre {
                self.rows[point].iter().for_each(|&(col, value)| mean[col] += share * value);
            }
        }
        means
    }

    /// Row i holds the products of mean i with the points of `span`.
    pub fn products_with(&self, means: &Array2<f64>, span: Range<usize>) -> Array2<f64> {
        let mut products = Array2::zeros((span.len(), means.nrows()));
        for (mut products, row) in products.outer_iter_mut().zip(&self.rows[span]) {
            row.iter().for_each(|&(col, value)| products.scaled_add(value, &means.column(col)));
        }
        products.reversed_axes()
    }
}
