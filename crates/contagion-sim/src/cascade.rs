//! The independent cascade model.

use ndarray::Array1;
use petgraph::visit::{EdgeRef, GraphProp, IntoEdgeReferences, NodeIndexable};
use rand::{Rng, RngExt};
use rand_distr::Exp1;
use rayon::prelude::*;
use tipoff_core::{Stage, Watch, stream, unwatched};

use crate::error::{Error, require, require_agent, require_size, require_within};
use crate::network::Adjacency;
use crate::{Agent, MAX_AGENTS, Network};

/// The most runs of one [`CascadeModel::spread`].
pub const MAX_RUNS: usize = 1_000_000_000;
/// Runs that share a random stream.
const BATCH: usize = 64;
/// The hazard of a certain arc: more than any exponential draw.
const CERTAIN: f64 = 1e3;

/// A network whose arcs each pass information with some probability.
///
/// A newly informed agent has one try at each neighbour. Building a model
/// copies the arcs, in O(agents + arcs).
///
/// ```
/// use contagion_sim::{Agent, CascadeModel, petgraph::graph::DiGraph};
///
/// // 0 always tells 1, who never tells 0.
/// let graph = DiGraph::<(), f64>::from_edges([(0, 1, 1.0), (1, 0, 0.0)]);
/// let model = CascadeModel::from_graph(&graph, |edge| *edge.weight())?;
/// assert_eq!(model.spread(&[Agent(0)], 100, 0)?.mean(), 2.0);
/// assert_eq!(model.spread(&[Agent(1)], 100, 0)?.mean(), 1.0);
/// assert!(model.spread(&[Agent(2)], 100, 0).is_err());
/// # Ok::<(), contagion_sim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct CascadeModel {
    adjacency: Adjacency,
    hazards: Hazards,
}

/// -ln(1 - probability). Laid end to end, the tried arcs succeed at the points
/// of a Poisson process, so failures cost no random number.
#[derive(Clone, Debug, PartialEq)]
enum Hazards {
    Uniform(f64),
    BySender(Vec<f64>),
    ByArc(Vec<f64>),
}

fn hazard(probability: f64, of: impl FnOnce() -> String) -> Result<f64, Error> {
    match (0.0..=1.0).contains(&probability) {
        true => Ok((-(-probability).ln_1p()).min(CERTAIN)),
        false => Err(Error::Probability { of: of(), got: probability }),
    }
}

fn arc_hazard(from: Agent, to: Agent, probability: f64) -> Result<f64, Error> {
    hazard(probability, || format!("the edge from {} to {}", from.0, to.0))
}

impl CascadeModel {
    /// One probability for every arc.
    ///
    /// # Errors
    /// [`Error::Probability`] unless it is between 0 and 1.
    pub fn uniform(network: &Network, probability: f64) -> Result<Self, Error> {
        let hazards = Hazards::Uniform(hazard(probability, || "every edge".into())?);
        Ok(Self { adjacency: network.adjacency.clone(), hazards })
    }

    /// For each agent, the probability of telling any one neighbour.
    ///
    /// # Errors
    /// [`Error::Shape`] unless there is one an agent, and [`Error::Probability`].
    pub fn per_agent(network: &Network, probabilities: &[f64]) -> Result<Self, Error> {
        require_size("probabilities, one an agent", network.agents(), probabilities.len())?;
        let each = |(agent, &probability)| hazard(probability, || format!("agent {agent}"));
        let hazards = probabilities.iter().enumerate().map(each).collect::<Result<_, _>>()?;
        Ok(Self { adjacency: network.adjacency.clone(), hazards: Hazards::BySender(hazards) })
    }

    /// `probability(from, to)` for each arc, asked in the order of [`Network::arcs`].
    ///
    /// # Errors
    /// [`Error::Probability`], naming the arc.
    pub fn per_edge(
        network: &Network,
        mut probability: impl FnMut(Agent, Agent) -> f64,
    ) -> Result<Self, Error> {
        let each = |(from, to)| arc_hazard(from, to, probability(from, to));
        let hazards = network.arcs().map(each).collect::<Result<_, _>>()?;
        Ok(Self { adjacency: network.adjacency.clone(), hazards: Hazards::ByArc(hazards) })
    }

