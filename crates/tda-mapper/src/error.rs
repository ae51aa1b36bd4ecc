use crate::ClustererError;

/// Why a graph or a selection could not be made. Points and bins count from 0.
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
    /// A cell of the data cannot be used for a lens.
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
    /// The distances for a lens cannot be measured.
    #[error(transparent)]
    Distances(tipoff_cluster::Error),
    /// The cover is past a stated limit.
    #[error(
        "the cover gives more than {limit} {what}; use fewer bins or lens dimensions, or less overlap"
    )]
    CoverTooLarge {
        /// What there are too many of.
        what: &'static str,
        /// The most allowed.
        limit: usize,
    },
    /// The clusterer refused its settings or failed on a bin.
    #[error("clustering{}: {cause}", bin.map_or(String::new(), |bin| format!(" bin {bin}")))]
    Clusterer {
        /// The bin, or `None` if the settings were refused.
        bin: Option<usize>,
        /// Its own error, which can be downcast. The row in a
        /// [`cluster::Error::Value`](crate::cluster::Error::Value) is that of the whole data.
        cause: ClustererError,
    },
    /// Text is not the JSON of a graph.
    #[error("not a Mapper graph: {0}")]
    Json(serde_json::Error),
    /// A stored graph has a format that this version cannot read.
    #[error("the graph cannot be loaded: {0}")]
    Format(#[from] tipoff_core::UnknownFormat),
    /// A stored graph contradicts itself.
    #[error("the stored graph is damaged: {0}")]
    Damaged(String),
    /// The watch asked to stop.
    #[error("cancelled")]
    Cancelled,
}

tipoff_core::checks!(Error: Param, Shape, Value, Cancelled);
