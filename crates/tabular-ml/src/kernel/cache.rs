use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;
use tipoff_core::{Stage, Watch};

use super::{BLOCK_ROWS, ScaledKernel, squared_lengths};
use crate::Error;
use crate::check::require;
use crate::gram::add_scaled;

/// From this many columns on, matrix products for all rows beat computing the needed ones singly.
const MIN_PREFILL_COLUMNS: usize = 16;

/// Rows of the kernel matrix; the least recently used makes room for a new one.
pub(crate) struct KernelCache<'a> {
    kernel: ScaledKernel,
    x: ArrayView2<'a, f64>,
    /// `x` transposed, made when a row is first computed alone.
    columns: Option<Array2<f64>>,
    squares: Array1<f64>,
    rows: Vec<Option<Arc<[f64]>>>,
    last_use: Vec<u64>,
    clock: u64,
    free: usize,
}

impl<'a> KernelCache<'a> {
    pub fn new(
        kernel: ScaledKernel,
        x: ArrayView2<'a, f64>,
        megabytes: usize,
        watch: &dyn Watch,
    ) -> Result<Self, Error> {
        let len = x.nrows();
        let free = (megabytes.saturating_mul(1 << 20) / (size_of::<f64>() * len.max(1))).max(2);
        let (rows, last_use) = (vec![None; len], vec![0; len]);
        let mut cache = Self {
            kernel,
            x,
            columns: None,
            squares: squared_lengths(x),
            rows,
            last_use,
            clock: 0,
            free,
        };
        let bounded = cache.diagonal().iter().all(|value| value.abs() < 1e150);
        require(bounded, "kernel", "below 1e150 on this data; scale the columns", kernel.kernel)?;
        if free >= len && x.ncols() >= MIN_PREFILL_COLUMNS {
            cache.prefill(&Stage::new("computing the kernel", len, watch))?;
        }
        Ok(cache)
    }

    fn prefill(&mut self, stage: &Stage) -> Result<(), Error> {
        let blocks: Vec<_> = self.x.axis_chunks_iter(Axis(0), BLOCK_ROWS).collect();
        self.rows.par_chunks_mut(BLOCK_ROWS).zip(blocks).try_for_each(|(slots, block)| {
            let values = self.kernel.matrix(block, self.x, &self.squares);
            for (slot, row) in slots.iter_mut().zip(values.rows()) {
                *slot = Some(row.to_vec().into());
            }
            Ok(stage.advance(block.nrows())?)
        })
    }

    pub fn diagonal(&self) -> Vec<f64> {
        self.squares.iter().map(|&square| self.kernel.value(square, 2.0 * square)).collect()
    }

    pub fn row(&mut self, index: usize) -> Arc<[f64]> {
        self.clock += 1;
        self.last_use[index] = self.clock;
        if let Some(row) = &self.rows[index] {
            return Arc::clone(row);
        }
        if self.free > 0 {
            self.free -= 1;
        } else {
            let held = (0..self.rows.len()).filter(|&other| self.rows[other].is_some());
            if let Some(oldest) = held.min_by_key(|&other| self.last_use[other]) {
                self.rows[oldest] = None;
            }
        }
        let columns =
            self.columns.get_or_insert_with(|| self.x.t().as_standard_layout().into_owned());
        let (mut dots, square) = (vec![0.0; self.rows.len()], self.squares[index]);
        dispatch!(Level::new(), _ => for (column, &cell) in columns.outer_iter().zip(self.x.row(index)) {
            if cell != 0.0 {
                add_scaled(&mut dots, cell, column.as_slice().unwrap_or_default());
            }
        });
        let value = |(&dot, other)| self.kernel.value(dot, square + other);
        Arc::clone(self.rows[index].insert(dots.iter().zip(&self.squares).map(value).collect()))
    }
}
