//! Who forms a ring, and which rings are flagged.

use insider_features::{Market, Ring, RingParams, StudyParams};
use rand::RngExt;

use crate::fixture::Fixture;

/// A fixture in which investors `0` to `39` each trade 25 times at random.
fn with_noise(seed: u64) -> Fixture {
    let (mut fixture, mut rng) = (Fixture::new(seed), tipoff_core::stream(seed, 1));
    for investor in (0..40).map(|i| i.to_string()) {
        for _ in 0..25 {
            fixture.add(fixture.order(
                &investor,
                rng.random_range(0..640),
                rng.random_range(-1.0..1.0),
            ));
        }
    }
    fixture
}

fn find(market: &Market) -> Vec<(String, bool)> {
    let describe = |ring: Ring| {
        let names: Vec<&str> =
            ring.members.iter().map(|member| market.investor_name(member.investor)).collect();
        (names.join(" "), ring.members.iter().all(|member| member.flagged))
    };
    let study = StudyParams::default().prepare(market).unwrap();
    RingParams::default().find(&study).unwrap().into_iter().map(describe).collect()
}

#[test]
fn a_shared_tip_is_flagged_and_a_newsletter_with_a_common_reader_is_not() {
    let (mut fixture, mut rng) = (with_noise(1), tipoff_core::stream(1, 2));
    for (i, (day, size)) in fixture.news.clone().into_iter().enumerate() {
        // Each tip goes to two of the three accounts.
        for investor in (0..3).filter(|&account| account != i % 3) {
            fixture.add(fixture.order(&investor.to_string(), day - 3, size));
        }
    }
    for _ in 0..60 {
        let (day, view) = (rng.random_range(0..640), rng.random_range(-1.0..1.0));
        (2..7).for_each(|reader| fixture.add(fixture.order(&reader.to_string(), day, view)));
    }
    assert_eq!(find(&fixture.finish()), [("0 1 2".into(), true), ("2 3 4 5 6".into(), false)]);
}

#[test]
fn days_on_which_everybody_trades_link_nobody() {
    let (mut fixture, mut rng) = (with_noise(2), tipoff_core::stream(2, 2));
    for day in (7..640).step_by(30) {
        for investor in (0..40).filter(|_| rng.random_bool(0.7)) {
            fixture.add(fixture.order(&investor.to_string(), day, -1.0));
        }
    }
    assert_eq!(find(&fixture.finish()), []);
}

#[test]
fn two_who_are_busy_in_the_same_month_are_no_ring() {
    let mut fixture = with_noise(3);
    for day in 100..120 {
        ["a", "b"].into_iter().for_each(|investor| fixture.add(fixture.order(investor, day, 1.0)));
    }
    assert_eq!(find(&fixture.finish()), []);
}
