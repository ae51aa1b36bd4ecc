//! Breiman's random forest.

use ndarray::{Array1, ArrayView2};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, stream};

use crate::cases::require_present_or_missing;
use crate::check::{require, require_size};
use crate::stored::{Format, require_sound};
use crate::trees::bins::{Binned, MAX_BINS};
use crate::trees::cart::Cart;
use crate::trees::{MAX_DEPTH, Tree, gain_shares, require_columns, score_rows};
use crate::{Cases, Classifier, Error, Learner};

/// Settings of a random forest: Gini trees on bootstrap samples. The defaults are
/// scikit-learn's, but for more trees.
///
/// A fit takes O(trees × rows × depth × `max_features`) time. NaN is a missing value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ForestParams {
    /// From 1 to 1,000,000. Default 300.
    pub trees: usize,
    /// From 1 to [`MAX_DEPTH`], the default.
    pub max_depth: usize,
    /// The fewest distinct rows in a leaf, at least 1. Default 1.
    pub min_samples_leaf: usize,
    /// Columns tried at each split, at least 1. By default the square root of their number.
    pub max_features: Option<usize>,
    /// Default 0.
    pub seed: u64,
}

setters!(ForestParams {
    trees: usize,
    max_depth: usize,
    min_samples_leaf: usize,
    max_features: Option<usize>,
    seed: u64,
});

impl Default for ForestParams {
    fn default() -> Self {
        Self { trees: 300, max_depth: MAX_DEPTH, min_samples_leaf: 1, max_features: None, seed: 0 }
    }
}

impl Learner for ForestParams {
    type Model = Forest;

    fn validate(&self) -> Result<(), Error> {
        let Self { trees, max_depth, .. } = *self;
        require((1..=1_000_000).contains(&trees), "trees", "from 1 to 1,000,000", trees)?;
        require((1..=MAX_DEPTH).contains(&max_depth), "max_depth", "from 1 to 128", max_depth)?;
        require(self.min_samples_leaf > 0, "min_samples_leaf", "at least 1", 0)?;
        require(self.max_features != Some(0), "max_features", "at least 1", 0)
    }

    fn fit_with(&self, cases: Cases, watch: impl Watch) -> Result<Forest, Error> {
        self.validate()?;
        cases.validate()?;
        let (rows, columns) = cases.x.dim();
        let cart = Cart {
            binned: &Binned::new(cases.x, MAX_BINS)?,
            targets: &cases.targets(),
            max_depth: self.max_depth,
            min_leaf: self.min_samples_leaf,
            tries: self.max_features.unwrap_or(columns.isqrt()),
        };
        let stage = Stage::new("growing trees", self.trees, &watch);
        let grow = |index: usize| {
            let (mut rng, mut draws) = (stream(self.seed, index as u64), vec![0.0; rows]);
            (0..rows).for_each(|_| draws[rng.random_range(0..rows)] += 1.0);
            let tree = cart.grow(&draws, &mut rng);
            stage.advance(1).map(|()| tree)
        };
        let trees = (0..self.trees).into_par_iter().map(grow).collect::<Result<_, _>>()?;
        Ok(Forest(Parts { format: Format::default(), columns, trees }))
    }
}

/// A random forest. A row's probability is the mean of its leaves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct Forest(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Parts {
    format: Format,
    columns: usize,
    trees: Vec<Tree>,
}

impl TryFrom<Parts> for Forest {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        require_sound(!parts.trees.is_empty(), "a forest has no trees")?;
        require_columns(&parts.trees, parts.columns)?;
        let mut nodes = parts.trees.iter().flat_map(Tree::nodes);
        let are_shares = nodes.all(|node| (0.0..=1.0).contains(&node.value));
        require_sound(are_shares, "a forest's leaf is not a probability")?;
        Ok(Self(parts))
    }
}

impl Forest {
    /// The trees. A leaf holds the share of positives among the draws that reached it.
    pub fn trees(&self) -> &[Tree] {
        &self.0.trees
    }
}

impl Classifier for Forest {
    fn columns(&self) -> usize {
        self.0.columns
    }

    fn probabilities(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        require_size("columns", self.0.columns, x.ncols())?;
        require_present_or_missing(x)?;
        Ok(score_rows(self.trees(), x, 0.0, |sum, leaf| sum + leaf) / self.trees().len() as f64)
    }

    fn importance(&self) -> Option<Array1<f64>> {
        Some(gain_shares(self.trees(), self.0.columns))
    }
}
