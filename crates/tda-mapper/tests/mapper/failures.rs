use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ndarray::{Array2, ArrayView2};
use tda_mapper::{
    Clusterer, ClustererError, Distances, Error, KMeansParams, Labels, Lens, MapperParams, Metric,
    SelectionParams, Target, cluster,
};

use crate::{column, covering, dbscan};

const LINE: [f64; 4] = [0.0, 1.0, 8.0, 9.0];

fn error_of(params: &MapperParams, lens: impl Into<Lens>, clusterer: &dyn Clusterer) -> Error {
    params.graph(&column(&LINE), &lens.into(), clusterer).unwrap_err()
}

/// Promises to keep every point, and then gives this answer.
struct Fixed(fn() -> Result<Labels, ClustererError>);

impl Clusterer for Fixed {
    fn cluster(&self, _: ArrayView2<f64>) -> Result<Labels, ClustererError> {
        self.0()
    }

    fn keeps_every_point(&self) -> bool {
        true
    }
}

#[test]
fn a_clusterers_own_error_comes_back_and_its_answers_are_checked() {
    let error = |answer| error_of(&covering(2, 0.0), &LINE[..], &Fixed(answer));
    let own = error(|| Err(std::fmt::Error.into()));
    assert!(
        matches!(own, Error::Clusterer { bin: Some(0), cause } if cause.is::<std::fmt::Error>())
    );
    assert!(matches!(error(|| Ok(vec![Some(0)])), Error::Shape { need: 2, got: 1, .. }));
    assert!(error(|| Ok(vec![Some(0), None])).to_string().contains("point 1 is noise"));
}

#[test]
fn an_unusable_value_is_named_by_its_row_in_the_whole_data() {
    let x = column(&[0.0, 1.0, 8.0, f64::NAN]);
    let error = covering(2, 0.0).graph(&x, &LINE[..].into(), &KMeansParams::default()).unwrap_err();
    let Error::Clusterer { bin: Some(1), cause } = error else { panic!("{error}") };
    assert!(matches!(cause.downcast_ref(), Some(cluster::Error::Value { row: 3, col: 0, .. })));
}

#[test]
fn distances_are_never_taken_for_coordinates() {
    let (square, lens) = (Array2::zeros((4, 4)), Lens::from(&LINE[..]));
    let (params, plain) = (MapperParams::default(), dbscan(1.0, 1));
    let results = [
        params.graph(&Distances::new(square.view()).unwrap(), &lens, &plain),
        params.graph(&square, &lens, &plain.metric(Metric::Precomputed)),
    ];
    assert!(results.iter().all(|r| matches!(r, Err(Error::Param { name: "clusterer", .. }))));
    assert!(Distances::new(column(&LINE).view()).is_err());
}

#[test]
fn bad_settings_and_lenses_are_named() {
    let (fine, kmeans) = (MapperParams::default(), &KMeansParams::default());
    let (x, lens, select) = (column(&LINE), Lens::from(&LINE[..]), SelectionParams::default());
    let top = [(&lens, Target::Highest)];
    let errors = [
        ("bins", error_of(&covering(0, 0.2), &LINE[..], kmeans)),
        ("bins", error_of(&covering(usize::MAX, 0.2), &LINE[..], kmeans)),
        ("overlap", error_of(&covering(3, 1.0), &LINE[..], kmeans)),
        ("overlap", error_of(&covering(3, f64::NAN), &LINE[..], kmeans)),
        ("min_cluster_size", error_of(&fine.clone().min_cluster_size(0), &LINE[..], kmeans)),
        ("lens", error_of(&fine, Array2::zeros((4, 0)), kmeans)),
        ("lens", error_of(&fine, vec![f64::MIN, 0.0, 0.0, f64::MAX], kmeans)),
        ("lenses", select.select(&x, &[], kmeans).unwrap_err()),
        ("among", select.select_among(&x, &top, kmeans, &[4]).unwrap_err()),
    ];
    for (want, error) in errors {
        assert!(matches!(error, Error::Param { name, .. } if name == want), "{want}: {error}");
    }
    assert!(matches!(error_of(&fine, &LINE[..3], kmeans), Error::Shape { need: 4, got: 3, .. }));
    // This selection would cluster nothing.
    let unused = select.select(&x, &top, &KMeansParams::default().clusters(0));
    assert!(matches!(unused, Err(Error::Clusterer { bin: None, .. })));
}

#[test]
fn a_cover_past_the_limits_is_refused() {
    for dimensions in [12, 70] {
        let lens = Array2::from_shape_fn((4, dimensions), |(point, _)| point as f64);
        let error = error_of(&covering(3, 0.9), lens, &KMeansParams::default());
        assert!(matches!(error, Error::CoverTooLarge { .. }), "{error}");
    }
}

#[test]
fn one_refusal_of_the_watch_cancels_at_any_moment() {
    let (x, lens, clusterer) = (column(&LINE), Lens::from(&LINE[..]), dbscan(1.0, 2));
    for selecting in [false, true] {
        let run = |refused: usize| {
            let calls = AtomicUsize::new(0);
            let watch = |_| match calls.fetch_add(1, Relaxed) == refused {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            };
            let (params, top) = (SelectionParams::default(), [(&lens, Target::Highest)]);
            let error = match selecting {
                true => params.select_with(&x, &top, &clusterer, None, watch).err(),
                false => params.mapper.graph_with(&x, &lens, &clusterer, None, watch).err(),
            };
            (error, calls.into_inner())
        };
        let (error, calls) = run(usize::MAX);
        assert!(error.is_none() && calls > 3);
        assert!((0..calls).all(|refused| matches!(run(refused).0, Some(Error::Cancelled))));
    }
}
