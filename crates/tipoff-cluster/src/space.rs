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
        if let Some(cells) = x.as_slice().filter(|_| width == x.ncols() && width > 0) {
            return Ok(Self::of_embedded(metric, width, cells.chunks_exact(width)));
        }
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

    /// The sum of terms from an embedded query to each point of one run of [`LANES`].
    #[inline(always)]
    pub fn sums(&self, block: usize, query: &[f64]) -> [f64; LANES] {
        match self.metric {
            Metric::Manhattan => sum_lanes(self.block(block), query, f64::abs),
            _ => sum_lanes(self.block(block), query, |difference| difference * difference),
        }
    }

    pub fn set(&mut self, point: usize, values: impl IntoIterator<Item = f64>) {
        let block = &mut self.blocks[point / LANES * self.width..][..self.width];
        block.iter_mut().zip(values).for_each(|(lanes, value)| lanes[point % LANES] = value);
    }

    /// Puts the lanes after the last point infinitely far away.
    pub fn pad(&mut self) {
        for lane in self.len..self.len.next_multiple_of(LANES) {
            self.set(lane, std::iter::repeat(f64::INFINITY));
        }
    }

    /// Moves the last point into the place of `point`, and pads its own.
    pub fn swap_remove(&mut self, point: usize) {
        self.len -= 1;
        self.set(point, self.coordinates(self.len).collect::<Vec<_>>());
        self.set(self.len, std::iter::repeat(f64::INFINITY));
    }

    pub fn coordinates(&self, point: usize) -> impl Iterator<Item = f64> {
        self.block(point / LANES).iter().map(move |lanes| lanes[point % LANES])
    }

    /// Makes `all` the distances from `query` to every point.
    pub fn distances(&self, query: ArrayView1<f64>, all: &mut Vec<f64>) {
        all.clear();
        if self.metric == Metric::Precomputed {
            return all.extend(query);
        }
        let query = self.metric.embed(query);
        dispatch!(Level::new(), _ => {
            for block in 0..self.len.div_ceil(LANES) {
                all.extend(self.sums(block, &query));
            }
            all.truncate(self.len);
            all.iter_mut().for_each(|sum| *sum = self.metric.finish(*sum));
        });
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
            let sums = self.sums(index, query);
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
