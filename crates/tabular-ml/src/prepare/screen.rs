use ndarray::{ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, unwatched};

use crate::cases::{pick, require_present_or_missing};
use crate::check::require;
use crate::trees::bins::Binned;
use crate::{Cases, Error};

/// Settings of the multi-task paper's screening of columns.
///
/// Within each task, columns are taken in order of information gain until they hold `threshold`
/// of all gain. One that is correlated with a better one is then dropped. A column is kept if any
/// task keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ScreenParams {
    /// Above 0 and at most 1. Default 0.7, the paper's choice.
    pub threshold: f64,
    /// The highest absolute Pearson correlation between two columns of a task, from 0 to 1.
    /// The paper gives none; default 0.9.
    pub max_correlation: f64,
    /// Gain is measured over this many bins of equal count, and one for missing values.
    /// From 2 to 255; default 10.
    pub bins: usize,
}

setters!(ScreenParams { threshold: f64, max_correlation: f64, bins: usize });

impl Default for ScreenParams {
    fn default() -> Self {
        Self { threshold: 0.7, max_correlation: 0.9, bins: 10 }
    }
}

/// What screening chose.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Screening {
    /// The columns that some task kept, ascending; all of them if none has any gain.
    pub kept: Vec<usize>,
    /// In order of task.
    pub tasks: Vec<TaskScreening>,
}

/// What screening found in one task.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TaskScreening {
    /// Each column's information gain, in bits.
    pub gains: Vec<f64>,
    /// The columns that it kept, from the highest gain down.
    pub kept: Vec<usize>,
    /// Each column dropped as a duplicate, the better column, and their correlation.
    pub duplicates: Vec<(usize, usize, f64)>,
}

/// One feature in one task's screening.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScreenedFeature {
    /// The task; empty if there are none.
    pub task: String,
    /// The feature.
    pub feature: String,
    /// Its information gain, in bits.
    pub gain: f64,
    /// Whether this task kept it.
    pub kept: bool,
    /// If it was dropped as a duplicate: the better feature, that one's gain, and their
    /// correlation.
    pub duplicate_of: Option<(String, f64, f64)>,
    /// Whether the model has it, as some task kept it.
    pub in_model: bool,
}

impl Screening {
    pub(crate) fn named(
        &self,
        features: &[impl AsRef<str>],
        tasks: &[&str],
    ) -> Vec<ScreenedFeature> {
        let (name, mut rows) = (|column: usize| features[column].as_ref().to_owned(), Vec::new());
        for (at, task) in self.tasks.iter().enumerate() {
            let first = rows.len();
            rows.extend(task.gains.iter().enumerate().map(|(column, &gain)| {
                let duplicate = task.duplicates.iter().find(|pair| pair.0 == column);
                ScreenedFeature {
                    task: tasks.get(at).copied().unwrap_or_default().into(),
                    feature: name(column),
                    gain,
                    kept: task.kept.contains(&column),
                    duplicate_of: duplicate
                        .map(|&(_, better, r)| (name(better), task.gains[better], r)),
                    in_model: self.kept.binary_search(&column).is_ok(),
                }
            }));
            rows[first..].sort_by(|a, b| b.gain.total_cmp(&a.gain));
        }
        rows
    }
}

