//! What chance would deal a bet: a company's own news, grouped by what was public before it.

use std::collections::BTreeMap;

use super::tail::LEVELS;
use crate::stats::Moments;
use crate::study::calendar::slot;
use crate::{CompanyStudy, Date, Event, Guard};

/// The level of no news. Each step from it is half a sigma.
pub(super) const MIDDLE: usize = LEVELS / 2;

/// A rarer kind of announcement is pooled with the company's other rare kinds.
const LEAST_OF_A_KIND: usize = 5;

/// A move is recent for this many trading days, the trade's own included.
const RECENT: usize = 5;

/// The size of a large move or large news, in sigmas.
pub(super) const LARGE: f32 = 2.0;

/// Something public that people trade on and that news may lean with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Signal {
    /// The largest daily move in the days up to the bet.
    RecentMove,
    /// The company's previous news.
    PreviousNews,
    /// The return over days -125 to -5.
    LongTrend,
    /// The return over days -25 to -5.
    ShortTrend,
    /// The company's news around that time.
    CompanyLean,
    /// Other companies' news around that time.
    MarketLean,
    /// The same over a year, which sees a slow turn in a thin market.
    MarketRegime,
}

impl Signal {
    pub const ALL: [Self; 7] = [
        Self::RecentMove,
        Self::PreviousNews,
        Self::LongTrend,
        Self::ShortTrend,
        Self::CompanyLean,
        Self::MarketLean,
        Self::MarketRegime,
    ];

    pub fn guard(self) -> Guard {
        match self {
            Self::RecentMove => Guard::FollowsMoves,
            Self::PreviousNews => Guard::FollowsNews,
            _ => Guard::FollowsTrend,
        }
    }
}

/// One event, as the tests see it.
#[derive(Clone, Debug)]
pub(super) struct News {
    /// Zero if unscored.
    pub score: f32,
    /// `None` if unscored.
    pub level: Option<usize>,
    /// Day 0 among the market's trading days.
    pub market_day: usize,
    /// Which of the company's pools it is drawn with.
    pool: usize,
    /// -1, 0 or 1 for each [`Signal`] but the first.
    signals: [i8; Signal::ALL.len()],
    /// For each lag, the largest recent move that many days before day 0, in sigmas.
    moves: Box<[f32]>,
    /// Trading days back to the previous event, and its score.
    previous: Option<(usize, f32)>,
}

impl News {
    pub fn recent_move(&self, lag: u16) -> f32 {
        self.moves[usize::from(lag).min(self.moves.len() - 1)]
    }

    /// The score of an event that was recent `lag` days before this one.
    pub fn recent_news(&self, lag: u16) -> Option<f32> {
        self.previous.filter(|&(gap, _)| gap <= usize::from(lag) + RECENT).map(|p| p.1)
    }

    pub fn class(&self, signal: Signal, lag: u16) -> i8 {
        match signal {
            Signal::RecentMove => direction(self.recent_move(lag).into(), LARGE.into()),
            _ => self.signals[signal as usize],
        }
    }
}

fn direction(value: f64, least: f64) -> i8 {
    i8::from(value > least) - i8::from(value < -least)
}

/// The share of events at each level.
pub(super) type Chances = [f64; LEVELS];

/// One company's events, in order.
#[derive(Clone, Debug, Default)]
pub(super) struct CompanyNews {
    pub news: Vec<News>,
    pools: Vec<Chances>,
    /// For each pool, signal and class, the events at each level; see [`Self::count_by_signal`].
    by_signal: Vec<[[[u32; LEVELS]; 3]; Signal::ALL.len()]>,
    /// For each announcement, the squared move of day -1 less that of the days before.
    early_moves: Moments,
    pub dated_late: bool,
}

