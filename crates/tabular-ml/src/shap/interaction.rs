use ndarray::{ArrayView3, Axis};

/// How much two features do together beyond what each does alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interaction {
    /// Their places among the [features](super::Explanation::features).
    pub columns: [usize; 2],
    /// The mean size of their interaction, both halves together.
    pub mean_abs: f64,
}

impl Interaction {
    /// The pairs that interact at all, the strongest first, from
    /// [interaction values](super::TreeExplainer::interactions). Linear in the values.
    ///
    /// ```
    /// # use tabular_ml::{ndarray::array, shap::Interaction};
    /// // Each of a pair's two cells holds half of its interaction.
    /// let values = array![[[5.0, 0.5], [0.5, 7.0]], [[5.0, -1.5], [-1.5, 7.0]]];
    /// let [pair] = &Interaction::ranking(values.view())[..] else { panic!() };
    /// assert_eq!((pair.columns, pair.mean_abs), ([0, 1], 2.0));
    /// ```
    pub fn ranking(values: ArrayView3<f64>) -> Vec<Self> {
        let rows = values.len_of(Axis(0)) as f64;
        let means = values.fold_axis(Axis(0), 0.0, |sum, half| sum + 2.0 * half.abs() / rows);
        let pairs = means.indexed_iter().filter(|((a, b), mean)| a < b && **mean > 0.0);
        let mut pairs: Vec<_> =
            pairs.map(|((a, b), &mean_abs)| Self { columns: [a, b], mean_abs }).collect();
        pairs.sort_by(|a, b| b.mean_abs.total_cmp(&a.mean_abs));
        pairs
    }
}
