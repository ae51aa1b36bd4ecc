//! Regroups values that may not fit in memory, as from companies to households.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::store::{Block, Budget, Store};
use crate::error::Error;

/// The buffers of all bins take this part of the budget.
const BUDGET_SHARE: u64 = 16;

/// Larger blocks are read no faster.
const LARGEST_BLOCK: usize = 1 << 20;

/// Deals values into bins, from any number of threads. Under a [`Budget`] they wait on disk, in
/// large blocks however small each value is.
#[derive(Debug)]
pub struct Shuffle<T> {
    store: Store,
    /// The bytes from which a bin's buffer is written.
    block: usize,
    /// Each with what is encoded and not yet written.
    bins: Vec<Mutex<(Bin<T>, Vec<u8>)>>,
}

/// The values that a [`Shuffle`] dealt into one bin, in the order in which they came.
#[derive(Debug)]
pub struct Bin<T> {
    held: Vec<T>,
    stored: Vec<Block>,
}

impl<T: Serialize> Shuffle<T> {
    /// With so many `bins`, and at least one.
    pub fn new(bins: usize, budget: Option<&Budget>) -> Self {
        let (bins, empty) =
            (bins.max(1), |_| (Bin { held: Vec::new(), stored: Vec::new() }, Vec::new()));
        let room = budget.map_or(0, |budget| budget.count(BUDGET_SHARE));
        let block = (room / bins).min(LARGEST_BLOCK);
        Self {
            store: Store::new(budget),
            block,
            bins: (0..bins).map(empty).map(Mutex::new).collect(),
        }
    }

    /// Deals the first of `values` to the first bin, and so on.
    ///
    /// # Errors
    /// [`Error::Scratch`] if the disk refuses them.
    pub fn deal(&self, values: impl IntoIterator<Item = T>) -> Result<(), Error> {
        let mut encoded = Vec::new();
        for (value, bin) in values.into_iter().zip(&self.bins) {
            encoded.clear();
            let is_stored = self.store.encode(&value, &mut encoded).transpose()?.is_some();
            let (bin, buffer) = &mut *bin.lock().unwrap_or_else(PoisonError::into_inner);
            if !is_stored {
                bin.held.push(value);
                continue;
            }
            if buffer.len() + encoded.len() > self.block {
                bin.flush(buffer, &self.store)?;
            }
            buffer.reserve_exact(self.block.saturating_sub(buffer.len()));
            buffer.extend_from_slice(&encoded);
            if buffer.len() > self.block {
                bin.flush(&mut std::mem::take(buffer), &self.store)?;
            }
        }
        Ok(())
    }

    /// The bins, in order.
    ///
    /// # Errors
    /// As for [`Self::deal`].
    pub fn finish(self) -> Result<Vec<Bin<T>>, Error> {
        let bins = self
            .bins
            .into_iter()
            .map(|bin| bin.into_inner().unwrap_or_else(PoisonError::into_inner));
        bins.map(|(mut bin, mut buffer)| bin.flush(&mut buffer, &self.store).map(|()| bin))
            .collect()
    }
}

impl<T> Bin<T> {
    fn flush(&mut self, buffer: &mut Vec<u8>, store: &Store) -> Result<(), Error> {
        if !buffer.is_empty() {
            self.stored.extend(store.write(buffer).transpose()?);
            buffer.clear();
        }
        Ok(())
    }
}

impl<T: Clone + DeserializeOwned> Bin<T> {
    /// The values.
    ///
    /// # Errors
    /// [`Error::Scratch`] if they cannot be read back.
    pub fn get(&self) -> Result<Cow<'_, [T]>, Error> {
        let mut values = Cow::from(&self.held);
        for block in &self.stored {
            let bytes = block.read()?;
            let mut rest = &bytes[..];
            while !rest.is_empty() {
                let (value, later) =
                    postcard::take_from_bytes(rest).map_err(|_| block.damaged())?;
                values.to_mut().push(value);
                rest = later;
            }
        }
        Ok(values)
    }

    /// The values, to keep.
    ///
    /// # Errors
    /// As for [`Self::get`].
    pub fn take(self) -> Result<Vec<T>, Error> {
        if self.stored.is_empty() { Ok(self.held) } else { self.get().map(Cow::into_owned) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bin_has_what_was_dealt_to_it_under_any_budget() {
        let value = |round: usize, bin: usize| vec![round; (round * 37 + bin * 11) % 90];
        for budget in [None, Some(1), Some(5000), Some(1 << 30)].map(|bytes| bytes.map(Budget::new))
        {
            let shuffle = Shuffle::new(3, budget.as_ref());
            (0..200).for_each(|round| shuffle.deal((0..3).map(|bin| value(round, bin))).unwrap());
            for (at, bin) in shuffle.finish().unwrap().into_iter().enumerate() {
                let expected = Vec::from_iter((0..200).map(|round| value(round, at)));
                assert_eq!(*bin.get().unwrap(), expected);
                assert_eq!(bin.take().unwrap(), expected);
            }
        }
    }
}
