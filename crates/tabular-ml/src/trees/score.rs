//! Takes many rows through trees with no branch that depends on a row.

use ndarray::{Array1, ArrayView2, s};
use rayon::prelude::*;

use super::Tree;

/// Rows that go through a shallow tree in step.
const LANES: usize = 16;
/// In a deeper tree, rows that have reached their leaves are set aside instead of waiting.
const SHALLOW: usize = 7;

/// A node in 16 bytes. A leaf's threshold is NaN, which sends every value to the leaf itself.
#[derive(Clone, Copy)]
struct Step {
    threshold: f64,
    /// The line of cells to read.
    line: u32,
    right: u32,
}

struct Flat {
    steps: Vec<Step>,
    values: Vec<f64>,
    depth: usize,
}

impl Flat {
    /// With `gaps`, each column has two lines: with NaN as +∞, and as −∞.
    fn new(tree: &Tree, gaps: bool) -> Self {
        let (nodes, mut depths) = (tree.nodes(), vec![0; tree.nodes().len()]);
        let step = |(at, node): (usize, &super::Node)| {
            let Some(split) = node.split else {
                return Step { threshold: f64::NAN, line: 0, right: at as u32 };
            };
            let depth = depths[at] + 1;
            depths[split.left as usize..][..2].fill(depth);
            let line =
                if gaps { 2 * split.column + u32::from(split.missing_left) } else { split.column };
            Step { threshold: split.threshold, line, right: split.left + 1 }
        };
        let mut steps: Vec<_> = nodes.iter().enumerate().map(step).collect();
        // A byte then numbers the nodes of a shallow tree with no check of its range.
        steps.resize(steps.len().max(256), steps[0]);
        let values = nodes.iter().map(|node| node.value).collect();
        Self { steps, values, depth: depths.into_iter().max().unwrap_or(0) }
    }

    /// Fills in the leaves of each run of rows, which has `width` lines. `rows` is scratch space.
    fn descend(
        &self,
        lines: &[[f64; LANES]],
        width: usize,
        leaves: &mut [[u32; LANES]],
        rows: &mut Vec<[u32; 2]>,
    ) {
        if let Some(steps) = self.steps.first_chunk::<256>().filter(|_| self.depth <= SHALLOW) {
            for (leaves, lines) in leaves.iter_mut().zip(lines.chunks_exact(width)) {
                let root = &steps[0];
                let mut at = lines[root.line as usize]
                    .map(|cell| root.right - u32::from(cell < root.threshold));
                for _ in 1..self.depth {
                    for lane in 0..LANES {
                        let step = &steps[usize::from(at[lane] as u8)];
                        at[lane] = step.right
                            - u32::from(lines[step.line as usize][lane] < step.threshold);
                    }
                }
                *leaves = at;
            }
            return;
        }
        let leaves = leaves.as_flattened_mut();
        rows.clear();
        rows.extend((0..leaves.len() as u32).map(|row| [row, 0]));
        let mut open = &mut rows[..];
        while !open.is_empty() {
            let mut kept = 0;
            for index in 0..open.len() {
                let ([row, at], step) = (open[index], &self.steps[open[index][1] as usize]);
                let cell =
                    lines[row as usize / LANES * width + step.line as usize][row as usize % LANES];
                let next = step.right - u32::from(cell < step.threshold);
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
    let gaps = is_flat && x.fold(false, |any, cell| any | cell.is_nan());
    let flat: Vec<_> =
        trees.par_iter().filter(|_| is_flat).map(|tree| Flat::new(tree, gaps)).collect();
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
        let (runs, width) = (scores.len().div_ceil(LANES), x.ncols() << u8::from(gaps));
        let mut lines = vec![[0.0; LANES]; runs * width];
        for (at, row) in x.rows().into_iter().enumerate() {
            let lines = lines[at / LANES * width..].iter_mut().map(|line| &mut line[at % LANES]);
            let both = |cell: &f64| [cell.min(f64::INFINITY), cell.max(f64::NEG_INFINITY)];
            match gaps {
                true => lines.zip(row.iter().flat_map(both)).for_each(|(to, cell)| *to = cell),
                false => lines.zip(row).for_each(|(to, &cell)| *to = cell),
            }
        }
        let (mut leaves, mut rows) = (vec![[0; LANES]; runs], Vec::new());
        for tree in &flat {
            tree.descend(&lines, width, &mut leaves, &mut rows);
            for (score, &leaf) in scores.iter_mut().zip(leaves.as_flattened()) {
                *score = add(*score, tree.values[leaf as usize]);
            }
        }
    });
    scores.into()
}
