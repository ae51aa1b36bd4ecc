//! Keyword arguments, which arrive as JSON, become the libraries' settings.

use pyo3::pyfunction;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tipoff::{io, mapper, market, ml, persistence, sim};

use crate::error::{Error, Result};

/// The default settings, with the changes in `json`.
pub fn parse<P: Default + Serialize + DeserializeOwned>(json: &str) -> Result<P> {
    let mut given = serde_json::from_str(json).map_err(Error::setting)?;
    fill(&mut given, serde_json::to_value(P::default()).map_err(Error::internal)?);
    serde_path_to_error::deserialize(given).map_err(Error::setting)
}

/// One of several kinds of settings, as `{"kind": {...}}`.
pub fn parse_choice<P: DeserializeOwned>(json: &str) -> Result<P> {
    let given: Value = serde_json::from_str(json).map_err(Error::setting)?;
    serde_path_to_error::deserialize(given).map_err(Error::setting)
}

/// Completes nested settings from their parent's defaults, which may differ from their own.
/// An object with one key is a choice among variants, and is left as given.
fn fill(given: &mut Value, defaults: Value) {
    if let (Value::Object(given), Value::Object(defaults)) = (given, defaults)
        && defaults.len() > 1
    {
        for (name, default) in defaults {
            match given.get_mut(&name) {
                Some(own) => fill(own, default),
                None => drop(given.insert(name, default)),
            }
        }
    }
}

/// The default settings of `name`, as JSON.
#[pyfunction]
pub fn defaults(name: &str) -> Result<String> {
    macro_rules! choose {
        ($($name:literal => $params:ty,)*) => {
            match name {
                $($name => serde_json::to_string(&<$params>::default()).map_err(Error::internal),)*
                _ => Err(Error::setting(format!(
                    "`{name}` is not one of {}",
                    [$($name),*].join(", ")
                ))),
            }
        };
    }
    choose! {
        "adaboost" => ml::adaboost::AdaBoostParams,
        "boost" => ml::boost::BoostParams,
        "causal_forest" => ml::causal::CausalParams,
        "dbscan" => mapper::DbscanParams,
        "diagrams" => persistence::PersistenceParams,
        "edgar" => io::edgar::EdgarParams,
        "event" => market::LookbackParams,
        "explain" => tipoff::explain::ExplainParams,
        "features" => tipoff::features::FeatureParams,
        "fetch" => insider_fetch::FetchParams,
        "forest" => ml::forest::ForestParams,
        "kmeans" => mapper::KMeansParams,
        "linkage" => mapper::LinkageParams,
        "logistic" => ml::logistic::LogisticParams,
        "mapper" => mapper::MapperParams,
        "montecarlo" => tipoff::montecarlo::MonteCarloParams,
        "network" => ml::network::NetworkParams,
        "patterns" => sim::market::QuarterlyParams,
        "plant" => sim::market::PlantParams,
        "random_network" => sim::NetworkParams,
        "read" => io::ReadParams,
        "read_cases" => io::cases::CaseParams,
        "roles" => tipoff::train::Roles,
        "rules" => tipoff::rules::RuleParams,
        "screen" => tipoff::screen::ScreenParams,
        "simulate" => sim::market::MarketParams,
        "study" => market::StudyParams,
        "svm" => ml::svm::SvmParams,
        "train" => tipoff::train::TrainParams,
        "validate" => tipoff::validate::ValidateParams,
    }
}
