//! Who is guilty, and how a screen's flags compare.

use std::collections::BTreeSet;

use insider_features::{CompanyId, Evidence, InvestorId, Market};
use serde::Serialize;
use tipoff_core::Table;

/// Somebody who traded on a leak.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Guilt {
    /// Who.
    pub investor: String,
    /// In which company; `None` for a serial tippee, who did so once in each of many.
    pub company: Option<String>,
}

impl Guilt {
    /// `truth` as a table of `investor` and `company`.
    pub fn table(truth: &[Self]) -> Table<'_> {
        Table::over(truth)
            .column("investor", |guilt| guilt.investor.as_str())
            .column("company", |guilt| guilt.company.as_deref())
            .finish()
    }
}

/// Names given against names that should have been. Tallies add up over markets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// The guilty.
    pub guilty: usize,
    /// Those of them who were named.
    pub found: usize,
    /// The innocent who were named.
    pub wrong: usize,
}

impl Tally {
    /// Compares the pairs `named` with the guilty pairs of `truth`.
    pub fn of_pairs(
        market: &Market,
        truth: &[Guilt],
        named: impl IntoIterator<Item = (InvestorId, CompanyId)>,
    ) -> Self {
        let guilty =
            truth.iter().filter_map(|g| Some((g.investor.as_str(), g.company.as_deref()?)));
        let named =
            named.into_iter().map(|(i, c)| (market.investor_name(i), market.company_name(c)));
        Self::new(&guilty.collect(), &named.collect())
    }

    fn new<T: Ord>(guilty: &BTreeSet<T>, named: &BTreeSet<T>) -> Self {
        let found = guilty.intersection(named).count();
        Self { guilty: guilty.len(), found, wrong: named.len() - found }
    }

    /// The share of those named who are guilty; `None` if nobody was named.
    pub fn precision(&self) -> Option<f64> {
        let named = self.found + self.wrong;
        (named > 0).then(|| self.found as f64 / named as f64)
    }

    /// The share of the guilty who were named; `None` if nobody is guilty.
    pub fn recall(&self) -> Option<f64> {
        (self.guilty > 0).then(|| self.found as f64 / self.guilty as f64)
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.guilty += other.guilty;
        self.found += other.found;
        self.wrong += other.wrong;
    }
}

/// How the flags of a screen compare with the truth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// Flagged pairs against guilty pairs.
    pub pairs: Tally,
    /// Flagged investors against everybody guilty, serial tippees included.
    pub investors: Tally,
    /// The serial tippees alone; nobody counts as wrong here.
    pub serial_tippees: Tally,
}

impl Accuracy {
    /// Compares the `evidence` found in `market` with the `truth`.
    pub fn new(market: &Market, truth: &[Guilt], evidence: &Evidence) -> Self {
        let pairs = evidence.pairs.iter().filter(|pair| pair.verdict.flagged());
        let flagged = evidence.investors.iter().filter(|investor| investor.verdict.flagged());
        let flagged = flagged.map(|flagged| market.investor_name(flagged.investor)).collect();
        let guilty = |wanted: fn(&&Guilt) -> bool| {
            truth.iter().filter(wanted).map(|guilt| guilt.investor.as_str()).collect()
        };
        let serial = Tally::new(&guilty(|guilt| guilt.company.is_none()), &flagged);
        Self {
            pairs: Tally::of_pairs(market, truth, pairs.map(|pair| (pair.investor, pair.company))),
            investors: Tally::new(&guilty(|_| true), &flagged),
            serial_tippees: Tally { wrong: 0, ..serial },
        }
    }

    /// Whether anybody innocent is flagged.
    pub fn accuses(&self) -> bool {
        self.pairs.wrong + self.investors.wrong > 0
    }
}

impl std::ops::AddAssign for Accuracy {
    fn add_assign(&mut self, other: Self) {
        self.pairs += other.pairs;
        self.investors += other.investors;
        self.serial_tippees += other.serial_tippees;
    }
}
