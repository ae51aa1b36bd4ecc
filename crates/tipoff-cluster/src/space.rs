//! Points laid out for measuring one query against all of them.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use ndarray::{ArrayView1, ArrayView2};

use crate::{Error, Metric};

/// Points measured at once. Each has its own running sum, so the loop
/// vectorises and still adds in the order of [`Metric::distance`].
pub(crate) const LANES: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct Space {
    pub metric: Metric,
    pub len: usize,
    /// Embedded coordinates of a point; none if distances are precomputed.
    pub width: usize,
    /// For each run of `LANES` points, `width` entries: one for each coordinate.
    blocks: Vec<[f64; LANES]>,
}

impl Space {
    pub fn new(x: ArrayView2<f64>, metric: Metric) -> Result<Self, Error> {
        metric.check_data(x)?;
        let width = match metric {
            Metric::Precomputed => 0,
            Metric::Cosine => x.ncols() + 1,
            _ => x.ncols(),
        };
        let embed = |row| if width > 0 { metric.embed(row) } else { Vec::new() };
        Ok(Self::of_embedded(metric, width, x.outer_iter().map(embed)))
    }

    pub fn of_embedded(
        metric: Metric,
        width: usize,
        points: impl ExactSizeIterator<Item: AsRef<[f64]>>,
    ) -> Self {
        let len = points.len();
        let mut blocks = vec![[0.0; LANES]; len.div_ceil(LANES) * width];
        for (point, values) in points.enumerate() {
            for (lanes, &value) in blocks[point / LANES * width..].iter_mut().zip(values.as_ref()) {
                lanes[point % LANES] = value;
            }
        }
        Self { metric, len, width, blocks }
    }

    #[inline(always)]
    fn block(&self, index: usize) -> &[[f64; LANES]] {
        &self.blocks[index * self.width..][..self.width]
    }

    pub fn coordinates(&self, point: usize) -> impl Iterator<Item = f64> {
        self.block(point / LANES).iter().map(move |lanes| lanes[point % LANES])
    }

    /// Visits in order each point from `first` on that lies within `radius`.
    pub fn scan(
        &self,
        query: ArrayView1<f64>,
        first: usize,
        radius: f64,
        mut visit: impl FnMut(usize, f64),
    ) {
        if self.metric == Metric::Precomputed {
            let near = query.iter().enumerate().skip(first).filter(|(_, d)| **d <= radius);
            return near.for_each(|(point, &distance)| visit(point, distance));
        }
        let (query, blocks) = (self.metric.embed(query), first / LANES..self.len.div_ceil(LANES));
        let visit = |point, distance| {
            if point >= first {
                visit(point, distance);
            }
        };
        dispatch!(Level::new(), _ => self.scan_blocks(&query, blocks, radius, visit));
    }

    /// [`Self::scan`] of some runs of [`LANES`] points, for an embedded query.
    #[inline(always)]
    pub fn scan_blocks(
        &self,
        query: &[f64],
        blocks: Range<usize>,
        radius: f64,
        mut visit: impl FnMut(usize, f64),
    ) {
        let bound = self.metric.sum_bound(radius);
        for index in blocks {
            let sums = match self.metric {
                Metric::Manhattan => sum_lanes(self.block(index), query, f64::abs),
                _ => sum_lanes(self.block(index), query, |difference| difference * difference),
            };
            let mut near =
                (0..LANES).fold(0_u32, |near, lane| near | u32::from(sums[lane] <= bound) << lane);
            while near != 0 {
                let lane = near.trailing_zeros() as usize;
                near &= near - 1;
                let (point, distance) = (index * LANES + lane, self.metric.finish(sums[lane]));
                if point < self.len && distance <= radius {
                    visit(point, distance);
                }
            }
        }
    }
}

#[inline(always)]
fn sum_lanes(block: &[[f64; LANES]], query: &[f64], term: impl Fn(f64) -> f64) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    for (lanes, coordinate) in block.iter().zip(query) {
        for (sum, value) in sums.iter_mut().zip(lanes) {
            *sum += term(value - coordinate);
        }
    }
    sums
}
