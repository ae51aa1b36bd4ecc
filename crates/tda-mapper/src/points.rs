use ndarray::{Array2, ArrayBase, ArrayView2, Data, Ix2};

use crate::error::{Error, require_size};

/// Data that can hand over a few of its points as a dense array.
///
/// Mapper asks for one bin at a time, so sparse data is never dense as a whole.
/// Arrays and views with one point a row are `Points`, and so are [`Distances`].
///
/// ```
/// use tda_mapper::{Points, ndarray::Array2};
///
/// struct Sparse { columns: usize, rows: Vec<Vec<(usize, f64)>> }
///
/// impl Points for Sparse {
///     fn count(&self) -> usize {
///         self.rows.len()
///     }
///
///     fn gather(&self, points: &[usize]) -> Array2<f64> {
///         let mut dense = Array2::zeros((points.len(), self.columns));
///         for (row, &point) in points.iter().enumerate() {
///             self.rows[point].iter().for_each(|&(col, value)| dense[[row, col]] = value);
///         }
///         dense
///     }
/// }
///
/// let data = Sparse { columns: 3, rows: vec![vec![], vec![(2, 0.5)]] };
/// assert_eq!(data.gather(&[1]).row(0).to_vec(), [0.0, 0.0, 0.5]);
/// ```
pub trait Points: Sync {
    /// The number of points.
    fn count(&self) -> usize;

    /// One row for each of `points`, which are ascending and below
    /// [`Self::count`]; other indices may panic.
    ///
    /// Bins are clustered apart, so the columns may differ between calls. For
    /// the clusterers of this crate, columns that are zero in every one of these
    /// rows can be left out.
    fn gather(&self, points: &[usize]) -> Array2<f64>;

    /// Whether [`Self::gather`] gives the square matrix of distances between
    /// the points instead of coordinates. The default is `false`.
    fn holds_distances(&self) -> bool {
        false
    }
}

impl<S: Data<Elem = f64> + Sync> Points for ArrayBase<S, Ix2> {
    fn count(&self) -> usize {
        self.nrows()
    }

    fn gather(&self, points: &[usize]) -> Array2<f64> {
        self.select(ndarray::Axis(0), points)
    }
}

/// A matrix of distances between all points, for a clusterer set to
/// [`Metric::Precomputed`](crate::Metric::Precomputed).
#[derive(Clone, Copy, Debug)]
pub struct Distances<'a>(ArrayView2<'a, f64>);

impl<'a> Distances<'a> {
    /// Borrows `matrix`. The clusterer checks the entries that it reads.
    ///
    /// # Errors
    /// [`Error::Shape`] if it is not square.
    pub fn new(matrix: ArrayView2<'a, f64>) -> Result<Self, Error> {
        require_size("columns in a square matrix", matrix.nrows(), matrix.ncols())?;
        Ok(Self(matrix))
    }
}

impl Points for Distances<'_> {
    fn count(&self) -> usize {
        self.0.nrows()
    }

    fn gather(&self, points: &[usize]) -> Array2<f64> {
        Array2::from_shape_fn((points.len(), points.len()), |(a, b)| self.0[[points[a], points[b]]])
    }

    fn holds_distances(&self) -> bool {
        true
    }
}
