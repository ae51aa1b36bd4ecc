//! Checks of settings and data. Write `holds` so that NaN fails it.

use ndarray::ArrayView2;
pub use tipoff_cluster::MAX_MAGNITUDE;

use crate::Error;

tipoff_core::checks!(Error: Param, Shape, Limit, Value, Cancelled);

pub(crate) fn require_positive(name: &'static str, value: f64) -> Result<(), Error> {
    require(value > 0.0 && value.is_finite(), name, "finite and above 0", value)
}

pub(crate) fn require_at_least(what: &'static str, need: usize, got: usize) -> Result<(), Error> {
    (got >= need).then_some(()).ok_or(Error::TooFew { what, need, got })
}

pub(crate) fn require_finite(x: ArrayView2<f64>) -> Result<(), Error> {
    require_cells(x, "a number between -1e100 and 1e100", |value| value.abs() <= MAX_MAGNITUDE)
}

/// Finite data of at least `rows` rows and one column.
pub(crate) fn require_training(x: ArrayView2<f64>, rows: usize) -> Result<(), Error> {
    require_at_least("rows", rows, x.nrows())?;
    require_at_least("columns", 1, x.ncols())?;
    require_finite(x)
}

/// Finite data with the columns that a model was fitted on.
pub(crate) fn require_queries(x: ArrayView2<f64>, columns: usize) -> Result<(), Error> {
    require_size("columns", columns, x.ncols())?;
    require_finite(x)
}
