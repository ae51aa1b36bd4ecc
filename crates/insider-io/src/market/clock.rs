//! Puts a row's date and time on the exchange's clock.

use insider_features::TimeOfDay;
use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};

use super::bar_days::BarDays;
use super::fields::Field;
use super::mapping::Mapping;
use super::skipped::Skip;
use crate::spelling::date;
use crate::spelling::text::{among, plain, words};
use crate::spelling::time::{self, Spelled, Zone};
use crate::table::{Dates, Row, TableReader, Value};
use crate::{DateOrder, Error};

pub(super) type When = (Date, Option<TimeOfDay>);

/// A column of dates or of times.
struct Column {
    at: usize,
    dates: Dates,
    /// The zone that the header names, as in `time_utc`.
    zone: Option<Zone>,
    /// Whether any time in it is not midnight, once that was asked.
    has_times: Option<bool>,
}

pub(super) struct Clock {
    date: Column,
    time: Option<Column>,
    zones: Zones,
    /// For a table of one row a day, which has no times of day.
    daily: Option<BarDays>,
}

impl Clock {
    /// `None` for a table without dates.
    pub fn new(
        table: &TableReader,
        mapping: &Mapping,
        order: Option<DateOrder>,
        exchange: Option<&TimeZone>,
    ) -> Option<Self> {
        let column = |field| {
            let at = mapping.column(field)?;
            let named = |list| words(table.header().text(at)).iter().any(|word| among(word, list));
            // Unless the exchange is said to be elsewhere, a column in Eastern time is on its
            // clock.
            let eastern = (named("et est") && exchange.is_some()).then_some(Zone::NEW_YORK);
            let zone = named("utc gmt").then_some(Zone::UTC).or(eastern);
            let zone = zone.or(mapping.export.and_then(|export| export.zone));
            Some(Column { at, dates: Dates::new(at, order), zone, has_times: None })
        };
        let date = column(Field::Date)?;
        let time = column(Field::Time).map(|time| Column { zone: time.zone.or(date.zone), ..time });
        let is_daily = [Field::Close, Field::AdjClose, Field::Ratio, Field::Market, Field::MktRf]
            .iter()
            .any(|&field| mapping.column(field).is_some());
        let daily = is_daily.then(BarDays::default);
        let zones = Zones {
            exchange: exchange.cloned(),
            named: None,
            may_drop_times: mapping.is_complete(),
            has_dropped_times: false,
            currency: mapping.column(Field::Currency),
            quantity: mapping.column(Field::Quantity),
        };
        Some(Self { date, time, daily, zones })
    }

    pub fn read<'t>(&mut self, table: &'t TableReader) -> Result<Result<When, Skip<'t>>, Error> {
        let (row, at, zones) = (table.row(), self.date.at, &mut self.zones);
        let Some((day, attached)) = self.date.dates.read_with_time(table)? else {
            let problem = if row.text(at).is_empty() { "is blank" } else { "is not a date" };
            return Ok(Err(Skip::new("date", row.text(at), problem)));
        };
        let unreadable = |field, text| Skip::new(field, text, "has a time that cannot be read");
        let Some(attached) = attached else {
            return Ok(Err(unreadable("date", row.text(at))));
        };
        if let Some(daily) = &mut self.daily {
            let time = match attached {
                Spelled::Figures(time, zone) => Spelled::Figures(time, zone.or(self.date.zone)),
                other => other,
            };
            let day = daily.read(table, self.date.at, (day, time), zones.exchange.as_ref())?;
            return Ok(Ok((day, None)));
        }
        let Some(when) = self.date.place(table, day, attached, zones)? else {
            return Ok(Err(unreadable("date", row.text(at))));
        };
        let Some(column) = &mut self.time else { return Ok(Ok(when)) };

        let time_at = column.at;
        let text = || row.text(time_at);
        let bare = match row.value(column.at) {
            Value::Moment(..) | Value::Date(_) => None,
            value => value.time().or_else(|| time::parse(&plain(text()))),
        };
        let own = if let Some(time) = bare {
            let day = if matches!(time, Spelled::Figures(_, zone) if zone.or(column.zone).is_some())
            {
                day
            } else {
                when.0
            };
            column.place(table, day, time, zones)?
        } else if let Some((own_day, Some(time))) = column.dates.read_with_time(table)? {
            // A layout's own date settles the day, and a time on another is that of the booking.
            let has_own_date = zones.may_drop_times && column.zone.is_some();
            if has_own_date && zones.exchange.is_none() {
                zones.has_dropped_times = true;
                return Ok(Ok(when));
            }
            let own = column.place(table, own_day, time, zones)?;
            if has_own_date && own.is_some_and(|own| own.0 != when.0) {
                return Ok(Ok(when));
            }
            if own_day != day && own.is_some_and(|own| own.0 != when.0) {
                return Ok(Err(Skip::new("time", text(), "is on another day than the date")));
            }
            own
        } else {
            None
        };
        Ok(match own {
            None => Err(Skip::new("time", text(), "is not a time of day")),
            Some((_, None)) => Ok(when),
            Some(own) => Ok(own),
        })
    }

    pub fn finish(&self, table: &TableReader) -> Result<Vec<String>, Error> {
        let columns = [Some(&self.date), self.time.as_ref()].into_iter().flatten();
        let notes = columns.filter_map(|column| column.dates.finish(table).transpose());
        let dropped = self.zones.has_dropped_times.then_some(
            "the times of day are not used, as they are not on the exchange's clock; name its zone \
             with `ReadParams::time_zone ZONE`, such as America/New_York",
        );
        let notes = notes.chain(dropped.map(|note| Ok(note.into())));
        notes.chain(self.daily.as_ref().and_then(BarDays::note).map(Ok)).collect()
    }
}

