use ndarray::ArrayView2;
use tipoff_core::Cancelled;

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

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

tipoff_core::param_checks!(Error);

pub(crate) fn require_size(what: &'static str, need: usize, got: usize) -> Result<(), Error> {
    if need == got { Ok(()) } else { Err(Error::Shape { what, need, got }) }
}

/// Names the first cell that fails `holds`.
pub(crate) fn require_cells(
    x: ArrayView2<f64>,
    need: &'static str,
    holds: impl Fn(f64) -> bool,
) -> Result<(), Error> {
    // The fold has no branch, so the usual case runs at the speed of memory.
    if x.fold(true, |all, &value| all & holds(value)) {
        return Ok(());
    }
    let culprit = x.indexed_iter().find(|(_, value)| !holds(**value));
    culprit.map_or(Ok(()), |((row, col), &got)| Err(Error::Value { row, col, need, got }))
}

pub(crate) fn require_finite(x: ArrayView2<f64>) -> Result<(), Error> {
    require_cells(x, "a number between -1e100 and 1e100", |value| value.abs() <= MAX_MAGNITUDE)
}
