//! Appendix B by hand, in July 2024: weekends, a holiday on Thursday the 4th,
//! announcements on the 9th and 12th whose windows overlap, and a two-for-one
//! split on the 17th.

use insider_features::Side::{Buy, Sell};
use insider_features::{
    Announcement, Market, MarketBuilder, Period, Price, Side, StudyParams, Trade, date,
    return_matrix,
};

use crate::fixture::{COMPANY, assert_close, returns};

/// Day of the month and close as traded.
const CLOSES: [(i8, f64); 19] = [
    (1, 100.0),
    (2, 101.0),
    (3, 102.0),
    (5, 103.0),
    (8, 104.0),
    (9, 110.0),
    (10, 111.0),
    (11, 112.0),
    (12, 108.0),
    (15, 107.0),
    (16, 106.0),
    (17, 52.5),
    (18, 52.0),
    (19, 51.0),
    (22, 53.0),
    (23, 54.0),
    (24, 55.0),
    (25, 56.0),
    (26, 57.0),
];

/// Day, side, shares and price.
const TRADES: [(i8, Side, f64, f64); 9] = [
    (1, Buy, 10.0, 100.5),
    (2, Buy, 10.0, 100.0),
    (2, Sell, 5.0, 102.0),
    (6, Buy, 10.0, 103.5),
    (9, Buy, 10.0, 109.0),
    (10, Buy, 10.0, 111.5),
    (11, Sell, 20.0, 112.5),
    (16, Sell, 10.0, 106.5),
    (25, Buy, 10.0, 56.5),
];

fn market(price: impl Fn(Price<'static>) -> Option<Price<'static>>, split: bool) -> MarketBuilder {
    let mut market = Market::builder();
    for price in CLOSES
        .iter()
        .filter_map(|&(day, close)| price(Price::new(COMPANY, date(2024, 7, day), close)))
    {
        market.price(price).unwrap();
    }
    for (day, side, shares, price) in TRADES {
        market
            .trade(Trade::new("A", COMPANY, date(2024, 7, day), side).filled(shares, price))
            .unwrap();
    }
    for day in [9, 12] {
        market.announcement(Announcement::new(COMPANY, date(2024, 7, day))).unwrap();
    }
    if split {
        market.split(COMPANY, date(2024, 7, 17), 2.0).unwrap();
    }
    market
}

fn adjusted(price: Price) -> Option<Price> {
    Some(price.adjusted(if price.date.day() < 17 { price.close / 2.0 } else { price.close }))
}

#[test]
fn windows_skip_the_holiday_and_the_earlier_announcement_owns_shared_days() {
    let market = market(Some, true).finish().unwrap();
    let study = StudyParams::default().prepare(&market).unwrap();
    let company = study.company(market.company(COMPANY).unwrap()).unwrap();
    let period = |day| company.period(date(2024, 7, day), None);
    assert_eq!([1, 15].map(period), [Period::Ordinary; 2]);
    assert_eq!([2, 3, 5, 6, 8].map(period), [Period::Before(0); 5]);
    assert_eq!([10, 11].map(period), [Period::Before(1); 2]);
    assert_eq!([9, 12].map(period), [Period::UnknownOrder; 2]);
}

#[test]
fn returns_and_lenses_are_the_same_however_the_split_is_given() {
    let ln = |after: f64, before: f64| (after / before).ln();
    // Saturday the 6th runs to Monday the 15th; from the 10th on, exits are doubled.
    let before = [
        (1000.0 * ln(110.0, 100.0) - 510.0 * ln(110.0, 102.0)) / 1510.0,
        ln(107.0, 103.5),
        ln(105.0, 111.5),
        -ln(104.0, 112.5),
    ];
    let ordinary = [ln(104.0, 100.5), -ln(108.0, 106.5)];
    let daily =
        [ordinary[0], before[0], before[1], ln(106.0, 109.0), before[2], before[3], ordinary[1]];

    for market in [market(Some, true), market(adjusted, false), market(adjusted, true)] {
        let pair = &returns(&market.finish().unwrap())[0];
        assert_eq!(
            pair.daily.len(),
            daily.len(),
            "the trade of the 25th has no price a week later"
        );
        let row = return_matrix(&[&pair.daily]);
        row.iter().zip(daily).for_each(|(&got, want)| assert_close(got, want));
        assert_close(pair.daily[5].profit.unwrap(), 2250.0 * before[3]);

        let summary = pair.summary;
        assert_eq!((summary.total().trades, summary.before.trades, summary.lenses.f1), (9, 5, 3));
        let f2 = before.iter().sum::<f64>() / 4.0 - ordinary.iter().sum::<f64>() / 2.0;
        assert_close(summary.lenses.f2.unwrap(), f2);
    }
}

#[test]
fn nothing_is_measured_across_a_split_that_no_table_lists() {
    let pair = &returns(&market(Some, false).finish().unwrap())[0];
    let days: Vec<i8> = pair.daily.iter().map(|day| day.date.day()).collect();
    assert_eq!(days, [1, 2, 6, 9]);
}

#[test]
fn without_a_price_table_the_next_days_median_trade_price_is_the_exit() {
    let mut market = market(|_| None, true);
    for price in [107.0, 120.0] {
        market.trade(Trade::new("B", COMPANY, date(2024, 7, 9), Buy).filled(1.0, price)).unwrap();
    }
    let pairs = returns(&market.finish().unwrap());
    // Nobody trades on the 8th, and 109 is the median of the 9th.
    assert_close(pairs[0].daily[0].log_return, (109.0_f64 / 100.5).ln());
    assert_eq!(pairs[1].summary.why_no_f2(), Some("no trade before news"));
}

#[test]
fn the_median_exit_is_on_the_first_day_with_trades() {
    let market = market(Some, true).finish().unwrap();
    let params = StudyParams::default().exit_price(insider_features::ExitPrice::MedianTrade);
    let study = params.prepare(&market).unwrap();
    let daily = study.company(market.company(COMPANY).unwrap()).unwrap().returns().remove(0).daily;
    // Nobody traded on the 8th, so the purchase of the 1st ends on the 9th. The sale of the 16th
    // ends on the 25th, after the split.
    assert_close(daily[0].log_return, (109.0_f64 / 100.5).ln());
    assert_close(daily.last().unwrap().log_return, -(2.0 * 56.5_f64 / 106.5).ln());
}
