use ndarray::{Array1, ArrayView2};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Stream, Watch, setters, stream, unwatched};

use crate::Error;
use crate::check::{require, require_queries, require_training};
use crate::stored::{Format, require_sound};

/// Settings of the isolation forest of Liu, Ting and Zhou, with their defaults.
///
/// ```
/// # use tabular_ml::{anomaly::IsolationForestParams, ndarray::{Array2, array}};
/// let x = Array2::from_shape_fn((100, 1), |(row, _)| (row as f64 - 50.0).powi(3));
/// let forest = IsolationForestParams::default().fit(x.view())?;
/// let scores = forest.scores(array![[0.0], [1e6]].view())?;
/// assert!(scores[0] < 0.5 && scores[1] > 0.6);
/// # Ok::<(), tabular_ml::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct IsolationForestParams {
    /// From 1 to 1,000,000. Default 100.
    pub trees: usize,
    /// The rows drawn for each tree, or all if there are fewer. Default 256.
    pub sample_size: usize,
    /// Default 0.
    pub seed: u64,
}

setters!(IsolationForestParams { trees: usize, sample_size: usize, seed: u64 });

impl Default for IsolationForestParams {
    fn default() -> Self {
        Self { trees: 100, sample_size: 256, seed: 0 }
    }
}

impl IsolationForestParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] if `trees` is out of range or `sample_size` is below 2.
    pub fn validate(&self) -> Result<(), Error> {
        require((1..=1_000_000).contains(&self.trees), "trees", "from 1 to 1000000", self.trees)?;
        require(self.sample_size >= 2, "sample_size", "at least 2", self.sample_size)
    }

    /// Grows the forest. O(trees × s log s) for samples of s rows, and up to
    /// that times the columns if most of them are constant.
    ///
    /// # Errors
    /// Those of [`Self::validate`]; [`Error::TooFew`] without two rows and a
    /// column; [`Error::Value`] for an unusable cell.
    pub fn fit(&self, x: ArrayView2<f64>) -> Result<IsolationForest, Error> {
        self.fit_with(x, unwatched)
    }

    /// [`Self::fit`], reporting the trees grown.
    ///
    /// # Errors
    /// As [`Self::fit`], and [`Error::Cancelled`].
    pub fn fit_with(
        &self,
        x: ArrayView2<f64>,
        watch: impl Watch,
    ) -> Result<IsolationForest, Error> {
        self.validate()?;
        require_training(x, 2)?;
        let size = self.sample_size.min(x.nrows());
        let stage = Stage::new("growing isolation trees", self.trees, &watch);
        let levels = size.next_power_of_two().ilog2();
        let grow = |tree: usize| {
            let mut rng = stream(self.seed, tree as u64);
            let mut rows = rand::seq::index::sample(&mut rng, x.nrows(), size).into_vec();
            let tree = Tree { splits: vec![(0, 0.0); 1 << levels], depths: vec![0.0; 1 << levels] };
            let mut grower = Grower { x, rng, columns: (0..x.ncols()).collect(), levels, tree };
            grower.grow(&mut rows, 1);
            stage.advance(1).map(|()| grower.tree)
        };
        let trees = (0..self.trees).into_par_iter().map(grow).collect::<Result<_, _>>()?;
        let (format, columns, usual_depth) = (Format::default(), x.ncols(), expected_depth(size));
        Ok(IsolationForest(Parts { format, trees, columns, usual_depth }))
    }
}

/// Scores rows by how few random splits cut them off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct IsolationForest(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Parts {
    format: Format,
    trees: Vec<Tree>,
    columns: usize,
    usual_depth: f64,
}

/// A complete binary tree, so that every row takes the same number of steps. Node 1 is the root,
/// and node n has the children 2n and 2n + 1. All the leaves below an early end have its depth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Tree {
    /// Each inner node's column, and the value above which a row goes to the second child.
    splits: Vec<(usize, f64)>,
    depths: Vec<f64>,
}