    /// From any petgraph graph, numbered as by [`Network::from_graph`], with a
    /// probability for each edge. An undirected edge has it both ways, and
    /// parallel edges are separate tries. O(agents + arcs log arcs).
    ///
    /// # Errors
    /// [`Error::Probability`], naming the edge, and those of [`Network::from_graph`].
    pub fn from_graph<G>(
        graph: G,
        mut probability: impl FnMut(G::EdgeRef) -> f64,
    ) -> Result<Self, Error>
    where
        G: IntoEdgeReferences + NodeIndexable + GraphProp,
    {
        require_within("agents", MAX_AGENTS, graph.node_bound())?;
        let mut arcs = Vec::new();
        for edge in graph.edge_references() {
            let ends = [edge.source(), edge.target()];
            let [from, to] = ends.map(|node| Agent(graph.to_index(node) as u32));
            let hazard = arc_hazard(from, to, probability(edge))?;
            arcs.push((from, to, hazard));
            arcs.extend((!graph.is_directed()).then_some((to, from, hazard)));
        }
        arcs.sort_by_key(|&(from, to, _)| (from, to));
        let ends = arcs.iter().map(|&(from, to, _)| (from, to));
        let adjacency = Adjacency::from_sorted(graph.node_bound(), ends)?;
        Ok(Self { adjacency, hazards: Hazards::ByArc(arcs.iter().map(|arc| arc.2).collect()) })
    }

    /// The number of agents.
    pub fn agents(&self) -> usize {
        self.adjacency.agents()
    }

    /// Prepares to run cascades from `seeds`, one after another. O(agents).
    ///
    /// # Errors
    /// [`Error::UnknownAgent`] for a seed outside the network.
    pub fn simulator(&self, seeds: &[Agent]) -> Result<Simulator<'_>, Error> {
        let mut is_informed = vec![false; self.agents()];
        let mut queue = Vec::new();
        for &seed in seeds {
            require_agent(seed.index(), self.agents())?;
            if !std::mem::replace(&mut is_informed[seed.index()], true) {
                queue.push(seed);
            }
        }
        let seeds = queue.len();
        // The spare place takes the write that a repeated telling discards.
        queue.resize(self.agents() + 1, Agent(0));
        Ok(Simulator { model: self, seeds, informed: seeds, queue, is_informed })
    }

    /// Runs many cascades in parallel and counts whom they inform.
    ///
    /// # Errors
    /// As [`Self::simulator`], and [`Error::Param`] unless `runs` is from 1 to [`MAX_RUNS`].
    pub fn spread(&self, seeds: &[Agent], runs: usize, seed: u64) -> Result<Spread, Error> {
        self.spread_with(seeds, runs, seed, unwatched)
    }

    /// [`Self::spread`], reporting the runs finished.
    ///
    /// # Errors
    /// As [`Self::spread`], and [`Error::Cancelled`].
    pub fn spread_with(
        &self,
        seeds: &[Agent],
        runs: usize,
        seed: u64,
        watch: impl Watch,
    ) -> Result<Spread, Error> {
        require((1..=MAX_RUNS).contains(&runs), "runs", "from 1 to 1000000000", runs)?;
        let stage = Stage::new("running cascades", runs, &watch);
        let workers = rayon::current_num_threads().min(runs.div_ceil(BATCH));
        let work = |worker: usize| {
            let mut simulator = self.simulator(seeds)?;
            let mut spread = Spread::empty(self.agents());
            for first in (worker * BATCH..runs).step_by(workers * BATCH) {
                let (mut rng, batch) = (stream(seed, first as u64), BATCH.min(runs - first));
                (0..batch).for_each(|_| spread.count(simulator.informed(&mut rng)));
                stage.advance(batch)?;
            }
            Ok(spread)
        };
        let parts = (0..workers).into_par_iter().map(work);
        parts.try_reduce_with(|a, b| Ok(a.merge(&b))).unwrap_or(Err(Error::Cancelled))
    }
}

/// How one agent came to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Informed {
    /// Who was informed.
    pub agent: Agent,
    /// In which round; the seeds know in round 0.
    pub round: u32,
    /// By whom; nobody for a seed. Of several tellers in one round, the one informed first.
    pub by: Option<Agent>,
}

/// Runs cascades from fixed seeds, reusing its memory.
///
/// A run costs O(informed agents + successful tries), and with probabilities
/// by edge O(arcs of the informed agents).
///
/// ```
/// use contagion_sim::{Agent, CascadeModel, Direction, Network, stream};
///
/// let path = Network::from_edges(3, [(0, 1), (1, 2)], Direction::Both)?;
/// let model = CascadeModel::uniform(&path, 1.0)?;
/// let last = model.simulator(&[Agent(0)])?.trace(&mut stream(0, 0))[2];
/// assert_eq!((last.agent, last.round, last.by), (Agent(2), 2, Some(Agent(1))));
/// # Ok::<(), contagion_sim::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Simulator<'a> {
    model: &'a CascadeModel,
    seeds: usize,
    informed: usize,
    queue: Vec<Agent>,
    is_informed: Vec<bool>,
}

