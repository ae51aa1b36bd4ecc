//! The Monte Carlo study of Goel, Hansen and Kanniainen (appendix A): detectors
//! compared on simulated cascades whose truth is known.
//!
//! ```
//! use tipoff::montecarlo::{Detector, Method, MonteCarloParams};
//! use tipoff::sim::{ExperimentParams, NetworkParams};
//!
//! let network = NetworkParams::default().agents(300).isolated(20).generate()?;
//! let busiest = Detector::new("busiest", |_network, returns| {
//!     let wins = returns.f1();
//!     Ok((0..wins.len()).filter(|&row| wins[row] > 60.0).collect())
//! });
//! let study = MonteCarloParams::default()
//!     .experiment(ExperimentParams::default().episodes(100))
//!     .companies(2)
//!     .methods(vec![Method::Ceiling])
//!     .run_detectors(&network, &[busiest], tipoff::unwatched)?;
//!
//! let f1 = |method| study.result(method, 0.0005).and_then(|row| row.f1.mean);
//! assert!(f1("busiest") < f1("ceiling"));
//! # Ok::<(), tipoff::Error>(())
//! ```

mod methods;
mod result;

use contagion_sim::{Board, ExperimentParams, ExposureParams, Network, seed_companies};
use methods::{Contest, Shared};
pub use methods::{Detector, DetectorError, Method};
use rand::RngExt;
use rayon::prelude::*;
#[cfg(feature = "io")]
pub use result::FILES;
pub use result::{Figure, MethodResult, MonteCarlo, NetworkShape, Run};
use serde::{Deserialize, Serialize};
use tda_mapper::SelectionParams;
use tipoff_core::{Stage, Watch, stream, unwatched};

use crate::error::{Error, require};
use crate::rivals::{RivalParams, require_rows};

/// Experiments run side by side while their returns have at most this many cells together.
const CELLS_IN_FLIGHT: usize = 16_000_000;

/// Settings of the study. The defaults are the paper's where it gives any.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MonteCarloParams {
    /// Each experiment, but for its `uninformed_mean`, which is the panel's mu,
    /// and its `seed`, which is drawn from this one and the study's.
    pub experiment: ExperimentParams,
    /// The mean uninformed return of each panel. Default 0.0005 and 0.0015.
    pub mus: Vec<f64>,
    /// Seed companies, drawn at random. Each gets a fresh population, which its panels share. Default 20.
    pub companies: usize,
    /// Experiments, at the first mu, in which nothing leaks; no more than
    /// `companies` are run. Default 5.
    pub no_leak_runs: usize,
    /// Drops the links outside the largest component, as the paper does. Default `true`.
    pub largest_component: bool,
    /// Default [`Method::all`].
    pub methods: Vec<Method>,
    /// Algorithm 1.
    pub selection: SelectionParams,
    /// Its rivals.
    pub rivals: RivalParams,
    /// The exposure detector.
    pub exposure: ExposureParams,
    /// Default 0.
    pub seed: u64,
}

tipoff_core::setters!(MonteCarloParams {
    experiment: ExperimentParams,
    mus: Vec<f64>,
    companies: usize,
    no_leak_runs: usize,
    largest_component: bool,
    methods: Vec<Method>,
    selection: SelectionParams,
    rivals: RivalParams,
    exposure: ExposureParams,
    seed: u64,
});

impl Default for MonteCarloParams {
    fn default() -> Self {
        Self {
            experiment: ExperimentParams::default(),
            mus: vec![0.0005, 0.0015],
            companies: 20,
            no_leak_runs: 5,
            largest_component: true,
            methods: Method::all(),
            selection: SelectionParams::default(),
            rivals: RivalParams::default(),
            exposure: ExposureParams::default(),
            seed: 0,
        }
    }
}

/// One experiment to run; without a company nothing leaks.
struct Job<'a> {
    replicate: usize,
    company: Option<&'a Board>,
    mu: f64,
}

