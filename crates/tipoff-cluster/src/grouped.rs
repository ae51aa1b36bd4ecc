//! One search of kiddo's tree for a group of nearby queries.
//!
//! In two or three columns, walking the tree costs more than measuring some dozens of points. So
//! the points in a ball round the group are gathered once, and ranked for all its queries at once,
//! one to a lane. An answer is exact if it lies in a ball round its query that is inside the
//! group's.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::{Level, Select, SimdBase, dispatch, f64x8};

use crate::Neighbour;
use crate::low::LowTree;

/// Queries in a group.
pub(crate) const GROUP: usize = 8;
/// Points and queries in two columns are padded with a third.
const AXES: usize = 3;
/// Ranking takes time in proportion to the neighbours, and past this many is the slower way.
const MAX_COUNT: usize = 32;

type Lanes = [f64; GROUP];

pub(crate) struct Grouped<'a> {
    tree: &'a dyn LowTree,
    columns: usize,
    count: usize,
    /// The most points that are worth ranking.
    limit: usize,
    /// How many more may yet be gathered in vain, as when queries lie far outside the points.
    /// Threads share it, which can change the time but no answer.
    patience: AtomicUsize,
}

/// What a search leaves. One serves many searches, to save allocating.
#[derive(Default)]
pub(crate) struct Ranking {
    points: Vec<(usize, [f64; AXES])>,
    /// For each rank, the squared distances and the positions in `points`.
    ranks: Vec<[Lanes; 2]>,
    /// Every point this near to a query is among `points`.
    certain: Lanes,
}

impl<'a> Grouped<'a> {
    /// `None` where groups would save nothing.
    pub fn new(
        tree: &'a dyn LowTree,
        (queries, columns): (usize, usize),
        count: usize,
    ) -> Option<Self> {
        let limit = 150 + 20 * count.min(MAX_COUNT);
        let patience = AtomicUsize::new(queries.saturating_mul(limit / GROUP));
        (columns <= AXES && count <= MAX_COUNT).then_some(Self {
            tree,
            columns,
            count,
            limit,
            patience,
        })
    }

    /// Ranks the points round up to [`GROUP`] `queries`, whose last neighbours are expected at
    /// about `usual`. False if they would be too many.
    pub fn search(&self, queries: &[f64], usual: f64, ranking: &mut Ranking) -> bool {
        let Self { columns, count, limit, .. } = *self;
        let (mut axes, mut centre, mut offsets) = ([[0.0; GROUP]; AXES], [0.0; AXES], [0.0; GROUP]);
        for (axis, (lanes, middle)) in axes.iter_mut().zip(&mut centre).enumerate().take(columns) {
            *lanes = std::array::from_fn(|lane| {
                *queries.get(lane * columns + axis).unwrap_or(&queries[axis])
            });
            let ends = lanes
                .iter()
                .fold((f64::MAX, f64::MIN), |ends, &at| (ends.0.min(at), ends.1.max(at)));
            *middle = ends.0.midpoint(ends.1);
            offsets = std::array::from_fn(|lane| offsets[lane] + (lanes[lane] - *middle).powi(2));
        }
        let offsets = offsets.map(f64::sqrt);
        // The distance to the last neighbour varies by about 1 / (columns × √count) of itself.
        let spare = 1.0 + 2.0 / (columns as f64 * (count as f64).sqrt());
        let radius = offsets.into_iter().fold(0.0, f64::max) + spare * usual;
        let expected = count as f64 * (radius / usual).powi(columns as i32);
        // Squares of smaller distances lose their digits.
        if !(expected < limit as f64 && usual > 1e-100) || self.patience.load(Relaxed) == 0 {
            return false;
        }
        let Ranking { points, ranks, certain } = ranking;
        let excess = self.tree.gather(centre, radius * radius, 2 * limit, points);
        if excess > 0 {
            self.patience.update(Relaxed, Relaxed, |left| left.saturating_sub(excess));
            return false;
        }
        *certain = offsets.map(|offset| radius * (1.0 - 1e-9) - offset);
        // One more rank shows whether the last has a tie.
        ranks.clear();
        ranks.resize(count + 1, [[f64::INFINITY; GROUP], [0.0; GROUP]]);
        rank(&axes, points, ranks);
        true
    }
}

/// Inserts each point into every lane's sorted list, without a branch.
fn rank(axes: &[Lanes; AXES], points: &[(usize, [f64; AXES])], ranks: &mut [[Lanes; 2]]) {
    dispatch!(Level::new(), simd => for (position, (_, point)) in points.iter().enumerate() {
        let (mut square, mut position) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, position as f64));
        for (lanes, &at) in axes.iter().zip(point) {
            let gap = f64x8::load_array_ref(simd, lanes) - at;
            square += gap * gap;
        }
        for [squares, positions] in ranks.iter_mut() {
            let held = (f64x8::load_array_ref(simd, squares), f64x8::load_array_ref(simd, positions));
            let is_nearer = square.simd_lt(held.0);
            square.min(held.0).store_array(squares);
            is_nearer.select(position, held.1).store_array(positions);
            (square, position) = (square.max(held.0), is_nearer.select(held.1, position));
        }
    });
}

impl Ranking {
    /// Fills `nearest` for one query, with ties in any order. Returns a distance that no other
    /// point is nearer than; the answer holds only if that is past the last.
    pub fn nearest(&self, lane: usize, nearest: &mut [Neighbour]) -> f64 {
        for (slot, [squares, positions]) in nearest.iter_mut().zip(&self.ranks) {
            let index = self.points.get(positions[lane] as usize).map_or(0, |point| point.0);
            *slot = Neighbour { index, distance: squares[lane].sqrt() };
        }
        self.ranks[nearest.len()][0][lane].sqrt().min(self.certain[lane])
    }
}
