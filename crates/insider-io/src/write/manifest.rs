//! The record by which a command knows its own earlier, unedited results.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, BufReader};
use std::path::Path;
use std::time::Duration;

use flate2::CrcWriter;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Hidden, so that no reader takes it for a table.
pub(super) const MANIFEST: &str = ".tipoff_manifest";

/// A file's length and CRC-32. They are to reveal an edit, not a forgery, and cost little
/// beside reading the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Checksum {
    pub bytes: u64,
    pub crc32: u32,
}

impl Checksum {
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut sum = CrcWriter::new(io::sink());
        let bytes = io::copy(&mut BufReader::with_capacity(1 << 16, File::open(path)?), &mut sum)?;
        Ok(Self { bytes, crc32: sum.crc().sum() })
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    pub command: String,
    #[serde(flatten)]
    pub checksum: Checksum,
}

/// The results in one folder, by name.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    pub files: BTreeMap<String, Entry>,
}

impl Manifest {
    /// That of `folder`, without the files that have gone since. It is empty if there is none.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(MANIFEST);
        let Ok(found) = path.symlink_metadata() else { return Ok(Self::default()) };
        let damaged = || Error::protected(&path, "this is not tipoff's list of results");
        if !found.is_file() {
            return Err(damaged());
        }
        let file = BufReader::new(File::open(&path).map_err(Error::io(&path))?);
        let mut manifest: Self = serde_json::from_reader(file).map_err(|_| damaged())?;
        manifest.files.retain(|name, _| folder.join(name).symlink_metadata().is_ok());
        Ok(manifest)
    }

    /// Whether a command other than `command` wrote the file `name`.
    pub fn is_of_another(&self, name: &str, command: &str) -> bool {
        self.files.get(name).is_some_and(|entry| entry.command != command)
    }

    /// Refuses unless `command` loses nothing by replacing or removing the file `name` in `folder`.
    pub fn require_own(&self, folder: &Path, name: &str, command: &str) -> Result<(), Error> {
        let path = folder.join(name);
        let Ok(found) = path.symlink_metadata() else { return Ok(()) };
        let whose = match self.files.get(name) {
            _ if found.is_dir() => {
                return Err(Error::io(&path)(io::ErrorKind::IsADirectory.into()));
            }
            _ if !found.is_file() => "is not a regular file".into(),
            // As `mktemp` leaves it.
            _ if found.len() == 0 => return Ok(()),
            None => "is not on record as a result of tipoff's".into(),
            Some(entry) if entry.command != command => {
                format!("is a result of `{}`", entry.command)
            }
            Some(entry) if Checksum::of(&path).map_err(Error::io(&path))? == entry.checksum => {
                return Ok(());
            }
            Some(_) => "has been edited since tipoff wrote it".into(),
        };
        Err(Error::protected(&path, format!("this file {whose}, and would be replaced")))
    }
}

/// Makes runs that share `folder` take turns with its manifest, until the value is dropped.
///
/// A lock that the system refuses, or that some other program holds for seconds, is done
/// without. At worst an entry is then lost, and its file is never replaced.
pub(super) fn lock(folder: &Path) -> Option<File> {
    let folder = File::open(folder).ok()?;
    for _ in 0..400 {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
            _ => break,
        }
    }
    Some(folder)
}
