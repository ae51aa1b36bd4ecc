use serde::{Deserialize, Serialize};
use tipoff_core::setters;

use crate::Error;
use crate::check::require;
use crate::trees::MAX_DEPTH;

/// Settings of a causal forest. Those that grf has too have its defaults.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CausalParams {
    /// From 1 to 1,000,000, and rounded up to whole bags. Default 2,000.
    pub trees: usize,
    /// The trees that share one half of the clusters, from 2 to 100. Variances come from comparing
    /// trees within and between such bags. Default 2.
    pub bag_size: usize,
    /// The share of the clusters that a tree draws, without replacement: above 0 and at most 0.5,
    /// the default.
    pub sample_fraction: f64,
    /// The share of a tree's clusters that choose its splits; the others fill its leaves.
    /// Between 0 and 1; default 0.5.
    pub honesty_fraction: f64,
    /// From 1 to [`MAX_DEPTH`], the default.
    pub max_depth: usize,
    /// Each side of a split needs this many rows with more treatment than the node's mean, and as
    /// many with less. At least 1; default 5.
    pub min_samples_leaf: usize,
    /// Columns tried at each split, at least 1. By default 20 more than the root of their number.
    pub max_features: Option<usize>,
    /// The trees of each forest that predicts the outcome or the treatment, from 20 to 100,000.
    /// Default 100.
    pub centring_trees: usize,
    /// The largest share of rows, from 0 to 1, whose binary treatment may be all but certain.
    /// Default 0.05.
    pub max_certain: f64,
    /// The least share of a treatment's variance that the controls must leave unexplained, above
    /// 0 and below 1. Default 0.05.
    pub min_unexplained: f64,
    /// Default 0.
    pub seed: u64,
}

setters!(CausalParams {
    trees: usize,
    bag_size: usize,
    sample_fraction: f64,
    honesty_fraction: f64,
    max_depth: usize,
    min_samples_leaf: usize,
    max_features: Option<usize>,
    centring_trees: usize,
    max_certain: f64,
    min_unexplained: f64,
    seed: u64,
});

impl Default for CausalParams {
    fn default() -> Self {
        Self {
            trees: 2000,
            bag_size: 2,
            sample_fraction: 0.5,
            honesty_fraction: 0.5,
            max_depth: MAX_DEPTH,
            min_samples_leaf: 5,
            max_features: None,
            centring_trees: 100,
            max_certain: 0.05,
            min_unexplained: 0.05,
            seed: 0,
        }
    }
}

impl CausalParams {
    /// The SHAP paper's forest: 1,000 trees of depth at most 10, with an honest split of 80 to 20.
    pub fn paper() -> Self {
        Self::default().trees(1000).max_depth(10).honesty_fraction(0.8)
    }

    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`], naming the first that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        for (name, need, range, got) in [
            ("trees", "from 1 to 1,000,000", 1..=1_000_000, self.trees),
            ("bag_size", "from 2 to 100", 2..=100, self.bag_size),
            ("max_depth", "from 1 to 128", 1..=MAX_DEPTH, self.max_depth),
            ("min_samples_leaf", "at least 1", 1..=usize::MAX, self.min_samples_leaf),
            ("max_features", "at least 1", 1..=usize::MAX, self.max_features.unwrap_or(1)),
            ("centring_trees", "from 20 to 100,000", 20..=100_000, self.centring_trees),
        ] {
            require(range.contains(&got), name, need, got)?;
        }
        for (name, got) in
            [("honesty_fraction", self.honesty_fraction), ("min_unexplained", self.min_unexplained)]
        {
            require(got > 0.0 && got < 1.0, name, "above 0 and below 1", got)?;
        }
        let (drawn, certain) = (self.sample_fraction, self.max_certain);
        require(drawn > 0.0 && drawn <= 0.5, "sample_fraction", "above 0 and at most 0.5", drawn)?;
        require((0.0..=1.0).contains(&certain), "max_certain", "from 0 to 1", certain)
    }
}
