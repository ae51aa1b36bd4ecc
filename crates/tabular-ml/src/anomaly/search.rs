//! Exact nearest neighbours for the detectors that need them.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_cluster::{Metric, Neighbour, NeighbourIndex};
use tipoff_core::{Stage, Watch};

use crate::Error;
use crate::check::{require_queries, require_training};
use crate::stored::Format;

/// From this many columns on, a matrix product screens candidates faster than a scan.
const MIN_WIDE_COLUMNS: usize = 32;
const BLOCK_ROWS: usize = 256;

/// For each query its neighbours, nearest first and ties in order of row.
pub(super) type Neighbourhoods = Vec<Vec<Neighbour>>;

/// All that a detector by neighbours is made from.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fitted<P> {
    format: Format,
    pub params: P,
    pub rows: Array2<f64>,
}

impl<P> Fitted<P> {
    pub fn new(params: P, x: ArrayView2<f64>) -> Self {
        Self { format: Format::default(), params, rows: x.to_owned() }
    }
}

#[derive(Debug)]
pub(super) struct Search {
    method: Method,
    count: usize,
}

#[derive(Debug)]
enum Method {
    Index(NeighbourIndex),
    Wide(Wide),
}

impl Search {
    /// Indexes `x`, and finds each row's `count` neighbours among the other rows, or all of them.
    pub fn fit(
        x: ArrayView2<f64>,
        metric: Metric,
        count: usize,
        watch: &dyn Watch,
    ) -> Result<(Self, Neighbourhoods), Error> {
        require_training(x, 2)?;
        let method = match metric {
            Metric::Euclidean if x.ncols() >= MIN_WIDE_COLUMNS => Method::Wide(Wide::new(x)),
            _ => Method::Index(NeighbourIndex::new(x, metric)?),
        };
        let search = Self { method, count: count.min(x.nrows() - 1) };
        let mut found = search.nearest(x, search.count + 1, watch)?;
        for (row, neighbours) in found.iter_mut().enumerate() {
            neighbours.retain(|neighbour| neighbour.index != row);
            neighbours.truncate(search.count);
        }
        Ok((search, found))
    }

    pub fn around(&self, x: ArrayView2<f64>, watch: &dyn Watch) -> Result<Neighbourhoods, Error> {
        self.nearest(x, self.count, watch)
    }

    fn nearest(
        &self,
        queries: ArrayView2<f64>,
        count: usize,
        watch: &dyn Watch,
    ) -> Result<Neighbourhoods, Error> {
        match &self.method {
            Method::Index(index) => Ok(index.nearest_each_with(queries, count, watch)?),
            Method::Wide(wide) => wide.nearest(queries, count, watch),
        }
    }
}

/// Euclidean search in many columns. A 32-bit matrix product bounds every
/// distance, and only the rows that the bounds cannot rule out are measured.
#[derive(Debug)]
struct Wide {
    exact: Array2<f64>,
    centre: Array1<f64>,
    scale: f64,
    rough: Array2<f32>,
    squares: Vec<f64>,
}

impl Wide {
    fn new(x: ArrayView2<f64>) -> Self {
        let centre = x.sum_axis(Axis(0)) / x.nrows() as f64;
        let reach = Zip::from(x).and_broadcast(&centre).fold(1e-100, |reach: f64, value, mean| {
            if (value - mean).abs() > reach { (value - mean).abs() } else { reach }
        });
        let scale = reach.recip();
        let (rough, squares) = roughen(x, &centre, scale);
        Self { exact: x.as_standard_layout().into_owned(), centre, scale, rough, squares }
    }

    fn nearest(
        &self,
        queries: ArrayView2<f64>,
        count: usize,
        watch: &dyn Watch,
    ) -> Result<Neighbourhoods, Error> {
        require_queries(queries, self.exact.ncols())?;
        let stage = Stage::new("finding neighbours", queries.nrows(), watch);
        let search = |block: ArrayView2<f64>| {
            let (rough, squares) = roughen(block, &self.centre, self.scale);
            let dots = rough.dot(&self.rough.t());
            let one = |row| {
                let candidates = self.candidates(dots.row(row), squares[row], count);
                self.measure(&block.row(row).to_vec(), candidates, count)
            };
            let found: Neighbourhoods = (0..block.nrows()).map(one).collect();
            stage.advance(block.nrows()).map(|()| found)
        };
        let blocks: Vec<_> = queries.axis_chunks_iter(Axis(0), BLOCK_ROWS).collect();
        let found: Vec<_> = blocks.into_par_iter().map(search).collect::<Result<_, _>>()?;
        Ok(found.into_iter().flatten().collect())
    }

    fn candidates(&self, dots: ArrayView1<f32>, square: f64, count: usize) -> Vec<usize> {
        let rows = 0..dots.len();
        // Such a query may have overflowed 32 bits.
        if square > 1e30 {
            return rows.collect();
        }
        // Rounding errs by less than this share of the two squared lengths; 1e-30 covers underflow.
        let share = (self.exact.ncols() + 8) as f64 * f64::from(f32::EPSILON);
        let bound = |row: usize, side: f64| {
            let squares = square + self.squares[row];
            squares - 2.0 * f64::from(dots[row]) + side * (share * squares + 1e-30)
        };
        let mut upper: Vec<f64> = rows.clone().map(|row| bound(row, 1.0)).collect();
        let reach = *upper.select_nth_unstable_by(count - 1, f64::total_cmp).1;
        rows.filter(|&row| bound(row, -1.0) <= reach).collect()
    }

    fn measure(&self, query: &[f64], candidates: Vec<usize>, count: usize) -> Vec<Neighbour> {
        let mut difference = Array1::zeros(query.len());
        let neighbour = |index| {
            let pairs = Zip::from(&mut difference).and(query).and(self.exact.row(index));
            pairs.for_each(|difference, a, b| *difference = a - b);
            Neighbour { index, distance: difference.dot(&difference).sqrt() }
        };
        let mut found: Vec<Neighbour> = candidates.into_iter().map(neighbour).collect();
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        found.truncate(count);
        found.shrink_to_fit();
        found
    }
}

/// Centred and scaled rows in 32 bits, with their squared lengths.
fn roughen(x: ArrayView2<f64>, centre: &Array1<f64>, scale: f64) -> (Array2<f32>, Vec<f64>) {
    let shrink = |value: &f64, mean: &f64| ((value - mean) * scale) as f32;
    let rough = Zip::from(x).and_broadcast(centre).map_collect(shrink);
    let square = |row: ArrayView1<f32>| row.fold(0.0, |sum, &v| sum + f64::from(v).powi(2));
    let squares = rough.rows().into_iter().map(square).collect();
    (rough, squares)
}
