//! Dates in Chinese prose, which leaves out a year or month that it has just given.

use jiff::ToSpan;
use jiff::civil::Date;
use regex::Captures;

use super::pattern;

/// `text` with each date written in full, as `<2021-01-08>`.
pub(super) fn complete(text: &str) -> String {
    let (mut year, mut last) = (None, None::<(Date, usize)>);
    let dates = pattern!(r"(?:([0-9]{4})年)?(?:([0-9]{1,2})月)?([0-9]{1,2})日|([0-9]{4})年");
    let write = |found: &Captures| {
        let (whole, number) = (found.get_match(), |at| found.get(at)?.as_str().parse::<i16>().ok());
        // The year of a law, as in 2005年《证券法》, dates nothing that follows.
        if !text[whole.end()..].starts_with(['《', '度', '修', '年', '报']) {
            year = number(4).or(year);
        }
        let links = ["至", "到", "起至", "、", "和", "-", "—", "－", "~"];
        let before =
            last.filter(|last| links.contains(&&text[last.1..whole.start()])).map(|last| last.0);
        let date = || {
            let month = number(2).or(before.map(|day| day.month().into()))?;
            let date =
                Date::new(number(1).or(year)?, month.try_into().ok()?, number(3)?.try_into().ok()?)
                    .ok()?;
            let wraps = number(1).is_none() && before.is_some_and(|before| date < before);
            if wraps { date.checked_add(1.year()).ok() } else { Some(date) }
        };
        let Some(date) = date() else { return whole.as_str().to_owned() };
        (year, last) = (Some(date.year()), Some((date, whole.end())));
        format!("<{date}>")
    };
    dates.replace_all(text, write).into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_year_and_a_month_carry_over() {
        let text = "2014年12月8日至10日，依2005年《证券法》，12月30日至1月5日，15日内，2月30日";
        let expected = "<2014-12-08>至<2014-12-10>，依2005年《证券法》，<2014-12-30>至<2015-01-05>，15日内，2月30日";
        assert_eq!(super::complete(text), expected);
    }
}
