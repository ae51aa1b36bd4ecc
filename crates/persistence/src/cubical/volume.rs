//! Persistence in three dimensions.
//!
//! H0 is union-find on the edges. H2 is union-find on the cubes, through the
//! squares in reverse order. Only the edges and squares that those leave unpaired
//! enter the matrix whose reduction gives H1.

use ndarray::{Array3, Axis, Zip};
use tipoff_core::{Cancelled, Stage, Watch};

use super::components::Components;
use super::reduction::Reduction;
use super::sweep::{Entry, Sweep};
use crate::Connectivity;

pub(super) fn pair(
    shape: [usize; 3],
    sweep: &mut Sweep,
    watch: &dyn Watch,
) -> Result<(), Cancelled> {
    let stage = Stage::new("pairing cells", 3, watch);
    let complex = Complex::new(shape, sweep);
    stage.advance(1)?;
    let outside = complex.ranks.len() as u32;
    // Vertices and cubes never meet, so one forest serves both.
    let mut components = Components::new(complex.ranks.len() + 1);

    let mut edges = complex.in_order(1);
    edges.retain(|&edge| {
        let [a, b] = complex.either_side(edge);
        let younger = components.merge(a, b, |vertex| complex.entry(vertex));
        younger
            .inspect(|&vertex| complex.record(sweep, 0, complex.ranks[vertex as usize], edge.rank))
            .is_none()
    });
    sweep.record(0, sweep.entry(complex.voxel(components.oldest(0))), Entry::NEVER);
    stage.advance(1)?;
    if !sweep.wants(1) {
        return stage.advance(1);
    }

    let mut squares = complex.in_order(2);
    squares.reverse();
    squares.retain(|&square| {
        let [a, b] = complex.either_side(square);
        let born = |cube| if cube == outside { 0 } else { !complex.entry(cube) };
        let younger = components.merge(a, b, born);
        younger
            .inspect(|&cube| complex.record(sweep, 2, square.rank, complex.ranks[cube as usize]))
            .is_none()
    });
    drop(components);
    stage.advance(1)?;

    let mut row_of = vec![None; complex.ranks.len()];
    for (row, &edge) in edges.iter().enumerate() {
        row_of[edge.cell() as usize] = std::num::NonZero::new(row as u32 + 1);
    }
    let mut reduction = Reduction::new(edges.len());
    let stage = Stage::new("finding loops", squares.len(), watch);
    for batch in squares.rchunks(1 << 14) {
        // Fetching a batch first lets its cache misses overlap.
        let rows_of = |square: &Placed| {
            let [a, b] = [1, 2].map(|turn| complex.strides[(square.axis() + turn) % 3]);
            let cell = square.cell();
            [cell - a, cell + a, cell - b, cell + b].map(|edge| row_of[edge as usize])
        };
        let columns: Vec<_> = batch.iter().map(rows_of).collect();
        for (placed, rows) in batch.iter().zip(columns).rev() {
            let rows = rows.into_iter().flatten().map(|row| row.get() - 1);
            if let Some(row) = reduction.add_column(rows) {
                complex.record(sweep, 1, edges[row as usize].rank, placed.rank);
            }
        }
        stage.advance(batch.len())?;
    }
    Ok(())
}

/// The bits of a [`Placed`] that number the cell.
const CELL: u32 = (1 << 28) - 1;

/// An edge with the axis along it, or a square with the axis across it. The two highest `bits` say
/// whether it is the first and whether it is the last cell on that axis.
#[derive(Clone, Copy)]
struct Placed {
    bits: u32,
    rank: u32,
}

impl Placed {
    fn axis(self) -> usize {
        (self.bits >> 28 & 3) as usize
    }

    fn cell(self) -> u32 {
        self.bits & CELL
    }
}

/// Every vertex, edge, square and cube, on a grid of twice the resolution. A
/// cell extends along the axes on which its coordinate is odd.
struct Complex {
    shape: [u32; 3],
    strides: [u32; 3],
    /// For each cell, the rank of the voxel with which it enters.
    ranks: Vec<u32>,
    /// The voxel of each rank.
    voxels: Vec<u32>,
}

