use gpd_fit::{CloudParams, Clouds, FitParams, Form, Likelihood, Projected, Sample, Variance};
use serde::Deserialize;
use serde_json::{Value, from_value};

use crate::{assert_all_near, reference_values, two_columns};

#[derive(Deserialize)]
struct Case {
    points: Vec<[f64; 2]>,
    s: f64,
    h: f64,
    r#box: [[f64; 2]; 2],
    neighbours: Vec<[usize; 3]>,
    log_g: Vec<f64>,
    nll: Vec<AtTheta>,
    fits: Vec<Optimum>,
}

#[derive(Deserialize)]
struct AtTheta {
    form: Form,
    theta: Vec<f64>,
    nll: f64,
    gradient: Vec<f64>,
}

#[derive(Deserialize)]
struct Optimum {
    form: Form,
    theta: Vec<f64>,
    nll: f64,
    theta0_on_bound: bool,
    se_hessian: Vec<Option<f64>>,
    se_sandwich: Vec<Option<f64>>,
}

/// The NLL may be off by `coarse_error` at 8 nodes a panel, and a hundredth of it at 24.
fn check_cases(file: &Value, coarse_error: f64) {
    let cases: Vec<Case> = from_value(file["cases"].clone()).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let diagram = Projected::from_points(ndarray::aview2(&case.points)).unwrap();
        assert_all_near(&[diagram.scale(), diagram.bandwidth()], &[case.s, case.h], 1e-12);
        assert_all_near(diagram.window(3.0).as_flattened(), case.r#box.as_flattened(), 1e-12);
        assert_eq!(diagram.neighbours(), case.neighbours);
        let log_g =
            diagram.points().map_axis(ndarray::Axis(1), |y| diagram.log_density([y[0], y[1]]));
        assert_all_near(&log_g, &case.log_g, 1e-6);

        let params =
            |form, theta: &[f64]| FitParams::default().form(form).neighbours(theta.len() - 1);
        for want in case.nll {
            let at = |nodes| {
                let params = params(want.form, &want.theta).nodes(nodes);
                Likelihood::new(&diagram, &params).unwrap().evaluate(&want.theta).unwrap()
            };
            let (coarse, fine) = (at(8), at(24));
            assert_all_near(&[coarse.nll], &[want.nll], coarse_error);
            assert_all_near(&[fine.nll], &[want.nll], coarse_error / 100.0);
            assert_all_near(&fine.gradient, &want.gradient, coarse_error);
        }
        for want in case.fits {
            let fit = params(want.form, &want.theta).fit(&diagram).unwrap();
            assert_all_near(fit.theta(), &want.theta, 0.01);
            assert_all_near(&[fit.nll()], &[want.nll], 1e-3);
            assert_eq!(fit.on_bound(), want.theta0_on_bound);
            for (variance, want) in
                [(Variance::Fisher, want.se_hessian), (Variance::Sandwich, want.se_sandwich)]
            {
                let want: Vec<f64> = want.into_iter().flatten().collect();
                assert_all_near(fit.standard_errors(variance).iter().flatten(), &want, 0.01);
            }
        }
    }
}

#[test]
fn likelihoods_and_fits_equal_scipys() {
    check_cases(&reference_values(), 1e-2);
}

#[test]
#[ignore = "needs GIBBS_CASES, the path of a file laid out like reference_values.json"]
fn likelihoods_and_fits_equal_those_of_another_file() {
    let text = std::fs::read_to_string(std::env::var("GIBBS_CASES").unwrap()).unwrap();
    check_cases(&serde_json::from_str(&text).unwrap(), 1e-3);
}

#[test]
fn cloud_diagrams_equal_numpy_and_gudhi() {
    let want = &reference_values()["clouds"];
    let [a, b] = [0, 1].map(|cloud| two_columns(&want["points"][cloud]));
    let clouds = CloudParams::default().pool(Sample::new(a.view()), Sample::new(b.view())).unwrap();
    let [a, b] = clouds.diagrams().unwrap();
    let bars = [&a, &b].map(|diagrams| [diagrams[0].len(), diagrams[1].len()]);
    assert_eq!(bars, from_value::<[[usize; 2]; 2]>(want["bars"].clone()).unwrap());
    let distances = [0, 1].map(|k| Clouds::distance(&a[k], &b[k]).unwrap());
    assert_all_near(&distances, &from_value::<Vec<f64>>(want["distances"].clone()).unwrap(), 1e-7);
    assert_eq!(Projected::new(&a[0]).unwrap().points().nrows(), a[0].len() - 1);
}
