//! What every saved model has and is checked for.

use serde::{Deserialize, Serialize};

use crate::{Error, MAX_MAGNITUDE};

/// The version of every stored model.
pub(crate) type Format = tipoff_core::Format<1>;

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
