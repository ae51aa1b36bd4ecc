//! What the names of files say.

use std::path::{Path, PathBuf};

use crate::Error;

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
    stem(name, ".csv .tsv .txt .csv.gz .tsv.gz .txt.gz .xlsx .xlsm .parquet .csv.zip .xml.zip .zip")
}

/// The name without its extension, if a report of trades may have that, as other files do.
pub(crate) fn report_stem(name: &str) -> Option<&str> {
    stem(name, ".xml .log .fix .xml.gz .log.gz .fix.gz")
}

fn stem<'a>(name: &'a str, endings: &str) -> Option<&'a str> {
    endings.split(' ').find_map(|ending| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        end.eq_ignore_ascii_case(ending).then_some(stem)
    })
}

/// The name by which a file or folder may be a table. Spark gives its folders an extension.
pub(crate) fn entry_stem(name: &str, is_folder: bool) -> Option<&str> {
    if is_folder {
        return name.strip_suffix(".parquet").or(Some(name));
    }
    table_stem(name).or(report_stem(name).filter(|stem| stem.eq_ignore_ascii_case("trades")))
}
