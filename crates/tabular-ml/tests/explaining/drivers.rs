use std::collections::BTreeSet;

use rand::RngExt;
use tabular_ml::causal::CausalParams;
use tabular_ml::drivers::{Contrast, DriverParams};
use tabular_ml::pipeline::Dataset;
use tabular_ml::{Categories, Frame};
use tipoff_core::stream;

use crate::noise;

/// `cause` adds 0.1 a unit and oil 0.2; `twin` copies the cause, and `proxy` only follows it.
fn cases() -> Dataset {
    let (rng, rows) = (&mut stream(4, 0), 3000);
    let cause: Vec<f64> = (0..rows).map(|_| noise(rng)).collect();
    let [twin, proxy] =
        [0.05, 1.5].map(|blur| cause.iter().map(|x| x + blur * noise(rng)).collect::<Vec<_>>());
    let chance = |row: usize| 0.4 + 0.1 * cause[row] + 0.2 * f64::from(row % 3 == 1);
    let labels = (0..rows).map(|row| rng.random_bool(chance(row))).collect();
    let gappy = (0..rows).map(|row| if row % 7 == 0 { f64::NAN } else { noise(rng) }).collect();
    let sector: Categories = (0..rows).map(|row| ["gas", "oil", "ore"][row % 3]).collect();
    let numbers = [("cause", cause), ("twin", twin), ("proxy", proxy), ("gappy", gappy)];
    let start = Frame::default().with("sector", sector).unwrap();
    let frame = numbers.into_iter().fold(start, |f, (name, cells)| f.with(name, cells).unwrap());
    Dataset::new(frame, labels).groups(Some((0..rows as u32).map(|row| row / 2).collect()))
}

fn quick() -> DriverParams {
    DriverParams::default().forest(CausalParams::default().trees(40).centring_trees(20))
}

#[test]
fn causes_are_told_from_a_proxy_on_rows_that_did_not_choose_them() {
    let drivers = quick().run(&cases()).unwrap();
    let parts = [&drivers.fitting_rows, &drivers.ranking_rows, &drivers.estimating_rows];
    let groups = parts.map(|rows| rows.iter().map(|row| row / 2).collect::<BTreeSet<_>>());
    assert_eq!(groups.iter().map(BTreeSet::len).sum::<usize>(), 1500);
    assert_eq!((drivers.before.features.len(), drivers.after.features.len()), (5, 4));

    for effect in &drivers.effects {
        let estimate = effect.average.estimate.unwrap();
        let truth = match effect.feature.as_str() {
            "cause" | "twin" => 0.1,
            "sector" => 0.2,
            _ => 0.0,
        };
        assert!((estimate.value - truth).abs() < 3.0 * estimate.std_error, "{estimate:?}");
        assert_eq!(effect.average.is_significant(), truth > 0.0, "{}", effect.feature);
        assert_eq!(effect.shared_with.len(), usize::from(truth == 0.1));
        assert_eq!(effect.contrast == Contrast::Category("oil".into()), truth == 0.2);
        assert!(truth == 0.0 || effect.average.adjusted_p_value.unwrap() > 2.9 * estimate.p_value);
        let rows = effect.subgroups.iter().map(|own| own.average.rows).sum::<usize>();
        assert_eq!(rows, effect.average.rows);
    }
}

#[test]
fn a_cut_or_a_count_limits_the_tests_and_one_feature_needs_no_control() {
    let mut data = cases();
    assert!(quick().min_shap(Some(9.0)).run(&data).unwrap().effects.is_empty());
    assert_eq!(quick().top(1).subgroups(0).run(&data).unwrap().effects.len(), 1);
    data.frame = data.frame.filter(|name| name == "cause");
    assert!(quick().run(&data).unwrap().effects[0].average.is_significant());
}
