//! Changes a setting by its name, for command lines and other text.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Choice, Method, SEARCHED};
use crate::Error;

impl Choice {
    /// Sets the field `name` of the classifier, of every candidate, or of a search's base or
    /// evolution. `value` is JSON, or a bare word.
    ///
    /// ```
    /// let mut choice = tabular_ml::pipeline::Preset::Svm.params(0).choice;
    /// choice.set("kernel", "linear")?;
    /// assert!(choice.set("eta", "0.1").is_err());
    /// # Ok::<(), tabular_ml::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Param`] for a value of the wrong type, or a name that is unknown, searched, or
    /// `seed`, which is the pipeline's.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let json = serde_json::from_str(value).unwrap_or_else(|_| Value::from(value));
        let (changed, need) = match self {
            _ if name == "seed" => {
                (None, "something other than the seed, which is set for the whole run")
            }
            Self::Fixed(method) => (set_method(method, name, &json), FIELD),
            Self::Grid { candidates, .. } => {
                let changed =
                    candidates.iter_mut().try_for_each(|method| set_method(method, name, &json));
                candidates.dedup();
                (changed, FIELD)
            }
            _ if SEARCHED.contains(&name) => (None, "one that the search does not choose"),
            Self::Nsga2(search) | Self::Genetic(search) => {
                let own = set_field(&mut search.base, name, &json);
                (own.or_else(|| set_field(&mut search.evolution, name, &json)), FIELD)
            }
        };
        changed.ok_or_else(|| Error::Param {
            name: "setting",
            need,
            got: format!("`{name}={value}`"),
        })
    }
}

const FIELD: &str = "one of this model's, with a value of its type";

fn set_method(method: &mut Method, name: &str, value: &Value) -> Option<()> {
    match method {
        Method::Boost(params) => set_field(params, name, value),
        Method::Network(params) => set_field(params, name, value),
        Method::Logistic(params) => set_field(params, name, value),
        Method::Svm(params) => set_field(params, name, value),
        Method::Forest(params) => set_field(params, name, value),
        Method::AdaBoost(params) => set_field(params, name, value),
    }
}

fn set_field<T: Serialize + DeserializeOwned>(
    params: &mut T,
    name: &str,
    value: &Value,
) -> Option<()> {
    let mut fields = serde_json::to_value(&*params).ok()?;
    *fields.get_mut(name)? = value.clone();
    *params = serde_json::from_value(fields).ok()?;
    Some(())
}
