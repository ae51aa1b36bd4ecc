//! How the labels fall among a column's distinct values.

use crate::Column;
use crate::cases::{positive_share, rows_by_key};
use crate::evaluate::auc;

/// The most ranges into which numbers are cut when they are asked to predict the label.
const RANGES: usize = 16;

/// The rows that share each value, in order of value.
pub(super) struct Levels {
    pub rows: Vec<Vec<usize>>,
    pub missing: Vec<usize>,
}

impl Levels {
    pub fn new(cells: &Column) -> Self {
        let (mut rows, is_missing): (_, &dyn Fn(usize) -> bool) = match cells {
            Column::Numbers(numbers) => {
                let mut order: Vec<usize> = (0..numbers.len()).collect();
                order.sort_by(|&a, &b| (numbers[a] + 0.0).total_cmp(&(numbers[b] + 0.0)));
                let runs = order.chunk_by(|&a, &b| numbers[a] == numbers[b]);
                (runs.map(<[_]>::to_vec).collect(), &|row| numbers[row].is_nan())
            }
            Column::Categories(text) => {
                (rows_by_key(text.codes().len(), |row| text.codes()[row]), &|row| {
                    text.text(row).is_empty()
                })
            }
        };
        let missing = rows.extract_if(.., |rows| is_missing(rows[0])).flatten().collect();
        Self { rows, missing }
    }

    pub fn present(&self) -> usize {
        self.rows.iter().map(Vec::len).sum()
    }

    /// The correlation between the labels of rows that share a value, beyond what they share with
    /// the neighbouring values. It is near 0 for a measurement, however predictive, and high for
    /// something that marks out individuals. It is 0 unless five standard errors from chance.
    pub fn clustering(&self, labels: &[bool]) -> f64 {
        let tally = |rows: &Vec<usize>| {
            (rows.len() as f64, rows.iter().filter(|&&r| labels[r]).count() as f64)
        };
        let tallies: Vec<(f64, f64)> = self.rows.iter().map(tally).collect();
        let (mut sum, mut weights, mut squares) = (0.0, 0.0, 0.0_f64);
        for three in tallies.windows(3).filter(|three| three[1].0 > 1.0) {
            let [(a, hits_a), (n, hits), (b, hits_b)] = [three[0], three[1], three[2]];
            let (below, own, above) = (hits_a / a, hits / n, hits_b / b);
            // An unbiased estimate of (own - below) × (own - above), weighted by its precision.
            let product = own * (hits - 1.0) / (n - 1.0) - own * (below + above) + below * above;
            let weight = 1.0 / (2.0 / (n * (n - 1.0)) + (a + b + n) / (n * a * b));
            (sum, weights) = (sum + weight * product, weights + weight);
            squares += (weight * product).powi(2);
        }
        let share = positive_share(labels);
        let variance = share * (1.0 - share);
        // With a rare label, one lucky pair would pass the first test alone.
        let is_clear = sum > 5.0 * variance * f64::sqrt(weights) && sum > 1.5 * squares.sqrt();
        if is_clear { sum / (weights * variance) } else { 0.0 }
    }

    /// The AUC of predicting each row from the other rows with its value, or range of values, and
    /// for `ordered` values at least that of their order. Being missing counts as a value.
    pub fn predictiveness(&self, labels: &[bool], ordered: bool) -> f64 {
        let (mut places, mut ranks) = (vec![0; labels.len()], vec![0.5; labels.len()]);
        let (mut before, present) = (0, self.present());
        for (level, rows) in self.rows.iter().enumerate() {
            let is_cut = ordered && self.rows.len() > RANGES;
            let place = 1 + if is_cut { before * RANGES / present } else { level };
            let rank = (before as f64 + rows.len() as f64 / 2.0) / present as f64;
            rows.iter().for_each(|&row| (places[row], ranks[row]) = (place, rank));
            before += rows.len();
        }
        // Each of five parts is predicted from the rest; within a class, rows are dealt in turn.
        let mut seen = [0; 2];
        let parts: Vec<usize> = labels
            .iter()
            .map(|&label| {
                seen[usize::from(label)] += 1;
                seen[usize::from(label)] % 5
            })
            .collect();
        let mut tallies = vec![[(0.0, 0.0); 5]; self.rows.len().max(RANGES) + 1];
        for ((&place, &part), &label) in places.iter().zip(&parts).zip(labels) {
            let (rows, hits) = &mut tallies[place][part];
            (*rows, *hits) = (*rows + 1.0, *hits + f64::from(label));
        }
        let prior = positive_share(labels);
        let guess = |(&place, &own): (&usize, &usize)| {
            let others = (0..5).filter(|&part| part != own).map(|part| tallies[place][part]);
            let (rows, hits) =
                others.fold((1.0, prior), |sum, more| (sum.0 + more.0, sum.1 + more.1));
            hits / rows
        };
        let guesses: Vec<f64> = places.iter().zip(&parts).map(guess).collect();
        let by_order = if ordered { auc(labels, &ranks).unwrap_or(0.5) } else { 0.5 };
        auc(labels, &guesses).unwrap_or(0.5).max(by_order).max(1.0 - by_order)
    }
}
