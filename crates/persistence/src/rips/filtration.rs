//! Lets the edges enter in order, and pairs births with deaths.

use fearless_simd::{Level, dispatch};
use tipoff_core::{Cancelled, Stage, Watch};

use super::classes::{Chain, Classes, Key, rank};
use super::lune::Lune;
use crate::Bar;
use crate::cubical::components::Components;

/// Edges between two reports.
const BATCH: usize = 1024;
/// Marks a triangle that has not yet been followed to the root of its lune's piece.
const UNROOTED: Key = 1 << 31;

#[derive(Clone, Copy)]
#[repr(Rust, packed(4))] // Millions are sorted, and padding would add a third.
pub(super) struct Edge {
    /// The bits of its length, which compare as lengths do.
    pub bits: u64,
    pub ends: [u16; 2],
}

/// What the reduction needs to know of the edges that entered while some class was alive.
struct Record<'a> {
    points: usize,
    edges: &'a [Edge],
    /// For each pair, one more than the rank of its edge, or 0. Keys hold these too.
    ranks: Vec<u32>,
    /// For each edge, the first root of its lune; `NO_APEX` for an empty one.
    apexes: Vec<u16>,
    /// The parents of all lunes, and where those of each edge end.
    parents: Vec<[u16; 2]>,
    ends: Vec<usize>,
}

const NO_APEX: u16 = u16::MAX;

impl Record<'_> {
    fn ends(&self, rank: usize) -> [usize; 2] {
        self.edges[rank - 1].ends.map(usize::from)
    }

    fn length(&self, key: Key) -> f64 {
        f64::from_bits(self.edges[rank(key) - 1].bits)
    }

    fn edge(&self, a: usize, b: usize) -> Key {
        Key::from(self.ranks[a.min(b) * self.points + a.max(b)]) << 32
    }

    fn triangle(&self, a: usize, b: usize, c: usize) -> Key {
        let [x, y, z] =
            [(a, b, c), (b, c, a), (a, c, b)].map(|(a, b, c)| self.edge(a, b) | c as Key);
        x.max(y).max(z) | UNROOTED
    }

    /// An edge is equal to the other two sides of the triangle with its apex.
    fn lower_edge(&self, key: Key, chain: &mut Chain) {
        let apex = self.apexes[rank(key)];
        if apex != NO_APEX {
            self.ends(rank(key)).into_iter().for_each(|end| chain.add(self.edge(end, apex.into())));
        }
    }

    /// A triangle is equal to the other three faces of the tetrahedron with its parent.
    fn lower_triangle(&self, key: Key, chain: &mut Chain) {
        if key & UNROOTED == 0 {
            return;
        }
        let (rank, mut point) = (rank(key), key as u16);
        let parents = &self.parents[self.ends[rank - 1]..self.ends[rank]];
        while point != self.apexes[rank] {
            let listed = parents.binary_search_by_key(&point, |pair| pair[0]);
            let parent = listed.map_or(self.apexes[rank], |at| parents[at][1]);
            if parent == point {
                return chain.add((rank as Key) << 32 | Key::from(point));
            }
            for end in self.ends(rank) {
                chain.add(self.triangle(end, point.into(), parent.into()));
            }
            point = parent;
        }
    }
}

pub(super) struct Filtration<'a> {
    record: Record<'a>,
    dimension: usize,
    lune: Lune,
    components: Components,
    loops: Classes,
    voids: Classes,
    bars: [Vec<Bar>; 3],
    pieces: usize,
}

impl<'a> Filtration<'a> {
    pub fn new(points: usize, edges: &'a [Edge], dimension: usize) -> Self {
        let from = |least: usize, size: usize| if dimension >= least { size } else { 0 };
        let record = Record {
            points,
            edges,
            ranks: vec![0; from(1, points * points)],
            apexes: vec![0; from(1, edges.len() + 1)],
            parents: Vec::new(),
            ends: vec![0; from(2, edges.len() + 1)],
        };
        let (lune, components) = (Lune::new(points), Components::new(points));
        let (loops, voids, bars) = Default::default();
        Self { record, dimension, lune, components, loops, voids, bars, pieces: points }
    }