impl MonteCarloParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] if there is no company or mu, or a mu is repeated; and the libraries'
    /// errors for their settings.
    pub fn validate(&self) -> Result<(), Error> {
        require_distinct("mus", &self.mus)?;
        require(self.companies > 0, "companies", "at least 1", 0)?;
        self.mus
            .iter()
            .try_for_each(|&mu| self.experiment.clone().uninformed_mean(mu).validate())?;
        self.selection.validate()?;
        self.exposure.validate()?;
        self.rivals.validate()
    }

    /// Runs the study: companies × panels experiments, each costing up to
    /// O(agents² × episodes) with the rivals and O(arcs × episodes) without.
    ///
    /// # Errors
    /// Those of [`Self::validate`]; [`Error::Param`] if there is no method, a method's name is
    /// repeated, or a rival gets more than [`MAX_ROWS`](crate::rivals::MAX_ROWS) agents; and the
    /// libraries' errors for their limits.
    pub fn run(&self, network: &Network) -> Result<MonteCarlo, Error> {
        self.run_with(network, unwatched)
    }

    /// [`Self::run`], reporting the experiments finished.
    ///
    /// # Errors
    /// As [`Self::run`], and [`Error::Cancelled`].
    pub fn run_with(&self, network: &Network, watch: impl Watch) -> Result<MonteCarlo, Error> {
        self.run_detectors(network, &[], watch)
    }

    /// [`Self::run_with`], with detectors of your own after the built-in methods.
    ///
    /// # Errors
    /// As [`Self::run_with`]; [`Error::Detector`] if one fails or names a row that does not exist.
    pub fn run_detectors(
        &self,
        network: &Network,
        detectors: &[Detector],
        watch: impl Watch,
    ) -> Result<MonteCarlo, Error> {
        let built_in = self.methods.iter().map(Method::to_string);
        let names: Vec<_> = built_in.chain(detectors.iter().map(|d| d.name.clone())).collect();
        self.validate()?;
        require_distinct("methods", &names)?;
        if self.methods.iter().any(|method| matches!(method, Method::Rival(..))) {
            require_rows(network.agents())?;
        }
        let trimmed = self.largest_component.then(|| network.largest_component());
        let network = trimmed.as_ref().unwrap_or(network);
        let companies = seed_companies(network, self.companies, self.seed)?;

        let panels = self.mus.iter().map(|&mu| (mu, true));
        let panels = panels.chain([(self.mus[0], false)]);
        let jobs = panels.flat_map(|(mu, leaks)| {
            let companies = companies.iter().map(move |company| leaks.then_some(company));
            companies.enumerate().map(move |(replicate, company)| Job { replicate, company, mu })
        });
        let is_wanted = |job: &Job| job.company.is_some() || job.replicate < self.no_leak_runs;
        let jobs: Vec<Job> = jobs.filter(is_wanted).collect();
        let stage = Stage::new("running experiments", jobs.len(), &watch);
        let cells = self.experiment.episodes.saturating_mul(2 * network.agents());
        let mut runs = Vec::new();
        for batch in jobs.chunks((CELLS_IN_FLIGHT / cells).max(1)) {
            let play = |job| self.play(job, network, detectors, &names, &stage);
            runs.extend(batch.par_iter().map(play).collect::<Result<Vec<_>, _>>()?);
        }
        Ok(MonteCarlo::new(self, network, runs))
    }

    fn play(
        &self,
        job: &Job,
        network: &Network,
        detectors: &[Detector],
        names: &[String],
        stage: &Stage,
    ) -> Result<Vec<Run>, Error> {
        let seed = stream(self.seed, (1 << 32) + job.replicate as u64).random::<u64>();
        let seed = seed ^ self.experiment.seed;
        let seeds = job.company.map_or(&[][..], |company| &company.members);
        let params = self.experiment.clone().uninformed_mean(job.mu).seed(seed);
        let watch = &stage.polling();
        let experiment = &params.run_with(network, seeds, watch)?;

        let mut contest =
            Contest { params: self, network, experiment, seed, watch, shared: Shared::default() };
        let built_in = self.methods.iter().map(|&method| contest.select(method));
        let picks =
            built_in.chain(detectors.iter().map(|d| d.select(network, &experiment.returns)));
        let reach = experiment.truth.mean_reach();
        let run = |(named, method): (Result<Vec<usize>, Error>, &String)| {
            let stray = |cause| Error::Detector { name: method.clone(), cause: Box::new(cause) };
            Ok(Run {
                counts: experiment.truth.score(&named?).map_err(stray)?,
                method: method.clone(),
                mu: job.mu,
                company: job.company.map(|company| company.name.clone()),
                reach,
            })
        };
        let runs = picks.zip(names).map(run).collect::<Result<_, Error>>()?;
        stage.advance(1)?;
        Ok(runs)
    }
}

fn require_distinct<T: PartialEq + std::fmt::Debug>(
    name: &'static str,
    list: &[T],
) -> Result<(), Error> {
    let repeats = (0..list.len()).any(|at| list[..at].contains(&list[at]));
    require(!list.is_empty() && !repeats, name, "a list of at least one, with none repeated", list)
}
