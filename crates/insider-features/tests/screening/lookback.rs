//! The review of the trading before one event.

use insider_features::{Error, History, LookbackParams, Market, Price, StudyParams};

use crate::fixture::{COMPANY, Fixture, assert_close};

/// The news of day 330, with four traders ahead of it, and of day 45, with a newcomer.
fn market() -> (Fixture, Market) {
    let mut fixture = Fixture::new(1);
    let view = fixture.news[20].1;
    let mut trade = |investor, day: usize, view: f64, money: f64| {
        let close = fixture.closes[day];
        fixture.add(fixture.order(investor, day, view).filled(money / close, close));
    };
    for day in [1, 100, 200] {
        trade("regular", day, view, 1000.0);
        trade("turncoat", day, -view, 1000.0);
    }
    trade("early", 43, 1.0, 1000.0);
    trade("regular", 328, view, 2000.0);
    trade("turncoat", 328, view, 1000.0);
    trade("stranger", 328, view, 90_000.0);
    trade("loser", 312, -view, 500_000.0);
    fixture.market.insider("regular", COMPANY).unwrap();
    (Fixture::new(1), fixture.finish())
}

#[test]
fn traders_are_ranked_by_gain_novelty_and_closeness() {
    let (fixture, market) = market();
    let study = StudyParams::default().prepare(&market).unwrap();
    let review = LookbackParams::default().event(&study, COMPANY, fixture.days[330]).unwrap();
    let names: Vec<&str> =
        review.ranking.iter().map(|trader| market.investor_name(trader.investor)).collect();
    assert_eq!(
        names,
        ["stranger", "regular", "turncoat", "loser"],
        "the look-back passes the news of day 315"
    );
    let [stranger, regular, turncoat, loser] = &review.ranking[..] else { unreachable!() };

    assert_eq!(
        (stranger.history, regular.history, loser.won),
        (History::FirstTrade, History::Familiar, false)
    );
    assert!(matches!(turncoat.history, History::FirstPurchase | History::FirstSale));
    let change = fixture.closes[331] / fixture.closes[328] - 1.0;
    assert_close(stranger.gain.unwrap(), 90_000.0 * change.abs());
    assert_close(regular.size_ratio.unwrap(), 2.0);
    assert_eq!((regular.insider_distance, stranger.insider_distance), (Some(0), None));
    assert_close(
        review.run_up.abnormal_return.unwrap(),
        (fixture.closes[329] / fixture.closes[309]).ln(),
    );

    assert_eq!(
        LookbackParams::default()
            .days(4)
            .event(&study, COMPANY, fixture.days[330])
            .unwrap()
            .traders,
        3
    );
    // The same trades precede the next news too.
    assert!(LookbackParams::default().rank(&study, None).unwrap()[..2].contains(&review));
}

#[test]
fn a_short_history_is_no_first_trade_and_a_wrong_date_names_the_nearest() {
    let (fixture, market) = market();
    let study = StudyParams::default().prepare(&market).unwrap();
    let review = |day: usize| LookbackParams::default().event(&study, COMPANY, fixture.days[day]);
    assert_eq!(review(45).unwrap().ranking[0].history, History::Short);
    assert!(
        matches!(review(47), Err(Error::NoSuchEvent { nearest, .. }) if nearest[0] == fixture.days[45])
    );
}

#[test]
fn volume_is_the_exchanges_against_the_days_before() {
    let mut fixture = Fixture::new(2);
    for day in 0..640 {
        let mut price = Price::new(COMPANY, fixture.days[day], fixture.closes[day]);
        price.volume = Some(if (320..330).contains(&day) { 5000.0 } else { 1000.0 });
        fixture.market.price(price).unwrap();
    }
    let date = fixture.days[330];
    let market = fixture.finish();
    let study = StudyParams::default().prepare(&market).unwrap();
    let review = LookbackParams::default().event(&study, COMPANY, date).unwrap();
    assert_eq!((review.run_up.volume_ratio, review.run_up.exchange_volume), (Some(3.0), true));
    assert_eq!(
        (review.days.len(), review.days[19].offset, review.days[19].volume_ratio),
        (26, -1, Some(5.0))
    );
}
