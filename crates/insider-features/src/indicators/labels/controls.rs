//! Controls for the cases, by the rules of the three supervised papers.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::error::require;

/// A row that is a case or may become a control. An unknown value matches only another.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// True for a case; `None` if that is undecided.
    pub label: Option<bool>,
    /// The company or person. One with a case or an undecided row supplies no control.
    pub party: &'a str,
    /// The day, whose year must agree.
    pub date: Date,
    /// The sort of announcement or trade; empty if unknown.
    pub kind: &'a str,
    /// The exchange; empty if unknown.
    pub exchange: &'a str,
    /// The industry; empty if unknown.
    pub industry: &'a str,
    /// The company's size, in any positive unit.
    pub size: Option<f64>,
}

impl<'a> Candidate<'a> {
    /// A row of unknown kind, exchange, industry and size.
    pub fn new(label: Option<bool>, party: &'a str, date: Date) -> Self {
        Self { label, party, date, kind: "", exchange: "", industry: "", size: None }
    }

    /// The log size in millionths, so that it can be ordered.
    fn scale(&self) -> Option<i64> {
        self.size
            .filter(|size| size.is_finite() && *size > 0.0)
            .map(|size| (size.ln() * 1e6) as i64)
    }
}

/// What a control has in common with its case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Matching {
    /// The kind, exchange, industry and year, and the nearest size: the multi-task paper's rule.
    #[default]
    Size,
    /// The industry, and the nearest date within so many days: the NSGA paper's.
    Within(u16),
    /// Nothing, as they are drawn at random: the SHAP paper's.
    Random,
}

/// How to draw controls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ControlParams {
    /// Controls for each case, above 0 and up to 1,000. The NSGA paper has 1, and the
    /// multi-task paper 3.5, which gives half of the cases a fourth.
    pub ratio: f64,
    /// What they are matched on.
    pub matching: Matching,
    /// The factor by which sizes may differ, 1 or more.
    pub size_within: f64,
    /// The seed that breaks ties.
    pub seed: u64,
}

impl Default for ControlParams {
    fn default() -> Self {
        Self { ratio: 1.0, matching: Matching::Size, size_within: 2.0, seed: 0 }
    }
}

tipoff_core::setters!(ControlParams {
    ratio: f64,
    matching: Matching,
    size_within: f64,
    seed: u64
});

impl ControlParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] if the ratio or the size factor is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        let in_range = self.ratio > 0.0 && self.ratio <= 1000.0;
        require(in_range, "controls", "above 0 and at most 1,000", self.ratio)?;
        require(self.size_within >= 1.0, "size_within", "1 or more", self.size_within)
    }

    /// For each row, the position of the case that it is or is a control for, or `None`.
    ///
    /// In rounds, each case takes the nearest unused row that [matches](Matching) it.
    /// A case gets fewer controls where too few fit. O(n log n).
    ///
    /// # Errors
    /// [`Error::Param`] if the ratio or the size factor is out of range.
    pub fn draw(&self, rows: &[Candidate]) -> Result<Vec<Option<usize>>, Error> {
        self.validate()?;
        let stratum = |at: usize| {
            let row = &rows[at];
            match self.matching {
                Matching::Size => {
                    (row.kind, row.exchange, row.industry, row.date.year(), row.scale().is_some())
                }
                Matching::Within(_) => ("", "", row.industry, 0, false),
                Matching::Random => Default::default(),
            }
        };
        // Where a row lies on the line along which the nearest is sought, and how far that may be.
        let place = |at: usize| match self.matching {
            Matching::Size => (rows[at].scale().unwrap_or(0), self.size_within.ln() * 1e6 + 1.0),
            Matching::Within(days) => {
                (rows[at].date.duration_since(Date::ZERO).as_hours() / 24, days.into())
            }
            Matching::Random => (0, 0.0),
        };
        // Lots are drawn in an order that does not depend on that of the rows.
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_key(|&at| {
            (rows[at].party, rows[at].date, stratum(at), rows[at].scale(), rows[at].kind)
        });
        let mut rng = tipoff_core::stream(self.seed, 0);
        let mut lots: Vec<(u64, usize)> = order.into_iter().map(|at| (rng.random(), at)).collect();
        lots.sort_unstable();

        let tainted: BTreeSet<&str> =
            rows.iter().filter(|row| row.label != Some(false)).map(|row| row.party).collect();
        let (mut cases, mut pools) =
            (Vec::new(), BTreeMap::<_, BTreeSet<(i64, u64, usize)>>::new());
        for (lot, at) in lots {
            if rows[at].label == Some(true) {
                cases.push(at);
            } else if !tainted.contains(rows[at].party) {
                pools.entry(stratum(at)).or_default().insert((place(at).0, lot, at));
            }
        }
        let mut groups = vec![None; rows.len()];
        cases.iter().for_each(|&case| groups[case] = Some(case));
        let wanted = (self.ratio * cases.len() as f64).round() as usize;
        for &case in cases.iter().cycle().take(wanted) {
            let (Some(pool), (size, reach)) = (pools.get_mut(&stratum(case)), place(case)) else {
                continue;
            };
            let sides = [pool.range((size, 0, 0)..).next(), pool.range(..(size, 0, 0)).next_back()];
            let nearest =
                sides.into_iter().flatten().copied().min_by_key(|control| control.0.abs_diff(size));
            if let Some(control) = nearest.filter(|c| c.0.abs_diff(size) as f64 <= reach) {
                pool.remove(&control);
                groups[control.2] = Some(case);
            }
        }
        Ok(groups)
    }
}
