//! Thresholds that mean the same to a program that compares in single precision.

/// The threshold `t` for which `x < t` holds exactly when `(x as f32) < single`.
pub(crate) fn widen(single: f32) -> f64 {
    let halfway = f64::from(single.next_down()).midpoint(single.into()).max(-f64::MAX);
    if (halfway as f32) < single { halfway.next_up() } else { halfway }
}

/// The inverse of [`widen`], if there is one.
pub(crate) fn narrow(threshold: f64) -> Option<f32> {
    let single = threshold as f32;
    (single.is_finite() && widen(single) == threshold).then_some(single)
}

/// Whether some finite single-precision threshold lies between two values.
pub(super) fn separable(low: f64, high: f64) -> bool {
    (low as f32) < (high as f32) && (low as f32).is_finite() && (high as f32).is_finite()
}

/// A threshold near the middle that sends `low` left and `high` right.
pub(super) fn between(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    if separable(low, high) {
        widen((middle as f32).max((low as f32).next_up()))
    } else if middle > low {
        middle
    } else {
        high
    }
}

/// A threshold that sends left `highest` and, as far as can be, every other number.
pub(super) fn above(highest: f64) -> f64 {
    Some(widen(f32::MAX)).filter(|&threshold| highest < threshold).unwrap_or(f64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;

    #[test]
    fn a_widened_threshold_routes_its_neighbours_as_single_precision_does() {
        let mut rng = tipoff_core::stream(0, 0);
        let random = std::iter::repeat_with(|| f32::from_bits(rng.random())).take(10_000);
        for single in random.filter(|s| s.is_finite()).chain([0.0, 1.0, f32::MAX, 16_777_216.0]) {
            let threshold = widen(single);
            assert_eq!(narrow(threshold), Some(single));
            for x in [threshold.next_down(), threshold, threshold.next_up(), single.into()] {
                assert_eq!(x < threshold, (x as f32) < single, "{x} against {single}");
            }
        }
    }

    #[test]
    fn a_threshold_between_two_values_parts_them() {
        for (low, high) in [(0.0, 1.0), (1.0, 1.0_f64.next_up()), (-1e90, 1e-60), (0.1, 0.1000001)]
        {
            assert!(low < between(low, high) && between(low, high) <= high, "{low}, {high}");
        }
    }
}
