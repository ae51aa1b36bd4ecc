//! The solvers of logistic regression and of the linear SVM, on tables that are hard for them.

use ndarray::{Array1, Array2, Axis, aview1, s};
use rand::RngExt;
use tabular_ml::evaluate::auc;
use tabular_ml::logistic::LogisticParams;
use tabular_ml::svm::SvmParams;
use tabular_ml::{Cases, Classifier, Kernel, Learner, SolverStop};
use tipoff_core::stream;

use crate::data::{assert_close, on_threads, table};

/// The same table as it is, with correlated columns, with scales from 1e-3 to 1e5 far from 0, and
/// with a repeated column, a constant one and an outlier.
fn variants(rows: usize, columns: usize, seed: u64) -> [(Array2<f64>, Vec<bool>); 4] {
    let ((x, labels), mut rng) = (table(rows, columns, seed), stream(seed, 1));
    let correlated = &x * 0.1 + x.slice(s![.., ..1]);
    let scales = Array1::from_shape_simple_fn(columns, || 10_f64.powf(rng.random_range(-3.0..5.0)));
    let scaled = (&x + 30.0) * scales;
    let mut awkward = x.clone();
    awkward.column_mut(2).assign(&x.column(0));
    awkward.column_mut(3).fill(7.0);
    awkward[[1, 1]] = 1e6;
    [x, correlated, scaled, awkward].map(|x| (x, labels.clone()))
}

fn linear() -> SvmParams {
    SvmParams::default().kernel(Kernel::Linear)
}

/// The SVM's objective, from its decisions alone.
fn hinge_objective(params: &SvmParams, x: &Array2<f64>, labels: &[bool]) -> f64 {
    let svm = params.fit(Cases::new(x.view(), labels)).unwrap();
    assert_eq!(svm.stop(), SolverStop::Converged);
    let bias = svm.decisions(Array2::zeros((1, x.ncols())).view()).unwrap()[0];
    let normal = svm.decisions(Array2::eye(x.ncols()).view()).unwrap() - bias;
    let loss = |(value, &label): (f64, &bool)| (1.0 + if label { -value } else { value }).max(0.0);
    let losses = svm.decisions(x.view()).unwrap().into_iter().zip(labels).map(loss);
    0.5 * normal.dot(&normal) + params.c * losses.sum::<f64>()
}

fn log_loss(chances: &Array1<f64>, labels: &[bool]) -> f64 {
    let loss = |(p, &label): (&f64, &bool)| -(if label { *p } else { 1.0 - p }).ln();
    chances.iter().zip(labels).map(loss).sum::<f64>() / labels.len() as f64
}

/// A polynomial of degree 1 is the same kernel, but goes to the dual solver.
#[test]
fn the_linear_svm_has_the_dual_solvers_decisions() {
    for (seed, (rows, columns, c)) in
        [(301, 5, 1.0), (120, 40, 0.1), (60, 60, 5.0), (203, 7, 0.01)].into_iter().enumerate()
    {
        let (x, labels) = table(rows, columns, seed as u64);
        let own = linear().c(c).tolerance(1e-7);
        let dual =
            own.clone().kernel(Kernel::Polynomial { degree: 1, offset: 0.0 }).gamma(Some(1.0));
        let [own, dual] =
            [own, dual].map(|params| params.fit(Cases::new(x.view(), &labels)).unwrap());
        let want = dual.decisions(x.view()).unwrap().to_vec();
        assert_close(&own.decisions(x.view()).unwrap(), &want, 1e-4);
        assert_eq!(own.support_vectors(), dual.support_vectors());
    }
}

/// Columns times k with C over k² is the same problem, and a finer tolerance must gain little.
#[test]
fn the_linear_svm_converges_however_the_columns_are_scaled() {
    for seed in 0..5 {
        for (x, labels) in variants(400, 12, seed) {
            let best = hinge_objective(&linear().tolerance(1e-7), &x, &labels);
            let usual = hinge_objective(&linear(), &x, &labels);
            let rescaled = 1e6 * hinge_objective(&linear().c(1e-6), &(&x * 1e3), &labels);
            assert_close(&[usual / best, rescaled / best], &[1.0; 2], 1e-3);
        }
    }
}

