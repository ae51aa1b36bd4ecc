//! Persistence of a field on a grid.
//!
//! Cells enter in order of value, and in row-major order among equals. That
//! total order decides which cells a bar is given; the diagram is the same for
//! any way of breaking ties.

mod basins;
mod components;
mod link;
mod plane;
mod reduction;
mod sweep;
mod volume;

use ndarray::{ArrayView, ArrayViewD, Dimension};
use serde::{Deserialize, Serialize};
use tipoff_core::{Watch, setters, unwatched};

use sweep::{Entry, Sweep};

use crate::error::{Error, is_ordinary, require, require_within};
use crate::grid::{require_axes, unravel};
use crate::{Diagram, Direction, MAX_CELLS};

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

impl PersistenceParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] unless `min_length` is finite and 0 or more.
    pub fn validate(&self) -> Result<(), Error> {
        let least = self.min_length;
        require((0.0..f64::INFINITY).contains(&least), "min_length", "finite and 0 or more", least)
    }

    /// The persistence of a 1-D, 2-D or 3-D `field`.
    ///
    /// A cell that is +∞ (−∞ for super-level sets) never enters, so it can mask
    /// out a region. In 1-D and 2-D the cost is a pass over the cells and a sort
    /// of the saddles, with 9 bytes a cell and about 50 a saddle. In 3-D it is a sort
    /// of the cells, with up to about 200 bytes each, and for H1 a matrix
    /// reduction that is cubic at worst and close to linear in practice.
    ///
    /// # Errors
    /// [`Error::Param`] for another number of axes or a `min_length` that is
    /// negative or NaN; [`Error::Value`] for any other cell that is NaN or
    /// beyond 1e100; [`Error::Limit`] past [`MAX_CELLS`], or in 3-D
    /// [`MAX_VOLUME_CELLS`].
    pub fn compute<D: Dimension>(&self, field: ArrayView<f64, D>) -> Result<Persistence, Error> {
        self.compute_with(field, unwatched)
    }

    /// [`Self::compute`], reporting progress.
    ///
    /// # Errors
    /// As [`Self::compute`], and [`Error::Cancelled`].
    pub fn compute_with<D: Dimension>(
        &self,
        field: ArrayView<f64, D>,
        watch: impl Watch,
    ) -> Result<Persistence, Error> {
        self.sweep(field.into_dyn(), &watch)
    }

    fn sweep(&self, field: ArrayViewD<f64>, watch: &dyn Watch) -> Result<Persistence, Error> {
        self.validate()?;
        let shape = field.shape().to_vec();
        require_axes(shape.len())?;
        let limit = if shape.len() == 3 { MAX_VOLUME_CELLS } else { MAX_CELLS };
        require_within("cells", limit, field.len())?;
        let field = field.as_standard_layout();
        let values = field.as_slice().expect("a standard layout is contiguous");
        self.require_levels(values, &shape)?;

        let dimensions = shape.len().min(self.max_dimension.saturating_add(1));
        let empty = |dimension| Diagram { dimension, direction: self.direction, bars: Vec::new() };
        let diagrams = (0..dimensions).map(empty).collect();
        let found = Persistence { shape, diagrams, cells: vec![Vec::new(); dimensions] };
        let mut sweep = Sweep { params: self, values, found };
        match *field.shape() {
            _ if values.is_empty() => {}
            [planes, rows, columns] => volume::pair([planes, rows, columns], &mut sweep, watch)?,
            [_, columns] if columns > 1 => plane::pair(columns, &mut sweep, watch)?,
            _ => plane::pair(values.len(), &mut sweep, watch)?,
        }
        Ok(sweep.found)
    }

    fn require_levels(&self, values: &[f64], shape: &[usize]) -> Result<(), Error> {
        let never = self.direction.sign() * f64::INFINITY;
        let allowed = |value: f64| is_ordinary(value) | (value == never);
        // Counting has no branch, so the usual case runs at the speed of memory.
        let usable = fearless_simd::dispatch!(fearless_simd::Level::new(), _ =>
            values.iter().filter(|&&value| allowed(value)).count());
        match (usable < values.len()).then(|| values.iter().position(|&v| !allowed(v))).flatten() {
            None => Ok(()),
            Some(at) => {
                Err(Error::Value { name: "field", index: unravel(at, shape), got: values[at] })
            }
        }
    }
}
