//! The file formats of result tables.

use std::io::{self, Write};
use std::str::FromStr;

use tipoff_core::Table;

use super::csv::write_rows;
use crate::Error;

/// Takes one table piece by piece: at least one, and all with the same columns.
pub type TablePieces<'a> = &'a mut dyn FnMut(&Table) -> io::Result<()>;

/// The file format of result tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// As [`write_csv`](crate::write_csv) writes it; parsed from `csv`.
    #[default]
    Csv,
    /// Parquet with typed columns and Snappy compression; parsed from `parquet`. Writing it
    /// needs the feature `parquet`.
    Parquet,
}

impl TableFormat {
    pub(super) const ALL: [Self; 2] = [Self::Csv, Self::Parquet];

    /// The extension of its files, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Parquet => "parquet",
        }
    }

    /// The format that the extension of a file's `name` stands for, if any.
    pub fn of_file(name: &str) -> Option<Self> {
        name.rsplit_once('.')?.1.parse().ok()
    }

    /// The name in this format of a table called `NAME.csv`. Any other name stays as it is.
    pub(super) fn file_name(self, name: &str) -> String {
        name.strip_suffix(".csv").map_or(name.into(), |stem| format!("{stem}.{}", self.extension()))
    }

    /// Writes `table` to `out`.
    ///
    /// # Errors
    /// Those of `out`. [`io::ErrorKind::Unsupported`] for Parquet without its feature.
    pub fn write(self, table: &Table, out: impl Write) -> io::Result<()> {
        self.write_pieces(|add| add(table), out)
    }

    /// Writes the pieces that `fill` hands over as one table.
    pub(super) fn write_pieces(
        self,
        fill: impl FnOnce(TablePieces) -> io::Result<()>,
        mut out: impl Write,
    ) -> io::Result<()> {
        let mut is_first = true;
        match self {
            Self::Csv => {
                fill(&mut |piece| write_rows(piece, std::mem::take(&mut is_first), &mut out))
            }
            Self::Parquet => write_parquet(fill, &mut out),
        }
    }
}

impl FromStr for TableFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|f| f.extension().eq_ignore_ascii_case(text));
        found.ok_or_else(|| Error::param("OutputFolder::format", "csv or parquet", text))
    }
}

#[cfg(feature = "parquet")]
fn write_parquet(
    fill: impl FnOnce(TablePieces) -> io::Result<()>,
    out: &mut dyn Write,
) -> io::Result<()> {
    use parquet::{arrow::ArrowWriter, basic::Compression, file::properties::WriterProperties};

    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        // A row group waits in memory, and a wide table's million rows would take gigabytes.
        .set_max_row_group_bytes(Some(64 << 20))
        .build();
    let mut writer = None;
    fill(&mut |piece| {
        let batch = super::batch::to_record_batch(piece).map_err(io::Error::other)?;
        let writer = match &mut writer {
            Some(writer) => writer,
            none => none.insert(ArrowWriter::try_new(
                Vec::new(),
                batch.schema(),
                Some(properties.clone()),
            )?),
        };
        writer.write(&batch)?;
        // The writer needs an output that can change threads, so its bytes are passed on.
        out.write_all(&std::mem::take(writer.inner_mut()))
    })?;
    writer.map_or(Ok(()), |writer| out.write_all(&writer.into_inner()?))
}

#[cfg(not(feature = "parquet"))]
fn write_parquet(
    _: impl FnOnce(TablePieces) -> io::Result<()>,
    _: &mut dyn Write,
) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "writing Parquet needs the `parquet` feature"))
}
