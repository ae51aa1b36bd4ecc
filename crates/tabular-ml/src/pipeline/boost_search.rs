use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters};

use super::tuning::{Trial, try_boosting};
use super::{Method, Tuned};
use crate::boost::BoostParams;
use crate::evaluate::Metric;
use crate::evolve::EvolutionParams;
use crate::{Error, Learner};

/// The seven settings that a [`BoostSearch`] varies, in the order of its bounds.
pub const SEARCHED: [&str; 7] = [
    "eta",
    "max_delta_step",
    "gamma",
    "min_child_weight",
    "colsample_bytree",
    "colsample_bylevel",
    "colsample_bynode",
];

/// A genetic search over the NSGA paper's seven settings of boosting. Rows are flagged above the
/// base rate. It costs population × generations × inner folds fits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BoostSearch {
    /// The other settings. By default 100 rounds of depth 4.
    pub base: BoostParams,
    /// The lowest and highest value of each of [`SEARCHED`]. The paper gives none. By default
    /// `eta` runs from 0.02 to 0.3, the shares from 0.3 to 1, `min_child_weight` from 0 to 10 and
    /// the other two from 0 to 5.
    pub bounds: [(f64, f64); 7],
    /// By default a population of 12 for 6 generations.
    pub evolution: EvolutionParams,
}

setters!(BoostSearch { base: BoostParams, bounds: [(f64, f64); 7], evolution: EvolutionParams });

impl Default for BoostSearch {
    fn default() -> Self {
        let share = (0.3, 1.0);
        Self {
            base: BoostParams::default().max_depth(4),
            bounds: [(0.02, 0.3), (0.0, 5.0), (0.0, 5.0), (0.0, 10.0), share, share, share],
            evolution: EvolutionParams::default().population(12).generations(6),
        }
    }
}

/// Settings that no others found beat on both recall and specificity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FrontPoint {
    /// The value of each of [`SEARCHED`].
    pub settings: [f64; 7],
    /// The share of positives flagged in the inner folds.
    pub recall: f64,
    /// The share of negatives cleared in the inner folds.
    pub specificity: f64,
    /// Whether the final fit uses it.
    pub chosen: bool,
}

impl BoostSearch {
    fn at(&self, settings: &[f64]) -> BoostParams {
        let base = self.base.clone().eta(settings[0]).max_delta_step(settings[1]);
        let base = base.gamma(settings[2]).min_child_weight(settings[3]);
        base.colsample_bytree(settings[4])
            .colsample_bylevel(settings[5])
            .colsample_bynode(settings[6])
    }

    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a setting outside the range that its field states.
    pub fn validate(&self) -> Result<(), Error> {
        self.base.validate()?;
        self.at(&self.bounds.map(|(low, _)| low)).validate()?;
        self.at(&self.bounds.map(|(_, high)| high)).validate()?;
        self.evolution.validate()
    }

    /// NSGA-II if `both` objectives count, and else the genetic algorithm.
    pub(super) fn run(
        &self,
        trials: &[Trial],
        both: bool,
        seed: u64,
        watch: &dyn Watch,
    ) -> Result<Tuned, Error> {
        let evolution = self.evolution.clone().seed(seed);
        let total = evolution.population.saturating_mul(evolution.generations);
        let stage = Stage::new("trying settings", total, watch);
        let rates = |settings: &[f64]| -> Result<_, Error> {
            let (params, ranking) =
                try_boosting(&self.at(settings).seed(seed), trials, &stage.polling())?;
            // A fold that could not be used may have held all of one class.
            Ok((
                params,
                [Metric::Recall, Metric::Specificity].map(|rate| ranking.value(rate).max(0.0)),
            ))
        };
        let objectives = |settings: &[f64]| {
            let (_, [recall, specificity]) = rates(settings)?;
            stage.advance(1)?;
            Ok(match both {
                true => vec![-specificity, -recall],
                false if specificity < 0.5 => vec![1.0 - specificity],
                false => vec![-recall],
            })
        };
        let mut solutions = evolution.search(&self.bounds, &objectives, &stage.polling())?;
        solutions.dedup_by(|a, b| a.objectives == b.objectives);
        // The front runs from the highest specificity down, and the first of equals is taken.
        let cost = |at: &usize| solutions[*at].objectives.iter().sum::<f64>();
        let best = (0..solutions.len()).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
        let (params, best_rates) = rates(&solutions[best].variables)?;
        let front = solutions.iter().enumerate().map(|(at, solution)| {
            let [recall, specificity] =
                if both { [1, 0].map(|at| -solution.objectives[at]) } else { best_rates };
            let settings = std::array::from_fn(|at| solution.variables[at]);
            FrontPoint { settings, recall, specificity, chosen: at == best }
        });
        Ok(Tuned { method: Method::Boost(params), grid: Vec::new(), front: front.collect() })
    }
}
