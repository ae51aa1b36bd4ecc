/// Why a pipeline failed: its own setting, or the error of one of the libraries.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting of the pipeline is out of range.
    #[error("`{name}` must be {need}, got {got}")]
    Param {
        /// The setting at fault.
        name: &'static str,
        /// What it must be.
        need: &'static str,
        /// What was given.
        got: String,
    },
    /// The watch asked to stop.
    #[error(transparent)]
    Cancelled(#[from] tipoff_core::Cancelled),
    /// From `insider-features`.
    #[cfg(feature = "market")]
    #[error(transparent)]
    Market(insider_features::Error),
    /// From `tda-mapper`.
    #[cfg(feature = "mapper")]
    #[error(transparent)]
    Mapper(#[from] tda_mapper::Error),
    /// From `tabular-ml`.
    #[cfg(feature = "ml")]
    #[error(transparent)]
    Ml(tabular_ml::Error),
    /// From `insider-io`.
    #[cfg(feature = "io")]
    #[error(transparent)]
    Io(#[from] insider_io::Error),
}

#[cfg(feature = "market")]
impl From<insider_features::Error> for Error {
    fn from(error: insider_features::Error) -> Self {
        match error {
            insider_features::Error::Cancelled(cancelled) => Self::Cancelled(cancelled),
            error => Self::Market(error),
        }
    }
}

#[cfg(feature = "ml")]
impl From<tabular_ml::Error> for Error {
    fn from(error: tabular_ml::Error) -> Self {
        match error {
            tabular_ml::Error::Cancelled => tipoff_core::Cancelled.into(),
            error => Self::Ml(error),
        }
    }
}
