use gpd_fit::{FitParams, Form, Projected, Variance};
use ndarray::{Array2, Axis, concatenate};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;

use crate::{bars, project};

const CELLS: usize = 200;
const RUNS: u64 = 80;

/// Each point's conditional law on a fine even grid, written out from the model.
fn laws(diagram: &Projected, form: Form, theta: &[f64]) -> Vec<WeightedIndex<f64>> {
    let centres: Vec<_> = (0..CELLS * CELLS).map(|cell| place(diagram, cell, [0.5; 2])).collect();
    let log_g: Vec<_> = centres.iter().map(|&z| diagram.log_density(z)).collect();
    let y = diagram.points();
    let law = |near: &[usize; 3]| {
        let weights = centres.iter().zip(&log_g).map(|(z, log_g)| {
            let pull = theta[1..]
                .iter()
                .zip(near)
                .map(|(t, &n)| t * (z[0] - y[[n, 0]]).hypot(z[1] - y[[n, 1]]));
            match form {
                Form::Tilted => (theta[0] * log_g - pull.sum::<f64>()).exp(),
                Form::Literal => (-pull.sum::<f64>() * (theta[0] * log_g).exp()).exp(),
            }
        });
        WeightedIndex::new(weights).unwrap()
    };
    diagram.neighbours().iter().map(law).collect()
}

fn place(diagram: &Projected, cell: usize, within: [f64; 2]) -> [f64; 2] {
    let window = diagram.window(3.0);
    [0, 1].map(|axis| {
        let ([low, high], index) = (window[axis], [cell / CELLS, cell % CELLS][axis]);
        low + (high - low) * (index as f64 + within[axis]) / CELLS as f64
    })
}

#[test]
fn intervals_cover_the_parameters_that_drew_the_points() {
    let diagram = project(&concatenate(Axis(0), &[bars(0).view(), bars(1).view()]).unwrap());
    for (form, theta) in
        [(Form::Tilted, &[1.0, 2.0, 1.0, 0.5][..]), (Form::Literal, &[0.1, 4.0, 1.0])]
    {
        let laws = laws(&diagram, form, theta);
        let params = FitParams::default().form(form).neighbours(theta.len() - 1).max_nodes(8);
        let covered = |seed| {
            let mut rng = tipoff_core::stream(seed, 0);
            let draws: Vec<_> =
                laws.iter().map(|law| place(&diagram, rng.sample(law), rng.random())).collect();
            let fit = params.fit_draws(&diagram, Array2::from(draws).view()).unwrap();
            let errors = fit.standard_errors(Variance::Fisher);
            let covers = |&q: &usize| {
                errors[q].is_some_and(|se| (fit.theta()[q] - theta[q]).abs() < 1.96 * se)
            };
            (0..theta.len()).filter(covers).count()
        };
        let hits: usize = (0..RUNS).into_par_iter().map(covered).sum();
        let coverage = hits as f64 / (RUNS as usize * theta.len()) as f64;
        assert!((0.88..=0.99).contains(&coverage), "{form:?} covers {coverage}");
    }
}
