/// A p-value outside 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("p-value {index} must lie between 0 and 1, got {value}")]
pub struct NotAProbability {
    /// Its position in the input.
    pub index: usize,
    /// What was given.
    pub value: f64,
}

/// Benjamini-Hochberg q-values, in the order of the input. O(n log n).
///
/// # Errors
/// [`NotAProbability`] for the first p-value that is NaN or outside 0 to 1.
pub fn benjamini_hochberg(p_values: &[f64]) -> Result<Vec<f64>, NotAProbability> {
    let order = ascending(p_values)?;
    let mut q_values = vec![1.0; order.len()];
    let mut least = 1.0_f64;
    for (rank, &test) in order.iter().enumerate().rev() {
        least = least.min(p_values[test] * (order.len() as f64 / (rank + 1) as f64));
        q_values[test] = least;
    }
    Ok(q_values)
}

/// Holm's adjusted p-values, in the order of the input. They bound the chance of any false
/// finding, however the tests depend on each other. O(n log n).
///
/// # Errors
/// As [`benjamini_hochberg`].
pub fn holm(p_values: &[f64]) -> Result<Vec<f64>, NotAProbability> {
    let (mut adjusted, mut most) = (vec![1.0; p_values.len()], 0.0_f64);
    for (rank, test) in ascending(p_values)?.into_iter().enumerate() {
        most = most.max(p_values[test] * (p_values.len() - rank) as f64);
        adjusted[test] = most.min(1.0);
    }
    Ok(adjusted)
}

fn ascending(p_values: &[f64]) -> Result<Vec<usize>, NotAProbability> {
    if let Some(index) = p_values.iter().position(|p| !(0.0..=1.0).contains(p)) {
        return Err(NotAProbability { index, value: p_values[index] });
    }
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_unstable_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    Ok(order)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_a_worked_example() {
        // Ranks 3, 1, 2, 4 of 4; rank 2's 0.06 is lowered to rank 3's 0.16 / 3.
        let q = benjamini_hochberg(&[0.04, 0.005, 0.03, 0.9]).unwrap();
        for (got, want) in q.iter().zip([0.16 / 3.0, 0.02, 0.16 / 3.0, 0.9]) {
            assert!((got - want).abs() < 1e-15, "{got} against {want}");
        }
    }

    #[test]
    fn holm_multiplies_by_the_tests_left_and_never_falls() {
        assert_eq!(holm(&[0.15625, 0.03125, 0.125, 0.9]), Ok(vec![0.375, 0.125, 0.375, 0.9]));
    }

    #[test]
    fn names_the_value_that_is_no_probability() {
        assert_eq!(benjamini_hochberg(&[0.5, f64::NAN]).unwrap_err().index, 1);
        assert_eq!(benjamini_hochberg(&[]), Ok(vec![]));
    }
}
