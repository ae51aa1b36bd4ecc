use std::ops::ControlFlow;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, array, s};
use rand::RngExt;
use serde_json::{Value, json};
use tabular_ml::boost::Booster;
use tabular_ml::forest::ForestParams;
use tabular_ml::shap::{Baseline, SamplingParams, TreeExplainer, Unit};
use tabular_ml::trees::Node;
use tabular_ml::{Cases, Classifier, Error, Learner};
use tipoff_core::{Stream, stream};

use crate::{PEERS, gap, in_pool, noise, peer};

const COLUMNS: usize = 5;

fn booster(columns: usize, trees: Value) -> Booster {
    let parts = json!({"format": 1, "objective": "logistic", "columns": columns, "names": null,
        "base": 0.5, "stop": "all_rounds", "trees": trees});
    serde_json::from_value(parts).unwrap()
}

/// Columns repeat along a path, covers may be 0, and thresholds are among the cells.
fn random_tree(rng: &mut Stream) -> Vec<Value> {
    let (mut nodes, mut depths) = (Vec::new(), vec![0]);
    while let Some(&depth) = depths.get(nodes.len()) {
        let cover = rng.random_range(0..6);
        if depth < 7 && rng.random_bool(0.7) {
            let (column, threshold) = (rng.random_range(0..COLUMNS), rng.random_range(1..4));
            nodes.push(json!([
                0,
                cover,
                [column, threshold, rng.random_bool(0.5), depths.len(), 1]
            ]));
            depths.extend([depth + 1; 2]);
        } else {
            nodes.push(json!([noise(rng), cover, null]));
        }
    }
    nodes
}

fn random_rows(rows: usize, rng: &mut Stream) -> Array2<f64> {
    let cell = || [0.0, 1.0, 2.0, 3.0, f64::NAN][rng.random_range(0..5)];
    Array2::from_shape_simple_fn((rows, COLUMNS), cell)
}

fn by_cover(nodes: &[Node], at: usize, row: ArrayView1<f64>, known: usize) -> f64 {
    let Some(split) = nodes[at].split else { return nodes[at].value };
    if known >> split.column & 1 == 1 {
        return by_cover(nodes, split.child(row[split.column as usize]), row, known);
    }
    let left = split.left as usize;
    let share = nodes[left].cover / (nodes[left].cover + nodes[left + 1].cover);
    let share = if share.is_nan() { 0.5 } else { share };
    share * by_cover(nodes, left, row, known)
        + (1.0 - share) * by_cover(nodes, left + 1, row, known)
}

fn mixed(background: ArrayView2<f64>, row: ArrayView1<f64>, known: usize) -> Array2<f64> {
    let cell =
        |(at, c): (usize, usize)| if known >> c & 1 == 1 { row[c] } else { background[[at, c]] };
    Array2::from_shape_fn(background.dim(), cell)
}

/// Shapley values and interaction values from their definitions, over every coalition.
fn brute_force(worth: impl Fn(usize) -> f64) -> (Array1<f64>, Array2<f64>) {
    let worth: Vec<f64> = (0..1 << COLUMNS).map(worth).collect();
    let factorial = |n: usize| (1..=n).product::<usize>() as f64;
    let mut values = Array1::<f64>::zeros(COLUMNS);
    let mut pairs = Array2::<f64>::zeros((COLUMNS, COLUMNS));
    for set in 0..worth.len() {
        let (size, outside) =
            (set.count_ones() as usize, (0..COLUMNS).filter(|i| set >> i & 1 == 0));
        for i in outside.clone() {
            let gain = |set: usize| worth[set | 1 << i] - worth[set];
            values[i] +=
                factorial(size) * factorial(COLUMNS - size - 1) / factorial(COLUMNS) * gain(set);
            for j in outside.clone().filter(|&j| j != i) {
                let weight =
                    factorial(size) * factorial(COLUMNS - size - 2) / factorial(COLUMNS - 1);
                pairs[[i, j]] += weight * (gain(set | 1 << j) - gain(set)) / 2.0;
            }
        }
    }
    let own = &values - &pairs.sum_axis(Axis(1));
    pairs.diag_mut().assign(&own);
    (values, pairs)
}

#[test]
fn values_and_interactions_equal_brute_force_on_random_trees() {
    for seed in 0..60 {
        let rng = &mut stream(seed, 0);
        let model = booster(COLUMNS, json!([random_tree(rng), random_tree(rng)]));
        let (x, background) =
            (random_rows(70, rng), random_rows([1, 7, 130][seed as usize % 3], rng));
        let by_path = TreeExplainer::from(&model);
        let by_rows = by_path.clone().background(background.view()).unwrap();
        for (explainer, has_background) in [(by_path, false), (by_rows, true)] {
            let shap = explainer.explain(x.view()).unwrap();
            let interactions = explainer.interactions(x.view()).unwrap();
            assert!(gap(&(shap.values.sum_axis(Axis(1)) + &shap.bases), &shap.outputs) < 1e-9);
            for row in [0, 33, 69] {
                let (values, pairs) = brute_force(|known| match has_background {
                    true => {
                        let rows = mixed(background.view(), x.row(row), known);
                        model.margins(rows.view()).unwrap().mean().unwrap()
                    }
                    false => model
                        .trees()
                        .iter()
                        .map(|t| by_cover(t.nodes(), 0, x.row(row), known))
                        .sum(),
                });
                assert!(gap(shap.values.row(row), &values) < 1e-12, "seed {seed}");
                assert!(gap(interactions.index_axis(Axis(0), row), &pairs) < 1e-12, "seed {seed}");
            }
        }
    }
}

