use rand::seq::SliceRandom;

use crate::cases::{pick, require_both_classes, rows_by_key};
use crate::check::{require_at_least, require_size};
use crate::{Categories, Error, Frame};

/// Labelled rows with named columns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dataset {
    /// The features: every column is one.
    pub frame: Frame,
    /// Each row's class; `true` is the one being looked for.
    pub labels: Vec<bool>,
    /// Rows of one group are never on both sides of a fold.
    pub groups: Option<Vec<u32>>,
    /// Each row's task, and the name of the column that will hold it in a prediction.
    pub task: Option<(String, Categories)>,
    /// With times, an evaluation scores each row from earlier ones.
    pub times: Option<Vec<f64>>,
}

tipoff_core::setters!(Dataset {
    groups: Option<Vec<u32>>,
    task: Option<(String, Categories)>,
    times: Option<Vec<f64>>,
});

impl Dataset {
    /// Rows of one task, each its own group, without times.
    pub fn new(frame: Frame, labels: Vec<bool>) -> Self {
        Self { frame, labels, groups: None, task: None, times: None }
    }

    /// Deals the labels out at random. An honest evaluation then gives an AUC near 0.5.
    #[must_use]
    pub fn shuffled(mut self, seed: u64) -> Self {
        self.labels.shuffle(&mut tipoff_core::stream(seed, u64::MAX));
        self
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let rows = self.frame.rows();
        require_at_least("feature columns", 1, self.frame.columns().len())?;
        require_size("labels", rows, self.labels.len())?;
        require_size("groups", rows, self.groups.as_ref().map_or(rows, Vec::len))?;
        require_size("times", rows, self.times.as_ref().map_or(rows, Vec::len))?;
        require_size("tasks", rows, self.task_codes().map_or(rows, <[_]>::len))?;
        require_both_classes(&self.labels)
    }

    pub(crate) fn task_codes(&self) -> Option<&[u32]> {
        self.task.as_ref().map(|(_, task)| task.codes())
    }

    /// The name and rows of each task that has any.
    pub(crate) fn rows_by_task(&self) -> Vec<(&str, Vec<usize>)> {
        let Some((_, task)) = &self.task else { return Vec::new() };
        let by_task = rows_by_key(self.labels.len(), |row| task.codes()[row]);
        by_task.into_iter().map(|rows| (task.text(rows[0]), rows)).collect()
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self {
            frame: self.frame.select(rows),
            labels: pick(&self.labels, rows),
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
            task: self.task.as_ref().map(|(name, task)| (name.clone(), task.select(rows))),
            times: self.times.as_ref().map(|times| pick(times, rows)),
        }
    }
}
