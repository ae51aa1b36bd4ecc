//! The compact forms in which a market keeps its records.

use jiff::civil::{Date, Time};

use crate::study::calendar::is_weekend;
use crate::{Announcement, Instrument, InvestorId, Price, Side, TimeOfDay, Trade};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Company {
    /// By investor, then date.
    pub trades: Vec<Execution>,
    pub bars: Vec<Bar>,
    pub releases: Vec<Release>,
    pub splits: Vec<(Date, f64)>,
    pub insiders: Vec<InvestorId>,
}

impl Company {
    /// The bars, less those that only carry Friday's close over a weekend.
    pub fn traded_bars(&self) -> impl Iterator<Item = &Bar> {
        let filler = |i: usize| {
            i > 0 && self.bars[i].close == self.bars[i - 1].close && is_weekend(self.bars[i].date)
        };
        (0..self.bars.len()).filter(move |&i| !filler(i)).map(|i| &self.bars[i])
    }
}

/// A [`TimeOfDay`] in four bytes, ordered by the clock where it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Clock {
    Unknown,
    BeforeOpen,
    DuringMarket,
    At(i8, i8, i8),
    AfterClose,
}

/// A trade. Zero stands for an unknown size or price, as known ones are positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Execution {
    pub investor: InvestorId,
    pub date: Date,
    clock: Clock,
    side: Side,
    pub instrument: Instrument,
    pub planned: bool,
    size_is_value: bool,
    size: f64,
    price: f64,
}

impl Execution {
    pub fn new(investor: InvestorId, trade: &Trade) -> Self {
        Self {
            investor,
            date: trade.date,
            clock: match trade.time {
                None => Clock::Unknown,
                Some(TimeOfDay::BeforeOpen) => Clock::BeforeOpen,
                Some(TimeOfDay::DuringMarket) => Clock::DuringMarket,
                Some(TimeOfDay::AfterClose) => Clock::AfterClose,
                Some(TimeOfDay::At(t)) => Clock::At(t.hour(), t.minute(), t.second()),
            },
            side: trade.side,
            instrument: trade.instrument,
            planned: trade.planned,
            size_is_value: trade.quantity.is_none(),
            size: trade.quantity.or(trade.value).unwrap_or(0.0),
            price: trade.price.unwrap_or(0.0),
        }
    }

    pub fn record<'a>(&self, investor: &'a str, company: &'a str) -> Trade<'a> {
        Trade {
            time: self.time(),
            quantity: self.quantity(),
            price: known(self.price),
            value: self.value(),
            instrument: self.instrument,
            planned: self.planned,
            ..Trade::new(investor, company, self.date, self.side)
        }
    }

    pub fn made_by(&self, investor: InvestorId) -> Self {
        Self { investor, ..*self }
    }

    /// Orders by every field, so that equal keys are equal trades.
    pub fn key(&self) -> impl Ord + use<> {
        let kind = (self.side, self.instrument, self.planned, self.size_is_value);
        (self.investor, self.date, self.clock, kind, self.size.to_bits(), self.price.to_bits())
    }

    pub fn time(&self) -> Option<TimeOfDay> {
        match self.clock {
            Clock::Unknown => None,
            Clock::BeforeOpen => Some(TimeOfDay::BeforeOpen),
            Clock::DuringMarket => Some(TimeOfDay::DuringMarket),
            Clock::AfterClose => Some(TimeOfDay::AfterClose),
            Clock::At(h, m, s) => Time::new(h, m, s, 0).ok().map(TimeOfDay::At),
        }
    }

    /// The side taken in the company's share price: buying a put is a sale.
    pub fn direction(&self) -> Side {
        if self.instrument == Instrument::Put { self.side.opposite() } else { self.side }
    }

    pub fn quantity(&self) -> Option<f64> {
        known(self.size).filter(|_| !self.size_is_value)
    }

    /// The shares traded, or those that the options traded are written on.
    pub fn shares(&self) -> Option<f64> {
        let per_unit = if self.instrument == Instrument::Stock { 1.0 } else { 100.0 };
        Some(self.quantity()? * per_unit)
    }

    pub fn value(&self) -> Option<f64> {
        known(self.size).filter(|_| self.size_is_value)
    }

    pub fn share_price(&self) -> Option<f64> {
        known(self.price).filter(|_| self.instrument == Instrument::Stock)
    }
}

fn known(number: f64) -> Option<f64> {
    (number > 0.0).then_some(number)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bar {
    pub date: Date,
    pub close: f64,
    /// Zero if unknown.
    pub adj_close: f64,
    /// Negative if unknown. Four bytes fit beside the date for free.
    pub volume: f32,
}

impl Bar {
    pub fn adjusted(&self) -> Option<f64> {
        known(self.adj_close)
    }

    pub fn volume(&self) -> Option<f64> {
        (self.volume >= 0.0).then_some(self.volume.into())
    }

    pub fn record<'a>(&self, company: &'a str) -> Price<'a> {
        Price {
            adj_close: self.adjusted(),
            volume: self.volume(),
            ..Price::new(company, self.date, self.close)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Release {
    pub date: Date,
    pub time: Option<TimeOfDay>,
    /// In lower case.
    pub kind: Option<Box<str>>,
}

impl Release {
    pub fn record<'a>(&'a self, company: &'a str) -> Announcement<'a> {
        Announcement { company, date: self.date, time: self.time, kind: self.kind.as_deref() }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_trade_takes_32_bytes() {
        assert_eq!(size_of::<super::Execution>(), 32);
    }
}
