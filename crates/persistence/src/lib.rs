#![doc = include_str!("../README.md")]
//!
//! ## Where to look
//!
//! | To | Use |
//! |---|---|
//! | Smooth points onto a grid | [`Grid`], [`DensityParams`] |
//! | Find the bars of a 1-D, 2-D or 3-D array, and their cells | [`PersistenceParams`] |
//! | Find those of a point cloud, a matrix of distances or a time series | [`RipsParams`], [`delay_embedding`] |
//! | Make, filter, save or load a diagram | [`Diagram`] |
//! | Turn a diagram into features | [`Diagram::betti_curve`], [`Diagram::landscapes`], [`Diagram::landscape_norm`], [`Diagram::entropy`], [`ImageParams`] |
//! | Compare two diagrams, or all pairs of many | [`Distance`]: [`Wasserstein`] or [`Bottleneck`] |

mod cubical;
mod density;
mod diagram;
mod distance;
mod error;
mod grid;
mod rips;
mod summaries;

pub use cubical::{BarCells, Connectivity, MAX_VOLUME_CELLS, Persistence, PersistenceParams};
pub use density::DensityParams;
pub use diagram::{Bar, Diagram, Direction};
pub use distance::{
    BarMatch, Bottleneck, Distance, Ground, MAX_WASSERSTEIN_BARS, Matching, Wasserstein,
};
pub use error::{Error, MAX_MAGNITUDE};
pub use grid::{Grid, MAX_CELLS, Ticks};
pub use ndarray;
pub use rips::{MAX_RIPS_POINTS, RipsParams, delay_embedding};
pub use summaries::ImageParams;
pub use tipoff_core::{Progress, UnknownFormat, Watch, unwatched};