struct Zones {
    exchange: Option<TimeZone>,
    /// The last zone that was looked up by its name.
    named: Option<(&'static str, TimeZone)>,
    /// Whether the file is read without the exchange's zone, as one in a known layout is.
    may_drop_times: bool,
    has_dropped_times: bool,
    currency: Option<usize>,
    quantity: Option<usize>,
}

/// From this hour in UTC, it is the next day's session in New Zealand and then in Australia.
const FIRST_EASTERN_OPEN: i8 = 21;
/// The currencies of exchanges that are never open on a later date than UTC's.
const WESTERN: &str = "USD CAD MXN BRL EUR GBP GBX GBp CHF SEK NOK DKK PLN";

impl Zones {
    fn stamp(&mut self, moment: DateTime, zone: Zone) -> Option<Timestamp> {
        let name = match zone {
            Zone::Fixed(offset) => return offset.to_timestamp(moment).ok(),
            Zone::Named(name) => name,
        };
        if self.named.as_ref().is_none_or(|held| held.0 != name) {
            self.named = Some((name, TimeZone::get(name).ok()?));
        }
        self.named.as_ref()?.1.to_timestamp(moment).ok()
    }

    /// The date in UTC, if it cannot be earlier than the exchange's, which would put a trade
    /// ahead of news that it followed.
    fn safe_date(&mut self, stamp: Timestamp, row: &Row) -> Option<Date> {
        let moment = Offset::UTC.to_datetime(stamp);
        let is_western = || self.currency.is_some_and(|at| among(row.text(at), WESTERN));
        let is_no_trade = || self.quantity.is_some_and(|at| row.is_missing(at));
        let is_safe = self.may_drop_times
            && (moment.hour() < FIRST_EASTERN_OPEN || is_western() || is_no_trade());
        self.has_dropped_times |= is_safe;
        is_safe.then(|| moment.date())
    }
}

impl Column {
    /// Converts a time that names its zone; `None` if there is no such moment.
    fn place(
        &mut self,
        table: &TableReader,
        day: Date,
        time: Spelled,
        zones: &mut Zones,
    ) -> Result<Option<When>, Error> {
        // Exports fill in midnight where they have no time.
        let local =
            |day, time| Some((day, (time != Time::midnight()).then_some(TimeOfDay::At(time))));
        let (time, zone) = match time {
            Spelled::Unknown => return Ok(Some((day, None))),
            Spelled::Words(time) => return Ok(Some((day, Some(time)))),
            Spelled::Figures(time, zone) => (time, zone.or(self.zone)),
        };
        let Some(zone) = zone else { return Ok(local(day, time)) };
        if time == Time::midnight() && !self.has_times(table)? {
            return Ok(Some((day, None)));
        }
        let Some(stamp) = zones.stamp(day.to_datetime(time), zone) else { return Ok(None) };
        if let Some(moment) = zones.exchange.as_ref().map(|exchange| exchange.to_datetime(stamp)) {
            return Ok(local(moment.date(), moment.time()));
        }
        let row = table.row();
        let date = zones.safe_date(stamp, row).ok_or_else(|| {
            let doubt =
                "names a zone, and the exchange may be in another, such as America/New_York";
            let doubt =
                if zones.may_drop_times { "may be on the next day at the exchange" } else { doubt };
            table.ambiguous(
                row.line(),
                row.text(self.at),
                doubt.into(),
                "ReadParams::time_zone ZONE",
            )
        })?;
        Ok(Some((date, None)))
    }

    /// A column of nothing but midnights holds dates, which must not move to the day before.
    fn has_times(&mut self, table: &TableReader) -> Result<bool, Error> {
        if self.has_times.is_none() {
            self.has_times = Some(table.any_row(|row| {
                let text = row.untyped_text(self.at);
                let attached = || time::parse_attached(&date::parse(text)?.rest);
                let time =
                    row.value(self.at).time().or_else(|| time::parse(text).or_else(attached));
                matches!(time, Some(Spelled::Figures(time, _)) if time != Time::midnight())
            })?);
        }
        Ok(self.has_times == Some(true))
    }
}
