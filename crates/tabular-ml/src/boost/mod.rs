//! Gradient boosting with the objective of Chen and Guestrin, "XGBoost: A Scalable Tree
//! Boosting System", and exchange of models with XGBoost.
//!
//! ```
//! # use ndarray::Array2;
//! use tabular_ml::boost::{BoostParams, Booster};
//! use tabular_ml::{Cases, Classifier, Learner};
//!
//! let x = Array2::from_shape_fn((40, 1), |(row, _)| row as f64);
//! let labels: Vec<bool> = (0..40).map(|row| row >= 30).collect();
//! let booster = BoostParams::default().max_depth(2).fit(Cases::new(x.view(), &labels))?;
//! assert!(booster.probabilities(x.view())?[35] > 0.8);
//!
//! let again = Booster::from_xgboost_json(&booster.to_xgboost_json()?)?;
//! assert_eq!(again.margins(x.view())?, booster.margins(x.view())?);
//! # Ok::<(), tabular_ml::Error>(())
//! ```

mod grow;
mod model;
mod params;
mod scan;
mod sparse;
mod train;
mod xgboost;

pub use model::{BoostStop, Booster, ColumnGain};
pub use params::{BoostParams, Objective};
pub use train::Samples;
pub(crate) use train::{Monitored, Trainer, best_rounds};
