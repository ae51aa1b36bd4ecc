//! The forward and backward passes, over all weights in one vector.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use tipoff_core::Stream;

use crate::classifier::{cross_entropy, sigmoid};

/// What a hidden unit does to its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Activation {
    /// max(0, z)
    Relu,
    /// 1 / (1 + exp(-z))
    Sigmoid,
}

impl Activation {
    fn apply(self, z: f64) -> f64 {
        match self {
            Self::Relu => z.max(0.0),
            Self::Sigmoid => sigmoid(z),
        }
    }

    fn slope(self, output: f64) -> f64 {
        match self {
            Self::Relu => f64::from(output > 0.0),
            Self::Sigmoid => output * (1.0 - output),
        }
    }
}

/// Each layer is a matrix with a row for each input and a last row of biases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Layers {
    /// The columns, each hidden layer's units, and the heads.
    pub widths: Vec<usize>,
    pub activation: Activation,
    pub weights: Vec<f64>,
}

/// Rows, with the target and the head of each.
pub(super) struct Batch {
    pub x: Array2<f64>,
    pub targets: Vec<f64>,
    pub heads: Vec<usize>,
}

/// The number of weights between layers of these widths, unless it overflows.
pub(super) fn weight_count(widths: &[usize]) -> Option<usize> {
    let size = |pair: &[usize]| pair[0].checked_add(1)?.checked_mul(pair[1]);
    widths.windows(2).try_fold(0_usize, |sum, pair| sum.checked_add(size(pair)?))
}

impl Layers {
    /// Glorot's uniform start. The heads start alike, at the log-odds `bias`, so a task with few
    /// rows begins where the others do.
    pub fn new(widths: Vec<usize>, activation: Activation, bias: f64, rng: &mut Stream) -> Self {
        let mut weights = Vec::new();
        for (layer, pair) in widths.windows(2).enumerate() {
            let is_head = layer + 2 == widths.len();
            let (distinct, copies) = if is_head { (1, pair[1]) } else { (pair[1], 1) };
            let bound = (6.0 / (pair[0] + distinct) as f64).sqrt();
            for _ in 0..pair[0] * distinct {
                weights.extend(std::iter::repeat_n(rng.random_range(-bound..bound), copies));
            }
            weights.extend(std::iter::repeat_n(if is_head { bias } else { 0.0 }, pair[1]));
        }
        Self { widths, activation, weights }
    }

    fn place(&self, layer: usize) -> (usize, (usize, usize)) {
        let start = weight_count(&self.widths[..=layer]).unwrap_or(0);
        (start, (self.widths[layer] + 1, self.widths[layer + 1]))
    }

    fn layer(&self, layer: usize) -> (ArrayView2<'_, f64>, ArrayView1<'_, f64>) {
        let (start, shape) = self.place(layer);
        let all = ArrayView2::from_shape(shape, &self.weights[start..]).expect("counted when made");
        (all.slice_move(s![..-1, ..]), all.slice_move(s![-1, ..]))
    }

    fn output(&self, layer: usize, input: ArrayView2<f64>) -> Array2<f64> {
        let (matrix, biases) = self.layer(layer);
        let sums = input.dot(&matrix) + biases;
        let is_head = layer + 2 == self.widths.len();
        if is_head { sums } else { sums.mapv_into(|z| self.activation.apply(z)) }
    }

    /// Each row's log-odds by every head.
    pub fn log_odds(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let next = |input: Array2<f64>, layer| self.output(layer, input.view());
        (1..self.widths.len() - 1).fold(self.output(0, x), next)
    }

    /// The mean cross-entropy, without dropout.
    pub fn loss(&self, batch: &Batch) -> f64 {
        let outputs = self.log_odds(batch.x.view());
        let term = |row: usize| cross_entropy(outputs[[row, batch.heads[row]]], batch.targets[row]);
        (0..batch.heads.len()).map(term).sum::<f64>() / batch.heads.len() as f64
    }

    /// Writes the gradient of the mean cross-entropy when the outputs of the first hidden layer
    /// are multiplied by `kept`.
    pub fn gradient(&self, batch: &Batch, kept: &Array2<f64>, gradient: &mut [f64]) {
        let depth = self.widths.len() - 1;
        let first = self.output(0, batch.x.view());
        let mut outputs = vec![&first * kept];
        for layer in 1..depth {
            outputs.push(self.output(layer, outputs[layer - 1].view()));
        }
        let mut errors = Array2::zeros(outputs[depth - 1].dim());
        for (row, (&head, target)) in batch.heads.iter().zip(&batch.targets).enumerate() {
            let probability = sigmoid(outputs[depth - 1][[row, head]]);
            errors[[row, head]] = (probability - target) / batch.heads.len() as f64;
        }
        for layer in (0..depth).rev() {
            let input = layer.checked_sub(1).map_or(&batch.x, |below| &outputs[below]);
            let (start, shape) = self.place(layer);
            let mut slopes =
                ArrayViewMut2::from_shape(shape, &mut gradient[start..]).expect("one a weight");
            general_mat_mul(1.0, &input.t(), &errors, 0.0, &mut slopes.slice_mut(s![..-1, ..]));
            slopes.slice_mut(s![-1, ..]).assign(&errors.sum_axis(Axis(0)));
            if layer > 0 {
                errors = errors.dot(&self.layer(layer).0.t());
                if layer == 1 {
                    errors *= kept;
                }
                let below = if layer == 1 { &first } else { input };
                errors
                    .zip_mut_with(below, |error, &output| *error *= self.activation.slope(output));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gradients_match_finite_differences() {
        let mut rng = tipoff_core::stream(3, 0);
        for activation in [Activation::Relu, Activation::Sigmoid] {
            for widths in [vec![3, 4, 1], vec![3, 5, 4, 3], vec![2, 4, 3, 3, 2]] {
                let heads = widths[widths.len() - 1];
                let batch = Batch {
                    x: Array2::from_shape_fn((9, widths[0]), |_| rng.random_range(-2.0..2.0)),
                    targets: (0..9).map(|row| f64::from(row % 2)).collect(),
                    heads: (0..9).map(|row| row % heads).collect(),
                };
                let kept = Array2::from_shape_fn((9, widths[1]), |_| {
                    [0.0, 1.5, 1.5][rng.random_range(0..3)]
                });
                let mut layers = Layers::new(widths, activation, 0.0, &mut rng);
                layers.weights.fill_with(|| rng.random_range(-1.0..1.0));
                let mut gradient = vec![0.0; layers.weights.len()];
                layers.gradient(&batch, &kept, &mut gradient);

                let loss = |at: usize, nudge: f64| {
                    let mut layers = layers.clone();
                    layers.weights[at] += nudge;
                    let x = layers.output(0, batch.x.view()) * &kept;
                    layers.weights.drain(..layers.place(1).0);
                    layers.widths.remove(0);
                    layers.loss(&Batch {
                        x,
                        targets: batch.targets.clone(),
                        heads: batch.heads.clone(),
                    })
                };
                for (at, slope) in gradient.iter().enumerate() {
                    let measured = (loss(at, 1e-6) - loss(at, -1e-6)) / 2e-6;
                    assert!((slope - measured).abs() < 1e-8, "weight {at}: {slope}, {measured}");
                }
            }
        }
    }
}
