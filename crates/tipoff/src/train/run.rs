use serde::{Deserialize, Serialize};
use tabular_ml::boost::BoostParams;
use tabular_ml::evaluate::{EvaluateParams, Evaluation, Metric};
use tabular_ml::network::NetworkParams;
use tabular_ml::pipeline::{Choice, Dataset, Method, PipelineParams, Preset};
use tabular_ml::prepare::{ScreenParams, SmoteParams};
use tabular_ml::svm::MAX_SVM_ROWS;
use tipoff_core::{Watch, setters, unwatched};

use super::{Contender, Studies, Training, TrainingCases};
use crate::error::{Error, require};

/// The models that the multi-task paper also fits to each task alone.
const SINGLE_TASK: [Preset; 5] =
    [Preset::Boost, Preset::Ann, Preset::Logistic, Preset::Svm, Preset::Forest];

/// A paper's way of setting up the models that it compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Protocol {
    /// The NSGA paper's: `boost` is XGBoost untuned, and `ann`, `svm` and `adaboost` take the most
    /// accurate settings of a grid over ten inner folds.
    Nsga,
}

impl Protocol {
    /// The models that the paper compares.
    pub fn models(self) -> Vec<Preset> {
        use Preset::*;
        vec![Ann, Svm, AdaBoost, Forest, Boost, BoostGa, BoostNsga2]
    }
}

/// Settings of a training run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrainParams {
    /// The models to compare; the one with the highest AUC is kept. Of several, one that cannot
    /// run on the table is left out with a note. By default boosting alone.
    pub models: Vec<Preset>,
    /// With tasks, whether boosting, the pooled network, logistic regression, the SVM and the
    /// forest are also fitted to each task alone.
    pub single_task: bool,
    /// Changes to a single model's settings, by [name and JSON value](Choice::set).
    pub settings: Vec<(String, String)>,
    /// Whether the networks have the [paper's settings](NetworkParams::paper).
    pub paper_network: bool,
    /// Whether models with fixed settings are tuned by [grid search](Method::grid).
    pub grid: bool,
    /// A paper's settings in place of the presets' own.
    pub protocol: Option<Protocol>,
    /// Screening of the features.
    pub screen: Option<ScreenParams>,
    /// Oversampling of the rarer class.
    pub smote: Option<SmoteParams>,
    /// Folds and metrics.
    pub evaluate: EvaluateParams,
    /// Further comparisons.
    pub studies: Studies,
    /// It replaces the seed of every part.
    pub seed: u64,
}

setters!(TrainParams {
    models: Vec<Preset>,
    single_task: bool,
    settings: Vec<(String, String)>,
    paper_network: bool,
    grid: bool,
    protocol: Option<Protocol>,
    screen: Option<ScreenParams>,
    smote: Option<SmoteParams>,
    evaluate: EvaluateParams,
    studies: Studies,
    seed: u64,
});

impl Default for TrainParams {
    fn default() -> Self {
        Self {
            models: vec![Preset::Boost],
            single_task: false,
            settings: Vec::new(),
            paper_network: false,
            grid: false,
            protocol: None,
            screen: None,
            smote: None,
            evaluate: EvaluateParams::default(),
            studies: Studies::default(),
            seed: 0,
        }
    }
}

