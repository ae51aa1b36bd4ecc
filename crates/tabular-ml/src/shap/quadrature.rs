/// The points and weights on 0 to 1 that integrate a polynomial below degree 2 × `count` exactly.
pub(super) fn gauss_legendre(count: usize) -> Vec<(f64, f64)> {
    let n = count as f64;
    let point = |index: usize| {
        let mut x = (std::f64::consts::PI * (index as f64 + 0.75) / (n + 0.5)).cos();
        let mut slope = 1.0;
        // Newton's method doubles the digits of this guess with every step.
        for _ in 0..8 {
            let (below, value) = (2..=count).fold((1.0, x), |(below, value), k| {
                (value, ((2 * k - 1) as f64 * x * value - (k - 1) as f64 * below) / k as f64)
            });
            slope = n * (x * value - below) / (x * x - 1.0);
            x -= value / slope;
        }
        ((1.0 - x) / 2.0, 1.0 / ((1.0 - x * x) * slope * slope))
    };
    (0..count).map(point).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn powers_are_integrated_exactly() {
        for count in [1, 2, 5, 64] {
            let rule = super::gauss_legendre(count);
            for power in 0..2 * count as i32 {
                let integral: f64 = rule.iter().map(|(t, weight)| weight * t.powi(power)).sum();
                assert!((integral - 1.0 / f64::from(power + 1)).abs() < 1e-13, "{count}, {power}");
            }
        }
    }
}
