#![doc = include_str!("../README.md")]
//!
//! ## Where to look
//!
//! | To | Use |
//! |---|---|
//! | Go from named columns to a saved model | [`pipeline`] |
//! | Fit one classifier to a matrix | [`Learner`], from [`boost`], [`network`], [`logistic`], [`svm`], [`forest`] or [`adaboost`] |
//! | Exchange models with XGBoost, or fit a regression | [`boost`] |
//! | Impute, scale, encode, screen or oversample | [`prepare`] |
//! | Cross-validate, measure and compare | [`evaluate`] |
//! | Find identifiers and leaks among the columns | [`audit`] |
//! | Explain a model's answers | [`shap`] |
//! | Thin out correlated features | [`decorrelate`] |
//! | Estimate one treatment's effect, or find the features that have one | [`causal`], [`drivers`] |
//! | Minimise one objective or several | [`evolve`] |
//! | Find unusual rows without labels | [`anomaly`] |

pub mod adaboost;
pub mod anomaly;
pub mod audit;
pub mod boost;
mod cases;
pub mod causal;
mod check;
mod classifier;
pub mod decorrelate;
pub mod drivers;
mod error;
pub mod evaluate;
pub mod evolve;
pub mod forest;
mod frame;
mod gram;
mod kernel;
mod line;
pub mod logistic;
pub mod network;
mod order;
pub mod pipeline;
pub mod prepare;
pub mod shap;
mod stored;
pub mod svm;
pub mod trees;

pub use cases::Cases;
pub use check::MAX_MAGNITUDE;
pub use classifier::{Classifier, Learner};
pub use error::Error;
pub use frame::{Categories, Cell, Column, Frame};
pub use kernel::{Kernel, SolverStop};
pub use ndarray;
pub use order::canonical_order;
pub use tipoff_core::{Progress, Watch, unwatched};
