//! Tells a file's format from its first bytes.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::archive::Member;
use super::delimited::{self, Delimited};
use super::text_stream::TextStream;
use super::{Encoding, Expected, Report, Source, parts};
use crate::Error;

#[derive(Clone)]
pub(super) enum Format {
    Delimited(u8, Option<Encoding>),
    Report(Report, Option<Encoding>),
    /// With a note if other sheets were left.
    #[cfg(feature = "excel")]
    Sheet(std::sync::Arc<super::workbook::Sheet>, Option<String>),
    #[cfg(feature = "arrow")]
    Arrow(std::sync::Arc<super::dataset::Dataset>),
}

impl Format {
    pub fn of(path: &Path, expected: &Expected) -> Result<Self, Error> {
        if let Some(parts) = parts::of(path)? {
            return Self::parquet(path, &parts);
        }
        if !path.metadata().map_err(Error::io(path))?.is_file() {
            return Err(Error::format(path, "this is not a regular file; save the table to one"));
        }
        match Member::of(path)? {
            Some(member) => member.unpacked(|copy| Self::of_file(copy, true, expected)),
            None => Self::of_file(path, false, expected),
        }
    }

    fn of_file(path: &Path, was_zipped: bool, expected: &Expected) -> Result<Self, Error> {
        let mut magic = Vec::new();
        let file = File::open(path).map_err(Error::io(path))?;
        file.take(4).read_to_end(&mut magic).map_err(Error::io(path))?;
        let problem = match &magic[..] {
            #[cfg(feature = "excel")]
            b"PK\x03\x04" => {
                let open = || super::workbook::open(path, expected);
                let (sheet, note) = super::contain_panic(path, open)?;
                return Ok(Self::Sheet(sheet.into(), note));
            }
            #[cfg(not(feature = "excel"))]
            b"PK\x03\x04" => "reading a workbook needs the `excel` feature",
            b"\xd0\xcf\x11\xe0" => "this is an xls or a locked workbook; save it as plain xlsx",
            b"PAR1" if was_zipped => "a Parquet file must be unpacked first",
            b"PAR1" => return Self::parquet(path, &[path.into()]),
            _ => return Self::of_text(path, expected),
        };
        Err(Error::format(path, problem))
    }

    fn of_text(path: &Path, expected: &Expected) -> Result<Self, Error> {
        let sample = TextStream::sample(path, expected.encoding)?;
        let table = delimited::find_separator(path, &sample, expected);
        // A table may have each row's FIX message in a column.
        let is_table = matches!(table, Ok((_, 3..)));
        match Report::of(&sample).filter(|&report| !(is_table && report == Report::Fix)) {
            Some(report) => Ok(Self::Report(report, expected.encoding)),
            None if sample.trim_ascii_start().starts_with(b"<?xml") => Err(Error::format(
                path,
                "this XML is neither a MiFIR report nor a Flex statement; save it as a table, or \
                 convert the SEC's forms with `tipoff edgar`",
            )),
            None => Ok(Self::Delimited(table?.0, expected.encoding)),
        }
    }

    #[cfg(feature = "parquet")]
    fn parquet(path: &Path, files: &[PathBuf]) -> Result<Self, Error> {
        Ok(Self::Arrow(super::parquet::open(path, files)?.into()))
    }

    #[cfg(not(feature = "parquet"))]
    fn parquet(path: &Path, _: &[PathBuf]) -> Result<Self, Error> {
        Err(Error::format(path, "reading Parquet needs the `parquet` feature"))
    }

    pub fn separator(&self) -> Option<u8> {
        if let Self::Delimited(separator, _) = *self { Some(separator) } else { None }
    }

    pub fn report(&self) -> Option<Report> {
        if let Self::Report(report, _) = *self { Some(report) } else { None }
    }

    /// What of the file is not read.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::Delimited(..) | Self::Report(..) => None,
            #[cfg(feature = "excel")]
            Self::Sheet(_, note) => note.clone(),
            #[cfg(feature = "arrow")]
            Self::Arrow(dataset) => dataset.note(),
        }
    }

    /// Any error from decoding the cells that were asked for.
    pub fn check(&self) -> Result<(), Error> {
        #[cfg(feature = "arrow")]
        if let Self::Arrow(dataset) = self {
            return dataset.check();
        }
        Ok(())
    }

    pub fn source(&self, path: &Path) -> Result<Box<dyn Source>, Error> {
        let text = |encoding| match Member::of(path)? {
            Some(member) => member.unpacked(|copy| TextStream::open(copy, encoding)),
            None => TextStream::open(path, encoding),
        };
        Ok(match self {
            Self::Delimited(separator, encoding) => {
                Box::new(Delimited::new(path, text(*encoding)?, *separator))
            }
            Self::Report(report, encoding) => report.source(path, text(*encoding)?),
            #[cfg(feature = "excel")]
            Self::Sheet(sheet, _) => Box::new(super::workbook::Rows::new(sheet.clone())),
            #[cfg(feature = "arrow")]
            Self::Arrow(dataset) => Box::new(super::dataset::Pass::new(dataset.clone())),
        })
    }
}
