//! Learning from tables of numbers, one sample a row.
//!
//! | To | Use |
//! |---|---|
//! | Find unusual rows without labels | [`anomaly`] |
//!
//! No result depends on the number of threads. Functions whose names end in
//! `_with` take a [`Watch`], which hears of progress and can cancel.

pub mod anomaly;
mod check;
mod error;
mod kernel;

pub use check::MAX_MAGNITUDE;
pub use error::Error;
pub use kernel::{Kernel, SolverStop};
pub use ndarray;
pub use tipoff_core::{Progress, Watch};
