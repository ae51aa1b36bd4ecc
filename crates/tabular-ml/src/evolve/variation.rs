//! Simulated binary crossover and polynomial mutation, both within bounds.

use rand::RngExt;
use tipoff_core::Stream;

/// Mixes about half of the variables of two parents. A higher `index` keeps children nearer.
pub(super) fn cross(
    [one, other]: &mut [Vec<f64>; 2],
    bounds: &[(f64, f64)],
    index: u8,
    rng: &mut Stream,
) {
    let power = i32::from(index) + 1;
    let mut coins = 0_u64;
    for (at, ((a, b), &(low, high))) in one.iter_mut().zip(other).zip(bounds).enumerate() {
        coins = if at % 32 == 0 { rng.random() } else { coins >> 2 };
        let (least, most) = (a.min(*b), a.max(*b));
        let gap = most - least;
        if coins & 1 == 0 || gap <= 1e-14 * (high - low) {
            continue;
        }
        let draw: f64 = rng.random();
        let reach = |room: f64| {
            // The distribution is cut off where a child would leave the bounds.
            let mass = draw * (2.0 - (gap / (gap + 2.0 * room)).powi(power));
            gap / 2.0 * root(if mass <= 1.0 { mass } else { 1.0 / (2.0 - mass) }, power)
        };
        let middle = least + gap / 2.0;
        let down = (middle - reach(least - low)).clamp(low, high);
        let up = (middle + reach(high - most)).clamp(low, high);
        (*a, *b) = if coins & 2 == 0 { (down, up) } else { (up, down) };
    }
}

fn root(value: f64, degree: i32) -> f64 {
    // The default degree, 16, is quicker by square roots.
    if degree == 16 {
        value.sqrt().sqrt().sqrt().sqrt()
    } else {
        value.powf(1.0 / f64::from(degree))
    }
}

/// A nearby value within the bounds.
pub(super) fn mutate(value: f64, (low, high): (f64, f64), index: u8, rng: &mut Stream) -> f64 {
    let (power, width) = (i32::from(index) + 1, high - low);
    let (room, direction) = if rng.random() { (high - value, 1.0) } else { (value - low, -1.0) };
    if room <= 0.0 {
        return value;
    }
    let draw: f64 = rng.random();
    let mass = draw + (1.0 - draw) * (1.0 - room / width).powi(power);
    (value + direction * width * (1.0 - root(mass, power))).clamp(low, high)
}
