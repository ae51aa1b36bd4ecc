//! The trading day of a daily row that is stamped with a moment.

use jiff::civil::{Date, Time, Weekday};
use jiff::tz::{Offset, TimeZone};

use crate::Error;
use crate::spelling::date;
use crate::spelling::time::{self, Spelled, Zone};
use crate::table::TableReader;

/// From this hour on, a moment in UTC may be midnight of the next day on an exchange to the east.
const FIRST_EASTERN_MIDNIGHT: i8 = 10;

/// Reads one column of stamps. A data frame saved in UTC turns Helsinki's midnights into 22:00
/// of the day before, which looks just like a close in the west; the weekends tell them apart.
#[derive(Default)]
pub(super) struct BarDays {
    /// Whether the late moments in UTC belong to the next day, once that was asked.
    are_midnights: Option<bool>,
}

impl BarDays {
    /// The day of the current row, whose `column` holds `day` and then `time`.
    pub fn read(
        &mut self,
        table: &TableReader,
        column: usize,
        (day, time): (Date, Spelled),
        exchange: Option<&TimeZone>,
    ) -> Result<Date, Error> {
        let Spelled::Figures(clock, Some(Zone::Fixed(offset))) = time else { return Ok(day) };
        // Any other offset is the exchange's own.
        if clock == Time::midnight() || (offset != Offset::UTC && exchange.is_none()) {
            return Ok(day);
        }
        if let Some(zone) = exchange {
            let moment = offset.to_timestamp(day.to_datetime(clock));
            return Ok(moment.map_or(day, |moment| zone.to_datetime(moment).date()));
        }
        if !is_late_in_utc(time) {
            return Ok(day);
        }
        if self.are_midnights.is_none() {
            self.are_midnights = Some(are_midnights(table, column)?);
        }
        Ok(if self.are_midnights == Some(true) { day.tomorrow().unwrap_or(day) } else { day })
    }

    pub fn note(&self) -> Option<String> {
        let note =
            "the times in UTC are read as local midnights of the next day, as the weekends show";
        (self.are_midnights == Some(true)).then(|| note.into())
    }
}

fn is_late_in_utc(time: Spelled) -> bool {
    matches!(time, Spelled::Figures(clock, Some(Zone::Fixed(Offset::UTC)))
        if clock.hour() >= FIRST_EASTERN_MIDNIGHT)
}

/// Moving every stamp to the next day takes the Sundays off the weekend and puts the Fridays on it.
fn are_midnights(table: &TableReader, column: usize) -> Result<bool, Error> {
    let (mut sundays, mut fridays) = (0_usize, 0_usize);
    table.scan_all(|row| {
        let late = date::parse(row.text(column))
            .filter(|stamp| time::parse_attached(&stamp.rest).is_some_and(is_late_in_utc));
        // A stamp whose day and month could be swapped does not tell its weekday.
        let day = late.and_then(|stamp| match stamp.readings {
            [Some(one), Some(other)] if one != other => None,
            [one, other] => one.or(other),
        });
        sundays += usize::from(day.is_some_and(|day| day.weekday() == Weekday::Sunday));
        fridays += usize::from(day.is_some_and(|day| day.weekday() == Weekday::Friday));
    })?;
    if sundays.max(fridays) > 2 * sundays.min(fridays) {
        return Ok(sundays > fridays);
    }
    let doubt = "is in UTC, and on the exchange's clock it may be that day or the next";
    let row = table.row();
    Err(table.ambiguous(row.line(), row.text(column), doubt.into(), "ReadParams::time_zone ZONE"))
}
