use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{BoostSearch, Choice, Method, PipelineParams};
use crate::Error;
use crate::adaboost::AdaBoostParams;
use crate::boost::BoostParams;
use crate::evaluate::Metric;
use crate::forest::ForestParams;
use crate::logistic::LogisticParams;
use crate::network::NetworkParams;
use crate::svm::SvmParams;

/// From this many rows on, boosting takes longer steps and tries one depth.
const MANY_ROWS: usize = 50_000;

/// A ready pipeline for each model, by the name that it is parsed from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Preset {
    /// `boost`: cautious gradient boosting, whose depth and rounds the inner folds choose.
    #[default]
    Boost,
    /// `boost-nsga2`: boosting tuned by NSGA-II.
    BoostNsga2,
    /// `boost-ga`: boosting tuned by a genetic algorithm.
    BoostGa,
    /// `mtl`: the multi-task network.
    Mtl,
    /// `ann`: the same network with one head.
    Ann,
    /// `logistic`
    Logistic,
    /// `svm`
    Svm,
    /// `forest`
    Forest,
    /// `adaboost`
    #[serde(rename = "adaboost")]
    AdaBoost,
}

impl Preset {
    /// Every preset.
    pub const ALL: [Self; 9] = [
        Self::Boost,
        Self::BoostNsga2,
        Self::BoostGa,
        Self::Mtl,
        Self::Ann,
        Self::Logistic,
        Self::Svm,
        Self::Forest,
        Self::AdaBoost,
    ];

    /// Its name, such as `boost-nsga2`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Boost => "boost",
            Self::BoostNsga2 => "boost-nsga2",
            Self::BoostGa => "boost-ga",
            Self::Mtl => "mtl",
            Self::Ann => "ann",
            Self::Logistic => "logistic",
            Self::Svm => "svm",
            Self::Forest => "forest",
            Self::AdaBoost => "adaboost",
        }
    }

    /// The pipeline for a table of about this many rows. Models other than boosting have their
    /// default settings.
    pub fn params(self, rows: usize) -> PipelineParams {
        let method = match self {
            Self::Boost => return boosting(rows).into(),
            Self::BoostNsga2 => return Choice::Nsga2(BoostSearch::default()).into(),
            Self::BoostGa => return Choice::Genetic(BoostSearch::default()).into(),
            Self::Mtl | Self::Ann => {
                Method::Network(NetworkParams::default().multi_task(self == Self::Mtl))
            }
            Self::Logistic => Method::Logistic(LogisticParams::default()),
            Self::Svm => Method::Svm(SvmParams::default()),
            Self::Forest => Method::Forest(ForestParams::default()),
            Self::AdaBoost => Method::AdaBoost(AdaBoostParams::default()),
        };
        method.into()
    }
}

fn boosting(rows: usize) -> Choice {
    let (eta, depths) = if rows < MANY_ROWS { (0.05, &[2, 5][..]) } else { (0.1, &[6][..]) };
    let stopping = BoostParams::default().eta(eta).rounds(1000).early_stopping_rounds(Some(30));
    let cautious = stopping.lambda(5.0).subsample(0.7).colsample_bynode(0.5);
    let candidates = depths.iter().map(|&depth| Method::Boost(cautious.clone().max_depth(depth)));
    Choice::Grid { candidates: candidates.collect(), goal: Metric::LogLoss }
}

impl Method {
    /// These settings and variations of the most telling ones, to be chosen from by AUC.
    pub fn grid(&self) -> Choice {
        let candidates = match self {
            Self::Boost(own) => {
                [own.max_depth, 2, 4].map(|depth| Self::Boost(own.clone().max_depth(depth))).into()
            }
            Self::Network(own) => [own.hidden.clone(), vec![16, 8], vec![128, 64]]
                .map(|hidden| Self::Network(own.clone().hidden(hidden)))
                .into(),
            Self::Logistic(own) => {
                [1.0, 0.01, 0.1, 10.0].map(|f| Self::Logistic(own.clone().c(own.c * f))).into()
            }
            Self::Svm(own) => [1.0, 0.1, 10.0].map(|f| Self::Svm(own.clone().c(own.c * f))).into(),
            Self::Forest(own) => [own.min_samples_leaf, 5, 20]
                .map(|leaf| Self::Forest(own.clone().min_samples_leaf(leaf)))
                .into(),
            Self::AdaBoost(own) => {
                [own.clone(), own.clone().rounds(200).learning_rate(0.3), own.clone().max_depth(2)]
                    .map(Self::AdaBoost)
                    .into()
            }
        };
        Choice::Grid { candidates, goal: Metric::Auc }
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let need = "boost, boost-nsga2, boost-ga, mtl, ann, logistic, svm, forest or adaboost";
        let found = Self::ALL.into_iter().find(|preset| preset.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::Param { name: "model", need, got: name.into() })
    }
}
