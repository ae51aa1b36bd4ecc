//! The unknown probabilities, and their fit by expectation-maximisation.

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use tipoff_core::{Cancelled, Stage};

use super::Stop;
use super::baseline::Baseline;
use super::beliefs::{Block, Trades};
use super::circles::Circles;
use super::lanes::{LANES, Lanes};
use super::level::{self, PRIOR_HAZARD};
use super::telling::Telling;

/// Blocks are summed in this many fixed parts, so that threads cannot change the rounding.
const PARTS: usize = 16;
/// Bounds the log of what one return can prove, as real returns have heavy tails.
const MAX_LOG_SURPRISE: f64 = 6.0;

/// The messages need a few rounds to follow a change in the mean hazard.
const ROUNDS_PER_LEVEL: usize = 3;

pub(super) struct Model {
    /// By agent: the probability of trading when uninformed,
    pub rates: Vec<f64>,
    /// of trading when informed,
    pub acts: Vec<f64>,
    /// and of knowing without being told.
    pub source: Vec<f64>,
    /// What an informed trade gains, in deviations.
    pub gain: f64,
    pub telling: Telling,
}

/// Expected numbers of episodes.
#[derive(Clone)]
pub(super) struct Counts {
    pub agents: Vec<AgentCounts>,
    pub seats: Vec<SeatCounts>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct AgentCounts {
    pub informed: f64,
    pub acted: f64,
    /// Summed over informed trades.
    pub gain: f64,
    /// Knew, and no circle told them.
    pub source: f64,
    pub uninformed: f64,
}

/// Of the episodes in which the member knew and nobody else lit the circle.
#[derive(Clone, Copy, Default)]
pub(super) struct SeatCounts {
    pub lit: f64,
    pub failed: f64,
}

impl Counts {
    fn new(circles: &Circles) -> Self {
        Self {
            agents: vec![AgentCounts::default(); circles.seats_of.len()],
            seats: vec![SeatCounts::default(); circles.seats.len()],
        }
    }

