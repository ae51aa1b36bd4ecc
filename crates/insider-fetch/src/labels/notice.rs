//! What one penalty notice of the CSRC says.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use regex::{Captures, Regex};

use super::{chinese_dates, pattern};

/// A completed date, and any character up to the next date or the end of the clause.
const DAY: &str = "<([0-9-]{10})>";
const GAP: &str = "[^<。；;]";

/// One penalty notice. A field is `None` unless the text gives it, and in one way only.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// Whether it finds that there was insider trading.
    pub is_insider_trading: bool,
    /// The short name of the traded stock.
    pub company: Option<String>,
    /// Its six-digit security code, which few notices give.
    pub code: Option<String>,
    /// The day by which the inside information existed.
    pub formed: Option<Date>,
    /// The day on which it became public.
    pub disclosed: Option<Date>,
    /// Whether the notice says so in as many words. Otherwise `disclosed` is the day of an
    /// announcement at most three days after the end of the sensitive period.
    pub is_disclosure_stated: bool,
    /// The first and the last trade that it dates from `formed` to `disclosed`.
    pub traded: Option<(Date, Date)>,
}

fn only<T: Ord>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut distinct: BTreeSet<T> = items.into_iter().collect();
    distinct.pop_first().filter(|_| distinct.is_empty())
}

/// The dates in each match.
fn dates<'a>(pattern: &'a Regex, text: &'a str) -> impl Iterator<Item = Vec<Date>> + 'a {
    let own = |found: Captures| {
        found.iter().skip(1).filter_map(|date| date?.as_str().parse().ok()).collect()
    };
    pattern.captures_iter(text).map(own)
}

/// The stock that is traded four times as often as any other, or else the one in the charge.
fn company(text: &str) -> Option<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for found in
        pattern!(r#"(?:买入|卖出|交易|买卖)了?[“"]([^“”"，。]{3,8})[”"](?:股票)?(?:[^账证]|$)"#)
            .captures_iter(text)
    {
        *counts.entry(found.extract::<1>().1[0]).or_default() += 1;
    }
    let charged = pattern!(
        r#"内幕交易[^，。]{0,30}?公司[（(](?:以下简称|以下称|简称|下称|股票简称)[：:]?[“"]?([^“”"，。,）)或、]{2,8})"#
    );
    let name = match counts.values().max() {
        Some(&most) => only(counts.into_iter().filter(|name| 4 * name.1 > most).map(|name| name.0)),
        None => only(charged.captures_iter(text).map(|found| found.extract::<1>().1[0])),
    };
    // Some notices mask the name.
    name.filter(|name| !name.contains("**") && !name.contains('某')).map(String::from)
}

/// A code that stands just after the company's name, as others belong to other companies.
fn code(text: &str, company: &str) -> Option<String> {
    let stated = pattern!(
        r#"^[”"]?(?:股票)?[，,；;（(、]?(?:(?:股票|证券|A股)?代码[为是：:]?[“"]?(?:SH|SZ)?)?([0346892][0-9]{5})(?:\.S[HZ])?[”"）)，,；;。]"#
    );
    let codes = text
        .match_indices(company)
        .filter_map(|(at, _)| stated.captures(&text[at + company.len()..]));
    only(codes.map(|found| found[1].to_owned()))
}

