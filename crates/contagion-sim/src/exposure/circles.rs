//! Covers a network with circles: groups in which everyone can tell everyone.
//!
//! Messages passed along single arcs would echo round a board and count one
//! trade many times. Between whole circles the network is nearly a tree.

use std::ops::Range;

use tipoff_core::{Cancelled, Stage};

use crate::{Agent, Network};

/// An agent's place in a circle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    /// False at the far end of a one-way arc.
    pub can_tell: bool,
}

pub(super) struct Circles {
    /// Circle after circle.
    pub seats: Vec<Seat>,
    pub spans: Vec<Range<usize>>,
    /// For each agent, their seats.
    pub seats_of: Vec<Vec<usize>>,
    /// For each agent, how many others can tell them.
    pub tellers: Vec<usize>,
}

impl Circles {
    /// Greedy. People with few links go first, as their neighbours are most likely one board.
    pub fn cover(network: &Network, stage: &Stage) -> Result<Self, Cancelled> {
        let adjacency = &network.adjacency;
        let arc = |from: Agent, to: Agent| {
            adjacency.of(from).binary_search(&to).ok().map(|at| adjacency.span(from).start + at)
        };
        let mutual = |a, b| arc(a, b).is_some() && arc(b, a).is_some();
        let by_degree = |agents: &mut [Agent]| agents.sort_by_key(|&a| adjacency.of(a).len());
        let mut order: Vec<Agent> = (0..network.agents() as u32).map(Agent).collect();
        by_degree(&mut order);

        let (seats_of, tellers) = (vec![Vec::new(); order.len()], vec![0; order.len()]);
        let mut circles = Self { seats: Vec::new(), spans: Vec::new(), seats_of, tellers };
        let mut covered = vec![false; network.arc_count()];
        for first in order {
            let mut others = adjacency.of(first).to_vec();
            by_degree(&mut others);
            for &second in &others {
                circles.tellers[second.index()] += 1;
                let is_open = |from, to| arc(from, to).is_some_and(|arc| !covered[arc]);
                if !is_open(first, second) {
                    continue;
                }
                let (mut members, two_way) = (vec![first, second], mutual(first, second));
                for &next in others.iter().filter(|_| two_way) {
                    // Mostly covered links would be counted twice.
                    if members.iter().rev().all(|&member| mutual(member, next))
                        && 2 * members.iter().filter(|&&m| is_open(m, next)).count() > members.len()
                    {
                        members.push(next);
                    }
                }
                for &from in &members {
                    members.iter().filter_map(|&to| arc(from, to)).for_each(|a| covered[a] = true);
                }
                circles.add(&members, two_way);
            }
            stage.advance(1)?;
        }
        Ok(circles)
    }

    fn add(&mut self, members: &[Agent], two_way: bool) {
        self.spans.push(self.seats.len()..self.seats.len() + members.len());
        for (place, member) in members.iter().enumerate() {
            self.seats_of[member.index()].push(self.seats.len());
            self.seats.push(Seat { can_tell: two_way || place == 0 });
        }
    }
}

/// Larger circles are treated as this size with a higher hazard.
const MAX_EXACT_LISTENERS: usize = 60;

/// The chance that a member of a circle hears, given that news has entered it
/// and reached another member. Tellers' hazards are exponential with this mean.
pub(super) fn share_told(size: usize, mean_hazard: f64) -> f64 {
    let listeners = (size - 1).min(MAX_EXACT_LISTENERS);
    if listeners == 1 {
        return 1.0;
    }
    let shape = listeners as f64 / (size - 1) as f64 / mean_hazard;
    // The chance of each number still untold, after each informed member has had their turn.
    let mut untold = vec![0.0; listeners + 1];
    untold[listeners] = 1.0;
    let (mut singles, mut pairs) = (0.0, 0.0);
    for turn in 0..=listeners {
        let mut next = vec![0.0; listeners + 1];
        for (before, &chance) in untold.iter().enumerate().take(listeners - turn + 1) {
            // Each listener escapes with a Beta(shape, 1) probability: a beta-binomial.
            let mut weight = chance * shape / (shape + before as f64);
            for after in (0..=before).rev() {
                next[after] += weight;
                weight *= after as f64 / (shape + after as f64 - 1.0).max(f64::MIN_POSITIVE);
            }
        }
        // The outbreak ends here if it has told just those whose turn is over.
        let (ends, told) = (next[listeners - turn], turn as f64);
        singles += ends * told;
        pairs += ends * told * (told - 1.0);
        untold = next;
    }
    (pairs / singles / (listeners - 1) as f64).min(1.0)
}

#[cfg(test)]
mod tests {
    use tipoff_core::unwatched;

    use super::*;
    use crate::NetworkParams;

    #[test]
    fn the_share_told_in_a_triangle_matches_the_sum_by_hand() {
        // With mean hazard 1 the probability of telling is uniform: each of 0, 1 or 2
        // listeners is told with chance 1/3, and a lone one tells the other half the time.
        let (one, both) = (1.0 / 6.0, 1.0 / 3.0 + 1.0 / 6.0);
        assert!((share_told(3, 1.0) - 2.0 * both / (one + 2.0 * both)).abs() < 1e-12);
        assert!(share_told(500, 0.3) > 0.999_999);
    }

    #[test]
    fn circles_recover_the_boards() {
        let network = NetworkParams::default().generate().unwrap();
        let circles = Circles::cover(&network, &Stage::new("", 0, &unwatched)).unwrap();
        let members = |span: &Range<usize>| {
            let sits = |a: &Agent| circles.seats_of[a.index()].iter().any(|s| span.contains(s));
            (0..1830).map(Agent).filter(sits).collect::<Vec<_>>()
        };
        let found: Vec<_> = circles.spans.iter().map(members).collect();
        assert_eq!(found.len(), network.boards().len());
        assert!(network.boards().iter().all(|board| found.contains(&board.members)));
    }
}
