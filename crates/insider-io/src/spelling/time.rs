//! Times of day, in figures or in words.

use insider_features::TimeOfDay;
use jiff::SignedDuration;
use jiff::civil::Time;
use jiff::tz::Offset;

use super::date::split_while;
use super::text::{is_missing, spells};

/// The clock that a time says it is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Zone {
    Fixed(Offset),
    Named(&'static str),
}

impl Zone {
    /// People write EST all year round, so EST, EDT and ET all mean this.
    pub const NEW_YORK: Self = Self::Named("America/New_York");
    pub const UTC: Self = Self::Fixed(Offset::UTC);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Spelled {
    Unknown,
    Words(TimeOfDay),
    Figures(Time, Option<Zone>),
}

const WORDS: [(Spelled, &str); 5] = [
    (
        Spelled::Words(TimeOfDay::BeforeOpen),
        "beforeopen bmo premarket preopen beforemarket beforemarketopen beforetheopen \
         beforethebell beforehours timepremarket pre",
    ),
    (
        Spelled::Words(TimeOfDay::AfterClose),
        "afterclose amc postmarket aftermarket aftermarketclose aftertheclose afterthebell \
         afterhours timeafterhours postclose post",
    ),
    (
        Spelled::Words(TimeOfDay::DuringMarket),
        "duringmarket duringmarkethours dmh dmt intraday markethours during",
    ),
    (Spelled::Words(TimeOfDay::At(Time::midnight())), "midnight"),
    (Spelled::Unknown, "unknown tns tas tbd tba notsupplied timenotsupplied unspecified"),
];

/// Reads a cell of a time column.
pub(crate) fn parse(text: &str) -> Option<Spelled> {
    if is_missing(text) {
        return Some(Spelled::Unknown);
    }
    if let Some(time) = text.strip_prefix('0').and_then(fraction_of_day) {
        // 0.30 could as well be half past midnight.
        return (text.len() != 4).then_some(Spelled::Figures(time, None));
    }
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return figures(text);
    }
    WORDS.iter().find(|(_, list)| spells(text, list)).map(|(meaning, _)| *meaning)
}

/// Reads what follows the date in a cell.
pub(crate) fn parse_attached(rest: &str) -> Option<Spelled> {
    if rest.is_empty() || rest == "Z" {
        return Some(Spelled::Unknown);
    }
    if let Some(time) = fraction_of_day(rest) {
        return Some(Spelled::Figures(time, None));
    }
    // A date with an offset and no time, as XML writes it.
    if rest.starts_with(['+', '-']) && zone(rest).is_some() {
        return Some(Spelled::Unknown);
    }
    let rest = rest.trim_start_matches([' ', ',', '.', ';', '-']);
    let marked = rest.strip_prefix('T').or_else(|| rest.strip_prefix("at "));
    parse(marked.filter(|time| time.starts_with(char::is_numeric)).unwrap_or(rest))
}

/// A spreadsheet's time: the digits after the decimal mark.
fn fraction_of_day(text: &str) -> Option<Time> {
    let digits = text.strip_prefix(['.', ','])?;
    let digits = Some(digits).filter(|d| d.bytes().all(|b| b.is_ascii_digit()))?;
    let fraction = digits.parse::<f64>().ok()? / 10_f64.powi(digits.len().try_into().ok()?);
    let seconds = (fraction * 86_400.0).round().min(86_399.0) as i64;
    Time::midnight().checked_add(SignedDuration::from_secs(seconds)).ok()
}

fn figures(text: &str) -> Option<Spelled> {
    let digits = |text| split_while(text, |c| c.is_ascii_digit());
    let (lead, mut rest) = digits(text);
    let mut parts = [lead, "", ""];
    match lead.len() {
        4 | 6 => parts = [&lead[..2], &lead[2..4], &lead[4..]],
        1 | 2 => {
            for part in &mut parts[1..] {
                let Some(after) = rest.strip_prefix(':') else { break };
                (*part, rest) = Some(digits(after)).filter(|(part, _)| part.len() == 2)?;
            }
        }
        _ => return None,
    }
    let mut nanos = 0;
    if let Some(after) = rest.strip_prefix(['.', ',']).filter(|_| !parts[2].is_empty()) {
        let fraction;
        (fraction, rest) = digits(after);
        let fraction = &fraction[..fraction.len().min(9)];
        nanos = fraction.parse::<i32>().ok()? * 10_i32.pow(9 - fraction.len() as u32);
    }
    let [mut hour, minute, second] = parts.map(|part| part.parse::<i8>().unwrap_or(0));
    let rest = rest.trim_start();
    let (half, after) = split_while(rest, |c| c.is_ascii_alphabetic() || c == b'.');
    let rest = if !half.is_empty() && spells(half, "am pm") && (1..=12).contains(&hour) {
        hour = hour % 12 + if spells(half, "pm") { 12 } else { 0 };
        after.trim_start()
    } else {
        Some(rest).filter(|_| !parts[1].is_empty())?
    };
    let zone = if rest.is_empty() { None } else { Some(zone(rest)?) };
    Some(Spelled::Figures(Time::new(hour, minute, second, nanos).ok()?, zone))
}

fn zone(text: &str) -> Option<Zone> {
    let (name, offset) = split_while(text, |c| c.is_ascii_alphabetic());
    if offset.is_empty() && spells(name, "et est edt") {
        return Some(Zone::NEW_YORK);
    }
    if !name.is_empty() && !spells(name, "z utc gmt") {
        return None;
    }
    if offset.is_empty() {
        return Some(Zone::Fixed(Offset::UTC));
    }
    let size = offset.strip_prefix(['+', '-'])?;
    let (hours, minutes) = size.split_once(':').or(size.split_at_checked(2)).unwrap_or((size, ""));
    let minutes = if minutes.is_empty() { 0 } else { minutes.parse::<u8>().ok()? };
    let seconds = i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes) * 60;
    let seconds = if offset.starts_with('-') { -seconds } else { seconds };
    Offset::from_seconds(seconds).ok().map(Zone::Fixed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use jiff::civil::time;

    #[test]
    fn figures_are_read_on_either_clock() {
        for text in
            ["16:05", "16:05:00.000", "4:05 PM", "4:05p.m.", "1605", "160500", "0.670138889"]
        {
            assert_eq!(parse(text), Some(Spelled::Figures(time(16, 5, 0, 0), None)), "{text}");
        }
        assert_eq!(parse("12:30 am"), Some(Spelled::Figures(time(0, 30, 0, 0), None)));
        let india = Some(Zone::Fixed(Offset::from_seconds(19_800).unwrap()));
        assert_eq!(parse("9:15+0530"), Some(Spelled::Figures(time(9, 15, 0, 0), india)));
        for text in ["16", "25:00", "16:5", "13:00 am", "16:05 IST", "57900", "soon"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
