//! Abnormal returns and their local volatility.

use std::ops::Range;

use jiff::civil::Date;

use super::benchmark::Index;
use super::prices::Prices;

/// Ordinary returns on either side of a day that give its volatility.
const NEIGHBOURS: usize = 40;
const LEAST_RETURNS: usize = 15;

/// A flat price would otherwise turn any tick into great news.
const LEAST_SIGMA: f64 = 0.001;

#[derive(Clone, Debug)]
pub(crate) struct Abnormal {
    /// `summed[d]` is the abnormal log return of all days before `d`.
    summed: Vec<f64>,
    /// The same for the raw log return.
    summed_raw: Vec<f64>,
    /// Daily volatility around each day; empty if there are too few returns.
    sigma: Vec<f64>,
}

impl Abnormal {
    /// Beta and volatility come from the days that `is_news` does not mark.
    pub fn new(prices: &Prices, days: &[Date], index: &Index, is_news: &[bool]) -> Self {
        let steps = prices.steps().filter(|&(from, to, _)| prices.unbroken(from, to));
        let steps: Vec<Step> = steps
            .map(|(from, to, own)| Step {
                day: to,
                length: to - from,
                own,
                market: index.level(days[to]) - index.level(days[from]),
                ordinary: !is_news[from + 1..=to].contains(&true),
            })
            .collect();
        let ordinary: Vec<&Step> = steps.iter().filter(|step| step.ordinary).collect();
        let beta = beta(&ordinary);

        let mut summed = vec![0.0; days.len() + 1];
        let mut summed_raw = summed.clone();
        for step in &steps {
            summed[step.day + 1] = step.abnormal(beta);
            summed_raw[step.day + 1] = step.own;
        }
        for day in 1..summed.len() {
            summed[day] += summed[day - 1];
            summed_raw[day] += summed_raw[day - 1];
        }
        Self { summed, summed_raw, sigma: local_sigma(&ordinary, beta, days.len()) }
    }

    pub fn sigma(&self, day: usize) -> Option<f64> {
        self.sigma.get(day).copied()
    }

    /// The abnormal log return over `days`, cut to the calendar.
    pub fn over(&self, days: Range<usize>) -> f64 {
        change(&self.summed, days)
    }

    /// The raw log return over `days`, cut to the calendar.
    pub fn raw_over(&self, days: Range<usize>) -> f64 {
        change(&self.summed_raw, days)
    }

    /// One day's abnormal return in sigmas; zero if unknown.
    pub fn z(&self, day: usize) -> f64 {
        self.sigma(day).map_or(0.0, |sigma| self.over(day..day + 1) / sigma)
    }
}

fn change(summed: &[f64], days: Range<usize>) -> f64 {
    let last = summed.len() - 1;
    summed[days.end.min(last)] - summed[days.start.min(last)]
}

/// The change from one priced day to the next.
struct Step {
    day: usize,
    length: usize,
    own: f64,
    market: f64,
    ordinary: bool,
}

impl Step {
    fn abnormal(&self, beta: f64) -> f64 {
        self.own - beta * self.market
    }
}

fn beta(steps: &[&Step]) -> f64 {
    let mean = steps.iter().map(|s| s.market).sum::<f64>() / steps.len() as f64;
    let variance: f64 = steps.iter().map(|s| (s.market - mean).powi(2)).sum();
    let covariance: f64 = steps.iter().map(|s| (s.market - mean) * s.own.clamp(-0.2, 0.2)).sum();
    if steps.len() >= LEAST_RETURNS && variance > 1e-12 { covariance / variance } else { 0.0 }
}

/// The mean absolute return, scaled to a normal deviation: unlike the root mean
/// square, it is not ruled by one unlisted piece of news.
fn local_sigma(steps: &[&Step], beta: f64, days: usize) -> Vec<f64> {
    if steps.len() < LEAST_RETURNS {
        return Vec::new();
    }
    let mut summed = vec![0.0];
    for (i, step) in steps.iter().enumerate() {
        summed.push(summed[i] + step.abnormal(beta).abs() / (step.length as f64).sqrt());
    }
    let mut nearest = 0;
    let around = |day: usize| {
        nearest += steps[nearest..].iter().take_while(|step| step.day < day).count();
        let (from, to) =
            (nearest.saturating_sub(NEIGHBOURS), steps.len().min(nearest + NEIGHBOURS));
        let mean = (summed[to] - summed[from]) / (to - from) as f64;
        (mean * std::f64::consts::FRAC_PI_2.sqrt()).max(LEAST_SIGMA)
    };
    (0..days).map(around).collect()
}
