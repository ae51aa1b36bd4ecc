//! Exact nearest neighbours for the detectors that need them.

use fearless_simd::{Level, dispatch};
use ndarray::{ArcArray2, Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, Zip, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_cluster::{Metric, Neighbour, NeighbourIndex};
use tipoff_core::{Stage, Watch};

use crate::Error;
use crate::check::{require_queries, require_training};
use crate::stored::Format;

/// From this many columns on, a matrix product screens candidates faster than a scan.
const MIN_WIDE_COLUMNS: usize = 16;
/// The queries and the rows in one product, which stays in the cache.
const BLOCK_ROWS: usize = 128;
const TILE_ROWS: usize = 1024;
const LANES: usize = 32;

/// A row for each query: its neighbours, nearest first and ties in order of row.
pub(super) type Neighbourhoods = Array2<Neighbour>;

/// All that a detector by neighbours is made from.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Fitted<P> {
    format: Format,
    pub params: P,
    /// Shared with the search, where that reads them as they are.
    pub rows: ArcArray2<f64>,
}

impl<P> Fitted<P> {
    pub fn new(params: P, x: ArrayView2<f64>) -> Self {
        Self {
            format: Format::default(),
            params,
            rows: x.as_standard_layout().into_owned().into_shared(),
        }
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
    /// Indexes `rows`, and finds each one's `count` neighbours among the other rows, or all of
    /// them.
    pub fn fit(
        rows: &ArcArray2<f64>,
        metric: Metric,
        count: usize,
        watch: &dyn Watch,
    ) -> Result<(Self, Neighbourhoods), Error> {
        let x = rows.view();
        require_training(x, 2)?;
        let method = match metric {
            Metric::Euclidean if x.ncols() >= MIN_WIDE_COLUMNS => {
                Method::Wide(Wide::new(rows.clone()))
            }
            _ => Method::Index(NeighbourIndex::new(x, metric)?),
        };
        let search = Self { method, count: count.min(x.nrows() - 1) };
        let mut found = search.nearest(x, search.count + 1, watch)?;
        for (row, mut neighbours) in found.outer_iter_mut().enumerate() {
            let own = neighbours.iter().position(|neighbour| neighbour.index == row);
            (own.unwrap_or(search.count)..search.count)
                .for_each(|at| neighbours[at] = neighbours[at + 1]);
        }
        found.slice_collapse(s![.., ..search.count]);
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
    exact: ArcArray2<f64>,
    centre: Array1<f64>,
    scale: f64,
    rough: Array2<f32>,
    squares: Vec<f32>,
}

impl Wide {
    fn new(exact: ArcArray2<f64>) -> Self {
        let x = exact.view();
        let centre = x.sum_axis(Axis(0)) / x.nrows() as f64;
        let reach = Zip::from(x).and_broadcast(&centre).fold(1e-100, |reach: f64, value, mean| {
            if (value - mean).abs() > reach { (value - mean).abs() } else { reach }
        });
        let scale = reach.recip();
        let (rough, squares) = roughen(x, &centre, scale);
        Self { exact, centre, scale, rough, squares }
    }

    fn nearest(
        &self,
        queries: ArrayView2<f64>,
        count: usize,
        watch: &dyn Watch,
    ) -> Result<Neighbourhoods, Error> {
        require_queries(queries, self.exact.ncols())?;
        let stage = Stage::new("finding neighbours", queries.nrows(), watch);
        let search = |(block, mut found): (ArrayView2<f64>, ArrayViewMut2<Neighbour>)| {
            let (rough, squares) = roughen(block, &self.centre, self.scale);
            // Rounding errs by less than this share of the two squared lengths.
            let share = (self.exact.ncols() + 16) as f32 * f32::EPSILON;
            let mut lists: Vec<_> =
                squares.iter().map(|&square| Shortlist::new(square, share, count)).collect();
            let mut dots = Array2::zeros((block.nrows(), TILE_ROWS));
            for (index, tile) in self.rough.axis_chunks_iter(Axis(0), TILE_ROWS).enumerate() {
                let (first, mut part) = (index * TILE_ROWS, dots.slice_mut(s![.., ..tile.nrows()]));
                ndarray::linalg::general_mat_mul(1.0, &rough, &tile.t(), 0.0, &mut part);
                let squares = &self.squares[first..first + tile.nrows()];
                dispatch!(Level::new(), _ => for (list, dots) in lists.iter_mut().zip(dots.rows()) {
                    list.see(first, squares, dots.to_slice().unwrap_or_default());
                });
            }
            for ((list, query), mut found) in
                lists.into_iter().zip(block.rows()).zip(found.rows_mut())
            {
                found.assign(&ArrayView1::from(&self.measure(&query.to_vec(), list.rows(), count)));
            }
            stage.advance(block.nrows())
        };
        let mut found = Array2::default((queries.nrows(), count));
        let slots = found.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS);
        let blocks: Vec<_> = queries.axis_chunks_iter(Axis(0), BLOCK_ROWS).zip(slots).collect();
        blocks.into_par_iter().try_for_each(search)?;
        Ok(found)
    }

    fn measure(&self, query: &[f64], candidates: Vec<usize>, count: usize) -> Vec<Neighbour> {
        let mut difference = Array1::zeros(query.len());
        let neighbour = |index| {
            let pairs = Zip::from(&mut difference).and(query).and(self.exact.row(index));
            pairs.for_each(|difference, a, b| *difference = a - b);
            Neighbour { index, distance: difference.dot(&difference).sqrt() }
        };
        let mut found: Vec<Neighbour> = candidates.into_iter().map(neighbour).collect();
        found
            .sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.index.cmp(&b.index)));
        found.truncate(count);
        found
    }
}

