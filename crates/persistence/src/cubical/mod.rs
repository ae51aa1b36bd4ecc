//! Persistence of a field on a grid.
//!
//! Cells enter in order of value, and in row-major order among equals. That
//! total order decides which cells a bar is given; the diagram is the same for
//! any way of breaking ties.

mod basins;
pub(crate) mod components;
mod compute;
mod line;
mod link;
mod plane;
mod reduction;
mod sweep;
mod volume;

use serde::{Deserialize, Serialize};
use tipoff_core::setters;

use crate::grid::unravel;
use crate::{Diagram, Direction};

/// The most cells in a 3-D field: 256 × 256 × 256.
pub const MAX_VOLUME_CELLS: usize = 1 << 24;

/// Which cells of a level set touch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Connectivity {
    /// Those that share even a corner: 8 neighbours in 2-D and 26 in 3-D. This
    /// is GUDHI's `top_dimensional_cells`, the T-construction.
    #[default]
    Corners,
    /// Only those that share a face: 4 neighbours in 2-D and 6 in 3-D. This is
    /// GUDHI's `vertices`, the V-construction.
    Faces,
}

/// Settings of grid persistence. The defaults are GUDHI's.
///
/// ```
/// # use {ndarray::array, persistence::{Bar, PersistenceParams}};
/// let field = array![[1.0, 1.0, 1.0], [1.0, 7.0, 2.0], [0.0, 1.0, 1.0]];
/// let found = PersistenceParams::default().compute(field.view())?;
/// assert_eq!(found.diagrams()[0].bars(), [Bar::endless(0.0)]);
/// assert_eq!(found.diagrams()[1].bars(), [Bar::new(2.0, 7.0)]);
/// assert_eq!(found.index(found.cells(1)[0].birth), [1, 2]);
/// # Ok::<(), persistence::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PersistenceParams {
    /// Default sub-level sets. The peaks of a density need super-level sets.
    pub direction: Direction,
    /// Default corners.
    pub connectivity: Connectivity,
    /// The highest homology dimension wanted. Default 2, which is all.
    pub max_dimension: usize,
    /// Only bars longer than this are kept. Default 0.
    pub min_length: f64,
}

setters!(PersistenceParams {
    direction: Direction,
    connectivity: Connectivity,
    max_dimension: usize,
    min_length: f64,
});

impl Default for PersistenceParams {
    fn default() -> Self {
        Self {
            direction: Direction::Sublevel,
            connectivity: Connectivity::Corners,
            max_dimension: 2,
            min_length: 0.0,
        }
    }
}

/// The cells whose values are a bar's birth and death, numbered in row-major
/// order. [`Persistence::index`] and [`Grid::position`](crate::Grid::position)
/// turn such a number into coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BarCells {
    /// The cell whose entry creates the feature.
    pub birth: usize,
    /// The cell whose entry destroys it, unless the bar is endless.
    pub death: Option<usize>,
}

/// The diagrams of a field, with the cells of each bar.
#[derive(Clone, Debug, PartialEq)]
pub struct Persistence {
    shape: Vec<usize>,
    diagrams: Vec<Diagram>,
    cells: Vec<Vec<BarCells>>,
}

impl Persistence {
    /// The diagram of each dimension from 0: as many as the field has axes,
    /// unless `max_dimension` asked for fewer.
    pub fn diagrams(&self) -> &[Diagram] {
        &self.diagrams
    }

    /// [`Self::diagrams`], by value.
    pub fn into_diagrams(self) -> Vec<Diagram> {
        self.diagrams
    }

    /// The cells of each bar of that dimension's diagram, in the same order.
    pub fn cells(&self, dimension: usize) -> &[BarCells] {
        self.cells.get(dimension).map_or(&[], Vec::as_slice)
    }

    /// A cell's index along each axis of the field.
    pub fn index(&self, cell: usize) -> Vec<usize> {
        unravel(cell, &self.shape)
    }
}
