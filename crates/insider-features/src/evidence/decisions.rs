//! One trader's bets under one window, as decisions: a household's bets on one event are one.

use super::bets::{Bet, PairBaseline};
use super::odds::OddsParams;
use crate::stats::Moments;

/// The fewest ordinary positions that give a usual size.
const LEAST_SIZES: f64 = 4.0;

/// The least standard deviation of log sizes, for somebody who always trades the same sum.
const LEAST_STD_DEV: f64 = 0.3;

/// Compares each of one account's `bets` under one window with its ordinary positions in that
/// company or, if those are too few, in all companies or, failing that too, with all its others.
pub(super) fn measure_sizes(pairs: &[PairBaseline], bets: &mut [Bet], params: &OddsParams) {
    let ordinary: Moments = pairs.iter().map(|pair| pair.ordinary_size).sum();
    let mut all = ordinary;
    bets.iter().filter_map(|bet| bet.log_size).for_each(|size| all.add(size.into()));
    for bets in bets.chunk_by_mut(|a, b| a.company == b.company) {
        let pair =
            pairs.binary_search_by_key(&bets[0].company, |pair| pair.company).map(|at| &pairs[at]);
        let usual = pair
            .iter()
            .map(|pair| pair.ordinary_size)
            .chain([ordinary])
            .find(|s| s.count >= LEAST_SIZES);
        for bet in bets {
            if let Some(own) = bet.log_size.map(f64::from)
                && let usual = usual.unwrap_or(all.without(own))
                && usual.count >= 2.0
            {
                let std_dev = (usual.count * usual.std_dev() + params.prior_positions)
                    / (usual.count + params.prior_positions);
                bet.size_ratio = Some((own - usual.mean()).exp() as f32);
                bet.size_z = ((own - usual.mean()) / std_dev.max(LEAST_STD_DEV)) as f32;
            }
        }
    }
}

/// The decisions under one window.
pub(super) struct Decisions {
    /// The household's baselines, summed by company.
    pub pairs: Vec<PairBaseline>,
    /// By company and event.
    pub bets: Vec<Bet>,
    /// For each, the accounts that took its side.
    pub accounts: Vec<u8>,
    /// The position of each of the trader's bets that is part of a decision, and of that decision.
    pub parts: Vec<(usize, usize)>,
}

impl Decisions {
    pub fn new(baselines: &[PairBaseline], bets: &[Bet], window: u16) -> Self {
        let mut pairs: Vec<PairBaseline> =
            baselines.iter().filter(|pair| pair.window == window).cloned().collect();
        pairs.sort_by_key(|pair| pair.company);
        pairs.dedup_by(|other, kept| {
            let same = other.company == kept.company;
            if same {
                kept.add(other);
            }
            same
        });
        let mut own: Vec<&Bet> = bets.iter().filter(|bet| bet.window == window).collect();
        own.sort_by_key(|bet| (bet.company, bet.event));
        let mut all = Self {
            pairs,
            bets: Vec::with_capacity(own.len()),
            accounts: Vec::with_capacity(own.len()),
            parts: Vec::with_capacity(own.len()),
        };
        for same in own.chunk_by(|a, b| (a.company, a.event) == (b.company, b.event)) {
            let Some((decision, accounts)) = joint(same) else { continue };
            let places = same.iter().filter_map(|bet| bets.element_offset(bet));
            all.parts.extend(places.map(|at| (at, all.bets.len())));
            all.bets.push(decision);
            all.accounts.push(accounts);
        }
        all
    }
}

/// Takes the side on which the accounts put more, each against its own habit. `None` if they
/// cancel.
#[inline]
fn joint(bets: &[&Bet]) -> Option<(Bet, u8)> {
    if let [only] = bets {
        return Some((**only, 1));
    }
    let any_counts = bets.iter().any(|bet| bet.left_out.is_none());
    let usable = bets.iter().filter(|bet| bet.left_out.is_none() == any_counts);
    let net: f64 = usable
        .clone()
        .map(|bet| f64::from(bet.side.sign()) * f64::from(bet.size_ratio.unwrap_or(1.0)))
        .sum();
    let agreeing: Vec<_> = usable.filter(|bet| f64::from(bet.side.sign()) * net > 1e-6).collect();
    let mut decision = ***agreeing.first()?;
    for bet in &agreeing[1..] {
        decision.first_trade = decision.first_trade.min(bet.first_trade);
        decision.last_trade = decision.last_trade.max(bet.last_trade);
        decision.value = decision.value.zip(bet.value).map(|(a, b)| a + b);
        decision.log_size = decision.log_size.into_iter().chain(bet.log_size).reduce(f32::max);
        (decision.size_z, decision.lag) =
            (decision.size_z.max(bet.size_z), decision.lag.min(bet.lag));
        decision.late |= bet.late;
    }
    Some((decision, agreeing.len() as u8))
}
