//! Which files hold a table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::archive::Member;
use super::format::Format;
use super::names::{file_name, report_stem, table_stem, visible_entries};
use super::text_stream::TextStream;
use super::{Expected, Report, TableReader, parts};
use crate::Error;

/// The files of one table.
#[derive(Clone, Default)]
pub(crate) struct TableFiles {
    /// The files to read, in the order of their names. A folder of Parquet parts counts as one.
    pub files: Vec<PathBuf>,
    /// The folder's other files, which are not tables. Hidden and lock files are left out.
    pub others: Vec<PathBuf>,
    /// The rows of a table that is in memory, whose one "file" is only a name.
    held: Option<(Format, usize)>,
}

impl std::fmt::Debug for TableFiles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TableFiles").field("files", &self.files).finish_non_exhaustive()
    }
}

impl TableFiles {
    /// Record batches, which messages call `name`.
    #[cfg(feature = "arrow")]
    pub fn of_batches(name: &str, batches: Vec<arrow_array::RecordBatch>) -> Result<Self, Error> {
        let kib = batches.iter().map(|batch| batch.get_array_memory_size() >> 10).sum();
        let dataset = super::dataset::Dataset::of_batches(name.as_ref(), batches)?;
        let held = Some((Format::Arrow(dataset.into()), kib));
        Ok(Self { files: vec![name.into()], held, ..Self::default() })
    }

    pub fn open<'a>(&self, file: &Path, expected: &Expected) -> Result<TableReader<'a>, Error> {
        match &self.held {
            Some((format, _)) => TableReader::open_as(file, format.clone(), expected),
            None => TableReader::open_expecting(file, expected),
        }
    }

    /// What is on disk for `file`: itself, or its Parquet parts.
    pub fn stored(&self, file: &Path) -> Vec<PathBuf> {
        match parts::of(file) {
            _ if self.held.is_some() => Vec::new(),
            Ok(Some(parts)) => parts,
            _ => vec![file.into()],
        }
    }

    /// A file's share of the progress: its size in KiB.
    pub fn units(&self, file: &Path) -> usize {
        let sizes = self.stored(file).into_iter().flat_map(|part| part.metadata());
        let kib = sizes.map(|about| about.len()).sum::<u64>() >> 10;
        self.held.as_ref().map_or(kib as usize, |held| held.1) + 1
    }
}

/// The file at `path`, or the table files in the folder at `path`.
///
/// # Errors
/// [`Error::Io`] if it cannot be listed. [`Error::Folder`] if a folder has no table
/// file, has a folder inside, or has one name in two formats, whose rows would count twice.
pub(crate) fn table_files(path: impl AsRef<Path>) -> Result<TableFiles, Error> {
    let path = path.as_ref();
    if !path.metadata().map_err(Error::io(path))?.is_dir() || parts::of(path)?.is_some() {
        return Ok(TableFiles { files: vec![path.into()], ..TableFiles::default() });
    }
    let (mut found, mut stems) = (TableFiles::default(), BTreeMap::new());
    for entry in visible_entries(path)? {
        let name = file_name(&entry);
        if entry.is_dir() {
            let problem = format!("`{name}` is a folder; put the table's files side by side");
            return Err(Error::folder(path, problem));
        }
        let is_report = |_: &&str| {
            TextStream::sample(&entry, None).is_ok_and(|sample| Report::of(&sample).is_some())
        };
        let Some(stem) = table_stem(&name).or_else(|| report_stem(&name).filter(is_report)) else {
            found.others.push(entry);
            continue;
        };
        // A zip is often left beside the table that it was unpacked to.
        let is_zip = entry.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip"));
        let inner = if is_zip && entry.is_file() { Member::of(&entry)? } else { None };
        let stem = inner.as_ref().and_then(|member| table_stem(&member.name)).unwrap_or(stem);
        let stem = stem.to_owned();
        if let Some(twin) = stems.insert(stem, name.clone()) {
            let problem = format!("`{twin}` and `{name}` may hold the same rows; keep one");
            return Err(Error::folder(path, problem));
        }
        found.files.push(entry);
    }
    // Reports are numbered in sequence, and the tenth follows the ninth.
    found.files.sort_by_cached_key(|file| {
        let name = file_name(file);
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let length = |run: &[u8]| if run[0].is_ascii_digit() { run.len() } else { 0 };
        runs.map(|run| (length(run), run.to_vec())).collect::<Vec<_>>()
    });
    if found.files.is_empty() {
        return Err(Error::folder(
            path,
            "the folder has no CSV, TSV, xlsx or Parquet file, and no report",
        ));
    }
    Ok(found)
}
