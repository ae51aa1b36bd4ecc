//! Finding unusual rows without labels. A higher score is always more unusual.
//!
//! ```
//! use tabular_ml::anomaly::{LofParams, above_percentile};
//! use tabular_ml::ndarray::array;
//!
//! let x = array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0], [9.0, 9.0]];
//! let lof = LofParams::default().neighbours(2).fit(x.view())?;
//! assert_eq!(above_percentile(lof.training_scores(), 88.0)?, [4]);
//! # Ok::<(), tabular_ml::Error>(())
//! ```
//!
//! | A row is unusual if it | Use |
//! |---|---|
//! | Is far from its neighbours | [`KnnParams`] |
//! | Lies in a thinner region than its neighbours do | [`LofParams`] |
//! | Is cut off by few random splits | [`IsolationForestParams`] |
//! | Falls outside a boundary drawn round normal data | [`OneClassSvmParams`] |
//! | Belongs to the cluster with the highest values | [`TopClusterParams`] |
//!
//! The four that score new rows have `to_json` and `from_json`. All but the forest hold training
//! rows.
//!
//! These rank rows against each other, so they name somebody in pure noise too.
//! Their output is a list of candidates, not a test.

mod isolation;
mod knn;
mod lof;
mod one_class;
mod percentile;
mod search;
mod stored;
mod top_cluster;

pub use isolation::{IsolationForest, IsolationForestParams};
pub use knn::{Knn, KnnParams, KnnScore};
pub use lof::{Lof, LofParams};
pub use one_class::{OneClassSvm, OneClassSvmParams};
pub use percentile::above_percentile;
pub use tipoff_cluster::Metric;
pub use top_cluster::{Clustering, MAX_TUNED_DBSCAN_ROWS, TopCluster, TopClusterParams};
