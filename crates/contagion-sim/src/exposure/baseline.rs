//! How agents trade when there is nothing to know, as the quiet episodes show.

use ndarray::{ArrayView1, ArrayView2};
use statrs::function::erf::erfc;

use crate::Returns;
use crate::returns::trades;

/// Fewer trades than this say too little about the distribution of returns.
const MIN_TRADES: f64 = 30.0;
/// The prior share of agents whose skill is far from the others'. Without them, a
/// few good traders would be held to everyone's return and look informed.
const UNUSUAL_SHARE: f64 = 0.02;

#[derive(Clone, Copy, Default)]
struct Sample {
    count: f64,
    mean: f64,
    scatter: f64,
}

impl Sample {
    fn of(row: ArrayView1<f64>) -> Self {
        let count = trades(row) as f64;
        let mean = row.sum() / count.max(1.0);
        let scatter = row.iter().filter(|&&v| v != 0.0).map(|v| (v - mean).powi(2)).sum();
        Self { count, mean, scatter }
    }

    fn each(x: ArrayView2<f64>) -> Vec<Self> {
        x.rows().into_iter().map(Self::of).collect()
    }
}

/// The variance of a trade's return about its agent's mean, if there is enough to tell.
fn pooled_variance(samples: &[Sample]) -> Option<f64> {
    let freedom: f64 = samples.iter().map(|sample| (sample.count - 1.0).max(0.0)).sum();
    let variance = samples.iter().map(|sample| sample.scatter).sum::<f64>() / freedom;
    (freedom >= MIN_TRADES && variance > 0.0).then_some(variance)
}

pub(super) struct Baseline {
    /// Each agent's probability of trading.
    pub rates: Vec<f64>,
    /// Each agent's usual return, shrunk towards everyone's.
    pub means: Vec<f64>,
    /// The deviation of a return; `None` if it cannot be estimated.
    pub deviation: Option<f64>,
    /// For each agent, the one-sided p-value of doing better before announcements than usual.
    pub gain_p_values: Vec<f64>,
}

impl Baseline {
    pub fn fit(returns: &Returns) -> Self {
        let (quiet, before) = (Sample::each(returns.quiet()), Sample::each(returns.announcement()));
        let episodes = returns.quiet().ncols() as f64;
        let rates = quiet.iter().map(|sample| (sample.count + 0.5) / (episodes + 1.0)).collect();
        let Some(variance) = pooled_variance(&quiet).or_else(|| pooled_variance(&before)) else {
            let (means, gain_p_values) = (vec![0.0; quiet.len()], vec![1.0; quiet.len()]);
            return Self { rates, means, deviation: None, gain_p_values };
        };

        // Agents may differ in skill: a random-effects model, fitted by moments.
        let sum = |term: &dyn Fn(&Sample) -> f64| quiet.iter().map(term).sum::<f64>();
        let total = sum(&|sample| sample.count).max(1.0);
        let overall = sum(&|sample| sample.count * sample.mean) / total;
        let between = sum(&|sample| sample.count * (sample.mean - overall).powi(2));
        let by_chance = variance * (sum(&|sample| sample.count.min(1.0)) - 1.0).max(0.0);
        let skill = (between - by_chance).max(0.0) / total;

        // Without any quiet trade, the usual return is taken to be 0.
        let overall_doubt = if total > 1.0 { variance / total } else { 0.0 };
        let usual = |(quiet, before): (&Sample, &Sample)| {
            let own = before.scatter / (before.count - 1.0).max(1.0);
            let noise = variance.max(own) / before.count + overall_doubt;
            // The log weight, usual return and p-value if skill has this variance.
            let given = |prior: f64, skill: f64| {
                let trust = skill * quiet.count / (skill * quiet.count + variance);
                let fit = trust * quiet.count * (quiet.mean - overall).powi(2) / variance;
                let mean = overall + trust * (quiet.mean - overall);
                let z = (before.mean - mean) / (noise + (1.0 - trust) * skill).sqrt();
                let p_value = erfc(z / std::f64::consts::SQRT_2) / 2.0;
                (prior.ln() + (fit - (skill * quiet.count / variance).ln_1p()) / 2.0, mean, p_value)
            };
            let common = given(1.0 - UNUSUAL_SHARE, skill);
            let unusual = given(UNUSUAL_SHARE, skill + variance);
            let weight = (1.0 + (common.0 - unusual.0).exp()).recip();
            let mix = |common: f64, unusual: f64| common + weight * (unusual - common);
            (mix(common.1, unusual.1), mix(common.2, unusual.2).clamp(0.0, 1.0))
        };
        let (means, gain_p_values) = quiet.iter().zip(&before).map(usual).unzip();
        Self { rates, means, deviation: Some(variance.sqrt()), gain_p_values }
    }
}
