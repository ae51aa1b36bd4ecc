use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

/// One or more numbers for each point: what Mapper looks at the data through.
///
/// A point with a NaN or infinite value is left out of that lens's graph, as
/// [`DropReason::UndefinedLens`](crate::DropReason::UndefinedLens).
///
/// ```
/// use tda_mapper::{Lens, ndarray::array};
///
/// let x = array![[1.0, 2.0], [3.0, 4.0]];
/// assert_eq!(Lens::from_rows(x.view(), |row| [row.sum()]), Lens::from(vec![3.0, 7.0]));
/// assert_eq!(Lens::from_fn(2, |point| [x[[point, 0]], x[[point, 1]]]), Lens::from(x));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Lens(Array2<f64>);

impl Lens {
    /// A lens of `D` dimensions, from a function of each point's index.
    pub fn from_fn<const D: usize>(points: usize, value: impl FnMut(usize) -> [f64; D]) -> Self {
        Self((0..points).map(value).collect::<Vec<_>>().into())
    }

    /// A lens of `D` dimensions, from a function of each row of `x`.
    pub fn from_rows<const D: usize>(
        x: ArrayView2<f64>,
        mut value: impl FnMut(ArrayView1<f64>) -> [f64; D],
    ) -> Self {
        Self::from_fn(x.nrows(), |point| value(x.row(point)))
    }

    /// The values: a row for each point and a column for each dimension.
    pub fn values(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }

    pub(crate) fn is_defined(&self, point: usize) -> bool {
        (0..self.0.ncols()).all(|axis| self.0[[point, axis]].is_finite())
    }
}

impl From<Array2<f64>> for Lens {
    fn from(values: Array2<f64>) -> Self {
        Self(values)
    }
}

impl From<ArrayView2<'_, f64>> for Lens {
    fn from(values: ArrayView2<f64>) -> Self {
        Self(values.to_owned())
    }
}

impl From<Array1<f64>> for Lens {
    fn from(values: Array1<f64>) -> Self {
        Self(values.insert_axis(Axis(1)))
    }
}

impl From<ArrayView1<'_, f64>> for Lens {
    fn from(values: ArrayView1<f64>) -> Self {
        values.to_owned().into()
    }
}

impl From<Vec<f64>> for Lens {
    fn from(values: Vec<f64>) -> Self {
        Array1::from(values).into()
    }
}

impl From<&[f64]> for Lens {
    fn from(values: &[f64]) -> Self {
        values.to_vec().into()
    }
}

impl FromIterator<f64> for Lens {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        Array1::from_iter(values).into()
    }
}
