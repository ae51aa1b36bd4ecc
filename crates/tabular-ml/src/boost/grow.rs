//! Grows one tree a level at a time. Each block of columns fills, subtracts and scans its
//! histograms for the whole level, so they stay in the first-level cache and need no locks.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use tipoff_core::Stream;

use super::BoostParams;
use super::scan::{Candidate, Scanner, Units};
use super::sparse::{Histogram, Sparse};
use crate::trees::bins::{Binned, LANES, MISSING};
use crate::trees::histogram::BlockHistogram;
use crate::trees::{Node, Tree};

/// XGBoost takes a smaller gain for rounding error.
const LEAST_GAIN: f64 = 1e-6;
/// Smaller nodes do not keep their histograms, which bounds the memory of deep trees.
const MIN_ROWS_TO_KEEP: usize = 128;
/// Less work than this, in cells, is not worth waking another thread for.
const MIN_PARALLEL_CELLS: usize = 1 << 17;

/// A node that has been neither split nor made a leaf.
struct Open {
    node: usize,
    rows: Range<usize>,
    total: i64,
    /// For each block, a bit for each column that may split the node.
    allowed: Vec<u8>,
}

/// The root, or two siblings with the smaller first.
struct Family {
    members: Range<usize>,
    /// Where the level above kept their parent's histogram, if it did.
    parent: Option<usize>,
}

/// What every block needs to know to search a level.
struct Search<'a> {
    open: &'a [Open],
    families: &'a [Family],
    rows: &'a [u32],
    /// The packed gradient of each of `rows`, wherever a histogram is to be filled.
    values: &'a [i64],
    tree_columns: &'a [u8],
    scanner: &'a Scanner,
    is_last: bool,
}

#[derive(Default)]
struct Block {
    kept: Vec<Option<Box<BlockHistogram>>>,
    spare: Vec<Box<BlockHistogram>>,
    /// For each open node.
    found: Vec<Option<Candidate>>,
}

impl Block {
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, binned: &Binned, index: usize, level: &Search) {
        let (codes, bins) = (&binned.blocks()[index], binned.block_bins(index));
        let mut parents = std::mem::take(&mut self.kept);
        self.found.clear();
        let families = if level.tree_columns[index] == 0 { &[] } else { level.families };
        for family in families {
            let mut parent = family.parent.and_then(|parent| parents[parent].take());
            for (place, open) in level.open[family.members.clone()].iter().enumerate() {
                let histogram = parent.take_if(|_| place == 1).unwrap_or_else(|| {
                    let mut own = self.spare.pop().unwrap_or_else(BlockHistogram::new);
                    let range = open.rows.clone();
                    own.fill(codes, bins, &level.rows[range.clone()], &level.values[range]);
                    own
                });
                if let Some(parent) = &mut parent {
                    parent.subtract(&histogram, bins);
                }
                let mut found = None;
                if open.allowed[index] != 0 && level.scanner.can_split(open.total) {
                    let sums = (&histogram.0[..bins], histogram.0[usize::from(MISSING)]);
                    found = level.scanner.best(simd, sums, open.total, open.allowed[index]);
                }
                self.found.push(found);
                if !level.is_last && open.rows.len() >= MIN_ROWS_TO_KEEP {
                    self.kept.push(Some(histogram));
                } else {
                    self.kept.push(None);
                    self.spare.push(histogram);
                }
            }
        }
        self.spare.extend(parents.into_iter().flatten());
    }
}

/// Buffers that last from tree to tree.
pub(super) struct Grower<'a> {
    binned: &'a Binned,
    params: &'a BoostParams,
    blocks: Vec<Block>,
    /// For a sparse table, in place of the blocks: its cells, and the last level's histograms.
    sparse: Option<(Sparse, Vec<Option<Histogram>>)>,
    packed: Vec<i64>,
    values: Vec<i64>,
    scratch: Vec<u32>,
}

impl<'a> Grower<'a> {
    pub fn new(binned: &'a Binned, params: &'a BoostParams) -> Self {
        let blocks = binned.blocks().iter().map(|_| Block::default()).collect();
        let (packed, values) = (vec![0; binned.rows()], vec![0; binned.rows()]);
        let sparse = Sparse::new(binned).map(|sparse| (sparse, Vec::new()));
        Self { binned, params, blocks, sparse, packed, values, scratch: Vec::new() }
    }

