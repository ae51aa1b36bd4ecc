use ndarray::{Array1, ArrayView1, ArrayView2};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Stream, Watch, setters, stream, unwatched};

use crate::Error;
use crate::check::{require, require_queries, require_training};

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
        let grow = |tree: usize| {
            let mut rng = stream(self.seed, tree as u64);
            let mut rows = rand::seq::index::sample(&mut rng, x.nrows(), size).into_vec();
            let (columns, max_depth) = ((0..x.ncols()).collect(), size.next_power_of_two().ilog2());
            let mut grower = Grower { x, rng, columns, max_depth, nodes: Vec::new() };
            grower.grow(&mut rows, 0);
            stage.advance(1).map(|()| grower.nodes)
        };
        let trees = (0..self.trees).into_par_iter().map(grow).collect::<Result<_, _>>()?;
        Ok(IsolationForest { trees, columns: x.ncols(), usual_depth: expected_depth(size) })
    }
}

/// Scores rows by how few random splits cut them off.
#[derive(Clone, Debug, PartialEq)]
pub struct IsolationForest {
    trees: Vec<Vec<Node>>,
    columns: usize,
    usual_depth: f64,
}

impl IsolationForest {
    /// Scores between 0 and 1; a row of usual depth scores 0.5. O(trees × log s) a row.
    ///
    /// # Errors
    /// [`Error::Shape`] for another number of columns, and [`Error::Value`] for an unusable cell.
    pub fn scores(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        require_queries(x, self.columns)?;
        let score = |row| {
            let total: f64 = self.trees.iter().map(|tree| depth(tree, x.row(row))).sum();
            (-total / self.trees.len() as f64 / self.usual_depth).exp2()
        };
        Ok((0..x.nrows()).into_par_iter().map(score).collect::<Vec<_>>().into())
    }
}

/// A split's lower child is the next node.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Node {
    Split { column: usize, threshold: f64, upper: usize },
    Leaf { depth: f64 },
}

fn depth(tree: &[Node], row: ArrayView1<f64>) -> f64 {
    let mut node = 0;
    loop {
        match tree[node] {
            Node::Split { column, threshold, upper } => {
                node = if row[column] <= threshold { node + 1 } else { upper };
            }
            Node::Leaf { depth } => return depth,
        }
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
    max_depth: u32,
    nodes: Vec<Node>,
}

impl Grower<'_> {
    fn grow(&mut self, rows: &mut [usize], depth: u32) {
        let node = self.nodes.len();
        self.nodes.push(Node::Leaf { depth: f64::from(depth) + expected_depth(rows.len()) });
        if depth == self.max_depth || rows.len() < 2 {
            return;
        }
        let Some((column, threshold)) = self.draw_split(rows) else { return };
        let mut lower = 0;
        for place in 0..rows.len() {
            if self.x[[rows[place], column]] <= threshold {
                rows.swap(lower, place);
                lower += 1;
            }
        }
        self.grow(&mut rows[..lower], depth + 1);
        self.nodes[node] = Node::Split { column, threshold, upper: self.nodes.len() };
        self.grow(&mut rows[lower..], depth + 1);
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
