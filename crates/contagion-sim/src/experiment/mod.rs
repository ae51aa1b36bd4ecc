//! Trading on hidden cascades, with known truth.

mod population;
mod truth;

use ndarray::Array2;
pub use population::{Class, Conduct, Population, Traits};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, stream, unwatched};
pub use truth::{Confusion, Truth};

use crate::error::{Error, require, require_within};
use crate::{Agent, Board, CascadeModel, Network, Returns};

/// The most cells in an experiment's matrix of returns. They fill 1.6 GB.
pub const MAX_CELLS: usize = 200_000_000;

/// Settings of the experiment in appendix A of Goel, Hansen and Kanniainen,
/// "Topological Clustering of Agents in Information Contagions: Application to
/// Financial Markets", whose values are the defaults.
///
/// In each announcement episode a cascade starts from the seeds. An informed
/// agent trades with probability p, and otherwise not at all. Everyone else, and
/// everyone in a quiet episode, follows the baseline model.
///
/// ```
/// use contagion_sim::{ExperimentParams, NetworkParams};
///
/// let network = NetworkParams::default().generate()?;
/// let seeds = &network.boards()[0].members;
/// let experiment = ExperimentParams::default().episodes(20).run(&network, seeds)?;
/// assert_eq!(experiment.returns.matrix().dim(), (1830, 40));
///
/// let ceiling = experiment.truth.ceiling(0.6);
/// assert_eq!(experiment.truth.score(&ceiling)?.precision(), Some(1.0));
/// # Ok::<(), contagion_sim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ExperimentParams {
    /// Default Table 4.
    pub population: Population,
    /// Announcement episodes; there are as many quiet ones. Default 1,000.
    pub episodes: usize,
    /// The mean return of an informed trade. Default 0.003.
    pub informed_mean: f64,
    /// mu, the mean return of any other trade. Default 0.0005.
    pub uninformed_mean: f64,
    /// The standard deviation of either. Default 0.0015.
    pub deviation: f64,
    /// Default 0.
    pub seed: u64,
}

setters!(ExperimentParams {
    population: Population,
    episodes: usize,
    informed_mean: f64,
    uninformed_mean: f64,
    deviation: f64,
    seed: u64,
});

impl Default for ExperimentParams {
    fn default() -> Self {
        Self {
            population: Population::default(),
            episodes: 1000,
            informed_mean: 0.003,
            uninformed_mean: 0.0005,
            deviation: 0.0015,
            seed: 0,
        }
    }
}

/// The outcome of one experiment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Experiment {
    /// What can be observed.
    pub returns: Returns,
    /// What cannot.
    pub truth: Truth,
}

impl ExperimentParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// Those of [`Population::validate`], and [`Error::Param`] if `episodes` is 0,
    /// `deviation` is not positive, or it or a mean is beyond 1e6.
    pub fn validate(&self) -> Result<(), Error> {
        self.population.validate()?;
        require(self.episodes > 0, "episodes", "at least 1", self.episodes)?;
        let check = |name, mean: f64| require(mean.abs() <= 1e6, name, "within 1e6 of 0", mean);
        check("informed_mean", self.informed_mean)?;
        check("uninformed_mean", self.uninformed_mean)?;
        let usable = self.deviation > 0.0 && self.deviation <= 1e6;
        require(usable, "deviation", "above 0 and at most 1e6", self.deviation)
    }

    /// Draws the agents' traits and plays every episode. With no `seeds` nothing
    /// leaks. O(episodes × (agents + arcs)) time and O(episodes × agents) memory.
    ///
    /// # Errors
    /// Those of [`Self::validate`], [`Error::UnknownAgent`] for a seed outside
    /// the network, and [`Error::Limit`] past [`MAX_CELLS`].
    pub fn run(&self, network: &Network, seeds: &[Agent]) -> Result<Experiment, Error> {
        self.run_with(network, seeds, unwatched)
    }

    /// [`Self::run`], reporting the cascades and then the agents finished.
    ///
    /// # Errors
    /// As [`Self::run`], and [`Error::Cancelled`].
    pub fn run_with(
        &self,
        network: &Network,
        seeds: &[Agent],
        watch: impl Watch,
    ) -> Result<Experiment, Error> {
        self.validate()?;
        let (agents, episodes) = (network.agents(), self.episodes);
        let cells = episodes.saturating_mul(2 * agents.max(1));
        require_within("returns (agents × 2 × episodes)", MAX_CELLS, cells)?;
        let traits = self.population.draw(network, &mut stream(self.seed, 0));

        let tells: Vec<f64> = traits.iter().map(|traits| traits.tells).collect();
        let model = CascadeModel::per_agent(network, &tells)?;
        let (mut simulator, mut rng) = (model.simulator(seeds)?, stream(self.seed, 1));
        let mut informed = Array2::from_elem((agents, episodes), false);
        let stage = Stage::new("running cascades", episodes, &watch);
        for mut episode in informed.columns_mut() {
            simulator.informed(&mut rng).iter().for_each(|agent| episode[agent.index()] = true);
            stage.advance(1)?;
        }

        let mut matrix = Array2::zeros((agents, 2 * episodes));
        let mut rng = stream(self.seed, 2);
        let stage = Stage::new("drawing trades", agents, &watch);
        for (agent, mut row) in matrix.rows_mut().into_iter().enumerate() {
            for (episode, cell) in row.iter_mut().enumerate() {
                let (chance, mean) = match informed.get((agent, episode)) {
                    Some(true) => (traits[agent].acts, self.informed_mean),
                    _ => (traits[agent].trades_uninformed, self.uninformed_mean),
                };
                if rng.random::<f64>() < chance {
                    *cell = mean + self.deviation * rng.sample::<f64, _>(StandardNormal);
                }
            }
            stage.advance(1)?;
        }
        let truth = Truth { traits, reachable: network.reachable(seeds)?, informed };
        Ok(Experiment { returns: Returns::new(matrix, episodes)?, truth })
    }
}

/// Draws `count` companies to start cascades from, with no repeat until all have had a turn.
///
/// In a network without boards, a company is one agent together with their
/// neighbours, named after that agent. O(agents + arcs + members drawn).
///
/// # Errors
/// [`Error::Param`] if nobody can tell anybody, and [`Error::Limit`] past a million companies.
pub fn seed_companies(network: &Network, count: usize, seed: u64) -> Result<Vec<Board>, Error> {
    require_within("companies", 1_000_000, count)?;
    let can_tell = |agent: &Agent| !network.neighbours(*agent).is_empty();
    let boards = network.boards();
    let mut choices: Vec<usize> = match boards {
        [] => (0..network.agents()).filter(|&row| can_tell(&Agent(row as u32))).collect(),
        _ => (0..boards.len()).filter(|&at| boards[at].members.iter().any(can_tell)).collect(),
    };
    require(!choices.is_empty(), "network", "one with at least 1 link", network.arc_count())?;
    choices.shuffle(&mut stream(seed, 3));
    let circle = |agent: Agent| {
        let mut members = [&[agent], network.neighbours(agent)].concat();
        members.sort_unstable();
        let name = network.name(agent).map_or_else(|| agent.0.to_string(), String::from);
        Board { name, members }
    };
    let company = |&at: &usize| boards.get(at).cloned().unwrap_or_else(|| circle(Agent(at as u32)));
    Ok(choices.iter().cycle().take(count).map(company).collect())
}
