//! Squared distances to points and to means of points, from inner products.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rayon::prelude::*;
use tipoff_core::{Cancelled, Stage, Watch};

use super::sparse::{Centre, Filled, Sparse, mirrored};

/// A Gram matrix of this many points fills 134 MB.
const MAX_GRAM_POINTS: usize = 4096;
/// Rows in one matrix product. It is fixed, so that threads cannot change rounding.
const BLOCK: usize = 256;

enum Products {
    /// Computed when needed from these coordinates.
    Coordinates(Array2<f64>),
    /// Looked up in the matrix of all inner products.
    Gram(Array2<f64>),
    /// Computed when needed from the few cells that are not zero.
    Sparse(Sparse),
}

/// Centres, with their squared lengths. A row holds a centre's coordinates or, with a Gram matrix,
/// its inner product with each point.
pub(super) struct Means {
    rows: Array2<f64>,
    lengths: Vec<f64>,
}

pub(super) struct Geometry {
    products: Products,
    squared_lengths: Vec<f64>,
}

impl Geometry {
    /// The geometry of the given `rows` of `x`.
    pub fn new(
        x: ArrayView2<f64>,
        rows: &[usize],
        clusters: usize,
        watch: &dyn Watch,
    ) -> Result<Self, Cancelled> {
        let (len, x) = (rows.len(), x.as_standard_layout());
        let (means, filled) = dense_column_means(x.view(), rows);
        let centred = |row: usize| &x.row(row) - &means;
        let dense = || {
            let mut points = Array2::zeros((len, x.ncols()));
            let (from, means) = (x.as_slice().unwrap_or_default(), means.to_vec());
            let cells: &mut [f64] = points.as_slice_mut().unwrap_or_default();
            for (to, &row) in cells.chunks_exact_mut(x.ncols()).zip(rows) {
                let row = from[row * x.ncols()..].iter().zip(&means);
                to.iter_mut().zip(row).for_each(|(to, (value, mean))| *to = value - mean);
            }
            points
        };
        let sparse = || Filled::new(x.ncols(), filled, rows.iter().map(|&row| centred(row)));
        // The Gram matrix costs as much as n / 2k rounds, and seeding alone
        // costs about ten; a round on it then reads n, not k × columns, a point.
        let gram_pays =
            len <= MAX_GRAM_POINTS.min(30 * clusters) && 4 * len <= clusters * x.ncols();
        let cells = len * x.ncols();
        let products = match gram_pays {
            _ if filled <= cells / 10 => Products::Sparse(Sparse::new(sparse())),
            true if filled <= cells / 2 => Products::Gram(sparse().gram(watch)?),
            true => Products::Gram(gram(&dense(), watch)?),
            false => Products::Coordinates(dense()),
        };
        let squared_lengths = match &products {
            Products::Coordinates(points) => points.outer_iter().map(|row| row.dot(&row)).collect(),
            Products::Gram(gram) => gram.diag().to_vec(),
            Products::Sparse(sparse) => sparse.squared_lengths(),
        };
        Ok(Self { products, squared_lengths })
    }

    /// Row i holds the squared distances from point `from[i]` to every point.
    pub fn squared_distances(&self, from: &[usize]) -> Array2<f64> {
        let mut result = match &self.products {
            Products::Coordinates(points) => points.select(Axis(0), from).dot(&points.t()),
            Products::Gram(gram) => gram.select(Axis(0), from),
            Products::Sparse(sparse) => sparse.products_of(from),
        };
        for (mut row, &point) in result.outer_iter_mut().zip(from) {
            let own = self.squared_lengths[point];
            for (cell, other) in row.iter_mut().zip(&self.squared_lengths) {
                *cell = (own + other - 2.0 * *cell).max(0.0);
            }
            row[point] = 0.0;
        }
        result
    }

