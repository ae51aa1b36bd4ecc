//! The training rows of a linear classifier, laid out for its solver.

use fearless_simd::{Level, SimdBase, dispatch, f64x4};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};

use crate::gram::{add_products, add_scaled};

/// Rows and columns are padded with zeros to a multiple of this.
const LANES: usize = 4;
/// Rows in one matrix product.
const BLOCK: usize = 256;

/// Each row is centred, followed by a 1 for the bias, and negated if its class is negative.
/// Its product with a plane is then its margin.
pub(crate) struct Rows {
    cells: Vec<f64>,
    centre: Array1<f64>,
    pub(super) count: usize,
    /// The length of a row or a plane, with padding.
    pub(super) width: usize,
}

impl Rows {
    pub fn new(x: ArrayView2<f64>, labels: &[bool]) -> Self {
        let (count, columns) = x.dim();
        let (x, width) = (x.as_standard_layout(), (columns + 1).next_multiple_of(LANES));
        let given = x.as_slice().unwrap_or_default().chunks_exact(columns);
        let mut centre = vec![0.0; columns];
        given.clone().for_each(|row| add_scaled(&mut centre, 1.0 / count as f64, row));
        let mut cells = Vec::with_capacity(count.next_multiple_of(LANES) * width);
        for (row, &label) in given.zip(labels) {
            let sign = f64::from(label) * 2.0 - 1.0;
            cells.extend(row.iter().zip(&centre).map(|(value, mean)| sign * (value - mean)));
            cells.extend(&[sign, 0.0, 0.0, 0.0][..width - columns]);
        }
        cells.resize(count.next_multiple_of(LANES) * width, 0.0);
        Self { cells, centre: centre.into(), count, width }
    }

    /// The position of the bias in a plane, after the normal.
    pub(super) fn bias(&self) -> usize {
        self.centre.len()
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.width..][..self.width]
    }

    pub(super) fn sign(&self, row: usize) -> f64 {
        self.row(row)[self.bias()]
    }

    /// The normal and the bias of `plane`, for the columns as they were given.
    pub(super) fn uncentred(&self, plane: ArrayView1<f64>) -> (Array1<f64>, f64) {
        let normal = plane.slice(s![..self.bias()]);
        (normal.to_owned(), plane[self.bias()] - normal.dot(&self.centre))
    }

    /// Each row's product with `plane`.
    pub(super) fn margins(&self, plane: &[f64]) -> Vec<f64> {
        let mut margins = vec![0.0; self.count.next_multiple_of(LANES)];
        let plane = plane.as_chunks::<LANES>().0;
        let groups = self.cells.as_chunks::<LANES>().0.chunks_exact(LANES * plane.len());
        dispatch!(Level::new(), simd => for (rows, out) in groups.zip(margins.as_chunks_mut().0) {
            let row = |row: usize| &rows[row * plane.len()..][..plane.len()];
            let rows = [row(0), row(1), row(2), row(3)];
            let mut sums = [f64x4::splat(simd, 0.0); LANES];
            for (at, weights) in plane.iter().enumerate() {
                let weights = f64x4::load_array_ref(simd, weights);
                for (sum, row) in sums.iter_mut().zip(rows) {
                    *sum += f64x4::load_array_ref(simd, &row[at]) * weights;
                }
            }
            // Adding neighbouring lanes twice leaves one row's total in each.
            let (ab, cd) = (sums[0].deinterleave(sums[1]), sums[2].deinterleave(sums[3]));
            let halves = (ab.0 + ab.1).deinterleave(cd.0 + cd.1);
            (halves.0 + halves.1).store_array(out);
        });
        margins.truncate(self.count);
        margins
    }

    /// Adds `weight` times the outer product of each of `rows` with itself.
    pub(super) fn add_products(&self, gram: &mut Array2<f64>, weight: f64, rows: &[usize]) {
        for rows in rows.chunks(BLOCK) {
            let mut cells = Vec::with_capacity(rows.len() * self.width);
            rows.iter().for_each(|&row| cells.extend(self.row(row)));
            let block = ArrayView2::from_shape((rows.len(), self.width), &cells);
            add_products(gram, weight, block.expect("the rows have one width"));
        }
    }
}
