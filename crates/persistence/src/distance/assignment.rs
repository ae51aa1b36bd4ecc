//! The cheapest matching of two sides along given edges, when any point may go
//! to the diagonal instead.
//!
//! Each point has a price, at most its cost to the diagonal, and the prices at
//! the ends of an edge sum to at most its cost. The matching is optimal once
//! every point is settled on an edge, or the diagonal, that these bounds meet
//! exactly. A shortest augmenting path settles one point of either side, from
//! any such prices, so edges can be added later without starting again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{NOBODY, least_first};

pub(super) struct Assignment {
    points: Vec<Vertex>,
    edges: Vec<Vec<(u32, f64)>>,
    reached: Vec<u32>,
    finished: Vec<u32>,
    queue: BinaryHeap<(Reverse<u64>, u32)>,
}

#[derive(Clone, Copy)]
struct Vertex {
    price: f64,
    to_diagonal: f64,
    /// The length of the shortest path to it in the current search.
    distance: f64,
    reached_from: u32,
    partner: u32,
    settled: bool,
}

/// Where an augmenting path ends.
#[derive(Clone, Copy)]
enum End {
    /// This point of the starting side goes to the diagonal.
    Diagonal(u32),
    /// This point of the other side had no partner.
    Single(u32),
}

impl Assignment {
    /// The points of both sides are numbered together.
    pub fn new(to_diagonal: impl Iterator<Item = f64>) -> Self {
        let vertex = |to_diagonal| Vertex {
            price: 0.0,
            to_diagonal,
            distance: f64::INFINITY,
            reached_from: NOBODY,
            partner: NOBODY,
            settled: false,
        };
        let points: Vec<_> = to_diagonal.map(vertex).collect();
        let edges = vec![Vec::new(); points.len()];
        Self { points, edges, reached: Vec::new(), finished: Vec::new(), queue: BinaryHeap::new() }
    }

    pub fn price(&self, point: u32) -> f64 {
        self.points[point as usize].price
    }

    pub fn partner(&self, point: u32) -> u32 {
        self.points[point as usize].partner
    }

    pub fn neighbours(&self, point: u32) -> impl Iterator<Item = u32> {
        self.edges[point as usize].iter().map(|edge| edge.0)
    }

    /// Adds an edge, unless the diagonal is as cheap for its two ends. If it
    /// undercuts their prices, `a` is marked down and has to be settled again.
    pub fn connect(&mut self, a: u32, b: u32, cost: f64) -> bool {
        let (here, there) = (self.points[a as usize], self.points[b as usize]);
        if cost >= here.to_diagonal + there.to_diagonal {
            return false;
        }
        self.edges[a as usize].push((b, cost));
        self.edges[b as usize].push((a, cost));
        if cost - there.price < here.price {
            self.points[a as usize].price = cost - there.price;
            for point in [a, here.partner].into_iter().filter(|&point| point != NOBODY) {
                let point = &mut self.points[point as usize];
                (point.partner, point.settled) = (NOBODY, false);
            }
        }
        true
    }

    /// Settles `start`, leaving settled every point that was.
    pub fn settle(&mut self, start: u32) {
        if self.points[start as usize].settled {
            return;
        }
        let (length, end) = self.shortest_path(start);
        self.points[start as usize].price += length;
        for point in self.finished.drain(..) {
            let Vertex { distance, partner, .. } = self.points[point as usize];
            self.points[point as usize].price -= length - distance;
            self.points[partner as usize].price += length - distance;
        }
        let mut freed = match end {
            End::Single(point) => point,
            End::Diagonal(point) => {
                std::mem::replace(&mut self.points[point as usize].partner, NOBODY)
            }
        };
        while freed != NOBODY {
            let point = &mut self.points[freed as usize];
            (point.partner, point.settled) = (point.reached_from, true);
            let suitor = point.reached_from as usize;
            freed = std::mem::replace(&mut self.points[suitor].partner, freed);
        }
        self.points[start as usize].settled = true;
        self.reached
            .drain(..)
            .for_each(|point| self.points[point as usize].distance = f64::INFINITY);
        self.queue.clear();
    }

    /// Dijkstra's search over the slack of the edges.
    fn shortest_path(&mut self, start: u32) -> (f64, End) {
        let mut best = (f64::INFINITY, End::Diagonal(start));
        let (mut from, mut so_far) = (start, 0.0);
        loop {
            let Vertex { price, to_diagonal, .. } = self.points[from as usize];
            let leaving = so_far + (to_diagonal - price).max(0.0);
            if leaving < best.0 {
                best = (leaving, End::Diagonal(from));
            }
            for &(to, cost) in &self.edges[from as usize] {
                let point = &mut self.points[to as usize];
                // Rounding can leave a slack just below zero.
                let slack = cost - price - point.price;
                let distance = so_far + if slack > 0.0 { slack } else { 0.0 };
                if (distance < point.distance) & (distance < best.0) {
                    (point.distance, point.reached_from) = (distance, from);
                    self.reached.push(to);
                    match point.partner {
                        NOBODY => best = (distance, End::Single(to)),
                        _ => self.queue.push((least_first(distance), to)),
                    }
                }
            }
            let next = loop {
                match self.queue.pop() {
                    Some((key, _)) if key <= least_first(best.0) => return best,
                    Some((key, to)) if key == least_first(self.points[to as usize].distance) => {
                        break to;
                    }
                    Some(_) => {}
                    None => return best,
                }
            };
            self.finished.push(next);
            (from, so_far) = (self.partner(next), self.points[next as usize].distance);
        }
    }
}
