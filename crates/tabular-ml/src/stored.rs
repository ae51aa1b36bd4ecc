//! What every saved model has and is checked for.

use serde::{Deserialize, Serialize};

use crate::{Error, MAX_MAGNITUDE};

/// The version of the stored form. Any but 1 fails to load.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub(crate) struct Format;

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        1
    }
}

impl TryFrom<u32> for Format {
    type Error = Error;

    fn try_from(version: u32) -> Result<Self, Error> {
        let problem = || format!("it has format {version}, and this release reads format 1");
        (version == 1).then_some(Self).ok_or_else(|| Error::Model { problem: problem() })
    }
}

pub(crate) fn require_sound(holds: bool, problem: &str) -> Result<(), Error> {
    holds.then_some(()).ok_or_else(|| Error::Model { problem: problem.into() })
}

pub(crate) fn all_bounded<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().all(|value| value.abs() <= MAX_MAGNITUDE)
}

pub(crate) fn to_json(model: &impl Serialize) -> String {
    serde_json::to_string(model).expect("a model has no map, so it always serializes")
}

pub(crate) fn from_json<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, Error> {
    serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| {
        // A check inside the model has been through `Display` once already.
        let (text, preamble) = (error.to_string(), Error::Model { problem: String::new() });
        let problem = text.trim_start_matches(&preamble.to_string());
        Error::Model { problem: problem.chars().take(200).collect() }
    })
}
