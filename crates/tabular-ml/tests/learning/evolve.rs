use std::ops::ControlFlow;

use tabular_ml::Error;
use tabular_ml::evolve::{EvolutionParams, hypervolume};

use crate::data::on_threads;

fn zdt(problem: usize, x: &[f64]) -> Vec<f64> {
    let g = 1.0 + 9.0 * x[1..].iter().sum::<f64>() / 29.0;
    let (share, wave) = (x[0] / g, (10.0 * std::f64::consts::PI * x[0]).sin());
    vec![x[0], g * (1.0 - [share.sqrt(), share * share, share.sqrt() + share * wave][problem])]
}

#[test]
fn reaches_the_hypervolumes_of_pymoo_0_6_2_on_zdt() {
    for (problem, pymoo) in [0.8697, 0.5364, 1.3276].into_iter().enumerate() {
        let front =
            EvolutionParams::default().nsga2(&[(0.0, 1.0); 30], |x| zdt(problem, x)).unwrap();
        let points: Vec<_> = front.iter().map(|s| [s.objectives[0], s.objectives[1]]).collect();
        let area = hypervolume(&points, [1.1, 1.1]);
        assert!((area / pymoo - 1.0).abs() < 0.005, "ZDT{}: {area}", problem + 1);
    }
}

#[test]
fn three_objectives_stay_in_bounds_on_any_threads() {
    let bounds = [(-1.0, 0.5), (2.0, 2.0), (0.0, 1e-3)];
    let search = || {
        EvolutionParams::default()
            .population(21)
            .generations(20)
            .nsga2(&bounds, |x| vec![x[0], -x[2], x[2] - x[0]])
            .unwrap()
    };
    let front = on_threads(1, search);
    assert_eq!(front, on_threads(3, search));
    assert!(
        front
            .iter()
            .flat_map(|s| s.variables.iter().zip(bounds))
            .all(|(v, (low, high))| (low..=high).contains(v))
    );
}

#[test]
fn the_genetic_algorithm_escapes_rastrigins_local_minima() {
    let rastrigin =
        |x: &[f64]| x.iter().map(|x| x * x + 10.0 - 10.0 * (std::f64::consts::TAU * x).cos()).sum();
    let best = EvolutionParams::default()
        .generations(100)
        .genetic(&[(-5.12, 5.12); 5], rastrigin)
        .unwrap();
    assert!(best.objectives[0] < 0.1, "{best:?}");
}

#[test]
fn bad_problems_are_errors() {
    let (params, unit) = (EvolutionParams::default(), [(0.0, 1.0)]);
    assert!(matches!(
        params.genetic(&unit, |_| f64::NAN),
        Err(Error::Param { name: "objectives", .. })
    ));
    assert!(matches!(
        params.genetic(&[(1.0, 0.0)], |x| x[0]),
        Err(Error::Param { name: "bounds", .. })
    ));
    assert!(matches!(params.genetic(&[], |_| 0.0), Err(Error::TooFew { .. })));
    assert!(matches!(
        params.nsga2(&unit, |x| vec![0.0; 1 + usize::from(x[0] > 0.5)]),
        Err(Error::Shape { .. })
    ));
    assert_eq!(
        params.genetic_with(&unit, |x| x[0], |_| ControlFlow::Break(())),
        Err(Error::Cancelled)
    );
    for rate in [0.0, 1.0] {
        assert!(
            params
                .clone()
                .generations(9)
                .mutation_rate(Some(rate))
                .genetic(&unit, |x| x[0])
                .unwrap()
                .objectives[0]
                < 0.05
        );
    }
}
