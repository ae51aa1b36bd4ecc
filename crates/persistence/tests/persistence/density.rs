use ndarray::{Array2, array};
use persistence::{DensityParams, Error, Grid, Ticks};
use rand::RngExt;
use tipoff_core::stream;

use crate::{assert_near, stop};

#[test]
fn equals_the_plain_sum_in_each_dimension() {
    let mut rng = stream(1, 0);
    let bandwidth = 0.3;
    for (lens, rows) in [(&[400][..], 2500), (&[90, 130], 20), (&[9, 14, 80], 20)] {
        // Some points lie off the grid.
        let points =
            Array2::from_shape_simple_fn((rows, lens.len()), || rng.random_range(-4.5..4.5));
        let axes: Vec<_> = lens.iter().map(|&len| Ticks::spanning(-2.0, 2.5, len)).collect();
        let grid = Grid::new(axes).unwrap();
        let height = (bandwidth * std::f64::consts::TAU.sqrt()).powi(-(lens.len() as i32));
        let params = DensityParams::default().bandwidth(bandwidth);
        let cut = params.estimate(points.view(), &grid).unwrap();
        let whole = params.truncation(30.0).estimate(points.view(), &grid).unwrap();
        for (cell, (cut, whole)) in cut.iter().zip(&whole).enumerate() {
            let at = grid.position(cell);
            let kernels = points.rows().into_iter().map(|point| {
                let squared: f64 = point.iter().zip(&at).map(|(p, x)| (p - x).powi(2)).sum();
                (-squared / (2.0 * bandwidth * bandwidth)).exp()
            });
            let want = height * kernels.sum::<f64>() / rows as f64;
            assert_near(*whole, want, 1e-13 * height);
            assert_near(*cut, want, 1.6e-8 * height);
        }
    }
}

#[test]
fn threads_do_not_change_a_bit() {
    let mut rng = stream(2, 0);
    let points = Array2::from_shape_simple_fn((300, 2), || rng.random::<f64>());
    let grid = Grid::around(points.view(), 1.0, 0.02).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| DensityParams::default().estimate(points.view(), &grid).unwrap())
    });
    assert_eq!(one, three);
}

#[test]
fn bad_input_is_refused_by_name() {
    let grid = Grid::new([Ticks::spanning(0.0, 1.0, 5)]).unwrap();
    let params = DensityParams::default();
    let error = params.estimate(array![[0.0], [f64::NAN]].view(), &grid).unwrap_err();
    assert!(matches!(error, Error::Value { index, .. } if index == [1, 0]));
    assert!(params.estimate(array![[0.0, 1.0]].view(), &grid).is_err());
    assert!(matches!(
        params.estimate_with(array![[0.0]].view(), &grid, stop),
        Err(Error::Cancelled)
    ));
    assert_eq!(params.estimate(Array2::zeros((0, 1)).view(), &grid).unwrap().sum(), 0.0);
    assert_eq!(params.estimate(array![[1e100], [-1e100]].view(), &grid).unwrap().sum(), 0.0);
    assert!(params.bandwidth(0.0).validate().is_err());
    let far = array![[0.0, 0.0], [1e90, 1e90]];
    assert!(matches!(Grid::around(far.view(), 0.0, 1.0), Err(Error::Limit { .. })));
    assert!(Grid::around(far.view(), 0.0, f64::NAN).is_err());
    assert!(Grid::new([Ticks::spanning(0.0, 1.0, 0)]).is_err());
}
