//! Vectors of fixed length that describe a diagram.

use ndarray::{Array1, Array2, ArrayView1};
use serde::{Deserialize, Serialize};
use tipoff_core::setters;

use crate::error::{Error, require, require_scale, require_within};
use crate::grid::require_ordinary;
use crate::{DensityParams, Diagram, Grid, MAX_CELLS};

impl Diagram {
    /// The number of bars alive at each of `levels`. A bar counts from its birth
    /// up to but not at its death; an endless one counts for ever.
    /// O((bars + levels) log bars).
    ///
    /// # Errors
    /// [`Error::Value`] for a level that is not finite.
    pub fn betti_curve(&self, levels: ArrayView1<f64>) -> Result<Array1<usize>, Error> {
        require_ordinary("levels", levels)?;
        let sign = self.direction.sign();
        let mut births: Vec<f64> = self.bars.iter().map(|bar| sign * bar.birth).collect();
        let mut deaths: Vec<f64> = self.finite_times().map(|(_, [_, death])| death).collect();
        births.sort_unstable_by(f64::total_cmp);
        deaths.sort_unstable_by(f64::total_cmp);
        let passed = |times: &[f64], level: f64| times.partition_point(|&t| t <= sign * level);
        Ok(levels.mapv(|level| passed(&births, level) - passed(&deaths, level)))
    }

    /// The first `count` persistence landscapes, one a row, at each of `levels`.
    ///
    /// Each bar raises a tent whose height is the distance to the bar's nearer
    /// end, and row k holds the height of the (k + 1)-th tallest. GUDHI's values
    /// are √2 times these. Endless bars are left out unless first
    /// [capped](Self::capped). O(levels × (bars + count log count)).
    ///
    /// # Errors
    /// [`Error::Value`] for a level that is not finite, and [`Error::Limit`]
    /// for a result of more than [`MAX_CELLS`] values.
    pub fn landscapes(&self, count: usize, levels: ArrayView1<f64>) -> Result<Array2<f64>, Error> {
        require_ordinary("levels", levels)?;
        require_within("landscape values", MAX_CELLS, count.saturating_mul(levels.len().max(1)))?;
        let tallest_first = |a: &f64, b: &f64| b.total_cmp(a);
        let mut landscapes = Array2::zeros((count, levels.len()));
        let mut tents = Vec::new();
        for (mut column, level) in landscapes.columns_mut().into_iter().zip(levels) {
            let time = level * self.direction.sign();
            let heights = self.finite_times().map(|(_, [b, d])| (time - b).min(d - time));
            tents.extend(heights.filter(|&height| height > 0.0));
            if tents.len() > count {
                tents.select_nth_unstable_by(count, tallest_first);
                tents.truncate(count);
            }
            tents.sort_unstable_by(tallest_first);
            column.iter_mut().zip(tents.drain(..)).for_each(|(cell, height)| *cell = height);
        }
        Ok(landscapes)
    }

    /// The Lp norm of all the [landscapes](Self::landscapes) together, for an `order` p. It is
    /// exact and linear in the bars, as the landscapes only reorder the tents.
    ///
    /// # Errors
    /// [`Error::Param`] for an order below 1. Infinity gives the tallest tent.
    pub fn landscape_norm(&self, order: f64) -> Result<f64, Error> {
        require(order >= 1.0, "order", "at least 1", order)?;
        let heights = || self.finite_times().map(|(_, [birth, death])| (death - birth) / 2.0);
        let tallest = heights().fold(0.0, f64::max);
        if tallest == 0.0 || order == f64::INFINITY {
            return Ok(tallest);
        }
        let sum: f64 = heights().map(|height| height * (height / tallest).powf(order)).sum();
        Ok(tallest * (2.0 * sum / (order + 1.0)).powf(order.recip()))
    }

    /// The persistence entropy: that of the bars' shares of their total length, with the natural
    /// logarithm. Endless bars are left out, and it is 0 with no other. Linear in the bars.
    pub fn entropy(&self) -> f64 {
        let lengths = || self.finite_times().map(|(_, [birth, death])| death - birth);
        let total: f64 = lengths().sum();
        let shares = lengths().map(|length| length / total).filter(|&share| share > 0.0);
        shares.fold(0.0, |sum, share| sum - share * share.ln())
    }
}

/// Settings of a persistence image: a Gaussian at (birth, length) for each bar.
///
/// ```
/// # use persistence::{Bar, Diagram, Direction, Grid, ImageParams, Ticks};
/// let diagram = Diagram::new(0, Direction::Sublevel, vec![Bar::new(1.0, 4.0)])?;
/// let pixels = Grid::new([Ticks::spanning(0.0, 2.0, 3), Ticks::spanning(0.0, 4.0, 5)])?;
/// let image = ImageParams::default().draw(&diagram, &pixels)?;
/// assert!((image[[1, 3]] - 3.0 / std::f64::consts::TAU).abs() < 1e-12);
/// # Ok::<(), persistence::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ImageParams {
    /// The standard deviation of each Gaussian. Default 1, as in GUDHI.
    pub bandwidth: f64,
    /// A bar weighs its length to this power. The default, 1, lets short bars
    /// fade out, which keeps the image stable; GUDHI's default is 0.
    pub weight_power: f64,
}

setters!(ImageParams { bandwidth: f64, weight_power: f64 });

impl Default for ImageParams {
    fn default() -> Self {
        Self { bandwidth: 1.0, weight_power: 1.0 }
    }
}

impl ImageParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a bandwidth outside 1e-30 to 1e30, or a negative power.
    pub fn validate(&self) -> Result<(), Error> {
        let power = self.weight_power;
        require(
            (0.0..f64::INFINITY).contains(&power),
            "weight_power",
            "finite and 0 or more",
            power,
        )?;
        require_scale("bandwidth", self.bandwidth)
    }

    /// The image at the positions of `pixels`, whose first axis is birth and
    /// second is length. Bars of no length are left out, and so are endless bars
    /// unless first [capped](Diagram::capped). O(bars × pixels) at most.
    ///
    /// # Errors
    /// Those of [`Self::validate`]; [`Error::Param`] for a grid that is not 2-D;
    /// [`Error::Value`] for a weight beyond 1e100.
    pub fn draw(&self, diagram: &Diagram, pixels: &Grid) -> Result<Array2<f64>, Error> {
        self.validate()?;
        require(pixels.axes().len() == 2, "pixels", "a grid of 2 axes", pixels.axes().len())?;
        let bars = diagram.without_endless().longer_than(0.0).bars;
        let points = Array2::from(bars.iter().map(|b| [b.birth, b.length()]).collect::<Vec<_>>());
        let weights = points.column(1).mapv(|length| length.powf(self.weight_power));
        // Nine bandwidths out, a Gaussian is below the rounding of its peak.
        let density = DensityParams { bandwidth: self.bandwidth, truncation: 9.0 };
        let image = density.weighted(points.view(), weights.view(), pixels)?;
        Ok(image.into_dimensionality().expect("the grid has two axes"))
    }
}
