use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tipoff_core::Table;

use super::staging::{NEW, OLD, READY, Staging};
use crate::{Error, write_csv};

/// Stages files out of sight, and publishes them all or none.
///
/// Until [`publish`](Self::publish) succeeds the folder is as it was, or does not
/// exist, and dropping the value removes what was staged. Publishing replaces files
/// of the same names and leaves all others alone, unless they are [withdrawn](Self::withdraw).
/// The folder never holds files of both runs. If the process is killed in the instant
/// of moving them, the next [`create`](Self::create) there makes one set whole again.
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
    staging: Staging,
    names: Vec<String>,
    /// The name of each file to remove, and how it must begin.
    withdrawn: Vec<(String, String)>,
}

impl OutputFolder {
    /// Prepares to write into `path`, which need not exist, nor need its parents. It lists
    /// the nearest folder that does, to clear up after killed runs.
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
        // The system's message would name the hidden folder.
        let staging =
            Staging::create(nearest).map_err(|cause| Error::io(&path)(cause.kind().into()))?;
        Ok(Self { path, staging, names: Vec::new(), withdrawn: Vec::new() })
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

    /// Stages the file `name` with what `fill` writes to it, and waits until that is on disk.
    ///
    /// # Errors
    /// [`Error::Param`] if `name` is not a bare file name or is already staged.
    /// [`Error::Io`] if writing fails; the file is then not staged.
    pub fn write_with(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        if !is_bare(name) || self.names.iter().any(|staged| staged == name) {
            return Err(Error::param("name", "a file name with no folder, used once", name));
        }
        let staged = self.staging.shelf(NEW).join(name);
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

    /// Has publishing remove the file `name`, which only some runs write, unless this one
    /// stages it. A file that does not begin with `start`, such as the first names of its
    /// header, is the user's own and stays.
    ///
    /// # Errors
    /// [`Error::Param`] if `name` is not a bare file name or `start` is empty.
    pub fn withdraw(&mut self, name: &str, start: &str) -> Result<(), Error> {
        if !is_bare(name) || start.is_empty() {
            return Err(Error::param("name", "a file name with no folder, and its start", name));
        }
        self.withdrawn.push((name.into(), start.into()));
        Ok(())
    }

    /// Whether the folder has a regular file `name` that begins with `start`.
    pub(crate) fn holds(&self, name: &str, start: &str) -> bool {
        let (path, mut found) = (self.path.join(name), vec![0; start.len()]);
        path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut found)).is_ok()
            && found == start.as_bytes()
    }

    /// Moves the staged files into place, with two renamings for each.
    ///
    /// # Errors
    /// [`Error::Io`] if one cannot be moved, or a folder or device has its name. The
    /// earlier files are then put back.
    pub fn publish(mut self) -> Result<(), Error> {
        if !self.path.exists() {
            return self.publish_new().map_err(Error::io(&self.path));
        }
        self.staging.aim_at(&self.path);
        let moves = self.moves()?;
        for (done, (from, to)) in moves.iter().enumerate() {
            let Err(cause) = fs::rename(from, to) else { continue };
            if moves[..done].iter().rev().any(|(from, to)| fs::rename(to, from).is_err()) {
                self.staging.keep();
            }
            return Err(Error::io(&self.path)(cause));
        }
        Ok(())
    }

    /// The renamings that take all the earlier files out, and only then bring the new ones in.
    fn moves(&self) -> Result<Vec<(PathBuf, PathBuf)>, Error> {
        for target in self.names.iter().map(|name| self.path.join(name)) {
            if target.is_dir() {
                return Err(Error::io(&target)(io::ErrorKind::IsADirectory.into()));
            } else if target.exists() && !target.is_file() {
                return Err(Error::io(&target)(io::Error::other("this is not a regular file")));
            }
        }
        let mut earlier: BTreeSet<&String> = (self.withdrawn.iter())
            .filter_map(|(name, start)| self.holds(name, start).then_some(name))
            .collect();
        let [new, old, ready] = [NEW, OLD, READY].map(|shelf| self.staging.shelf(shelf));
        let bring = |shelf: &Path, name: &String| (shelf.join(name), self.path.join(name));
        // One file takes another's place in one step.
        if let ([name], true) = (&self.names[..], earlier.is_empty()) {
            return Ok(vec![bring(&new, name)]);
        }
        earlier.extend(self.names.iter().filter(|n| self.path.join(n).symlink_metadata().is_ok()));
        let out = earlier.into_iter().map(|name| (self.path.join(name), old.join(name)));
        let turn = (new, ready.clone());
        Ok(out.chain([turn]).chain(self.names.iter().map(|name| bring(&ready, name))).collect())
    }

    fn publish_new(&self) -> io::Result<()> {
        let parents = self.path.ancestors().skip(1);
        let missing: Vec<_> = parents.take_while(|p| *p != Path::new("") && !p.exists()).collect();
        let made = missing.first().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::rename(self.staging.shelf(NEW), &self.path)).inspect_err(|_| {
            missing.iter().for_each(|parent| drop(fs::remove_dir(parent)));
        })
    }
}

fn is_bare(name: &str) -> bool {
    Path::new(name).file_name() == Some(name.as_ref())
}
