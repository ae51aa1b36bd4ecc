//! Classifiers for tables, with scores that can be believed.
//!
//! ```
//! use tabular_ml::evaluate::{EvaluateParams, Metric};
//! use tabular_ml::pipeline::{Dataset, Preset};
//! use tabular_ml::{Categories, Frame};
//!
//! let volume: Vec<f64> = (0..200).map(|row| f64::from(row * 37 % 100)).collect();
//! let labels: Vec<bool> = volume.iter().map(|&volume| volume > 70.0).collect();
//! let frame = Frame::default()
//!     .with("volume", volume)?
//!     .with("sector", (0..200).map(|row| ["oil", "gas"][row % 2]).collect::<Categories>())?;
//! let data = Dataset::new(frame, labels).groups(Some((0..200).map(|row| row / 4).collect()));
//!
//! // Every step, tuning included, is fitted afresh in each of five folds of whole groups.
//! let pipeline = Preset::Boost.params(200);
//! let evaluation = EvaluateParams::default().evaluate(&pipeline, &data)?;
//! assert!(evaluation.metrics.value(Metric::Auc).unwrap() > 0.95);
//!
//! let model = pipeline.fit(&data)?;
//! assert_eq!(model.input_importance().unwrap()[0].0, "volume");
//! assert_eq!(model.predict(&data.frame)?.len(), 200);
//! # Ok::<(), tabular_ml::Error>(())
//! ```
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
//!
//! Rows are samples, and `true` is the class being looked for. Work is spread over the current
//! `rayon` pool, and no result depends on the number of threads. Functions whose names end in
//! `_with` take a [`Watch`], which hears of progress and can cancel. Every model can be saved with
//! serde, and is checked when it is loaded.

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
mod kernel;
pub mod logistic;
pub mod network;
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
pub use frame::{Categories, Column, Frame};
pub use kernel::{Kernel, SolverStop};
pub use ndarray;
pub use tipoff_core::{Progress, Watch, unwatched};
