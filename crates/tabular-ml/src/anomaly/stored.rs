//! Saving and loading the detectors.

use super::{IsolationForest, Knn, Lof, OneClassSvm};
use crate::{Error, stored};

macro_rules! saved_as_json {
    ($($detector:ty),*) => {$(
        impl $detector {
            /// The versioned JSON form. Loading it gives the same scores to the last bit.
            pub fn to_json(&self) -> String {
                stored::to_json(self)
            }

            /// Loads and checks what [`to_json`](Self::to_json) wrote.
            ///
            /// # Errors
            /// [`Error::Model`] for text that is damaged, inconsistent or of another format
            /// version.
            pub fn from_json(json: &str) -> Result<Self, Error> {
                stored::from_json(json)
            }
        }
    )*};
}

saved_as_json!(IsolationForest, Knn, Lof, OneClassSvm);