#[test]
fn the_linear_svm_finds_the_widest_margin_at_any_scale() {
    let x =
        ndarray::array![[0.0, 5.0], [1.0, -3.0], [1.0, 4.0], [3.0, 0.0], [5.0, 1.0], [4.0, 9.0]];
    let labels = [false, false, false, true, true, true];
    for scale in [10.0, 1e4, 1e8, 1e20] {
        let x = &x * scale;
        let svm = linear().tolerance(1e-6).fit(Cases::new(x.view(), &labels)).unwrap();
        assert_close(&svm.decisions(x.view()).unwrap(), &[-2.0, -1.0, -1.0, 1.0, 3.0, 2.0], 1e-4);
    }
}

/// Each of these is fitted perfectly or nearly, so a fold that remembered its held-out rows would
/// give confident probabilities.
#[test]
fn the_linear_svm_is_not_confident_about_noise() {
    for (seed, (rows, columns, c, copies)) in [
        (200, 150, 1.0, 1),
        (200, 120, 1e-4, 1),
        (200, 120, 1e3, 1),
        (100, 60, 1.0, 4),
        (80, 200, 1.0, 1),
    ]
    .into_iter()
    .enumerate()
    {
        let (x, _) = table(rows + 1000, columns, seed as u64);
        let (_, labels) = table(rows + 1000, 2, 100 + seed as u64);
        let kept: Vec<_> = (0..rows * copies).map(|row| row % rows).collect();
        let groups: Vec<_> = kept.iter().map(|&row| row as u32).collect();
        let known: Vec<_> = kept.iter().map(|&row| labels[row]).collect();
        let train = x.select(Axis(0), &kept);
        let svm = linear().c(c).fit(Cases::new(train.view(), &known).groups(&groups)).unwrap();
        let loss = log_loss(&svm.probabilities(x.slice(s![rows.., ..])).unwrap(), &labels[rows..]);
        assert!(loss < 0.75, "{seed}: {loss}");
    }
}

/// With few positives the best plane is nearly flat, and its decisions are all about -1.
#[test]
fn the_linear_svm_is_calibrated_when_positives_are_rare() {
    for seed in 0..5 {
        let ((x, common), mut rng) = (table(12_000, 6, seed), stream(seed, 2));
        let labels: Vec<_> = common.iter().map(|&label| label && rng.random_bool(0.1)).collect();
        let svm = linear().fit(Cases::new(x.slice(s![..3000, ..]), &labels[..3000])).unwrap();
        let (chances, labels) =
            (svm.probabilities(x.slice(s![3000.., ..])).unwrap(), &labels[3000..]);
        let rate = labels.iter().filter(|&&label| label).count() as f64 / 9000.0;
        assert_close(&chances.mean(), &[rate], 0.012);
        assert!(
            log_loss(&chances, labels) < log_loss(&Array1::from_elem(9000, rate), labels) + 0.003
        );
        assert!(auc(labels, &chances.to_vec()).unwrap() > 0.5);
    }
}

