//! Line search on a convex function.

const MAX_TRIALS: usize = 100;

/// A length above 0 at which the first of the two `derivatives` is within `tolerance` of 0, or just
/// past where it leaps over 0, by Newton's method inside a bracket. It is 0 if none is found.
pub(crate) fn minimum(tolerance: f64, derivatives: impl Fn(f64) -> (f64, f64)) -> f64 {
    let (mut low, mut high, mut length) = (0.0, f64::INFINITY, 1.0);
    for _ in 0..MAX_TRIALS {
        let (first, second) = derivatives(length);
        // A gentle rise may have gone on for long, so past the minimum it must also be near.
        if first.abs() <= tolerance && first <= 0.1 * length * second {
            return length;
        }
        (low, high) = if first < 0.0 { (length, high) } else { (low, length) };
        if high - low < 1e-12 * low {
            return high;
        }
        let newton = length - first / second;
        length = match low < newton && newton < high.min(16.0 * length) {
            true => newton,
            false if high.is_infinite() => 16.0 * length,
            false if low == 0.0 => high / 16.0,
            false => (low * high).sqrt(),
        };
    }
    low
}
