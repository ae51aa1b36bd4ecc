//! The sizes beyond which input is refused with [`Error::Limit`](crate::Error::Limit).

/// Lines in one file, and rows in one table.
pub const ROWS: u64 = 100_000_000;
/// Columns in one file.
pub const COLUMNS: u64 = 16_384;
/// Bytes in one row of a text file.
pub const ROW_BYTES: u64 = 1 << 20;
/// Bytes in a workbook once unpacked, and of text in one of its sheets.
pub const WORKBOOK_BYTES: u64 = 1 << 30;
/// Bytes in one row group of a Parquet file once unpacked.
pub const ROW_GROUP_BYTES: u64 = 4 << 30;
/// How many times its own size a gzip file may unpack to, past [`GZIP_FREE_BYTES`].
pub const GZIP_RATIO: u64 = 500;
/// Bytes that a gzip file of any size may unpack to.
pub const GZIP_FREE_BYTES: u64 = 16 << 20;
/// Rows, blank ones aside, among which the header is looked for.
pub const HEADER_ROWS: usize = 100;

pub(crate) fn require(
    path: &std::path::Path,
    count: u64,
    limit: u64,
    what: &'static str,
) -> Result<(), crate::Error> {
    if count <= limit {
        Ok(())
    } else {
        Err(crate::Error::Limit { path: path.into(), limit, what })
    }
}
