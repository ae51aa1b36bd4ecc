//! What each trade paid, on the scale of the company's prices.

use jiff::civil::Date;

use super::prices::{PriceSource, Prices, median_trade_prices};
use crate::market::{Company, Execution};

/// A trade price this far from the close, in logs, is on another scale or mistyped.
const FAR: f64 = 0.18;

/// Closes adjusted for dividends differ from trade prices only slightly, but always one way.
const SLIGHT: f64 = 0.01;
const LEAST_RUN: usize = 8;

/// A trade, priced.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fill {
    /// The trading day on or before the trade's date.
    pub day: usize,
    /// Whether the trade's date is that trading day.
    pub market_open: bool,
    /// The price paid on the common scale, or else the latest close.
    pub entry: Option<f64>,
    /// Whether `entry` is the trade's own price and more than a copy of the close.
    pub own_price: bool,
    /// Whether the trade's price is the close, to the cent.
    at_close: bool,
    /// Whether the trade's price was set aside as not comparable with the close.
    pub off_scale: bool,
    /// The money traded.
    pub value: Option<f64>,
}

pub(crate) fn fills(
    company: &Company,
    trades: &[Execution],
    days: &[Date],
    prices: &Prices,
) -> Vec<Fill> {
    let other_scale = days_on_another_scale(company, days, prices);
    let mut fills = Vec::with_capacity(trades.len());
    for trades in trades.chunk_by(|a, b| a.investor == b.investor) {
        let first = fills.len();
        fills.extend(trades.iter().map(|trade| fill(trade, days, prices, &other_scale)));
        let own = &mut fills[first..];
        // One price at the close is chance; mostly such prices are rounded copies.
        if 2 * own.iter().filter(|fill| fill.at_close).count() >= own.len() {
            own.iter_mut().for_each(|fill| fill.own_price &= !fill.at_close);
        }
    }
    fills
}

fn fill(trade: &Execution, days: &[Date], prices: &Prices, other_scale: &[bool]) -> Fill {
    let day = days.partition_point(|&day| day <= trade.date).saturating_sub(1);
    let close = prices.latest(day).filter(|&from| prices.unbroken(from, day));
    let close = close.and_then(|day| prices.adjusted(day)).map(|p| p / prices.scale[day]);
    let gap = trade.share_price().zip(close).map(|(price, close)| (price / close).ln());
    let far = gap.is_some_and(|gap| gap.abs() > FAR && !explained_by_a_move(prices, day, gap));
    let off_scale = far || (gap.is_some() && other_scale[day]);
    let paid = trade.share_price().filter(|_| !off_scale);

    // Money follows the trade's own price, unless that price alone is odd.
    let money_price = trade.share_price().filter(|_| !far || other_scale[day]).or(close);
    let value = trade.shares().zip(money_price).map(|(shares, price)| shares * price);
    let distance = paid.zip(close).map(|(price, close)| ((price - close).abs(), close));
    Fill {
        day,
        market_open: days[day] == trade.date,
        entry: paid.or(close).map(|price| price * prices.scale[day]),
        own_price: prices.source == PriceSource::Closes
            && distance.is_some_and(|(distance, close)| distance > 1e-7 * close),
        at_close: distance.is_some_and(|(distance, close)| distance <= (5e-5 * close).max(0.0051)),
        off_scale,
        value: value.or(trade.value()),
    }
}

/// Whether the previous or the next close lies about as far off as the trade price.
fn explained_by_a_move(prices: &Prices, day: usize, gap: f64) -> bool {
    [day.saturating_sub(1), day + 1].into_iter().any(|other| {
        let change = prices.adjusted(other).zip(prices.adjusted(day)).map(|(a, b)| (a / b).ln());
        prices.unbroken(other.min(day), other.max(day))
            && change.is_some_and(|change| change * gap > 0.0 && gap.abs() < change.abs() + FAR)
    })
}

/// Marks the stretches in which trade prices stay on one side of the closes.
fn days_on_another_scale(company: &Company, days: &[Date], prices: &Prices) -> Vec<bool> {
    let medians = median_trade_prices(company, days);
    let gap = |day: usize| Some((day, (medians[day]? / prices.close[day]?).ln()));
    let gaps: Vec<(usize, f64)> = (0..days.len()).filter_map(gap).collect();
    let side = |gap: f64| i8::from(gap > SLIGHT) - i8::from(gap < -SLIGHT);
    let mut marked = vec![false; days.len()];
    for run in gaps.chunk_by(|a, b| side(a.1) == side(b.1)).filter(|run| side(run[0].1) != 0) {
        if run.len() >= LEAST_RUN {
            marked[run[0].0..=run[run.len() - 1].0].fill(true);
        }
        for pair in run.windows(2) {
            if pair[0].1.abs() > FAR && (pair[0].1 - pair[1].1).abs() < FAR / 2.0 {
                marked[pair[0].0..=pair[1].0].fill(true);
            }
        }
    }
    marked
}
