use std::hash::{Hash, Hasher};

use ndarray::{ArrayView1, ArrayView2};

/// The rows of an array with repeats folded together, in order of first appearance.
pub(super) struct Distinct {
    /// For each row, which distinct point it is.
    pub labels: Vec<usize>,
    /// For each distinct point, its first row.
    pub first_rows: Vec<usize>,
    /// For each distinct point, its number of rows.
    pub weights: Vec<f64>,
}

impl Distinct {
    /// `x` must hold no NaN.
    pub fn rows_of(x: ArrayView2<f64>) -> Self {
        let mut seen = foldhash::HashMap::default();
        seen.reserve(x.nrows());
        let mut distinct = Self { labels: Vec::new(), first_rows: Vec::new(), weights: Vec::new() };
        for (index, row) in x.rows().into_iter().enumerate() {
            let label = *seen.entry(Row(row)).or_insert_with(|| {
                distinct.first_rows.push(index);
                distinct.weights.push(0.0);
                distinct.weights.len() - 1
            });
            distinct.weights[label] += 1.0;
            distinct.labels.push(label);
        }
        distinct
    }
}

#[derive(PartialEq)]
struct Row<'a>(ArrayView1<'a, f64>);

impl Eq for Row<'_> {}

impl Hash for Row<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Skipping zeros is quick on sparse rows, and makes -0 hash as 0.
        let filled = self.0.iter().enumerate().filter(|(_, value)| **value != 0.0);
        filled.for_each(|(col, value)| (col, value.to_bits()).hash(state));
    }
}
