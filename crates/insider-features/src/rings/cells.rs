//! Who traded in each cell: one company, one day, one side.

use std::ops::Range;

use crate::study::Buckets;
use crate::study::calendar::{DAY_LIMIT, day_number};
use crate::{CompanyId, CompanyStudy, Date, InvestorId, Market, Period, Side};

/// A cell with at most this many investors is never crowded, or a ring would hide itself.
const SMALL_CROWD: f64 = 10.0;

/// Nothing is learnt from a cell with more investors, and it would cost their square.
const LARGEST_CROWD: usize = 300;

/// Sides, times periods, times degrees of crowding.
pub(super) const STRATA: usize = 2 * 3 * 4;

/// How busy the whole market was on each day, as a multiple of its typical day.
pub(super) struct Bustle(Vec<f64>);

impl Bustle {
    pub fn new(market: &Market) -> Self {
        let mut counts = vec![0.0; DAY_LIMIT];
        for company in &market.companies {
            let days = company.trades.chunk_by(|a, b| (a.investor, a.date) == (b.investor, b.date));
            days.for_each(|trades| counts[day_number(trades[0].date)] += 1.0);
        }
        let mut active: Vec<f64> = counts.iter().copied().filter(|&count| count > 0.0).collect();
        let typical = crate::stats::median(&mut active).unwrap_or(0.0).max(SMALL_CROWD);
        Self(counts.iter().map(|count| count / typical).collect())
    }
}

/// One company's cells, numbered two to a trading day.
pub(super) struct Cells {
    pub company: CompanyId,
    /// The day number of each trading day.
    days: Vec<u32>,
    /// Cells in which chance meetings are about equally likely share a stratum.
    strata: Vec<u8>,
    /// For each stratum, its cells in order.
    by_stratum: [Vec<u32>; STRATA],
    /// Who traded in each cell, in order.
    investors: Buckets<InvestorId>,
    pub traders: usize,
}

/// The cell of a trade on a trading day, or else on the next one.
pub(super) fn cell_of(company: &CompanyStudy, trade: &crate::market::Execution) -> u32 {
    let day = company.days.slot(day_number(trade.date));
    2 * day.min(company.days.len() - 1) as u32 + u32::from(trade.direction() == Side::Sell)
}

impl Cells {
    pub fn new(company: &CompanyStudy, bustle: &Bustle) -> Self {
        let trades = company.records.trades.iter().filter(|trade| !trade.planned);
        let mut visits: Vec<(usize, InvestorId)> = Vec::new();
        let (count, mut traders) = (2 * company.days.len(), 0);
        let mut latest = vec![None; count];
        for trade in trades {
            let (cell, investor) = (cell_of(company, trade) as usize, trade.investor);
            traders += usize::from(visits.last().is_none_or(|last| last.1 != investor));
            if latest[cell].replace(investor) != Some(investor) {
                visits.push((cell, investor));
            }
        }
        let investors = Buckets::new(count, visits.iter().copied());

        let days: Vec<u32> = company.days.iter().map(|&day| day_number(day) as u32).collect();
        let windows = company.windows(&company.events, company.study.params().windows[0]);
        let usual = (3.0 * visits.len() as f64 / count as f64).max(SMALL_CROWD);
        let stratum = |cell: usize| {
            let day = days[cell / 2] as usize;
            let period = match windows.period(day, None) {
                Period::Ordinary => 0,
                Period::Before(_) => 1,
                _ => 2,
            };
            let crowding = (investors.get(cell).len() as f64 / usual).max(bustle.0[day] / 2.0);
            ((cell % 2 * 3 + period) * 4) as u8
                + [1.0, 2.0, 4.0].map(|bound| u8::from(crowding > bound)).iter().sum::<u8>()
        };
        let strata: Vec<u8> = (0..count).map(stratum).collect();
        let mut by_stratum: [Vec<u32>; STRATA] = Default::default();
        let telling = |&cell: &usize| investors.get(cell).len() <= LARGEST_CROWD;
        (0..count)
            .filter(telling)
            .for_each(|cell| by_stratum[usize::from(strata[cell])].push(cell as u32));
        by_stratum.iter_mut().for_each(Vec::shrink_to_fit);

        Self { company: company.id, days, strata, by_stratum, investors, traders }
    }

    /// Who traded in `cell`; nobody if it is too crowded to tell anything.
    pub fn investors(&self, cell: u32) -> &[InvestorId] {
        let investors = self.investors.get(cell as usize);
        if investors.len() <= LARGEST_CROWD { investors } else { &[] }
    }

    pub fn all(&self) -> Range<u32> {
        0..self.strata.len() as u32
    }

    /// The cells of the trades dated `first` to `last`.
    pub fn between(&self, first: Date, last: Date) -> Range<u32> {
        let cells = self.on_days(&(day_number(first) as u32..day_number(last) as u32));
        cells.start..cells.end + 2
    }

    /// The cells of the trading days numbered `days`.
    pub fn on_days(&self, days: &Range<u32>) -> Range<u32> {
        let first_cell = |from: u32| 2 * self.days.partition_point(|&day| day < from) as u32;
        first_cell(days.start)..first_cell(days.end)
    }

    pub fn day_number(&self, cell: u32) -> u32 {
        self.days[cell as usize / 2]
    }

    pub fn stratum(&self, cell: u32) -> usize {
        self.strata[cell as usize].into()
    }

    /// The number of `cells` that are in `stratum`.
    pub fn count(&self, stratum: usize, cells: &Range<u32>) -> usize {
        let before = |end: u32| self.by_stratum[stratum].partition_point(|&cell| cell < end);
        before(cells.end) - before(cells.start)
    }
}
