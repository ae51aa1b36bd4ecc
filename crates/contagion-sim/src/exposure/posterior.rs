//! Each agent's probability of acting, with the doubt about their exposure summed out.
//!
//! Trades fix only the product of the two, so each agent is judged under
//! several hypotheses: that the news pressed on them less or more than the model
//! says, and that they are a source, who always knows.

use ndarray::ArrayView1;

/// The probability of acting is resolved into this many equal cells,
const CELLS: usize = 100;
/// and its distribution over the population into this many steps.
const STEPS: usize = 20;
/// How much harder the news may have pressed, in deviations of its logarithm, with normal weights.
const SHIFTS: [(f64, f64); 5] = [(-2.2, 0.04), (-1.1, 0.24), (0.0, 0.44), (1.1, 0.24), (2.2, 0.04)];
/// The shift under which a named agent must still be near the threshold.
const CAUTIOUS: usize = 3;
/// The shifts, and being a source.
const HYPOTHESES: usize = SHIFTS.len() + 1;
/// So many factors of at least 1 / (2 × CELLS) cannot underflow.
const FACTORS_PER_LOG: usize = 128;

type Grid = [f64; CELLS];

fn middle(cell: usize) -> f64 {
    (cell as f64 + 0.5) / CELLS as f64
}

/// One agent's announcement episodes.
pub(super) struct Record<'a> {
    pub exposure: ArrayView1<'a, f64>,
    /// 0 without a trade.
    pub surprise: ArrayView1<'a, f64>,
    pub rate: f64,
    /// How many others can tell the agent, and their mean hazard.
    pub tellers: usize,
    pub mean_hazard: f64,
    /// The standard error of its logarithm.
    pub level_error: f64,
    /// The prior probability of being a source.
    pub source_prior: f64,
}

pub(super) struct Hypothesis {
    /// The power to which the chance of escaping the news is raised; infinite for a source.
    pressure: f64,
    /// Its prior times the likelihood of each cell, on a scale common to the agent.
    weights: Grid,
}

impl Record<'_> {
    /// The chance of exposure in a typical episode that informs the agent.
    fn typical(&self) -> f64 {
        (self.exposure.dot(&self.exposure) / self.exposure.sum()).min(1.0 - 1e-12)
    }

    /// For each episode: the chance of exposure, and whether and how surprisingly the agent traded.
    fn episodes(&self, pressure: f64) -> impl Iterator<Item = (f64, f64)> {
        let harder = move |chance: f64| 1.0 - (1.0 - chance).powf(pressure);
        // Below the typical exposure, the doubt is whether the news was near at
        // all, and pressure changes only its last step.
        let typical = self.typical();
        let (factor, slope) = (harder(typical) / typical, (1.0 - typical).powf(pressure - 1.0));
        let press = move |chance: f64| match chance {
            _ if pressure == f64::INFINITY => 1.0,
            _ if chance <= typical => chance * factor,
            _ => 1.0 - (1.0 - chance) * slope,
        };
        self.exposure.iter().zip(self.surprise).map(move |(&c, &surprise)| (press(c), surprise))
    }

    pub fn hypotheses(&self) -> Hypotheses {
        let source = self.source_prior.clamp(1e-4, 0.5);
        // The sum of n exponential hazards has a relative deviation of 1 / sqrt(n).
        let informed_tellers = -(-self.typical()).ln_1p() / self.mean_hazard;
        let doubt = informed_tellers.min(self.tellers as f64).max(1.0).sqrt().recip();
        // An error in the level is everybody's and does not average out, so it is taken on the safe side.
        let pressure =
            |shift: f64| (self.level_error + shift * doubt.hypot(self.level_error)).exp();
        let mut all: Hypotheses = std::array::from_fn(|number| {
            let (pressure, prior) = match SHIFTS.get(number) {
                Some((shift, weight)) => (pressure(*shift), weight * (1.0 - source)),
                None => (f64::INFINITY, source),
            };
            Hypothesis {
                pressure,
                weights: self.log_likelihood(pressure).map(|log| log + prior.ln()),
            }
        });
        let peak = all.iter().flat_map(|one| one.weights).fold(f64::MIN, f64::max);
        all.iter_mut().for_each(|one| one.weights = one.weights.map(|log| (log - peak).exp()));
        all
    }

    /// Each episode's likelihood is linear in the probability of acting.
    fn log_likelihood(&self, pressure: f64) -> Grid {
        let middles: Grid = std::array::from_fn(middle);
        let (mut logs, mut product, mut factors) = ([0.0; CELLS], [1.0; CELLS], 0);
        let (mut log_scale, mut scale) = (0.0, 1.0_f64);
        for (chance, surprise) in self.episodes(pressure) {
            let traded = surprise > 0.0;
            let informed =
                chance * if traded { surprise / self.rate } else { 1.0 / (1.0 - self.rate) };
            let total = informed + 1.0 - chance;
            let share = informed / total;
            let (base, slope) = if traded { (1.0 - share, share) } else { (1.0, -share) };
            product.iter_mut().zip(&middles).for_each(|(product, p)| *product *= base + slope * p);
            scale *= total;
            if !(1e-200..1e200).contains(&scale) {
                (log_scale, scale) = (log_scale + scale.ln(), 1.0);
            }
            factors += 1;
            if factors % FACTORS_PER_LOG == 0 {
                logs.iter_mut().zip(product).for_each(|(log, product)| *log += product.ln());
                product = [1.0; CELLS];
            }
        }
        log_scale += scale.ln();
        std::array::from_fn(|cell| logs[cell] + product[cell].ln() + log_scale)
    }

    /// The mean and variance of the number of episodes in which the agent was informed.
    fn times_informed(&self, pressure: f64, acts: f64) -> (f64, f64) {
        self.episodes(pressure).fold((0.0, 0.0), |(mean, variance), (chance, surprise)| {
            let evidence = match surprise > 0.0 {
                true => surprise * acts / self.rate,
                false => (1.0 - acts) / (1.0 - self.rate),
            };
            let informed = chance * evidence / (chance * evidence + 1.0 - chance);
            (mean + informed, variance + informed * (1.0 - informed))
        })
    }

    /// The mean and deviation of that number over all hypotheses.
    pub fn reach(&self, hypotheses: &Hypotheses, prior: &Prior) -> (f64, f64) {
        let joint = hypotheses.each_ref().map(|one| prior.weigh(&one.weights));
        let total: f64 = joint.as_flattened().iter().sum();
        let (mut first, mut second) = (0.0, 0.0);
        for (hypothesis, weights) in hypotheses.iter().zip(joint) {
            let share = weights.iter().sum::<f64>() / total;
            if share > 1e-9 {
                let acts = Distribution::new(weights).mean();
                let (mean, variance) = self.times_informed(hypothesis.pressure, acts);
                first += share * mean;
                second += share * (variance + mean * mean);
            }
        }
        (first, (second - first * first).max(0.0).sqrt())
    }
}

