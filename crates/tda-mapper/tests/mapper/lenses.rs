//! The standard lenses against their definitions.

use ndarray::{Array2, Axis, ShapeBuilder};
use rand::RngExt;
use tda_mapper::Lens;
use tipoff_cluster::Metric;
use tipoff_core::unwatched;

/// Each column is narrower than the one before, and far from zero.
fn points(shape: impl ShapeBuilder<Dim = ndarray::Ix2>, seed: u64) -> Array2<f64> {
    let mut rng = tipoff_core::stream(seed, 0);
    Array2::from_shape_fn(shape, |(_, column)| 50.0 + rng.random::<f64>() / (column + 1) as f64)
}

#[track_caller]
fn assert_close(lens: Lens, expected: impl Iterator<Item = f64>) {
    let gaps = lens.values().into_iter().zip(expected).map(|(own, due)| (own / due - 1.0).abs());
    assert!(gaps.into_iter().all(|gap| gap < 1e-11));
}

#[test]
fn eccentricity_and_density_are_means_over_all_points() {
    for (x, metric) in
        [(points((301, 2), 1), Metric::Euclidean), (points((270, 7).f(), 2), Metric::Manhattan)]
    {
        let distance = |(i, j)| match &x.row(i) - &x.row(j) {
            gaps if metric == Metric::Manhattan => gaps.abs().sum(),
            gaps => gaps.pow2().sum().sqrt(),
        };
        let all = Array2::from_shape_fn((x.nrows(), x.nrows()), distance);
        for (data, metric) in [(x.view(), metric), (all.view(), Metric::Precomputed)] {
            for order in [1.0, 2.0, 3.5] {
                let means =
                    all.outer_iter().map(|row| row.powf(order).mean().unwrap().powf(1.0 / order));
                assert_close(Lens::eccentricity(data, metric, order, unwatched).unwrap(), means);
            }
            // The narrowest takes in so few points that they are searched for.
            for bandwidth in [0.005, 0.05, 1.0] {
                let kernel = |d: f64| (-d * d / (2.0 * bandwidth * bandwidth)).exp();
                let means = all.outer_iter().map(|row| row.mapv(kernel).mean().unwrap());
                assert_close(Lens::density(data, metric, bandwidth, unwatched).unwrap(), means);
            }
        }
    }
}

#[test]
fn the_first_component_is_that_of_power_iteration() {
    for x in [points((700, 70), 3), points((300, 5).f(), 4), points((66, 130), 5)] {
        let centred = &x - &x.mean_axis(Axis(0)).unwrap();
        let (products, mut loading) = (centred.t().dot(&centred), ndarray::Array1::ones(x.ncols()));
        for _ in 0..60 {
            loading = products.dot(&loading);
            loading /= loading.dot(&loading).sqrt().copysign(loading[0]);
        }
        let lens = Lens::principal_components(x.view(), 2).unwrap();
        assert!(
            (centred.dot(&loading) - lens.values().column(0)).iter().all(|gap| gap.abs() < 1e-9)
        );
    }
}
