/// Why a fit or a prediction failed. Rows and columns count from 0.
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
    /// A cell cannot be used.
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
    /// The labels hold only one class.
    #[error(
        "all {rows} rows are {}, and a classifier needs both classes",
        if *positive { "positive" } else { "negative" }
    )]
    OneClass {
        /// The number of rows.
        rows: usize,
        /// Their class.
        positive: bool,
    },
    /// A named column is missing or cannot be used.
    #[error("column `{name}` {problem}")]
    Column {
        /// Its name, or its number if it has none.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A saved model is damaged, inconsistent or of another format.
    #[error("the model cannot be used: {problem}")]
    Model {
        /// What is wrong with it.
        problem: String,
    },
    /// A model has a part that cannot be exchanged with XGBoost.
    #[error("{what} is not supported in an XGBoost model")]
    Unsupported {
        /// The part.
        what: String,
    },
    /// A neighbour search or a clustering failed for a reason not listed here.
    #[error(transparent)]
    Cluster(tipoff_cluster::Error),
    /// The watch asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl From<tipoff_cluster::Error> for Error {
    fn from(error: tipoff_cluster::Error) -> Self {
        use tipoff_cluster::Error as Inner;
        match error {
            Inner::Param { name, need, got } => Self::Param { name, need, got },
            Inner::Value { row, col, need, got } => Self::Value { row, col, need, got },
            Inner::Shape { what, need, got } => Self::Shape { what, need, got },
            Inner::Limit { what, limit, got } => Self::Limit { what, limit, got },
            Inner::Cancelled => Self::Cancelled,
            other => Self::Cluster(other),
        }
    }
}
