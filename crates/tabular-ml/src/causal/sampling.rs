//! Deals whole clusters to bags, trees, honest halves and folds.

use rand::seq::SliceRandom;
use tipoff_core::Stream;

use crate::cases::rows_by_key;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Clusters {
    /// The rows of each.
    pub members: Vec<Vec<usize>>,
    rows: usize,
}

/// Half of the clusters, which is at least two.
pub(super) struct Bag<'a> {
    clusters: Vec<&'a [usize]>,
    /// Whether each row is in it.
    pub holds: Vec<bool>,
}

impl Clusters {
    pub fn new(rows: usize, ids: Option<&[u32]>) -> Self {
        Self { members: rows_by_key(rows, |row| ids.map_or(row, |ids| ids[row] as usize)), rows }
    }

    fn shuffled(&self, rng: &mut Stream) -> Vec<&[usize]> {
        let mut clusters: Vec<_> = self.members.iter().map(Vec::as_slice).collect();
        clusters.shuffle(rng);
        clusters
    }

    pub fn bag(&self, rng: &mut Stream) -> Bag<'_> {
        let (mut clusters, mut holds) = (self.shuffled(rng), vec![false; self.rows]);
        clusters.truncate(clusters.len() / 2);
        clusters.iter().copied().flatten().for_each(|&row| holds[row] = true);
        Bag { clusters, holds }
    }

    /// The rows of each of at most `count` folds, none of them empty.
    pub fn folds(&self, count: usize, rng: &mut Stream) -> Vec<Vec<usize>> {
        let (clusters, count) = (self.shuffled(rng), count.min(self.members.len()));
        let fold = |at| clusters[at..].iter().step_by(count).copied().flatten().copied().collect();
        (0..count).map(fold).collect()
    }
}

impl Bag<'_> {
    /// From a `share` of the bag, the rows that choose splits and those that fill leaves.
    pub fn halves(&mut self, share: f64, honesty: f64, rng: &mut Stream) -> [Vec<u32>; 2] {
        let count = ((self.clusters.len() as f64 * share).round() as usize).max(2);
        let (drawn, _) = self.clusters.partial_shuffle(rng, count);
        let choosers = ((count as f64 * honesty).round() as usize).clamp(1, count - 1);
        <[_; 2]>::from(drawn.split_at(choosers))
            .map(|half| half.iter().copied().flatten().map(|&row| row as u32).collect())
    }
}
