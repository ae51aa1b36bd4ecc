//! A company's statements as the public knew them before an event.

use jiff::civil::Date;

use super::formula::{Formula, Inputs};
use super::items::ITEMS;
use super::missing::{Missing, Value};
use super::panel::{Panel, Series, days_before};
use super::window::Window;

/// A period that ended more than this many days before the event no longer describes the company.
pub(super) const OLDEST: i32 = 730;

/// Fiscal periods of 52 or 53 weeks end some days off the calendar's.
const SLACK_DAYS: i32 = 20;

/// Where a panel keeps each item.
pub(super) struct Chart {
    /// For twelve months or a balance, for a quarter, and for the year to date.
    columns: Vec<[Option<usize>; 3]>,
    fallbacks: Vec<Option<Formula>>,
    fiscal_quarter: Option<usize>,
}

impl Chart {
    pub fn new(panel: &Panel) -> Self {
        let columns =
            |name| ["", "_quarter", "_ytd"].map(|end| panel.column(&format!("{name}{end}")));
        Self {
            columns: ITEMS.iter().map(|item| columns(item.name)).collect(),
            fallbacks: ITEMS.iter().map(|item| Formula::parse(item.fallback)).collect(),
            fiscal_quarter: panel.column("fiscal_quarter"),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Accounts<'a> {
    chart: &'a Chart,
    series: Option<&'a Series>,
    event: Date,
    /// The end of the latest period that has a public item.
    latest: Option<Date>,
    market: Window<'a>,
    uses_fallbacks: bool,
}

impl<'a> Accounts<'a> {
    pub fn new(
        chart: &'a Chart,
        series: Option<&'a Series>,
        event: Date,
        market: Window<'a>,
    ) -> Self {
        let latest = series.and_then(|series| {
            let has_item = |&row: &usize| {
                chart.columns.iter().flatten().any(|&c| series.value(c, row).is_some())
            };
            series
                .known(days_before(event, OLDEST), event)
                .find(has_item)
                .map(|row| series.dates[row])
        });
        Self { chart, series, event, latest, market, uses_fallbacks: true }
    }

    /// The public rows of the period that ended `quarters` before the latest, restatements first.
    fn period(&self, quarters: i32) -> impl Iterator<Item = (&'a Series, usize)> {
        let event = self.event;
        self.series.zip(self.latest).into_iter().flat_map(move |(series, latest)| {
            let end = days_before(latest, quarters * 1461 / 16);
            let rows = series.known(days_before(end, SLACK_DAYS), event);
            rows.filter(move |&row| series.dates[row] <= days_before(end, -SLACK_DAYS))
                .map(move |row| (series, row))
        })
    }

    /// One stated figure, in the shares of the event's eve.
    fn stated(&self, item: usize, form: usize, quarters: i32) -> Option<f64> {
        let column = self.chart.columns[item][form]?;
        let (value, published) = self.period(quarters).find_map(|(series, row)| {
            Some((series.value(Some(column), row)?, series.published[row]))
        })?;
        Some(match ITEMS[item].split_power {
            0 => value,
            power => value * self.market.splits_since(published).powi(power.into()),
        })
    }

    /// The twelve months that end `quarters` before the latest period.
    fn twelve_months(&self, item: usize, quarters: i32) -> Value {
        let from_quarters =
            || (0..4).map(|back| self.stated(item, 1, quarters + back)).sum::<Option<f64>>();
        let from_year_to_date = || {
            let so_far = self.stated(item, 2, quarters)?;
            let stated = self
                .period(quarters)
                .find_map(|(series, row)| series.value(self.chart.fiscal_quarter, row));
            let by_calendar = || {
                self.period(quarters)
                    .next()
                    .map(|(series, row)| (series.dates[row].month() + 1) / 3)
            };
            match stated.map(|quarter| quarter as i8).or_else(by_calendar)? {
                4 => Some(so_far),
                elapsed @ 1..=3 => {
                    let last_year = self.stated(item, 2, quarters + i32::from(elapsed))?;
                    Some(so_far + last_year - self.stated(item, 2, quarters + 4)?)
                }
                _ => None,
            }
        };
        self.stated(item, 0, quarters).or_else(from_quarters).or_else(from_year_to_date).ok_or_else(
            || {
                let is_partial = (1..3).any(|form| self.stated(item, form, quarters).is_some());
                match is_partial || self.period(quarters).next().is_none() {
                    true => Missing::EarlierPeriod,
                    false => Missing::Input(ITEMS[item].name),
                }
            },
        )
    }
}

impl Inputs for Accounts<'_> {
    fn item(&self, item: usize, years: u8) -> Value {
        self.latest.ok_or(Missing::Table("statements"))?;
        self.twelve_months(item, 4 * i32::from(years)).or_else(|why| {
            let fallback = self.chart.fallbacks[item].as_ref().filter(|_| self.uses_fallbacks);
            fallback.ok_or(why)?.value(&Self { uses_fallbacks: false, ..*self }, years).or(Err(why))
        })
    }

    fn price(&self) -> Value {
        self.market.price("close", "`close`")
    }

    fn market_value(&self) -> Value {
        let shares = || self.market.last("shares_outstanding", "`shares_outstanding`");
        self.market.last("market_cap", "").or_else(|_| Ok(self.price()? * shares()?))
    }
}
