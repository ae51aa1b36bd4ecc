//! Finds what would flatter a score: identifiers, dates, rows that belong together, and columns
//! that give the label away.
//!
//! ```
//! use tabular_ml::audit::{AuditParams, Exclusion};
//! use tabular_ml::{Categories, Frame};
//!
//! let labels: Vec<bool> = (0..200).map(|row| row % 50 < 20).collect();
//! let frame = Frame::default()
//!     .with("who", (0..200).map(|row| format!("p{}", row % 50)).collect::<Categories>())?
//!     .with("fined", labels.iter().map(|&label| f64::from(label)).collect::<Vec<_>>())?;
//!
//! let audit = AuditParams::default().inspect(&frame, &labels)?;
//! assert_eq!(audit.excluded, [("who".to_owned(), Exclusion::Identifier)]);
//! assert_eq!(audit.grouped_by, ["who"]);
//! assert_eq!(audit.leaks[0].column, "fined");
//! # Ok::<(), tabular_ml::Error>(())
//! ```

mod grouping;
mod inspect;
mod levels;
mod names;

pub use grouping::spans_groups;
pub use inspect::{Audit, AuditParams, Exclusion, Leak};
