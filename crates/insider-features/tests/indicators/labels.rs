use insider_features::date;
use insider_features::labels::{
    Candidate, ControlParams, Defendant, LabelParams, Outcome, Subject, name_similarity,
};

/// The labels of one trade by each filer, in companies A, B and so on.
fn labels(defendant: Defendant, filers: &[&str]) -> Vec<Option<bool>> {
    let ids = ["A", "B", "C"];
    let subjects: Vec<_> = filers
        .iter()
        .zip(ids)
        .map(|(name, id)| Subject::new(id, date(2020, 3, 2)).by(id, name))
        .collect();
    LabelParams::default().label(&subjects, &[defendant]).unwrap().labels
}

#[test]
fn spelling_and_order_do_not_hide_a_name() {
    for filer in ["ZORBA XENO", "Zörba, Xeno Q.", "Mr Xeno Zorba III", "Zorba Xe No"] {
        assert_eq!(name_similarity("Xeno Zorba", filer), 1.0, "{filer}");
    }
    assert!(name_similarity("Xeno Zorba", "Xeno Zorba Family Trust") < 0.85);
    assert!(name_similarity("Xeno Zorba", "Yara Zorba") < 0.85);
}

#[test]
fn a_namesake_is_never_labelled() {
    let (named, held) = (Defendant::named, None);
    assert_eq!(
        labels(named("Xeno Zorba"), &["Zorba Xeno", "Zorba Xeno", "Quux Yara"]),
        [held, held, Some(false)]
    );
    assert_eq!(labels(named("Xeno Zorba"), &["Zorba Xeno", "Zorba Xena"]), [Some(true), held]);
    assert_eq!(labels(named("Xeno A. Zorba"), &["Zorba Xeno B"]), [held]);
    assert_eq!(labels(named("Xeno Zorba Jr"), &["Zorba Xeno Sr"]), [held]);
    assert_eq!(labels(named("Xeno Zorba"), &["Zorba Xeno Quill"]), [held]);
    let mut placed = named("Xeno Zorba");
    placed.company = Some("B".into());
    assert_eq!(labels(placed, &["Zorba Xeno", "Zorba Xeno Quill"]), [Some(false), Some(true)]);
}

#[test]
fn a_case_against_a_company_labels_its_events_and_none_of_its_people() {
    let mut case = Defendant::default();
    case.company = Some("A".into());
    let (event, cases) = (Subject::new("A", date(2020, 3, 2)), [case]);
    assert_eq!(LabelParams::default().label(&[event], &cases).unwrap().labels, [Some(true)]);
    assert!(LabelParams::default().label(&[event.by("1", "Quux Yara")], &cases).is_err());
}

#[test]
fn dates_limit_a_case() {
    let mut defendant = Defendant::named("Xeno Zorba");
    (defendant.start, defendant.end) = (Some(date(2020, 3, 2)), Some(date(2020, 3, 3)));
    let subjects =
        [1, 2, 3, 4].map(|day| Subject::new("A", date(2020, 3, day)).by("Zorba Xeno", ""));
    let found =
        LabelParams::default().label(&subjects, &[defendant, Defendant::named("No Body")]).unwrap();
    assert_eq!(found.labels, [false, true, true, false].map(Some));
    assert_eq!(
        found.matches.iter().map(|m| m.outcome).collect::<Vec<_>>(),
        [Outcome::Labelled, Outcome::NoMatch]
    );
}

#[test]
fn controls_are_clean_alike_and_nearest_in_size() {
    let row = |label, party, year, industry, size| {
        let mut row = Candidate::new(Some(label), party, date(year, 5, 1));
        (row.industry, row.size) = (industry, Some(size));
        row
    };
    let rows = [
        row(true, "case", 2020, "oil", 100.0),
        row(false, "case", 2020, "oil", 100.0),
        row(false, "other year", 2021, "oil", 100.0),
        row(false, "other industry", 2020, "gas", 100.0),
        row(false, "too large", 2020, "oil", 201.0),
        row(false, "near", 2020, "oil", 60.0),
        row(false, "nearest", 2020, "oil", 120.0),
    ];
    let kept = |ratio| {
        let groups = ControlParams::default().ratio(ratio).draw(&rows).unwrap();
        (1..rows.len())
            .filter(|&at| groups[at] == Some(0))
            .map(|at| rows[at].party)
            .collect::<Vec<_>>()
    };
    assert_eq!((kept(1.0), kept(9.0)), (vec!["nearest"], vec!["near", "nearest"]));
    assert!(ControlParams::default().ratio(f64::NAN).draw(&rows).is_err());
}
