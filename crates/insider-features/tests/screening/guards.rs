//! Each guard withholds the flag of its own innocent habit, and can be switched off alone.

use std::sync::atomic::{AtomicUsize, Ordering};

use insider_features::TimeOfDay::{At, DuringMarket};
use insider_features::jiff::civil::time;
use insider_features::{
    EvidenceParams, Guard, GuardLabel, Guards, InvestorRecord, Market, Status, StudyParams,
    TestRecord,
};
use rand::RngExt;
use serde_json::Value;

use crate::fixture::Fixture;

fn status(market: &Market, params: EvidenceParams) -> Status {
    let found = params.test(&StudyParams::default().prepare(market).unwrap()).unwrap();
    found
        .investors
        .iter()
        .find(|one| Some(one.investor) == market.investor("A"))
        .unwrap()
        .verdict
        .status
}

/// Investor `A` is flagged without guards, and withheld by `guard` alone.
#[track_caller]
fn assert_withheld_by(guard: &str, fixture: Fixture) {
    let market = fixture.finish();
    let under = |is_on: &dyn Fn(&str) -> bool| {
        let mut guards = serde_json::to_value(Guards::default()).unwrap();
        let all = guards.as_object_mut().unwrap().iter_mut();
        all.filter(|(name, _)| !is_on(name)).for_each(|(_, settings)| *settings = Value::Null);
        status(&market, EvidenceParams::default().guards(serde_json::from_value(guards).unwrap()))
    };
    let name = |status: Status| status.guard().map(GuardLabel::name);
    assert_eq!(under(&|_| false), Status::Flagged);
    assert_eq!(name(under(&|name| name == guard)), Some(guard));
    assert_ne!(name(under(&|name| name != guard)), Some(guard));
    assert_ne!(under(&|_| true), Status::Flagged);
}

/// Moves the price by `share` of each piece of news, `lead` days before it.
fn foreshadowed(seed: u64, lead: usize, share: f64) -> Fixture {
    let mut fixture = Fixture::new(seed);
    fixture
        .news
        .clone()
        .into_iter()
        .for_each(|(day, size)| fixture.shock(day - lead, share * size));
    fixture
}

#[test]
fn late_dates() {
    let mut fixture = foreshadowed(1, 1, 1.0);
    fixture.before_each(|f, day, size| f.order("A", day - 1, size).at(DuringMarket));
    assert_withheld_by("late_dates", fixture);
}

#[test]
fn after_hours_price() {
    let mut fixture = Fixture::new(2);
    fixture.before_each(|f, day, size| f.order("A", day - 1, size).filled(9.0, f.closes[day]));
    assert_withheld_by("after_hours_price", fixture);
}

#[test]
fn last_day() {
    let mut fixture = Fixture::new(3);
    fixture.before_each(|f, day, size| f.order("A", day - 1, size).filled(9.0, f.closes[day - 1]));
    assert_withheld_by("last_day", fixture);
}

#[test]
fn same_day_move() {
    let mut fixture = Fixture::new(4);
    fixture.release_time = Some(At(time(14, 0, 0, 0)));
    fixture.before_each(|f, day, size| {
        let mut trade = f.order("A", day, size).at(At(time(11, 0, 0, 0)));
        trade.price = None;
        trade
    });
    assert_withheld_by("same_day_move", fixture);
}

#[test]
fn wins_without_news() {
    let mut fixture = Fixture::new(5);
    for day in (1..630).step_by(2) {
        fixture.add(fixture.order("A", day, fixture.closes[day + 3] - fixture.closes[day]));
    }
    assert_withheld_by("wins_without_news", fixture);
}

#[test]
fn follows_moves() {
    let mut fixture = foreshadowed(6, 4, 1.2);
    fixture.before_each(|f, day, size| f.order("A", day - 3, size));
    assert_withheld_by("follows_moves", fixture);
}

#[test]
fn follows_news() {
    let mut fixture = foreshadowed(7, 4, 1.0);
    fixture.before_each(|f, day, size| f.order("A", day - 2, size));
    fixture.news =
        fixture.news.iter().flat_map(|&(day, size)| [(day - 4, size), (day, size)]).collect();
    assert_withheld_by("follows_news", fixture);
}

#[test]
fn follows_trend() {
    let mut fixture = Fixture::new(8);
    // A bull run and then a bear run, with news to match.
    let lean = |day: usize| if day < 320 { 1.0 } else { -1.0 };
    for (day, size) in fixture.news.clone() {
        fixture.shock(day, 0.05 * lean(day) - size);
    }
    fixture.before_each(|f, day, _| f.order("A", day - 2, lean(day)));
    assert_withheld_by("follows_trend", fixture);
}

