//! The saved form of a diagram, and the checks on loading it.

use serde::{Deserialize, Serialize};

use crate::{Bar, Diagram, Direction, Error};

type Format = tipoff_core::Format<1>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stored {
    format: Format,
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
        Format::check(&mut serde_json::Deserializer::from_str(text))?;
        serde_json::from_str::<Stored>(text).map_err(Error::Json)?.try_into()
    }
}

impl From<Diagram> for Stored {
    fn from(Diagram { dimension, direction, bars }: Diagram) -> Self {
        Self { format: Format::default(), dimension, direction, bars }
    }
}

impl TryFrom<Stored> for Diagram {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        Self::new(stored.dimension, stored.direction, stored.bars)
    }
}
