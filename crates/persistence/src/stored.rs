//! The saved form of a diagram, and the checks on loading it.

use serde::{Deserialize, Serialize};

use crate::{Bar, Diagram, Direction, Error};

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stored {
    format: u64,
    dimension: usize,
    direction: Direction,
    bars: Vec<Bar>,
}

impl Diagram {
    /// The diagram as JSON of format 1, in which an endless bar's death is
    /// `null`. [`Self::from_json`] reads it back exactly. Linear in the bars.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a diagram holds no map, so it always serializes")
    }

    /// Reads what [`Self::to_json`] wrote. Linear in the text.
    ///
    /// # Errors
    /// [`Error::Format`] for another version, [`Error::Json`] for text of
    /// another shape, and those of [`Self::new`].
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let json: serde_json::Value = serde_json::from_str(text).map_err(Error::Json)?;
        match json["format"].as_u64() {
            // Another format may have any shape, so its number is all that is read.
            Some(format) if format != FORMAT => Err(Error::Format(format)),
            _ => Stored::deserialize(json).map_err(Error::Json)?.try_into(),
        }
    }
}

impl From<Diagram> for Stored {
    fn from(Diagram { dimension, direction, bars }: Diagram) -> Self {
        Self { format: FORMAT, dimension, direction, bars }
    }
}

impl TryFrom<Stored> for Diagram {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        match stored.format {
            FORMAT => Self::new(stored.dimension, stored.direction, stored.bars),
            other => Err(Error::Format(other)),
        }
    }
}
