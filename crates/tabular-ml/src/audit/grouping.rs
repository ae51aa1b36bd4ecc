//! Joins rows that share a value of any of several columns.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use super::levels::Levels;
use crate::Categories;
use crate::evaluate::FoldParams;

pub(super) struct Grouping {
    sets: UnionFind<u32>,
    is_empty: bool,
}

impl Grouping {
    pub fn new(rows: usize) -> Self {
        Self { sets: UnionFind::new(rows), is_empty: true }
    }

    /// Also keeps together the rows that share one of `levels`, and says whether it could. Folds
    /// must stay possible, and a further column may not chain half of the rows into one group.
    pub fn join(&mut self, levels: &Levels, labels: &[bool]) -> bool {
        let mut sets = self.sets.clone();
        let mut changed = false;
        for rows in &levels.rows {
            rows[1..].iter().for_each(|&row| changed |= sets.union(rows[0] as u32, row as u32));
        }
        let groups = sets.clone().into_labeling();
        let mut sizes = vec![0; groups.len()];
        groups.iter().for_each(|&group| sizes[group as usize] += 1);
        let is_chained =
            changed && !self.is_empty && sizes.iter().any(|size| 2 * size > groups.len());
        let can_join =
            !is_chained && FoldParams::default().split(labels, Some(&groups), None).is_ok();
        if can_join {
            *self = Self { sets, is_empty: false };
        }
        can_join
    }

    pub fn finish(self) -> Option<Vec<u32>> {
        (!self.is_empty).then(|| self.sets.into_labeling())
    }
}

/// Whether folds of `groups` would split the individuals of `column`: over a twentieth of the rows
/// share their value with another group. Fewer are strays, such as a name that changed hands.
/// Blanks are nobody's. O(rows log values).
///
/// ```
/// # use tabular_ml::{Categories, audit::spans_groups};
/// let people = Categories::from_iter(["ann", "ann", "bo", "", ""]);
/// assert!(!spans_groups(&people, &[0, 0, 1, 0, 1]));
/// assert!(spans_groups(&people, &[0, 1, 1, 0, 1]));
/// ```
pub fn spans_groups(column: &Categories, groups: &[u32]) -> bool {
    let mut homes = BTreeMap::new();
    let rows = column.codes().iter().zip(groups);
    let named = rows.filter(|(code, _)| !column.levels()[**code as usize].is_empty());
    let away = named.filter(|&(code, group)| *homes.entry(code).or_insert(group) != group);
    20 * away.count() > groups.len()
}
