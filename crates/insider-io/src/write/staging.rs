//! The hidden folder in which a run prepares its files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

const PREFIX: &str = ".tipoff-";
/// Locked for as long as the run lives.
const LOCK: &str = "lock";
/// The run's files.
pub(super) const NEW: &str = "new";
/// The earlier files that have been moved out of the way.
pub(super) const OLD: &str = "old";
/// What [`NEW`] is called once all of those have.
pub(super) const READY: &str = "ready";

#[derive(Debug)]
pub(super) struct Staging {
    // Closed first, as Windows does not remove an open file.
    _lock: File,
    folder: TempDir,
}

impl Staging {
    /// A new one in `parent`, once those of killed runs are cleared away.
    pub fn create(parent: &Path) -> io::Result<Self> {
        let entries = parent.read_dir().into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_type().is_ok_and(|sort| sort.is_dir())) {
            if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
                // One that is in use or cannot be cleared is no obstacle.
                let _ = recover(&entry.path(), parent);
            }
        }
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        [NEW, OLD].iter().try_for_each(|shelf| fs::create_dir(folder.path().join(shelf)))?;
        // It gets its name only when locked, so that no other run finds it free.
        let unnamed = folder.path().join("locking");
        let lock = File::create(&unnamed)?;
        if lock.try_lock().is_ok() {
            fs::rename(unnamed, folder.path().join(LOCK))?;
        }
        Ok(Self { _lock: lock, folder })
    }

    pub fn shelf(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Readies it for moving files into `target`, which is where recovery would have to put them.
    pub fn aim_at(&self, target: &Path) {
        let parent = self.folder.path().parent().and_then(|parent| parent.canonicalize().ok());
        if parent != target.canonicalize().ok() {
            let _ = fs::remove_file(self.shelf(LOCK));
        }
    }

    /// Leaves it on disk, for the next run to recover.
    pub fn keep(&mut self) {
        self.folder.disable_cleanup(true);
    }
}

/// Removes the `staging` of a dead run. If that was in the middle of publishing, `target`
/// first gets the rest of the set of files that it has a part of. Nothing is overwritten.
fn recover(staging: &Path, target: &Path) -> io::Result<()> {
    let lock = File::open(staging.join(LOCK))?;
    lock.try_lock()?;
    let shelf = staging.join(if staging.join(READY).exists() { READY } else { OLD });
    if !shelf.symlink_metadata()?.is_dir() {
        return Err(io::ErrorKind::NotADirectory.into());
    }
    let names = shelf.read_dir()?.map(|entry| Ok(entry?.file_name()));
    let names = names.collect::<io::Result<Vec<_>>>()?;
    if names.iter().any(|name| target.join(name).symlink_metadata().is_ok()) {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    names.iter().try_for_each(|name| fs::rename(shelf.join(name), target.join(name)))?;
    drop(lock);
    fs::remove_dir_all(staging)
}
