use crate::causal::{ConditionalEffect, Estimate, Unidentified};
use crate::decorrelate::Decorrelation;
use crate::shap::{Explanation, Importance, Unit};

/// The level at which adjusted p-values are called significant.
pub const SIGNIFICANCE: f64 = 0.05;

/// The rankings of the features, and the effects of the first few.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drivers {
    /// The rows that the ranked models were fitted on.
    pub fitting_rows: Vec<usize>,
    /// The rows on which they were ranked.
    pub ranking_rows: Vec<usize>,
    /// The rows on which effects were estimated. No group is in two of these three.
    pub estimating_rows: Vec<usize>,
    /// The ranking of all features.
    pub before: Ranked,
    /// Which were kept, judged on the fitting and ranking rows.
    pub decorrelation: Decorrelation,
    /// The ranking of those.
    pub after: Ranked,
    /// Their Shapley values, for each of the ranking rows.
    pub after_values: Explanation,
    /// One for each tested feature, in the order of `after`.
    pub effects: Vec<Effect>,
}

/// A model's features by their mean |SHAP| on held-out rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ranked {
    /// The most important first.
    pub features: Vec<Importance>,
    /// The unit of their importance.
    pub unit: Unit,
    /// The model's AUC on those rows.
    pub auc: f64,
}

/// The change in a feature whose effect is given.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Contrast {
    /// One unit more.
    Unit {
        /// The feature's standard deviation, in those units.
        deviation: f64,
    },
    /// This category instead of the others: the one that the model leaned on most.
    Category(String),
}

/// An average effect on the probability of being positive, or why there is none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The rows that it is the average over.
    pub rows: usize,
    /// The effect. Its own interval and p-value are not adjusted.
    pub estimate: Result<Estimate, Unidentified>,
    /// The p-value by Holm's method over all the features tested, for each kind of average apart,
    /// or over all their subgroups.
    pub adjusted_p_value: Option<f64>,
}

impl Finding {
    /// Whether the adjusted p-value is at most [`SIGNIFICANCE`].
    pub fn is_significant(&self) -> bool {
        self.adjusted_p_value.is_some_and(|p| p <= SIGNIFICANCE)
    }
}

/// One feature as the treatment. It assumes that nothing unmeasured drives both it and the label.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// Its name.
    pub feature: String,
    /// What changes.
    pub contrast: Contrast,
    /// Features that move with it and were not held fixed. The effect may be theirs.
    pub shared_with: Vec<String>,
    /// Over the estimating rows where the feature is present.
    pub average: Finding,
    /// Over [those of them that are treated](crate::causal::Target::Treated): that have the named
    /// category, or the higher of two values.
    pub treated: Finding,
    /// Over all of them, [weighted by overlap](crate::causal::Target::Overlap).
    pub overlap: Finding,
    /// For a feature with two values, the
    /// [share of rows without overlap](crate::causal::CausalFit::share_without_overlap).
    pub without_overlap: Option<f64>,
    /// Over groups of those rows with similar controls; none without an average.
    pub subgroups: Vec<SubgroupEffect>,
    /// Rows of the data with their own effects; none without an average.
    pub conditional: Vec<(usize, ConditionalEffect)>,
    /// Those of its [forest](crate::causal::CausalFit::notes).
    pub notes: Vec<String>,
}

/// The effect among similar rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SubgroupEffect {
    /// Up to three controls that set the rows apart, with their mean rank from -1 to 1.
    pub traits: Vec<(String, f64)>,
    /// The effect among them.
    pub average: Finding,
}
