//! Who traded in each cell: one company, one day, one side.

use std::ops::Range;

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
    /// `investors[starts[cell]..starts[cell + 1]]` traded in `cell`.
    starts: Vec<u32>,
    investors: Vec<InvestorId>,
    pub traders: usize,
}

/// The cell of a trade on a trading day, or else on the next one.
pub(super) fn cell_of(company: &CompanyStudy, trade: &crate::market::Execution) -> u32 {
    let day = crate::study::calendar::slot(&company.days, trade.date);
    2 * day.min(company.days.len() - 1) as u32 + u32::from(trade.direction() == Side::Sell)
}

impl Cells {
    pub fn new(company: &CompanyStudy, bustle: &Bustle) -> Self {
        let trades = company.records.trades.iter().filter(|trade| !trade.planned);
        let mut visits: Vec<(u32, InvestorId)> =
            trades.map(|t| (cell_of(company, t), t.investor)).collect();
        let traders = visits.chunk_by(|a, b| a.1 == b.1).count();
        visits.sort_unstable();
        visits.dedup();
        let count = 2 * company.days.len();
        let mut starts = vec![0; count + 1];
        visits.iter().for_each(|visit| starts[visit.0 as usize + 1] += 1);
        (0..count).for_each(|cell| starts[cell + 1] += starts[cell]);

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
            let crowding =
                (f64::from(starts[cell + 1] - starts[cell]) / usual).max(bustle.0[day] / 2.0);
            ((cell % 2 * 3 + period) * 4) as u8 + crowding.log2().ceil().clamp(0.0, 3.0) as u8
        };
        let strata: Vec<u8> = (0..count).map(stratum).collect();
        let mut by_stratum: [Vec<u32>; STRATA] = Default::default();
        let telling = |&cell: &usize| (starts[cell + 1] - starts[cell]) as usize <= LARGEST_CROWD;
        (0..count)
            .filter(telling)
            .for_each(|cell| by_stratum[usize::from(strata[cell])].push(cell as u32));
        by_stratum.iter_mut().for_each(Vec::shrink_to_fit);
        let investors = visits.iter().map(|visit| visit.1).collect();
        Self { company: company.id, days, strata, by_stratum, starts, investors, traders }
    }

    /// Who traded in `cell`; nobody if it is too crowded to tell anything.
    pub fn investors(&self, cell: u32) -> &[InvestorId] {
        let cell = cell as usize;
        let investors = &self.investors[self.starts[cell] as usize..self.starts[cell + 1] as usize];
        if investors.len() <= LARGEST_CROWD { investors } else { &[] }
    }

    pub fn all(&self) -> Range<u32> {
        0..self.strata.len() as u32
    }

    /// The cells of the trades dated `first` to `last`.
    pub fn between(&self, first: Date, last: Date) -> Range<u32> {
        let slot =
            |date: Date| self.days.partition_point(|&day| (day as usize) < day_number(date)) as u32;
        2 * slot(first)..2 * slot(last) + 2
    }

    pub fn day_number(&self, cell: u32) -> u32 {
        self.days[cell as usize / 2]
    }

    pub fn stratum(&self, cell: u32) -> usize {
        self.strata[cell as usize].into()
    }

    /// The number of cells of `stratum` on the days numbered `days`.
    pub fn count(&self, stratum: usize, days: &Range<u32>) -> usize {
        let before = |day: u32| {
            self.by_stratum[stratum].partition_point(|&cell| self.day_number(cell) < day)
        };
        before(days.end) - before(days.start)
    }
}