impl TrainParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] without a model, for `settings` with several, or for a threshold to study
    /// that is no share. [`Error::Ml`] for another setting out of range.
    pub fn validate(&self) -> Result<(), Error> {
        let models = self.models.len();
        require(models > 0, "TrainParams::models", "at least one", 0)?;
        let is_clear = models == 1 || self.settings.is_empty();
        require(is_clear, "TrainParams::settings", "for a single model", format_args!("several"))?;
        self.models.iter().try_for_each(|&preset| self.pipeline(preset, 0).map(drop))?;
        self.evaluate.validate()?;
        self.studies.thresholds.iter().try_for_each(|&share| {
            require(
                share > 0.0 && share <= 1.0,
                "Studies::thresholds",
                "above 0 and at most 1",
                share,
            )
        })
    }

    /// Scores each model out of fold, and fits the best to all rows. It costs a fit for each fold
    /// of each model, and those of the studies.
    ///
    /// # Errors
    /// Those of [`Self::validate`]; [`Error::Param`] for something that needs tasks without them;
    /// [`Error::Ml`] for too few rows or groups of a class to fill two folds.
    pub fn run(&self, cases: &TrainingCases) -> Result<Training, Error> {
        self.run_with(cases, unwatched)
    }

    /// [`Self::run`], reporting each stage.
    ///
    /// # Errors
    /// As [`Self::run`], and [`Error::Cancelled`].
    pub fn run_with(&self, cases: &TrainingCases, watch: impl Watch) -> Result<Training, Error> {
        self.validate()?;
        let (data, watch): (_, &dyn Watch) = (&cases.data, &watch);
        let (entrants, notes) = self.entrants(data)?;
        self.studies.check(data)?;
        let mut contenders = Vec::new();
        for (name, params) in &entrants {
            let evaluation = self.evaluator().evaluate_with(params, data, watch)?;
            contenders.push(Contender { name: name.clone(), evaluation });
        }
        let auc = |at: &usize| contenders[*at].evaluation.metrics.value(Metric::Auc).unwrap_or(0.0);
        let best = (0..contenders.len()).min_by(|a, b| auc(b).total_cmp(&auc(a))).unwrap_or(0);
        let model = entrants[best].1.fit_with(data, watch)?;
        let evaluations: Vec<&Evaluation> = contenders.iter().map(|c| &c.evaluation).collect();
        let friedman = Evaluation::compare(&evaluations);
        let studies = self.study(data, &entrants, best, watch)?;
        let screening = match self.screen {
            Some(_) => entrants[best].1.screening(data, watch)?,
            None => Vec::new(),
        };
        Ok(Training {
            params: self.clone(),
            contenders,
            best,
            model,
            friedman,
            screening,
            studies,
            notes,
        })
    }

    pub(super) fn evaluator(&self) -> EvaluateParams {
        let mut evaluate = self.evaluate.clone();
        (evaluate.folds.seed, evaluate.metrics.seed) = (self.seed, self.seed);
        evaluate
    }

    /// Each pipeline with its name, and a note for each that cannot run.
    fn entrants(&self, data: &Dataset) -> Result<(Vec<Entrant>, Vec<String>), Error> {
        let (has_tasks, is_alone) = (data.task.is_some(), self.models.len() == 1);
        require(
            has_tasks || !self.single_task,
            "Roles::task",
            "given to fit each task alone",
            format_args!("none"),
        )?;
        require(
            has_tasks || self.models != [Preset::Mtl],
            "Roles::task",
            "given for the model `mtl`",
            "none",
        )?;
        let largest = data.labels.len() * if self.smote.is_some() { 2 } else { 1 };
        let (mut entrants, mut notes) = (Vec::new(), Vec::new());
        for &preset in &self.models {
            match preset {
                Preset::Mtl if !has_tasks => {
                    notes.push("`mtl` was left out, as it needs Roles::task".into())
                }
                Preset::Svm if largest > MAX_SVM_ROWS && !is_alone => {
                    notes.push(format!(
                        "`svm` was left out, as it takes at most {MAX_SVM_ROWS} rows"
                    ));
                }
                _ => {
                    let params = self.pipeline(preset, data.labels.len())?;
                    entrants.push((preset.name().to_owned(), params.clone()));
                    if self.single_task && SINGLE_TASK.contains(&preset) {
                        entrants.push((format!("{}-stl", preset.name()), params.single_task(true)));
                    }
                }
            }
        }
        require(
            !entrants.is_empty(),
            "TrainParams::models",
            "at least one that can run",
            format_args!("none"),
        )?;
        Ok((entrants, notes))
    }

    fn pipeline(&self, preset: Preset, rows: usize) -> Result<PipelineParams, Error> {
        let mut params = self.plain_pipeline(preset, rows);
        for (name, value) in &self.settings {
            params.choice.set(name, value)?;
        }
        if let (true, Choice::Fixed(method)) = (self.grid, &params.choice) {
            params.choice = method.grid();
        }
        if let (Some(Protocol::Nsga), Preset::Ann | Preset::Svm | Preset::AdaBoost) =
            (self.protocol, preset)
        {
            if let Choice::Fixed(method) = &params.choice {
                params.choice = method.grid();
            }
            if let Choice::Grid { goal, .. } = &mut params.choice {
                (*goal, params.inner_folds) = (Metric::Accuracy, 10);
            }
        }
        params.validate()?;
        Ok(params)
    }

    /// The preset with this run's preparation, and no changes to its settings.
    pub(super) fn plain_pipeline(&self, preset: Preset, rows: usize) -> PipelineParams {
        let mut params = match (self.protocol, preset) {
            (Some(Protocol::Nsga), Preset::Boost) => Method::Boost(BoostParams::default()).into(),
            _ => preset.params(rows),
        };
        if let (true, Choice::Fixed(Method::Network(network))) =
            (self.paper_network, &mut params.choice)
        {
            *network = NetworkParams::paper().multi_task(network.multi_task);
        }
        params.screen(self.screen.clone()).smote(self.smote.clone()).seed(self.seed)
    }
}

/// A pipeline and its name.
pub(super) type Entrant = (String, PipelineParams);
