#![doc = include_str!("../README.md")]
//!
//! ## Where to look
//!
//! | To | Use |
//! |---|---|
//! | Build a graph | [`MapperParams::graph`] |
//! | Make a usual lens | [`Lens::principal_components`], [`Lens::eccentricity`], [`Lens::density`] |
//! | Select the points that stand out (Algorithm 1) | [`SelectionParams::select`] |
//! | Save or load a graph | [`MapperGraph::to_json`], [`MapperGraph::from_json`] |
//! | Write DOT, GraphML or KeplerMapper's JSON | [`MapperGraph::export`] |
//! | Use sparse data or a matrix of distances | [`Points`], [`Distances`] |

mod bins;
mod clusterer;
mod cover;
mod error;
mod export;
mod folds;
mod graph;
mod job;
mod lens;
mod mapper;
mod params;
mod points;
mod select;
mod standard;
mod stored;
mod summary;

pub use bins::{MAX_BINS_PER_POINT, MAX_MEMBERSHIPS};
pub use clusterer::{Clusterer, ClustererError, Labels};
pub use cover::{Cover, CoverKind, Interval, MAX_INTERVALS};
pub use error::Error;
pub use export::Export;
pub use graph::{DropReason, Dropped, Edge, MapperGraph, MapperNode};
pub use lens::Lens;
pub use params::MapperParams;
pub use points::{Distances, Points};
pub use select::{SelectionParams, Target};
pub use standard::MAX_PCA_SIZE;
pub use summary::ValueSummary;
pub use tipoff_cluster::{
    self as cluster, Cut, DbscanParams, KMeansParams, Linkage, LinkageParams, Metric, Start,
};
pub use tipoff_core::{Progress, UnknownFormat, Watch, unwatched};
pub use {ndarray, petgraph};
