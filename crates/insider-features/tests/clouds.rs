//! Clouds and their windows on a market small enough to check by eye.

use insider_features::{
    Announcement, Date, Market, PairClouds, Price, Side, StudyParams, Trade, date,
};

/// January 2024 starts on a Monday.
fn january(day: i8) -> Date {
    date(2024, 1, day)
}

/// The price rises 1% a weekday, and 10% more on the news of Wednesday the 17th.
fn market() -> Market {
    let mut builder = Market::builder();
    let weekdays = (1..=31).filter(|day| (day - 1) % 7 < 5);
    for (day, nth) in weekdays.zip(0..) {
        let close = 100.0 * (0.01 * f64::from(nth) + if day >= 17 { 0.1 } else { 0.0 }).exp();
        builder.price(Price::new("acme", january(day), close)).unwrap();
        builder
            .trade(Trade::new("ann", "acme", january(day), Side::Buy).filled(1000.0 / close, close))
            .unwrap();
    }
    for day in [2, 6, 12] {
        builder.trade(Trade::new("bob", "acme", january(day), Side::Sell)).unwrap();
    }
    builder.announcement(Announcement::new("acme", january(17))).unwrap();
    builder.finish().unwrap()
}

fn study(since: Option<Date>) -> (Vec<PairClouds>, Option<f64>) {
    let market = market();
    let study = StudyParams::default().prepare(&market).unwrap();
    let company = study.company(market.company("acme").unwrap()).unwrap();
    (company.clouds(since), company.news_spread(since))
}

#[test]
fn days_fall_into_windows_of_four_that_end_at_the_news() {
    let (pairs, _) = study(None);
    let [before, ordinary] = &pairs[0].periods;
    assert_eq!(before.windows, [0; 4]);
    // The 17th is in neither period, and trades after the 24th have no return.
    assert_eq!(ordinary.windows, [0, 0, 0, 0, 4, 4, 4, 4, 13, 13, 13, 13, 17]);
    for day in before.points.rows() {
        assert!((day[0] - 0.15).abs() < 1e-12 && (day[1] - 150.0).abs() < 1e-9, "{day}");
    }
    // Saturday the 6th goes with the Friday, and unknown sizes leave only returns.
    assert_eq!(pairs[1].periods[1].windows, [0, 4]);
    assert_eq!(pairs[1].periods.each_ref().map(|cloud| cloud.points.dim()), [(1, 1), (2, 1)]);
}

#[test]
fn the_news_spread_compares_the_moves_from_each_period() {
    // Of 13 ordinary days, only the 10th is within a week of the news.
    let want = 0.15 / ((12.0 * 0.05 + 0.15) / 13.0);
    assert!((study(None).1.unwrap() - want).abs() < 1e-12);
    assert_eq!(study(Some(january(18))).1, None);
}

#[test]
fn a_date_splits_the_trades_and_keeps_the_ids() {
    let (pairs, spread) = study(Some(january(15)));
    assert_eq!(pairs.iter().map(PairClouds::days).collect::<Vec<_>>(), [[2, 5], [0, 0]]);
    assert!((spread.unwrap() - 3.0).abs() < 1e-12);
    let earlier = market().with_trades_before(january(2));
    assert_eq!((earlier.trade_count(), earlier.investor("bob")), (1, market().investor("bob")));
}
