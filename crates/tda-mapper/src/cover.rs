use serde::{Deserialize, Serialize};
use tipoff_core::setters;

use crate::error::{Error, require};

/// The most intervals on one dimension of a lens.
pub const MAX_INTERVALS: usize = 100_000;

/// Where a cover puts its n intervals on a range R, with overlap p.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CoverKind {
    /// Equal widths of R / (n - (n - 1)p) that span exactly the range.
    #[default]
    Uniform,
    /// KeplerMapper's: widths of R / (n(1 - p)), centred on n equal cells, so
    /// the first and last overhang the range.
    Kepler,
    /// The uniform cover of the ranks, so that intervals hold about equally
    /// many points. Quantiles interpolate linearly, and ties are never split.
    Quantile,
}

/// A closed interval of lens values.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interval {
    /// The lowest value inside.
    pub low: f64,
    /// The highest value inside.
    pub high: f64,
}

/// How the range of a lens is cut into overlapping bins.
///
/// Each dimension gets `bins` closed intervals, so a value on a shared boundary
/// belongs to both sides, and a constant dimension gets one. A bin is one
/// interval from each dimension. Its number has their positions as digits in
/// base `bins`, the first dimension leading. [`MapperParams::bins`](crate::MapperParams::bins)
/// gives each dimension a number, and so a base, of its own.
///
/// The defaults are from appendix A of Goel, Hansen and Kanniainen, "Topological
/// Clustering of Agents in Information Contagions: Application to Financial Markets".
///
/// ```
/// use tda_mapper::{Cover, Interval};
///
/// let cover = Cover::default().bins(2).overlap(0.5);
/// let halves = [Interval { low: 0.0, high: 8.0 }, Interval { low: 4.0, high: 12.0 }];
/// assert_eq!(cover.intervals(&[0.0, 12.0])?, halves);
/// assert!(cover.overlap(25.0).intervals(&[0.0, 12.0]).is_err());
/// # Ok::<(), tda_mapper::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Cover {
    /// Default uniform.
    pub kind: CoverKind,
    /// Intervals on each dimension. Default 3.
    pub bins: usize,
    /// The share of an interval that also lies in the next. Default 0.25.
    pub overlap: f64,
}

setters!(Cover { kind: CoverKind, bins: usize, overlap: f64 });

impl Default for Cover {
    fn default() -> Self {
        Self { kind: CoverKind::Uniform, bins: 3, overlap: 0.25 }
    }
}

impl Cover {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] unless `bins` is 1 to [`MAX_INTERVALS`] and `overlap` is
    /// at least 0 and below 1.
    pub fn validate(&self) -> Result<(), Error> {
        let Self { bins, overlap, .. } = *self;
        require((1..=MAX_INTERVALS).contains(&bins), "bins", "from 1 to 100,000", bins)?;
        require((0.0..1.0).contains(&overlap), "overlap", "at least 0 and below 1", overlap)
    }

    /// The intervals for one dimension, ascending. Every finite value lies in
    /// one or more; the others are ignored. O(n + bins), or O(n log n) for quantiles.
    ///
    /// # Errors
    /// Those of [`Self::validate`], and [`Error::Param`] if the values span more than 1e250.
    pub fn intervals(&self, values: &[f64]) -> Result<Vec<Interval>, Error> {
        self.validate()?;
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (Some(min), Some(max)) = (finite().reduce(f64::min), finite().reduce(f64::max)) else {
            return Ok(Vec::new());
        };
        if min == max {
            return Ok(vec![Interval { low: min, high: max }]);
        }
        if max - min > 1e250 {
            let got = format_args!("{min:e} to {max:e}");
            return Err(Error::param("lens", "within a range of 1e250", got));
        }
        let mut intervals = match self.kind {
            CoverKind::Uniform => self.spanning(max - min, |offset| (min + offset).min(max)),
            CoverKind::Kepler => self.overhanging(min, max),
            CoverKind::Quantile => {
                let mut sorted: Vec<f64> = finite().collect();
                sorted.sort_unstable_by(f64::total_cmp);
                self.spanning((sorted.len() - 1) as f64, |rank| value_at(&sorted, rank))
            }
        };
        // Rounding must leave no value outside, at the ends or between intervals.
        intervals[0].low = intervals[0].low.min(min);
        for index in 0..self.bins {
            let reach = intervals.get(index + 1).map_or(max, |next| next.low);
            intervals[index].high = intervals[index].high.max(reach);
        }
        Ok(intervals)
    }

    /// Equal intervals over 0 to `length`, with their ends mapped by `place`.
    fn spanning(&self, length: f64, place: impl Fn(f64) -> f64) -> Vec<Interval> {
        let start = |index: usize| index as f64 * (1.0 - self.overlap);
        let widths = start(self.bins - 1) + 1.0;
        // Dividing last keeps whole-number boundaries exact, which matters for counts.
        let at = |position: f64| place(length * position / widths);
        (0..self.bins)
            .map(start)
            .map(|low| Interval { low: at(low), high: at(low + 1.0) })
            .collect()
    }

    /// The order of operations makes boundaries round as KeplerMapper's do.
    fn overhanging(&self, min: f64, max: f64) -> Vec<Interval> {
        let (count, range) = (self.bins as f64, max - min);
        let half_cell = (range - (count - 1.0) / count * range) / 2.0;
        let reach = range / (2.0 * count * (1.0 - self.overlap));
        let (first, last) = (min + half_cell, max - half_cell);
        let centre = |index: usize| match index {
            0 => first,
            _ if index + 1 == self.bins => last,
            _ => (index as f64 * ((last - first) / (count - 1.0)) + first).min(last),
        };
        (0..self.bins)
            .map(centre)
            .map(|at| Interval { low: at - reach, high: at + reach })
            .collect()
    }
}

fn value_at(sorted: &[f64], rank: f64) -> f64 {
    let last = sorted.len() - 1;
    let index = (rank as usize).min(last);
    let (below, above) = (sorted[index], sorted[(index + 1).min(last)]);
    (below + (above - below) * rank.fract()).min(above)
}
