//! The anomaly detectors against scikit-learn, a plain scan, and bad input.

use std::ops::ControlFlow;

use rand::RngExt;
use serde_json::Value;
use tabular_ml::anomaly::{
    Clustering, IsolationForestParams, KnnParams, KnnScore, LofParams, OneClassSvmParams,
    TopClusterParams, above_percentile,
};
use tabular_ml::ndarray::{Array1, Array2, ArrayView1, array, s};
use tabular_ml::{Error, Kernel, SolverStop};
use tipoff_core::stream;

fn peers() -> Value {
    serde_json::from_str(include_str!("fixtures/anomaly_peers.json")).unwrap()
}

fn vector(value: &Value) -> Array1<f64> {
    value.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn matrix(value: &Value) -> Array2<f64> {
    let rows: Vec<_> = value.as_array().unwrap().iter().map(vector).collect();
    Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, col)| rows[row][col])
}

#[track_caller]
fn assert_close(got: ArrayView1<f64>, want: &Value, tolerance: f64) {
    let errors = (&got - &vector(want)).abs();
    assert!(errors.iter().all(|&error| error < tolerance), "{errors}");
}

#[test]
fn neighbour_scores_match_scikit_learn() {
    for case in peers()["cases"].as_array().unwrap() {
        let (x, new) = (matrix(&case["x"]), matrix(&case["new"]));
        let knn = KnnParams::default().fit(x.view()).unwrap();
        assert_close(knn.training_scores(), &case["knn"], 1e-9);
        let mean = KnnParams::default().score(KnnScore::Mean).fit(x.view()).unwrap();
        assert_close(mean.scores(new.view()).unwrap().view(), &case["knn_mean_new"], 1e-9);
        let lof = LofParams::default().fit(x.view()).unwrap();
        assert_close(lof.training_scores(), &case["lof"], 1e-9);
        assert_eq!(lof.knn_scores(&KnnParams::default()).unwrap(), knn.training_scores());
        assert_eq!(lof.knn_scores(&KnnParams::default().neighbours(21)), None);
        assert_close(lof.scores(new.view()).unwrap().view(), &case["lof_new"], 1e-9);
    }
}

#[test]
fn decision_values_match_scikit_learn_with_any_cache() {
    let kernels = [
        ("linear", Kernel::Linear),
        ("poly", Kernel::Polynomial { degree: 3, offset: 0.0 }),
        ("rbf", Kernel::Radial),
        ("sigmoid", Kernel::Sigmoid { offset: 0.0 }),
    ];
    for case in peers()["cases"].as_array().unwrap() {
        let (x, new) = (matrix(&case["x"]), matrix(&case["new"]));
        for ((name, kernel), megabytes) in kernels.iter().flat_map(|k| [(k, 0), (k, 200)]) {
            let params = OneClassSvmParams::default().kernel(*kernel).nu(0.3).tolerance(1e-7);
            let svm = params.cache_megabytes(megabytes).fit(x.view()).unwrap();
            assert_eq!(svm.stop(), SolverStop::Converged);
            assert_close(svm.decision_values(new.view()).unwrap().view(), &case[name], 1e-3);
        }
    }
}

#[test]
fn the_forest_ranks_and_scores_as_scikit_learn_does() {
    let peer = &peers()["forest"];
    let x = matrix(&peer["x"]);
    let scores =
        |params: IsolationForestParams| params.fit(x.view()).unwrap().scores(x.view()).unwrap();
    for seed in 0..3 {
        let scores = scores(IsolationForestParams::default().seed(seed));
        let beaten = |outlier: &f64| scores.iter().take(360).filter(|&s| s < outlier).count();
        let auc = scores.iter().skip(360).map(beaten).sum::<usize>() as f64 / (360.0 * 40.0);
        assert!((auc - peer["auc"].as_f64().unwrap()).abs() < 0.02, "{auc}");
    }
    assert_close(
        scores(IsolationForestParams::default().trees(1000)).view(),
        &peer["scores"],
        0.025,
    );
}

#[test]
fn the_top_cluster_matches_scikit_learn() {
    let peer = &peers()["clusters"];
    let x = matrix(&peer["x"]);
    for (name, clustering) in [("ward", Clustering::Ward), ("dbscan", Clustering::Dbscan)] {
        let top = TopClusterParams::default().clustering(clustering).fit(x.view()).unwrap();
        assert_eq!(Value::from(top.members), peer[name]);
    }
    assert_eq!(
        TopClusterParams::default().fit(x.view()).unwrap().members,
        Vec::from_iter(150..200)
    );
}

#[test]
fn rows_that_are_all_alike_give_no_pick() {
    let x = Array2::from_elem((70, 2), 0.1);
    for clustering in [Clustering::KMeans, Clustering::Ward, Clustering::Dbscan] {
        let params = TopClusterParams::default().clustering(clustering);
        assert!(params.fit(x.view()).unwrap().members.is_empty(), "{clustering:?}");
        assert!(params.fit(x.slice(s![..0, ..])).unwrap().members.is_empty());
    }
    let lof = LofParams::default().fit(x.view()).unwrap();
    assert!(above_percentile(lof.training_scores(), 88.0).unwrap().is_empty());
}

