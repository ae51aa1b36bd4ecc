//! An optimal matching uses few of the possible edges. So it is solved on each
//! point's nearest neighbours, and then every edge that the prices show to be
//! worth having is added, until there is none: the prices then prove it optimal.

use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters};

use super::assignment::Assignment;
use super::tree::Tree;
use super::{Distance, Ground, Matching, NOBODY, Point, largest_cost, match_bars};
use crate::Diagram;
use crate::error::{Error, require, require_within};

/// The most bars in a diagram given to [`Wasserstein`].
pub const MAX_WASSERSTEIN_BARS: usize = 50_000;

/// Edges first offered to each point.
const FIRST_OFFER: usize = 8;
/// The most offered to a point in one round.
const LARGEST_OFFER: usize = 64;

/// The p-Wasserstein distance: the p-th root of the least sum of ground
/// distances to the power p. The defaults are GUDHI's.
///
/// For similar diagrams, memory is about linear in the bars and time between
/// linear and quadratic. At worst they are quadratic and cubic. Both are quadratic if all bars
/// are born together.
///
/// ```
/// # use persistence::{Bar, Diagram, Direction, Distance, Wasserstein};
/// let a = Diagram::new(0, Direction::Sublevel, vec![Bar::new(0.0, 1.0), Bar::new(0.0, 9.0)])?;
/// let b = Diagram::new(0, Direction::Sublevel, vec![Bar::new(1.0, 7.0)])?;
/// let matching = Wasserstein::default().matching(&a, &b)?;
/// assert_eq!(matching.distance, 0.5 + 2.0);
/// assert_eq!((matching.matches[0].second, matching.matches[1].second), (None, Some(0)));
/// # Ok::<(), persistence::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Wasserstein {
    /// The power p, from 1 to 20. Default 1. Its limit is [`Bottleneck`](crate::Bottleneck).
    pub order: f64,
    /// Default L∞.
    pub ground: Ground,
}

setters!(Wasserstein { order: f64, ground: Ground });

impl Default for Wasserstein {
    fn default() -> Self {
        Self { order: 1.0, ground: Ground::Maximum }
    }
}

impl Wasserstein {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for an order outside 1 to 20.
    pub fn validate(&self) -> Result<(), Error> {
        require((1.0..=20.0).contains(&self.order), "order", "between 1 and 20", self.order)
    }
}

impl Distance for Wasserstein {
    fn matching_with(
        &self,
        a: &Diagram,
        b: &Diagram,
        watch: &dyn Watch,
    ) -> Result<Matching, Error> {
        let Self { order, ground } = *self;
        self.validate()?;
        require_within("bars", MAX_WASSERSTEIN_BARS, a.len().max(b.len()))?;
        let matches = match_bars([a, b], ground, |sides| {
            if order == 1.0 {
                return solve(sides, |x, y| ground.norm(x, y), watch);
            }
            // In units of the longest bar, no power that matters overflows.
            let longest = sides.concat().iter().fold(1e-300_f64, |l, p| l.max(p[1] - p[0]));
            let unit = longest.recip();
            solve(sides, |x, y| power(ground.norm(x, y) * unit, order), watch)
        })?;
        let largest = largest_cost(&matches);
        let distance = if largest == 0.0 || largest == f64::INFINITY {
            largest
        } else if order == 1.0 {
            matches.iter().map(|pair| pair.cost).sum()
        } else {
            let sum: f64 = matches.iter().map(|pair| power(pair.cost / largest, order)).sum();
            largest * sum.powf(order.recip())
        };
        Ok(Matching { distance, matches })
    }
}

fn power(base: f64, order: f64) -> f64 {
    if order == 2.0 { base * base } else { base.powf(order) }
}

/// `cost` takes the absolute differences in birth and death.
fn solve(
    [a, b]: [&[Point]; 2],
    cost: impl Fn(f64, f64) -> f64 + Copy,
    watch: &dyn Watch,
) -> Result<Vec<u32>, Error> {
    if super::line::suits([a, b]) {
        return Ok(super::line::solve([a, b], cost, watch)?);
    }
    let points = [a, b].concat();
    let (first_b, total) = (a.len() as u32, points.len() as u32);
    let half_lengths = points.iter().map(|[birth, death]| (death - birth) / 2.0);
    let mut assignment = Assignment::new(half_lengths.map(|half| cost(half, half)));
    let mut offers =
        Offers { points: &points, cost, best: Vec::new(), known_to: vec![NOBODY; points.len()] };
    let mut sides = [(0..first_b, Tree::new(b), first_b), (first_b..total, Tree::new(a), 0)];

    let mut count = FIRST_OFFER;
    for round in 0.. {
        let mut added = false;
        for (side, tree, first_other) in &mut sides {
            let others = 0..total - side.len() as u32;
            others.for_each(|other| tree.set_weight(other, assignment.price(*first_other + other)));
            for point in side.clone() {
                let bound = if round == 0 { f64::INFINITY } else { assignment.price(point) };
                added |= offers.make(point, (tree, *first_other), bound, count, &mut assignment);
            }
            // Every edge has an end on this side, so the other has nothing to find.
            if round > 0 && !added {
                let partner = |point| assignment.partner(point);
                let in_b = |partner| if partner == NOBODY { NOBODY } else { partner - first_b };
                return Ok((0..first_b).map(partner).map(in_b).collect());
            }
        }
        let stage = Stage::new("matching bars", points.len(), watch);
        for first in (0..total).step_by(256) {
            let batch = first..total.min(first + 256);
            batch.clone().for_each(|point| assignment.settle(point));
            stage.advance(batch.len())?;
        }
        count = LARGEST_OFFER.min(2 * count);
    }
    unreachable!("each round adds one of finitely many edges")
}

struct Offers<'a, F> {
    points: &'a [Point],
    cost: F,
    /// The best new edges so far, by cost less the far end's price.
    best: Vec<(f64, u32)>,
    /// A point with which each point is known to have an edge.
    known_to: Vec<u32>,
}

impl<F: Fn(f64, f64) -> f64 + Copy> Offers<'_, F> {
    /// Gives `point` its best `count` new edges below `bound`, if it has any.
    fn make(
        &mut self,
        point: u32,
        (tree, first_other): (&Tree, u32),
        bound: f64,
        count: usize,
        assignment: &mut Assignment,
    ) -> bool {
        assignment.neighbours(point).for_each(|other| self.known_to[other as usize] = point);
        let from = self.points[point as usize];
        let price = assignment.price(point);
        tree.search(from, point, self.cost, bound, |other, value| {
            // Exact ties are common, and rounding must not pass them off as gains.
            let rounding = 1e-14 * (price.abs() + tree.weight(other).abs());
            if value < bound - rounding && self.known_to[(first_other + other) as usize] != point {
                let place = self.best.partition_point(|best| best.0 <= value);
                self.best.insert(place, (value, first_other + other));
                self.best.truncate(count);
            }
            self.best.get(count - 1).map_or(bound, |worst| worst.0)
        });
        self.best.drain(..).fold(false, |added, (_, other)| {
            let to = self.points[other as usize];
            let cost = (self.cost)((from[0] - to[0]).abs(), (from[1] - to[1]).abs());
            assignment.connect(point, other, cost) | added
        })
    }
}
