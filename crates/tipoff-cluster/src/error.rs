use ndarray::ArrayView2;

/// The largest absolute value allowed in data, so that sums of squares stay finite.
pub const MAX_MAGNITUDE: f64 = 1e100;

/// Why a search or a clustering failed. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or argument is out of range.
    #[error("`{name}` must be {need}, got {got}")]
    Param {
        /// The setting or argument.
        name: &'static str,
        /// What it must be.
        need: &'static str,
        /// What it was.
        got: String,
    },
    /// A value is NaN, infinite or beyond [`MAX_MAGNITUDE`], or breaks a rule
    /// of [`Metric::Precomputed`](crate::Metric::Precomputed).
    #[error("row {row}, column {col} must be {need}, got {got:?}")]
    Value {
        /// Its row.
        row: usize,
        /// Its column.
        col: usize,
        /// What it must be.
        need: &'static str,
        /// What it was.
        got: f64,
    },
    /// Two sizes that must agree do not.
    #[error("expected {need} {what}, got {got}")]
    Shape {
        /// What was counted.
        what: &'static str,
        /// How many there must be.
        need: usize,
        /// How many there were.
        got: usize,
    },
    /// The input is past a stated limit.
    #[error("{got} {what} are over the limit of {limit}")]
    Limit {
        /// What was counted.
        what: &'static str,
        /// The most that is allowed.
        limit: usize,
        /// How many there were.
        got: usize,
    },
    /// The watch asked to stop.
    #[error("cancelled")]
    Cancelled,
}

tipoff_core::checks!(Error: Param, Shape, Value, Cancelled);

pub(crate) fn require_finite(x: ArrayView2<f64>) -> Result<(), Error> {
    require_cells(x, "a number between -1e100 and 1e100", |value| value.abs() <= MAX_MAGNITUDE)
}
