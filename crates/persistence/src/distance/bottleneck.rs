//! A radius suffices if every point farther than that from the diagonal can have
//! a partner within it. Points are given partners from the longest bar down, by
//! augmenting paths, and the radius grows only when a search is stuck, by the
//! least that frees it. So it ends at the distance, with no bisection.

use std::collections::{BinaryHeap, VecDeque};

use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters};

use super::tree::Tree;
use super::{Distance, Ground, Matching, NOBODY, Point, largest_cost, least_first, match_bars};
use crate::{Diagram, Error};

const HIDDEN: f64 = f64::NEG_INFINITY;

/// The bottleneck distance: the least possible largest ground distance.
///
/// Memory is linear in the bars. Time is about n log n for similar diagrams, and
/// one search of a k-d tree for each pair of bars when most of them compete.
///
/// ```
/// # use persistence::{Bar, Bottleneck, Diagram, Direction, Distance};
/// let of = |bar| Diagram::new(0, Direction::Sublevel, vec![bar]);
/// let (early, late) = (of(Bar::endless(1.0))?, of(Bar::endless(4.0))?);
/// assert_eq!(Bottleneck::default().distance(&early, &late)?, 3.0);
/// assert_eq!(Bottleneck::default().distance(&early, &early.capped(2.0)?)?, f64::INFINITY);
/// # Ok::<(), persistence::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Bottleneck {
    /// Default L∞, as in GUDHI.
    pub ground: Ground,
}

setters!(Bottleneck { ground: Ground });

impl Distance for Bottleneck {
    fn matching_with(
        &self,
        a: &Diagram,
        b: &Diagram,
        watch: &dyn Watch,
    ) -> Result<Matching, Error> {
        let matches = match_bars([a, b], self.ground, |sides| self.solve(sides, watch))?;
        Ok(Matching { distance: largest_cost(&matches), matches })
    }
}

impl Bottleneck {
    fn solve(&self, points: [&[Point]; 2], watch: &dyn Watch) -> Result<Vec<u32>, Error> {
        let mut longest_first = Vec::new();
        for (side, points) in points.iter().enumerate() {
            let heights = points.iter().map(|&point| self.ground.to_diagonal(point));
            longest_first.extend(heights.zip(0_u32..).map(|(height, point)| (height, side, point)));
        }
        longest_first.sort_by(|a, b| b.0.total_cmp(&a.0));

        let [mut a, mut b] = points.map(Side::new);
        let mut radius = 0.0;
        let stage = Stage::new("matching bars", longest_first.len(), watch);
        for batch in longest_first.chunks(64) {
            for &(height, side, point) in batch {
                let (own, other) = if side == 0 { (&mut a, &mut b) } else { (&mut b, &mut a) };
                if height > radius && own.partner[point as usize] == NOBODY {
                    radius = Search { ground: self.ground, radius, own, other }.place(point);
                }
            }
            stage.advance(batch.len())?;
        }
        Ok(a.partner)
    }
}

struct Side<'a> {
    points: &'a [Point],
    partner: Vec<u32>,
    reached_from: Vec<u32>,
    /// The points with no partner.
    single: Tree,
    /// The points that the current search has not reached.
    unreached: Tree,
}

impl<'a> Side<'a> {
    fn new(points: &'a [Point]) -> Self {
        let (nobody, tree) = (vec![NOBODY; points.len()], Tree::new(points));
        Self {
            points,
            partner: nobody.clone(),
            reached_from: nobody,
            single: tree.clone(),
            unreached: tree,
        }
    }

    /// Returns the former partner.
    fn pair(&mut self, point: u32, partner: u32) -> u32 {
        self.single.set_weight(point, if partner == NOBODY { 0.0 } else { HIDDEN });
        std::mem::replace(&mut self.partner[point as usize], partner)
    }
}

struct Search<'a, 'p> {
    ground: Ground,
    radius: f64,
    own: &'a mut Side<'p>,
    other: &'a mut Side<'p>,
}

impl Search<'_, '_> {
    /// Finds `start` a partner or lets it go to the diagonal; returns the radius.
    fn place(mut self, start: u32) -> f64 {
        let mut reached = Vec::new();
        let (mut suitor, mut wanted) = self.find_path(start, &mut reached);
        loop {
            if wanted != NOBODY {
                self.other.pair(wanted, suitor);
            }
            wanted = self.own.pair(suitor, wanted);
            if wanted == NOBODY {
                break;
            }
            suitor = self.other.reached_from[wanted as usize];
        }
        reached.into_iter().for_each(|point| self.other.unreached.set_weight(point, 0.0));
        self.radius
    }

    /// The last point of an augmenting path, and the single point that it takes
    /// or [`NOBODY`] for the diagonal.
    fn find_path(&mut self, start: u32, reached: &mut Vec<u32>) -> (u32, u32) {
        let mut pending = VecDeque::from([start]);
        let mut exhausted = Vec::new();
        // For each exhausted point, a radius below which it has no new move.
        let mut waiting = BinaryHeap::new();
        loop {
            while let Some(point) = pending.pop_front() {
                let within = self.radius.next_up();
                if let Some((single, _)) = self.nearest(&self.other.single, point, within) {
                    return (point, single);
                }
                if self.height(point) <= self.radius {
                    return (point, NOBODY);
                }
                let before = reached.len();
                self.search(&self.other.unreached, point, within, |near, _| {
                    reached.push(near);
                    within
                });
                for &near in &reached[before..] {
                    self.other.unreached.set_weight(near, HIDDEN);
                    self.other.reached_from[near as usize] = point;
                    pending.push_back(self.other.partner[near as usize]);
                }
                exhausted.push(point);
            }
            waiting.extend(
                exhausted.drain(..).map(|point| (least_first(self.next_move(point)), point)),
            );
            while let Some((key, point)) = waiting.pop() {
                let radius = self.next_move(point);
                if least_first(radius) == key {
                    self.radius = radius;
                    pending.push_back(point);
                    break;
                }
                waiting.push((least_first(radius), point));
            }
        }
    }

    fn height(&self, point: u32) -> f64 {
        self.ground.to_diagonal(self.own.points[point as usize])
    }

    /// The least radius at which `point` reaches something new.
    fn next_move(&self, point: u32) -> f64 {
        let height = self.height(point);
        self.nearest(&self.other.unreached, point, height).map_or(height, |(_, distance)| distance)
    }

    fn nearest(&self, tree: &Tree, point: u32, below: f64) -> Option<(u32, f64)> {
        let mut nearest = None;
        self.search(tree, point, below, |near, distance| nearest.insert((near, distance)).1);
        nearest
    }

    fn search(&self, tree: &Tree, point: u32, below: f64, visit: impl FnMut(u32, f64) -> f64) {
        let from = self.own.points[point as usize];
        tree.search(from, point, |x, y| self.ground.norm(x, y), below, visit);
    }
}
