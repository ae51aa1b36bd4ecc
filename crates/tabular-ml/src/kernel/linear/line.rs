//! The exact line search of the linear classifier's Newton steps.

use fearless_simd::{Level, dispatch};

const LANES: usize = 16;

/// The objective along a step. Its derivative is piecewise linear and never falls.
pub(super) struct Line<'a> {
    /// Each row's multiplier before it is clamped.
    pub levels: &'a [f64],
    /// How much the whole step adds to each row's margin.
    pub gains: &'a [f64],
    /// The width of the smoothing.
    pub width: f64,
    /// Minus the derivative at the start.
    pub descent: f64,
    /// The second derivative of the penalty.
    pub curvature: f64,
}

impl Line<'_> {
    /// The multiple of the step with about the least objective.
    pub fn minimum(&self) -> f64 {
        crate::line::minimum(1e-2 * self.descent, |length| self.derivatives(length))
    }

    fn derivatives(&self, length: f64) -> (f64, f64) {
        let rate = length / self.width;
        let (mut firsts, mut seconds) = ([0.0; LANES], [0.0; LANES]);
        let (levels, gains) = (self.levels.as_chunks::<LANES>(), self.gains.as_chunks::<LANES>());
        dispatch!(Level::new(), _ => for (levels, gains) in levels.0.iter().zip(gains.0) {
            let terms: [_; LANES] = std::array::from_fn(|i| terms(levels[i], gains[i], rate));
            firsts = std::array::from_fn(|i| firsts[i] + terms[i].0);
            seconds = std::array::from_fn(|i| seconds[i] + terms[i].1);
        });
        let rest = levels.1.iter().zip(gains.1).map(|(&level, &gain)| terms(level, gain, rate));
        let all = firsts.into_iter().zip(seconds).chain(rest);
        let (first, second) = all.fold((0.0, 0.0), |sums, own| (sums.0 + own.0, sums.1 + own.1));
        (first + length * self.curvature - self.descent, second / self.width + self.curvature)
    }
}

/// What one row adds to the change in the first derivative, and to the second.
#[inline(always)]
fn terms(level: f64, gain: f64, rate: f64) -> (f64, f64) {
    let moved = level - rate * gain;
    let multiplier = moved.clamp(0.0, 1.0);
    let second = if multiplier == moved { gain * gain } else { 0.0 };
    ((level.clamp(0.0, 1.0) - multiplier) * gain, second)
}
