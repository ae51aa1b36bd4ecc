use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{Conduct, Traits};
use crate::error::{Error, require_agent};

/// What a detector must not see. Everything is by row of the returns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Truth {
    /// Each agent's class and probabilities.
    pub traits: Vec<Traits>,
    /// Whether a path leads to the agent from the seeds.
    pub reachable: Vec<bool>,
    /// Whether each agent was informed in each announcement episode.
    pub informed: Array2<bool>,
}

impl Truth {
    /// Whether the agent in this row is an opportunist.
    pub fn is_opportunist(&self, row: usize) -> bool {
        let class = self.traits.get(row).and_then(|traits| traits.class);
        class.is_some_and(|class| class.conduct == Conduct::Opportunistic)
    }

    /// The reachable agents whose true probability of acting exceeds `threshold`.
    /// At the top of the neutral range these are all the opportunists that can
    /// be told from neutral agents.
    pub fn ceiling(&self, threshold: f64) -> Vec<usize> {
        let agents = self.traits.iter().zip(&self.reachable).enumerate();
        let above =
            agents.filter(|(_, (traits, reachable))| **reachable && traits.acts > threshold);
        above.map(|(row, _)| row).collect()
    }

    /// The share of all agents that a cascade informed, on average. O(cells).
    pub fn mean_reach(&self) -> f64 {
        let informed = self.informed.iter().filter(|&&informed| informed).count();
        informed as f64 / self.informed.len().max(1) as f64
    }

    /// Compares the rows that a detector named, each counted once, with the opportunists. O(agents).
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] for a row outside the network.
    pub fn score(&self, named: &[usize]) -> Result<Confusion, Error> {
        let mut is_named = vec![false; self.traits.len()];
        for &row in named {
            require_agent(row, is_named.len())?;
            is_named[row] = true;
        }
        let mut counts = Confusion::default();
        for (row, is_named) in is_named.into_iter().enumerate() {
            *match (is_named, self.is_opportunist(row)) {
                (true, true) => &mut counts.true_positives,
                (true, false) => &mut counts.false_positives,
                (false, false) => &mut counts.true_negatives,
                (false, true) => &mut counts.false_negatives,
            } += 1;
        }
        Ok(counts)
    }
}

/// A detector's hits and misses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Confusion {
    /// Opportunists named.
    pub true_positives: usize,
    /// Others named.
    pub false_positives: usize,
    /// Others not named.
    pub true_negatives: usize,
    /// Opportunists not named.
    pub false_negatives: usize,
}

impl Confusion {
    /// The agents named.
    pub fn named(&self) -> usize {
        self.true_positives + self.false_positives
    }

    /// The share of the named who are opportunists; `None` if nobody was named.
    pub fn precision(&self) -> Option<f64> {
        share(self.true_positives, self.named())
    }

    /// The share of the opportunists who were named; `None` if there are none.
    pub fn recall(&self) -> Option<f64> {
        share(self.true_positives, self.true_positives + self.false_negatives)
    }

    /// The harmonic mean of the two, and 0 without a hit; `None` if both are undefined.
    pub fn f1(&self) -> Option<f64> {
        share(2 * self.true_positives, self.named() + self.true_positives + self.false_negatives)
    }
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
