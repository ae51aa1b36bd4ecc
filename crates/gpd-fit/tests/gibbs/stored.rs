use gpd_fit::{Fit, FitParams, Variance};

use crate::{assert_all_near, bars, project};

const FORMAT_1: &str = include_str!("../fixtures/format_1.json");

#[test]
fn format_1_loads_as_the_fit_that_it_was() {
    let fresh = FitParams::default().fit(&project(&bars(0))).unwrap();
    let loaded: Fit = serde_json::from_str(FORMAT_1).unwrap();
    assert_all_near(loaded.theta(), fresh.theta(), 1e-4);
    for variance in [Variance::Fisher, Variance::Sandwich] {
        let want: Vec<f64> = fresh.covariance(variance).iter().copied().collect();
        assert_all_near(loaded.covariance(variance), &want, 1e-4);
    }
    assert_all_near(&[loaded.nll(), loaded.scale()], &[fresh.nll(), fresh.scale()], 1e-4);
    assert_eq!(serde_json::to_string(&loaded).unwrap(), FORMAT_1.trim());
}
