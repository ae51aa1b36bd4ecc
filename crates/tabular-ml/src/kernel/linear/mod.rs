//! The linear classifier, by the augmented Lagrangian method with semismooth Newton steps.
//!
//! The objective is |normal|² / 2C + Σ max(0, 1 - margin). Each round minimises a smoothed form of
//! it, in which a row's loss has the slope -clamp(prior + (1 - margin) / width, 0, 1). That clamped
//! value is the row's multiplier: its dual weight over C. The round's multipliers are the next
//! one's priors, and the width is halved, until they no longer move and so solve the exact problem.
//!
//! Only the free rows, whose multipliers lie between 0 and 1, are in the Hessian. They are few, and
//! few enter or leave at a step. A fit takes some tens of steps however the columns are scaled,
//! where coordinate descent can take thousands of passes.

mod line;
mod rows;

use fearless_simd::{Level, dispatch};
use line::Line;
use ndarray::{Array1, Array2, ArrayView2, aview1, s};
pub(crate) use rows::Rows;
use tipoff_core::{Cancelled, Stage};

use super::{Limits, SolverStop};
use crate::cases::rows_where;
use crate::gram::{Cholesky, add_scaled};

/// Past this, or with more columns than rows, the steps cost more than those of the dual solver.
const MAX_COLUMNS: usize = 1000;
const FIRST_WIDTH: f64 = 1.0;

pub(crate) fn suits(x: ArrayView2<f64>) -> bool {
    x.ncols() <= MAX_COLUMNS.min(x.nrows())
}

pub(crate) struct Plane {
    pub normal: Array1<f64>,
    pub bias: f64,
    /// Each row's weight with its class's sign; 0 unless it is a support vector.
    pub weights: Vec<f64>,
    pub stop: SolverStop,
}

#[derive(Clone)]
pub(crate) struct Solver<'a> {
    rows: &'a Rows,
    c: f64,
    steps_left: usize,
    width: f64,
    plane: Array1<f64>,
    priors: Vec<f64>,
    /// The multipliers before they are clamped; minus infinity for a row that is held out.
    levels: Vec<f64>,
    multipliers: Vec<f64>,
    /// The sum of the rows, weighted by their multipliers.
    pull: Vec<f64>,
    /// The largest sum of multipliers since `pull` was last added up afresh.
    peak: f64,
    /// The Gram matrix of the rows that are `free`.
    gram: Array2<f64>,
    free: Vec<bool>,
}

impl<'a> Solver<'a> {
    /// Solves the first round. Its priors are all ½, so that no row's loss depends on another row.
    pub fn smoothed(
        rows: &'a Rows,
        c: f64,
        limits: &Limits,
        stage: &Stage,
    ) -> Result<Self, Cancelled> {
        let mut solver = Self {
            rows,
            c,
            // Only rounding makes a fit take so many.
            steps_left: limits.max_iterations.min(1000 + 5 * rows.width),
            width: FIRST_WIDTH,
            plane: Array1::zeros(rows.width),
            priors: vec![0.5; rows.count],
            levels: vec![0.5 + 1.0 / FIRST_WIDTH; rows.count],
            multipliers: vec![0.0; rows.count],
            pull: vec![0.0; rows.width],
            peak: 0.0,
            gram: Array2::zeros((rows.width, rows.width)),
            free: vec![false; rows.count],
        };
        // No row is free yet, so a sample gives the first step its shape.
        let sample: Vec<_> =
            (0..rows.count).step_by((rows.count / (16 * rows.width)).max(2)).collect();
        sample.iter().for_each(|&row| solver.free[row] = true);
        rows.add_products(&mut solver.gram, 1.0, &sample);
        solver.update_multipliers();
        solver.minimise(stage)?;
        Ok(solver)
    }

    /// Whether it ran out of steps, or rounding left it no step to take.
    pub fn is_stuck(&self) -> bool {
        self.steps_left == 0
    }

    /// Each row's decision value.
    pub fn decisions(&self) -> Vec<f64> {
        let margins = self.rows.margins(&self.plane.to_vec());
        margins.iter().enumerate().map(|(row, margin)| margin * self.rows.sign(row)).collect()
    }

    /// The first round solved again without some rows.
    pub fn without(&self, held_out: &[usize], stage: &Stage) -> Result<Self, Cancelled> {
        let mut part = self.clone();
        for &row in held_out {
            (part.priors[row], part.levels[row]) = (0.0, f64::NEG_INFINITY);
        }
        let touched = part.update_multipliers();
        part.update_gram(&touched);
        part.minimise(stage)?;
        Ok(part)
    }

    /// Goes on until no margin is further than `tolerance` from what its multiplier requires.
    pub fn finish(&mut self, tolerance: f64, stage: &Stage) -> Result<Plane, Cancelled> {
        let stop = loop {
            // Multipliers this small are lost in the rounding of the levels.
            if self.is_stuck() || self.peak < 1e-14 {
                break SolverStop::MaxIterations;
            }
            let limit = tolerance / self.width;
            if self.shifts().iter().all(|shift| shift.abs() < limit) {
                break SolverStop::Converged;
            }
            // Narrower still, the levels would be mostly rounding error.
            let narrowing = if self.width > 1e-6 { 2.0 } else { 1.0 };
            self.width /= narrowing;
            for ((level, prior), &multiplier) in
                self.levels.iter_mut().zip(&mut self.priors).zip(&self.multipliers)
            {
                (*level, *prior) = (multiplier + narrowing * (*level - *prior), multiplier);
            }
            // The Gram matrix is left as it is: the last round's free rows predict the next's.
            self.update_multipliers();
            self.minimise(stage)?;
        };
        let (normal, bias) = self.rows.uncentred(self.plane.view());
        let weight = |row: usize| self.c * self.multipliers[row] * self.rows.sign(row);
        Ok(Plane { normal, bias, weights: (0..self.rows.count).map(weight).collect(), stop })
    }