impl Complex {
    fn new(shape: [usize; 3], sweep: &Sweep) -> Self {
        let mut entries: Vec<_> = (0..sweep.values.len()).map(|voxel| sweep.entry(voxel)).collect();
        entries.sort_unstable();
        let voxels: Vec<u32> = entries.into_iter().map(|entry| entry.cell).collect();
        let mut ranks = vec![0; voxels.len()];
        voxels.iter().zip(0..).for_each(|(&voxel, rank)| ranks[voxel as usize] = rank);
        let ranks = Array3::from_shape_vec(shape, ranks).expect("there is a rank for each voxel");
        let refine = |ranks, axis| refine(&ranks, Axis(axis), sweep.params.connectivity);
        let ranks = (0..3).rev().fold(ranks, refine);
        let shape = <[usize; 3]>::from(ranks.dim()).map(|len| len as u32);
        Self {
            shape,
            strides: [shape[1] * shape[2], shape[2], 1],
            ranks: ranks.into_raw_vec_and_offset().0,
            voxels,
        }
    }

    /// Orders the cells of one dimension.
    fn entry(&self, cell: u32) -> u64 {
        u64::from(self.ranks[cell as usize]) << 32 | u64::from(cell)
    }

    fn voxel(&self, cell: u32) -> usize {
        self.voxels[self.ranks[cell as usize] as usize] as usize
    }

    /// `birth` and `death` are ranks.
    #[inline]
    fn record(&self, sweep: &mut Sweep, dimension: usize, birth: u32, death: u32) {
        if birth != death && sweep.wants(dimension) {
            let [birth, death] =
                [birth, death].map(|rank| sweep.entry(self.voxels[rank as usize] as usize));
            sweep.record(dimension, birth, death);
        }
    }

    /// The edges or the squares in order of entry, by a counting sort.
    fn in_order(&self, dimension: u32) -> Vec<Placed> {
        let mut starts = vec![0_u32; self.voxels.len() + 1];
        let rank = |placed: Placed| placed.rank as usize;
        self.each(dimension, |placed| starts[rank(placed) + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut sorted = vec![Placed { bits: 0, rank: 0 }; starts[self.voxels.len()] as usize];
        self.each(dimension, |placed| {
            sorted[starts[rank(placed)] as usize] = placed;
            starts[rank(placed)] += 1;
        });
        sorted
    }

    fn each(&self, dimension: u32, mut visit: impl FnMut(Placed)) {
        let [planes, rows, columns] = self.shape;
        for line in 0..planes * rows {
            let (plane, row) = (line / rows, line % rows);
            let Some(first @ 0..=1) = dimension.checked_sub(plane % 2 + row % 2) else { continue };
            let axis = [plane, row].iter().position(|at| at % 2 == dimension % 2).unwrap_or(2);
            for column in (first..columns).step_by(2) {
                let at = [plane, row, column][axis];
                let ends = u32::from(at == 0) << 30 | u32::from(at + 1 == self.shape[axis]) << 31;
                let cell = line * columns + column;
                visit(Placed {
                    bits: cell | (axis as u32) << 28 | ends,
                    rank: self.ranks[cell as usize],
                });
            }
        }
    }

    /// The two next cells along its axis. The outside is numbered after the last.
    fn either_side(&self, placed: Placed) -> [u32; 2] {
        let (cell, stride, outside) =
            (placed.cell(), self.strides[placed.axis()], self.ranks.len() as u32);
        [
            if placed.bits >> 30 & 1 == 0 { cell - stride } else { outside },
            if placed.bits >> 31 == 0 { cell + stride } else { outside },
        ]
    }
}

/// Doubles the resolution along an axis. With corners, voxels are cubes and a
/// face enters with the first of its cubes; otherwise they are vertices and a
/// cell enters with the last of its own.
fn refine(ranks: &Array3<u32>, axis: Axis, connectivity: Connectivity) -> Array3<u32> {
    let len = ranks.len_of(axis);
    let corners = connectivity == Connectivity::Corners;
    let mut shape = <[usize; 3]>::from(ranks.dim());
    shape[axis.0] = if corners { 2 * len + 1 } else { 2 * len - 1 };
    let mut refined = Array3::zeros(shape);
    for (at, mut cells) in refined.axis_iter_mut(axis).enumerate() {
        let sides =
            if corners { [at.saturating_sub(1) / 2, at / 2] } else { [at / 2, at.div_ceil(2)] };
        let [a, b] = sides.map(|along| ranks.index_axis(axis, along.min(len - 1)));
        Zip::from(&mut cells)
            .and(a)
            .and(b)
            .for_each(|cell, &a, &b| *cell = if corners { a.min(b) } else { a.max(b) });
    }
    refined
}
