use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tipoff_core::Table;

use crate::{Error, write_csv};

/// Stages files out of sight, and publishes them all or none.
///
/// Until [`publish`](Self::publish) succeeds the folder is as it was, or does not
/// exist, and dropping the value removes what was staged. Publishing replaces files
/// of the same names and leaves all others alone.
///
/// ```
/// # let parent = tempfile::tempdir()?;
/// let path = parent.path().join("results/march");
/// let mut out = insider_io::OutputFolder::create(&path)?;
/// out.write("summary.json", "{}")?;
/// assert!(!path.exists());
/// out.publish()?;
/// assert_eq!(std::fs::read_to_string(path.join("summary.json"))?, "{}");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "nothing is written until `publish` is called"]
pub struct OutputFolder {
    path: PathBuf,
    /// Holds the folders `new` and `old`.
    staging: TempDir,
    names: Vec<String>,
}

impl OutputFolder {
    /// Prepares to write into `path`, which need not exist, nor need its parents.
    ///
    /// # Errors
    /// [`Error::Io`] if nothing can be written there.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        // The parent of a bare file name is the empty path.
        let path = Some(path.as_ref()).filter(|path| *path != Path::new(""));
        let path: PathBuf = path.unwrap_or(Path::new(".")).components().collect();
        // The nearest folder that exists is on the same file system, so renaming works.
        let nearest = path.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
        if !nearest.is_dir() {
            return Err(Error::io(nearest)(io::ErrorKind::NotADirectory.into()));
        }
        let stage = || {
            let staging = tempfile::Builder::new().prefix(".tipoff-").tempdir_in(nearest)?;
            ["new", "old"].iter().try_for_each(|name| fs::create_dir(staging.path().join(name)))?;
            Ok(staging)
        };
        let staging = stage().map_err(|cause: io::Error| Error::io(&path)(cause.kind().into()))?;
        Ok(Self { path, staging, names: Vec::new() })
    }

    /// Where the files will be published.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Stages the file `name` with these `contents`.
    ///
    /// # Errors
    /// As for [`write_with`](Self::write_with).
    pub fn write(&mut self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), Error> {
        self.write_with(name, |out| out.write_all(contents.as_ref()))
    }

    /// Stages `table` as the CSV file `name`; see [`write_csv`].
    ///
    /// # Errors
    /// As for [`write_with`](Self::write_with).
    pub fn write_table(&mut self, name: &str, table: &Table) -> Result<(), Error> {
        self.write_with(name, |out| write_csv(table, out))
    }

    /// Stages the file `name` with what `fill` writes to it.
    ///
    /// # Errors
    /// [`Error::Param`] if `name` is not a bare file name or is already staged.
    /// [`Error::Io`] if writing fails; the file is then not staged.
    pub fn write_with(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        if Path::new(name).file_name() != Some(name.as_ref())
            || self.names.iter().any(|n| n == name)
        {
            return Err(Error::param("name", "a file name with no folder, used once", name));
        }
        let staged = self.staged("new", name);
        let write = || {
            let mut out = BufWriter::new(File::create(&staged)?);
            fill(&mut out)?;
            out.into_inner()?.sync_all()
        };
        write().map_err(|cause| {
            // The failure to write is the one worth reporting.
            let _ = fs::remove_file(&staged);
            Error::io(&self.path.join(name))(cause)
        })?;
        self.names.push(name.into());
        Ok(())
    }

    /// Moves the staged files into place.
    ///
    /// # Errors
    /// [`Error::Io`] if one cannot be moved, or a folder has its name. The earlier
    /// files are then put back.
    pub fn publish(mut self) -> Result<(), Error> {
        if !self.path.exists() {
            return self.publish_new().map_err(Error::io(&self.path));
        }
        let mut moves = Vec::new();
        for name in &self.names {
            let Err(cause) = self.replace(name, &mut moves) else { continue };
            let failures = moves.iter().rev().filter(|(from, to)| fs::rename(to, from).is_err());
            // Earlier results that could not be put back must not be deleted with the rest.
            self.staging.disable_cleanup(failures.count() > 0);
            return Err(Error::io(&self.path.join(name))(cause));
        }
        Ok(())
    }

    fn publish_new(&self) -> io::Result<()> {
        let parents = self.path.ancestors().skip(1);
        let missing: Vec<_> = parents.take_while(|p| *p != Path::new("") && !p.exists()).collect();
        let made = missing.first().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::rename(self.staging.path().join("new"), &self.path)).inspect_err(
            |_| {
                missing.iter().for_each(|parent| drop(fs::remove_dir(parent)));
            },
        )
    }

    fn replace(&self, name: &str, moves: &mut Vec<(PathBuf, PathBuf)>) -> io::Result<()> {
        let mut rename =
            |from: PathBuf, to: PathBuf| fs::rename(&from, &to).map(|()| moves.push((from, to)));
        let target = self.path.join(name);
        match target.symlink_metadata() {
            Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(_) => rename(target.clone(), self.staged("old", name))?,
            Err(_) => {}
        }
        rename(self.staged("new", name), target)
    }

    fn staged(&self, shelf: &str, name: &str) -> PathBuf {
        self.staging.path().join(shelf).join(name)
    }
}
