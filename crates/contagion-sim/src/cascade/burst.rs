//! Tries the arcs of many senders at once, when all arcs have one hazard.
//!
//! Sender by sender, the time goes to mispredicting how many successes each has.
//! Here their arcs are laid end to end, the successes are drawn along that line,
//! and a merge without branches says whose they are.

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use crate::Agent;
use crate::network::Adjacency;

/// An arc that passed the news.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Success {
    /// Its place among the senders.
    pub sender: usize,
    pub arc: usize,
}

/// Reusable memory for [`Self::draw`].
#[derive(Clone, Debug, Default)]
pub(super) struct Burst {
    /// Where each sender's arcs end: on the line, and in the adjacency.
    ends: Vec<(usize, usize)>,
    hits: Vec<usize>,
    successes: Vec<Success>,
}

impl Burst {
    /// Fewer are quicker one by one.
    pub const FEWEST_SENDERS: usize = 16;
    /// Keeps the buffers in the first-level cache.
    pub const MOST_SENDERS: usize = 256;

    /// The successes in the order of `senders`, and then of their arcs.
    pub fn draw(
        &mut self,
        adjacency: &Adjacency,
        senders: &[Agent],
        hazard: f64,
        rng: &mut impl Rng,
    ) -> &[Success] {
        if hazard == 0.0 {
            return &[];
        }
        let Self { ends, hits, successes } = self;
        let mut length = 0;
        ends.clear();
        ends.extend(senders.iter().map(|&sender| {
            let span = adjacency.span(sender);
            length += span.len();
            (length, span.end)
        }));

        let arcs_per_unit = hazard.recip();
        let mut failures = || (rng.sample::<f64, _>(Exp1) * arcs_per_unit) as u32 as usize;
        let mut hit = failures();
        hits.clear();
        while hit < length {
            hits.push(hit);
            hit = (hit + 1).saturating_add(failures());
        }

        successes.resize(hits.len(), Success::default());
        let (mut found, mut sender) = (0, 0);
        while let Some(&hit) = hits.get(found) {
            let (line_end, arcs_end) = ends[sender];
            // Written again until the sender is the right one.
            successes[found] =
                Success { sender, arc: arcs_end.wrapping_sub(line_end).wrapping_add(hit) };
            found += usize::from(hit < line_end);
            sender += usize::from(hit >= line_end);
        }
        successes
    }
}
