use rand::RngExt;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stream, setters, stream};

use crate::Error;
use crate::cases::{require_both_classes, rows_where};
use crate::check::{require, require_at_least, require_size};

/// Settings of cross-validation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FoldParams {
    /// From 2 to 100; default 5. There are fewer if a class has fewer groups.
    pub folds: usize,
    /// Times that the rows are dealt afresh, from 1, the default, to 1,000.
    pub repeats: usize,
    /// Default 0.
    pub seed: u64,
}

setters!(FoldParams { folds: usize, repeats: usize, seed: u64 });

impl Default for FoldParams {
    fn default() -> Self {
        Self { folds: 5, repeats: 1, seed: 0 }
    }
}

/// Rows to learn from, which hold both classes, and other rows to score.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fold {
    /// Its repeat, from 0. Within a repeat no row is scored twice.
    pub repeat: usize,
    /// Its number in the repeat, or with times that of its period.
    pub index: usize,
    /// Ascending.
    pub train: Vec<usize>,
    /// Ascending.
    pub test: Vec<usize>,
}

impl FoldParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a setting outside the range that its field states.
    pub fn validate(&self) -> Result<(), Error> {
        let Self { folds, repeats, .. } = *self;
        require((2..=100).contains(&folds), "folds", "from 2 to 100", folds)?;
        require((1..=1000).contains(&repeats), "repeats", "from 1 to 1,000", repeats)
    }

    /// Deals the rows into folds with about equal numbers of each class. No group is ever on
    /// both sides of a fold. O(repeats × folds × rows), and with both times and groups that
    /// times `folds`.
    ///
    /// With `times`, the rows are cut into `folds + 1` periods, and each but the first is scored
    /// from strictly earlier rows. If groups recur, a period is scored in parts, each without its
    /// own groups' past. A period whose past lacks a class is not scored.
    ///
    /// ```
    /// # use tabular_ml::evaluate::FoldParams;
    /// let labels = [true, false, true, false, true, false];
    /// let times = [1.0, 1.0, 2.0, 2.0, 3.0, 3.0];
    /// let folds = FoldParams::default().folds(2).split(&labels, None, Some(&times))?;
    /// assert_eq!((&folds[1].train[..], &folds[1].test[..]), (&[0, 1, 2, 3][..], &[4, 5][..]));
    /// # Ok::<(), tabular_ml::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Param`] for a setting out of range or a time that is not finite, [`Error::Shape`]
    /// if the lengths differ, [`Error::OneClass`], and [`Error::TooFew`] if a class lies in one
    /// group, or no period can be scored.
    pub fn split(
        &self,
        labels: &[bool],
        groups: Option<&[u32]>,
        times: Option<&[f64]>,
    ) -> Result<Vec<Fold>, Error> {
        let (folds, repeats, rows) = (self.folds, self.repeats, labels.len());
        self.validate()?;
        require_size("groups", rows, groups.map_or(rows, <[_]>::len))?;
        require_size("times", rows, times.map_or(rows, <[_]>::len))?;
        require_both_classes(labels)?;
        let group = |&row: &usize| groups.map_or(row, |groups| groups[row] as usize);
        let mut order: Vec<usize> = (0..rows).collect();
        order.sort_by_key(group);
        let members: Vec<_> = order.chunk_by(|a, b| group(a) == group(b)).collect();
        let mut parts = folds;
        for (class, what) in [
            (true, ["positive rows", "groups with a positive row"]),
            (false, ["negative rows", "groups with a negative row"]),
        ] {
            let holders = members.iter().filter(|rows| rows.iter().any(|&r| labels[r] == class));
            parts = parts.min(holders.count());
            require_at_least(what[usize::from(groups.is_some())], 2, parts)?;
        }
        let periods = times.map(|times| periods(times, folds + 1)).transpose()?;

        let mut all = Vec::new();
        for repeat in 0..repeats {
            let part = deal(&members, labels, parts, &mut stream(self.seed, repeat as u64));
            let mut add = |index, train: &dyn Fn(usize) -> bool, test: &dyn Fn(usize) -> bool| {
                let [mut train, mut test] = [train, test].map(|side| rows_where(0..rows, side));
                train.shrink_to_fit();
                test.shrink_to_fit();
                if !test.is_empty() && train.iter().any(|&row| labels[row] != labels[train[0]]) {
                    all.push(Fold { repeat, index, train, test });
                }
            };
            let Some(period) = &periods else {
                (0..parts).for_each(|p| add(p, &|row| part[row] != p, &|row| part[row] == p));
                continue;
            };
            for now in 1..=folds {
                let recurs = |rows: &&[usize]| {
                    rows.iter().any(|&r| period[r] == now) && rows.iter().any(|&r| period[r] < now)
                };
                if !members.iter().any(recurs) {
                    add(now - 1, &|row| period[row] < now, &|row| period[row] == now);
                    continue;
                }
                for p in 0..parts {
                    let train = |row: usize| period[row] < now && part[row] != p;
                    add(now - 1, &train, &|row| period[row] == now && part[row] == p);
                }
            }
        }
        require_at_least("folds with both classes to learn from", 1, all.len())?;
        Ok(all)
    }
}

/// Each row's part. Large groups go first, each to where its classes are scarcest.
fn deal(members: &[&[usize]], labels: &[bool], parts: usize, rng: &mut Stream) -> Vec<usize> {
    let positives = crate::cases::count_positive(labels);
    let row_shares = [labels.len() - positives, positives].map(|count| 1.0 / count as f64);
    let shares = |rows: &[usize]| {
        let mut shares = [0.0; 2];
        rows.iter().map(|&r| usize::from(labels[r])).for_each(|c| shares[c] += row_shares[c]);
        shares
    };
    // Blurring the sizes makes repeats differ. Their bits sort as they do, and more quickly.
    let key = |(group, rows): (usize, &&[usize])| {
        let size: f64 = shares(rows).iter().sum::<f64>() * rng.random_range(0.5..1.0);
        (!size.to_bits(), group)
    };
    let mut queue: Vec<_> = members.iter().enumerate().map(key).collect();
    queue.sort_by_key(|own| own.0);
    let (mut held, mut part) = (vec![[0.0; 2]; parts], vec![0; labels.len()]);
    for (_, group) in queue {
        let (rows, shares) = (members[group], shares(members[group]));
        let crowding = |p: usize| held[p][0] * shares[0] + held[p][1] * shares[1];
        let best = (0..parts).min_by(|&a, &b| crowding(a).total_cmp(&crowding(b))).unwrap_or(0);
        held[best] = [held[best][0] + shares[0], held[best][1] + shares[1]];
        rows.iter().for_each(|&row| part[row] = best);
    }
    part
}

/// Each row's period, of about `count` with equal rows. Equal times share one.
fn periods(times: &[f64], count: usize) -> Result<Vec<usize>, Error> {
    if let Some(row) = times.iter().position(|time| !time.is_finite()) {
        require(false, "times", "finite", format_args!("{} in row {row}", times[row]))?;
    }
    let mut sorted = times.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let earlier = |time: &f64| sorted.partition_point(|other| other < time);
    Ok(times.iter().map(|time| earlier(time) * count / times.len()).collect())
}

/// One of about `parts` folds, for a learner that watches held-out rows.
pub(crate) fn hold_out(
    labels: &[bool],
    groups: Option<&[u32]>,
    parts: usize,
    seed: u64,
) -> Result<Fold, Error> {
    let folds = FoldParams::default().folds(parts).seed(seed).split(labels, groups, None)?;
    // The first fold is dealt the largest group.
    Ok(folds.into_iter().next_back().expect("a split has a fold"))
}