impl TryFrom<Parts> for IsolationForest {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        let is_sound = |Tree { splits, depths }: &Tree| {
            splits.len().is_power_of_two()
                && splits.len() == depths.len()
                && splits.iter().all(|split| split.0 < parts.columns)
                && depths.iter().all(|depth| (0.0..1e3).contains(depth))
        };
        require_sound(
            !parts.trees.is_empty() && parts.trees.iter().all(is_sound),
            "a tree is damaged",
        )?;
        require_sound(parts.usual_depth >= 1.0, "its usual depth is out of range")?;
        Ok(Self(parts))
    }
}

impl IsolationForest {
    /// Scores between 0 and 1; a row of usual depth scores 0.5. O(trees × log s) a row.
    ///
    /// # Errors
    /// [`Error::Shape`] for another number of columns, and [`Error::Value`] for an unusable cell.
    pub fn scores(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        // So many rows go down a tree together, as each step of one waits for its last.
        const LANES: usize = 8;
        let Parts { trees, columns, usual_depth, .. } = &self.0;
        require_queries(x, *columns)?;
        let x = x.as_standard_layout();
        let score = |cells: &[f64]| {
            let rows = cells.len() / columns;
            let starts: [usize; LANES] = std::array::from_fn(|lane| lane.min(rows - 1) * columns);
            let mut totals = [0.0; LANES];
            for Tree { splits, depths } in trees {
                let mut nodes = [1; LANES];
                for _ in 0..splits.len().ilog2() {
                    for (node, start) in nodes.iter_mut().zip(starts) {
                        let (column, threshold) = splits[*node];
                        *node = 2 * *node + usize::from(cells[start + column] > threshold);
                    }
                }
                totals
                    .iter_mut()
                    .zip(nodes)
                    .for_each(|(total, node)| *total += depths[node - splits.len()]);
            }
            totals
                .map(|total| (-total / trees.len() as f64 / usual_depth).exp2())
                .into_iter()
                .take(rows)
        };
        let cells = x.as_slice().unwrap_or_default();
        Ok(cells.par_chunks(LANES * columns).flat_map_iter(score).collect::<Vec<_>>().into())
    }
}

/// The mean number of random splits that isolate one of `rows` rows.
fn expected_depth(rows: usize) -> f64 {
    let n = rows as f64;
    match rows {
        0 | 1 => 0.0,
        2 => 1.0,
        _ => 2.0 * ((n - 1.0).ln() + std::f64::consts::EULER_GAMMA - (n - 1.0) / n),
    }
}

struct Grower<'a> {
    x: ArrayView2<'a, f64>,
    rng: Stream,
    columns: Vec<usize>,
    levels: u32,
    tree: Tree,
}

impl Grower<'_> {
    fn grow(&mut self, rows: &mut [usize], node: usize) {
        let below = self.levels - node.ilog2();
        let Some((column, threshold)) =
            (below > 0 && rows.len() > 1).then(|| self.draw_split(rows)).flatten()
        else {
            let first = (node << below) - (1 << self.levels);
            self.tree.depths[first..][..1 << below]
                .fill(f64::from(node.ilog2()) + expected_depth(rows.len()));
            return;
        };
        let mut lower = 0;
        for place in 0..rows.len() {
            if self.x[[rows[place], column]] <= threshold {
                rows.swap(lower, place);
                lower += 1;
            }
        }
        self.tree.splits[node] = (column, threshold);
        self.grow(&mut rows[..lower], 2 * node);
        self.grow(&mut rows[lower..], 2 * node + 1);
    }

    /// A uniform cut through a random column in which the rows differ.
    fn draw_split(&mut self, rows: &[usize]) -> Option<(usize, f64)> {
        for tried in 0..self.columns.len() {
            let drawn = self.rng.random_range(tried..self.columns.len());
            self.columns.swap(tried, drawn);
            let column = self.columns[tried];
            let values = rows.iter().map(|&row| self.x[[row, column]]);
            let (least, most) =
                values.fold((f64::MAX, f64::MIN), |(least, most), v| (least.min(v), most.max(v)));
            if least < most {
                let threshold = least + self.rng.random::<f64>() * (most - least);
                return Some((column, if threshold < most { threshold } else { least }));
            }
        }
        None
    }
}
