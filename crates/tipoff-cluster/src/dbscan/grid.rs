//! DBSCAN on a grid, for Euclidean distance in up to three dimensions.
//!
//! A cell's diagonal is the radius, so its points are all neighbours. A full cell then needs no
//! search, and one pair of close core points joins two cells. See Gan and Tao, "DBSCAN Revisited:
//! Mis-Claim, Un-Fixability, and Approximation".

use std::ops::Range;

use ndarray::ArrayView2;
use rayon::prelude::*;
use tipoff_core::{Cancelled, Stage, Watch};

use super::Dbscan;
use crate::partition::DisjointSets;

type Point = [f64; 3];

/// The bits of each coordinate in a cell's key, the first coordinate lowest.
const BITS: u32 = 21;
/// A neighbour is at most this many cells away on each axis.
const REACH: u64 = 2;
/// Cells in one piece of work.
const BATCH: usize = 1024;

pub(super) struct Grid {
    /// The points in the order of their cells, and the row of each.
    points: Vec<Point>,
    rows: Vec<usize>,
    /// The key and the first point of each occupied cell. One more marks the end.
    keys: Vec<u64>,
    starts: Vec<usize>,
    /// From a cell's key to those of the lines of cells around it, nearest first.
    lines: Vec<i64>,
    /// The largest squared distance whose root is within the radius.
    bound: f64,
}

fn squared(a: &Point, b: &Point) -> f64 {
    let [x, y, z] = [0, 1, 2].map(|axis| a[axis] - b[axis]);
    x * x + y * y + z * z
}

impl Grid {
    /// `None` in more dimensions, or if the points span too many cells.
    pub fn new(x: ArrayView2<f64>, radius: f64) -> Option<Self> {
        let columns = Some(x.ncols()).filter(|columns| (1..=3).contains(columns))?;
        // Slightly short, as rounding must not put a far point in the cell.
        let side = (1.0 - 1e-6) * radius / (columns as f64).sqrt();
        let mut low = [0.0; 3];
        for (low, column) in low.iter_mut().zip(x.columns()) {
            let ends = (f64::INFINITY, f64::NEG_INFINITY);
            let (least, most) = column.fold(ends, |ends, &at| (ends.0.min(at), ends.1.max(at)));
            let fits = (most - least) / side < ((1 << BITS) - 4 * REACH) as f64;
            *low = (fits && (1e-100..1e100).contains(&radius)).then_some(least)?;
        }
        let point = |row: usize| std::array::from_fn(|axis| *x.get([row, axis]).unwrap_or(&0.0));
        let key = |point: Point| {
            let cell = |axis: usize| ((point[axis] - low[axis]) / side) as u64 + REACH;
            cell(0) | cell(1) << BITS | cell(2) << (2 * BITS)
        };
        let mut order: Vec<_> = (0..x.nrows()).map(|row| (key(point(row)), row)).collect();
        order.par_sort_unstable_by_key(|entry| entry.0);
        let firsts = (0..order.len()).filter(|&at| at == 0 || order[at - 1].0 != order[at].0);
        let cells = firsts.map(|at| (order[at].0, at)).chain([(u64::MAX, order.len())]);
        let (keys, starts) = cells.unzip();

        let steps = |axis| if axis < columns { -2..=2_i64 } else { 0..=0 };
        let mut lines: Vec<_> = steps(1).flat_map(|y| steps(2).map(move |z| (y, z))).collect();
        lines.sort_by_key(|(y, z)| y * y + z * z);
        let lines = lines.iter().map(|(y, z)| (y << BITS) + (z << (2 * BITS))).collect();
        let above = std::iter::successors(Some(radius * radius), |sum| Some(sum.next_up()));
        let bound = above.take_while(|sum| sum.sqrt() <= radius).last()?;
        let (points, rows) = order.iter().map(|&(_, row)| (point(row), row)).unzip();
        Some(Self { points, rows, keys, starts, lines, bound })
    }

    pub fn cluster(&self, min_points: usize, watch: &dyn Watch) -> Result<Dbscan, Cancelled> {
        let is_core = self.each_point("finding core points", watch, |cell, point, around| {
            let mut count = 0;
            self.span(cell..cell + 1).len() >= min_points
                || around.lines(cell).any(|line| {
                    count += self.near(point, &self.points[self.span(line)]);
                    count >= min_points
                })
        })?;
        let cores = Cores::new(self, &is_core);
        let clusters = self.number(&cores, &is_core, watch)?;
        let found = self.each_point("placing border points", watch, |cell, point, around| {
            if is_core[point] {
                return clusters[cell];
            }
            let mut lowest = usize::MAX;
            for other in around.lines(cell).flatten() {
                if clusters[other] < lowest && self.near(point, cores.of(other)) > 0 {
                    lowest = clusters[other];
                }
            }
            lowest
        })?;
        let (mut labels, mut by_row) = (vec![None; found.len()], vec![false; found.len()]);
        for ((&row, label), is_core) in self.rows.iter().zip(found).zip(is_core) {
            (labels[row], by_row[row]) = ((label != usize::MAX).then_some(label), is_core);
        }
        Ok(Dbscan { core_points: (0..labels.len()).filter(|&row| by_row[row]).collect(), labels })
    }

    fn cells(&self) -> usize {
        self.keys.len() - 1
    }

    /// The points of these cells.
    fn span(&self, cells: Range<usize>) -> Range<usize> {
        self.starts[cells.start]..self.starts[cells.end]
    }