    fn add(&mut self, other: &Self) {
        for (sum, part) in self.agents.iter_mut().zip(&other.agents) {
            sum.informed += part.informed;
            sum.acted += part.acted;
            sum.gain += part.gain;
            sum.source += part.source;
            sum.uninformed += part.uninformed;
        }
        for (sum, part) in self.seats.iter_mut().zip(&other.seats) {
            sum.lit += part.lit;
            sum.failed += part.failed;
        }
    }
}

pub(super) struct Fit {
    pub model: Model,
    /// By agent and episode: the probability of being informed, given the others' trades.
    pub exposure: Array2<f64>,
    /// By agent and episode: [`Trades::surprise`].
    pub surprise: Array2<f64>,
    /// The doubt about the logarithm of the mean hazard.
    pub level_error: f64,
    pub iterations: usize,
    pub stop: Stop,
}

pub(super) fn fit(
    circles: &Circles,
    baseline: &Baseline,
    returns: ArrayView2<f64>,
    (max_iterations, tolerance): (usize, f64),
    stage: &Stage,
) -> Result<Fit, Cancelled> {
    let block = |x: ArrayView2<f64>| Block::new(x.ncols(), trades(x, baseline), circles);
    let mut blocks: Vec<Block> = returns.axis_chunks_iter(Axis(1), LANES).map(block).collect();
    let mut model = Model::first(circles, baseline);
    let (mut iterations, mut stop, mut priced_gain) = (0, Stop::MaxIterations, 0.0);
    let mut level_error = 1.0;
    while iterations < max_iterations && stop == Stop::MaxIterations {
        if (model.gain - priced_gain).abs() > 0.01 {
            priced_gain = model.gain;
            blocks.par_iter_mut().for_each(|block| price(&mut block.trades, priced_gain));
        }
        let part_size = blocks.len().div_ceil(PARTS);
        let sweep = |part: &mut [Block]| {
            let (mut counts, mut outward) = (Counts::new(circles), Vec::new());
            part.iter_mut().for_each(|b| b.sweep(circles, &model, &mut outward, &mut counts));
            counts
        };
        let mut counts = Counts::new(circles);
        let parts: Vec<Counts> = blocks.par_chunks_mut(part_size).map(sweep).collect();
        parts.iter().for_each(|part| counts.add(part));
        let change = model.update(circles, &counts);
        iterations += 1;
        if iterations > ROUNDS_PER_LEVEL && iterations % ROUNDS_PER_LEVEL == 0 {
            let step = level::step(&blocks, circles, &model);
            level_error = step.standard_error.hypot(step.change);
            if change < tolerance && step.change.abs() < step.standard_error {
                stop = Stop::Converged;
            } else if iterations < max_iterations {
                model.telling.rescale(circles, step.change.exp());
            }
        }
        stage.advance(1)?;
    }

    let (mut exposure, mut surprise) = (Array2::zeros(returns.dim()), Array2::zeros(returns.dim()));
    for (number, block) in blocks.iter().enumerate() {
        for agent in 0..returns.nrows() {
            let chances = block.exposure(circles, &model, agent);
            for (lane, episode) in (number * LANES..returns.ncols()).take(LANES).enumerate() {
                exposure[[agent, episode]] = chances.0[lane];
                surprise[[agent, episode]] = block.trades[agent].surprise.0[lane];
            }
        }
    }
    Ok(Fit { model, exposure, surprise, level_error, iterations, stop })
}

fn trades(returns: ArrayView2<f64>, baseline: &Baseline) -> Vec<Trades> {
    let each = |agent: usize| {
        let (mut traded, mut gain) = (Lanes::ZERO, Lanes::ZERO);
        for (lane, &value) in returns.row(agent).iter().enumerate().filter(|cell| *cell.1 != 0.0) {
            let excess = value - baseline.means[agent];
            traded.0[lane] = 1.0;
            gain.0[lane] = baseline.deviation.map_or(0.0, |sd| (excess / sd).clamp(-10.0, 10.0));
        }
        Trades { traded, gain, surprise: traded }
    };
    (0..returns.nrows()).map(each).collect()
}

/// Weighs each return, if informed trades are normal with their mean raised by `shift`.
fn price(trades: &mut [Trades], shift: f64) {
    for Trades { traded, gain, surprise } in trades {
        for lane in (0..LANES).filter(|&lane| traded.0[lane] != 0.0) {
            let log = shift * (gain.0[lane] - shift / 2.0);
            surprise.0[lane] = log.clamp(-MAX_LOG_SURPRISE, MAX_LOG_SURPRISE).exp();
        }
    }
}

impl Model {
    fn first(circles: &Circles, baseline: &Baseline) -> Self {
        let agents = baseline.rates.len();
        Self {
            rates: baseline.rates.clone(),
            acts: vec![0.5; agents],
            source: vec![0.01; agents],
            gain: 0.0,
            telling: Telling::new(circles, PRIOR_HAZARD),
        }
    }

    /// One step. Returns the typical change in `acts`, in its standard errors.
    fn update(&mut self, circles: &Circles, counts: &Counts) -> f64 {
        let (mut change, mut exposed, mut acted, mut gain) = (0.0, 1.0, 1.0, 0.0);
        for (agent, tally) in counts.agents.iter().enumerate() {
            let acts = (tally.acted + 1.0) / (tally.informed + 2.0);
            change += 4.0 * tally.informed * (acts - self.acts[agent]).powi(2);
            self.acts[agent] = acts;
            let source = tally.source / (tally.source + tally.uninformed + 1.0);
            self.source[agent] = source.clamp(1e-5, 0.999);
            exposed += tally.informed / (tally.informed + 1.0);
            // The seldom informed count for little, as their few cases may be noise.
            acted += tally.informed * tally.acted;
            gain += tally.informed * tally.gain;
        }
        self.gain = gain / acted;
        self.telling.update(circles, &counts.seats);
        (change / exposed).sqrt()
    }
}
