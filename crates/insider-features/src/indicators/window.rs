//! Statistics over a run of trading days before an event.

use std::ops::Range;

use jiff::civil::Date;

use super::daily::{Daily, Measure, or};
use super::missing::{Missing, Value, finite};
use super::panel::days_before;
use super::regression::Fit;

/// Trading days in an estimation or reference window.
const REFERENCE_DAYS: usize = 120;

/// Trading days between the estimation window and the event.
const GAP_DAYS: usize = 20;

/// A bar older than this many trading days does not describe the eve of an event.
const STALEST: usize = 5;

/// No holiday is longer than this many calendar days.
const LONGEST_CLOSURE: i32 = 14;

/// The `length` trading days that end `skip` days before the event.
#[derive(Clone, Copy)]
pub(super) struct Window<'a> {
    daily: &'a Daily<'a>,
    event: Date,
    /// The number of trading days before the event.
    before: usize,
    skip: usize,
    length: usize,
    /// The days that must have data.
    least: usize,
}

impl<'a> Window<'a> {
    pub fn new(daily: &'a Daily<'a>, event: Date, length: usize) -> Self {
        let before = daily.days.partition_point(|&day| day < event);
        Self { daily, event, before, skip: 0, length, least: (2 * length).div_ceil(3) }
    }

    /// The reference period that ends where this window begins.
    pub fn reference(&self) -> Self {
        Self { skip: self.length, length: REFERENCE_DAYS, least: 100, ..*self }
    }

    /// Days -140 to -21, or earlier where this window is longer than 20 days.
    pub fn estimation(&self) -> Self {
        Self { skip: self.length.max(GAP_DAYS), ..self.reference() }
    }

    /// The latest day with a price.
    pub fn eve(&self) -> Result<usize, Missing> {
        let (close, adj_close) = (self.daily.column("close"), self.daily.column("adj_close"));
        let is_priced = |&day: &usize| {
            !or(close(day), or(adj_close(day), self.daily.measure(Measure::Return)[day])).is_nan()
        };
        let day = (self.before.saturating_sub(STALEST)..self.before).rev().find(is_priced);
        day.filter(|&day| self.daily.days[day] >= days_before(self.event, LONGEST_CLOSURE))
            .ok_or(Missing::Table("prices"))
    }

    /// The latest bar's value of a column.
    pub fn last(&self, column: &str, input: &'static str) -> Value {
        finite(self.daily.column(column)(self.eve()?)).or(Err(Missing::Input(input)))
    }

    /// The latest bar's price in a column, if it is as traded.
    pub fn price(&self, column: &str, input: &'static str) -> Value {
        let day = self.eve()?;
        if self.daily.column("close")(day).is_nan() || !self.daily.column("adjusted")(day).is_nan()
        {
            return Err(Missing::AdjustedPrices);
        }
        self.last(column, input)
            .and_then(|price| if price > 0.0 { Ok(price) } else { Err(Missing::Input(input)) })
    }

    /// The latest bar's value of a measure.
    pub fn latest(&self, measure: Measure) -> Value {
        finite(self.daily.measure(measure)[self.eve()?]).or(Err(Missing::Input(measure.input())))
    }

    /// The shares that one share at the end of `date` had become before the event.
    pub fn splits_since(&self, date: Date) -> f64 {
        self.before
            .checked_sub(1)
            .map_or(1.0, |day| self.daily.shares[day] / self.daily.shares_on(date))
    }

    fn days(&self) -> Result<Range<usize>, Missing> {
        self.eve()?;
        let end = self.before.saturating_sub(self.skip);
        // Days from before a hole in the data are not the days before this event.
        let reach = (self.skip + self.length) as i32 * 7 / 4 + LONGEST_CLOSURE;
        let earliest = self.daily.days.partition_point(|&day| day < days_before(self.event, reach));
        Ok(end.saturating_sub(self.length).max(earliest).min(end)..end)
    }

    /// The days on which all the `measures` have a value.
    pub fn rows<const N: usize>(&self, measures: [Measure; N]) -> Result<Vec<[f64; N]>, Missing> {
        let days = self.days()?;
        let columns = measures.map(|measure| &self.daily.measure(measure)[days.clone()]);
        let rows = (0..days.len()).map(|day| columns.map(|column| column[day]));
        let rows: Vec<_> = rows.filter(|row| row.iter().all(|value| !value.is_nan())).collect();
        if rows.len() >= self.least {
            return Ok(rows);
        }
        let absent =
            (0..N).find(|&at| days.len() > 1 && columns[at].iter().all(|value| value.is_nan()));
        Err(absent.map_or(Missing::TooFewDays, |at| Missing::Input(measures[at].input())))
    }

    pub fn values(&self, measure: Measure) -> Result<Vec<f64>, Missing> {
        Ok(self.rows([measure])?.into_flattened())
    }

    pub fn mean(&self, measure: Measure) -> Value {
        Ok(mean(&self.values(measure)?))
    }

    pub fn deviation(&self, measure: Measure) -> Value {
        let values = self.values(measure)?;
        let centre = mean(&values);
        finite(
            (values.iter().map(|x| (x - centre).powi(2)).sum::<f64>()
                / (values.len() as f64 - 1.0))
                .sqrt(),
        )
    }

    /// The mean over this window, divided by that over the reference period.
    pub fn relative(&self, measure: Measure) -> Value {
        finite(self.mean(measure)? / self.reference().mean(measure)?)
    }

    /// The mean of log(1 + volume), counted in the shares of the event's eve.
    pub fn log_volume(&self) -> Value {
        let shares = self.daily.shares[self.eve()?];
        let logs: Vec<f64> =
            self.values(Measure::Volume)?.iter().map(|volume| (volume * shares).ln_1p()).collect();
        Ok(mean(&logs))
    }

    pub fn market_model(&self) -> Result<Fit<1>, Missing> {
        Fit::of(self.rows([Measure::Return, Measure::Market])?.iter().map(|&[y, x]| (y, [x])))
    }

    /// The three-factor model, in simple returns over the risk-free rate.
    pub fn three_factor_model(&self) -> Result<Fit<3>, Missing> {
        Fit::of(self.three_factor_rows()?.into_iter())
    }

    pub fn three_factor_rows(&self) -> Result<Vec<(f64, [f64; 3])>, Missing> {
        use Measure::{Hml, Market, Return, RiskFree, Smb};
        let rows = self.rows([Return, Market, Smb, Hml, RiskFree])?.into_iter();
        Ok(rows
            .map(|[y, market, smb, hml, free]| {
                (y.exp_m1() - free, [market.exp_m1() - free, smb, hml])
            })
            .collect())
    }

    /// The running sum of the return less the market's. The market moves on days without a bar too.
    pub fn excess_path(&self) -> Result<Vec<f64>, Missing> {
        self.rows([Measure::Return, Measure::Market])?;
        let (returns, market) =
            (self.daily.measure(Measure::Return), self.daily.measure(Measure::Market));
        let days = self.days()?;
        let (mut sum, mut path) = (0.0, Vec::new());
        for day in days.start.max(1)..days.end {
            if !returns[day].is_nan() {
                // A day on which only the company has data would go in unadjusted.
                sum += or(returns[day] - market[day], 0.0);
                path.push(sum);
            } else if self.daily.bars[day].is_none() {
                sum -= or(market[day], 0.0);
            }
        }
        Ok(path)
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The largest less the smallest.
pub(super) fn span(values: &[f64]) -> Value {
    finite(
        values.iter().fold(f64::NEG_INFINITY, |a, &b| a.max(b))
            - values.iter().fold(f64::INFINITY, |a, &b| a.min(b)),
    )
}
