//! A zip file that holds one table, as vendors' downloads do.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use zip::ZipArchive;

use super::names::{is_hidden, report_stem, table_stem};
use crate::error::listed;
use crate::{Error, limits};

/// The table in a zip.
pub(super) struct Member {
    path: PathBuf,
    zip: ZipArchive<BufReader<File>>,
    index: usize,
    /// Without any folder.
    pub name: String,
}

impl Member {
    /// `None` unless `path` is a whole zip and no workbook.
    pub fn of(path: &Path) -> Result<Option<Self>, Error> {
        let mut file = BufReader::new(File::open(path).map_err(Error::io(path))?);
        let is_zip = file.fill_buf().map_err(Error::io(path))?.starts_with(b"PK");
        let Some(mut zip) = is_zip.then(|| ZipArchive::new(file).ok()).flatten() else {
            return Ok(None);
        };
        let mut tables = Vec::new();
        for index in 0..zip.len() {
            let Ok(member) = zip.by_index_raw(index) else { return Ok(None) };
            let whole = String::from_utf8_lossy(member.name_raw());
            let name = whole.rsplit(['/', '\\']).next().unwrap_or_default();
            if whole.starts_with("xl/") {
                return Ok(None);
            }
            // CSMAR describes each table in a text file beside it.
            if table_stem(name).or(report_stem(name)).is_some()
                && !is_hidden(name)
                && !name.contains("[DES]")
            {
                tables.push((index, name.to_owned()));
            }
        }
        // Beside a table, such a file is its description or a log of the export.
        if tables.iter().any(|table| table_stem(&table.1).is_some()) {
            tables.retain(|table| table_stem(&table.1).is_some());
        }
        let problem = match &tables[..] {
            [(index, name)] => {
                return Ok(Some(Self {
                    path: path.into(),
                    zip,
                    index: *index,
                    name: name.clone(),
                }));
            }
            [] => "the zip file holds no table, and is not an xlsx workbook".into(),
            _ => {
                let names = listed(tables.iter().map(|table| &table.1));
                format!("the zip file holds several tables ({names}); unpack it")
            }
        };
        Err(Error::format(path, problem))
    }

    /// Gives `read` a temporary copy of the table. Errors name the zip in its place.
    pub fn unpacked<T>(mut self, read: impl FnOnce(&Path) -> Result<T, Error>) -> Result<T, Error> {
        let copy = self.unpack()?;
        read(copy.path()).map_err(|error| {
            let message = error.to_string().replace(&*copy.path().to_string_lossy(), &self.name);
            Error::format(&self.path, message)
        })
    }

    fn unpack(&mut self) -> Result<NamedTempFile, Error> {
        let path = &*self.path;
        let unreadable = |cause: &dyn std::fmt::Display| {
            Error::format(path, format!("the zip file cannot be unpacked ({cause})"))
        };
        let member = self.zip.by_index(self.index).map_err(|e| unreadable(&e))?;
        let (size, packed) = (member.size(), path.metadata().map_err(Error::io(path))?.len());
        let ratio = size.saturating_sub(limits::GZIP_FREE_BYTES) / packed.max(1);
        limits::require(path, ratio, limits::ZIP_RATIO, "bytes unpacked from each byte of a zip")?;
        let mut copy = NamedTempFile::new().map_err(Error::io(&std::env::temp_dir()))?;
        if io::copy(&mut member.take(size + 1), &mut copy).map_err(|e| unreadable(&e))? != size {
            return Err(unreadable(&"its table is not of the stated size"));
        }
        Ok(copy)
    }
}
