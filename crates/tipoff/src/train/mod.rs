//! From a table of past cases to a model and an honest score: the pipeline behind `tipoff train`.
//!
//! ```
//! use tipoff::io::cases::CaseParams;
//! use tipoff::ml::evaluate::Metric;
//! use tipoff::train::{Roles, TrainParams};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("cases.csv");
//! # let rows = (0..90).map(|n| format!("F{},{},{}\n", n / 3, n * 7 % 10, n * 7 % 10 > 6));
//! # std::fs::write(&path, format!("firm,volume,charged\n{}", rows.collect::<String>()))?;
//! let table = CaseParams::default().read(&path)?;
//! let cases = Roles::default().label("charged".into()).assign(&table)?;
//! assert_eq!(cases.grouped_by, ["firm"]);
//!
//! let training = TrainParams::default().run(&cases)?;
//! assert!(training.best().evaluation.metrics.value(Metric::Auc).unwrap() > 0.9);
//! let prediction = tipoff::predict::predict(&training.model, &table)?;
//! assert_eq!(prediction.probabilities.len(), 90);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod result;
mod roles;
mod run;
mod studies;

pub use result::{Contender, FILES, Training};
pub use roles::{Roles, TrainingCases};
pub use run::{Protocol, TrainParams};
pub use studies::{Studies, StudyResults, StudyRow, WindowImportance};
