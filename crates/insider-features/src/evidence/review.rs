use rayon::prelude::*;

use crate::{Bet, Evidence};

/// A winning bet that stands out by gain or by size. Material to read, never a flag:
/// among many bets, some are large and right by chance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReviewItem {
    /// The bet.
    pub bet: Bet,
    /// Its place among winning bets by gain, from 1.
    pub gain_rank: Option<usize>,
    /// Its place among winning bets by size against the investor's habit, from 1.
    pub size_rank: Option<usize>,
}

impl Evidence {
    /// The `top` winning bets by gain and the `top` by unusual size, in the order
    /// of their gains. Where gains are unknown, the size of the news gives the
    /// order and fills the list. Of one investor's bets on one event under several
    /// windows, the one that gained most is taken. O(bets log bets).
    pub fn review(&self, top: usize) -> Vec<ReviewItem> {
        let edge = |bet: &Bet| {
            let event = self.events.get(bet.event as usize);
            f64::from(bet.side.sign()) * event.and_then(|e| e.abnormal_return).unwrap_or(0.0)
        };
        let by_gain = |a: &&Bet, b: &&Bet| {
            let gain = |bet: &Bet| bet.gain.unwrap_or(0.0);
            gain(b).total_cmp(&gain(a)).then_with(|| edge(b).total_cmp(&edge(a)))
        };
        let won = |bet: &&Bet| bet.gain.unwrap_or_else(|| edge(bet)) > 0.0;
        let mut wins: Vec<&Bet> = self.bets.iter().filter(won).collect();
        wins.par_sort_by(|a, b| {
            (a.investor, a.event).cmp(&(b.investor, b.event)).then_with(|| by_gain(a, b))
        });
        wins.dedup_by_key(|bet| (bet.investor, bet.event));
        // The gain is kept beside each bet, as following pointers is what a large sort costs.
        let mut keyed: Vec<(f64, &Bet)> =
            wins.into_iter().map(|bet| (bet.gain.unwrap_or(0.0), bet)).collect();
        keyed.par_sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| by_gain(&a.1, &b.1)));
        let wins: Vec<&Bet> = keyed.into_iter().map(|keyed| keyed.1).collect();

        let mut by_size: Vec<(usize, f32)> =
            wins.iter().enumerate().filter_map(|(i, bet)| Some((i, bet.size_ratio?))).collect();
        by_size.par_sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut size_ranks = vec![None; wins.len()];
        by_size.iter().zip(1..).for_each(|(&(i, _), rank)| size_ranks[i] = Some(rank));

        let items = wins.into_iter().zip(size_ranks).zip(1..);
        let unusual = |bet: &Bet, rank: Option<usize>| {
            bet.size_ratio > Some(1.0) && rank.is_some_and(|rank| rank <= top)
        };
        items
            .filter(|&((bet, size_rank), rank)| rank <= top || unusual(bet, size_rank))
            .map(|((bet, size_rank), rank)| ReviewItem {
                bet: bet.clone(),
                gain_rank: bet.gain.and(Some(rank)),
                size_rank,
            })
            .collect()
    }
}
