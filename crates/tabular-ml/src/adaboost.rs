//! Freund and Schapire's AdaBoost.

use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, stream};

use crate::boost::{BoostStop, Booster, Objective};
use crate::check::require;
use crate::classifier::log_odds;
use crate::trees::MAX_DEPTH;
use crate::trees::bins::{Binned, MAX_BINS};
use crate::trees::cart::Cart;
use crate::{Cases, Error, Learner};

/// Stands in for an error of 0, whose vote would be infinite.
const LEAST_ERROR: f64 = 1e-6;

/// Settings of discrete AdaBoost with Gini trees. The defaults are scikit-learn's.
///
/// The model is a [`Booster`] whose leaves are the trees' votes. Their sum estimates the
/// log-odds, so it ranks rows as scikit-learn does, without squeezing probabilities towards a
/// half. It ends with [`BoostStop::NoProgress`] at a tree that is perfect or no better than
/// chance. A fit takes O(rounds × depth × rows × columns) time. NaN is a missing value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AdaBoostParams {
    /// From 1 to 1,000,000. Default 50.
    pub rounds: usize,
    /// The factor on each vote, above 0 and at most 2. Default 1.
    pub learning_rate: f64,
    /// From 1, the default, to [`MAX_DEPTH`].
    pub max_depth: usize,
}

setters!(AdaBoostParams { rounds: usize, learning_rate: f64, max_depth: usize });

impl Default for AdaBoostParams {
    fn default() -> Self {
        Self { rounds: 50, learning_rate: 1.0, max_depth: 1 }
    }
}

impl Learner for AdaBoostParams {
    type Model = Booster;

    fn validate(&self) -> Result<(), Error> {
        let Self { rounds, learning_rate: rate, max_depth } = *self;
        require((1..=1_000_000).contains(&rounds), "rounds", "from 1 to 1,000,000", rounds)?;
        require(rate > 0.0 && rate <= 2.0, "learning_rate", "above 0 and at most 2", rate)?;
        require((1..=MAX_DEPTH).contains(&max_depth), "max_depth", "from 1 to 128", max_depth)
    }

    fn fit_with(&self, cases: Cases, watch: impl Watch) -> Result<Booster, Error> {
        self.validate()?;
        cases.validate()?;
        let (rows, columns) = cases.x.dim();
        let cart = Cart {
            binned: &Binned::new(cases.x, MAX_BINS)?,
            targets: &cases.targets(),
            max_depth: self.max_depth,
            min_leaf: 1,
            tries: columns,
        };
        let stage = Stage::new("boosting", self.rounds, &watch);
        let (mut weights, mut trees) = (vec![1.0 / rows as f64; rows], Vec::new());
        while trees.len() < self.rounds {
            let mut tree = cart.grow(&weights, &mut stream(0, 0));
            stage.advance(1)?;
            let is_wrong = |&row: &usize| (tree.value(cases.x.row(row)) > 0.5) != cases.labels[row];
            let wrong: Vec<usize> = (0..rows).filter(is_wrong).collect();
            let error: f64 = wrong.iter().map(|&row| weights[row]).sum();
            if error >= 0.5 - 1e-12 {
                break;
            }
            let vote = -self.learning_rate * log_odds(error.max(LEAST_ERROR));
            tree.map_leaves(|share| if share > 0.5 { vote } else { -vote });
            trees.push(tree);
            if wrong.is_empty() {
                break;
            }
            let factor = vote.exp();
            wrong.iter().for_each(|&row| weights[row] *= factor);
            let total: f64 = weights.iter().sum();
            weights.iter_mut().for_each(|weight| *weight /= total);
        }
        let is_full = trees.len() == self.rounds;
        let stop = if is_full { BoostStop::AllRounds } else { BoostStop::NoProgress };
        Ok(Booster::new(Objective::Logistic, columns, 0.0, trees, stop))
    }
}
