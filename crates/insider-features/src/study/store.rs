//! Values that wait on disk, so that a large market fits a budget of memory.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Keyed, Names, runs};
use crate::error::Error;

/// What a trade costs while it is screened in memory, with all that is made from it.
const BYTES_A_TRADE: u64 = 640;

/// So many encoded rows still fit the processor's cache.
const ROWS_A_WRITE: usize = 1 << 13;

/// The memory that a market's trades may take, with all that is computed from them, and the folder
/// in which the rest waits. Prices, and about a kilobyte for each investor, come on top.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Budget {
    /// The bytes.
    pub bytes: u64,
    /// Its files have no name, and are gone when the process ends, however it does.
    pub folder: PathBuf,
}

impl Budget {
    /// With the system's temporary folder, which on some systems is itself in memory.
    pub fn new(bytes: u64) -> Self {
        Self { bytes, folder: std::env::temp_dir() }
    }

    /// The most trades that are screened in memory.
    pub fn trades(&self) -> usize {
        self.count(BYTES_A_TRADE)
    }

    /// How many things of that size fit, and at least one.
    pub fn count(&self, bytes_each: u64) -> usize {
        usize::try_from(self.bytes / bytes_each.max(1)).unwrap_or(usize::MAX).max(1)
    }
}

tipoff_core::setters!(Budget { folder: PathBuf });

/// Keeps values in memory or, under a [`Budget`], in one file. That is made on the first use, and
/// freed with the last value in it.
#[derive(Clone, Debug, Default)]
pub struct Store(Option<Arc<Scratch>>);

#[derive(Debug)]
struct Scratch {
    folder: PathBuf,
    file: Mutex<Option<File>>,
    fault: OnceLock<Error>,
}

impl Scratch {
    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T, Error> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match &mut *file {
            Some(file) => Ok(file),
            none => tempfile::tempfile_in(&self.folder).map(|file| none.insert(file)),
        };
        file.and_then(work).map_err(|cause| self.fail(cause))
    }

    /// Adds `value` to `bytes`.
    fn encode(&self, value: &impl Serialize, bytes: &mut Vec<u8>) -> Result<(), Error> {
        postcard::serialize_with_flavor(value, Encoded(bytes)).map_err(|cause| self.fail(cause))
    }

    fn fail(&self, cause: impl ToString) -> Error {
        let error = || Error::Scratch { folder: self.folder.clone(), cause: cause.to_string() };
        self.fault.get_or_init(error).clone()
    }
}

/// Takes postcard's output. Its own vector calls `memcpy` for every number of a byte or two.
struct Encoded<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Encoded<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [a] => self.0.push(a),
            [a, b] => self.0.extend([a, b]),
            [a, b, c] => self.0.extend([a, b, c]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

/// Bytes in a [`Store`]'s file.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    scratch: Arc<Scratch>,
    start: u64,
    pub length: usize,
}

impl PartialEq for Block {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scratch, &other.scratch) && self.start == other.start
    }
}

impl Block {
    pub fn read(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; self.length];
        self.scratch.with_file(|file| {
            file.seek(SeekFrom::Start(self.start))?;
            file.read_exact(&mut bytes)
        })?;
        Ok(bytes)
    }

    /// The error for bytes that are not those written.
    pub fn damaged(&self) -> Error {
        self.scratch.fail("what was written there is damaged")
    }
}

impl Store {
    /// In memory without a `budget`.
    pub fn new(budget: Option<&Budget>) -> Self {
        Self(budget.map(|budget| {
            let (file, fault) = Default::default();
            Arc::new(Scratch { folder: budget.folder.clone(), file, fault })
        }))
    }

    /// Keeps `value`.
    ///
    /// # Errors
    /// [`Error::Scratch`] if the disk refuses it.
    pub fn put<T: Serialize>(&self, value: T) -> Result<Stash<T>, Error> {
        let Some(scratch) = &self.0 else { return Ok(value.into()) };
        let mut bytes = Vec::new();
        scratch.encode(&value, &mut bytes)?;
        drop(value);
        Ok(Stash(Place::Stored(append(scratch, &bytes)?, None)))
    }

