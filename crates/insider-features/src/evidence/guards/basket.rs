use std::cmp::Ordering;
use std::ops::Range;
use std::sync::LazyLock;

use super::{Guard, GuardLabel};
use crate::evidence::record::{InvestorRecord, ScoredBet};
use crate::evidence::thresholds::thresholds;
use crate::stats::Moments;
use crate::study::calendar::day_number;

/// The reason given for any bet that repeats a decision.
pub(in crate::evidence) static BASKET: LazyLock<GuardLabel> = LazyLock::new(|| {
    GuardLabel::new("basket", "bets on several companies at once, which is one decision")
});

thresholds! {
    /// A sector trade or a portfolio sale is one decision that wins or loses many times over.
    ///
    /// Of bets on different companies that were placed on the same day, as a long and a short leg
    /// are, or on one side of news that came close together, only the most unusual counts across
    /// companies. An investor holds one view if successive bets on different companies take the
    /// same side; for them a whole season is one decision.
    Basket {
        /// Trading days within which two companies' news is one outcome.
        same_news_days: u16 = 1,
        /// The same for an investor who holds one view.
        season_days: u16 = 25,
        /// Successive bets are compared if their news is within this many trading days.
        neighbour_days: u16 = 10,
        /// The z-score of the products of their sides above which the investor holds one view.
        one_view_z: f64 = 2.0,
        /// The mean of those products must also exceed this.
        one_view_mean: f64 = 0.3,
    }
}

impl Basket {
    /// `order` settles which of one day's `bets` are neighbours.
    fn holds_one_view(&self, bets: &[ScoredBet], order: &[u64]) -> bool {
        let bet = |rank: u64| &bets[position(order[position(rank)])];
        let ranks = 0..order.len() as u64;
        let mut by_day: Vec<u64> = ranks.map(|rank| key(bet(rank).news.market_day, rank)).collect();
        by_day.sort_unstable();
        let neighbours = by_day.array_windows().map(|&two| two.map(bet)).filter(|[a, b]| {
            b.news.market_day - a.news.market_day <= self.neighbour_days.into()
                && a.bet.company != b.bet.company
        });
        let products: Moments = neighbours.map(|[a, b]| a.signed(b.bet.side.sign())).collect();
        products.z() > self.one_view_z && products.mean() > self.one_view_mean
    }
}

/// A position behind what it is sorted by. Whole numbers sort faster than tuples.
fn key(first: u32, position: u64) -> u64 {
    u64::from(first) << 32 | position
}

fn position(key: u64) -> usize {
    key as u32 as usize
}

/// The [keys](key) of the bets that count, the most unusual first.
fn by_precedence(bets: &[ScoredBet]) -> Vec<u64> {
    let counting = bets.iter().zip(0..).filter(|(bet, _)| bet.bet.left_out.is_none());
    // Positive floats are in the order of their bits.
    let mut order = Vec::with_capacity(bets.len());
    order.extend(counting.map(|(bet, at)| key(!bet.bet.investor_weight.max(0.0).to_bits(), at)));
    order.sort_unstable();
    // Of equal bets, the one in the more volatile stock risks more. Names must never decide,
    // and the outcome may only decide in the investor's favour.
    let rest = |&key: &u64| {
        let scored @ ScoredBet { bet, news, .. } = &bets[position(key)];
        let size = bet.log_size.unwrap_or(f32::MIN);
        (-size, -news.sigma, news.market_day, bet.first_trade, scored.won(), bet.side)
    };
    for equal in order.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|equal| equal.len() > 1) {
        equal.sort_by(|a, b| rest(a).partial_cmp(&rest(b)).unwrap_or(Ordering::Equal));
    }
    order
}

impl Guard for Basket {
    fn label(&self) -> GuardLabel {
        *BASKET
    }

    fn repeats(&self, investor: &InvestorRecord) -> Vec<bool> {
        let bets = investor.bets;
        let order = by_precedence(bets);
        let one_view = self.holds_one_view(bets, &order);
        let reach = usize::from(if one_view { self.season_days } else { self.same_news_days });
        let news_day = |bet: &ScoredBet| bet.news.market_day as usize;
        let trade_days =
            |bet: &ScoredBet| [bet.bet.first_trade, bet.bet.last_trade].map(day_number);
        let (news_span, trade_span) =
            (span(bets.iter().map(news_day)), span(bets.iter().flat_map(trade_days)));

        let mut repeats = vec![false; bets.len()];
        // By side and day, the company of the bet that counts, from 1. Two cannot share a place.
        let mut counted = [(); 2].map(|()| vec![0; news_span.len() + 2 * reach]);
        let mut traded = vec![false; trade_span.len()];
        for at in order.into_iter().map(position) {
            let (bet, company) = (&bets[at], bets[at].bet.company.index() as u32 + 1);
            let near = &mut counted[bet.bet.side as usize][news_day(bet) - news_span.start..]
                [..=2 * reach];
            let [first, last] = trade_days(bet).map(|day| day - trade_span.start);
            // The outcome is unpredictable, so nothing branches on it.
            let taken =
                near.iter().fold(false, |any, &other| any | (other != 0) & (other != company));
            repeats[at] = taken | traded[first] | traded[last];
            near[reach] |= company * u32::from(!repeats[at]);
            traded[first] |= !repeats[at];
            traded[last] |= !repeats[at];
        }
        repeats
    }
}

/// The shortest range that holds all `days`.
fn span(days: impl Iterator<Item = usize>) -> Range<usize> {
    days.map(|day| day..day + 1)
        .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
        .unwrap_or_default()
}
