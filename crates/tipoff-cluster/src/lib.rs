//! Distances, neighbour search and clustering on `ndarray` arrays, one point a row.
//!
//! ```
//! use ndarray::array;
//! use tipoff_cluster::{DbscanParams, KMeansParams, Metric, silhouette};
//!
//! let x = array![[0.0, 0.0], [0.0, 1.0], [9.0, 9.0], [9.0, 8.0], [9.0, 5.0]];
//!
//! let kmeans = KMeansParams::default().clusters(2).fit(x.view())?;
//! assert_eq!(kmeans.labels, [0, 0, 1, 1, 1]);
//! assert!(silhouette(x.view(), &kmeans.labels, Metric::Euclidean)?.mean > 0.7);
//!
//! let dbscan = DbscanParams::default().radius(1.0).min_points(2).fit(x.view())?;
//! assert_eq!(dbscan.labels, [Some(0), Some(0), Some(1), Some(1), None]);
//! # Ok::<(), tipoff_cluster::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Measure distances | [`Metric`] |
//! | Find points within a radius, or the nearest k | [`NeighbourIndex`] |
//! | Split points into k round groups | [`KMeansParams`] |
//! | Find dense groups and leave out noise | [`DbscanParams`] |
//! | Build and cut a tree of merges | [`LinkageParams`] |
//! | Judge a clustering | [`silhouette()`] |
//!
//! Work is spread over the current `rayon` pool, and no result depends on the
//! number of threads. Functions whose names end in `_with` take a [`Watch`],
//! which hears of progress and can cancel.

mod dbscan;
mod error;
mod kmeans;
mod linkage;
mod metric;
mod neighbours;
mod partition;
mod silhouette;
mod space;
mod tree;

pub use dbscan::{Dbscan, DbscanParams};
pub use error::{Error, MAX_MAGNITUDE};
pub use kmeans::{KMeans, KMeansParams, Start, Stop};
pub use linkage::{Cut, Dendrogram, Linkage, LinkageParams, MAX_LINKAGE_POINTS, Merge};
pub use metric::Metric;
pub use ndarray;
pub use neighbours::{Neighbour, NeighbourIndex, Search};
pub use silhouette::{Silhouette, silhouette, silhouette_with};
pub use tipoff_core::{Progress, Watch, unwatched};
pub use tree::MAX_TREE_COLUMNS;