impl ScreenParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a setting outside the range that its field states.
    pub fn validate(&self) -> Result<(), Error> {
        let Self { threshold, max_correlation: most, bins } = *self;
        require(
            threshold > 0.0 && threshold <= 1.0,
            "threshold",
            "above 0 and at most 1",
            threshold,
        )?;
        require((0.0..=1.0).contains(&most), "max_correlation", "from 0 to 1", most)?;
        require((2..=255).contains(&bins), "bins", "from 2 to 255", bins)
    }

    /// Screens the columns. NaN is a missing value. O(cells × log rows + rows × kept²).
    ///
    /// # Errors
    /// As [`Learner::fit`](crate::Learner::fit).
    pub fn fit(&self, cases: Cases) -> Result<Screening, Error> {
        self.fit_with(cases, unwatched)
    }

    /// [`Self::fit`], reporting finished tasks.
    ///
    /// # Errors
    /// As [`Self::fit`], and [`Error::Cancelled`].
    pub fn fit_with(&self, cases: Cases, watch: impl Watch) -> Result<Screening, Error> {
        self.validate()?;
        cases.validate()?;
        require_present_or_missing(cases.x)?;
        let by_task = cases.rows_by_task();
        let stage = Stage::new("screening columns", by_task.len(), &watch);
        let screen = |rows: &Vec<usize>| {
            let task =
                self.screen(cases.x.select(Axis(0), rows).view(), &pick(cases.labels, rows))?;
            stage.advance(1)?;
            Ok(task)
        };
        let tasks: Vec<TaskScreening> = by_task.iter().map(screen).collect::<Result<_, Error>>()?;
        let no_gain = tasks.iter().all(|task| task.kept.is_empty());
        let is_kept =
            |column: &usize| no_gain || tasks.iter().any(|task| task.kept.contains(column));
        Ok(Screening { kept: (0..cases.x.ncols()).filter(is_kept).collect(), tasks })
    }

    fn screen(&self, x: ArrayView2<f64>, labels: &[bool]) -> Result<TaskScreening, Error> {
        let binned = Binned::new(x, self.bins)?;
        let gains: Vec<f64> =
            (0..x.ncols()).map(|c| information_gain(&binned, c, labels)).collect();
        let mut order: Vec<usize> =
            (0..x.ncols()).filter(|&column| gains[column] > 1e-12).collect();
        order.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
        let mut wanted = self.threshold * gains.iter().sum::<f64>();
        let (mut kept, mut duplicates) = (Vec::new(), Vec::new());
        for column in order {
            if wanted <= 1e-12 {
                break;
            }
            wanted -= gains[column];
            let pair =
                |&better: &usize| (column, better, correlation(x.column(column), x.column(better)));
            match kept.iter().map(pair).find(|pair| pair.2.abs() > self.max_correlation) {
                Some(duplicate) => duplicates.push(duplicate),
                None => kept.push(column),
            }
        }
        Ok(TaskScreening { gains, kept, duplicates })
    }
}

fn information_gain(binned: &Binned, column: usize, labels: &[bool]) -> f64 {
    let (bin_of, mut counts, mut all) = (binned.column(column), [[0.0; 2]; 256], [0.0; 2]);
    for (row, &label) in (0..).zip(labels) {
        counts[usize::from(bin_of(row))][usize::from(label)] += 1.0;
        all[usize::from(label)] += 1.0;
    }
    let bits = |pair: &[f64; 2]| -> f64 {
        pair.iter()
            .filter(|&&count| count > 0.0)
            .map(|n| n * ((pair[0] + pair[1]) / n).log2())
            .sum()
    };
    (bits(&all) - counts.iter().map(bits).sum::<f64>()).max(0.0) / labels.len() as f64
}

/// Over the rows where both are present; 0 if either is constant there.
fn correlation(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    let pairs = || a.iter().zip(b).filter(|(a, b)| !a.is_nan() && !b.is_nan());
    let (count, sum_a, sum_b) =
        pairs().fold((0.0, 0.0, 0.0), |s, (a, b)| (s.0 + 1.0, s.1 + a, s.2 + b));
    let (mut product, mut square_a, mut square_b) = (0.0, 0.0, 0.0_f64);
    for (a, b) in pairs().map(|(a, b)| (a - sum_a / count, b - sum_b / count)) {
        (product, square_a, square_b) = (product + a * b, square_a + a * a, square_b + b * b);
    }
    let correlation = product / (f64::sqrt(square_a) * square_b.sqrt());
    if correlation.is_finite() { correlation.clamp(-1.0, 1.0) } else { 0.0 }
}
