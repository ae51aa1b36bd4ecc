use std::path::{Path, PathBuf};

/// Why a whole download stopped. What had arrived stays in the cache. A part that fails alone is
/// a [`Failure`](crate::Failure).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("`{name}` must be {need}, got {got}")]
    Param {
        /// The setting at fault.
        name: &'static str,
        /// What it must be.
        need: &'static str,
        /// What was given.
        got: String,
    },
    /// The SEC does not accept the contact.
    #[error(
        "the SEC refuses the requests as an undeclared automated tool; give your organisation and \
         a working address with `FetchParams::contact`"
    )]
    Undeclared,
    /// The SEC has blocked this address for asking too often.
    #[error(
        "the SEC has blocked this address for too many requests; stop other downloads from it, \
         wait {minutes} minutes, and run this again to resume"
    )]
    Blocked {
        /// How long the block lasts, if no request is made.
        minutes: u64,
    },
    /// Nothing that was asked for could be had.
    #[error("nothing could be fetched: {0}")]
    Nothing(crate::Failure),
    /// The SEC keeps failing, or cannot be reached.
    #[error("the SEC's site keeps failing ({0}); run this again later to resume")]
    Unreachable(String),
    /// The cache cannot be read or written.
    #[error("{}: {cause}", path.display())]
    Cache {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// From `insider-io`.
    #[error(transparent)]
    Io(insider_io::Error),
    /// The watch asked to stop.
    #[error("cancelled")]
    Cancelled,
}

tipoff_core::checks!(Error: Param, Cancelled);

impl Error {
    pub(crate) fn cache(path: &Path) -> impl Fn(std::io::Error) -> Self + '_ {
        move |cause| Self::Cache { path: path.into(), cause }
    }
}

impl From<insider_io::Error> for Error {
    fn from(error: insider_io::Error) -> Self {
        match error {
            insider_io::Error::Cancelled => Self::Cancelled,
            error => Self::Io(error),
        }
    }
}