    pub fn run(mut self, watch: &dyn Watch) -> Result<[Vec<Bar>; 3], Cancelled> {
        let count = self.record.edges.len();
        let stage = Stage::new("adding edges", count, watch);
        for first in (0..count).step_by(BATCH) {
            let end = count.min(first + BATCH);
            dispatch!(Level::new(), _ => for rank in first + 1..=end {
                self.enter(rank);
            });
            stage.advance(end - first)?;
        }
        self.bars[0].extend(std::iter::repeat_n(Bar::endless(0.0), self.pieces));
        for (bars, classes) in self.bars[1..].iter_mut().zip([&self.loops, &self.voids]) {
            bars.extend(classes.alive.iter().map(|&key| Bar::endless(self.record.length(key))));
        }
        Ok(self.bars)
    }

    #[inline(always)]
    fn enter(&mut self, rank: usize) {
        let ([a, b], key) = (self.record.ends(rank), (rank as Key) << 32);
        let first = self.lune.first([a, b]);
        if first.is_none() && self.components.merge(a as u32, b as u32, |point| point).is_some() {
            self.pieces -= 1;
            self.close(0, None, key);
        } else if first.is_none() && self.dimension > 0 {
            self.loops.alive.insert(key);
        }
        if self.dimension == 2 || !self.loops.alive.is_empty() {
            self.record.ranks[a * self.record.points + b] = rank as u32;
            self.record.apexes[rank] = NO_APEX;
            if self.dimension == 2 {
                self.record.ends[rank] = self.record.parents.len();
            }
            if let Some(first) = first {
                self.cone(rank, first);
            }
        }
        self.lune.link(a, b);
        self.lune.link(b, a);
    }

    /// Adds the triangles and tetrahedra of an edge.
    #[inline(always)]
    fn cone(&mut self, rank: usize, first: usize) {
        let ([a, b], key) = (self.record.ends(rank), (rank as Key) << 32);
        self.lune.find_pieces([a, b], first, !self.voids.alive.is_empty());
        self.record.apexes[rank] = self.lune.roots[0] as u16;
        for piece in 1..self.lune.roots.len() {
            let (record, root) = (&self.record, self.lune.roots[piece]);
            let sides = |chain: &mut Chain| {
                [key, record.edge(a, root), record.edge(b, root)]
                    .into_iter()
                    .for_each(|side| chain.add(side));
            };
            match self.loops.bound(sides, |key, chain| record.lower_edge(key, chain)) {
                Some(born) => self.close(1, Some(born), key),
                None if self.dimension == 2 => _ = self.voids.alive.insert(key | root as Key),
                None => {}
            }
        }
        if self.voids.alive.is_empty() {
            return;
        }
        self.lune.find_loops();
        self.record.parents.extend_from_slice(&self.lune.parents);
        self.record.ends[rank] = self.record.parents.len();
        for at in 0..self.lune.loops.len() {
            let (record, [c, d]) = (&self.record, self.lune.loops[at]);
            let faces = |chain: &mut Chain| {
                for (x, y, z) in [(a, b, c), (a, b, d), (a, c, d), (b, c, d)] {
                    chain.add(record.triangle(x, y, z));
                }
            };
            if let Some(born) =
                self.voids.bound(faces, |key, chain| record.lower_triangle(key, chain))
            {
                self.close(2, Some(born), key);
            }
        }
    }

    fn close(&mut self, dimension: usize, born: Option<Key>, dies: Key) {
        let (birth, death) =
            (born.map_or(0.0, |key| self.record.length(key)), self.record.length(dies));
        if death > birth {
            self.bars[dimension].push(Bar::new(birth, death));
        }
    }
}
