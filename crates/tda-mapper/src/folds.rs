//! Folds over a point's distances, in a form that the compiler can vectorise.

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::{Level, dispatch};

/// Each lane has a running value of its own, and the same on any processor.
const LANES: usize = 16;

/// Joins `term` of each of `values`, starting from zero.
#[inline(always)]
pub(crate) fn fold(
    values: &[f64],
    term: impl Fn(f64) -> f64,
    join: impl Fn(f64, f64) -> f64,
) -> f64 {
    dispatch!(Level::new(), _ => {
        let mut all = 0.0;
        for values in values.chunks(256) {
            let mut terms = [0.0; 256];
            terms.iter_mut().zip(values).for_each(|(own, &value)| *own = term(value));
            let mut lanes = [0.0; LANES];
            for terms in terms.as_chunks::<LANES>().0 {
                (0..LANES).for_each(|lane| lanes[lane] = join(lanes[lane], terms[lane]));
            }
            all = lanes.into_iter().fold(all, &join);
        }
        all
    })
}

#[inline(always)]
pub(crate) fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    fold(values, term, |a, b| a + b)
}

/// `exp(x)` for `x` from -50 to 0, to 1e-14 of it. The standard one is a call, which no loop can
/// vectorise.
#[inline(always)]
pub(crate) fn exp(x: f64) -> f64 {
    // Adding this rounds to a whole number, and leaves that in the lowest bits.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let shifted = x * LOG2_E + SHIFT;
    let rest = x - (shifted - SHIFT) * LN_2;
    let series = (1..=12).rev().fold(1.0, |sum, power| 1.0 + sum * rest * (1.0 / f64::from(power)));
    series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_is_the_standard_one() {
        assert_eq!(super::exp(0.0), 1.0);
        for x in (0..50_000).map(|step| -0.001 * f64::from(step)) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-14, "{x}");
        }
    }
}
