use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView2, Axis, aview2};
use persistence::Diagram;

use crate::error::{Error, require_finite};

/// The fewest finite bars that can be fitted.
pub const MIN_POINTS: usize = 10;
/// The most finite bars that can be fitted.
pub const MAX_POINTS: usize = 1000;
/// The most neighbours in a model, as in the paper.
pub const MAX_NEIGHBOURS: usize = 3;

/// A projected diagram: the points (death, length) of the finite bars, divided
/// by one [scale](Self::scale), with their nearest neighbours and their density.
#[derive(Clone, Debug, PartialEq)]
pub struct Projected {
    pub(crate) points: Vec<[f64; 2]>,
    neighbours: Vec<[usize; MAX_NEIGHBOURS]>,
    scale: f64,
    bandwidth: f64,
}

impl Projected {
    /// Projects a diagram of any dimension, leaving out endless bars. O(n²).
    ///
    /// # Errors
    /// As [`Self::from_points`].
    pub fn new(diagram: &Diagram) -> Result<Self, Error> {
        let points = diagram.bars().iter().filter_map(|bar| Some([bar.death?, bar.length()]));
        Self::from_points(aview2(&points.collect::<Vec<_>>()))
    }

    /// Takes rows of death and length. O(n²).
    ///
    /// # Errors
    /// [`Error::TooFew`] below [`MIN_POINTS`], [`Error::Limit`] past [`MAX_POINTS`],
    /// [`Error::NoSpread`], [`Error::Value`], and [`Error::Param`] for a negative
    /// length or a number of columns other than 2.
    pub fn from_points(points: ArrayView2<f64>) -> Result<Self, Error> {
        let what = "finite bars for a fit";
        match points.dim() {
            (got @ ..MIN_POINTS, 2) => return Err(Error::TooFew { what, need: MIN_POINTS, got }),
            (..=MAX_POINTS, 2) => require_finite("points", points)?,
            (got, 2) => return Err(Error::Limit { what, limit: MAX_POINTS, got }),
            (_, columns) => return Err(Error::param("points", "2 columns wide", columns)),
        }
        if let Some(row) = points.column(1).iter().position(|&length| length < 0.0) {
            return Err(Error::param("length", "0 or more", format_args!("less in row {row}")));
        }
        let scale = (points.var_axis(Axis(0), 1.0).sum() / 2.0).sqrt();
        if scale <= 1e-12 * points.fold(0.0_f64, |most, x| most.max(x.abs())) {
            return Err(Error::NoSpread);
        }
        let points: Vec<_> =
            points.rows().into_iter().map(|p| [p[0] / scale, p[1] / scale]).collect();
        let neighbours = (0..points.len()).map(|point| nearest(&points, point)).collect();
        let bandwidth = (points.len() as f64).powf(-1.0 / 6.0);
        Ok(Self { points, neighbours, scale, bandwidth })
    }

    /// The scaled points, one a row.
    pub fn points(&self) -> ArrayView2<'_, f64> {
        aview2(&self.points)
    }

    /// The root of the mean of the two coordinates' sample variances.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The bandwidth of the density, n^(−1/6), in scaled units.
    pub fn bandwidth(&self) -> f64 {
        self.bandwidth
    }

    /// Each point's nearest others, nearest first and lower rows first among equals.
    pub fn neighbours(&self) -> &[[usize; MAX_NEIGHBOURS]] {
        &self.neighbours
    }

    /// The ends, along each axis, of the box that reaches `margin` bandwidths
    /// beyond the points and down to length 0. O(n).
    pub fn window(&self, margin: f64) -> [[f64; 2]; 2] {
        let along = |axis: usize| self.points.iter().map(move |point| point[axis]);
        let margin = margin * self.bandwidth;
        let end = |axis| along(axis).fold(f64::NEG_INFINITY, f64::max) + margin;
        [[along(0).fold(f64::INFINITY, f64::min) - margin, end(0)], [0.0, end(1)]]
    }

    /// The logarithm of the points' Gaussian kernel density at a scaled position. O(n).
    pub fn log_density(&self, at: [f64; 2]) -> f64 {
        let exponents =
            self.points.iter().map(|&p| -0.5 * squared_distance(p, at) / self.bandwidth.powi(2));
        let largest = exponents.clone().fold(f64::NEG_INFINITY, f64::max);
        largest + (exponents.map(|e| (e - largest).exp()).sum::<f64>() * self.kernel_height()).ln()
    }

    /// [`Self::log_density`] at each pair of coordinates, by one matrix product.
    pub(crate) fn log_densities(&self, deaths: &[f64], lengths: &[f64]) -> Array2<f64> {
        let factors = |ticks: &[f64], axis: usize| {
            Array2::from_shape_fn((ticks.len(), self.points.len()), |(tick, point)| {
                let exponent =
                    -0.5 * ((ticks[tick] - self.points[point][axis]) / self.bandwidth).powi(2);
                // Products of smaller factors would be subnormal, which is slow.
                if exponent > -340.0 { exponent.exp() } else { 0.0 }
            })
        };
        let sums = factors(deaths, 0).dot(&factors(lengths, 1).t());
        let height = self.kernel_height();
        Array2::from_shape_fn(sums.dim(), |(i, j)| match sums[[i, j]] {
            sum if sum > 1e-130 => (sum * height).ln(),
            _ => self.log_density([deaths[i], lengths[j]]),
        })
    }

    fn kernel_height(&self) -> f64 {
        (self.points.len() as f64 * TAU * self.bandwidth.powi(2)).recip()
    }
}

pub(crate) fn squared_distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}

fn nearest(points: &[[f64; 2]], point: usize) -> [usize; MAX_NEIGHBOURS] {
    let mut best = [(f64::INFINITY, 0); MAX_NEIGHBOURS];
    for other in (0..points.len()).filter(|&other| other != point) {
        let distance = squared_distance(points[point], points[other]);
        if let Some(place) = best.iter().position(|near| distance < near.0) {
            best[place..].rotate_right(1);
            best[place] = (distance, other);
        }
    }
    best.map(|near| near.1)
}
