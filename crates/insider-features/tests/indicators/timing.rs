//! Nothing dated on or after an event bears on its indicators.

use insider_features::indicators::{
    ITEMS, IndicatorParams, Indicators, Source, Sources, SourcesBuilder,
};
use insider_features::{Date, date};
use proptest::prelude::*;
use rand::RngExt;

fn day(number: i32) -> Date {
    date(2020, 1, 1).checked_add(jiff::Span::new().days(number)).unwrap()
}

/// Adds the rows of a random world that become public on days that `keep` accepts.
fn add_world(sources: &mut SourcesBuilder, seed: u64, keep: impl Fn(i32) -> bool) {
    let bars =
        "close adj_close high low bid ask volume shares_outstanding float_shares price_impact";
    let items: Vec<&str> = ITEMS.iter().map(|item| item.name).collect();
    let items = items.join(" ");
    let tables = [
        (Source::Prices, 1, bars),
        (Source::Factors, 1, "market smb hml rf"),
        (Source::Splits, 40, "ratio"),
        (Source::Statements, 91, &items),
        (Source::Ratios, 30, "peg_1yrforward"),
        (Source::Governance, 91, "board_meetings"),
        (Source::Holders, 91, "stake"),
        (Source::News, 3, "tone"),
    ];
    let mut rng = tipoff_core::stream(seed, 0);
    for (source, step, columns) in tables {
        for number in (0..900).step_by(step) {
            let delay = if step > 40 { rng.random_range(0..80) } else { 0 };
            for _ in 0..if source == Source::Holders { 10 } else { 1 } {
                let values: Vec<_> =
                    columns.split(' ').map(|name| (name, rng.random_range(0.01..0.09))).collect();
                if rng.random_bool(0.95) && keep(number + delay) {
                    sources
                        .add(source, "X", day(number), Some(day(number + delay)), &values)
                        .unwrap();
                }
            }
        }
    }
}

fn indicators(past: u64, future: Option<u64>, event: i32) -> Indicators {
    let mut sources = Sources::builder();
    add_world(&mut sources, past, |public| public < event);
    future.into_iter().for_each(|seed| add_world(&mut sources, seed, |public| public >= event));
    IndicatorParams::default().compute(&sources.finish().unwrap(), &[("X", day(event))]).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_future_changes_no_indicator(past: u64, future: u64, event in 0..900) {
        let known = indicators(past, None, event);
        prop_assert_eq!(&known, &indicators(past, Some(past), event));
        prop_assert_eq!(&known, &indicators(past, Some(future), event));
    }
}

#[test]
fn that_world_fills_most_of_the_catalogue() {
    let filled =
        |seed| indicators(seed, None, 800).matrix().iter().filter(|value| !value.is_nan()).count();
    assert!((0..5).map(filled).max() > Some(150));
}
