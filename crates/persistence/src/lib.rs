//! Persistence diagrams of densities and images on grids, and exact distances
//! between diagrams. The package is `tda-persistence`.
//!
//! ```
//! use ndarray::Array2;
//! use persistence::{DensityParams, Direction, Distance, Grid, PersistenceParams, Wasserstein};
//!
//! // Sixty points on a circle.
//! let angle = |i: usize| i as f64 * std::f64::consts::TAU / 60.0;
//! let ring = Array2::from_shape_fn((60, 2), |(i, axis)| [angle(i).cos(), angle(i).sin()][axis]);
//!
//! let grid = Grid::around(ring.view(), 1.0, 0.05)?;
//! let density = DensityParams::default().bandwidth(0.3).estimate(ring.view(), &grid)?;
//! let found = PersistenceParams::default()
//!     .direction(Direction::Superlevel)
//!     .min_length(0.01)
//!     .compute(density.view())?;
//!
//! let [components, loops] = found.diagrams() else { unreachable!("a plane has H0 and H1") };
//! assert_eq!((components.len(), loops.len()), (1, 1));
//!
//! // Erasing a bar costs half its length.
//! let erased = Wasserstein::default().distance(loops, &loops.longer_than(1.0))?;
//! assert_eq!(erased, loops.bars()[0].length() / 2.0);
//! # Ok::<(), persistence::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Smooth points onto a grid | [`Grid`], [`DensityParams`] |
//! | Find the bars of a 1-D, 2-D or 3-D array, and their cells | [`PersistenceParams`] |
//! | Make, filter, save or load a diagram | [`Diagram`] |
//! | Turn a diagram into features | [`Diagram::betti_curve`], [`Diagram::landscapes`], [`ImageParams`] |
//! | Compare two diagrams, or all pairs of many | [`Distance`]: [`Wasserstein`] or [`Bottleneck`] |
//!
//! Homology is taken modulo 2, which loses nothing in three dimensions or fewer.
//! No result depends on the number of threads in the current `rayon` pool.
//! Functions whose names end in `_with` take a [`Watch`], which hears of
//! progress and can cancel.

mod cubical;
mod density;
mod diagram;
mod distance;
mod error;
mod grid;
mod stored;
mod summaries;

pub use cubical::{BarCells, Connectivity, MAX_VOLUME_CELLS, Persistence, PersistenceParams};
pub use density::DensityParams;
pub use diagram::{Bar, Diagram, Direction};
pub use distance::{
    Bottleneck, Distance, Ground, MAX_WASSERSTEIN_BARS, Match, Matching, Wasserstein,
};
pub use error::{Error, MAX_MAGNITUDE};
pub use grid::{Grid, MAX_CELLS, Ticks};
pub use ndarray;
pub use summaries::ImageParams;
pub use tipoff_core::{Progress, UnknownFormat, Watch, unwatched};
