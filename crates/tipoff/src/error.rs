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
    /// From `contagion-sim`.
    #[cfg(feature = "sim")]
    #[error(transparent)]
    Sim(contagion_sim::Error),
    /// From `tabular-ml`.
    #[cfg(feature = "ml")]
    #[error(transparent)]
    Ml(tabular_ml::Error),
    /// A user's detector failed in a Monte Carlo study.
    #[cfg(feature = "montecarlo")]
    #[error("the detector `{name}` failed: {cause}")]
    Detector {
        /// Its name.
        name: String,
        /// What went wrong.
        cause: crate::montecarlo::DetectorError,
    },
    /// From `gpd-fit`.
    #[cfg(feature = "gibbs")]
    #[error(transparent)]
    Gibbs(gpd_fit::Error),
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

#[cfg(feature = "sim")]
impl From<contagion_sim::Error> for Error {
    fn from(error: contagion_sim::Error) -> Self {
        match error {
            contagion_sim::Error::Cancelled => Self::Cancelled(tipoff_core::Cancelled),
            error => Self::Sim(error),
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

#[cfg(feature = "gibbs")]
impl From<gpd_fit::Error> for Error {
    fn from(error: gpd_fit::Error) -> Self {
        match error {
            gpd_fit::Error::Cancelled => Self::Cancelled(tipoff_core::Cancelled),
            error => Self::Gibbs(error),
        }
    }
}
