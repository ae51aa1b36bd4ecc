use gpd_fit::paper::{WaldParams, distance_from_zero, greater_than_reference, parameter_test};
use gpd_fit::{FitParams, Variance};
use serde_json::from_value;

use crate::{assert_all_near, bars, project, reference_values};

#[test]
fn t_tests_equal_scipys() {
    let list =
        |name: &str| from_value::<Vec<f64>>(reference_values()["t_tests"][name].clone()).unwrap();
    let (a, b) = (list("a"), list("b"));
    for (name, test) in
        [("zero", distance_from_zero(&a)), ("greater", greater_than_reference(&a, &b))]
    {
        let test = test.unwrap();
        assert_all_near(&[test.statistic, test.freedom, test.p_value], &list(name), 1e-10);
    }
    for bad in [&[1.0][..], &[2.0, 2.0], &[1.0, f64::NAN]] {
        assert!(distance_from_zero(bad).is_err() && greater_than_reference(bad, bad).is_err());
    }
}

#[test]
fn wald_statistics_of_a_rescaled_diagram_follow_from_the_scale() {
    let fit = |factor: f64, k| {
        FitParams::default().neighbours(k).fit(&project(&(bars(0) * factor))).unwrap()
    };
    let (one, two, plain) = (fit(1.0, 1), fit(2.0, 1), fit(1.0, 0));
    let test = WaldParams::default().test(&[[&one, &two], [&plain, &plain]]).unwrap();
    // |θ − θ/2| over the root of (1 + 1/4) se².
    let want = one.theta()[1] / one.standard_errors(Variance::Fisher)[1].unwrap() / 5.0_f64.sqrt();
    assert_all_near(test.statistics[1..].iter().flatten(), &[want, 0.0], 1e-9);
    let p = 2.0
        * statrs::distribution::ContinuousCDF::sf(&statrs::distribution::Normal::standard(), want);
    assert_all_near(&[test.bonferroni], &[(3.0 * p).min(1.0)], 1e-9);

    assert_eq!(WaldParams::default().scaled(true).test(&[[&one, &two]]).unwrap().bonferroni, 1.0);
    assert!(WaldParams::default().test(&[[&one, &plain]]).is_err());
}

#[test]
fn the_parameter_table_summarises_the_sets_that_can_be_tested() {
    let fit = |factor: f64| {
        FitParams::default().neighbours(1).fit(&project(&(bars(0) * factor))).unwrap()
    };
    let tests = [5.0, 6.0, 1.1, 1.3, 2.0]
        .map(|f| WaldParams::default().test(&[[&fit(1.0), &fit(f)]]).unwrap());
    let [a, b, c, d, e] = tests.each_ref();
    let t = tests.each_ref().map(|test| test.statistics[1].unwrap());
    let p = [&t[2..4], &t[3..]].map(|set| greater_than_reference(&t[..2], set).unwrap().p_value);

    let got = parameter_test(1, &[a, b], &[vec![c, d], vec![d, e], vec![c]]).unwrap();
    let middle = (p[0] + p[1]) / 2.0;
    assert_eq!(got.sets, 2);
    assert_all_near(
        &[got.min, got.median, got.mean, got.max],
        &[p[0], middle, middle, p[1]],
        1e-12,
    );
    assert_eq!(parameter_test(2, &[a, b], &[vec![c, d]]), None);
}
