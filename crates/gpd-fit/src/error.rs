use ndarray::ArrayView2;
use persistence::MAX_MAGNITUDE;

/// Why a fit or a test failed. Rows and columns count from 0.
#[derive(Debug, thiserror::Error)]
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
    /// A value is NaN or beyond [`MAX_MAGNITUDE`].
    #[error(
        "row {row}, column {col} of `{name}` must be a number between -1e100 and 1e100, got {got:?}"
    )]
    Value {
        /// The argument.
        name: &'static str,
        /// Its row.
        row: usize,
        /// Its column.
        col: usize,
        /// What it was.
        got: f64,
    },
    /// There is too little data.
    #[error("too few {what}: expected at least {need}, got {got}")]
    TooFew {
        /// What was counted.
        what: &'static str,
        /// The least that will do.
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
    /// All bars are equal, so the diagram has no scale.
    #[error("all bars of the diagram are equal")]
    NoSpread,
    /// A parameter passed 10,000, as when every bar has a twin.
    #[error("the parameters grow without bound, as bars nearly coincide")]
    Diverged,
    /// The solver ran out of steps or could not descend.
    #[error("the fit did not converge")]
    NotConverged,
    /// The Hessian at the optimum is not positive definite.
    #[error("the diagram does not determine every parameter")]
    Singular,
    /// The fit still moved at the finest quadrature tried.
    #[error("the integrals did not settle with {0} nodes a panel")]
    Unresolved(usize),
    /// A density, diagram or distance failed.
    #[error(transparent)]
    Persistence(persistence::Error),
    /// The watch asked to stop.
    #[error("cancelled")]
    Cancelled,
}

tipoff_core::checks!(Error: Param, Cancelled);

impl From<persistence::Error> for Error {
    fn from(error: persistence::Error) -> Self {
        match error {
            persistence::Error::Cancelled => Self::Cancelled,
            other => Self::Persistence(other),
        }
    }
}

pub(crate) fn require_finite(name: &'static str, values: ArrayView2<f64>) -> Result<(), Error> {
    match values.indexed_iter().find(|(_, x)| !(0.0..=MAX_MAGNITUDE).contains(&x.abs())) {
        Some(((row, col), &got)) => Err(Error::Value { name, row, col, got }),
        None => Ok(()),
    }
}
