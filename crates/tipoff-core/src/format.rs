use serde::{Deserialize, Deserializer, Serialize};

/// The `format` field of something stored. It is written as the number `VERSION`,
/// and any other number fails to load. Make it the first field.
///
/// ```
/// #[derive(Debug, serde::Serialize, serde::Deserialize)]
/// struct Model { format: tipoff_core::Format<1>, weight: f64 }
///
/// assert!(serde_json::from_str::<Model>(r#"{"format": 1, "weight": 0.5}"#).is_ok());
/// let newer = serde_json::from_str::<Model>(r#"{"format": 2, "weights": []}"#).unwrap_err();
/// assert!(newer.to_string().starts_with("it has format 2, and this release reads format 1"));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub struct Format<const VERSION: u64>;

/// Something was stored in a format that this release does not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it has format {found}, and this release reads format {known}")]
pub struct UnknownFormat {
    /// The format that it has.
    pub found: u64,
    /// The format that can be read.
    pub known: u64,
}

impl<const VERSION: u64> Format<VERSION> {
    /// Reads only the `format` field of `stored`, wherever it stands, as another
    /// format may have any shape. Linear in the input.
    ///
    /// # Errors
    /// [`UnknownFormat`] for another version. Input that states none passes, and is
    /// left for the full reading to refuse.
    pub fn check<'de>(stored: impl Deserializer<'de>) -> Result<(), UnknownFormat> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        Self::try_from(Header::deserialize(stored).map_or(VERSION, |header| header.format))?;
        Ok(())
    }
}

impl<const VERSION: u64> From<Format<VERSION>> for u64 {
    fn from(_: Format<VERSION>) -> Self {
        VERSION
    }
}

impl<const VERSION: u64> TryFrom<u64> for Format<VERSION> {
    type Error = UnknownFormat;

    fn try_from(found: u64) -> Result<Self, UnknownFormat> {
        (found == VERSION).then_some(Self).ok_or(UnknownFormat { found, known: VERSION })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_found_wherever_it_stands() {
        let check = |text| Format::<1>::check(&mut serde_json::Deserializer::from_str(text));
        let newer = Err(UnknownFormat { found: 2, known: 1 });
        assert_eq!(check(r#"{"inner": {"format": 1}, "format": 2}"#), newer);
        assert_eq!([r#"{"format": 1}"#, "{}", "no JSON"].map(check), [Ok(()); 3]);
    }
}
