//! Tells a file's format from its first bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::archive::Member;
use super::delimited::{self, Delimited};
use super::text_stream::TextStream;
use super::{Expected, Source, contain_panic, workbook};
use crate::Error;

#[derive(Clone)]
pub(super) enum Format {
    Delimited(u8),
    Sheet(Arc<workbook::Sheet>),
    #[cfg(feature = "parquet")]
    Parquet,
}

impl Format {
    /// The file's format, and a note on what of it is not read.
    pub fn of(path: &Path, expected: &Expected) -> Result<(Self, Option<String>), Error> {
        if !path.metadata().map_err(Error::io(path))?.is_file() {
            return Err(Error::format(path, "this is not a regular file; save the table to one"));
        }
        let Some(member) = Member::of(path)? else { return Self::of_unzipped(path, expected) };
        member.unpacked(|copy| match Self::of_unzipped(copy, expected)? {
            #[cfg(feature = "parquet")]
            (Self::Parquet, _) => Err(Error::format(copy, "a Parquet file must be unpacked first")),
            found => Ok(found),
        })
    }

    fn of_unzipped(path: &Path, expected: &Expected) -> Result<(Self, Option<String>), Error> {
        let mut magic = Vec::new();
        let file = File::open(path).map_err(Error::io(path))?;
        file.take(4).read_to_end(&mut magic).map_err(Error::io(path))?;
        match &magic[..] {
            b"PK\x03\x04" => {
                let (sheet, note) = contain_panic(path, || workbook::open(path, expected))?;
                Ok((Self::Sheet(sheet.into()), note))
            }
            b"\xd0\xcf\x11\xe0" => Err(Error::format(
                path,
                "this is an xls or a locked workbook; save it as plain xlsx",
            )),
            #[cfg(feature = "parquet")]
            b"PAR1" => {
                let nested = super::parquet::Parquet::open(path)?.nested;
                let note =
                    format!("nested columns are not read: {}", crate::error::listed(&nested));
                Ok((Self::Parquet, (!nested.is_empty()).then_some(note)))
            }
            #[cfg(not(feature = "parquet"))]
            b"PAR1" => Err(Error::format(path, "reading Parquet needs the `parquet` feature")),
            _ => Ok((Self::Delimited(delimited::find_separator(path, expected)?), None)),
        }
    }

    pub fn source(&self, path: &Path) -> Result<Box<dyn Source>, Error> {
        Ok(match self {
            Self::Delimited(separator) => {
                let text = match Member::of(path)? {
                    Some(member) => member.unpacked(TextStream::open)?,
                    None => TextStream::open(path)?,
                };
                Box::new(Delimited::new(path, text, *separator))
            }
            Self::Sheet(sheet) => Box::new(workbook::Rows::new(sheet.clone())),
            #[cfg(feature = "parquet")]
            Self::Parquet => Box::new(super::parquet::Parquet::open(path)?),
        })
    }
}