    fn shifts(&self) -> Array1<f64> {
        &aview1(&self.multipliers) - &aview1(&self.priors)
    }

    /// Newton's steps, until the round is solved nearly enough.
    fn minimise(&mut self, stage: &Stage) -> Result<(), Cancelled> {
        let bias = self.rows.bias();
        while self.steps_left > 0 {
            self.steps_left -= 1;
            stage.advance(0)?;
            let mut downhill = Array1::from(self.pull.clone());
            downhill.slice_mut(s![..bias]).scaled_add(-1.0 / self.c, &self.plane.slice(s![..bias]));
            let step = self.hessian().map(|hessian| hessian.solve(&downhill * self.width));
            let descent = step.as_ref().map_or(f64::NAN, |step| step.dot(&downhill));
            let Some(step) = step.filter(|_| descent.is_finite()) else {
                self.steps_left = 0;
                break;
            };
            let (gains, turn) = (self.rows.margins(&step.to_vec()), step.slice(s![..bias]));
            let curvature = turn.dot(&turn) / self.c;
            let line =
                Line { levels: &self.levels, gains: &gains, width: self.width, descent, curvature };
            let length = line.minimum();
            self.plane.scaled_add(length, &step);
            dispatch!(Level::new(), _ => add_scaled(&mut self.levels, -length / self.width, &gains));
            let touched = self.update_multipliers();
            self.update_gram(&touched);
            if descent * length.max(1.0) <= self.enough() {
                break;
            }
        }
        Ok(())
    }

    /// A fall in the objective that is too small to go on for.
    ///
    /// The first round is solved closely, since a fold must forget the rows that it holds out. A
    /// later one's error need only be small beside the shift of its multipliers.
    fn enough(&self) -> f64 {
        let size = self.rows.bias() + 1;
        let free = self.free.iter().map(|&free| u32::from(free)).sum::<u32>() as usize;
        let share = size as f64 / free.max(size) as f64;
        let rounding = 1e-18 * self.peak;
        if self.width == FIRST_WIDTH {
            let normal = self.plane.slice(s![..size - 1]);
            let loss = share * aview1(&self.multipliers).sum();
            return 1e-2 * loss.min(normal.dot(&normal) / self.c) + rounding;
        }
        let shifts = self.shifts();
        share * self.width * shifts.dot(&shifts) + rounding
    }

    /// The Hessian times the width.
    ///
    /// Rounding can leave the Gram matrix indefinite, as where columns repeat or an outlier has
    /// been subtracted from it. It is then computed afresh, and damped as much as it needs.
    fn hessian(&mut self) -> Option<Cholesky> {
        [1e-14, 1e-13, 1e-10, 1e-6].into_iter().find_map(|damping| {
            let mut hessian = self.gram.clone();
            for (at, cell) in hessian.diag_mut().iter_mut().enumerate() {
                // The bias has no penalty, and so no curvature while no row is free.
                let least = if at < self.rows.bias() {
                    self.width / self.c
                } else {
                    f64::from(*cell < 0.5)
                };
                *cell += damping * *cell + least;
            }
            Cholesky::new(hessian).or_else(|| {
                self.rebuild_gram();
                None
            })
        })
    }

    /// Clamps the levels. Returns the rows whose multipliers changed, and those that were free.
    fn update_multipliers(&mut self) -> Vec<usize> {
        let count = self.rows.count;
        let (levels, multipliers, free) =
            (&self.levels[..count], &self.multipliers[..count], &self.free[..count]);
        let touched = rows_where(0..count, |row| {
            (levels[row].clamp(0.0, 1.0) != multipliers[row]) | free[row]
        });
        let (rows, levels) = (self.rows, &self.levels[..]);
        let (pull, multipliers) = (&mut self.pull[..], &mut self.multipliers[..]);
        dispatch!(Level::new(), _ => for &row in &touched {
            let multiplier = levels[row].clamp(0.0, 1.0);
            add_scaled(pull, multiplier - multipliers[row], rows.row(row));
            multipliers[row] = multiplier;
        });
        // Where the classes are separable, the multipliers shrink below the rounding of old sums.
        let total = aview1(&self.multipliers).sum();
        self.peak = self.peak.max(total);
        if total < 1e-3 * self.peak {
            self.peak = total;
            self.pull.fill(0.0);
            for (row, &multiplier) in self.multipliers.iter().enumerate().filter(|own| *own.1 > 0.0)
            {
                add_scaled(&mut self.pull, multiplier, rows.row(row));
            }
        }
        touched
    }

    fn update_gram(&mut self, touched: &[usize]) {
        let mut free = 0;
        let changed = rows_where(touched.iter().copied(), |row| {
            let is_free = (self.multipliers[row] > 0.0) & (self.multipliers[row] < 1.0);
            free += usize::from(is_free);
            std::mem::replace(&mut self.free[row], is_free) != is_free
        });
        if changed.len() > free {
            return self.rebuild_gram();
        }
        let entering = rows_where(changed.iter().copied(), |row| self.free[row]);
        let leaving = rows_where(changed.iter().copied(), |row| !self.free[row]);
        self.rows.add_products(&mut self.gram, 1.0, &entering);
        self.rows.add_products(&mut self.gram, -1.0, &leaving);
    }

    fn rebuild_gram(&mut self) {
        let free = rows_where(0..self.rows.count, |row| self.free[row]);
        self.gram.fill(0.0);
        self.rows.add_products(&mut self.gram, 1.0, &free);
    }
}
