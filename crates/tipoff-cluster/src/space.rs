//! Points laid out for measuring one query against all of them.

use ndarray::{ArrayView1, ArrayView2};

use crate::{Error, Metric};

/// Points measured at once. Each has its own running sum, so the loop
/// vectorises and still adds in the order of [`Metric::distance`].
const LANES: usize = 16;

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
        let mut blocks = vec![[0.0; LANES]; x.nrows().div_ceil(LANES) * width];
        if width > 0 {
            for (point, row) in x.rows().into_iter().enumerate() {
                let block = &mut blocks[point / LANES * width..];
                for (lanes, value) in block.iter_mut().zip(metric.embed(row)) {
                    lanes[point % LANES] = value;
                }
            }
        }
        Ok(Self { metric, len: x.nrows(), width, blocks })
    }

    fn block(&self, index: usize) -> &[[f64; LANES]] {
        &self.blocks[index * self.width..][..self.width]
    }

    pub fn coordinates(&self, point: usize) -> impl Iterator<Item = f64> {
        self.block(point / LANES).iter().map(move |lanes| lanes[point % LANES])
    }

    /// The distance from an embedded query to one point.
    pub fn distance(&self, query: &[f64], point: usize) -> f64 {
        let terms = self.coordinates(point).zip(query).map(|(a, b)| self.metric.term(a - b));
        self.metric.finish(terms.fold(0.0, |sum, term| sum + term))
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
        let query = self.metric.embed(query);
        let bound = self.metric.sum_bound(radius);
        for index in first / LANES..self.len.div_ceil(LANES) {
            let sums = match self.metric {
                Metric::Manhattan => sum_lanes(self.block(index), &query, f64::abs),
                _ => sum_lanes(self.block(index), &query, |difference| difference * difference),
            };
            if !sums.iter().fold(false, |any, &sum| any | (sum <= bound)) {
                continue;
            }
            for (point, sum) in (index * LANES..self.len).zip(sums) {
                let distance = self.metric.finish(sum);
                if point >= first && distance <= radius {
                    visit(point, distance);
                }
            }
        }
    }
}

#[inline]
fn sum_lanes(block: &[[f64; LANES]], query: &[f64], term: impl Fn(f64) -> f64) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    for (lanes, coordinate) in block.iter().zip(query) {
        for (sum, value) in sums.iter_mut().zip(lanes) {
            *sum += term(value - coordinate);
        }
    }
    sums
}
