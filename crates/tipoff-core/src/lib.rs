//! What the tipoff crates share: progress and cancellation, seeded random
//! streams, a table with named columns, and p-value adjustment.
//!
//! ```
//! use tipoff_core::{Cell, Table, benjamini_hochberg};
//!
//! let q = benjamini_hochberg(&[0.01, 0.5])?;
//! let table = Table::over(&q).column("q_value", |q| *q).finish();
//! assert_eq!(table.cell(0, 0), Some(Cell::Number(0.02)));
//! # Ok::<(), tipoff_core::NotAProbability>(())
//! ```

mod adjust;
mod format;
mod params;
mod progress;
mod random;
mod table;

pub use adjust::{NotAProbability, benjamini_hochberg, holm};
pub use format::{Format, UnknownFormat};
pub use progress::{Cancelled, Progress, Stage, Watch, unwatched};
pub use random::{Stream, stream};
pub use table::{Cell, Table, TableBuilder};
