//! One company's prices on its trading days, on one scale.

use serde::Serialize;

use super::buckets::Buckets;
use super::calendar::{Days, slot};
use super::splits;
use crate::market::Company;
use crate::stats::median;

/// A price older than this many trading days says little about a day.
pub(crate) const STALEST: usize = 5;

/// Where a company's daily prices come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PriceSource {
    /// The price table.
    Closes,
    /// Each day's median trade price, as the company has no closes.
    Trades,
    /// There are neither closes nor trade prices.
    None,
}

#[derive(Clone, Debug)]
pub(crate) struct Prices {
    pub source: PriceSource,
    /// The price as traded on each trading day that has one.
    pub close: Vec<Option<f64>>,
    /// Multiplies a day's traded price onto the common scale.
    pub scale: Vec<f64>,
    /// Days with what looks like a split that no table lists. No return spans one.
    pub breaks: Vec<usize>,
}

impl Prices {
    /// `splits_listed` says that the market has a splits table, which may yet be incomplete.
    pub fn new(company: &Company, days: &Days, splits_listed: bool) -> Self {
        let mut close = vec![None; days.len()];
        let mut scale = vec![None; days.len()];
        let adjusted = company.bars.iter().any(|bar| bar.adjusted().is_some());
        for bar in company.bars.iter().filter(|bar| bar.adjusted().is_some() == adjusted) {
            if let Some(day) = days.position(bar.date) {
                close[day] = Some(bar.close);
                scale[day] = bar.adjusted().map(|adj| adj / bar.close);
            }
        }
        let mut source = PriceSource::Closes;
        if close.iter().all(Option::is_none) {
            close = median_trade_prices(company, days);
            let priced = close.iter().any(Option::is_some);
            source = if priced { PriceSource::Trades } else { PriceSource::None };
        }

        let mut held = scale.iter().find_map(|&s| s).unwrap_or(1.0);
        let carried = scale.into_iter().map(|s| {
            held = s.unwrap_or(held);
            held
        });
        let mut prices = Self { source, close, scale: carried.collect(), breaks: Vec::new() };
        for &(date, ratio) in &company.splits {
            splits::apply(&mut prices, slot(days, date), ratio, adjusted);
        }
        if !adjusted {
            let news: Vec<usize> = company.releases.iter().map(|r| slot(days, r.date)).collect();
            prices.breaks = splits::suspected(&prices, &news, splits_listed);
        }
        prices
    }

    /// The day's price on the common scale.
    pub fn adjusted(&self, day: usize) -> Option<f64> {
        Some((*self.close.get(day)?)? * self.scale[day])
    }

    /// `scale` without its small steps: a dividend changes nobody's number of shares.
    pub fn split_scale(&self) -> Vec<f64> {
        let mut scale = vec![1.0; self.scale.len()];
        for day in 1..scale.len() {
            let step = self.scale[day] / self.scale[day - 1];
            scale[day] = scale[day - 1] * if step.ln().abs() > 0.04 { step } else { 1.0 };
        }
        scale
    }

    /// The latest priced day up to `day`, unless it is stale.
    pub fn latest(&self, day: usize) -> Option<usize> {
        (day.saturating_sub(STALEST - 1)..=day).rev().find(|&d| self.adjusted(d).is_some())
    }

    /// The first priced day from `day` on, at most `within` days in all.
    pub fn next(&self, day: usize, within: usize) -> Option<usize> {
        (day..self.close.len()).take(within).find(|&d| self.close[d].is_some())
    }

    /// Whether prices on these two days can be compared.
    pub fn unbroken(&self, from: usize, to: usize) -> bool {
        !self.breaks.iter().any(|&day| from < day && day <= to)
    }

    /// Each priced day after the first, as (previous priced day, day, log return).
    pub fn steps(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        let priced = (0..self.close.len()).filter_map(|day| Some((day, self.adjusted(day)?)));
        let steps = priced.clone().zip(priced.skip(1));
        steps.map(|((from, before), (to, after))| (from, to, (after / before).ln()))
    }
}

/// Each day's median share price among the trades.
pub(crate) fn median_trade_prices(company: &Company, days: &Days) -> Vec<Option<f64>> {
    let priced = company.trades.iter();
    let priced =
        priced.filter_map(|trade| Some((days.position(trade.date)?, trade.share_price()?)));
    let mut by_day = Buckets::new(days.len(), priced);
    (0..days.len()).map(|day| median(by_day.get_mut(day))).collect()
}
