use tipoff::market::{Date, date};

use super::canvas::{Anchor, Canvas, GRID, LINE, shortened, width_of};
use crate::words::whole;

/// Larger values would overflow a range, and are no measurement.
const LARGEST: f64 = 1e100;

/// What one side of a [`Chart`](super::Chart) measures.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub(super) label: String,
    kind: Kind,
    included: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Linear,
    Whole,
    Log,
    Dates,
    Levels(Vec<String>),
}

impl Axis {
    /// A linear axis. Put the unit in the label.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: Kind::Linear, included: Vec::new() }
    }

    /// A linear axis with ticks at whole numbers only.
    pub fn whole(label: impl Into<String>) -> Self {
        Self { kind: Kind::Whole, ..Self::new(label) }
    }

    /// A logarithmic axis, on which only positive values have a place.
    pub fn log(label: impl Into<String>) -> Self {
        Self { kind: Kind::Log, ..Self::new(label) }
    }

    /// A calendar, for values from [`Self::day`].
    pub fn dates() -> Self {
        Self { kind: Kind::Dates, ..Self::new("") }
    }

    /// Named levels, at 0, 1, 2 and so on.
    pub fn levels(label: impl Into<String>, names: &[impl AsRef<str>]) -> Self {
        let kind = Kind::Levels(names.iter().map(|name| name.as_ref().into()).collect());
        Self { kind, ..Self::new(label) }.including([-0.3, names.len() as f64 - 0.7])
    }

    /// Widens the range to hold these values too.
    #[must_use]
    pub fn including(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.included.extend(values);
        self
    }

    /// The place of a date on [`Self::dates`].
    pub fn day(day: Date) -> f64 {
        (day.duration_since(date(1970, 1, 1)).as_hours() / 24) as f64
    }

    fn place(&self, value: f64) -> Option<f64> {
        Some(if self.kind == Kind::Log { value.log10() } else { value }).filter(|v| usable(*v))
    }

    /// Lays `values` out from the pixel `from` to the pixel `to`.
    pub(super) fn scale(&self, values: impl Iterator<Item = f64>, from: f64, to: f64) -> Scale<'_> {
        let own = range(values.filter_map(|value| self.place(value)));
        let margin = own.map_or(0.0, |(low, high)| (high - low) * 6.0 / (to - from).abs());
        let included = self.included.iter().filter_map(|&value| self.place(value));
        let all = range(own.into_iter().flat_map(<[f64; 2]>::from).chain(included.clone()));
        let (low, high) = all.unwrap_or((0.0, 1.0));
        // An end that was asked for, such as zero under bars, gets no margin.
        let free = |end: f64| if included.clone().any(|value| value == end) { 0.0 } else { margin };
        let (low, high) = match high - low > (1e-9 * low.abs()).max(1.0 / LARGEST) {
            true => (low - free(low), high + free(high)),
            false if self.kind != Kind::Linear || low.abs() < 1e-9 => {
                // Past 2^53, adding one changes nothing.
                let room = (1e-6 * low.abs()).max(1.0);
                (low - room, high + room)
            }
            false => (low - low.abs() / 10.0, high + high.abs() / 10.0),
        };
        Scale { axis: self, low, high, from, to }
    }
}

pub(super) fn usable(value: f64) -> bool {
    value.abs() < LARGEST
}

/// The least and the greatest usable value.
pub(super) fn range(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let ends = values.filter(|value| usable(*value)).map(|value| (value, value));
    ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The least of 1, 2 or 5 times a power of ten that reaches `least`.
pub(super) fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].map(|m| m * power).into_iter().find(|&s| s >= least).unwrap_or(10.0 * power)
}

/// An axis with its range and its pixels.
pub(super) struct Scale<'a> {
    axis: &'a Axis,
    low: f64,
    high: f64,
    pub from: f64,
    pub to: f64,
}