impl Simulator<'_> {
    /// The agents that one cascade informs, seeds first and then as they learn.
    pub fn informed(&mut self, rng: &mut impl Rng) -> &[Agent] {
        self.run(rng, |_, _| {});
        &self.queue[..self.informed]
    }

    /// The cascade of [`Self::informed`], with when and by whom.
    pub fn trace(&mut self, rng: &mut impl Rng) -> Vec<Informed> {
        let seed = |&agent| Informed { agent, round: 0, by: None };
        let mut trace: Vec<Informed> = self.queue[..self.seeds].iter().map(seed).collect();
        self.run(rng, |teller, agent| {
            let teller = trace[teller];
            trace.push(Informed { agent, round: teller.round + 1, by: Some(teller.agent) });
        });
        trace
    }

    /// `learns` gets the teller's place in the queue, and the newly informed agent.
    fn run(&mut self, rng: &mut impl Rng, mut learns: impl FnMut(usize, Agent)) {
        let (queue, is_informed) = (&mut self.queue[..], &mut self.is_informed[..]);
        queue[self.seeds..self.informed].iter().for_each(|a| is_informed[a.index()] = false);
        let CascadeModel { adjacency, hazards } = self.model;
        let (mut place, mut informed) = (0, self.seeds);
        let mut gap: f64 = rng.sample(Exp1);
        while place < informed {
            let sender = queue[place];
            let span = adjacency.span(sender);
            let targets = &adjacency.targets[span.clone()];
            let tell = |target: Agent| {
                // Whether the target knew already is unpredictable, so nothing branches on it.
                let is_new = !std::mem::replace(&mut is_informed[target.index()], true);
                queue[informed] = target;
                informed += usize::from(is_new);
                if is_new {
                    learns(place, target);
                }
            };
            gap = match hazards {
                Hazards::Uniform(hazard) => leap(targets, *hazard, gap, rng, tell),
                Hazards::BySender(all) => leap(targets, all[sender.index()], gap, rng, tell),
                Hazards::ByArc(all) => walk(targets, &all[span], gap, rng, tell),
            };
            place += 1;
        }
        self.informed = informed;
    }
}

/// Tries arcs of one hazard, given the hazard left before the next success, and returns what is left.
#[inline]
fn leap(
    mut targets: &[Agent],
    hazard: f64,
    mut gap: f64,
    rng: &mut impl Rng,
    mut tell: impl FnMut(Agent),
) -> f64 {
    let arcs_per_unit = hazard.recip();
    loop {
        let total = hazard * f64::from(targets.len() as u32);
        if gap >= total {
            return gap - total;
        }
        let failures = ((gap * arcs_per_unit) as u32 as usize).min(targets.len() - 1);
        tell(targets[failures]);
        targets = &targets[failures + 1..];
        gap = rng.sample(Exp1);
    }
}

/// [`leap`] for arcs of different hazards.
#[inline]
fn walk(
    targets: &[Agent],
    hazards: &[f64],
    mut gap: f64,
    rng: &mut impl Rng,
    mut tell: impl FnMut(Agent),
) -> f64 {
    for (&target, hazard) in targets.iter().zip(hazards) {
        gap -= hazard;
        if gap < 0.0 {
            tell(target);
            gap = rng.sample(Exp1);
        }
    }
    gap
}

/// What many cascades from the same seeds reached. Sizes include the seeds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spread {
    runs: usize,
    times_informed: Vec<u32>,
    total: u64,
    total_of_squares: u128,
}

impl Spread {
    fn empty(agents: usize) -> Self {
        Self { runs: 0, times_informed: vec![0; agents], total: 0, total_of_squares: 0 }
    }

    fn count(&mut self, informed: &[Agent]) {
        informed.iter().for_each(|agent| self.times_informed[agent.index()] += 1);
        self.runs += 1;
        self.total += informed.len() as u64;
        self.total_of_squares += (informed.len() as u128).pow(2);
    }

    fn merge(mut self, other: &Self) -> Self {
        self.times_informed.iter_mut().zip(&other.times_informed).for_each(|(a, b)| *a += b);
        self.runs += other.runs;
        self.total += other.total;
        self.total_of_squares += other.total_of_squares;
        self
    }

    /// The mean size of a cascade.
    pub fn mean(&self) -> f64 {
        self.total as f64 / self.runs as f64
    }

    /// The standard error of [`Self::mean`]; NaN after one run.
    pub fn standard_error(&self) -> f64 {
        let runs = self.runs as f64;
        let scatter = self.runs as u128 * self.total_of_squares - u128::from(self.total).pow(2);
        (scatter as f64 / (runs - 1.0)).sqrt() / runs
    }

    /// For each agent, the share of the runs that informed it.
    pub fn probabilities(&self) -> Array1<f64> {
        self.times_informed.iter().map(|&times| f64::from(times) / self.runs as f64).collect()
    }
}
