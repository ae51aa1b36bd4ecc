//! Which files hold a table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::archive::Member;
use crate::Error;

/// The files of one table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct TableFiles {
    /// The files to read, in the order of their names.
    pub files: Vec<PathBuf>,
    /// The folder's other files, which are not tables. Hidden and lock files are left out.
    pub others: Vec<PathBuf>,
}

/// The file at `path`, or the table files in the folder at `path`.
///
/// # Errors
/// [`Error::Io`] if it cannot be listed. [`Error::Folder`] if a folder has no table
/// file, has a folder inside, or has one name in two formats, whose rows would count twice.
pub(crate) fn table_files(path: impl AsRef<Path>) -> Result<TableFiles, Error> {
    let path = path.as_ref();
    if !path.metadata().map_err(Error::io(path))?.is_dir() {
        return Ok(TableFiles { files: vec![path.into()], others: Vec::new() });
    }
    let (mut found, mut stems) = (TableFiles::default(), BTreeMap::new());
    for entry in visible_entries(path)? {
        let name = file_name(&entry);
        if entry.is_dir() {
            let problem = format!("`{name}` is a folder; put the table's files side by side");
            return Err(Error::folder(path, problem));
        }
        let Some(stem) = table_stem(&name) else {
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
    if found.files.is_empty() {
        return Err(Error::folder(path, "the folder has no CSV, TSV, xlsx or Parquet file"));
    }
    Ok(found)
}

/// A folder's entries in order, without hidden and lock files.
pub(crate) fn visible_entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(Error::io(folder))? {
        let path = entry.map_err(Error::io(folder))?.path();
        if !is_hidden(&file_name(&path)) {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

pub(crate) fn is_hidden(name: &str) -> bool {
    let hidden = [".", "~$", "__MACOSX", "_SUCCESS", "Thumbs.db", "desktop.ini"];
    hidden.iter().any(|start| name.starts_with(start))
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The name without its extension, if that is a table's.
pub(crate) fn table_stem(name: &str) -> Option<&str> {
    let endings = ".csv .tsv .txt .csv.gz .tsv.gz .txt.gz .xlsx .xlsm .parquet .csv.zip .zip";
    endings.split(' ').find_map(|ending| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some(stem)
    })
}
