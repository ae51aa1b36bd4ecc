use std::cell::OnceCell;

use contagion_sim::{Average, Experiment, Exposure, Network, Returns};
use ndarray::{Array1, Axis, stack};
use serde::{Deserialize, Serialize};
use tabular_ml::anomaly::Lof;
use tda_mapper::{KMeansParams, Lens, Target};
use tipoff_core::Watch;

use super::MonteCarloParams;
use crate::Error;
use crate::rivals::{Features, Rival};

/// Agents whose probability of acting is less certain than this are left out of the exposure lens.
const MAX_LENS_WIDTH: f64 = 0.3;

/// A built-in method of the study.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[non_exhaustive]
pub enum Method {
    /// Algorithm 1 with F1 and this reading of F2: `mapper` or `mapper_episodes`.
    Mapper(Average),
    /// A rival, and the reading of F2 if it clusters: as `ward` or `ward_episodes`.
    Rival(Rival, Average),
    /// Algorithm 1 with the inferred probability of acting as its one lens: `mapper_exposure`.
    MapperExposure,
    /// The exposure detector: `exposure`.
    Exposure,
    /// No detector, but the reachable agents whose true probability of acting
    /// is above the top of the neutral range: `ceiling`.
    Ceiling,
}

impl Method {
    /// Every method, the paper's nine first.
    pub fn all() -> Vec<Self> {
        let under = |average| {
            let differs =
                move |rival: &Rival| average == Average::OverTrades || rival.clustering().is_some();
            let rivals = Rival::ALL.into_iter().filter(differs);
            std::iter::once(Self::Mapper(average))
                .chain(rivals.map(move |r| Self::Rival(r, average)))
        };
        let ours = [Self::MapperExposure, Self::Exposure, Self::Ceiling];
        under(Average::OverTrades).chain(under(Average::OverEpisodes)).chain(ours).collect()
    }
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Mapper(Average::OverTrades) => f.write_str("mapper"),
            Self::Mapper(Average::OverEpisodes) => f.write_str("mapper_episodes"),
            Self::Rival(rival, Average::OverEpisodes) if rival.clustering().is_some() => {
                write!(f, "{}_episodes", rival.name())
            }
            Self::Rival(rival, _) => f.write_str(rival.name()),
            Self::MapperExposure => f.write_str("mapper_exposure"),
            Self::Exposure => f.write_str("exposure"),
            Self::Ceiling => f.write_str("ceiling"),
        }
    }
}

impl From<Method> for String {
    fn from(method: Method) -> Self {
        method.to_string()
    }
}

impl TryFrom<String> for Method {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        let known = Self::all().into_iter().find(|method| method.to_string() == name);
        known.ok_or(Error::Param { name: "method", need: "a built-in one", got: name })
    }
}

/// Why a [`Detector`] failed.
pub type DetectorError = Box<dyn std::error::Error + Send + Sync>;

type Detect<'a> = dyn Fn(&Network, &Returns) -> Result<Vec<usize>, DetectorError> + Sync + 'a;

/// A method of your own. It sees the network and the returns, never the truth.
pub struct Detector<'a> {
    pub(super) name: String,
    detect: Box<Detect<'a>>,
}

impl<'a> Detector<'a> {
    /// `detect` returns the rows that it names, in any order.
    pub fn new(
        name: impl Into<String>,
        detect: impl Fn(&Network, &Returns) -> Result<Vec<usize>, DetectorError> + Sync + 'a,
    ) -> Self {
        Self { name: name.into(), detect: Box::new(detect) }
    }

    pub(super) fn select(&self, network: &Network, returns: &Returns) -> Result<Vec<usize>, Error> {
        let failed = |cause| Error::Detector { name: self.name.clone(), cause };
        (self.detect)(network, returns).map_err(failed)
    }
}

impl std::fmt::Debug for Detector<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Detector").field("name", &self.name).finish_non_exhaustive()
    }
}

/// One experiment, as the methods take turns on it.
pub(super) struct Contest<'a> {
    pub params: &'a MonteCarloParams,
    pub network: &'a Network,
    pub experiment: &'a Experiment,
    pub seed: u64,
    pub watch: &'a dyn Watch,
    pub shared: Shared,
}

/// What several methods need, computed when first asked for.
#[derive(Default)]
pub(super) struct Shared {
    exposure: Option<Exposure>,
    lof: OnceCell<Lof>,
    /// F1 and F2, for each reading of F2.
    lenses: [OnceCell<[Array1<f64>; 2]>; 2],
}

impl Contest<'_> {
    pub fn select(&mut self, method: Method) -> Result<Vec<usize>, Error> {
        let returns = &self.experiment.returns;
        match method {
            Method::Mapper(average) => self.algorithm_1(self.lenses(average)),
            Method::Rival(rival, average) => {
                let [f1, f2] = self.lenses(average);
                let lenses = stack![Axis(1), f1, f2];
                let features = Features {
                    lenses: lenses.view(),
                    returns: returns.matrix(),
                    announcement: returns.announcement(),
                    quiet: returns.quiet(),
                    lof: &self.shared.lof,
                };
                Ok(self.params.rivals.select(rival, features, self.seed, self.watch)?)
            }
            Method::MapperExposure => {
                let lens = self.exposure()?.lens(MAX_LENS_WIDTH);
                self.algorithm_1([lens])
            }
            Method::Exposure => Ok(self.exposure()?.named()),
            Method::Ceiling => {
                let [_, (_, top_of_neutral), _] = self.params.experiment.population.acts;
                Ok(self.experiment.truth.ceiling(top_of_neutral))
            }
        }
    }

    fn lenses(&self, average: Average) -> [Array1<f64>; 2] {
        let returns = &self.experiment.returns;
        let cell = &self.shared.lenses[usize::from(average == Average::OverEpisodes)];
        cell.get_or_init(|| [returns.f1(), returns.f2(average)]).clone()
    }

    fn exposure(&mut self) -> Result<&Exposure, Error> {
        let fit =
            || self.params.exposure.fit_with(self.network, &self.experiment.returns, self.watch);
        let exposure = self.shared.exposure.take().map_or_else(fit, Ok)?;
        Ok(self.shared.exposure.insert(exposure))
    }

    fn algorithm_1<const N: usize>(&self, lenses: [Array1<f64>; N]) -> Result<Vec<usize>, Error> {
        let lenses = lenses.map(Lens::from);
        let targets = lenses.each_ref().map(|lens| (lens, Target::Highest));
        let (points, kmeans) =
            (self.experiment.returns.matrix(), KMeansParams::default().seed(self.seed));
        Ok(self.params.selection.select_with(&points, &targets, &kmeans, None, self.watch)?)
    }
}
