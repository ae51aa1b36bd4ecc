//! The lenses that Mapper is usually given; see Singh, Mémoli and Carlsson, "Topological Methods
//! for the Analysis of High Dimensional Data Sets and 3D Object Recognition".

use nalgebra::DMatrix;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, Axis, s};
use tipoff_cluster::{Metric, summarise_distances};
use tipoff_core::Watch;

use crate::Lens;
use crate::error::{Error, require, require_cells};
use crate::folds::{exp, fold, sum};

/// The most rows and columns, whichever are fewer, of which principal components are found.
pub const MAX_PCA_SIZE: usize = 4096;

/// The rows that are centred at a time, and the rows of their products that are found at a time.
const PIECE: usize = 256;
const BAND: usize = 64;

impl Lens {
    /// Each point's scores on the first `count` principal components of the centred columns. The
    /// largest loading of each is positive, as in scikit-learn. With m the fewer of rows and
    /// columns, it takes O(rows × columns × m + m³).
    ///
    /// ```
    /// # use tda_mapper::{Lens, ndarray::array};
    /// let line = array![[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]];
    /// let lens = Lens::principal_components(line.view(), 1)?;
    /// assert!((lens.values()[[2, 0]] - 5.0).abs() < 1e-12);
    /// # Ok::<(), tda_mapper::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Param`] unless `count` is from 1 to m and m is at most [`MAX_PCA_SIZE`], and
    /// [`Error::Value`] for a cell that is NaN or beyond 1e100.
    pub fn principal_components(x: ArrayView2<f64>, count: usize) -> Result<Self, Error> {
        let size = x.nrows().min(x.ncols());
        require((1..=size).contains(&count), "count", "from 1 to the rows and the columns", count)?;
        require(size <= MAX_PCA_SIZE, "x", "of at most 4,096 rows or columns", x.dim())?;
        require_cells(x, "a number between -1e100 and 1e100", |value| value.abs() <= 1e100)?;
        let (mean, is_tall) = (x.sum_axis(Axis(0)) / x.nrows() as f64, size == x.ncols());
        // A tall table is centred piece by piece, in the cache.
        let rows = if is_tall { PIECE } else { x.nrows() };
        let centred = || x.axis_chunks_iter(Axis(0), rows).map(|piece| &piece - &mean);
        let mut products = Array2::zeros((size, size));
        for piece in centred() {
            let sides = if is_tall { piece.t() } else { piece.view() };
            // The lower triangle is enough.
            for (band, mut own) in products.axis_chunks_iter_mut(Axis(0), BAND).enumerate() {
                let (start, end) = (band * BAND, band * BAND + own.nrows());
                let (left, right) = (sides.slice(s![start..end, ..]), sides.slice(s![..end, ..]));
                general_mat_mul(1.0, &left, &right.t(), 1.0, &mut own.slice_mut(s![.., ..end]));
            }
        }
        let eigen =
            DMatrix::from_fn(size, size, |i, j| products[[i.max(j), i.min(j)]]).symmetric_eigen();
        let mut order: Vec<usize> = (0..size).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let vectors =
            Array2::from_shape_fn((size, count), |(i, j)| eigen.eigenvectors[(i, order[j])]);
        let mut loadings = if is_tall { vectors } else { (&x - &mean).t().dot(&vectors) };
        for mut loading in loadings.columns_mut() {
            let largest =
                loading.fold(0.0_f64, |most, &own| if own.abs() > most.abs() { own } else { most });
            loading /= loading.dot(&loading).sqrt().max(f64::MIN_POSITIVE).copysign(largest);
        }
        let mut scores = Array2::zeros((x.nrows(), count));
        for (piece, mut own) in centred().zip(scores.axis_chunks_iter_mut(Axis(0), rows)) {
            general_mat_mul(1.0, &piece, &loadings, 0.0, &mut own);
        }
        Ok(scores.into())
    }

    /// How far each point is from the middle: the power mean of its distances to all points, itself
    /// included. An `order` of 1 is their mean, and infinity the largest. O(n² × columns).
    ///
    /// # Errors
    /// [`Error::Param`] for an order below 1, [`Error::Distances`] for unusable data, and
    /// [`Error::Cancelled`].
    pub fn eccentricity(
        x: ArrayView2<f64>,
        metric: Metric,
        order: f64,
        watch: impl Watch,
    ) -> Result<Self, Error> {
        require(order >= 1.0, "order", "at least 1", order)?;
        let mean = |distances: &[f64]| {
            let most = fold(distances, |distance| distance, |a, b| if a > b { a } else { b });
            let count = distances.len() as f64;
            match order {
                _ if most == 0.0 || order == f64::INFINITY => most,
                1.0 => sum(distances, |distance| distance) / count,
                2.0 => most * (sum(distances, |distance| (distance / most).powi(2)) / count).sqrt(),
                _ => {
                    most * (sum(distances, |distance| (distance / most).powf(order)) / count)
                        .powf(order.recip())
                }
            }
        };
        Self::of_distances(x, metric, f64::INFINITY, mean, &watch)
    }

    /// A Gaussian kernel density at each point: the mean over all points of
    /// exp(-d² / (2 × `bandwidth`²)). O(n × columns) for each point within nine bandwidths.
    ///
    /// # Errors
    /// [`Error::Param`] unless the bandwidth is from 1e-100 to 1e100, [`Error::Distances`] for
    /// unusable data, and [`Error::Cancelled`].
    pub fn density(
        x: ArrayView2<f64>,
        metric: Metric,
        bandwidth: f64,
        watch: impl Watch,
    ) -> Result<Self, Error> {
        require(
            (1e-100..=1e100).contains(&bandwidth),
            "bandwidth",
            "from 1e-100 to 1e100",
            bandwidth,
        )?;
        let scale = -0.5 / (bandwidth * bandwidth);
        let mean = |distances: &[f64]| sum(distances, |d| exp(scale * (d * d))) / x.nrows() as f64;
        // Further out, the kernel is below the rounding of a point's own.
        Self::of_distances(x, metric, 9.0 * bandwidth, mean, &watch)
    }

    fn of_distances(
        x: ArrayView2<f64>,
        metric: Metric,
        radius: f64,
        summarise: impl Fn(&[f64]) -> f64 + Sync,
        watch: &dyn Watch,
    ) -> Result<Self, Error> {
        let values = summarise_distances(x, metric, radius, summarise, watch);
        values.map(Self::from).map_err(|error| match error {
            tipoff_cluster::Error::Cancelled => Error::Cancelled,
            other => Error::Distances(other),
        })
    }

    /// This lens's dimensions, and then those of `other`.
    ///
    /// # Errors
    /// [`Error::Shape`] if they differ in their numbers of points.
    pub fn beside(&self, other: &Self) -> Result<Self, Error> {
        let (need, got) = (self.values().nrows(), other.values().nrows());
        let both = ndarray::concatenate(Axis(1), &[self.values(), other.values()]);
        both.map(Self::from).map_err(|_| Error::Shape {
            what: "points in the other lens",
            need,
            got,
        })
    }
}