#[test]
fn an_imported_model_gets_xgboosts_own_values() {
    let (model, x) =
        (Booster::from_xgboost_json(&PEERS["model"].to_string()).unwrap(), peer("x", 5));
    let (explainer, theirs) = (TreeExplainer::from(&model), peer("contribs", 6));
    let shap = explainer.explain(x.view()).unwrap();
    assert!(gap(&shap.values, theirs.slice(s![.., ..5])) < 1e-5);
    assert!(gap(&shap.bases, theirs.column(5)) < 1e-5);
    let interactions = explainer.interactions(x.slice(s![..10, ..])).unwrap();
    assert!(gap(&interactions, &peer("interactions", 25)) < 1e-5);
}

#[test]
fn a_column_split_twice_adds_up_at_its_thresholds_and_when_missing() {
    let tree = json!([
        [0, 9, [0, 5, true, 1, 1]],
        [0, 6, [0, 2, false, 3, 1]],
        [4, 3, null],
        [-1, 2, null],
        [1, 4, null]
    ]);
    let (model, x) = (booster(1, json!([tree])), array![[1.0], [2.0], [5.0], [f64::NAN]]);
    let shap = TreeExplainer::from(&model).explain(x.view()).unwrap();
    assert!(gap(&(&shap.values.column(0) + &shap.bases), &[-0.5, 1.5, 4.5, 1.5]) < 1e-9);
    assert!((shap.bases[0] - (0.5 + 14.0 / 9.0)).abs() < 1e-12);
}

#[test]
fn a_branch_without_background_rows_is_explained_with_its_unit_and_base() {
    let stump = booster(1, json!([[[0, 2, [0, 5, true, 1, 1]], [-0.5, 1, null], [1.5, 1, null]]]));
    let explainer = TreeExplainer::from(&stump).background(array![[1.0], [2.0]].view()).unwrap();
    let shap = explainer.explain(array![[9.0]].view()).unwrap();
    assert_eq!((shap.bases[0], shap.values[[0, 0]], shap.outputs[0]), (0.0, 2.0, 2.0));
    assert_eq!((shap.unit.name(), shap.baseline), ("log-odds", Baseline::Background(2)));
    assert!((shap.unit.probability(shap.outputs[0]).unwrap() - 0.881).abs() < 5e-4);
}

#[test]
fn a_deep_forest_adds_up_on_any_number_of_threads() {
    let rng = &mut stream(1, 0);
    let x = Array2::from_shape_simple_fn((300, 25), || noise(rng));
    let labels: Vec<bool> = (0..300).map(|_| rng.random_bool(0.3)).collect();
    let forest = ForestParams::default().trees(10).fit(Cases::new(x.view(), &labels)).unwrap();
    let explain = || TreeExplainer::from(&forest).explain(x.view()).unwrap();
    let shap = in_pool(1, explain);
    assert_eq!((shap.unit, &shap), (Unit::Probability, &in_pool(3, explain)));
    let sums = shap.values.sum_axis(Axis(1)) + &shap.bases;
    assert!(gap(&sums, &forest.probabilities(x.view()).unwrap()) < 1e-12);
}

#[test]
fn sampled_values_lie_within_their_errors_of_brute_force() {
    let (mut outside, mut checked) = (0, 0);
    for seed in 0..30 {
        let rng = &mut stream(seed, 1);
        let model = booster(COLUMNS, (0..4).map(|_| json!(random_tree(rng))).collect());
        let (x, background) = (random_rows(2, rng), random_rows(400, rng));
        let params = SamplingParams::default().seed(seed);
        let shap = params.explain(&model, x.view(), None, background.view()).unwrap();
        assert!(gap(&(shap.values.sum_axis(Axis(1)) + &shap.bases), &shap.outputs) < 1e-12);
        let (exact, _) = brute_force(|known| {
            let rows = mixed(background.view(), x.row(0), known);
            model.probabilities(rows.view()).unwrap().mean().unwrap()
        });
        let errors = shap.std_errors.unwrap();
        let is_off =
            |&c: &usize| (shap.values[[0, c]] - exact[c]).abs() > 2.0 * errors[[0, c]] + 1e-12;
        (outside, checked) = (outside + (0..COLUMNS).filter(is_off).count(), checked + COLUMNS);
    }
    assert!(outside > 0 && outside * 8 < checked, "{outside} of {checked}");
}

#[test]
fn bad_input_is_refused_and_work_can_be_cancelled() {
    let model = booster(COLUMNS, json!([random_tree(&mut stream(0, 0))]));
    let (explainer, x) = (TreeExplainer::from(&model), Array2::zeros((3, COLUMNS)));
    assert!(matches!(explainer.explain(x.t()), Err(Error::Shape { .. })));
    assert!(explainer.explain(x.slice(s![..0, ..])).unwrap().values.is_empty());
    assert_eq!(explainer.explain_with(x.view(), |_| ControlFlow::Break(())), Err(Error::Cancelled));
    assert!(matches!(explainer.background(x.slice(s![..0, ..])), Err(Error::TooFew { .. })));
}
