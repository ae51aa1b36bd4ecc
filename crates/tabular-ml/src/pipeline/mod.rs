//! Preparation, tuning and a classifier as one thing, which is fitted, saved and applied whole.
//!
//! ```
//! use tabular_ml::pipeline::{Dataset, Pipeline, Preset};
//! use tabular_ml::Frame;
//!
//! let volume: Vec<f64> = (0..60).map(f64::from).collect();
//! let labels = volume.iter().map(|&volume| volume >= 40.0).collect();
//! let data = Dataset::new(Frame::default().with("volume", volume)?, labels);
//! let saved = Preset::Logistic.params(data.labels.len()).fit(&data)?.to_json();
//!
//! let pipeline = Pipeline::from_json(&saved)?;
//! assert!(pipeline.predict(&Frame::default().with("volume", vec![55.0])?)?[0] > 0.9);
//! let error = pipeline.predict(&Frame::default().with("price", vec![55.0])?).unwrap_err();
//! assert_eq!(error.to_string(), "column `volume` is missing, and the model needs it");
//! # Ok::<(), tabular_ml::Error>(())
//! ```

mod boost_search;
mod dataset;
mod fit;
mod fitted;
mod method;
mod preset;
mod settings;
mod tuning;

pub use boost_search::{BoostSearch, FrontPoint, SEARCHED};
pub use dataset::Dataset;
pub use fit::PipelineParams;
pub use fitted::Pipeline;
pub use method::{Method, Model};
pub use preset::Preset;
pub use tuning::{Choice, Tuned};
