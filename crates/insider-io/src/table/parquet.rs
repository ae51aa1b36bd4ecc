//! Rows of a Parquet file, a batch at a time.

use std::fs::File;
use std::path::{Path, PathBuf};

use jiff::civil::{Time, date};
use jiff::{SignedDuration, Timestamp, tz::Offset};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::row::Origin;
use super::{Row, Source, contain_panic};
use crate::{Error, limits};

const BATCH: usize = 1024;
const DAY_NANOS: i128 = 86_400_000_000_000;

/// What a column's integers or bytes stand for.
#[derive(Clone, Copy)]
enum Meaning {
    Plain,
    Unsigned,
    Decimal { scale: i32 },
    Date,
    Time { nanos: i128 },
    Timestamp { nanos: i128, utc: bool },
}

struct Column {
    /// Its position among the file's leaf columns.
    leaf: usize,
    meaning: Meaning,
    /// The cells of the current batch.
    batch: Row,
}

pub(super) struct Parquet {
    path: PathBuf,
    file: SerializedFileReader<File>,
    /// The names, until they have been read as line 0.
    header: Option<Row>,
    columns: Vec<Column>,
    readers: Vec<ColumnReader>,
    next_group: usize,
    left_in_group: usize,
    batch: std::ops::Range<usize>,
    line: u64,
    /// Columns of lists or groups, which have no place in a table.
    pub nested: Vec<String>,
}

impl Parquet {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(Error::io(path))?;
        let file = contain_panic(path, || SerializedFileReader::new(file).map_err(damaged(path)))?;
        let about = file.metadata().file_metadata();
        limits::require(path, about.num_rows().unsigned_abs(), limits::ROWS, "rows")?;
        limits::require(
            path,
            about.schema_descr().num_columns() as u64,
            limits::COLUMNS,
            "columns",
        )?;
        for group in file.metadata().row_groups() {
            let bytes = group.total_byte_size().unsigned_abs();
            limits::require(
                path,
                bytes,
                limits::ROW_GROUP_BYTES,
                "bytes in an unpacked row group",
            )?;
        }
        let (mut header, mut columns, mut nested) = (Row::default(), Vec::new(), Vec::new());
        for (leaf, column) in about.schema_descr().columns().iter().enumerate() {
            if column.max_rep_level() > 0 || column.path().parts().len() > 1 {
                nested.push(column.path().string());
            } else {
                header.push_text(column.name());
                columns.push(Column { leaf, meaning: meaning(column), batch: Row::default() });
            }
        }
        Ok(Self {
            path: path.into(),
            file,
            header: Some(header),
            columns,
            readers: Vec::new(),
            next_group: 0,
            left_in_group: 0,
            batch: 0..0,
            line: 0,
            nested,
        })
    }

    fn load_batch(&mut self) -> Result<(), ParquetError> {
        while self.left_in_group == 0 && self.next_group < self.file.num_row_groups() {
            let group = self.file.get_row_group(self.next_group)?;
            let readers = self.columns.iter().map(|column| group.get_column_reader(column.leaf));
            self.readers = readers.collect::<Result<_, _>>()?;
            self.left_in_group = group.metadata().num_rows().try_into()?;
            self.next_group += 1;
        }
        let rows = self.left_in_group.min(BATCH);
        for (column, reader) in self.columns.iter_mut().zip(&mut self.readers) {
            column.load(reader, rows)?;
        }
        self.left_in_group -= rows;
        self.batch = 0..rows;
        Ok(())
    }
}

impl Source for Parquet {
    fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        if let Some(header) = self.header.take() {
            *row = header;
            return Ok(true);
        }
        if self.batch.is_empty() {
            let path = self.path.clone();
            contain_panic(&path, || self.load_batch().map_err(damaged(&path)))?;
        }
        let Some(at) = self.batch.next() else { return Ok(false) };
        self.line += 1;
        limits::require(&self.path, self.line, limits::ROWS, "rows")?;
        row.restart(self.line);
        self.columns.iter().for_each(|c| row.push(c.batch.text(at), c.batch.origin(at)));
        Ok(true)
    }

    fn progress(&self) -> f64 {
        self.line as f64 / self.file.metadata().file_metadata().num_rows().max(1) as f64
    }
}

fn damaged(path: &Path) -> impl Fn(ParquetError) -> Error {
    move |cause| Error::format(path, format!("the Parquet data cannot be read ({cause})"))
}

fn meaning(column: &ColumnDescriptor) -> Meaning {
    let nanos = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 1_000_000,
        TimeUnit::MICROS => 1_000,
        TimeUnit::NANOS => 1,
    };
    use ConvertedType as Old;
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(t)), _) => {
            Meaning::Timestamp { nanos: nanos(&t.unit), utc: t.is_adjusted_to_u_t_c }
        }
        (Some(LogicalType::Time(t)), _) => Meaning::Time { nanos: nanos(&t.unit) },
        (_, Old::TIMESTAMP_MILLIS) => Meaning::Timestamp { nanos: 1_000_000, utc: true },
        (_, Old::TIMESTAMP_MICROS) => Meaning::Timestamp { nanos: 1_000, utc: true },
        (_, Old::TIME_MILLIS) => Meaning::Time { nanos: 1_000_000 },
        (_, Old::TIME_MICROS) => Meaning::Time { nanos: 1_000 },
        (_, Old::DATE) => Meaning::Date,
        (_, Old::DECIMAL) => Meaning::Decimal { scale: column.type_scale() },
        (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64) => Meaning::Unsigned,
        _ => Meaning::Plain,
    }
}