    /// How many of `others` are within the radius of `point`.
    fn near(&self, point: usize, others: &[Point]) -> usize {
        let point = self.points[point];
        others.iter().filter(|other| squared(&point, other) <= self.bound).count()
    }

    /// What `find` says of each point, given its cell.
    fn each_point<T: Send + Clone>(
        &self,
        name: &'static str,
        watch: &dyn Watch,
        find: impl Fn(usize, usize, &mut Around) -> T + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        let stage = Stage::new(name, self.points.len(), watch);
        let batch = |first: usize| {
            let (mut around, mut found) = (Around::new(self, first), Vec::new());
            for cell in first..self.cells().min(first + BATCH) {
                found.extend(self.span(cell..cell + 1).map(|point| find(cell, point, &mut around)));
            }
            stage.advance(found.len()).map(|()| found)
        };
        let batches = (0..self.cells()).into_par_iter().step_by(BATCH).map(batch);
        Ok(batches.collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// The cluster of each cell's core points; `usize::MAX` if it has none.
    fn number(
        &self,
        cores: &Cores,
        is_core: &[bool],
        watch: &dyn Watch,
    ) -> Result<Vec<usize>, Cancelled> {
        let stage = Stage::new("joining core points", self.cells(), watch);
        let (mut sets, mut around) = (DisjointSets::new(self.cells()), Around::new(self, 0));
        for cell in 0..self.cells() {
            if cell % BATCH == 0 {
                stage.advance(BATCH.min(self.cells() - cell))?;
            }
            if cores.of(cell).is_empty() {
                continue;
            }
            let mut own = cell;
            for line in (0..self.lines.len()).filter(|&line| self.lines[line] <= 0) {
                let cells = around.line(cell, line);
                for other in (cells.start..cells.end.min(cell)).filter(|&c| !cores.of(c).is_empty())
                {
                    if sets.lowest(other) != own && self.touch(cores.of(cell), cores.of(other)) {
                        sets.join(own, other);
                        own = sets.lowest(own);
                    }
                }
            }
        }
        let mut first_rows = vec![usize::MAX; self.cells()];
        for cell in 0..self.cells() {
            let rows = self.span(cell..cell + 1).filter(|&at| is_core[at]).map(|at| self.rows[at]);
            let first = &mut first_rows[sets.lowest(cell)];
            *first = rows.fold(*first, usize::min);
        }
        let mut roots: Vec<_> =
            (0..self.cells()).filter(|&at| first_rows[at] != usize::MAX).collect();
        roots.sort_unstable_by_key(|&root| first_rows[root]);
        roots.iter().enumerate().for_each(|(cluster, &root)| first_rows[root] = cluster);
        Ok((0..self.cells()).map(|cell| first_rows[sets.lowest(cell)]).collect())
    }

    /// Whether any two points are within the radius.
    fn touch(&self, ours: &[Point], theirs: &[Point]) -> bool {
        let reaches =
            |point: &Point| theirs.iter().any(|other| squared(point, other) <= self.bound);
        if theirs.len() < 16 {
            return ours.iter().any(reaches);
        }
        // Full cells that do not touch would cost all their pairs.
        let corner = |pick: fn(f64, f64) -> f64| {
            theirs.iter().fold(theirs[0], |end, at| [0, 1, 2].map(|axis| pick(end[axis], at[axis])))
        };
        let (low, high) = (corner(f64::min), corner(f64::max));
        let nearest =
            |point: &Point| [0, 1, 2].map(|axis| point[axis].clamp(low[axis], high[axis]));
        ours.iter().filter(|point| squared(point, &nearest(point)) <= self.bound).any(reaches)
    }
}

/// The core points of each cell.
struct Cores {
    points: Vec<Point>,
    starts: Vec<usize>,
}

impl Cores {
    fn new(grid: &Grid, is_core: &[bool]) -> Self {
        let (mut points, mut starts) = (Vec::with_capacity(is_core.len()), vec![0]);
        for cell in 0..grid.cells() {
            points.extend(
                grid.span(cell..cell + 1).filter(|&at| is_core[at]).map(|at| grid.points[at]),
            );
            starts.push(points.len());
        }
        Self { points, starts }
    }

    fn of(&self, cell: usize) -> &[Point] {
        &self.points[self.starts[cell]..self.starts[cell + 1]]
    }
}

/// The occupied cells around each of a rising sequence of cells. On each line they are a range,
/// which only ever moves forward.
struct Around<'a> {
    grid: &'a Grid,
    ranges: Vec<Range<usize>>,
}

impl<'a> Around<'a> {
    fn new(grid: &'a Grid, first: usize) -> Self {
        let start = |&line: &i64| {
            let lowest = grid.keys[first].wrapping_add_signed(line) - REACH;
            let at = grid.keys.partition_point(|&key| key < lowest);
            at..at
        };
        Self { grid, ranges: grid.lines.iter().map(start).collect() }
    }

    #[inline]
    fn line(&mut self, cell: usize, line: usize) -> Range<usize> {
        let (keys, range) = (&self.grid.keys, &mut self.ranges[line]);
        let middle = keys[cell].wrapping_add_signed(self.grid.lines[line]);
        while keys[range.start] < middle - REACH {
            range.start += 1;
        }
        range.end = range.end.max(range.start);
        while keys[range.end] <= middle + REACH {
            range.end += 1;
        }
        range.clone()
    }

    fn lines(&mut self, cell: usize) -> impl Iterator<Item = Range<usize>> {
        (0..self.ranges.len()).map(move |line| self.line(cell, line))
    }
}
