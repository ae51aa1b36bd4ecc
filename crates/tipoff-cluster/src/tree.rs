//! A k-d tree whose nodes know their bounding boxes and whose leaves are scanned with vectors.
//!
//! In ten dimensions a query must read most of its own cluster, so what counts is
//! to skip the other clusters whole and to read quickly. kiddo, which prunes by
//! splitting planes, is quicker only in [few columns](crate::low).

use std::collections::BinaryHeap;
use std::ops::Range;

use crate::Neighbour;
use crate::space::{LANES, Space};

/// The most columns for which a k-d tree is built; one fewer for
/// [`Metric::Cosine`](crate::Metric::Cosine).
pub const MAX_TREE_COLUMNS: usize = 32;

/// The most blocks of [`LANES`] points in a leaf.
const LEAF_BLOCKS: usize = 6;

struct Node {
    blocks: Range<usize>,
    /// The position of the first node that is not below this one.
    next: usize,
}

pub(crate) struct Tree {
    /// The points in the order of the leaves.
    space: Space,
    /// The row of each.
    rows: Vec<usize>,
    /// Each is followed by those below it.
    nodes: Vec<Node>,
    /// For each node, the least and greatest value of each coordinate.
    boxes: Vec<[f64; 2]>,
}

impl Tree {
    /// `None` unless `space` has points, in few enough dimensions.
    pub fn new(space: &Space) -> Option<Self> {
        if space.len == 0 || !(1..=MAX_TREE_COLUMNS).contains(&space.width) {
            return None;
        }
        let points: Vec<f64> = (0..space.len).flat_map(|row| space.coordinates(row)).collect();
        let point = |row: usize| &points[row * space.width..][..space.width];
        let mut rows: Vec<usize> = (0..space.len).collect();
        let (mut nodes, mut boxes) = (Vec::new(), Vec::new());
        split(&point, &mut rows, 0, &mut nodes, &mut boxes);
        let space = Space::of_embedded(space.metric, space.width, rows.iter().map(|&r| point(r)));
        Some(Self { space, rows, nodes, boxes })
    }

    /// Visits the rows within `radius` of an embedded query, in any order.
    #[inline(always)]
    pub fn within(&self, query: &[f64], radius: f64, mut visit: impl FnMut(usize, f64)) {
        let bound = self.space.metric.sum_bound(radius);
        let mut at = 0;
        while let Some(node) = self.nodes.get(at) {
            if self.least_sum(at, query) > bound {
                at = node.next;
                continue;
            }
            at += 1;
            if node.next == at {
                let visit = |point: usize, distance| visit(self.rows[point], distance);
                self.space.scan_blocks(query, node.blocks.clone(), radius, visit);
            }
        }
    }

    /// Fills `nearest`, which is not empty, with the points nearest to an embedded query, in order.
    /// There must be as many points.
    #[inline(always)]
    pub fn nearest(&self, query: &[f64], nearest: &mut [Neighbour]) {
        // Distances are not negative, so their bits sort as they do.
        let mut best = BinaryHeap::from(vec![(f64::INFINITY.to_bits(), 0); nearest.len()]);
        let (mut radius, mut waiting) = (f64::INFINITY, Vec::with_capacity(32));
        waiting.push((0, 0.0));
        while let Some((at, least)) = waiting.pop() {
            if least > self.space.metric.sum_bound(radius) {
                continue;
            }
            if self.nodes[at].next > at + 1 {
                let (left, right) = (at + 1, self.nodes[at + 1].next);
                let left = (left, self.least_sum(left, query));
                let right = (right, self.least_sum(right, query));
                waiting.extend(if left.1 <= right.1 { [right, left] } else { [left, right] });
                continue;
            }
            for block in self.nodes[at].blocks.clone() {
                self.space.scan_blocks(query, block..block + 1, radius, |point, distance| {
                    let found = (distance.to_bits(), self.rows[point]);
                    if let Some(mut worst) = best.peek_mut().filter(|worst| found < **worst) {
                        *worst = found;
                    }
                });
                radius = best.peek().map_or(radius, |worst| f64::from_bits(worst.0));
            }
        }
        let mut best = best.into_vec();
        best.sort_unstable();
        for (slot, (bits, index)) in nearest.iter_mut().zip(best) {
            *slot = Neighbour { index, distance: f64::from_bits(bits) };
        }
    }

    /// No point of the node has a smaller sum of terms, however they round.
    #[inline(always)]
    fn least_sum(&self, node: usize, query: &[f64]) -> f64 {
        let sides = self.boxes[node * query.len()..].iter().zip(query);
        let above = |a: f64, b: f64| if a > b { a } else { b };
        let gaps = sides.map(|([low, high], at)| above(above(low - at, at - high), 0.0));
        gaps.fold(0.0, |sum, gap| sum + self.space.metric.term(gap))
    }
}

/// Adds the node of `rows`, which begin at block `first`, and halves it along its longest side.
fn split<'a>(
    point: &impl Fn(usize) -> &'a [f64],
    rows: &mut [usize],
    first: usize,
    nodes: &mut Vec<Node>,
    boxes: &mut Vec<[f64; 2]>,
) {
    let (at, blocks, start) = (nodes.len(), rows.len().div_ceil(LANES), boxes.len());
    nodes.push(Node { blocks: first..first + blocks, next: 0 });
    boxes.extend(point(rows[0]).iter().map(|&value| [value; 2]));
    for &row in rows.iter() {
        for ([low, high], &value) in boxes[start..].iter_mut().zip(point(row)) {
            (*low, *high) = (low.min(value), high.max(value));
        }
    }
    if blocks > LEAF_BLOCKS {
        let sides = boxes[start..].iter().map(|[low, high]| high - low).enumerate();
        let axis = sides.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |side| side.0);
        let half = blocks / 2;
        rows.select_nth_unstable_by(half * LANES, |&a, &b| {
            point(a)[axis].total_cmp(&point(b)[axis])
        });
        let (left, right) = rows.split_at_mut(half * LANES);
        split(point, left, first, nodes, boxes);
        split(point, right, first + half, nodes, boxes);
    }
    nodes[at].next = nodes.len();
}
