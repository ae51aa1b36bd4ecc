//! Chooses settings by folds within the training rows.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch};

use super::fit::Prepared;
use super::{BoostSearch, Dataset, FrontPoint, Method, PipelineParams};
use crate::boost::{BoostParams, Monitored, Samples, Trainer, best_rounds};
use crate::cases::positive_share;
use crate::check::require;
use crate::classifier::sigmoid;
use crate::evaluate::{Fold, FoldParams, Metric, Ranking, Score};
use crate::prepare::Encoder;
use crate::trees::bins::Binned;
use crate::{Error, Learner};

/// The rounds of boosting when there are too few rows to choose them.
const UNTUNED_ROUNDS: usize = 100;

/// A pipeline's classifier, or the way to choose it.
///
/// If a class lies in one group there are no inner folds. The first candidate or the search's
/// base is then used, with at most 100 rounds in place of early stopping.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Choice {
    /// These settings.
    Fixed(Method),
    /// Grid search: the candidate with the best `goal` over the inner folds; the first of equals.
    /// Boosting with early stopping gets the rounds that are best over all the folds together.
    Grid {
        /// At least one.
        candidates: Vec<Method>,
        /// Rows are flagged above the base rate.
        goal: Metric,
    },
    /// NSGA-II raises recall and specificity. From the front it picks the highest sum of the two,
    /// and of equals the higher specificity.
    Nsga2(BoostSearch),
    /// A genetic algorithm raises recall. Flagging everyone would do that, so settings that clear
    /// less than half of the negatives rank below all others.
    Genetic(BoostSearch),
}

impl Choice {
    pub(super) fn validate(&self) -> Result<(), Error> {
        match self {
            Self::Fixed(method) => method.validate(),
            Self::Grid { candidates, .. } => {
                require(!candidates.is_empty(), "candidates", "at least one method", 0)?;
                candidates.iter().try_for_each(Method::validate)
            }
            Self::Nsga2(search) | Self::Genetic(search) => search.validate(),
        }
    }

    pub(super) fn grows_trees(&self) -> bool {
        match self {
            Self::Fixed(method) => method.grows_trees(),
            Self::Grid { candidates, .. } => candidates.iter().all(Method::grows_trees),
            Self::Nsga2(_) | Self::Genetic(_) => true,
        }
    }

    fn max_bins(&self) -> BTreeSet<usize> {
        let of = |method: &Method| {
            if let Method::Boost(params) = method { Some(params.max_bin) } else { None }
        };
        match self {
            Self::Fixed(_) => BTreeSet::new(),
            Self::Grid { candidates, .. } => candidates.iter().filter_map(of).collect(),
            Self::Nsga2(search) | Self::Genetic(search) => [search.base.max_bin].into(),
        }
    }

    fn untuned(&self) -> Method {
        match self {
            Self::Fixed(method) => method.clone(),
            Self::Grid { candidates, .. } => match &candidates[0] {
                Method::Boost(params) => without_stopping(params),
                method => method.clone(),
            },
            Self::Nsga2(search) | Self::Genetic(search) => without_stopping(&search.base),
        }
    }
}

fn without_stopping(params: &BoostParams) -> Method {
    let most = params.early_stopping_rounds.map_or(usize::MAX, |_| UNTUNED_ROUNDS);
    Method::Boost(params.clone().early_stopping_rounds(None).rounds(params.rounds.min(most)))
}

/// The outcome of a [`Choice`]. Its figures chose the winner, so they flatter it; only
/// [an evaluation](crate::evaluate) of the whole pipeline is a fair score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tuned {
    /// The settings of the final fit.
    pub method: Method,
    /// Each candidate of a grid with its goal, where that is defined.
    pub grid: Vec<(Method, Option<f64>)>,
    /// The Pareto front of a search, by rising recall.
    pub front: Vec<FrontPoint>,
}

/// One inner fold, prepared once for all the settings that are tried.
pub(super) struct Trial {
    train: Prepared,
    targets: Vec<f64>,
    /// The training rows in bins, for each `max_bin` of the choice.
    binned: BTreeMap<usize, Binned>,
    base_rate: f64,
    held: Dataset,
    held_x: Array2<f64>,
    held_targets: Vec<f64>,
}

impl Trial {
    fn scores(&self, probabilities: &[f64]) -> Result<Vec<Score>, Error> {
        Score::all(&self.held.labels, probabilities, self.base_rate)
    }
}