    /// The points, if they are held as a dense array.
    pub fn coordinates(&self) -> Option<ArrayView2<'_, f64>> {
        if let Products::Coordinates(points) = &self.products { Some(points.view()) } else { None }
    }

    pub fn means(&self, centres: &[Centre]) -> Means {
        let rows = match &self.products {
            Products::Coordinates(rows) | Products::Gram(rows) => means_of(rows, centres),
            Products::Sparse(sparse) => sparse.means(centres),
        };
        Means { lengths: self.products(&rows, &rows, centres), rows }
    }

    /// The inner product of each of some means with the one of `others` that has these `members`.
    fn products(&self, means: &Array2<f64>, others: &Array2<f64>, members: &[Centre]) -> Vec<f64> {
        let product = |at: usize| match self.products {
            Products::Coordinates(_) | Products::Sparse(_) => means.row(at).dot(&others.row(at)),
            Products::Gram(_) => {
                members[at].iter().map(|&(point, share)| share * means[[at, point]]).sum()
            }
        };
        (0..members.len()).map(product).collect()
    }

    /// The sum of the centres' squared moves. `members` are those of `after`.
    pub fn shift(&self, before: &Means, after: &Means, members: &[Centre]) -> f64 {
        let products = self.products(&before.rows, &after.rows, members);
        (0..members.len())
            .map(|at| before.lengths[at] + after.lengths[at] - 2.0 * products[at])
            .sum()
    }

    /// The mean squared distance from the mean of all points.
    pub fn variance(&self, weights: &[f64]) -> f64 {
        let all = super::lloyd::means(&vec![0; weights.len()], weights, 1);
        let squares = all[0].iter().map(|&(point, share)| share * self.squared_lengths[point]);
        squares.sum::<f64>() - self.means(&all).lengths[0]
    }

    /// For each point, its nearest centre (the first on a tie) and the squared distance.
    pub fn nearest(&self, Means { rows: means, lengths }: &Means) -> Vec<(usize, f64)> {
        let mut nearest = vec![(0, f64::INFINITY); self.squared_lengths.len()];
        nearest.par_chunks_mut(BLOCK).enumerate().for_each(|(block, nearest)| {
            let span = block * BLOCK..block * BLOCK + nearest.len();
            let products = match &self.products {
                Products::Sparse(sparse) => sparse.products_with(means, span.clone()),
                Products::Coordinates(rows) => means.dot(&rows.slice(s![span.clone(), ..]).t()),
                Products::Gram(_) => means.slice(s![.., span.clone()]).to_owned(),
            };
            for (centre, (products, length)) in products.outer_iter().zip(lengths).enumerate() {
                for (best, product) in nearest.iter_mut().zip(products) {
                    let score = length - 2.0 * product;
                    if score < best.1 {
                        *best = (centre, score);
                    }
                }
            }
            let own = &self.squared_lengths[span];
            nearest.iter_mut().zip(own).for_each(|(best, own)| best.1 += own);
        });
        nearest
    }
}

fn means_of(rows: &Array2<f64>, centres: &[Centre]) -> Array2<f64> {
    let mut means = Array2::zeros((centres.len(), rows.ncols()));
    for (mut mean, centre) in means.outer_iter_mut().zip(centres) {
        centre.iter().for_each(|&(point, share)| mean.scaled_add(share, &rows.row(point)));
    }
    means
}

/// What to take from each column: its mean if it is mostly non-zero, as inner products
/// lose small differences far from the origin. Also a bound on the non-zero cells left.
fn dense_column_means(x: ArrayView2<f64>, rows: &[usize]) -> (Array1<f64>, usize) {
    let (mut counts, mut sums) = (vec![0.0; x.ncols()], vec![0.0; x.ncols()]);
    let cells = x.as_slice().unwrap_or_default();
    for &row in rows {
        for ((count, sum), &value) in
            counts.iter_mut().zip(&mut sums).zip(&cells[row * x.ncols()..])
        {
            (*count, *sum) = (*count + f64::from(u8::from(value != 0.0)), *sum + value);
        }
    }
    let (counts, mut sums) = (Array1::from(counts), Array1::from(sums));
    let len = rows.len() as f64;
    let is_dense = |count: f64| 2.0 * count > len;
    sums.zip_mut_with(&counts, |sum, &count| *sum = if is_dense(count) { *sum / len } else { 0.0 });
    (sums, counts.iter().map(|&count| if is_dense(count) { len } else { count } as usize).sum())
}

fn gram(points: &Array2<f64>, watch: &dyn Watch) -> Result<Array2<f64>, Cancelled> {
    let len = points.nrows();
    let stage = Stage::new("multiplying points", len, watch);
    let mut gram = Array2::zeros((len, len));
    let bands: Vec<_> = gram.axis_chunks_iter_mut(Axis(0), BLOCK).collect();
    bands.into_par_iter().enumerate().try_for_each(|(block, mut band)| {
        let (first, end) = (block * BLOCK, block * BLOCK + band.nrows());
        let product = points.slice(s![first..end, ..]).dot(&points.slice(s![..end, ..]).t());
        band.slice_mut(s![.., ..end]).assign(&product);
        stage.advance(end - first)
    })?;
    Ok(mirrored(gram))
}
