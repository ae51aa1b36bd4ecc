use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::distribution::{Continuous, ContinuousCDF, Normal};
use tipoff_core::{Stage, Watch, stream, unwatched};

use super::CausalParams;
use super::grow::Grower;
use super::sampling::Clusters;
use crate::Error;
use crate::cases::require_present_or_missing;
use crate::check::require_size;
use crate::stored::{Format, all_bounded, require_sound};
use crate::trees::{Tree, gain_shares, require_columns};

const BATCH: usize = 256;

/// The means of w, y, wy and w², for the centred treatment w and outcome y.
type Moments = [f64; 4];

/// The effect for rows with given controls.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConditionalEffect {
    /// The change in the outcome per unit of treatment.
    pub value: f64,
    /// Its sampling variance, which is never negative; `None` from fewer than two bags. It leaves
    /// out the forest's smoothing, so intervals are too narrow where the effect changes fast.
    pub variance: Option<f64>,
}

/// A fitted causal forest. It can be saved with serde, and is checked when loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Parts")]
pub struct CausalForest(Parts);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Parts {
    format: Format,
    columns: usize,
    bag_size: usize,
    /// Turns an effect between the scaled outcome and treatment into one between the user's.
    unit: f64,
    /// Bag after bag. A leaf's value is its place in the tree's `leaves`.
    trees: Vec<Tree>,
    leaves: Vec<Vec<Moments>>,
}

impl TryFrom<Parts> for CausalForest {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        let Parts { columns, bag_size, unit, trees, leaves, .. } = &parts;
        require_columns(trees, *columns)?;
        let is_whole = (2..=100).contains(bag_size) && trees.len().is_multiple_of(*bag_size);
        require_sound(is_whole && trees.len() == leaves.len(), "its trees are not whole bags")?;
        let is_filled = |(tree, leaves): (&Tree, &Vec<Moments>)| {
            tree.nodes().iter().all(|node| (node.value as usize) < leaves.len())
                && all_bounded(leaves.as_flattened())
        };
        let is_sound = unit.is_finite() && trees.iter().zip(leaves).all(is_filled);
        require_sound(is_sound, "a leaf is missing or out of range")?;
        Ok(Self(parts))
    }
}

impl CausalForest {
    /// The forest, and for each bag whether it holds each row.
    pub(super) fn grow(
        params: &CausalParams,
        grower: &Grower,
        clusters: &Clusters,
        unit: f64,
        watch: &dyn Watch,
    ) -> Result<(Self, Vec<Vec<bool>>), Error> {
        let CausalParams { bag_size, sample_fraction, honesty_fraction, .. } = *params;
        let moments = |rows: &[u32]| {
            mean(rows.iter().map(|&row| {
                let w = grower.treatment.map_or(0.0, |treatment| treatment[row as usize]);
                let y = grower.outcome[row as usize];
                [w, y, w * y, w * w]
            }))
        };
        let bags = params.trees.div_ceil(bag_size);
        let stage = Stage::new("growing causal trees", bags * bag_size, watch);
        let grow_bag = |index: usize| {
            let rng = &mut stream(params.seed, index as u64);
            let mut bag = clusters.bag(rng);
            let grow = |_| {
                let mut leaves = Vec::new();
                let halves = bag.halves(2.0 * sample_fraction, honesty_fraction, rng);
                let tree = grower.grow(halves, rng, |rows| {
                    leaves.push(moments(rows));
                    (leaves.len() - 1) as f64
                });
                stage.advance(1).map(|()| (tree, leaves))
            };
            Ok(((0..bag_size).map(grow).collect::<Result<Vec<_>, _>>()?, bag.holds))
        };
        let (grown, holds): (Vec<_>, _) =
            (0..bags).into_par_iter().map(grow_bag).collect::<Result<_, Error>>()?;
        let (trees, leaves) = grown.into_iter().flatten().unzip();
        let columns = grower.binned.columns();
        Ok((
            Self(Parts { format: Format::default(), columns, bag_size, unit, trees, leaves }),
            holds,
        ))
    }

    /// The number of trees: that asked for, rounded up to whole bags.
    pub fn trees(&self) -> usize {
        self.0.trees.len()
    }

    /// Each control's share of the gain of all splits. Linear in the nodes.
    pub fn importance(&self) -> ndarray::Array1<f64> {
        gain_shares(&self.0.trees, self.0.columns)
    }

