use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::stats::{quantile, ratio};
use crate::study::{InvestorId, Market};

/// A number with more distinct values than this is grouped into fifths.
const MOST_NUMERIC_GROUPS: usize = 10;

/// Selected investors and the others by one attribute: the paper's Tables 7 and 8.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Breakdown {
    /// The attribute's name.
    pub attribute: String,
    /// One row a value or range of values, in order.
    pub rows: Vec<BreakdownRow>,
    /// Investors without a value, who are in no row and no share.
    pub unknown: usize,
}

/// The investors who have one value of an attribute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BreakdownRow {
    /// The value, or a range of numbers.
    pub group: String,
    /// Selected investors in the group.
    pub selected: usize,
    /// The other investors in it.
    pub others: usize,
    /// The share of the group that is selected (Table 7).
    pub share_selected: f64,
    /// The group's share of all selected investors (Table 8).
    pub share_of_selected: Option<f64>,
    /// Its share of all others (Table 8).
    pub share_of_others: Option<f64>,
}

impl Breakdown {
    /// Groups `investors`, each given with whether they are selected, by the
    /// market's `attribute`. Numbers with more than ten distinct values are
    /// grouped into fifths. O(n log n).
    pub fn by_attribute(
        market: &Market,
        attribute: &str,
        investors: &[(InvestorId, bool)],
    ) -> Self {
        let values =
            investors.iter().map(|&(id, selected)| (market.attribute(id, attribute), selected));
        let number = |text: &str| text.parse::<f64>().ok().filter(|n| n.is_finite());
        let numbers: Option<Vec<f64>> = values.clone().filter_map(|v| v.0).map(number).collect();
        let mut numbers = numbers.unwrap_or_default();
        numbers.sort_unstable_by(f64::total_cmp);
        if numbers.chunk_by(|a, b| a == b).count() <= MOST_NUMERIC_GROUPS {
            return Self::by_group(attribute, values, |group| group.to_string());
        }
        // Edges are values that occur, so that labels have no more digits than the data.
        let occurring =
            |edge: f64| numbers[numbers.partition_point(|&n| n < edge).min(numbers.len() - 1)];
        let fifths = (1..5).filter_map(|k| quantile(&numbers, f64::from(k) / 5.0)).map(occurring);
        let values = values.map(|(value, selected)| (value.and_then(number), selected));
        Self::by_ranges(attribute, values, &fifths.collect::<Vec<_>>())
    }

    /// Groups `investors` by the years between their first and last trade, as the
    /// paper does for experience. O(trades).
    pub fn by_experience(market: &Market, investors: &[(InvestorId, bool)]) -> Self {
        let years = |id: InvestorId| {
            let (first, last) = market.traded.get(id.index())?.span?;
            Some(last.duration_since(first).as_hours() as f64 / (24.0 * 365.25))
        };
        let values = investors.iter().map(|&(id, selected)| (years(id), selected));
        Self::by_ranges("years of trading", values, &[1.0, 2.0, 3.0, 4.0])
    }

    /// Groups any numbers at `edges`; a number on an edge belongs above it.
    pub fn by_ranges(
        attribute: &str,
        values: impl IntoIterator<Item = (Option<f64>, bool)>,
        edges: &[f64],
    ) -> Self {
        let mut edges: Vec<f64> = edges.iter().copied().filter(|edge| edge.is_finite()).collect();
        edges.sort_unstable_by(f64::total_cmp);
        edges.dedup();
        let range = |n: f64| (!n.is_nan()).then(|| edges.partition_point(|&edge| edge <= n));
        let groups = values.into_iter().map(|(n, selected)| (n.and_then(range), selected));
        Self::by_group(attribute, groups, |&i| match (i.checked_sub(1), edges.get(i)) {
            (None, None) => "all".into(),
            (None, Some(top)) => format!("under {top}"),
            (Some(below), None) => format!("{} or more", edges[below]),
            (Some(below), Some(top)) => format!("{} to under {top}", edges[below]),
        })
    }

    fn by_group<G: Ord>(
        attribute: &str,
        values: impl Iterator<Item = (Option<G>, bool)>,
        label: impl Fn(&G) -> String,
    ) -> Self {
        let (mut counts, mut totals, mut unknown) = (BTreeMap::<G, [usize; 2]>::new(), [0; 2], 0);
        for (group, selected) in values {
            match group {
                Some(group) => {
                    counts.entry(group).or_default()[usize::from(selected)] += 1;
                    totals[usize::from(selected)] += 1;
                }
                None => unknown += 1,
            }
        }
        let row = |(group, &[others, selected]): (&G, &[usize; 2])| BreakdownRow {
            group: label(group),
            selected,
            others,
            share_selected: selected as f64 / (selected + others) as f64,
            share_of_selected: ratio(selected as f64, f64::from(totals[1])),
            share_of_others: ratio(others as f64, f64::from(totals[0])),
        };
        Self { attribute: attribute.into(), rows: counts.iter().map(row).collect(), unknown }
    }
}
