use ndarray::ArrayView2;

use crate::check::{require_at_least, require_cells, require_size};
use crate::{Error, MAX_MAGNITUDE};

/// Labelled rows to learn from. `true` is the positive class: the one being looked for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Cases<'a> {
    /// One case a row. NaN is a missing value, which only tree models take.
    pub x: ArrayView2<'a, f64>,
    /// Each row's class.
    pub labels: &'a [bool],
    /// Each row's task, for the multi-task network. Other learners pool the tasks.
    pub tasks: Option<&'a [u32]>,
    /// Each row's group. A learner that holds rows back keeps a group on one side.
    pub groups: Option<&'a [u32]>,
}

impl<'a> Cases<'a> {
    /// Cases of one task, with every row its own group.
    pub fn new(x: ArrayView2<'a, f64>, labels: &'a [bool]) -> Self {
        Self { x, labels, tasks: None, groups: None }
    }

    /// Gives each row a task.
    #[must_use]
    pub fn tasks(self, tasks: &'a [u32]) -> Self {
        Self { tasks: Some(tasks), ..self }
    }

    /// Gives each row a group.
    #[must_use]
    pub fn groups(self, groups: &'a [u32]) -> Self {
        Self { groups: Some(groups), ..self }
    }

    /// Checks all but the cells, whose rules depend on the learner.
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let rows = self.x.nrows();
        require_size("labels", rows, self.labels.len())?;
        require_tasks(self.tasks, rows)?;
        require_size("groups", rows, self.groups.map_or(rows, <[_]>::len))?;
        require_at_least("rows", 2, rows)?;
        require_at_least("columns", 1, self.x.ncols())?;
        require_both_classes(self.labels)
    }

    /// The labels as 0 and 1.
    pub(crate) fn targets(&self) -> Vec<f64> {
        self.labels.iter().map(|&label| label.into()).collect()
    }

    /// The rows of each task, in order of task.
    pub(crate) fn rows_by_task(&self) -> Vec<Vec<usize>> {
        rows_by_key(self.labels.len(), |row| self.tasks.map_or(0, |tasks| tasks[row]))
    }
}

pub(crate) fn require_tasks(tasks: Option<&[u32]>, rows: usize) -> Result<(), Error> {
    require_size("tasks", rows, tasks.map_or(rows, <[_]>::len))
}

pub(crate) fn require_both_classes(labels: &[bool]) -> Result<(), Error> {
    require_at_least("rows", 1, labels.len())?;
    match labels.contains(&!labels[0]) {
        true => Ok(()),
        false => Err(Error::OneClass { rows: labels.len(), positive: labels[0] }),
    }
}

pub(crate) fn require_present_or_missing(x: ArrayView2<f64>) -> Result<(), Error> {
    let need = "missing (NaN) or a number between -1e100 and 1e100";
    require_cells(x, need, |value| value.is_nan() | (value.abs() <= MAX_MAGNITUDE))
}

pub(crate) fn count_positive(labels: &[bool]) -> usize {
    labels.iter().filter(|&&label| label).count()
}

pub(crate) fn positive_share(labels: &[bool]) -> f64 {
    count_positive(labels) as f64 / labels.len() as f64
}

pub(crate) fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

/// The rows that pass `keep`. There is no branch on it, which is quicker where it holds at random.
pub(crate) fn rows_where(
    rows: impl ExactSizeIterator<Item = usize>,
    mut keep: impl FnMut(usize) -> bool,
) -> Vec<usize> {
    let (mut kept, mut count) = (vec![0; rows.len()], 0);
    for row in rows {
        kept[count] = row;
        count += usize::from(keep(row));
    }
    kept.truncate(count);
    kept
}

/// The rows that share each key, in order of key and then of row.
pub(crate) fn rows_by_key<K: Ord>(rows: usize, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..rows).collect();
    order.sort_by_key(|&row| key(row));
    order.chunk_by(|&a, &b| key(a) == key(b)).map(<[_]>::to_vec).collect()
}