impl CompanyNews {
    pub fn new(company: &CompanyStudy) -> Self {
        let (events, abnormal) = (company.events(), &company.abnormal);
        let longest = usize::from(*company.study.params().windows.last().unwrap_or(&1));
        let (pool_of, pools) = pools(events);
        let capped = |i: usize| events[i].score.map_or(0.0, |score| score.clamp(-3.0, 3.0));
        // Reaching further would take in most of the pool, which mirrors the event's own score.
        let reach = (events.len() / 6).min(6);

        let describe = |(i, event): (usize, &Event)| {
            let trend = |days: usize| {
                let days = event.day.saturating_sub(days)..event.day.saturating_sub(RECENT - 1);
                direction(abnormal.raw_over(days), 0.0)
            };
            let largest_move = |lag: usize| {
                let end = (event.day + 1).saturating_sub(lag.max(1));
                let moves = (end.saturating_sub(RECENT)..end).map(|day| abnormal.z(day));
                moves.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0) as f32
            };
            let around = i.saturating_sub(reach)..events.len().min(i + reach + 1);
            let previous = i.checked_sub(1).map(|p| (event.day - events[p].day, capped(p) as f32));
            let mut signals = [0; Signal::ALL.len()];
            signals[Signal::PreviousNews as usize] =
                previous.map_or(0, |p| direction(p.1.into(), 1.0));
            signals[Signal::LongTrend as usize] = trend(125);
            signals[Signal::ShortTrend as usize] = trend(25);
            signals[Signal::CompanyLean as usize] =
                direction(around.filter(|&other| other != i).map(capped).sum(), 0.0);
            News {
                score: event.score.unwrap_or(0.0) as f32,
                level: event.score.map(level),
                market_day: slot(company.study.trading_days(), company.days[event.day]),
                pool: pool_of[i],
                signals,
                moves: (0..=longest + 1).map(largest_move).collect(),
                previous,
            }
        };
        let news: Vec<News> = events.iter().enumerate().map(describe).collect();
        let pools =
            (0..pools).map(|pool| chances(news.iter().filter(|n| n.pool == pool))).collect();
        let square = |day: usize| abnormal.z(day).powi(2).min(25.0);
        let announced = events.iter().filter(|e| !e.jump && e.score.is_some() && e.day > RECENT);
        let early_moves = announced.map(|event| {
            square(event.day - 1)
                - (2..=RECENT).map(|lag| square(event.day - lag)).sum::<f64>() / (RECENT - 1) as f64
        });
        Self {
            news,
            pools,
            by_signal: Vec::new(),
            early_moves: early_moves.collect(),
            dated_late: false,
        }
    }

    /// The chances among events of the same kind as `news`.
    pub fn like(&self, news: &News) -> Chances {
        self.pools[news.pool]
    }

    /// The chances among those that also had the same `signal` at `lag`.
    pub fn like_given(&self, news: &News, signal: Signal, lag: u16) -> Chances {
        let class = news.class(signal, lag);
        if signal == Signal::RecentMove {
            let alike =
                |other: &&News| (other.pool, other.class(signal, lag)) == (news.pool, class);
            return chances(self.news.iter().filter(alike));
        }
        shares(self.by_signal[news.pool][signal as usize][(class + 1) as usize].map(f64::from))
    }

    /// Prepares [`Self::like_given`], once every signal is set.
    pub fn count_by_signal(&mut self) {
        self.by_signal = vec![Default::default(); self.pools.len()];
        for news in &self.news {
            let Some(level) = news.level else { continue };
            for (counts, class) in self.by_signal[news.pool].iter_mut().zip(news.signals) {
                counts[(class + 1) as usize][level] += 1;
            }
        }
    }
}

/// Sets each event's `signal` from other companies' news within `reach` trading days.
pub(super) fn mark_market_lean(
    companies: &mut [CompanyNews],
    days: &[Date],
    signal: Signal,
    reach: usize,
) {
    let capped = |news: &News| f64::from(news.score.clamp(-3.0, 3.0));
    let all = || companies.iter().flat_map(|company| &company.news).filter(|n| n.level.is_some());
    let mean = all().map(capped).collect::<Moments>().mean();
    let excess = |news: &News| news.level.map_or(0.0, |_| capped(news) - mean);
    let mut by_day = vec![0.0; days.len() + 1];
    all().for_each(|news| by_day[news.market_day] += excess(news));
    for company in companies {
        for i in 0..company.news.len() {
            let day = company.news[i].market_day;
            let near = day.saturating_sub(reach)..by_day.len().min(day + reach + 1);
            let from = company.news.partition_point(|news| news.market_day < near.start);
            let own = company.news[from..].iter().take_while(|news| news.market_day < near.end);
            let lean = by_day[near.clone()].iter().sum::<f64>() - own.map(excess).sum::<f64>();
            company.news[i].signals[signal as usize] = direction(lean, 1e-6);
        }
    }
}

/// Marks the companies whose news so often hits the price on day -1 that the dates
/// must be late. Leaks move prices far less, and not on one day only.
pub(super) fn mark_late_dates(companies: &mut [CompanyNews]) {
    let late = |moves: Moments| moves.z() > 3.5 && moves.mean() > 0.4;
    let all_late = late(companies.iter().map(|company| company.early_moves).sum());
    for company in companies {
        company.dated_late =
            late(company.early_moves) || (all_late && company.early_moves.count > 0.0);
    }
}

fn level(score: f64) -> usize {
    ((2.0 * score).round() + MIDDLE as f64).clamp(0.0, (LEVELS - 1) as f64) as usize
}

fn chances<'a>(news: impl Iterator<Item = &'a News>) -> Chances {
    let mut counts = [0.0; LEVELS];
    news.filter_map(|news| news.level).for_each(|level| counts[level] += 1.0);
    shares(counts)
}

fn shares(counts: [f64; LEVELS]) -> Chances {
    let whole = counts.iter().sum::<f64>().max(1.0);
    counts.map(|count| count / whole)
}

/// Each event's pool, and the number of pools: rare kinds, jumps, then one a kind.
fn pools(events: &[Event]) -> (Vec<usize>, usize) {
    let mut counts = BTreeMap::<Option<&str>, usize>::new();
    for event in events.iter().filter(|event| !event.jump && event.score.is_some()) {
        *counts.entry(event.kind.as_deref()).or_default() += 1;
    }
    let common: Vec<_> =
        counts.into_iter().filter(|c| c.1 >= LEAST_OF_A_KIND).map(|c| c.0).collect();
    let pool = |event: &Event| match event.jump {
        true => 1,
        false => common.binary_search(&event.kind.as_deref()).map_or(0, |kind| kind + 2),
    };
    (events.iter().map(pool).collect(), common.len() + 2)
}
