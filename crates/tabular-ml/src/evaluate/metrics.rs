use serde::{Deserialize, Serialize};

use crate::Error;
use crate::cases::{count_positive, require_both_classes};
use crate::check::{require, require_size};

/// A measure of predictions. Positive is the class being looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// The chance that a positive outranks a negative, with ties counted half.
    Auc,
    /// The mean precision at the positives, with ties taken together as in scikit-learn.
    AveragePrecision,
    /// The share of positives among the k highest rows; rows that tie at the edge count in part.
    PrecisionAtK,
    /// The share of rows called rightly: the NSGA paper's OIA.
    Accuracy,
    /// The mean of recall and specificity.
    BalancedAccuracy,
    /// The share of positives that are flagged: the true positive rate.
    Recall,
    /// The share of negatives that are not flagged: the true negative rate.
    Specificity,
    /// The share of flagged rows that are positive.
    Precision,
    /// The harmonic mean of precision and recall.
    F1,
    /// 1 - specificity.
    FalsePositiveRate,
    /// 1 - recall.
    FalseNegativeRate,
    /// The mean cross-entropy, with probabilities kept 1e-15 from 0 and 1.
    LogLoss,
    /// The mean squared error of the probabilities.
    Brier,
}

pub(super) const METRICS: usize = 13;

impl Metric {
    /// Every metric.
    pub const ALL: [Self; METRICS] = [
        Self::Auc,
        Self::AveragePrecision,
        Self::PrecisionAtK,
        Self::Accuracy,
        Self::BalancedAccuracy,
        Self::Recall,
        Self::Specificity,
        Self::Precision,
        Self::F1,
        Self::FalsePositiveRate,
        Self::FalseNegativeRate,
        Self::LogLoss,
        Self::Brier,
    ];

    /// Its name as a column, such as `average_precision`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auc => "auc",
            Self::AveragePrecision => "average_precision",
            Self::PrecisionAtK => "precision_at_k",
            Self::Accuracy => "accuracy",
            Self::BalancedAccuracy => "balanced_accuracy",
            Self::Recall => "recall",
            Self::Specificity => "specificity",
            Self::Precision => "precision",
            Self::F1 => "f1",
            Self::FalsePositiveRate => "false_positive_rate",
            Self::FalseNegativeRate => "false_negative_rate",
            Self::LogLoss => "log_loss",
            Self::Brier => "brier",
        }
    }

    /// Whether a lower value is the better one.
    pub fn is_loss(self) -> bool {
        use Metric::{Brier, FalseNegativeRate, FalsePositiveRate, LogLoss};
        matches!(self, FalsePositiveRate | FalseNegativeRate | LogLoss | Brier)
    }
}

/// One row's prediction beside its label.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The row.
    pub row: usize,
    /// The repeat that scored it.
    pub repeat: usize,
    /// The [index](super::Fold::index) of the fold that scored it.
    pub fold: usize,
    /// The truth.
    pub label: bool,
    /// The model's probability that it is positive.
    pub probability: f64,
    /// Whether that is above the threshold.
    pub flagged: bool,
}

impl Score {
    /// Scores for predictions made elsewhere, flagged above `threshold`.
    ///
    /// # Errors
    /// [`Error::Shape`] if the lengths differ, and [`Error::Param`] for a probability or threshold
    /// outside 0 to 1.
    pub fn all(labels: &[bool], probabilities: &[f64], threshold: f64) -> Result<Vec<Self>, Error> {
        require_size("probabilities", labels.len(), probabilities.len())?;
        require((0.0..=1.0).contains(&threshold), "threshold", "from 0 to 1", threshold)?;
        let score = |(row, (&label, &probability)): (usize, (&bool, &f64))| {
            let (holds, got) =
                ((0.0..=1.0).contains(&probability), format_args!("{probability} in row {row}"));
            require(holds, "probabilities", "from 0 to 1", got)?;
            Ok(Self {
                row,
                repeat: 0,
                fold: 0,
                label,
                probability,
                flagged: probability > threshold,
            })
        };
        labels.iter().zip(probabilities).enumerate().map(score).collect()
    }
}

/// A point of the ROC and precision-recall curves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// Rows with this probability or more are taken as positive.
    pub threshold: f64,
    /// The share of positives taken.
    pub recall: f64,
    /// The share of negatives taken.
    pub false_positive_rate: f64,
    /// The share of positives among the rows taken.
    pub precision: f64,
}

