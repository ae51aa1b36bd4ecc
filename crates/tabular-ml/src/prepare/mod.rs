//! Steps between a table and a learner. Each is fitted to training rows alone, and a
//! [pipeline](crate::pipeline) runs them in this order.
//!
//! 1. [`EncodeParams`] fills gaps, takes z-scores and turns categories into 0/1 columns.
//! 2. [`ScreenParams`] keeps the columns that tell most about the label.
//! 3. [`SmoteParams`] adds synthetic rows of the rarer class.

mod encode;
mod screen;
mod smote;

pub use encode::{EncodeParams, Encoder, Feature, Input, Transform, When};
pub use screen::{ScreenParams, ScreenedFeature, Screening, TaskScreening};
pub use smote::{Oversampled, SmoteParams};