impl Column {
    fn load(&mut self, reader: &mut ColumnReader, rows: usize) -> Result<(), ParquetError> {
        let (meaning, cells) = (self.meaning, &mut self.batch);
        let unsigned = matches!(meaning, Meaning::Unsigned);
        match reader {
            ColumnReader::BoolColumnReader(r) => {
                fill(r, rows, cells, |c, v| c.push_shown(v, Origin::Text))
            }
            ColumnReader::FloatColumnReader(r) => {
                fill(r, rows, cells, |c, v| c.push_shown(v, Origin::Number))
            }
            ColumnReader::DoubleColumnReader(r) => {
                fill(r, rows, cells, |c, v| c.push_shown(v, Origin::Number))
            }
            ColumnReader::Int32ColumnReader(r) => fill(r, rows, cells, |c, &v| {
                push_integer(
                    c,
                    if unsigned { v.cast_unsigned().into() } else { v.into() },
                    meaning,
                );
            }),
            ColumnReader::Int64ColumnReader(r) => fill(r, rows, cells, |c, &v| {
                push_integer(
                    c,
                    if unsigned { v.cast_unsigned().into() } else { v.into() },
                    meaning,
                );
            }),
            // Spark, the main writer of this old type, stores it in UTC.
            ColumnReader::Int96ColumnReader(r) => fill(r, rows, cells, |c, v| {
                push_integer(
                    c,
                    v.to_micros().into(),
                    Meaning::Timestamp { nanos: 1_000, utc: true },
                );
            }),
            ColumnReader::ByteArrayColumnReader(r) => {
                fill(r, rows, cells, |c, v| push_bytes(c, v.data(), meaning))
            }
            ColumnReader::FixedLenByteArrayColumnReader(r) => {
                fill(r, rows, cells, |c, v| match meaning {
                    Meaning::Decimal { .. } => push_bytes(c, v.data(), meaning),
                    _ => push_hex(c, v.data()),
                })
            }
        }
    }
}

fn fill<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
    cells: &mut Row,
    push: impl Fn(&mut Row, &T::T),
) -> Result<(), ParquetError> {
    let (mut levels, mut values) = (Vec::new(), Vec::new());
    reader.read_records(rows, Some(&mut levels), None, &mut values)?;
    // A column that allows no nulls has no levels.
    levels.resize(levels.len().max(values.len()), 1);
    if levels.len() != rows {
        return Err(ParquetError::General("a column is shorter than its row group".into()));
    }
    cells.restart(0);
    let mut values = values.iter();
    for level in levels {
        match (level > 0).then(|| values.next()).flatten() {
            Some(value) => push(cells, value),
            None => cells.push("", Origin::Text),
        }
    }
    Ok(())
}

fn push_bytes(cells: &mut Row, bytes: &[u8], meaning: Meaning) {
    if let Meaning::Decimal { .. } = meaning {
        let sign = -i128::from(bytes.first().is_some_and(|first| *first >= 0x80));
        let append = |n: i128, &byte| n.checked_mul(256)?.checked_add(i128::from(byte));
        match bytes.iter().try_fold(sign, append) {
            Some(unscaled) => push_integer(cells, unscaled, meaning),
            None => push_hex(cells, bytes),
        }
    } else {
        match str::from_utf8(bytes) {
            Ok(text) => cells.push_text(text),
            Err(_) => push_hex(cells, bytes),
        }
    }
}

/// Keeps binary ids apart, and keeps them from passing for numbers.
fn push_hex(cells: &mut Row, bytes: &[u8]) {
    let digits = std::fmt::from_fn(|f| bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}")));
    cells.push_shown(format_args!("0x{digits}"), Origin::Text);
}

fn push_integer(cells: &mut Row, n: i128, meaning: Meaning) {
    let moment = |nanos: i128| {
        let stamp = Timestamp::from_nanosecond(n.checked_mul(nanos)?).ok()?;
        Some(Offset::UTC.to_datetime(stamp)).filter(|moment| moment.date() >= date(1, 1, 1))
    };
    let shown = match meaning {
        Meaning::Plain | Meaning::Unsigned | Meaning::Decimal { scale: 0 } => {
            return cells.push_shown(n, Origin::Number);
        }
        Meaning::Decimal { scale } => 10_u128.checked_pow(scale.cast_unsigned()).map(|unit| {
            let (sign, size, places) =
                (if n < 0 { "-" } else { "" }, n.unsigned_abs(), scale as usize);
            let number = format_args!("{sign}{}.{:0places$}", size / unit, size % unit);
            cells.push_shown(number, Origin::Number);
        }),
        Meaning::Date => moment(DAY_NANOS).map(|at| cells.push_shown(at.date(), Origin::Text)),
        Meaning::Time { nanos } => (i64::try_from(n.saturating_mul(nanos)).ok())
            .and_then(|nanos| Time::midnight().checked_add(SignedDuration::from_nanos(nanos)).ok())
            .map(|time| cells.push_shown(time, Origin::Text)),
        Meaning::Timestamp { nanos, utc } => moment(nanos).map(|at| {
            cells.push_shown(format_args!("{at}{}", if utc { "Z" } else { "" }), Origin::Text);
        }),
    };
    if shown.is_none() {
        cells.push("#NUM!", Origin::Text);
    }
}
