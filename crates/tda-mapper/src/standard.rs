//! The lenses that Mapper is usually given; see Singh, Mémoli and Carlsson, "Topological Methods
//! for the Analysis of High Dimensional Data Sets and 3D Object Recognition".

use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView2, Axis};
use tipoff_cluster::{Metric, NeighbourIndex};
use tipoff_core::Watch;

use crate::Lens;
use crate::error::{Error, require, require_cells};

/// The most rows and columns, whichever are fewer, of which principal components are found.
pub const MAX_PCA_SIZE: usize = 4096;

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
        let centred = &x - &(x.sum_axis(Axis(0)) / x.nrows() as f64);
        let is_tall = size == x.ncols();
        let products = if is_tall { centred.t().dot(&centred) } else { centred.dot(&centred.t()) };
        let eigen = DMatrix::from_fn(size, size, |i, j| products[[i, j]]).symmetric_eigen();
        let mut order: Vec<usize> = (0..size).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let vectors =
            Array2::from_shape_fn((size, count), |(i, j)| eigen.eigenvectors[(i, order[j])]);
        let mut loadings = if is_tall { vectors } else { centred.t().dot(&vectors) };
        for mut loading in loadings.columns_mut() {
            let largest =
                loading.fold(0.0_f64, |most, &own| if own.abs() > most.abs() { own } else { most });
            loading /= loading.dot(&loading).sqrt().max(f64::MIN_POSITIVE).copysign(largest);
        }
        Ok(centred.dot(&loadings).into())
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
            let (most, count) =
                (distances.iter().fold(0.0, |most: f64, &d| most.max(d)), distances.len() as f64);
            let shares = distances.iter().map(|distance| distance / most);
            match order {
                _ if most == 0.0 || order == f64::INFINITY => most,
                1.0 => most * shares.sum::<f64>() / count,
                2.0 => most * (shares.map(|share| share * share).sum::<f64>() / count).sqrt(),
                _ => {
                    most * (shares.map(|share| share.powf(order)).sum::<f64>() / count)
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
        let kernel = |distance: &f64| (-0.5 * (distance / bandwidth).powi(2)).exp();
        let mean = |distances: &[f64]| distances.iter().map(kernel).sum::<f64>() / x.nrows() as f64;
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
        let values = NeighbourIndex::new(x, metric)
            .and_then(|index| index.summarise_each_with(x, radius, summarise, watch));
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
