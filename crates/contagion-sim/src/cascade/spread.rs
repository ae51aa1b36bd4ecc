use ndarray::Array1;

use crate::Agent;

/// What many cascades from the same seeds reached. Sizes include the seeds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spread {
    runs: usize,
    times_informed: Vec<u32>,
    total: u64,
    total_of_squares: u128,
}

impl Spread {
    pub(super) fn empty(agents: usize) -> Self {
        Self { runs: 0, times_informed: vec![0; agents], total: 0, total_of_squares: 0 }
    }

    pub(super) fn count(&mut self, informed: &[Agent]) {
        informed.iter().for_each(|agent| self.times_informed[agent.index()] += 1);
        self.runs += 1;
        self.total += informed.len() as u64;
        self.total_of_squares += (informed.len() as u128).pow(2);
    }

    pub(super) fn merge(mut self, other: &Self) -> Self {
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
