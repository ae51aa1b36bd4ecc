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
        // A sum of mixed cells has no branch and no chain to wait on. Adding zero turns -0 into 0.
        let mix = |sum: u64, (col, value): (u64, &f64)| {
            let mixed = ((value + 0.0).to_bits() ^ col).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            sum.wrapping_add((mixed ^ mixed >> 32).wrapping_mul(2 * col + 1))
        };
        match self.0.as_slice() {
            Some(cells) => (0..).zip(cells).fold(0, mix),
            None => (0..).zip(&self.0).fold(0, mix),
        }
        .hash(state);
    }
}
