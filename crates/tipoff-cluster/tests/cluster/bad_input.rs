use std::ops::ControlFlow;

use ndarray::{Array2, ArrayView2, array};
use tipoff_cluster::{
    Cut, DbscanParams, Error, KMeansParams, LinkageParams, Metric, Watch, silhouette_with,
};
use tipoff_core::unwatched;

use crate::random;

/// The number of labels from each clustering method.
fn run_all(x: ArrayView2<f64>, watch: &dyn Watch) -> [Result<usize, Error>; 3] {
    [
        KMeansParams::default().clusters(2).fit_with(x, watch).map(|fit| fit.labels.len()),
        DbscanParams::default().fit_with(x, watch).map(|fit| fit.labels.len()),
        LinkageParams::default().fit_with(x, watch).map(|labels| labels.len()),
    ]
}

#[test]
fn tiny_inputs_get_one_label_a_row() {
    for shape in [(0, 0), (0, 3), (1, 3), (2, 1), (4, 0), (300, 0)] {
        let x = random(1, shape, 1.0);
        assert_eq!(run_all(x.view(), &unwatched), [Ok(shape.0), Ok(shape.0), Ok(shape.0)]);
    }
}

#[test]
fn an_unusable_cell_is_named() {
    for value in [f64::NAN, f64::NEG_INFINITY, 1e200] {
        let mut x = Array2::zeros((4, 3));
        x[[2, 1]] = value;
        for result in run_all(x.view(), &unwatched) {
            assert!(matches!(result, Err(Error::Value { row: 2, col: 1, .. })), "{result:?}");
        }
    }
}

#[test]
fn a_bad_setting_is_named() {
    let results = [
        ("clusters", KMeansParams::default().clusters(0).validate()),
        ("max_iterations", KMeansParams::default().max_iterations(0).validate()),
        ("radius", DbscanParams::default().radius(f64::NAN).validate()),
        ("min_points", DbscanParams::default().min_points(0).validate()),
        ("metric", LinkageParams::default().metric(Metric::Cosine).validate()),
        ("cut", LinkageParams::default().cut(Cut::Height(f64::NAN)).validate()),
        ("cut", LinkageParams::default().cut(Cut::Count(0)).validate()),
    ];
    for (want, result) in results {
        assert!(matches!(result, Err(Error::Param { name, .. }) if name == want), "{result:?}");
    }
}

#[test]
fn precomputed_distances_must_be_distances() {
    let fit = |x: Array2<f64>| DbscanParams::default().metric(Metric::Precomputed).fit(x.view());
    assert!(matches!(fit(Array2::zeros((2, 3))), Err(Error::Shape { need: 2, got: 3, .. })));
    assert!(matches!(fit(array![[0., 1.], [2., 0.]]), Err(Error::Value { row: 1, col: 0, .. })));
    assert!(matches!(fit(array![[1., 0.], [0., 1.]]), Err(Error::Value { row: 0, col: 0, .. })));
    assert!(matches!(fit(array![[0., -1.], [-1., 0.]]), Err(Error::Value { row: 0, col: 1, .. })));
    assert!(fit(array![[1e-16, 0.1 + 0.2], [0.3, 0.]]).is_ok());
}

#[test]
fn a_watch_can_cancel() {
    let (x, stop) = (random(1, (4, 2), 1.0), |_| ControlFlow::Break(()));
    assert!(run_all(x.view(), &stop).iter().all(|result| *result == Err(Error::Cancelled)));
    let scored = silhouette_with(x.view(), &[0, 0, 1, 1], Metric::Euclidean, stop);
    assert_eq!(scored, Err(Error::Cancelled));
}
