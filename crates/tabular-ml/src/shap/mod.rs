//! Shapley values: how much each column moved a model's answer for one row.
//!
//! ```
//! use tabular_ml::Frame;
//! use tabular_ml::pipeline::{Dataset, Preset};
//! use tabular_ml::shap::{ShapParams, Unit};
//!
//! let volume: Vec<f64> = (0..90).map(|row| f64::from(row * 37 % 90)).collect();
//! let labels = volume.iter().map(|&volume| volume > 60.0).collect();
//! let frame = Frame::default().with("volume", volume)?.with("size", vec![1.0; 90])?;
//! let data = Dataset::new(frame, labels);
//! let model = Preset::Boost.params(90).fit(&data)?;
//!
//! let explanation = ShapParams::default().explain(&model, &data.frame)?;
//! let shap = &explanation.shap;
//! assert_eq!(shap.unit, Unit::LogOdds);
//! assert!((shap.bases[0] + shap.values.row(0).sum() - shap.outputs[0]).abs() < 1e-9);
//! assert_eq!(explanation.ranking()[0].feature, "volume");
//! # Ok::<(), tabular_ml::Error>(())
//! ```
//!
//! [`ShapParams`] explains a fitted pipeline by the user's own columns. For a bare model and a
//! matrix there are [`TreeExplainer`], which is exact, and [`SamplingParams`], which takes any
//! classifier. A value describes the model, and is no evidence that the column causes anything.

mod interaction;
mod interventional;
mod ledger;
mod linear;
mod named;
mod paths;
mod quadrature;
mod sampling;
mod trees;
mod values;

pub use interaction::Interaction;
pub use named::{Explanation, Importance, ShapMethod, ShapParams};
pub use sampling::SamplingParams;
pub use trees::{MAX_BACKGROUND, MAX_INTERACTION_CELLS, TreeExplainer};
pub use values::{Baseline, Shap, Unit};
