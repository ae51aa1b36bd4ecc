//! Calendar dates.

use std::borrow::Cow;

use jiff::Span;
use jiff::civil::{Date, date};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The dates that one cell could stand for.
#[derive(Debug, PartialEq)]
pub(crate) struct Spelled<'a> {
    /// With the day first, and with the month first.
    pub readings: [Option<Date>; 2],
    /// The three numbers, if none of them is plainly the year.
    pub short: Option<[i16; 3]>,
    /// What follows the date, such as a time.
    pub rest: Cow<'a, str>,
}

#[derive(Clone, Copy)]
enum Part {
    Year(i16),
    Small(i16),
    Month(i16),
}

/// Reads the date with which `text` begins.
pub(crate) fn parse<'a>(text: &'a str) -> Option<Spelled<'a>> {
    let certain = |date, rest: &'a str| {
        Some(Spelled { readings: [Some(date); 2], short: None, rest: rest.into() })
    };
    let (digits, rest) = split_while(text, |c| c.is_ascii_digit());
    let number =
        |from, to| text.as_bytes()[from..to].iter().fold(0, |n, b| 10 * n + i16::from(b - b'0'));
    match digits.len() {
        8 | 12 | 14 => {
            return certain(ymd(number(0, 4), number(4, 6), number(6, 8))?, &text[8..]);
        }
        5 => return certain(spreadsheet_day(digits.parse().ok()?)?, rest),
        9 | 10 | 13 | 16 | 19 => return unix(digits, rest),
        4 if is_iso(text) => {
            return certain(ymd(number(0, 4), number(5, 7), number(8, 10))?, "");
        }
        _ => {}
    }
    // Brokers write the day of booking first, and then that of the trade.
    let text = text.rsplit_once(" as of ").map_or(text, |days| days.1);
    let (first, rest) = part(skip_weekday(text))?;
    let (second, rest) = part(rest)?;
    let (third, rest) = part(rest)?;
    let rest = rest.strip_prefix(['日', '일']).unwrap_or(rest);
    if rest.starts_with(':') || (rest.starts_with('.') && rest[1..].starts_with(char::is_numeric)) {
        return None;
    }
    use Part::{Month, Small, Year};
    let year = match third {
        Year(year) => year,
        Small(year) | Month(year) => full_year(year),
    };
    match (first, second, third) {
        (Year(y), Small(m) | Month(m), Small(d)) => certain(ymd(y, m, d)?, rest),
        (Small(d), Month(m), Year(_) | Small(_)) | (Month(m), Small(d), Year(_) | Small(_)) => {
            certain(ymd(year, m, d)?, rest)
        }
        (Small(a), Small(b), Year(_) | Small(_)) => {
            let short = if let Small(c) = third { Some([a, b, c]) } else { None };
            Some(Spelled { readings: [ymd(year, b, a), ymd(year, a, b)], short, rest: rest.into() })
        }
        _ => None,
    }
}

/// Seconds, or thousandths down to billionths of them, since 1970 in UTC.
fn unix(digits: &str, rest: &str) -> Option<Spelled<'static>> {
    let seconds = digits[..digits.len().min(10)].parse().ok()?;
    // From 2030 on, ten digits may also be a year, a month, a day and an hour.
    let is_plausible = (631_152_000..1_900_000_000).contains(&seconds)
        && rest.strip_prefix('.').unwrap_or(rest).bytes().all(|byte| byte.is_ascii_digit());
    let moment = jiff::Timestamp::from_second(seconds).ok().filter(|_| is_plausible)?;
    let moment = jiff::tz::Offset::UTC.to_datetime(moment);
    let rest = format!("T{}Z", moment.time()).into();
    Some(Spelled { readings: [Some(moment.date()); 2], short: None, rest })
}

/// The usual spelling, which is worth a short cut.
fn is_iso(text: &str) -> bool {
    matches!(*text.as_bytes(), [_, _, _, _, b'-', a, b, b'-', c, d] if [a, b, c, d].iter().all(u8::is_ascii_digit))
}

/// Three short numbers read as year, month and day.
pub(crate) fn year_first([year, month, day]: [i16; 3]) -> Option<Date> {
    ymd(full_year(year), month, day)
}

fn full_year(short: i16) -> i16 {
    short + if short < 69 { 2000 } else { 1900 }
}

fn ymd(year: i16, month: i16, day: i16) -> Option<Date> {
    Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// Only 1970 to 2099: smaller numbers may be the day counts of SAS, Stata or R.
fn spreadsheet_day(serial: i32) -> Option<Date> {
    let days = Some(serial).filter(|serial| (25_569..=73_050).contains(serial))?;
    date(1899, 12, 30).checked_add(Span::new().days(days)).ok()
}

fn part(text: &str) -> Option<(Part, &str)> {
    let text = text.trim_start_matches([' ', '-', '/', '.', ',', '年', '月', '년', '월']);
    let (digits, rest) = split_while(text, |c| c.is_ascii_digit());
    match digits.len() {
        4 => Some((Part::Year(digits.parse().ok()?), rest)),
        1 | 2 => {
            let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|end| rest.strip_prefix(end));
            Some((Part::Small(digits.parse().ok()?), ordinal.unwrap_or(rest)))
        }
        0 => {
            let (name, rest) = split_while(text, |c| c.is_ascii_alphabetic());
            Some((Part::Month(abbreviates(name, &MONTHS)? as i16 + 1), rest))
        }
        _ => None,
    }
}

fn skip_weekday(text: &str) -> &str {
    let (name, rest) = split_while(text, |c| c.is_ascii_alphabetic());
    abbreviates(name, &WEEKDAYS).map_or(text, |_| rest)
}

fn abbreviates(name: &str, full_names: &[&str]) -> Option<usize> {
    let begins = |full: &&str| full.get(..name.len()).is_some_and(|f| f.eq_ignore_ascii_case(name));
    (name.len() >= 3).then(|| full_names.iter().position(begins))?
}

/// Splits after the ASCII bytes that `keep` accepts.
pub(super) fn split_while(text: &str, keep: impl Fn(u8) -> bool) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !keep(byte)).unwrap_or(text.len()))
}

/// A date that can be read in only one way. Whatever follows it, such as an offset, is dropped.
#[cfg(feature = "edgar")]
pub(crate) fn unambiguous(text: &str) -> Option<Date> {
    let [one, other] = parse(text.trim())?.readings;
    one.filter(|_| one == other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_spellings_have_one_reading() {
        let spellings = [
            "2022-04-07",
            "2022/4/7",
            "20220407",
            "7 Apr 2022",
            "07-APR-22",
            "07APR2022",
            "April 7, 2022",
            "Thursday, Apr. 7th, 2022",
            "2022年4月7日",
            "44658",
            "04/11/2022 as of Apr 7 2022",
        ];
        for text in spellings {
            let spelled = parse(text).unwrap();
            assert_eq!(
                (spelled.readings, &*spelled.rest),
                ([Some(date(2022, 4, 7)); 2], ""),
                "{text}"
            );
        }
        for text in ["2022-02-30", "2022-04", "Apr 2022", "21915", "220407", "Apr 7 10:00:00 2022"]
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