#[test]
fn the_wide_search_equals_a_scan_at_any_scale() {
    for (seed, scale, outlier) in [(0, 1.0, 1.0), (1, 1e-30, 1.0), (2, 1e40, 1e45), (3, 1e-4, 1e9)]
    {
        let mut rng = stream(seed, 0);
        let mut x =
            Array2::from_shape_simple_fn((50, 40), || scale * rng.random_range(0..3) as f64);
        x[[7, 3]] = outlier;
        let knn = KnnParams::default().neighbours(3).fit(x.view()).unwrap();
        for (row, got) in x.rows().into_iter().zip(knn.training_scores()) {
            let distance = |other: ArrayView1<f64>| (&row - &other).pow2().sum().sqrt();
            let mut distances: Vec<f64> = x.rows().into_iter().map(distance).collect();
            distances.sort_by(f64::total_cmp);
            assert!((got / distances[3] - 1.0).abs() < 1e-12);
        }
    }
}

#[test]
fn the_percentile_cut_is_strict() {
    let scores = Array1::range(0.0, 101.0, 1.0);
    assert_eq!(above_percentile(scores.view(), 97.0).unwrap(), [98, 99, 100]);
    assert_eq!(above_percentile(scores.view(), 97.5).unwrap(), [98, 99, 100]);
    assert!(above_percentile(scores.view(), 100.0).unwrap().is_empty());
    assert!(above_percentile(array![f64::NAN].view(), 50.0).is_err());
}

#[test]
fn bad_input_is_named_and_a_watch_cancels() {
    let fits = |x: &Array2<f64>, flow: ControlFlow<()>| {
        [
            KnnParams::default().fit_with(x.view(), |_| flow).err(),
            LofParams::default().fit_with(x.view(), |_| flow).err(),
            IsolationForestParams::default().fit_with(x.view(), |_| flow).err(),
            OneClassSvmParams::default().fit_with(x.view(), |_| flow).err(),
        ]
    };
    let go = ControlFlow::Continue(());
    for error in fits(&array![[0.0], [f64::NAN]], go) {
        assert!(matches!(error, Some(Error::Value { row: 1, col: 0, .. })));
    }
    for error in fits(&Array2::zeros((0, 2)), go) {
        assert!(matches!(error, Some(Error::TooFew { .. })));
    }
    for error in fits(&array![[0.0], [1.0]], ControlFlow::Break(())) {
        assert_eq!(error, Some(Error::Cancelled));
    }
}

#[test]
fn detectors_are_saved_and_loaded_and_damage_is_refused() {
    use tabular_ml::anomaly::{IsolationForest, Knn, Lof, OneClassSvm};

    let rows = |count, step: f64| {
        Array2::from_shape_fn((count, 3), |(row, column)| (step * (3 * row + column) as f64).sin())
    };
    let (x, new) = (rows(61, 0.7), rows(11, 1.9));
    macro_rules! check {
        ($params:ty, $detector:ty, $damage:expr) => {
            let fitted = <$params>::default().fit(x.view()).unwrap();
            let json = fitted.to_json();
            let loaded = <$detector>::from_json(&json).unwrap();
            assert_eq!(loaded.scores(new.view()).unwrap(), fitted.scores(new.view()).unwrap());
            for (from, to) in [("\"format\":1", "\"format\":9"), $damage] {
                assert!(
                    json.contains(from)
                        && <$detector>::from_json(&json.replacen(from, to, 1)).is_err(),
                    "{from}"
                );
            }
        };
    }
    check!(IsolationForestParams, IsolationForest, ("\"columns\":3", "\"columns\":1"));
    check!(KnnParams, Knn, ("\"neighbours\":5", "\"neighbours\":0"));
    check!(LofParams, Lof, ("[61,3]", "[61,4]"));
    check!(OneClassSvmParams, OneClassSvm, ("\"gamma\":", "\"gamma\":-"));
}

#[test]
fn detectors_of_format_1_open() {
    use tabular_ml::anomaly::{IsolationForest, Knn, Lof, OneClassSvm};

    let (x, rows) =
        (Array2::from_elem((1, 1), 3.0), r#""rows":{"v":1,"dim":[2,1],"data":[0.0,1.0]}"#);
    let forest = r#"{"format":1,"trees":[{"splits":[[0,0.0],[0,2.5]],"depths":[1.0,2.0]}],"columns":1,"usual_depth":1.0}"#;
    let svm = r#"{"format":1,"kernel":{"kernel":"linear","gamma":1.0},"support":[0],"vectors":{"v":1,"dim":[1,1],"data":[2.0]},
        "weights":{"v":1,"dim":[1],"data":[0.5]},"bias":-1.0,"iterations":1,"stop":"converged"}"#;
    let by_neighbours = format!(r#"{{"format":1,"params":{{"neighbours":1}},{rows}}}"#);
    assert_eq!(IsolationForest::from_json(forest).unwrap().scores(x.view()).unwrap()[0], 0.25);
    assert_eq!(OneClassSvm::from_json(svm).unwrap().scores(x.view()).unwrap()[0], -2.0);
    assert_eq!(Knn::from_json(&by_neighbours).unwrap().scores(x.view()).unwrap()[0], 2.0);
    assert!(
        (Lof::from_json(&by_neighbours).unwrap().scores(x.view()).unwrap()[0] - 2.0).abs() < 1e-6
    );
}