    /// Keeps a copy of each of `slices`, with few writes however small they are.
    ///
    /// # Errors
    /// As for [`Self::put`].
    pub fn put_slices<T: Clone + Serialize + Send + Sync>(
        &self,
        slices: &[&[T]],
    ) -> Result<Vec<Stash<Vec<T>>>, Error> {
        let Some(scratch) = &self.0 else {
            return Ok(slices.iter().map(|slice| slice.to_vec().into()).collect());
        };
        let written =
            runs(slices.iter().map(|slice| slice.len()), ROWS_A_WRITE).into_par_iter().map(|run| {
                let (mut bytes, mut places) = (Vec::new(), Vec::new());
                for slice in &slices[run] {
                    let start = bytes.len();
                    scratch.encode(slice, &mut bytes)?;
                    places.push(start..bytes.len());
                }
                let whole = append(scratch, &bytes)?;
                let part = |place: Range<usize>| {
                    let (start, length) = (whole.start + place.start as u64, place.len());
                    Stash(Place::Stored(Block { start, length, ..whole.clone() }, None))
                };
                Ok(places.into_iter().map(part).collect())
            });
        Ok(written.collect::<Result<Vec<Vec<_>>, Error>>()?.into_iter().flatten().collect())
    }

    /// Keeps `value`, but for its names, which stay in memory, where many values share them.
    ///
    /// # Errors
    /// As for [`Self::put`].
    pub fn put_keyed<T: Keyed + Serialize>(&self, mut value: T) -> Result<Stash<T>, Error> {
        if self.0.is_none() {
            return Ok(value.into());
        }
        let names = value.names().clone();
        value.relabel(&Names::default());
        let mut stash = self.put(value)?;
        if let Place::Stored(_, label) = &mut stash.0 {
            *label = Some((names, T::relabel));
        }
        Ok(stash)
    }

    /// Whether all went well so far.
    ///
    /// # Errors
    /// The first [`Error::Scratch`] of any writing or reading.
    pub fn check(&self) -> Result<(), Error> {
        self.0.as_ref().and_then(|scratch| scratch.fault.get().cloned()).map_or(Ok(()), Err)
    }

    /// Adds `value` to `bytes`. `None` for a store in memory.
    pub(super) fn encode(
        &self,
        value: &impl Serialize,
        bytes: &mut Vec<u8>,
    ) -> Option<Result<(), Error>> {
        Some(self.0.as_ref()?.encode(value, bytes))
    }

    /// `None` for a store in memory.
    pub(crate) fn write(&self, bytes: &[u8]) -> Option<Result<Block, Error>> {
        Some(append(self.0.as_ref()?, bytes))
    }
}

fn append(scratch: &Arc<Scratch>, bytes: &[u8]) -> Result<Block, Error> {
    let start = scratch.with_file(|file| {
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes).map(|()| start)
    })?;
    Ok(Block { scratch: scratch.clone(), start, length: bytes.len() })
}

/// A value in a [`Store`].
#[derive(Clone, Debug)]
pub struct Stash<T>(Place<T>);

/// A value's names, and how to give them back.
type Label<T> = (Names, fn(&mut T, &Names));

#[derive(Clone, Debug)]
enum Place<T> {
    Held(Box<T>),
    Stored(Block, Option<Label<T>>),
}

impl<T> From<T> for Stash<T> {
    fn from(value: T) -> Self {
        Self(Place::Held(value.into()))
    }
}

impl<T: Clone + DeserializeOwned> Stash<T> {
    /// The value.
    ///
    /// # Errors
    /// [`Error::Scratch`] if it cannot be read back.
    pub fn get(&self) -> Result<Cow<'_, T>, Error> {
        match &self.0 {
            Place::Held(value) => Ok(Cow::Borrowed(value)),
            Place::Stored(block, label) => {
                let mut value =
                    postcard::from_bytes(&block.read()?).map_err(|_| block.damaged())?;
                label.iter().for_each(|(names, relabel)| relabel(&mut value, names));
                Ok(Cow::Owned(value))
            }
        }
    }

    /// The value, to keep.
    ///
    /// # Errors
    /// As for [`Self::get`].
    pub fn take(self) -> Result<T, Error> {
        match self.0 {
            Place::Held(value) => Ok(*value),
            Place::Stored(..) => self.get().map(Cow::into_owned),
        }
    }
}