/// At the optimum the gradient vanishes: each coefficient is C × Σ residual × cell. The rounding
/// of the loss can hide a gradient of up to 1e-3 here, against some hundreds at the start.
#[test]
fn logistic_regression_reaches_the_optimum_of_any_shape() {
    for (seed, (rows, columns)) in
        [(3001, 30), (203, 9), (90, 80), (70, 100), (41, 500)].into_iter().enumerate()
    {
        for (variant, (x, labels)) in variants(rows, columns, seed as u64).into_iter().enumerate() {
            let params = LogisticParams::default().c(2.0).tolerance(1e-15);
            let fit = params.fit(Cases::new(x.view(), &labels)).unwrap();
            assert_eq!(fit.stop(), SolverStop::Converged, "{seed}, {variant}");
            let targets = Array1::from_iter(labels.iter().map(|&label| f64::from(label)));
            let residuals = targets - fit.probabilities(x.view()).unwrap();
            let centred = &x - &x.mean_axis(Axis(0)).unwrap();
            let gradient = centred.t().dot(&residuals) - &aview1(fit.coefficients()) / 2.0;
            let scaled = gradient / (x.std_axis(Axis(0), 0.0) + 1.0);
            assert_close(scaled.iter().chain([&residuals.sum()]), &vec![0.0; columns + 1], 1e-3);
        }
    }
}

#[test]
fn an_outlier_does_not_stop_logistic_regression_early() {
    for (seed, cell) in [1e4, -1e4, 1e6, -1e6, 1e8, -1e8].into_iter().enumerate() {
        let (mut x, mut labels) = table(300, 6, seed as u64);
        (x[[0, 1]], labels[0]) = (cell, cell > 0.0);
        // The outlier agrees with the other rows, so at their optimum it has no loss.
        let [all, others] = [0, 1].map(|first| {
            let cases = Cases::new(x.slice(s![first.., ..]), &labels[first..]);
            LogisticParams::default().fit(cases).unwrap()
        });
        let gaps = &aview1(all.coefficients()) - &aview1(others.coefficients());
        assert!(gaps.iter().all(|gap| gap.abs() < 1e-2), "{cell}: {gaps}");
    }
}

#[test]
fn threads_change_no_linear_model() {
    for (x, labels) in variants(5000, 10, 0) {
        let cases = Cases::new(x.view(), &labels);
        let fit = || (LogisticParams::default().fit(cases).unwrap(), linear().fit(cases).unwrap());
        assert_eq!(on_threads(1, fit), on_threads(3, fit));
    }
}

#[test]
fn extreme_cells_and_settings_give_probabilities() {
    for (rows, columns) in [(2, 2), (40, 3), (6, 30)] {
        let (x, labels) =
            (table(rows, columns, 0).0, Vec::from_iter((0..rows).map(|row| row % 2 == 0)));
        for scale in [0.0, 1e-200, 1e-8, 1e30, 1e60] {
            for c in [1e-30, 1.0, 1e30] {
                let x = &x * scale;
                let cases = Cases::new(x.view(), &labels);
                let logistic = LogisticParams::default().c(c).fit(cases).unwrap();
                let svm = linear().c(c).max_iterations(1000).fit(cases).unwrap();
                for model in [&logistic as &dyn Classifier, &svm] {
                    let chances = model.probabilities(x.view()).unwrap();
                    assert!(
                        chances.iter().all(|p| (0.0..=1.0).contains(p)),
                        "{rows}, {scale}, {c}"
                    );
                }
            }
        }
    }
}

#[test]
fn an_svm_without_a_signal_never_ranks_backwards() {
    let mut flat = 0;
    for (seed, params) in (0..24).zip([linear(), SvmParams::default()].iter().cycle()) {
        let (mut rng, columns) = (stream(seed, 2), if seed % 4 < 2 { 8 } else { 200 });
        let x = Array2::from_shape_simple_fn((40, columns), || rng.random_range(-1.0..1.0));
        let labels = Vec::from_iter((0..40).map(|row| row % 2 == 0));
        let svm = params.fit(Cases::new(x.view(), &labels)).unwrap();
        let chances = svm.probabilities(x.view()).unwrap();
        let decisions = svm.decisions(x.view()).unwrap();
        let agrees = |at: usize| (chances[at] - chances[0]) * (decisions[at] - decisions[0]) >= 0.0;
        assert!((1..40).all(agrees), "{seed}");
        flat += usize::from(chances.iter().all(|chance| (chance - 0.5).abs() < 1e-9));
    }
    assert!(flat >= 3, "{flat}");
}
