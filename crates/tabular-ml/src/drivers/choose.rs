//! Deals the rows, and chooses the treatments on one half of them.

use tipoff_core::{Watch, holm, unwatched};

use super::estimate::{Treatment, with_task};
use super::{DriverParams, Drivers, Finding, Ranked};
use crate::cases::pick;
use crate::evaluate::{Fold, FoldParams, auc};
use crate::pipeline::{Dataset, Preset};
use crate::shap::{Explanation, Importance, ShapParams};
use crate::{Column, Error, Frame};

impl DriverParams {
    /// Runs the chain. It costs two fits of the model on a third of the rows, and a
    /// [causal forest](crate::causal::CausalParams::fit) on half of them for each tested feature.
    ///
    /// # Errors
    /// Those of [`Self::validate`] and of fitting the model; [`Error::TooFew`] if a class lies in
    /// fewer than about four groups; [`Error::Param`] past
    /// [`MAX_COLUMNS`](crate::decorrelate::MAX_COLUMNS).
    pub fn run(&self, data: &Dataset) -> Result<Drivers, Error> {
        self.run_with(data, unwatched)
    }

    /// [`Self::run`], reporting each stage.
    ///
    /// # Errors
    /// As [`Self::run`], and [`Error::Cancelled`].
    pub fn run_with(&self, data: &Dataset, watch: impl Watch) -> Result<Drivers, Error> {
        let watch: &dyn Watch = &watch;
        self.validate()?;
        data.validate()?;
        let halves = self.deal(data, 2)?;
        let choosing = data.select(&halves.train);
        let thirds = self.deal(&choosing, 3).map_err(|error| match error {
            Error::TooFew { need, got, .. } => {
                let what = "rows or groups of the rarer class in the half that chooses features";
                Error::TooFew { what, need, got }
            }
            error => error,
        })?;
        let [mut fitting, ranking] =
            [&thirds.train, &thirds.test].map(|rows| choosing.select(rows));

        let (before, _) = self.rank(&fitting, &ranking, watch)?;
        let mut importance = vec![0.0; before.features.len()];
        before.features.iter().for_each(|feature| importance[feature.column] = feature.mean_abs);
        let decorrelation = self.decorrelate.fit_with(&choosing.frame, &importance, watch)?;
        fitting.frame = fitting.frame.filter(|name| decorrelation.keeps(name));
        let (after, explanation) = self.rank(&fitting, &ranking, watch)?;

        let estimating = data.select(&halves.test);
        let passes = |feature: &&Importance| self.min_shap.is_none_or(|cut| feature.mean_abs > cut);
        let mut effects = Vec::new();
        for chosen in after.features.iter().filter(passes).take(self.top) {
            let level = leading_level(&ranking.frame, &explanation, chosen);
            let treatment =
                Treatment { feature: &chosen.feature, level, decorrelation: &decorrelation };
            let mut effect = treatment.estimate(self, &estimating, watch)?;
            effect.conditional.iter_mut().for_each(|(row, _)| *row = halves.test[*row]);
            effects.push(effect);
        }
        adjust(effects.iter_mut().map(|effect| &mut effect.average).collect());
        adjust(effects.iter_mut().map(|effect| &mut effect.treated).collect());
        adjust(effects.iter_mut().map(|effect| &mut effect.overlap).collect());
        let subgroups = effects.iter_mut().flat_map(|effect| &mut effect.subgroups);
        adjust(subgroups.map(|subgroup| &mut subgroup.average).collect());
        Ok(Drivers {
            fitting_rows: pick(&halves.train, &thirds.train),
            ranking_rows: pick(&halves.train, &thirds.test),
            estimating_rows: halves.test,
            before,
            decorrelation,
            after,
            after_values: explanation,
            effects,
        })
    }

    /// One of `parts` as the test rows, with both classes on each side.
    fn deal(&self, data: &Dataset, parts: usize) -> Result<Fold, Error> {
        let params = FoldParams::default().folds(parts).seed(self.seed);
        let folds = params.split(&data.labels, data.groups.as_deref(), None)?;
        let is_mixed = |fold: &Fold| {
            fold.test.iter().any(|&row| data.labels[row] != data.labels[fold.test[0]])
        };
        let too_few = Error::TooFew { what: "groups of each class", need: parts, got: 1 };
        folds.into_iter().rfind(is_mixed).ok_or(too_few)
    }

    fn rank(
        &self,
        fitting: &Dataset,
        ranking: &Dataset,
        watch: &dyn Watch,
    ) -> Result<(Ranked, Explanation), Error> {
        let params =
            self.model.clone().unwrap_or_else(|| Preset::Boost.params(fitting.labels.len()));
        let model = params.seed(self.seed).fit_with(fitting, watch)?;
        let (frame, shap) = (with_task(ranking)?, ShapParams::default().seed(self.seed));
        let explanation = shap.explain_with(&model, &frame, &fitting.frame, watch)?;
        let auc = auc(&ranking.labels, &explanation.probabilities.to_vec())?;
        Ok((
            Ranked { features: explanation.ranking(), unit: explanation.shap.unit, auc },
            explanation,
        ))
    }
}

/// The category whose rows the model moved most in total; of two categories, always the later.
fn leading_level(frame: &Frame, explanation: &Explanation, chosen: &Importance) -> u32 {
    let Some(Column::Categories(text)) = frame.column(&chosen.feature) else { return 0 };
    let mut totals = vec![0.0_f64; text.levels().len()];
    for (&code, value) in text.codes().iter().zip(explanation.shap.values.column(chosen.column)) {
        totals[code as usize] += value;
    }
    // Blank comes first, and is a poor thing to name.
    let skipped = usize::from(totals.len() == 2 || text.levels()[0].is_empty());
    let moved = |level: &usize| totals[*level].abs();
    (skipped..totals.len()).max_by(|a, b| moved(a).total_cmp(&moved(b))).unwrap_or(0) as u32
}

/// A finding without an estimate still counts as a test.
fn adjust(findings: Vec<&mut Finding>) {
    let p_values: Vec<f64> =
        findings.iter().map(|f| f.estimate.map_or(1.0, |e| e.p_value)).collect();
    for (finding, adjusted) in findings.into_iter().zip(holm(&p_values).unwrap_or_default()) {
        finding.adjusted_p_value = finding.estimate.is_ok().then_some(adjusted);
    }
}