impl PipelineParams {
    pub(super) fn tune(
        &self,
        data: &Dataset,
        shared: Option<&Encoder>,
        watch: &dyn Watch,
    ) -> Result<Tuned, Error> {
        let untuned = Tuned {
            method: self.choice.untuned().seeded(self.seed),
            grid: Vec::new(),
            front: Vec::new(),
        };
        let folds = FoldParams::default().folds(self.inner_folds).seed(self.seed);
        let folds = match self.choice {
            Choice::Fixed(_) => Vec::new(),
            _ => folds.split(&data.labels, data.groups.as_deref(), None).unwrap_or_default(),
        };
        let trials = folds.iter().map(|fold| self.trial(data, fold, shared, watch));
        let trials: Vec<Trial> = trials.collect::<Result<_, _>>()?;
        match &self.choice {
            _ if trials.is_empty() => Ok(untuned),
            Choice::Fixed(_) => Ok(untuned),
            Choice::Nsga2(search) => search.run(&trials, true, self.seed, watch),
            Choice::Genetic(search) => search.run(&trials, false, self.seed, watch),
            Choice::Grid { candidates, goal } => {
                let stage = Stage::new("trying settings", candidates.len(), watch);
                let mut grid = Vec::new();
                for candidate in candidates {
                    let (method, ranking) =
                        try_method(&candidate.seeded(self.seed), &trials, &stage.polling())?;
                    grid.push((
                        method,
                        Some(ranking.value(*goal)).filter(|value| value.is_finite()),
                    ));
                    stage.advance(1)?;
                }
                let sign = if goal.is_loss() { 1.0 } else { -1.0 };
                let cost = |at: &usize| grid[*at].1.map_or(f64::INFINITY, |value| sign * value);
                let best = (0..grid.len()).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
                Ok(Tuned { method: grid[best].0.clone(), grid, ..untuned })
            }
        }
    }

    fn trial(
        &self,
        data: &Dataset,
        fold: &Fold,
        shared: Option<&Encoder>,
        watch: &dyn Watch,
    ) -> Result<Trial, Error> {
        let (own, held) = (data.select(&fold.train), data.select(&fold.test));
        let encoder =
            shared.map_or_else(|| self.encoder(&own, watch), |shared| Ok(shared.clone()))?;
        let train = self.prepare(&own, &encoder, watch)?;
        let bin = |bins| Ok((bins, Binned::new(train.x.view(), bins)?));
        let targets = |labels: &[bool]| labels.iter().map(|&label| label.into()).collect();
        Ok(Trial {
            targets: targets(&train.labels),
            binned: self.choice.max_bins().into_iter().map(bin).collect::<Result<_, Error>>()?,
            train,
            base_rate: positive_share(&own.labels),
            held_x: encoder.encode(&held.frame)?,
            held_targets: targets(&held.labels),
            held,
        })
    }
}

/// The method with its rounds settled, and its scores on every trial's held rows.
fn try_method(
    method: &Method,
    trials: &[Trial],
    watch: &dyn Watch,
) -> Result<(Method, Ranking), Error> {
    if let Method::Boost(params) = method {
        let (params, ranking) = try_boosting(params, trials, watch)?;
        return Ok((Method::Boost(params), ranking));
    }
    let score = |trial: &Trial| {
        let scorer = trial.train.fit(method, watch)?;
        trial.scores(&scorer.score(trial.held_x.view(), trial.held.task_codes())?.to_vec())
    };
    let scores: Vec<Vec<Score>> = trials.par_iter().map(score).collect::<Result<_, _>>()?;
    Ok((method.clone(), Ranking::new(scores.iter().flatten())))
}

pub(super) fn try_boosting(
    params: &BoostParams,
    trials: &[Trial],
    watch: &dyn Watch,
) -> Result<(BoostParams, Ranking), Error> {
    let mut runs = Vec::new();
    for trial in trials {
        let binned = &trial.binned[&params.max_bin];
        let trainer =
            Trainer::new(params, Samples::new(trial.train.x.view(), &trial.targets), binned);
        let held = Samples::new(trial.held_x.view(), &trial.held_targets);
        runs.push(Monitored::new(trainer, held, trial.train.offset));
    }
    let rounds = best_rounds(params, &mut runs, watch)?;
    let mut scores = Vec::new();
    for (trial, run) in trials.iter().zip(runs) {
        scores
            .extend(trial.scores(&run.best_margins.into_iter().map(sigmoid).collect::<Vec<_>>())?);
    }
    Ok((params.clone().early_stopping_rounds(None).rounds(rounds), Ranking::new(&scores)))
}