    /// The effect at each row of controls, or `None` where the treatment does not vary among its
    /// neighbours. For the training rows use [`CausalFit::effects`](super::CausalFit::effects).
    /// O(rows × trees × depth).
    ///
    /// # Errors
    /// [`Error::Shape`] for the wrong number of columns, and [`Error::Value`] for a cell that is
    /// neither NaN nor within [`MAX_MAGNITUDE`](crate::MAX_MAGNITUDE).
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<Option<ConditionalEffect>>, Error> {
        self.predict_with(x, unwatched)
    }

    /// [`Self::predict`], reporting finished rows.
    ///
    /// # Errors
    /// As [`Self::predict`], and [`Error::Cancelled`].
    pub fn predict_with(
        &self,
        x: ArrayView2<f64>,
        watch: impl Watch,
    ) -> Result<Vec<Option<ConditionalEffect>>, Error> {
        require_size("columns", self.0.columns, x.ncols())?;
        require_present_or_missing(x)?;
        self.effects(x, &[], &watch)
    }

    /// Leaves out for each row the bags that hold it.
    pub(super) fn effects(
        &self,
        x: ArrayView2<f64>,
        holds: &[Vec<bool>],
        watch: &dyn Watch,
    ) -> Result<Vec<Option<ConditionalEffect>>, Error> {
        let stage = Stage::new("estimating effects", x.nrows(), watch);
        let mut effects = vec![None; x.nrows()];
        effects.par_chunks_mut(BATCH).enumerate().try_for_each(|(batch, effects)| {
            let mut reached = vec![Vec::new(); effects.len()];
            for (index, (tree, leaves)) in self.0.trees.iter().zip(&self.0.leaves).enumerate() {
                let holds = holds.get(index / self.0.bag_size);
                for (row, reached) in (batch * BATCH..).zip(&mut reached) {
                    if !holds.is_some_and(|holds| holds[row]) {
                        reached.push(leaves[tree.value(x.row(row)) as usize]);
                    }
                }
            }
            effects.iter_mut().zip(reached).for_each(|(to, leaves)| *to = self.solve(&leaves));
            stage.advance(effects.len())
        })?;
        Ok(effects)
    }

    /// The slope of the regression that weighs every leaf alike.
    fn solve(&self, leaves: &[Moments]) -> Option<ConditionalEffect> {
        let Parts { bag_size, unit, .. } = self.0;
        let [w, y, wy, ww] = mean(leaves.iter().copied());
        let spread = Some(ww - w * w).filter(|&spread| spread > 1e-9)?;
        let effect = (wy - w * y) / spread;
        // What each leaf adds to the regression's score, which sums to 0.
        let score = |leaf: &Moments| {
            let cross = leaf[2] - w * leaf[1] - y * leaf[0] + w * y;
            cross - effect * (leaf[3] - 2.0 * w * leaf[0] + w * w)
        };
        let (size, bags) = (bag_size as f64, (leaves.len() / bag_size) as f64);
        let (mut between, mut noise) = (0.0, 0.0);
        for bag in leaves.chunks(bag_size) {
            let mean = bag.iter().map(score).sum::<f64>() / size;
            let within: f64 = bag.iter().map(|leaf| (score(leaf) - mean).powi(2)).sum();
            between += mean * mean / (bags - 1.0);
            noise += within / (size * (size - 1.0) * bags);
        }
        let variance = (bags > 1.0).then(|| excess(between, noise, bags) * (unit / spread).powi(2));
        let (value, variance) = (effect * unit, variance.filter(|variance| variance.is_finite()));
        value.is_finite().then_some(ConditionalEffect { value, variance })
    }
}

fn mean(all: impl ExactSizeIterator<Item = Moments>) -> Moments {
    let count = all.len() as f64;
    let sums = all.fold([0.0; 4], |sums, one| std::array::from_fn(|at| sums[at] + one[at]));
    sums.map(|sum| sum / count)
}

/// The variance between bags beyond the `noise` of their few trees. The plain difference can be
/// negative, so this is its posterior mean under a flat prior on the positive numbers.
fn excess(between: f64, noise: f64, bags: f64) -> f64 {
    let error = between.max(noise) * (2.0 / bags).sqrt();
    if error <= 0.0 {
        return 0.0;
    }
    let (z, normal) = (((between - noise) / error).max(-20.0), Normal::standard());
    error * (z + normal.pdf(z) / normal.cdf(z)).max(0.0)
}