pub(super) type Hypotheses = [Hypothesis; HYPOTHESES];

fn marginal(hypotheses: &Hypotheses) -> Grid {
    std::array::from_fn(|cell| hypotheses.iter().map(|one| one.weights[cell]).sum())
}

/// How the probability of acting is distributed over all agents: a histogram.
pub(super) struct Prior([f64; STEPS]);

impl Prior {
    /// The histogram under which the agents' records are likeliest, with one agent added to each step.
    pub fn fit(agents: &[Hypotheses]) -> Self {
        let by_step = |hypotheses: &Hypotheses| -> [f64; STEPS] {
            let cells = marginal(hypotheses);
            std::array::from_fn(|step| cells[step * CELLS / STEPS..][..CELLS / STEPS].iter().sum())
        };
        let likelihoods: Vec<_> = agents.iter().map(by_step).collect();
        let mut shares = [1.0; STEPS];
        for _ in 0..200 {
            let mut counts = [1.0; STEPS];
            for likelihood in &likelihoods {
                let joint: [f64; STEPS] =
                    std::array::from_fn(|step| likelihood[step] * shares[step]);
                let scale = joint.iter().sum::<f64>().recip();
                counts.iter_mut().zip(joint).for_each(|(count, joint)| *count += joint * scale);
            }
            shares = counts;
        }
        Self(shares)
    }

    fn weigh(&self, likelihood: &Grid) -> Grid {
        std::array::from_fn(|cell| likelihood[cell] * self.0[cell * STEPS / CELLS])
    }

    /// The median probability of acting if the news pressed harder than it seems to
    /// have. A flat prior is tried too, so that nobody is named for what others do.
    pub fn cautious_median(&self, hypotheses: &Hypotheses) -> f64 {
        let pressed = hypotheses[CAUTIOUS].weights;
        // The trades may rule that out altogether.
        let own = if pressed.iter().sum::<f64>() > 0.0 { pressed } else { marginal(hypotheses) };
        let median = |weights| Distribution::new(weights).quantile(0.5);
        median(self.weigh(&own)).min(median(own))
    }

    pub fn posterior(&self, hypotheses: &Hypotheses) -> Distribution {
        Distribution::new(self.weigh(&marginal(hypotheses)))
    }
}

/// A distribution on 0 to 1 that is uniform within each cell.
pub(super) struct Distribution(Grid);

impl Distribution {
    fn new(weights: Grid) -> Self {
        let total: f64 = weights.iter().sum();
        Self(weights.map(|weight| weight / total))
    }

    pub fn mean(&self) -> f64 {
        self.0.iter().enumerate().map(|(cell, mass)| mass * middle(cell)).sum()
    }

    pub fn above(&self, threshold: f64) -> f64 {
        let part = |cell: usize| ((cell + 1) as f64 - threshold * CELLS as f64).clamp(0.0, 1.0);
        self.0.iter().enumerate().map(|(cell, mass)| mass * part(cell)).sum::<f64>().min(1.0)
    }

    pub fn quantile(&self, mut share: f64) -> f64 {
        for (cell, &mass) in self.0.iter().enumerate() {
            if share < mass {
                return (cell as f64 + share / mass) / CELLS as f64;
            }
            share -= mass;
        }
        1.0
    }
}
