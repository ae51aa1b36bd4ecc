use std::io;
use std::path::{Path, PathBuf};

/// Why reading or writing failed. A message names the parameter that would settle it by its
/// path, as in `ReadParams::date_order dmy|mdy`, so that a program can put its own option there.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is malformed or matches nothing.
    #[error("`{name}` must be {need}, got `{got}`")]
    Param {
        /// The parameter at fault.
        name: &'static str,
        /// What it must be.
        need: String,
        /// What was given.
        got: String,
    },
    /// The system refused to read or write.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// Writing would replace a file that is not the same command's earlier, unedited result.
    #[error("{}: {problem}; move it away, or choose another OutputFolder::path", path.display())]
    Protected {
        /// The file.
        path: PathBuf,
        /// Why it must stay.
        problem: String,
    },
    /// Results would replace an input, or be read as one.
    #[error("{}: {problem}; choose another OutputFolder::path", path.display())]
    Misplaced {
        /// Where they would go.
        path: PathBuf,
        /// Which input.
        problem: String,
    },
    /// A file is damaged, cut short, or not a table.
    #[error("{}: {problem}", path.display())]
    Format {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// A file has no rows, not even a header.
    #[error("{}: the file is empty", path.display())]
    Empty {
        /// The file.
        path: PathBuf,
    },
    /// A quotation mark takes in the rows below it.
    #[error(
        "{}, line {line}: a quotation mark is not closed in its row and would swallow the rows \
         below; close it or remove it",
        path.display()
    )]
    UnclosedQuote {
        /// The file.
        path: PathBuf,
        /// The line on which the row begins.
        line: u64,
    },
    /// Input is larger than one of the [`limits`](crate::limits).
    #[error("{}: over the limit of {limit} {what}", path.display())]
    Limit {
        /// The file.
        path: PathBuf,
        /// The most that is allowed.
        limit: u64,
        /// What is counted.
        what: &'static str,
    },
    /// A value can be read in more than one way, and the file does not say which.
    #[error("{}, line {line}: `{value}` {doubt}; say which with `{option}`", path.display())]
    Ambiguous {
        /// The file.
        path: PathBuf,
        /// The line of one such value.
        line: u64,
        /// The value.
        value: String,
        /// The ways to read it.
        doubt: String,
        /// The parameter that settles it.
        option: &'static str,
    },
    /// No column, or more than one, could hold a field that is needed.
    #[error(
        "{}, line {line}: {problem}; name the column with `ReadParams::columns {table}.{field}=HEADER`{}",
        path.display(),
        without_column(table, field)
    )]
    Column {
        /// The file.
        path: PathBuf,
        /// The line of the header.
        line: u64,
        /// The table being read.
        table: &'static str,
        /// The field that has no column.
        field: &'static str,
        /// What was found instead.
        problem: String,
        /// The first of the columns that might hold it.
        candidate: Option<String>,
    },
    /// What a row of trades means depends on a cell that is not understood, on a column
    /// that is not read, or on which of two rows stands.
    #[error("{}, line {line}: {problem}; {remedy}", path.display())]
    Meaning {
        /// The file.
        path: PathBuf,
        /// The line of the row, or of the header.
        line: u64,
        /// What is in doubt.
        problem: String,
        /// The parameters that settle it.
        remedy: String,
    },
    /// A folder lacks a table, does not make clear which files hold it, or has tables
    /// whose ids or currencies do not fit together.
    #[error("{}: {problem}", path.display())]
    Folder {
        /// The folder.
        path: PathBuf,
        /// What is wrong, and how to mend it.
        problem: String,
    },
    /// Not one row of a table could be used.
    #[error("{}: no usable row of {table}: {reason}", path.display())]
    NoUsableRows {
        /// The file or folder.
        path: PathBuf,
        /// The table.
        table: &'static str,
        /// The commonest reason.
        reason: String,
    },
    /// The records contradict each other.
    #[error(transparent)]
    Market(#[from] insider_features::Error),
    /// The watch asked to stop.
    #[error("cancelled")]
    Cancelled,
}

tipoff_core::checks!(Error: Cancelled);

/// The advice for a field that files often leave out.
fn without_column(table: &str, field: &str) -> String {
    let (case, value) = match (table, field) {
        ("trades", "investor") => ("each file is one account's", "{file}"),
        ("trades", "side") => ("all are purchases", "buy"),
        ("trades" | "announcements" | "prices" | "splits", "company") => {
            ("it is one company's", "VALUE")
        }
        _ => return String::new(),
    };
    format!(", or, if {case}, pass `ReadParams::constants \"{table}.{field}={value}\"`")
}

impl Error {
    /// The file or folder at fault.
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Param { .. } | Self::Market(_) | Self::Cancelled => None,
            Self::Io { path, .. }
            | Self::Protected { path, .. }
            | Self::Misplaced { path, .. }
            | Self::Format { path, .. }
            | Self::Empty { path }
            | Self::UnclosedQuote { path, .. }
            | Self::Limit { path, .. }
            | Self::Ambiguous { path, .. }
            | Self::Column { path, .. }
            | Self::Meaning { path, .. }
            | Self::Folder { path, .. }
            | Self::NoUsableRows { path, .. } => Some(path),
        }
    }

    /// Unwraps an `Error` that had to pass through [`io::Read`].
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |cause| cause.downcast().unwrap_or_else(|cause| Self::Io { path: path.into(), cause })
    }

    pub(crate) fn protected(path: &Path, problem: impl Into<String>) -> Self {
        Self::Protected { path: path.into(), problem: problem.into() }
    }

    pub(crate) fn format(path: &Path, problem: impl Into<String>) -> Self {
        Self::Format { path: path.into(), problem: problem.into() }
    }

    pub(crate) fn folder(path: &Path, problem: impl Into<String>) -> Self {
        Self::Folder { path: path.into(), problem: problem.into() }
    }

    pub(crate) fn param(name: &'static str, need: impl Into<String>, got: impl ToString) -> Self {
        Self::Param { name, need: need.into(), got: got.to_string() }
    }
}

/// The start of a user's text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(60)]
}

/// Names in backticks, for a message.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(20).map(|name| format!("`{}`", excerpt(name.as_ref())));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
