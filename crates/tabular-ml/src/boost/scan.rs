//! Finds the best split in a block's histogram, for its eight columns at once.
//!
//! A row's gradient and hessian are rounded to whole units and packed into one `i64`, so that
//! a histogram takes one addition a cell. Only the choice of split sees this rounding.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, i64x4};

use super::BoostParams;
use crate::trees::bins::{BinSplit, LANES, TOP};

/// How many units make a gradient of 1 and a hessian of 1.
#[derive(Clone, Copy)]
pub(super) struct Units {
    gradient: f64,
    hessian: f64,
}

impl Units {
    /// The finest powers of two with which every sum fits 31 bits, rounding included.
    pub fn new(absolute_gradients: f64, hessians: f64) -> Self {
        let fit = |total: f64| (30.0 - total.max(1e-200).log2()).floor().exp2();
        Self { gradient: fit(absolute_gradients), hessian: fit(hessians) }
    }

    /// The hessian is at least one unit, so a sum of 0 means that there is no row.
    #[inline]
    pub fn pack(self, [gradient, hessian]: [f64; 2]) -> i64 {
        let gradient = (gradient * self.gradient + 0.5_f64.copysign(gradient)) as i64;
        (gradient << 32) + ((hessian * self.hessian + 0.5) as i64).max(1)
    }

    pub fn unpack(self, sum: i64) -> [f64; 2] {
        [(sum >> 32) as f64 / self.gradient, f64::from(sum as i32) / self.hessian]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// The children's scores together; comparable within one tree.
    pub score: f32,
    pub split: BinSplit,
    /// The packed sum of the left child.
    pub left: i64,
}

/// The settings that bear on a split, in [`Units`].
pub(super) struct Scanner {
    lambda: f32,
    alpha: f32,
    max_step: f32,
    min_hessian: i32,
}

impl Scanner {
    pub fn new(params: &BoostParams, units: Units) -> Self {
        let max_step = Some(params.max_delta_step).filter(|&step| step > 0.0);
        Self {
            lambda: (params.lambda * units.hessian).min(1e30) as f32,
            alpha: (params.alpha * units.gradient).min(1e30) as f32,
            max_step: max_step
                .map_or(f32::INFINITY, |s| (s * units.gradient / units.hessian) as f32),
            min_hessian: ((params.min_child_weight * units.hessian).ceil() as i32).max(1),
        }
    }

    /// Whether a node is heavy enough for two children.
    pub fn can_split(&self, total: i64) -> bool {
        total as i32 / 2 >= self.min_hessian
    }

    /// The best split among the columns whose bit is set in `allowed`. Its column is a lane.
    #[inline(always)]
    pub fn best<S: Simd>(
        &self,
        simd: S,
        (present, missing): (&[[i64; LANES]], [i64; LANES]),
        total: i64,
        allowed: u8,
    ) -> Option<Candidate> {
        let mut sweeps = [([-1.0; LANES], [0; LANES]); 2];
        let directions = 1 + usize::from(missing != [0; LANES]);
        for (sweep, start) in sweeps.iter_mut().zip([[0; LANES], missing]).take(directions) {
            *sweep = match self.alpha == 0.0 && self.max_step == f32::INFINITY {
                true => self.sweep::<S, true>(simd, present, start, total),
                false => self.sweep::<S, false>(simd, present, start, total),
            };
        }
        let mut best = (0.0, 0, 0, false);
        for lane in (0..LANES).filter(|lane| allowed >> lane & 1 == 1) {
            for ((scores, bins), missing_left) in sweeps.iter().zip([false, true]) {
                if scores[lane] > best.0 {
                    best = (scores[lane], lane, bins[lane] as u8, missing_left);
                }
            }
        }
        let (score, column, bin, mut missing_left) = best;
        let mut left = if missing_left { missing[column] } else { 0 };
        left += present[..=usize::from(bin)].iter().map(|sums| sums[column]).sum::<i64>();
        // With no missing value to learn from, one goes the way that most rows did.
        missing_left |= missing[column] == 0 && left as i32 > (total - left) as i32;
        let bin = if !missing_left && total - left == missing[column] { TOP } else { bin };
        let split = BinSplit { column, bin, missing_left };
        (score > 0.0).then_some(Candidate { score, split, left })
    }

    /// Each lane's best score, and the first bin that reaches it, with `start` on the left.
    #[inline(always)]
    fn sweep<S: Simd, const PLAIN: bool>(
        &self,
        simd: S,
        bins: &[[i64; LANES]],
        start: [i64; LANES],
        total: i64,
    ) -> ([f32; LANES], [i32; LANES]) {
        let all_gradient = i32x8::splat(simd, (total >> 32) as i32);
        let all_hessian = i32x8::splat(simd, total as i32);
        let min_hessian = i32x8::splat(simd, self.min_hessian);
        let (mut gradient, mut hessian) = unpack_lanes(simd, &start);
        let (mut best, mut best_bin) = (f32x8::splat(simd, 0.0), i32x8::splat(simd, 0));
        let mut bin = i32x8::splat(simd, 0);
        for sums in bins {
            let (more_gradient, more_hessian) = unpack_lanes(simd, sums);
            (gradient, hessian) = (gradient + more_gradient, hessian + more_hessian);
            let right_hessian = all_hessian - hessian;
            let score = self.score::<S, PLAIN>(simd, gradient, hessian)
                + self.score::<S, PLAIN>(simd, all_gradient - gradient, right_hessian);
            let too_light = hessian.min(right_hessian).simd_lt(min_hessian);
            let score = too_light.select(f32x8::splat(simd, 0.0), score);
            best_bin = score.simd_gt(best).select(bin, best_bin);
            best = best.max(score);
            bin += i32x8::splat(simd, 1);
        }
        (best.into(), best_bin.into())
    }

    /// [`BoostParams::score`] for eight nodes. `PLAIN` is without `alpha` and `max_delta_step`.
    #[inline(always)]
    fn score<S: Simd, const PLAIN: bool>(
        &self,
        simd: S,
        gradient: i32x8<S>,
        hessian: i32x8<S>,
    ) -> f32x8<S> {
        let gradient: f32x8<S> = gradient.to_float();
        let curvature = hessian.to_float::<f32x8<S>>() + self.lambda;
        if PLAIN {
            return gradient * gradient / curvature;
        }
        let pull = (gradient.abs() - self.alpha).max(f32x8::splat(simd, 0.0));
        let step = (pull / curvature).min(f32x8::splat(simd, self.max_step));
        step * (pull + pull - curvature * step)
    }
}

#[inline(always)]
fn unpack_lanes<S: Simd>(simd: S, sums: &[i64; LANES]) -> (i32x8<S>, i32x8<S>) {
    let front: i32x8<S> = i64x4::from_slice(simd, &sums[..4]).bitcast();
    let back: i32x8<S> = i64x4::from_slice(simd, &sums[4..]).bitcast();
    let (even, odd) = front.deinterleave(back);
    if cfg!(target_endian = "little") { (odd, even) } else { (even, odd) }
}