impl Notice {
    /// Reads a notice's text, in linear time.
    pub fn read(text: &str) -> Self {
        let half_width = |c: char| {
            if ('０'..='９').contains(&c) {
                char::from_u32(c as u32 - 0xfee0).unwrap_or(c)
            } else {
                c
            }
        };
        let text: String =
            text.chars().filter(|&c| !c.is_whitespace() && c != '<').map(half_width).collect();
        let found_so = pattern!(
            "(?:[^不未]构成|属于|从事了?|存在)[^。]{0,60}内幕交易|内幕交易[^。]{0,80}(?:立案调查|没收|罚款)"
        );
        if !found_so.is_match(&text)
            || pattern!("违法事实不(?:能)?成立|决定[：:]?(?:对[^。]{1,20})?不予(?:行政)?处罚")
                .is_match(&text)
        {
            return Self::default();
        }
        let (company, text) = (company(&text), chinese_dates::complete(&text));
        let code = company.as_ref().and_then(|company| code(&text, company));

        let sensitive = pattern!(format!(
            "敏感期{GAP}{{0,10}}{DAY}{GAP}{{0,14}}?(?:至|到|-|—|－|终点|止于|结束于){GAP}{{0,8}}{DAY}|{DAY}{GAP}{{0,10}}至{DAY}{GAP}{{0,12}}为内幕信息(?:的|价格)*敏感期"
        ));
        let forming = pattern!(format!(
            "(?:信息|事项){GAP}{{0,6}}形成{GAP}{{0,10}}{DAY}|(?:信息|事项){GAP}{{0,8}}于{DAY}{GAP}{{0,4}}形成"
        ));
        let stating = pattern!(format!(
            "(?:公开于|公开的?(?:时间|日期|时点|日|之日)[为是]){DAY}|形成[^。]{{0,22}}[，,]并?于?{DAY}[^<。；，,]{{0,6}}(?:公开|公告)"
        ));
        let announcing = pattern!(format!("{DAY}[^<。]{{0,40}}?(?:公告|披露|发布)"));
        let trading = pattern!(format!("{DAY}(?:{GAP}{{0,3}}{DAY})?{GAP}{{0,60}}?(?:买入|卖出)"));

        let period =
            only(dates(sensitive, &text)).and_then(|days| Some((*days.first()?, *days.get(1)?)));
        let formed =
            period.map(|period| period.0).or_else(|| only(dates(forming, &text).flatten()));
        let stated: Vec<Date> = dates(stating, &text).flatten().collect();
        let follows = |day: &Date| {
            period.is_some_and(|period| (0..=3).contains(&(*day - period.1).get_days()))
        };
        let disclosed = match stated.is_empty() {
            true => dates(announcing, &text).flatten().filter(follows).min(),
            false => only(stated.iter().copied()),
        };
        let disclosed = disclosed.filter(|&day| {
            formed.is_none_or(|formed| (0..1100).contains(&(day - formed).get_days()))
        });
        let span = formed.zip(disclosed);
        let trades = dates(trading, &text)
            .flatten()
            .filter(|day| span.is_some_and(|span| (span.0..=span.1).contains(day)));
        let trades: BTreeSet<Date> = trades.collect();
        let traded = trades.first().copied().zip(trades.last().copied());
        Self {
            is_insider_trading: true,
            company,
            code,
            formed,
            disclosed,
            is_disclosure_stated: !stated.is_empty(),
            traded,
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    const CHARGE: &str = "我会对某甲内幕交易示例科技股份有限公司（以下简称示例科技，股票代码：000900）股票一案进行了立案调查。\
        示例科技拟收购样本实业（股票代码600900）。";

    #[test]
    fn the_code_is_the_traded_companys_and_the_dates_are_completed() {
        let facts = "2021年1月9日，示例科技发布公告。内幕信息敏感期为2020年12月1日至1月8日。\
            某甲于2020年12月28日至30日买入“示例科技”1万股，2021年2月1日卖出。";
        let found = Notice::read(&format!("{CHARGE}{facts}"));
        assert_eq!(
            (found.company.as_deref(), found.code.as_deref()),
            (Some("示例科技"), Some("000900"))
        );
        assert_eq!(
            (found.formed, found.disclosed),
            (Some(date(2020, 12, 1)), Some(date(2021, 1, 9)))
        );
        assert_eq!(
            (found.traded, found.is_disclosure_stated),
            (Some((date(2020, 12, 28), date(2020, 12, 30))), false)
        );
    }

    #[test]
    fn what_is_absent_or_given_twice_is_not_guessed() {
        for facts in [
            "内幕信息敏感期为2020年12月1日至12月8日。",
            "信息一公开于2020年3月2日，信息二公开于2020年9月1日。",
        ] {
            let found = Notice::read(&format!("{CHARGE}{facts}"));
            assert!(found.is_insider_trading && found.disclosed.is_none(), "{facts}");
        }
        assert!(!Notice::read("某甲操纵“示例科技”股价，构成操纵市场。").is_insider_trading);
        assert!(!Notice::read(&format!("{CHARGE}违法事实不成立。")).is_insider_trading);
    }
}
