//! Tells prices that were filled in from a daily figure from prices that were paid.
//! Only the latter can show that a last-day trade came before the news.

use super::calendar::{DAY_LIMIT, day_number};
use crate::market::{Company, Execution};
use crate::{InvestorId, Side};

/// Of how many comparisons how many were alike.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Likeness {
    compared: usize,
    alike: usize,
}

impl Likeness {
    fn add(&mut self, alike: bool) {
        self.compared += 1;
        self.alike += usize::from(alike);
    }

    fn reaches(&self, least: usize, share: f64) -> bool {
        self.compared >= least && self.alike as f64 >= share * self.compared as f64
    }
}

/// For each company, whether different people who trade it on one day and side all
/// pay the same price. A company with too few such days follows the whole market.
pub(super) fn one_price_a_day(companies: &[Company]) -> Vec<bool> {
    let mut latest: Vec<Option<(usize, InvestorId, f64)>> = vec![None; 2 * DAY_LIMIT];
    let mut overall = Likeness::default();
    let compare = |(position, company): (usize, &Company)| {
        let mut own = Likeness::default();
        for (trade, price) in company.trades.iter().filter_map(|t| Some((t, t.share_price()?))) {
            let cell = 2 * day_number(trade.date) + usize::from(trade.direction() == Side::Sell);
            let before = latest[cell].replace((position, trade.investor, price));
            if let Some((_, _, paid)) = before.filter(|b| b.0 == position && b.1 != trade.investor)
            {
                own.add(paid == price);
                overall.add(paid == price);
            }
        }
        own
    };
    let each: Vec<Likeness> = companies.iter().enumerate().map(compare).collect();
    each.iter()
        .map(|own| if own.compared >= 10 { own } else { &overall }.reaches(10, 0.8))
        .collect()
}

/// Whether one investor's prices keep a fixed ratio to the close, as a copy with a
/// commission or beside adjusted closes does. `gaps` are the log ratios.
pub(super) fn tracks_the_close(
    trades: &[Execution],
    gaps: impl Iterator<Item = Option<f64>>,
) -> bool {
    let (mut latest, mut likeness) = ([None; 2], Likeness::default());
    for (trade, gap) in trades.iter().zip(gaps) {
        let (Some(gap), Some(price)) = (gap, trade.share_price()) else { continue };
        let before =
            latest[usize::from(trade.direction() == Side::Sell)].replace((trade.date, gap));
        if let Some((_, earlier)) = before.filter(|before| before.0 != trade.date) {
            // Rounding to the cent blurs the ratio, but not into real dispersion.
            likeness.add((gap - earlier).abs() <= (0.01 / price).clamp(2e-5, 5e-4));
        }
    }
    likeness.reaches(4, 0.6)
}