    /// The tree for these ascending `rows`, with leaves before `eta`. Afterwards each node's
    /// rows lie together, at the range that is returned for it.
    pub fn grow(
        &mut self,
        derivatives: &[[f64; 2]],
        rows: &mut [u32],
        rng: &mut Stream,
    ) -> (Tree, Vec<Range<usize>>) {
        let params = self.params;
        let (units, total) = self.pack(derivatives, rows);
        let scanner = Scanner::new(params, units);
        let all_columns: Vec<usize> = (0..self.binned.columns()).collect();
        let tree_columns = draw(&all_columns, params.colsample_bytree, rng);
        let tree_mask = self.mask(&tree_columns);

        let mut nodes = vec![Node::leaf(0.0, 0.0)];
        let mut open = vec![Open { node: 0, rows: 0..rows.len(), total, allowed: Vec::new() }];
        let mut ranges = vec![open[0].rows.clone()];
        let mut families = vec![Family { members: 0..1, parent: None }];
        for depth in 1..=params.max_depth {
            let level_columns = draw(&tree_columns, params.colsample_bylevel, rng);
            let level_mask = self.mask(&level_columns);
            for open in &mut open {
                open.allowed = match params.colsample_bynode < 1.0 {
                    true => self.mask(&draw(&level_columns, params.colsample_bynode, rng)),
                    false => level_mask.clone(),
                };
            }
            let found = self.search_sparse(&open, &families, rows, &scanner).unwrap_or_else(|| {
                self.search(
                    &open,
                    &families,
                    rows,
                    &tree_mask,
                    &scanner,
                    depth == params.max_depth,
                );
                (0..open.len())
                    .map(|at| best(self.blocks.iter().map(|block| *block.found.get(at)?)))
                    .collect()
            });

            families.clear();
            for (at, parent) in std::mem::take(&mut open).into_iter().enumerate() {
                let Some(Candidate { split, left, .. }) = found[at] else { continue };
                let [whole, one, other] = [parent.total, left, parent.total - left].map(|sum| {
                    let [gradient, hessian] = units.unpack(sum);
                    params.score(gradient, hessian)
                });
                let gain = one + other - whole;
                if gain <= LEAST_GAIN || gain < params.gamma {
                    continue;
                }
                let Range { start, end } = parent.rows;
                let middle =
                    start + self.binned.partition(split, &mut rows[start..end], &mut self.scratch);
                nodes[parent.node].split = Some(self.binned.unbin(split, nodes.len(), gain));
                let first = open.len();
                for (rows, total) in [(start..middle, left), (middle..end, parent.total - left)] {
                    ranges.push(rows.clone());
                    open.push(Open { node: nodes.len(), rows, total, allowed: Vec::new() });
                    nodes.push(Node::leaf(0.0, 0.0));
                }
                open[first..].sort_by_key(|child| child.rows.len());
                let parent = (end - start >= MIN_ROWS_TO_KEEP).then_some(at);
                families.push(Family { members: first..first + 2, parent });
            }
            if open.is_empty() {
                break;
            }
        }
        self.weigh(&mut nodes, |node| &rows[ranges[node].clone()], derivatives);
        (Tree::grown(nodes), ranges)
    }

    fn pack(&mut self, derivatives: &[[f64; 2]], rows: &[u32]) -> (Units, i64) {
        let sampled = rows.iter().map(|&row| derivatives[row as usize]);
        let (sizes, hessians) =
            sampled.fold((0.0, 0.0), |sum, [g, h]| (sum.0 + g.abs(), sum.1 + h));
        let (units, mut total) = (Units::new(sizes, hessians), 0);
        for &row in rows {
            self.packed[row as usize] = units.pack(derivatives[row as usize]);
            total += self.packed[row as usize];
        }
        (units, total)
    }

    fn mask(&self, columns: &[usize]) -> Vec<u8> {
        let mut mask = vec![0; self.blocks.len()];
        columns.iter().for_each(|column| mask[column / LANES] |= 1 << (column % LANES));
        mask
    }

    fn search(
        &mut self,
        open: &[Open],
        families: &[Family],
        rows: &[u32],
        tree_columns: &[u8],
        scanner: &Scanner,
        is_last: bool,
    ) {
        let mut cells = open.len() * 256 * self.binned.columns();
        for Family { members, parent } in families {
            let filled = if parent.is_some() { 1 } else { 2 };
            for range in open[members.clone()].iter().take(filled).map(|open| open.rows.clone()) {
                cells += range.len() * self.binned.columns();
                let values = self.values[range.clone()].iter_mut();
                values.zip(&rows[range]).for_each(|(to, &row)| *to = self.packed[row as usize]);
            }
        }
        let (binned, values) = (self.binned, self.values.as_slice());
        let level = Search { open, families, rows, values, tree_columns, scanner, is_last };
        let search = |(index, block): (usize, &mut Block)| {
            dispatch!(Level::new(), simd => block.search(simd, binned, index, &level));
        };
        if cells < MIN_PARALLEL_CELLS {
            self.blocks.iter_mut().enumerate().for_each(search);
        } else {
            self.blocks.par_iter_mut().enumerate().for_each(search);
        }
    }

