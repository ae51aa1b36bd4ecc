//! Finds each table's files in a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{ReadParams, TableKind};
use crate::Error;
use crate::error::listed;
use crate::spelling::text::among;
use crate::table::names::{entry_stem, file_name, report_stem, table_stem, visible_entries};
use crate::table::{TableFiles, table_files};

const UNREADABLE: &str =
    "xls xlsb ods numbers json jsonl xml gz bz2 xz zst 7z feather arrow pq dta sav pkl";

pub(super) struct Located {
    pub kind: TableKind,
    pub path: PathBuf,
    /// The path as reports show it.
    pub name: String,
    /// Whether it is a folder of separate tables, each of which may be named for a company.
    pub is_folder: bool,
    pub files: TableFiles,
}

impl Located {
    pub fn new(folder: &Path, kind: TableKind, path: PathBuf) -> Result<Self, Error> {
        let files = table_files(&path)?;
        let (name, is_folder) = (relative_name(folder, &path), files.files != [path.as_path()]);
        Ok(Self { kind, path, name, is_folder, files })
    }

    fn in_memory(kind: TableKind, files: TableFiles) -> Self {
        let name = kind.name();
        Self { kind, path: name.into(), name: name.into(), is_folder: false, files }
    }

    pub fn name_of(&self, file: &Path) -> String {
        if self.is_folder {
            format!("{}/{}", self.name, file_name(file))
        } else {
            self.name.clone()
        }
    }
}

/// The table that a folder's entry is, by its name.
pub(crate) fn kind_of(entry: &Path) -> Option<TableKind> {
    let stem = stem(entry)?;
    TableKind::ALL.iter().copied().find(|kind| kind.name() == stem)
}

fn stem(entry: &Path) -> Option<String> {
    let name = file_name(entry).to_lowercase();
    entry_stem(&name, entry.is_dir()).map(String::from)
}

/// The folder's entry that is named after a table.
pub(super) fn find(folder: &Path, kind: TableKind) -> Option<PathBuf> {
    visible_entries(folder).ok()?.into_iter().find(|entry| is_named(entry, kind))
}

/// Whether the name of any of the folder's entries holds `word`, which is in lower case.
pub(super) fn mentions(folder: &Path, word: &str) -> bool {
    let mut entries = visible_entries(folder).into_iter().flatten();
    entries.any(|entry| file_name(&entry).to_lowercase().contains(word))
}

fn is_named(entry: &Path, kind: TableKind) -> bool {
    stem(entry).is_some_and(|stem| stem == kind.name())
}

/// The tables of these `kinds`, of which the first is required, and a note on the files that are
/// left.
pub(super) fn locate(
    folder: Option<&Path>,
    held: &BTreeMap<TableKind, TableFiles>,
    params: &ReadParams,
    kinds: &[TableKind],
) -> Result<(Vec<Located>, Option<String>), Error> {
    let (has_folder, folder) = (folder.is_some(), folder.unwrap_or(Path::new("")));
    if folder.is_file() {
        return Err(Error::folder(
            folder,
            "this is a file; give its folder, and name the file with `ReadParams::files.trades FILE`",
        ));
    }
    let named: Vec<_> = params.files.values().filter_map(|path| path.canonicalize().ok()).collect();
    let mut left = if has_folder { visible_entries(folder)? } else { Vec::new() };
    left.retain(|entry| !entry.canonicalize().is_ok_and(|entry| named.contains(&entry)));

    let mut tables = Vec::new();
    for &kind in kinds {
        if let Some(files) = held.get(&kind) {
            tables.push(Located::in_memory(kind, files.clone()));
            continue;
        }
        let path = match params.files.get(&kind) {
            Some(path) => Some(path.clone()),
            None => take(folder, &mut left, kind)?,
        };
        tables.extend(path.map(|path| Located::new(folder, kind, path)).transpose()?);
    }
    left.retain(|entry| {
        let name = file_name(entry).to_lowercase();
        let is_report = |name| tables.is_empty() && report_stem(name).is_some();
        let resembles = |&kind: &TableKind| name.contains(kind.name()) || is_near_miss(entry, kind);
        table_stem(&name).is_some() || is_report(&name) || kinds.iter().any(resembles)
    });
    let names = listed(left.iter().map(|entry| file_name(entry)));
    if tables.first().is_none_or(|table| table.kind != kinds[0]) {
        if !has_folder {
            return Err(Error::param("trades", "given", "none"));
        }
        let seen = if left.is_empty() { String::new() } else { format!(" (it has {names})") };
        let problem = format!(
            "the folder has no trades table{seen}; add trades.csv or a folder `trades`, or name \
                 the file with `ReadParams::files.trades FILE`"
        );
        return Err(Error::folder(folder, problem));
    }
    Ok((tables, (!left.is_empty()).then(|| format!("not read: {names}"))))
}

fn take(
    folder: &Path,
    entries: &mut Vec<PathBuf>,
    kind: TableKind,
) -> Result<Option<PathBuf>, Error> {
    let mut found: Vec<_> = entries.extract_if(.., |entry| is_named(entry, kind)).collect();
    let problem = if found.len() > 1 {
        let names = listed(found.iter().map(|entry| file_name(entry)));
        format!(
            "{names} could each be the {kind} table; keep one, or choose with `ReadParams::files.{kind} FILE`"
        )
    } else if let Some(miss) =
        entries.iter().find(|entry| found.is_empty() && is_near_miss(entry, kind))
    {
        let name = file_name(miss);
        match stem(miss) {
            Some(_) => format!(
                "`{name}` looks like the {kind} table; rename it, name it with \
                     `ReadParams::files.{kind} FILE`, or move it away"
            ),
            None => format!(
                "`{name}` is in a format that cannot be read; save it as CSV, xlsx or \
                     Parquet, or move it away"
            ),
        }
    } else {
        return Ok(found.pop());
    };
    Err(Error::folder(folder, problem))
}

/// Whether the entry has the table's name but for a slip of the keys, or in another format.
fn is_near_miss(entry: &Path, kind: TableKind) -> bool {
    let name = file_name(entry).to_lowercase();
    let is_data =
        stem(entry).is_some() || name.rsplit('.').next().is_some_and(|end| among(end, UNREADABLE));
    is_data && is_misspelled(&name, kind)
}

/// Whether a `name` in lower case is the table's, but for its endings and a slip of the keys.
pub(crate) fn is_misspelled(name: &str, kind: TableKind) -> bool {
    let slips = if kind.name().len() > 8 { 2 } else { 1 };
    strsim::osa_distance(name.split('.').next().unwrap_or(""), kind.name()) <= slips
}

fn relative_name(folder: &Path, path: &Path) -> String {
    let resolved =
        || Some(path.canonicalize().ok()?.strip_prefix(folder.canonicalize().ok()?).ok()?.into());
    let inside: Option<PathBuf> = if path.parent() == Some(folder) { None } else { resolved() };
    let parts: Vec<_> = inside.iter().flatten().map(|part| part.to_string_lossy()).collect();
    if parts.is_empty() { file_name(path) } else { parts.join("/") }
}
