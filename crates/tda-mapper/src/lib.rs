//! Mapper summarises the shape of data as a graph, and finds the points that
//! stand out under several lenses at once.
//!
//! ```
//! use tda_mapper::ndarray::Array2;
//! use tda_mapper::{DbscanParams, Lens, MapperParams};
//!
//! // A circle, seen through its first coordinate, becomes a loop of four nodes.
//! let circle = Array2::from_shape_fn((60, 2), |(point, axis)| {
//!     let angle = point as f64 * std::f64::consts::TAU / 60.0;
//!     if axis == 0 { angle.cos() } else { angle.sin() }
//! });
//! let lens = Lens::from_rows(circle.view(), |row| [row[0]]);
//! let dbscan = DbscanParams::default().radius(0.2).min_points(2);
//!
//! let mapper = MapperParams::default().graph(&circle, &lens, &dbscan)?;
//! assert_eq!((mapper.graph().node_count(), mapper.graph().edge_count()), (4, 4));
//! assert!(mapper.dropped().is_empty());
//! assert!(mapper.export().to_dot().starts_with("graph"));
//! # Ok::<(), tda_mapper::Error>(())
//! ```
//!
//! A [`Lens`] gives each of the [`Points`] one or more numbers. A [`Cover`]
//! cuts their range into overlapping bins. A [`Clusterer`] splits the points of
//! each bin. In the [`MapperGraph`] the clusters are nodes, and those that
//! share points are joined.
//!
//! | To | Use |
//! |---|---|
//! | Build a graph | [`MapperParams::graph`] |
//! | Select the points that stand out (Algorithm 1) | [`SelectionParams::select`] |
//! | Save or load a graph | [`MapperGraph::to_json`], [`MapperGraph::from_json`] |
//! | Write DOT, GraphML or KeplerMapper's JSON | [`MapperGraph::export`] |
//! | Use sparse data or a matrix of distances | [`Points`], [`Distances`] |
//!
//! No result depends on the number of threads. Functions whose names end in
//! `_with` take a [`Watch`], which hears of progress and can cancel.

mod bins;
mod clusterer;
mod cover;
mod error;
mod export;
mod graph;
mod job;
mod lens;
mod mapper;
mod points;
mod select;
mod stored;
mod summary;

pub use bins::{MAX_BINS_PER_POINT, MAX_MEMBERSHIPS};
pub use clusterer::{Clusterer, ClustererError, Labels};
pub use cover::{Cover, CoverKind, Interval, MAX_INTERVALS};
pub use error::Error;
pub use export::Export;
pub use graph::{DropReason, Dropped, Edge, MapperGraph, Node};
pub use lens::Lens;
pub use mapper::MapperParams;
pub use points::{Distances, Points};
pub use select::{SelectionParams, Target};
pub use summary::Summary;
pub use tipoff_cluster::{
    self as cluster, Cut, DbscanParams, KMeansParams, Linkage, LinkageParams, Metric, Start,
};
pub use tipoff_core::{Progress, UnknownFormat, Watch, unwatched};
pub use {ndarray, petgraph};
