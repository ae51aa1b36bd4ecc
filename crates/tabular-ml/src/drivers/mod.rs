//! The SHAP paper's chain: which features drive a label, and which have an effect of their own.
//!
//! The rows are dealt into two halves of whole groups. On one, a model is fitted and ranked by
//! SHAP on held-out rows, the features are [decorrelated](crate::decorrelate), and a second model
//! is fitted and ranked. On the other, each of the top features is the treatment of a
//! [causal forest](crate::causal). A model that has seen all the rows plays no part, since a
//! feature that it chose by chance would then be confirmed by the same chance.
//!
//! ```
//! # use rand::RngExt;
//! use tabular_ml::Frame;
//! use tabular_ml::drivers::DriverParams;
//! use tabular_ml::pipeline::Dataset;
//!
//! let mut rng = tipoff_core::stream(0, 0);
//! let [stake, age] = [0, 1].map(|_| (0..400).map(|_| rng.random()).collect::<Vec<f64>>());
//! let labels = stake.iter().map(|&stake| rng.random_bool(stake)).collect();
//! let frame = Frame::default().with("stake", stake)?.with("age", age)?;
//!
//! let drivers = DriverParams::default().run(&Dataset::new(frame, labels))?;
//! let first = &drivers.effects[0];
//! assert!(first.feature == "stake" && first.average.is_significant());
//! # Ok::<(), tabular_ml::Error>(())
//! ```

mod choose;
mod estimate;
mod params;
mod result;

pub use params::{Controls, DriverParams};
pub use result::{Contrast, Drivers, Effect, Finding, Ranked, SIGNIFICANCE, SubgroupEffect};
