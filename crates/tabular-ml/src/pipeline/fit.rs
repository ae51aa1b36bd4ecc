use ndarray::Array2;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, unwatched};

use super::fitted::{Parts, Scorer, Tasks};
use super::{Choice, Dataset, Method, Model, Pipeline, Preset, Tuned};
use crate::cases::{pick, positive_share, require_both_classes};
use crate::check::require;
use crate::prepare::{
    EncodeParams, Encoder, ScreenParams, ScreenedFeature, Screening, SmoteParams,
};
use crate::stored::Format;
use crate::{Cases, Error, Learner};

/// Every step from named columns to a model. [`Preset`] has ready ones; the default is
/// [`Preset::Boost`] for a small table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PipelineParams {
    /// The classifier, or how it is chosen.
    pub choice: Choice,
    /// How columns become numbers.
    pub encode: EncodeParams,
    /// Default `None`.
    pub screen: Option<ScreenParams>,
    /// Probabilities are moved back to the true base rate afterwards. Default `None`.
    pub smote: Option<SmoteParams>,
    /// Whether each task gets a model of its own rows, over the same features. A task that is
    /// new, or had one class, gets the pooled model. Default false.
    pub single_task: bool,
    /// The folds within the training rows by which settings are chosen, from 2 to 100.
    /// Every step is fitted afresh in each. Default 3.
    pub inner_folds: usize,
    /// It replaces the seed of every part. Default 0.
    pub seed: u64,
}

setters!(PipelineParams {
    choice: Choice,
    encode: EncodeParams,
    screen: Option<ScreenParams>,
    smote: Option<SmoteParams>,
    single_task: bool,
    inner_folds: usize,
    seed: u64,
});

impl Default for PipelineParams {
    fn default() -> Self {
        Preset::Boost.params(0)
    }
}

impl From<Choice> for PipelineParams {
    fn from(choice: Choice) -> Self {
        let encode = EncodeParams::default();
        Self {
            choice,
            encode,
            screen: None,
            smote: None,
            single_task: false,
            inner_folds: 3,
            seed: 0,
        }
    }
}

impl From<Method> for PipelineParams {
    fn from(method: Method) -> Self {
        Choice::Fixed(method).into()
    }
}

/// Training rows as a learner gets them.
pub(super) struct Prepared {
    pub x: Array2<f64>,
    pub labels: Vec<bool>,
    pub tasks: Option<Vec<u32>>,
    pub groups: Vec<u32>,
    /// Undoes oversampling when added to the log-odds.
    pub offset: f64,
}

impl Prepared {
    pub fn fit(&self, method: &Method, watch: &dyn Watch) -> Result<Scorer, Error> {
        let cases = Cases::new(self.x.view(), &self.labels).groups(&self.groups);
        Ok(match method.fit_with(Cases { tasks: self.tasks.as_deref(), ..cases }, watch)? {
            // Then the booster's own margins, and any export of it, are the pipeline's.
            Model::Booster(booster) => {
                Scorer { offset: 0.0, model: Model::Booster(booster.shifted(self.offset)) }
            }
            model => Scorer { offset: self.offset, model },
        })
    }
}

