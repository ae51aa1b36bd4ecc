use ndarray::{ArrayView, ArrayViewD, Dimension};
use tipoff_core::{Watch, unwatched};

use super::sweep::Sweep;
use super::{MAX_VOLUME_CELLS, Persistence, PersistenceParams, line, plane, volume};
use crate::error::{Error, is_ordinary, require, require_within};
use crate::grid::{require_axes, unravel};
use crate::{Diagram, MAX_CELLS};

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
    /// out a region. In 1-D the cost is linear. In 2-D it is a pass over the cells and a sort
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
            [_] => line::pair(&mut sweep, watch)?,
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
