//! Keeps splits from showing as returns.

use super::prices::Prices;

/// Below this log ratio an ordinary day's move can hide or mimic the split.
const VISIBLE: f64 = 0.07;

/// Sources differ by a few days on which date a split has.
const DATE_SLACK: usize = 3;

/// Puts the days before a listed split on the scale of those after it, unless
/// the prices show that they already are.
pub(super) fn apply(prices: &mut Prices, day: usize, ratio: f64, adjusted: bool) {
    let fall = -ratio.ln();
    let spans = |from: usize, to: usize, slack: usize| from < day + slack && day <= to + slack;
    let first_new_day = if fall.abs() < if adjusted { 2.0 * VISIBLE } else { VISIBLE }
        || !prices.steps().any(|s| spans(s.0, s.1, 0))
    {
        (!adjusted).then_some(day)
    } else {
        let misfit = |change: f64| (change - fall).abs();
        let listed = prices.steps().find(|s| spans(s.0, s.1, 0) && misfit(s.2) < s.2.abs());
        let nearby = || {
            prices
                .steps()
                .find(|s| spans(s.0, s.1, DATE_SLACK) && misfit(s.2) < (fall.abs() / 4.0).min(0.1))
        };
        listed.map(|_| day).or_else(|| nearby().map(|s| s.1))
    };
    if let Some(day) = first_new_day {
        prices.scale.iter_mut().take(day).for_each(|scale| *scale /= ratio);
    }
}

/// The days on which the price changes by about a usual split ratio. The match must
/// be closer where the change has another likely cause: a day of `news`, a rise
/// (bids outnumber reverse splits), or a market whose splits are `listed`.
pub(super) fn suspected(prices: &Prices, news: &[usize], listed: bool) -> Vec<usize> {
    let looks_like_split = |from: usize, to: usize, change: f64| {
        let on_news = news.iter().any(|&day| from <= day && day <= to);
        let factor = change.abs().exp();
        let misfit = (factor / factor.round().max(2.0)).ln().abs();
        let three_for_two = (change + 1.5_f64.ln()).abs();
        match (change < 0.0, on_news) {
            (true, false) => misfit < 0.12 || factor > 2.0 || (!listed && three_for_two < 0.04),
            (true, true) => misfit < if listed { 0.05 } else { 0.1 },
            (false, false) => misfit < 0.05 || factor > 3.5,
            (false, true) => misfit < 0.03,
        }
    };
    let large = prices.steps().filter(|step| step.2.abs() > 0.3);
    large.filter(|&(from, to, change)| looks_like_split(from, to, change)).map(|s| s.1).collect()
}
