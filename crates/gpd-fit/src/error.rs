use ndarray::ArrayView2;
use persistence::MAX_MAGNITUDE;
use tipoff_core::Cancelled;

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
    /// A value is NaN or beyond 1e100.
    #[error("row {row}, column {col} of `{name}` is not a number between -1e100 and 1e100")]
    NotFinite {
        /// The argument.
        name: &'static str,
        /// Its row.
        row: usize,
        /// Its column.
        col: usize,
    },
    /// A diagram has fewer finite bars than [`MIN_POINTS`](crate::MIN_POINTS).
    #[error("a fit needs 10 finite bars, and the diagram has {0}")]
    TooFewPoints(usize),
    /// A diagram has more finite bars than [`MAX_POINTS`](crate::MAX_POINTS).
    #[error("a fit takes at most 1,000 finite bars, and the diagram has {0}")]
    TooManyPoints(usize),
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

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<persistence::Error> for Error {
    fn from(error: persistence::Error) -> Self {
        match error {
            persistence::Error::Cancelled => Self::Cancelled,
            other => Self::Persistence(other),
        }
    }
}

impl Error {
    pub(crate) fn param(name: &'static str, need: &'static str, got: impl ToString) -> Self {
        Self::Param { name, need, got: got.to_string() }
    }
}

pub(crate) fn require_finite(name: &'static str, values: ArrayView2<f64>) -> Result<(), Error> {
    match values.indexed_iter().find(|(_, x)| !(0.0..=MAX_MAGNITUDE).contains(&x.abs())) {
        Some(((row, col), _)) => Err(Error::NotFinite { name, row, col }),
        None => Ok(()),
    }
}