/// The rows that may be among one query's nearest, as far as the rough distances tell.
struct Shortlist {
    square: f32,
    share: f32,
    count: usize,
    /// At least `count` rows are within this squared distance.
    reach: f32,
    /// The upper and the lower bound of each, and its row.
    rows: Vec<(f32, f32, usize)>,
    room: usize,
}

impl Shortlist {
    fn new(square: f32, share: f32, count: usize) -> Self {
        Self { square, share, count, reach: f32::INFINITY, rows: Vec::new(), room: 2 * count + 16 }
    }

    /// Takes in the rows from `first` on, given their squared lengths and their products with the
    /// query.
    #[inline(always)]
    fn see(&mut self, first: usize, squares: &[f32], dots: &[f32]) {
        // Such a query may have overflowed 32 bits.
        if self.square > 1e30 {
            return self.rows.extend((first..first + squares.len()).map(|row| (0.0, 0.0, row)));
        }
        let (own, share) = (self.square, self.share);
        // 1e-30 covers underflow.
        let bound = |square: f32, dot: f32, side: f32| {
            (own + square) * (1.0 + side * share) - (dot + dot) + side * 1e-30
        };
        for (chunk, (squares, dots)) in squares.chunks(LANES).zip(dots.chunks(LANES)).enumerate() {
            let mut near = u32::MAX >> (LANES - squares.len());
            if let (Some(squares), Some(dots)) =
                (squares.first_chunk::<LANES>(), dots.first_chunk::<LANES>())
            {
                near = (0..LANES).fold(0, |near, i| {
                    near | u32::from(bound(squares[i], dots[i], -1.0) <= self.reach) << i
                });
            }
            while near != 0 {
                let lane = near.trailing_zeros() as usize;
                near &= near - 1;
                let [upper, lower] = [1.0, -1.0].map(|side| bound(squares[lane], dots[lane], side));
                self.rows.push((upper, lower, first + chunk * LANES + lane));
            }
            if self.rows.len() >= self.room {
                self.narrow();
            }
        }
    }

    fn narrow(&mut self) {
        self.reach =
            self.rows.select_nth_unstable_by(self.count - 1, |a, b| a.0.total_cmp(&b.0)).1.0;
        self.rows.retain(|row| row.1 <= self.reach);
        self.room = self.room.max(2 * self.rows.len());
    }

    fn rows(mut self) -> Vec<usize> {
        self.narrow();
        self.rows.iter().map(|row| row.2).collect()
    }
}

/// Centred and scaled rows in 32 bits, with their squared lengths.
fn roughen(x: ArrayView2<f64>, centre: &Array1<f64>, scale: f64) -> (Array2<f32>, Vec<f32>) {
    let shrink = |value: &f64, mean: &f64| ((value - mean) * scale) as f32;
    let rough = Zip::from(x).and_broadcast(centre).map_collect(shrink);
    let square = |row: ArrayView1<f32>| row.fold(0.0, |sum, &v| sum + f64::from(v).powi(2)) as f32;
    let squares = rough.rows().into_iter().map(square).collect();
    (rough, squares)
}
