//! Finds, cheaply, the rows that may undo or repeat others or be undone.
//!
//! It works on hashes. A collision only gathers a row that is then left as it is.

use std::hash::{BuildHasher, Hash};

use foldhash::HashSet;
use foldhash::fast::FixedState;
use rayon::slice::ParallelSliceMut;

use super::hashes::Hashes;
use super::{Effect, Entry};

const HIGH_HALF: u64 = !0 << 32;

/// Marks a holding of which only the rows that are no plain fills with an id are concerned.
const WITHOUT_ID: u8 = 0;

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

pub(super) struct Survey {
    pub has_several_files: bool,
    /// The hashes of the ids, investors and holdings whose rows are to be gathered.
    suspects: HashSet<u64>,
    /// One for each row with a trade id, if files have such ids.
    trade_ids: Hashes,
    /// One for each distinct row of each file, if there are several: the high half of the
    /// investor's hash, and the low half of the content's.
    fingerprints: Hashes,
    file: u32,
    file_fingerprints: Vec<u64>,
}

impl Survey {
    pub fn new(has_several_files: bool, empty: Hashes) -> Self {
        Self {
            has_several_files,
            suspects: HashSet::default(),
            trade_ids: empty.clone(),
            fingerprints: empty,
            file: 0,
            file_fingerprints: Vec::new(),
        }
    }

    pub fn restart(&mut self) {
        self.finish();
        self.suspects.clear();
        self.file = 0;
    }

    #[inline]
    pub fn note(&mut self, entry: &Entry<&str>) {
        if !(entry.effect.is_fill() || entry.effect == Effect::Superseded) {
            let ids = [entry.id, entry.original].into_iter().filter(|id| !id.is_empty());
            let others = match entry.names_its_trade() {
                true => hash((entry.holding(), WITHOUT_ID)),
                false => hash(entry.holding()),
            };
            self.suspects.extend(ids.map(hash).chain([others]));
        }
        if entry.effect == Effect::PartialFill && !entry.order.is_empty() {
            self.suspects.insert(hash((entry.holding(), entry.order)));
        }
        if entry.has_trade_id() {
            self.trade_ids.push(hash((entry.holding(), entry.id)));
        }
        if self.has_several_files {
            // A file that is too large is taken for several, which at worst gathers more rows.
            let is_full = self.file_fingerprints.len() >= self.fingerprints.most;
            if std::mem::replace(&mut self.file, entry.place.file) != entry.place.file || is_full {
                self.end_file();
            }
            let investor = hash(entry.investor) & HIGH_HALF;
            self.file_fingerprints.push(investor | hash(entry.content()) & !HIGH_HALF);
        }
    }

    fn end_file(&mut self) {
        self.file_fingerprints.par_sort_unstable();
        self.file_fingerprints.dedup();
        self.file_fingerprints.drain(..).for_each(|hash| self.fingerprints.push(hash));
    }

    /// Whether there is anything to gather.
    pub fn finish(&mut self) -> bool {
        self.end_file();
        self.file_fingerprints = Vec::new();
        for (hashes, part) in [(&mut self.trade_ids, !0), (&mut self.fingerprints, HIGH_HALF)] {
            self.suspects.extend(hashes.take_repeats().into_iter().map(|hash| hash & part));
        }
        !self.suspects.is_empty()
    }

    pub fn concerns(&self, entry: &Entry<&str>) -> bool {
        let (holding, id) = (entry.holding(), entry.id);
        let keys = [hash(holding), hash(entry.investor) & HIGH_HALF, hash(id), hash((holding, id))];
        let is_unnamed = id.is_empty() || !entry.effect.is_fill();
        keys.iter().chain([&hash((holding, entry.order))]).any(|key| self.suspects.contains(key))
            || (is_unnamed && self.suspects.contains(&hash((holding, WITHOUT_ID))))
    }
}
