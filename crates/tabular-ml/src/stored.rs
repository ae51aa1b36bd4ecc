//! What every saved model has and is checked for.

use serde::{Deserialize, Serialize};

use crate::{Error, MAX_MAGNITUDE};

/// The version of every stored model but those that have a [`Version`].
pub(crate) type Format = tipoff_core::Format<1>;

/// The version of a booster, an encoder or a support vector classifier. Format 2 adds what only
/// an import from XGBoost has, and a linear classifier's normal. A model is written as format 1
/// wherever that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u64")]
pub(crate) struct Version(u64);

impl Version {
    pub fn new(needs_second: bool) -> Self {
        Self(1 + u64::from(needs_second))
    }
}

impl TryFrom<u64> for Version {
    type Error = String;

    fn try_from(found: u64) -> Result<Self, String> {
        let unknown = || format!("it has format {found}, and this release reads formats 1 and 2");
        matches!(found, 1 | 2).then_some(Self(found)).ok_or_else(unknown)
    }
}

pub(crate) fn require_sound(holds: bool, problem: &str) -> Result<(), Error> {
    holds.then_some(()).ok_or_else(|| Error::Model { problem: problem.into() })
}

pub(crate) fn all_bounded<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().all(|value| value.abs() <= MAX_MAGNITUDE)
}

pub(crate) fn to_json(model: &impl Serialize) -> String {
    serde_json::to_string(model).expect("the keys of a model's maps are numbers or text")
}

pub(crate) fn from_json<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Error> {
    let json = json.trim_start_matches('\u{feff}');
    serde_json::from_str(json).map_err(|error| {
        if let Err(unknown) = Format::check(&mut serde_json::Deserializer::from_str(json)) {
            return Error::Model { problem: unknown.to_string() };
        }
        // A check inside the model has been through `Display` once already.
        let (text, preamble) = (error.to_string(), Error::Model { problem: String::new() });
        let problem = text.trim_start_matches(&preamble.to_string());
        Error::Model { problem: problem.chars().take(200).collect() }
    })
}
