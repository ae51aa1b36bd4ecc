use std::collections::BTreeMap;
use std::f64::consts::TAU;

use ndarray::{Array2, ArrayView2, Axis, concatenate};
use persistence::{
    DensityParams, Diagram, Direction, Distance, Grid, PersistenceParams, Wasserstein,
};
use serde::{Deserialize, Serialize};
use tipoff_core::setters;

use crate::error::{Error, require_finite};

/// Points, one a row, and which of them belong together.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    points: ArrayView2<'a, f64>,
    windows: Option<&'a [usize]>,
}

impl<'a> Sample<'a> {
    /// A sample of independent rows, with 1 to 3 columns.
    pub fn new(points: ArrayView2<'a, f64>) -> Self {
        Self { points, windows: None }
    }

    /// Gives each row the number of its window. Rows of one window may depend on
    /// each other, as overlapping returns do, and a permutation moves them together.
    #[must_use]
    pub fn windows(self, windows: &'a [usize]) -> Self {
        Self { windows: Some(windows), ..self }
    }

    /// The rows of each window, numbered from `first_row`.
    fn grouped(&self, first_row: usize) -> Result<Vec<Vec<usize>>, Error> {
        let rows = self.points.nrows();
        if let Some(windows) = self.windows.filter(|windows| windows.len() != rows) {
            return Err(Error::param("windows", "one for each row", windows.len()));
        }
        let mut groups = BTreeMap::<usize, Vec<usize>>::new();
        for row in 0..rows {
            groups.entry(self.windows.map_or(row, |of| of[row])).or_default().push(first_row + row);
        }
        Ok(groups.into_values().collect())
    }
}

/// How two samples become diagrams.
///
/// Each column is divided by its standard deviation over both samples, so that
/// units do not matter. Each sample is then smoothed with the same Gaussian
/// kernel on the same grid, and its diagrams are those of the super-level sets,
/// with cells that share a corner connected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CloudParams {
    /// The bandwidth as a multiple of Scott's, n^(−1/(columns + 4)) for n pooled
    /// rows. Default 0.25, as Scott's own leaves a small sample a single peak.
    pub smoothing: f64,
    /// Grid steps in a bandwidth. Default 2. The grid's margin is 3 bandwidths.
    pub resolution: f64,
    /// Bars no longer than this share of one point's kernel are dropped. Default 0.01.
    pub shortest_bar: f64,
}

setters!(CloudParams { smoothing: f64, resolution: f64, shortest_bar: f64 });

impl Default for CloudParams {
    fn default() -> Self {
        Self { smoothing: 0.25, resolution: 2.0, shortest_bar: 0.01 }
    }
}

impl CloudParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] unless `smoothing` is between 0.01 and 100, `resolution`
    /// between 1 and 32, and `shortest_bar` between 0 and 100.
    pub fn validate(&self) -> Result<(), Error> {
        for (name, need, value, range) in [
            ("smoothing", "between 0.01 and 100", self.smoothing, 0.01..=100.0),
            ("resolution", "between 1 and 32", self.resolution, 1.0..=32.0),
            ("shortest_bar", "between 0 and 100", self.shortest_bar, 0.0..=100.0),
        ] {
            if !range.contains(&value) {
                return Err(Error::param(name, need, value));
            }
        }
        Ok(())
    }

    /// Puts two samples on one scale and one grid. O(n log n).
    ///
    /// # Errors
    /// Those of [`Self::validate`]; [`Error::Value`] for a coordinate;
    /// [`Error::Param`] for an empty sample, unequal numbers of columns or a
    /// window list of the wrong length; [`Error::Persistence`] for more than 3
    /// columns or a grid that is too large.
    pub fn pool<'a>(&self, first: Sample<'a>, second: Sample<'a>) -> Result<Clouds, Error> {
        self.validate()?;
        for (name, sample) in [("first", first), ("second", second)] {
            require_finite(name, sample.points)?;
            if sample.points.is_empty() {
                return Err(Error::param(name, "at least one point", 0));
            }
        }
        let points = concatenate(Axis(0), &[first.points, second.points])
            .map_err(|_| Error::param("second", "as wide as `first`", second.points.ncols()))?;
        let mut scaled = points.clone();
        for mut column in scaled.columns_mut() {
            let (mean, spread) = (column.sum() / column.len() as f64, column.std(1.0));
            // Rounding must not be blown up into a shape.
            let constant = spread <= 1e-12 * mean.abs();
            column.mapv_inplace(|x| if constant { 0.0 } else { (x - mean) / spread });
        }
        let (rows, columns) = points.dim();
        let bandwidth = self.smoothing * (rows as f64).powf(-1.0 / (columns as f64 + 4.0));
        let first_rows = first.points.nrows();
        Ok(Clouds {
            grid: Grid::around(scaled.view(), 3.0 * bandwidth, bandwidth / self.resolution)?,
            shortest: self.shortest_bar / (TAU.sqrt() * bandwidth).powi(columns as i32),
            windows: [first.grouped(0)?, second.grouped(first_rows)?],
            points,
            scaled,
            first_rows,
            bandwidth,
        })
    }
}

/// Two samples on one scale and one grid.
#[derive(Clone, Debug)]
pub struct Clouds {
    /// The first sample's rows, then the second's.
    pub(crate) points: Array2<f64>,
    pub(crate) first_rows: usize,
    /// The rows of each window of each sample.
    pub(crate) windows: [Vec<Vec<usize>>; 2],
    scaled: Array2<f64>,
    bandwidth: f64,
    grid: Grid,
    /// The length of a bar to drop, for a sample of one point.
    shortest: f64,
}

impl Clouds {
    /// The kernel's width, in pooled standard deviations.
    pub fn bandwidth(&self) -> f64 {
        self.bandwidth
    }

    /// For each sample, its diagram in each dimension from 0. The highest peak
    /// is an endless bar. About linear in the points and the grid's cells.
    ///
    /// # Errors
    /// [`Error::Persistence`] for a 3-D grid that is too large.
    pub fn diagrams(&self) -> Result<[Vec<Diagram>; 2], Error> {
        let rows: Vec<usize> = (0..self.points.nrows()).collect();
        let (first, second) = rows.split_at(self.first_rows);
        Ok([self.diagrams_of(first, 2)?, self.diagrams_of(second, 2)?])
    }

    /// The 1-Wasserstein distance, with the L∞ ground metric, between two
    /// diagrams of densities. An endless bar is taken to die at density 0.
    ///
    /// # Errors
    /// [`Error::Persistence`] unless both are super-level diagrams, born at 0 or more.
    pub fn distance(first: &Diagram, second: &Diagram) -> Result<f64, Error> {
        Ok(Wasserstein::default().distance(&first.capped(0.0)?, &second.capped(0.0)?)?)
    }

    pub(crate) fn diagrams_of(
        &self,
        rows: &[usize],
        max_dimension: usize,
    ) -> Result<Vec<Diagram>, Error> {
        let points = Array2::from_shape_fn((rows.len(), self.scaled.ncols()), |(nth, column)| {
            self.scaled[[rows[nth], column]]
        });
        let density = DensityParams::default().bandwidth(self.bandwidth);
        let sweep = PersistenceParams::default()
            .direction(Direction::Superlevel)
            .max_dimension(max_dimension)
            .min_length(self.shortest / rows.len() as f64);
        Ok(sweep.compute(density.estimate(points.view(), &self.grid)?.view())?.into_diagrams())
    }
}
