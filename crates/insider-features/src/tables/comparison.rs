use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::stats::ratio;
use crate::{Activity, CompanyId, InvestorId, PairSummary};

/// A pair, as [`Comparison`] needs it.
#[derive(Clone, Copy, Debug)]
pub struct ComparedPair<'a> {
    /// Its trading.
    pub summary: &'a PairSummary,
    /// Whether it is among the suspects.
    pub selected: bool,
    /// Steps from the investor to the company's insiders, if there is a path.
    pub insider_distance: Option<u32>,
}

/// Selected pairs against the others in the more liquid companies: one double
/// column of the paper's Table 2.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// Companies with fewer trades than this are left out.
    pub least_trades: usize,
    /// Companies compared.
    pub companies: usize,
    /// Investors in them.
    pub investors: usize,
    /// The selected pairs.
    pub selected: GroupProfile,
    /// The other pairs.
    pub others: GroupProfile,
}

/// How one group of pairs traded. Shares of trading leave out event days.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupProfile {
    /// Investors with a selected pair or, for the others, with none.
    pub investors: usize,
    /// Pairs.
    pub pairs: usize,
    /// The share of pairs with a path to the company's insiders.
    pub connected: Option<f64>,
    /// The share with a path of at most four steps.
    pub connected_within_4: Option<f64>,
    /// The share of money traded before news.
    pub volume_before: Option<f64>,
    /// The share of profitable trades made before news.
    pub profitable_before: Option<f64>,
    /// The share of unprofitable trades made before news.
    pub unprofitable_before: Option<f64>,
    /// Profit before news, for each investor with a pair in the group.
    pub profit_before: Option<f64>,
    /// Profit on ordinary days, likewise.
    pub profit_ordinary: Option<f64>,
    /// The first less the second.
    pub profit_difference: Option<f64>,
}

impl Comparison {
    /// The paper's liquidity thresholds, in trades a company.
    pub const PAPER_THRESHOLDS: [usize; 4] = [0, 5000, 6000, 7000];

    /// Compares the pairs of companies with at least `least_trades` trades. O(n log n).
    pub fn new(pairs: &[ComparedPair], least_trades: usize) -> Self {
        let mut trades = BTreeMap::<CompanyId, usize>::new();
        for pair in pairs {
            *trades.entry(pair.summary.company).or_default() +=
                pair.summary.total().trades as usize;
        }
        trades.retain(|_, trades| *trades >= least_trades);
        let liquid = pairs.iter().filter(|pair| trades.contains_key(&pair.summary.company));
        let (selected, suspects) = GroupProfile::new(liquid.clone().filter(|pair| pair.selected));
        let (mut others, rest) = GroupProfile::new(liquid.filter(|pair| !pair.selected));
        others.investors = rest.difference(&suspects).count();
        let investors = selected.investors + others.investors;
        Self { least_trades, companies: trades.len(), investors, selected, others }
    }
}

impl GroupProfile {
    fn new<'a>(
        pairs: impl Iterator<Item = &'a ComparedPair<'a>> + Clone,
    ) -> (Self, BTreeSet<InvestorId>) {
        let investors: BTreeSet<_> = pairs.clone().map(|pair| pair.summary.investor).collect();
        let (mut before, mut ordinary) = (Activity::default(), Activity::default());
        for pair in pairs.clone() {
            before += pair.summary.before;
            ordinary += pair.summary.ordinary;
        }
        let count = pairs.clone().count();
        let within = |steps: u32| {
            let near = pairs.clone().filter(|p| p.insider_distance.is_some_and(|d| d <= steps));
            ratio(near.count() as f64, count as f64)
        };
        let share = |of: fn(&Activity) -> f64| ratio(of(&before), of(&before) + of(&ordinary));
        let sized = before.volume + ordinary.volume > 0.0;
        let each = |profit: f64| ratio(profit, investors.len() as f64).filter(|_| sized);
        let profile = Self {
            investors: investors.len(),
            pairs: count,
            connected: within(u32::MAX),
            connected_within_4: within(4),
            volume_before: share(|activity| activity.volume),
            profitable_before: share(|activity| activity.profitable.into()),
            unprofitable_before: share(|activity| activity.unprofitable.into()),
            profit_before: each(before.profit),
            profit_ordinary: each(ordinary.profit),
            profit_difference: each(before.profit - ordinary.profit),
        };
        (profile, investors)
    }
}