    /// Each open node's best split, if the table is sparse. The families work side by side.
    fn search_sparse(
        &mut self,
        open: &[Open],
        families: &[Family],
        rows: &[u32],
        scanner: &Scanner,
    ) -> Option<Vec<Option<Candidate>>> {
        let ((sparse, kept), packed) = (self.sparse.as_mut()?, &self.packed);
        let sparse = &*sparse;
        let parents: Vec<_> = families.iter().map(|family| kept[family.parent?].take()).collect();
        let search = |(family, mut parent): (&Family, Option<Histogram>)| {
            let mut found = Vec::new();
            for (place, open) in open[family.members.clone()].iter().enumerate() {
                let own = || sparse.fill(&rows[open.rows.clone()], packed, open.total);
                let histogram = parent.take_if(|_| place == 1).unwrap_or_else(own);
                let rest = parent.iter_mut().flat_map(|parent| parent.as_flattened_mut());
                rest.zip(histogram.as_flattened()).for_each(|(sum, part)| *sum -= part);
                let mut candidates = Vec::with_capacity(open.allowed.len());
                if scanner.can_split(open.total) {
                    dispatch!(Level::new(), simd => for (block, &allowed) in open.allowed.iter().enumerate() {
                        candidates.push(scanner.best(simd, sparse.block(&histogram, block), open.total, allowed));
                    });
                }
                found.push((
                    best(candidates.into_iter()),
                    (open.rows.len() >= MIN_ROWS_TO_KEEP).then_some(histogram),
                ));
            }
            found
        };
        let found;
        (found, *kept) = families.par_iter().zip(parents).flat_map_iter(search).unzip();
        Some(found)
    }

    /// Sets leaves and covers from the derivatives as they were before rounding.
    fn weigh<'r>(
        &self,
        nodes: &mut [Node],
        rows_of: impl Fn(usize) -> &'r [u32],
        derivatives: &[[f64; 2]],
    ) {
        for at in (0..nodes.len()).rev() {
            if let Some(left) = nodes[at].split.map(|split| split.left as usize) {
                nodes[at].cover = nodes[left].cover + nodes[left + 1].cover;
                continue;
            }
            let own = rows_of(at).iter().map(|&row| derivatives[row as usize]);
            let (gradient, hessian) = own.fold((0.0, 0.0), |sum, [g, h]| (sum.0 + g, sum.1 + h));
            let too_light = at == 0 && hessian < self.params.min_child_weight;
            let step = if too_light { 0.0 } else { self.params.step(gradient, hessian) };
            nodes[at] = Node::leaf(step, hessian);
        }
    }
}

/// The best of each block's candidate for one node.
#[inline(always)]
fn best(by_block: impl Iterator<Item = Option<Candidate>>) -> Option<Candidate> {
    let mut best = None::<Candidate>;
    for (index, found) in by_block.enumerate() {
        if let Some(mut found) =
            found.filter(|found| best.is_none_or(|best| found.score > best.score))
        {
            found.split.column += index * LANES;
            best = Some(found);
        }
    }
    best
}

/// `share` of `columns`, rounded down as in XGBoost, and at least one.
fn draw(columns: &[usize], share: f64, rng: &mut Stream) -> Vec<usize> {
    let mut columns = columns.to_vec();
    let count = ((share * columns.len() as f64 + 1e-9) as usize).max(1);
    if count < columns.len() { columns.partial_shuffle(rng, count).0.to_vec() } else { columns }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn sparse_histograms_grow_the_tree_that_dense_ones_do() {
        let mut rng = tipoff_core::stream(3, 0);
        let x = ndarray::Array2::from_shape_fn((3000, 21), |(_, column)| {
            match rng.random_range(0..40) {
                0 => f64::NAN,
                1..3 => rng.random_range(-1.0..1.0),
                _ => [0.0, f64::NAN, 7.0][column % 3],
            }
        });
        let derivatives: Vec<_> = (0..3000).map(|_| [rng.random_range(-1.0..1.0), 0.25]).collect();
        let (binned, params) =
            (Binned::new(x.view(), 255).unwrap(), BoostParams::default().colsample_bynode(0.7));
        let [sparse, dense] = [true, false].map(|is_sparse| {
            let mut grower = Grower::new(&binned, &params);
            assert!(grower.sparse.is_some());
            grower.sparse.take_if(|_| !is_sparse);
            grower.grow(
                &derivatives,
                &mut Vec::from_iter(100..3000),
                &mut tipoff_core::stream(4, 0),
            )
        });
        assert!(sparse.0.nodes().len() > 9 && sparse == dense);
    }
}
