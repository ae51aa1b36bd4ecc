#![doc = include_str!("../README.md")]
//!
//! ## Where to look
//!
//! | To | Use |
//! |---|---|
//! | Measure distances | [`Metric`] |
//! | Find points within a radius, or the nearest k | [`NeighbourIndex`] |
//! | Split points into k round groups | [`KMeansParams`] |
//! | Find dense groups and leave out noise | [`DbscanParams`] |
//! | Build and cut a tree of merges | [`LinkageParams`] |
//! | Judge a clustering | [`silhouette()`] |

mod dbscan;
mod error;
mod grouped;
mod kmeans;
mod linkage;
mod low;
mod metric;
mod neighbours;
mod partition;
mod silhouette;
mod space;
mod summaries;
mod tree;
mod z_order;

pub use dbscan::{Dbscan, DbscanParams};
pub use error::{Error, MAX_MAGNITUDE};
pub use kmeans::{KMeans, KMeansParams, KMeansStop, Start};
pub use linkage::{Cut, Dendrogram, Linkage, LinkageParams, MAX_LINKAGE_POINTS, Merge};
pub use metric::Metric;
pub use ndarray;
pub use neighbours::{Neighbour, NeighbourIndex, Search};
pub use silhouette::{Silhouette, silhouette, silhouette_with};
pub use summaries::summarise_distances;
pub use tipoff_core::{Progress, Watch, unwatched};
pub use tree::MAX_TREE_COLUMNS;
