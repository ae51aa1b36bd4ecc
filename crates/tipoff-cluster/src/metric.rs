use ndarray::{ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::error::{Error, require, require_cells, require_finite, require_size};

/// How far apart two points are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// The root of the summed squared differences.
    #[default]
    Euclidean,
    /// The summed absolute differences.
    Manhattan,
    /// One minus the cosine of the angle, from 0 to 2. A row of zeros is at 0
    /// from another such row and at 1 from every other.
    Cosine,
    /// The data is itself the matrix of distances: square, non-negative,
    /// symmetric and zero on the diagonal. The last two may be off by 1e-7
    /// times the largest entry, or by 1e-7 if that is more.
    Precomputed,
}

impl Metric {
    /// The distance between two points. O(columns).
    ///
    /// # Errors
    /// [`Error::Shape`] if the lengths differ, [`Error::Value`] for an unusable
    /// coordinate, and [`Error::Param`] for [`Metric::Precomputed`].
    ///
    /// ```
    /// # use {ndarray::array, tipoff_cluster::Metric};
    /// let (a, b) = (array![3.0, 0.0], array![0.0, 4.0]);
    /// assert_eq!(Metric::Euclidean.distance(a.view(), b.view()), Ok(5.0));
    /// assert_eq!(Metric::Cosine.distance(a.view(), b.view()), Ok(1.0));
    /// assert!(Metric::Manhattan.distance(a.view(), array![1.0].view()).is_err());
    /// ```
    pub fn distance(self, a: ArrayView1<f64>, b: ArrayView1<f64>) -> Result<f64, Error> {
        require(self != Self::Precomputed, "metric", "one that reads coordinates", self)?;
        require_size("coordinates", a.len(), b.len())?;
        require_finite(a.insert_axis(Axis(0)))?;
        require_finite(b.insert_axis(Axis(0)))?;
        let (a, b) = (self.embed(a), self.embed(b));
        Ok(self.finish(a.iter().zip(&b).fold(0.0, |sum, (a, b)| sum + self.term(a - b))))
    }

    /// The coordinates whose differences [`Self::term`] reads.
    ///
    /// Cosine distance is half the squared distance between unit vectors. Rows
    /// of zeros get an axis of their own, at right angles to every other row.
    pub(crate) fn embed(self, point: ArrayView1<f64>) -> Vec<f64> {
        if self != Self::Cosine {
            return point.to_vec();
        }
        let largest = point.fold(0.0, |largest: f64, value| largest.max(value.abs()));
        if largest == 0.0 {
            return point.iter().copied().chain([1.0]).collect();
        }
        // Scaling first keeps the squares of tiny values from vanishing.
        let length = point.iter().map(|value| (value / largest).powi(2)).sum::<f64>().sqrt();
        point.iter().map(|value| value / largest / length).chain([0.0]).collect()
    }

    /// What one coordinate's difference adds to the sum.
    #[inline]
    pub(crate) fn term(self, difference: f64) -> f64 {
        if self == Self::Manhattan { difference.abs() } else { difference * difference }
    }

    /// The distance that a sum of terms stands for.
    #[inline]
    pub(crate) fn finish(self, sum: f64) -> f64 {
        match self {
            Self::Euclidean => sum.sqrt(),
            Self::Cosine => sum / 2.0,
            Self::Manhattan | Self::Precomputed => sum,
        }
    }

    /// A sum of terms that no pair within `distance` exceeds, however it was rounded.
    pub(crate) fn sum_bound(self, distance: f64) -> f64 {
        let sum = match self {
            Self::Euclidean => distance * distance,
            Self::Cosine => distance * 2.0,
            Self::Manhattan | Self::Precomputed => distance,
        };
        (sum * (1.0 + 1e-9) + f64::MIN_POSITIVE).min(1e300)
    }

    /// Checks rows that are measured against the data.
    pub(crate) fn check_queries(self, x: ArrayView2<f64>) -> Result<(), Error> {
        require_finite(x)?;
        match self {
            Self::Precomputed => require_cells(x, "a distance of 0 or more", |value| value >= 0.0),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_data(self, x: ArrayView2<f64>) -> Result<(), Error> {
        self.check_queries(x)?;
        if self != Self::Precomputed {
            return Ok(());
        }
        require_size("columns in a square matrix of distances", x.nrows(), x.ncols())?;
        let tolerance = 1e-7 * x.fold(1.0, |largest: f64, &value| largest.max(value));
        for row in 0..x.nrows() {
            for col in 0..=row {
                let (want, need) = match row == col {
                    true => (0.0, "0, the distance from a point to itself"),
                    false => (x[[col, row]], "equal to its mirror across the diagonal"),
                };
                let got = x[[row, col]];
                if (got - want).abs() > tolerance {
                    return Err(Error::Value { row, col, need, got });
                }
            }
        }
        Ok(())
    }
}