/// One point for each distinct probability, from the highest down. O(n log n).
///
/// # Errors
/// [`Error::TooFew`] without scores, and [`Error::OneClass`].
pub fn curve(scores: &[Score]) -> Result<Vec<CurvePoint>, Error> {
    let labels: Vec<bool> = scores.iter().map(|score| score.label).collect();
    require_both_classes(&labels)?;
    let positives = count_positive(&labels) as f64;
    let (mut taken, mut hits) = (0.0, 0.0);
    let point = |tie: &[(Score, f64)]| {
        taken += tie.len() as f64;
        hits += tie.iter().filter(|(score, _)| score.label).count() as f64;
        CurvePoint {
            threshold: tie[0].0.probability,
            recall: hits / positives,
            false_positive_rate: (taken - hits) / (labels.len() as f64 - positives),
            precision: hits / taken,
        }
    };
    Ok(Ranking::new(scores).ties().map(point).collect())
}

/// Scores from the highest down, each with its cross-entropy.
pub(crate) struct Ranking(Vec<(Score, f64)>);

impl Ranking {
    pub fn new<'a>(scores: impl IntoIterator<Item = &'a Score>) -> Self {
        let with_loss = |&score: &Score| {
            let likelihood = if score.label { score.probability } else { 1.0 - score.probability };
            (score, -likelihood.max(1e-15).ln())
        };
        let mut scores: Vec<_> = scores.into_iter().map(with_loss).collect();
        scores.sort_by(|a, b| b.0.probability.total_cmp(&a.0.probability));
        Self(scores)
    }

    fn ties(&self) -> impl Iterator<Item = &[(Score, f64)]> {
        self.0.chunk_by(|a, b| a.0.probability == b.0.probability)
    }

    /// One metric, with k the number of positives. NaN where it is undefined.
    pub fn value(&self, metric: Metric) -> f64 {
        let positives = self.0.iter().filter(|(score, _)| score.label).count();
        self.measure(positives, |_| 1.0)[metric as usize]
    }

    /// [`Metric::ALL`], with each row counted `weight` times. NaN where one is undefined.
    pub fn measure(&self, k: usize, weight: impl Fn(usize) -> f64) -> [f64; METRICS] {
        let [mut positives, mut negatives, mut caught, mut accused] = [0.0; 4];
        let [mut wins, mut precisions, mut top, mut top_hits, mut loss, mut squares] = [0.0; 6];
        for tie in self.ties() {
            let (mut hits, mut misses) = (0.0, 0.0);
            for &(Score { row, label, probability, flagged, .. }, own_loss) in tie {
                let (weight, target) = (weight(row), f64::from(label));
                hits += weight * target;
                misses += weight * (1.0 - target);
                caught += weight * f64::from(flagged & label);
                accused += weight * f64::from(flagged & !label);
                loss += weight * own_loss;
                squares += weight * (probability - target).powi(2);
            }
            if hits + misses > 0.0 {
                wins += misses * (positives + hits / 2.0);
                (positives, negatives) = (positives + hits, negatives + misses);
                precisions += hits * positives / (positives + negatives);
                let room = (k as f64 - top).min(hits + misses);
                (top, top_hits) = (top + room, top_hits + room * hits / (hits + misses));
            }
        }
        let (rows, recall, false_alarms) =
            (positives + negatives, caught / positives, accused / negatives);
        Metric::ALL.map(|metric| match metric {
            Metric::Auc => wins / (positives * negatives),
            Metric::AveragePrecision => precisions / positives,
            Metric::PrecisionAtK => top_hits / top,
            Metric::Accuracy => (caught + negatives - accused) / rows,
            Metric::BalancedAccuracy => recall.midpoint(1.0 - false_alarms),
            Metric::Recall => recall,
            Metric::Specificity => 1.0 - false_alarms,
            Metric::Precision => caught / (caught + accused),
            Metric::F1 => 2.0 * caught / (caught + accused + positives),
            Metric::FalsePositiveRate => false_alarms,
            Metric::FalseNegativeRate => 1.0 - recall,
            Metric::LogLoss => loss / rows,
            Metric::Brier => squares / rows,
        })
    }
}

/// The area under the ROC curve of any finite `values`. O(n log n).
///
/// ```
/// let auc = tabular_ml::evaluate::auc(&[false, true, false, true], &[1.0, 2.0, 2.0, 9.0])?;
/// assert_eq!(auc, 0.875);
/// # Ok::<(), tabular_ml::Error>(())
/// ```
///
/// # Errors
/// [`Error::Shape`] if the lengths differ, [`Error::TooFew`] without rows, [`Error::OneClass`],
/// and [`Error::Value`] for a value that is not finite.
pub fn auc(labels: &[bool], values: &[f64]) -> Result<f64, Error> {
    require_size("values", labels.len(), values.len())?;
    require_both_classes(labels)?;
    let column = ndarray::ArrayView1::from(values).insert_axis(ndarray::Axis(1));
    crate::check::require_cells(column, "finite", f64::is_finite)?;
    let score = |(&label, &probability)| Score {
        row: 0,
        repeat: 0,
        fold: 0,
        label,
        probability,
        flagged: false,
    };
    let scores: Vec<Score> = labels.iter().zip(values).map(score).collect();
    Ok(Ranking::new(&scores).value(Metric::Auc))
}