impl Scale<'_> {
    pub fn pixel(&self, value: f64) -> Option<f64> {
        let share = (self.axis.place(value)? - self.low) / (self.high - self.low);
        Some(self.from + share.clamp(0.0, 1.0) * (self.to - self.from))
    }

    /// About `most` ticks at round values, each with its pixel.
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let least = (self.high - self.low) / most as f64;
        let multiples = |step: f64| {
            let (first, last) =
                ((self.low / step - 1e-9).ceil(), (self.high / step + 1e-9).floor());
            (first as i64..=last as i64).map(move |multiple| multiple as f64 * step)
        };
        let numbers = |step: f64| multiples(step).map(|at| (at, label(at, step))).collect();
        let ticks: Vec<(f64, String)> = match &self.axis.kind {
            Kind::Linear => numbers(round_step(least)),
            Kind::Whole => numbers(round_step(least).max(1.0)),
            Kind::Log => {
                let powers = multiples(round_step(least).max(1.0)).map(|at| 10_f64.powf(at));
                let factors =
                    if self.high - self.low < 2.0 { &[1.0, 2.0, 5.0][..] } else { &[1.0] };
                let powers = std::iter::once(10_f64.powf(self.low.ceil() - 1.0)).chain(powers);
                let values = powers.flat_map(|p| factors.iter().map(move |f| (f * p, p)));
                let inside = self.low - 1e-9..=self.high + 1e-9;
                let values = values.filter(|value| inside.contains(&value.0.log10()));
                values.map(|(at, power)| (at, label(at, power))).collect()
            }
            Kind::Dates => self.dates(least),
            Kind::Levels(names) => {
                let names =
                    (0..).map(f64::from).zip(names).step_by(names.len().div_ceil(most).max(1));
                names.map(|(at, name)| (at, shortened(name, 90.0))).collect()
            }
        };
        ticks.into_iter().filter_map(|(at, text)| Some((self.pixel(at)?, text))).collect()
    }

    fn dates(&self, least_days: f64) -> Vec<(f64, String)> {
        let year = |day: f64| (1970.0 + day / 365.25).clamp(-9998.0, 9998.0) as i16;
        let years = round_step(least_days / 365.0).max(1.0) as i16;
        let (months, days, format): (usize, &[i8], _) = match least_days {
            ..8.0 => (1, &[1, 8, 15, 22], "%-d %b %Y"),
            ..16.0 => (1, &[1, 15], "%-d %b %Y"),
            ..31.0 => (1, &[1], "%b %Y"),
            ..92.0 => (3, &[1], "%b %Y"),
            ..183.0 => (6, &[1], "%b %Y"),
            _ => (12, &[1], "%Y"),
        };
        let years = (year(self.low) - 1..=year(self.high) + 1).filter(|year| year % years == 0);
        let months = years.flat_map(|year| (1..=12).step_by(months).map(move |m| (year, m)));
        let dates =
            months.flat_map(|(year, month)| days.iter().map(move |&d| date(year, month, d)));
        let inside = dates.filter(|&day| (self.low..=self.high).contains(&Axis::day(day)));
        inside.map(|day| (Axis::day(day), day.strftime(format).to_string())).collect()
    }

    /// Draws this as a horizontal axis under a plot that began at `top`, with as many
    /// ticks as have room.
    pub fn draw_below(&self, canvas: &mut Canvas, top: f64) {
        let apart = |ticks: &Vec<(f64, String)>| {
            ticks.is_sorted_by(|a, b| b.0 - a.0 > (width_of(&a.1) + width_of(&b.1)) / 2.0 + 8.0)
        };
        let most = (self.to - self.from) as usize / 40;
        let ticks = (1..=most).rev().map(|most| self.ticks(most)).find(apart).unwrap_or_default();
        let bottom = canvas.top;
        let grid = ticks.iter().map(|(x, _)| format!("M{x:.0} {top:.0}V{:.0}", bottom + 4.0));
        canvas.stroke(&grid.collect::<String>(), GRID, "");
        canvas.stroke(&format!("M{:.0} {bottom:.0}H{:.0}", self.from, self.to), "#6b7582", "");
        for (x, text) in &ticks {
            if x.min(canvas.width - x) >= width_of(text) / 2.0 {
                canvas.text(*x, bottom + 12.0, Anchor::Middle, text);
            }
        }
        canvas.top += LINE + 6.0;
        let room = canvas.width - 8.0;
        let half = width_of(&self.axis.label).min(room) / 2.0 + 4.0;
        let middle = self.from.midpoint(self.to).min(canvas.width - half).max(half);
        canvas.paragraph(&self.axis.label, middle, Anchor::Middle, room);
    }
}

/// A multiple of `step`, with just the digits that the step needs.
fn label(value: f64, step: f64) -> String {
    let digits = |unit: f64| (-(step / unit).log10() - 1e-9).ceil().max(0.0) as usize;
    let size = 10_f64.powf((value.abs().log10() + 1e-9).floor());
    match step {
        _ if value == 0.0 => "0".into(),
        ..9e-5 | 1e12.. => format!("{value:.*e}", digits(size)),
        ..1.0 => format!("{value:.*}", digits(1.0)),
        1e5.. if value.abs() >= 1e6 => format!("{:.*}m", digits(1e6), value / 1e6),
        _ => whole(format!("{value:.0}")),
    }
}
