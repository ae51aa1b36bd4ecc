//! The homology classes of one dimension, and the reduction that finds which of them a cycle ends.

use std::collections::{BTreeSet, BinaryHeap};

use foldhash::HashMap;

/// A simplex: the rank of its longest edge in the high half, and the rest in the low.
pub(super) type Key = u64;

pub(super) fn rank(key: Key) -> usize {
    (key >> 32) as usize
}

/// A sum of simplices modulo 2.
#[derive(Default)]
pub(super) struct Chain {
    heap: BinaryHeap<Key>,
    /// No class that was born before this key is alive, so nothing before it matters.
    floor: Key,
}

impl Chain {
    #[inline]
    pub fn add(&mut self, key: Key) {
        if key >= self.floor {
            self.heap.push(key);
        }
    }

    fn pop(&mut self) -> Option<Key> {
        loop {
            let key = self.heap.pop()?;
            if self.heap.peek() != Some(&key) {
                return Some(key);
            }
            self.heap.pop();
        }
    }
}

#[derive(Default)]
pub(super) struct Classes {
    /// The simplices that gave birth to the classes that are alive.
    pub alive: BTreeSet<Key>,
    /// For each that has died, the older classes to which it is now equal.
    dead: HashMap<Key, Vec<Key>>,
    chain: Chain,
}

impl Classes {
    /// Makes the cycle that `fill` writes a boundary, and returns the class that dies, if any.
    /// `lower` may replace a simplex by older ones that are equal to it in homology.
    pub fn bound(
        &mut self,
        fill: impl FnOnce(&mut Chain),
        lower: impl Fn(Key, &mut Chain),
    ) -> Option<Key> {
        self.chain.floor = *self.alive.first()?;
        fill(&mut self.chain);
        let mut classes = Vec::new();
        while let Some(key) = self.chain.pop() {
            if self.alive.contains(&key) {
                classes.push(key);
            } else if let Some(older) = self.dead.get(&key) {
                older.iter().for_each(|&key| self.chain.add(key));
            } else {
                lower(key, &mut self.chain);
            }
        }
        let (youngest, older) = classes.split_first()?;
        self.alive.remove(youngest);
        self.dead.insert(*youngest, older.into());
        Some(*youngest)
    }
}
