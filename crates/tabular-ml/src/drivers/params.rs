use serde::{Deserialize, Serialize};
use tipoff_core::setters;

use crate::Error;
use crate::causal::CausalParams;
use crate::check::require;
use crate::decorrelate::DecorrelateParams;
use crate::pipeline::PipelineParams;

/// The features that are held fixed while one is the treatment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Controls {
    /// Also those that decorrelation removed, since they confound no less for that. Only exact
    /// combinations of others, and the treatment's near copies (|ρ| of 0.9), are left out.
    #[default]
    All,
    /// Those that decorrelation kept, as in the paper.
    Kept,
}

/// Settings of the search for features with an effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DriverParams {
    /// The model that is ranked. By default [`Preset::Boost`](crate::pipeline::Preset::Boost).
    pub model: Option<PipelineParams>,
    /// How features are thinned out between the two rankings.
    pub decorrelate: DecorrelateParams,
    /// The most features to test, at least 1. Default 8.
    pub top: usize,
    /// If set, only features with a mean |SHAP| above this are tested. Default `None`.
    pub min_shap: Option<f64>,
    /// Default [`Controls::All`].
    pub controls: Controls,
    /// By default with 500 trees, and 50 in each centring forest.
    pub forest: CausalParams,
    /// The subgroups of rows for each treatment, at most 100; under 2 for none. Default 3.
    pub subgroups: usize,
    /// It replaces the seed of every part. Default 0.
    pub seed: u64,
}

setters!(DriverParams {
    model: Option<PipelineParams>,
    decorrelate: DecorrelateParams,
    top: usize,
    min_shap: Option<f64>,
    controls: Controls,
    forest: CausalParams,
    subgroups: usize,
    seed: u64,
});

impl Default for DriverParams {
    fn default() -> Self {
        Self {
            model: None,
            decorrelate: DecorrelateParams::default(),
            top: 8,
            min_shap: None,
            controls: Controls::All,
            forest: CausalParams::default().trees(500).centring_trees(50),
            subgroups: 3,
            seed: 0,
        }
    }
}

impl DriverParams {
    /// The paper's choices: every feature above a mean |SHAP| of 0.022, the kept features as
    /// controls, and [its forest](CausalParams::paper).
    pub fn paper() -> Self {
        Self::default()
            .top(usize::MAX)
            .min_shap(Some(0.022))
            .controls(Controls::Kept)
            .forest(CausalParams::paper())
    }

    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`], naming the first that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        let cut = self.min_shap.unwrap_or(0.0);
        require(self.top > 0, "top", "at least 1", 0)?;
        require(cut >= 0.0, "min_shap", "at least 0", cut)?;
        require(self.subgroups <= 100, "subgroups", "at most 100", self.subgroups)?;
        self.model.iter().try_for_each(PipelineParams::validate)?;
        self.decorrelate.validate()?;
        self.forest.validate()
    }
}
