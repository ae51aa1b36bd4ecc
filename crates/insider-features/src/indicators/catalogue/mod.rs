//! Every indicator, with its formula, inputs and sources.

mod firm;
mod market;
mod ratios;

use serde::{Deserialize, Serialize};

use super::formula::Formula;
use super::missing::Value;
use super::window::Window;

/// A paper's list of indicators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Paper {
    /// Table 1 of "Identification of Insider Trading Using Extreme Gradient Boosting and
    /// Multi-Objective Optimization".
    Nsga,
    /// Table 2 of "Identification of Insider Trading in the Securities Market Based on
    /// Multi-task Deep Neural Network".
    MultiTask,
    /// Table 5 of "Detecting and Explaining Unlawful Insider Trading: A Shapley Value and
    /// Causal Forest Approach to Identifying Key Drivers and Causal Relationships".
    Shap,
    /// The entries of that table that are starred as matching the earlier study.
    ShapStarred,
}

impl Paper {
    /// Every list.
    pub const ALL: [Self; 4] = [Self::Nsga, Self::MultiTask, Self::Shap, Self::ShapStarred];

    /// `nsga`, `multi-task`, `shap` or `shap-starred`.
    pub fn name(self) -> &'static str {
        ["nsga", "multi-task", "shap", "shap-starred"][self as usize]
    }
}

/// Sets of papers, as bits.
type Papers = u8;
const NO_PAPER: Papers = 0;
const NSGA: Papers = 1 << Paper::Nsga as u8;
const MULTI: Papers = 1 << Paper::MultiTask as u8;
const SHAP: Papers = 1 << Paper::Shap as u8;
const STARRED: Papers = SHAP | 1 << Paper::ShapStarred as u8;

#[derive(Clone, Copy, Debug)]
pub(super) enum Rule {
    /// From the bars, once for each window length.
    Windowed(fn(&Window) -> Value),
    /// From the bars, once.
    Daily(fn(&Window) -> Value),
    /// Windowed, and may draw on the statements.
    FloatTurnover,
    /// By the formula's text.
    Ratio,
    /// From at least this many stakes, the largest first.
    Stakes(usize, fn(&[f64]) -> f64),
    /// From the tones of three months' reports.
    News(fn(&[Option<f64>]) -> Value),
    /// Only from a column of its name.
    Supplied,
}

/// One entry of the [`catalogue`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Indicator {
    /// Its column's name. If it [is windowed](Self::is_windowed), `_30` and so on is added.
    pub name: &'static str,
    /// What it is, in the papers' terms.
    pub title: &'static str,
    /// Its definition.
    pub formula: &'static str,
    inputs: &'static str,
    papers: Papers,
    pub(super) rule: Rule,
}

const fn entry(
    name: &'static str,
    title: &'static str,
    papers: Papers,
    formula: &'static str,
    inputs: &'static str,
    rule: Rule,
) -> Indicator {
    Indicator { name, title, formula, inputs, papers, rule }
}

const fn supplied(name: &'static str, title: &'static str, papers: Papers) -> Indicator {
    entry(name, title, papers, "as supplied", name, Rule::Supplied)
}

impl Indicator {
    /// Whether it has a column for each window length.
    pub fn is_windowed(&self) -> bool {
        matches!(self.rule, Rule::Windowed(_) | Rule::FloatTurnover)
    }

    /// Whether its [`formula`](Self::formula) is an expression in the [`ITEMS`](super::ITEMS).
    pub fn is_ratio(&self) -> bool {
        matches!(self.rule, Rule::Ratio)
    }

    /// The papers that use it; none for the usual measures of an event study.
    pub fn papers(&self) -> impl Iterator<Item = Paper> + use<> {
        let papers = self.papers;
        Paper::ALL.into_iter().filter(move |&paper| papers & (1 << paper as u8) != 0)
    }

    /// The columns that it is computed from.
    pub fn inputs(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.inputs.split_whitespace().collect();
        if let Some(formula) = self.is_ratio().then(|| Formula::parse(self.formula)).flatten() {
            formula.list_inputs(&mut names);
        }
        names
    }

    /// Whether `column` is its name, with any window length if it takes one.
    pub fn is_called(&self, column: &str) -> bool {
        column.strip_prefix(self.name).is_some_and(|rest| match self.is_windowed() {
            true => rest.strip_prefix('_').is_some_and(|days| days.parse::<u16>().is_ok()),
            false => rest.is_empty(),
        })
    }
}

/// Every indicator, in the order of the result's columns.
pub fn catalogue() -> impl Iterator<Item = &'static Indicator> + Clone {
    [market::INDICATORS, ratios::INDICATORS, firm::INDICATORS].into_iter().flatten()
}