#[test]
fn basket() {
    // Twelve companies that share their news, and three lucky days.
    let mut fixture = Fixture::new(9);
    let shared = fixture.news.clone();
    for (seed, company) in (20..).zip(["B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M"])
    {
        for (&(day, size), (_, own)) in shared.iter().zip(fixture.news.clone()) {
            fixture.shock(day, size - own);
        }
        for &(day, size) in shared.iter().step_by(15) {
            fixture.add(fixture.order("A", day - 2, size));
        }
        fixture = fixture.then(company, seed);
    }
    assert_withheld_by("basket", fixture);
}

#[test]
fn timing_only() {
    let (mut fixture, mut rng) = (Fixture::new(10), tipoff_core::stream(10, 1));
    // Only every fifth announcement holds news. All know which, and A guesses right by luck.
    for (i, (day, size)) in fixture.news.clone().into_iter().enumerate() {
        fixture.shock(day, if i % 5 == 0 { size } else { -size });
        for other in (0..40).filter(|_| i % 5 == 0) {
            let view = if other == 0 { size } else { rng.random_range(-1.0..1.0) };
            fixture.add(fixture.order(
                &if other == 0 { "A".into() } else { other.to_string() },
                day - 2,
                view,
            ));
        }
    }
    assert_withheld_by("timing_only", fixture);
}

struct Staff;

impl Guard for Staff {
    fn label(&self) -> GuardLabel {
        GuardLabel::new("staff", "is on the staff")
    }

    fn excludes(&self, investor: &InvestorRecord) -> Vec<bool> {
        investor
            .bets
            .iter()
            .map(|bet| investor.names.investor_name(bet.bet.investor) == "A")
            .collect()
    }
}

struct Nonsense;

impl Guard for Nonsense {
    fn label(&self) -> GuardLabel {
        GuardLabel::new("nonsense", "gives no distribution")
    }

    fn nulls(&self, _: &TestRecord) -> Vec<insider_features::Null<'_>> {
        vec![Box::new(|_| [f64::NAN; insider_features::LEVELS])]
    }
}

/// Counts the nulls that it has compared with a walk over all events.
struct Comparing(&'static AtomicUsize);

impl Guard for Comparing {
    fn label(&self) -> GuardLabel {
        GuardLabel::new("comparing", "does nothing")
    }

    fn excludes(&self, investor: &InvestorRecord) -> Vec<bool> {
        use insider_features::Signal::*;
        for bet in investor.bets.iter().filter(|bet| bet.event.score.is_some()) {
            for signal in
                [RecentMove, PreviousNews, LongTrend, ShortTrend, CompanyLean, MarketRegime]
            {
                let slow =
                    bet.pmf_among(|other| other.signal(signal) == bet.public().signal(signal));
                assert_eq!(bet.pmf_given(signal), slow);
                self.0.fetch_add(usize::from(slow != bet.pmf()), Ordering::Relaxed);
            }
        }
        Vec::new()
    }
}

#[test]
fn the_null_given_a_signal_is_that_among_events_with_the_same() {
    static NARROWER: AtomicUsize = AtomicUsize::new(0);
    let mut fixture = Fixture::new(11);
    fixture.before_each(|f, day, size| f.order("A", day - 1 - day % 9, size));
    status(&fixture.finish(), EvidenceParams::default().guard(Comparing(&NARROWER)));
    assert!(NARROWER.load(Ordering::Relaxed) > 20);
}

#[test]
fn a_guard_of_your_own_names_the_reason_and_is_never_dropped_in_silence() {
    let mut fixture = Fixture::new(11);
    fixture.before_each(|f, day, size| f.order("A", day - 2, size));
    let market = fixture.finish();
    assert_eq!(status(&market, EvidenceParams::default()), Status::Flagged);
    let params = EvidenceParams::default().guard(Staff);
    assert_eq!(status(&market, params.clone()).reason(), Some("is on the staff"));
    assert_eq!(
        status(&market, EvidenceParams::default().guard(Nonsense)),
        Status::Withheld(Nonsense.label())
    );

    let loaded: EvidenceParams =
        serde_json::from_value(serde_json::to_value(&params).unwrap()).unwrap();
    assert!(loaded.validate().is_err_and(|error| error.to_string().contains("staff")));
    assert!(loaded.guard(Staff).validate().is_ok());
}