impl PipelineParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`], naming the first that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        let folds = self.inner_folds;
        require((2..=100).contains(&folds), "inner_folds", "from 2 to 100", folds)?;
        self.encode.validate()?;
        self.screen.iter().try_for_each(ScreenParams::validate)?;
        self.smote.iter().try_for_each(SmoteParams::validate)?;
        self.choice.validate()
    }

    /// Fits every step to all of `data`. It costs one fit of the classifier, and one more for each
    /// inner fold of each setting that is tried.
    ///
    /// # Errors
    /// Those of [`Self::validate`] and [`Learner::fit`], and [`Error::Param`] for `single_task`
    /// without tasks.
    pub fn fit(&self, data: &Dataset) -> Result<Pipeline, Error> {
        self.fit_with(data, unwatched)
    }

    /// [`Self::fit`], reporting each step.
    ///
    /// # Errors
    /// As [`Self::fit`], and [`Error::Cancelled`].
    pub fn fit_with(&self, data: &Dataset, watch: impl Watch) -> Result<Pipeline, Error> {
        self.fit_all(data, &watch)
    }

    fn fit_all(&self, data: &Dataset, watch: &dyn Watch) -> Result<Pipeline, Error> {
        self.validate()?;
        data.validate()?;
        require(
            data.task.is_some() || !self.single_task,
            "single_task",
            "off without tasks",
            true,
        )?;
        let encoder = self.encoder(data, watch)?;
        let (tuned, pooled) = self.fit_model(data, &encoder, None, watch)?;
        let mut own = Vec::new();
        if self.single_task {
            let by_task = data.rows_by_task();
            let stage = Stage::new("fitting each task", by_task.len(), watch);
            for (name, rows) in by_task {
                let data = data.select(&rows);
                if require_both_classes(&data.labels).is_ok() {
                    let (_, scorer) =
                        self.fit_model(&data, &encoder, Some(&encoder), &stage.polling())?;
                    own.push((name.to_owned(), scorer));
                }
                stage.advance(1)?;
            }
        }
        let has_heads = matches!(&tuned.method, Method::Network(network) if network.multi_task);
        let tasks = data.task.as_ref().filter(|_| self.single_task || has_heads);
        let tasks = tasks.map(|(column, task)| Tasks {
            column: column.clone(),
            names: task.levels().to_vec(),
            own,
        });
        let base_rate = positive_share(&data.labels);
        Ok(Pipeline(Parts {
            format: Format::default(),
            base_rate: Some(base_rate),
            tuned: Some(tuned),
            encoder,
            tasks,
            pooled,
        }))
    }

    /// `shared` is an encoder that the inner folds use in place of their own.
    fn fit_model(
        &self,
        data: &Dataset,
        encoder: &Encoder,
        shared: Option<&Encoder>,
        watch: &dyn Watch,
    ) -> Result<(Tuned, Scorer), Error> {
        let tuned = self.tune(data, shared, watch)?;
        let scorer = self.prepare(data, encoder, watch)?.fit(&tuned.method, watch)?;
        Ok((tuned, scorer))
    }

    pub(super) fn encoder(&self, data: &Dataset, watch: &dyn Watch) -> Result<Encoder, Error> {
        let mut encoder = self.encode.fit_for(&data.frame, !self.choice.grows_trees())?;
        if let Some(screening) = self.screen_features(data, &encoder, watch)? {
            encoder.keep(&screening.kept);
        }
        Ok(encoder)
    }

    fn screen_features(
        &self,
        data: &Dataset,
        encoder: &Encoder,
        watch: &dyn Watch,
    ) -> Result<Option<Screening>, Error> {
        let Some(screen) = &self.screen else { return Ok(None) };
        let x = encoder.encode(&data.frame)?;
        let cases = Cases { tasks: data.task_codes(), ..Cases::new(x.view(), &data.labels) };
        screen.fit_with(cases, watch).map(Some)
    }

    /// What screening finds when the pipeline is fitted to all of `data`, by task and then by
    /// falling gain: the multi-task paper's Figure 3 and Tables 3 and 4. It is empty without
    /// screening.
    ///
    /// # Errors
    /// As [`Self::fit_with`].
    pub fn screening(
        &self,
        data: &Dataset,
        watch: impl Watch,
    ) -> Result<Vec<ScreenedFeature>, Error> {
        data.validate()?;
        let encoder = self.encode.fit_for(&data.frame, !self.choice.grows_trees())?;
        let Some(found) = self.screen_features(data, &encoder, &watch)? else {
            return Ok(Vec::new());
        };
        let tasks = data.task.as_ref().map_or(Vec::new(), |_| data.rows_by_task());
        Ok(found
            .named(&encoder.feature_names(), &tasks.iter().map(|task| task.0).collect::<Vec<_>>()))
    }

    pub(super) fn prepare(
        &self,
        data: &Dataset,
        encoder: &Encoder,
        watch: &dyn Watch,
    ) -> Result<Prepared, Error> {
        let (mut x, mut offset) = (encoder.encode(&data.frame)?, 0.0);
        let mut rows: Vec<usize> = (0..x.nrows()).collect();
        if let Some(smote) = &self.smote {
            let cases = Cases { tasks: data.task_codes(), ..Cases::new(x.view(), &data.labels) };
            let more = smote.clone().seed(self.seed).resample_with(cases, watch)?;
            (x, rows, offset) = (more.x, more.sources, more.offset);
        }
        // A synthetic row stays with its source when a learner holds rows back.
        let group = |&row: &usize| data.groups.as_ref().map_or(row as u32, |groups| groups[row]);
        let tasks = data.task_codes().map(|tasks| pick(tasks, &rows));
        Ok(Prepared {
            x,
            labels: pick(&data.labels, &rows),
            tasks,
            groups: rows.iter().map(group).collect(),
            offset,
        })
    }
}
