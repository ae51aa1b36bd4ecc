//! Tries the arcs of many senders at once, when all arcs have one hazard.
//!
//! Sender by sender, the time goes to mispredicting how many successes each has.
//! Here their arcs are copied end to end, and one loop leaps along that line.

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use crate::Agent;
use crate::network::Adjacency;

/// A copy of this many arcs has no branch, and covers most senders.
const USUAL_ARCS: usize = 32;

/// The arcs of some senders, end to end.
#[derive(Clone, Debug, Default)]
pub(super) struct Burst {
    targets: Vec<Agent>,
    /// Where each sender's arcs end.
    ends: Vec<usize>,
    pub hits: Vec<Hit>,
}

/// An arc that passed the news.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    arc: u32,
    pub target: Agent,
    pub is_new: bool,
}

impl Burst {
    /// Keeps the line in the first-level cache.
    pub const MOST_SENDERS: usize = 256;

    /// Whether copying arcs is cheaper than leaping over them one sender at a time.
    pub fn pays(senders: usize, hazard: f64) -> bool {
        senders >= 16 && hazard >= 0.01
    }

    pub fn line_up(&mut self, adjacency: &Adjacency, senders: &[Agent]) {
        self.targets.clear();
        self.ends.clear();
        for &sender in senders {
            let span = adjacency.span(sender);
            let end = self.targets.len() + span.len();
            match adjacency.targets[span.start..].first_chunk::<USUAL_ARCS>() {
                Some(arcs) if span.len() <= USUAL_ARCS => self.targets.extend_from_slice(arcs),
                _ => self.targets.extend_from_slice(&adjacency.targets[span]),
            }
            self.targets.truncate(end);
            self.ends.push(end);
        }
    }

    /// Draws the hits and marks their targets. In one loop, each draw would wait for the last mark.
    pub fn tell(&mut self, hazard: f64, rng: &mut impl Rng, is_informed: &mut [bool]) {
        let arcs_per_unit = hazard.recip();
        let mut failures = || (rng.sample::<f64, _>(Exp1) * arcs_per_unit) as u32 as usize;
        let (targets, mut hits) = (&self.targets[..], std::mem::take(&mut self.hits));
        hits.clear();
        let mut arc = failures();
        while let Some(&target) = targets.get(arc) {
            hits.push(Hit { arc: arc as u32, target, is_new: false });
            arc += 1 + failures();
        }
        for hit in &mut hits {
            hit.is_new = !std::mem::replace(&mut is_informed[hit.target.index()], true);
        }
        self.hits = hits;
    }

    /// The place among the senders of the one whose arc was hit.
    pub fn sender_of(&self, hit: &Hit) -> usize {
        self.ends.partition_point(|&end| end <= hit.arc as usize)
    }
}
