//! Takes many rows through trees with no branch that depends on a row.

use ndarray::{Array1, ArrayView2, s};
use rayon::prelude::*;

use super::Tree;

/// Rows that go through a shallow tree in step.
const LANES: usize = 8;
/// In a deeper tree, rows that have reached their leaves are set aside instead of waiting.
const SHALLOW: usize = 8;

/// A node in 16 bytes. A leaf's threshold is NaN, which sends every value to the leaf itself.
#[derive(Clone, Copy)]
struct Step {
    threshold: f64,
    /// Twice the column, plus one if a missing value goes left.
    column: u32,
    right: u32,
}

impl Step {
    /// With `GAPS`, a row has each cell twice: with NaN as +∞, and as −∞.
    #[inline(always)]
    fn next<const GAPS: bool>(self, cells: &[f64], start: usize) -> u32 {
        let column = self.column as usize >> u8::from(!GAPS);
        self.right - u32::from(cells[start + column] < self.threshold)
    }
}

struct Flat {
    steps: Vec<Step>,
    values: Vec<f64>,
    depth: usize,
}

impl Flat {
    fn new(tree: &Tree) -> Self {
        let (nodes, mut depths) = (tree.nodes(), vec![0; tree.nodes().len()]);
        let step = |(at, node): (usize, &super::Node)| {
            let Some(split) = node.split else {
                return Step { threshold: f64::NAN, column: 0, right: at as u32 };
            };
            let depth = depths[at] + 1;
            depths[split.left as usize..][..2].fill(depth);
            let column = 2 * split.column + u32::from(split.missing_left);
            Step { threshold: split.threshold, column, right: split.left + 1 }
        };
        let steps = nodes.iter().enumerate().map(step).collect();
        let values = nodes.iter().map(|node| node.value).collect();
        Self { steps, values, depth: depths.into_iter().max().unwrap_or(0) }
    }

    /// Fills in the leaf of each row. `rows` is scratch space.
    fn descend<const GAPS: bool>(
        &self,
        cells: &[f64],
        width: usize,
        leaves: &mut [u32],
        rows: &mut Vec<[u32; 2]>,
    ) {
        let mut done = 0;
        if self.depth <= SHALLOW {
            for (leaves, cells) in
                leaves.as_chunks_mut::<LANES>().0.iter_mut().zip(cells.chunks_exact(LANES * width))
            {
                let mut at = [0; LANES];
                for _ in 0..self.depth {
                    at = std::array::from_fn(|lane| {
                        self.steps[at[lane] as usize].next::<GAPS>(cells, lane * width)
                    });
                }
                (*leaves, done) = (at, done + LANES);
            }
        }
        rows.clear();
        rows.extend((done as u32..leaves.len() as u32).map(|row| [row, 0]));
        let mut open = &mut rows[..];
        while !open.is_empty() {
            let mut kept = 0;
            for index in 0..open.len() {
                let [row, at] = open[index];
                let next = self.steps[at as usize].next::<GAPS>(cells, row as usize * width);
                (leaves[row as usize], open[kept]) = (next, [row, next]);
                kept += usize::from(next != at);
            }
            open = &mut open[..kept];
        }
    }
}

/// For each row, `add` folded over its leaf values from `start`, in the order of the trees.
pub(crate) fn score_rows(
    trees: &[Tree],
    x: ArrayView2<f64>,
    start: f64,
    add: impl Fn(f64, f64) -> f64 + Sync,
) -> Array1<f64> {
    let mut scores = vec![start; x.nrows()];
    let nodes = trees.iter().map(|tree| tree.nodes().len()).sum::<usize>() / trees.len().max(1);
    // A few rows would not repay the flattening.
    let is_flat =
        8 * x.nrows() >= nodes && x.ncols() > 0 && !trees.iter().any(Tree::has_categories);
    let flat: Vec<_> = trees.par_iter().filter(|_| is_flat).map(Flat::new).collect();
    // A batch stays in the cache from tree to tree, and a large tree from row to row.
    let batch = (nodes / 8).clamp(128, 2048).next_multiple_of(LANES);
    scores.par_chunks_mut(batch).enumerate().for_each(|(index, scores)| {
        let x = x.slice(s![index * batch..index * batch + scores.len(), ..]);
        if !is_flat {
            for tree in trees {
                scores
                    .iter_mut()
                    .zip(x.rows())
                    .for_each(|(score, row)| *score = add(*score, tree.value(row)));
            }
            return;
        }
        let (x, mut leaves, mut rows) = (x.as_standard_layout(), vec![0; scores.len()], Vec::new());
        let cells = x.as_slice().unwrap_or_default();
        let has_gaps = cells.iter().fold(false, |any, cell| any | cell.is_nan());
        let both = |cell: &f64| [cell.min(f64::INFINITY), cell.max(f64::NEG_INFINITY)];
        let doubled: Option<Vec<_>> = has_gaps.then(|| cells.iter().map(both).collect());
        for tree in &flat {
            match &doubled {
                Some(cells) => tree.descend::<true>(
                    cells.as_flattened(),
                    2 * x.ncols(),
                    &mut leaves,
                    &mut rows,
                ),
                None => tree.descend::<false>(cells, x.ncols(), &mut leaves, &mut rows),
            }
            for (score, &leaf) in scores.iter_mut().zip(&leaves) {
                *score = add(*score, tree.values[leaf as usize]);
            }
        }
    });
    scores.into()
}
