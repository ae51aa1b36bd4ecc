//! What was public before an event.

use serde::{Deserialize, Serialize};

use super::events::{NewsParams, capped};
use crate::study::{CompanyStudy, Event};

/// Something public that people trade on, and that news may lean with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Signal {
    /// The largest daily move in the days up to the bet.
    RecentMove,
    /// The company's last news before the bet, of any kind.
    PreviousNews,
    /// The return over [`NewsParams::long_trend`] days up to the bet.
    LongTrend,
    /// The return over [`NewsParams::short_trend`] days up to the bet.
    ShortTrend,
    /// The company's news around that time.
    CompanyLean,
    /// Other companies' news around that time.
    MarketLean,
    /// The same over a year, which sees a slow turn in a thin market.
    MarketRegime,
}

impl Signal {
    pub(super) const ALL: [Self; 7] = [
        Self::RecentMove,
        Self::PreviousNews,
        Self::LongTrend,
        Self::ShortTrend,
        Self::CompanyLean,
        Self::MarketLean,
        Self::MarketRegime,
    ];
}

/// What was public on one day before an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Public {
    /// The largest recent daily move, in sigmas.
    pub recent_move: f32,
    /// The score of the company's last news, if that was recent.
    pub recent_news: Option<f32>,
    pub(super) signals: Signals,
}

/// The direction of every [`Signal`], in two bits each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Signals(u16);

impl Signals {
    #[inline]
    pub fn get(self, signal: Signal) -> i8 {
        ((self.0 >> (2 * signal as u16)) as i8) << 6 >> 6
    }

    pub fn set(&mut self, signal: Signal, direction: i8) {
        let shift = 2 * signal as u16;
        self.0 = self.0 & !(3 << shift) | (direction as u16 & 3) << shift;
    }

    /// Tells whether `signal` is the same in other signals.
    #[inline]
    pub fn matcher(self, signal: Signal) -> impl Fn(Self) -> bool {
        let mask = 3 << (2 * signal as u16);
        move |other| (self.0 ^ other.0) & mask == 0
    }
}

impl Public {
    /// 1 if `signal` pointed up, -1 if down, and 0 if it was small.
    #[inline]
    pub fn signal(&self, signal: Signal) -> i8 {
        self.signals.get(signal)
    }

    /// `lag` trading days before `event`. `all_news` has the company's events of every kind,
    /// in order. The leans are left for the caller.
    pub(super) fn new(
        company: &CompanyStudy,
        all_news: &[&Event],
        event: &Event,
        lag: usize,
        params: &NewsParams,
    ) -> Self {
        let (abnormal, recent) = (&company.abnormal, usize::from(params.recent_days));
        let bet_day = event.day.saturating_sub(lag.max(1));
        let moves = ((bet_day + 1).saturating_sub(recent)..=bet_day).map(|day| abnormal.z(day));
        let recent_move = moves.max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
        let end = event.day.saturating_sub(lag.max(recent.saturating_sub(1)));
        let trend =
            |days: u16| direction(abnormal.raw_over(end.saturating_sub(days.into())..end), 0.0);
        // News that came after the close of the bet's day may have been seen that evening.
        let known = |other: &&Event| other.day < event.day && other.day + lag <= event.day + 1;
        let last = all_news[..all_news.partition_point(known)].last();

        let mut signals = Signals::default();
        signals.set(Signal::RecentMove, direction(recent_move, params.large_move));
        let previous = last.map_or(0, |last| direction(capped(last), params.notable_news));
        signals.set(Signal::PreviousNews, previous);
        signals.set(Signal::LongTrend, trend(params.long_trend));
        signals.set(Signal::ShortTrend, trend(params.short_trend));
        let recent = last.filter(|last| event.day - last.day <= lag + recent);
        let recent_news = recent.map(|last| capped(last) as f32);
        Self { signals, recent_move: recent_move as f32, recent_news }
    }
}

/// The sign of `value`, or zero if it is within `least` of zero.
pub(super) fn direction(value: f64, least: f64) -> i8 {
    i8::from(value > least) - i8::from(value < -least)
}
