use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tipoff::ml::evaluate::{EvaluateParams, FoldParams, MetricParams};
use tipoff::ml::pipeline::Preset;
use tipoff::ml::prepare::{ScreenParams, SmoteParams};
use tipoff::predict::to_xgboost_json;
use tipoff::train::{FILES, Protocol, Roles, Studies, TrainParams};
use tipoff_report::TrainReport;

use crate::cases::CaseFile;
use crate::{REPORT, Result, Terminal};

const XGBOOST: &str = "xgboost.json";
const ALL: &str = "all";

#[derive(Args)]
pub struct Train {
    /// The folder for the results
    #[arg(long)]
    out: PathBuf,
    /// The models to score; of several, the one with the highest AUC is saved [default: boost, or
    /// those of --protocol]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = model_names())]
    model: Vec<String>,
    /// Also write a boosted model as xgboost.json
    #[arg(long)]
    xgboost: bool,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    file: CaseFile,
    #[command(flatten)]
    fitting: Fitting,
    #[command(flatten)]
    scoring: Scoring,
}

fn model_names() -> PossibleValuesParser {
    PossibleValuesParser::new(Preset::ALL.map(Preset::name).into_iter().chain([ALL]))
}

#[derive(Args)]
#[command(next_help_heading = "Columns")]
struct Columns {
    /// What to predict: 1, true or yes for a suspicious case
    #[arg(long, value_name = "COL")]
    label: String,
    /// The label's suspicious value, if it is another
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    positive: Option<String>,
    /// Keep rows with one value, such as an insider, on one side of every fold [default: any
    /// repeated identifier]
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// Each row's task, such as its industry
    #[arg(long, value_name = "COL")]
    task: Option<String>,
    /// Score each row from earlier ones only
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// Columns that are not features
    #[arg(long, value_name = "COL", value_delimiter = ',')]
    drop: Vec<String>,
    /// Columns that are features although they look like dates or identifiers
    #[arg(long, value_name = "COL", value_delimiter = ',')]
    keep: Vec<String>,
    /// Columns whose numbers are codes
    #[arg(long, value_name = "COL", value_delimiter = ',')]
    category: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Fitting, inside each fold")]
struct Fitting {
    /// Oversample the rarer class with SMOTE
    #[arg(long)]
    smote: bool,
    /// Keep the features that hold this share of the information gain [default with no value: 0.7]
    #[arg(long, value_name = "SHARE", num_args = 0..=1, default_missing_value = "0.7")]
    screen: Option<f64>,
    /// Tune the networks and the rivals of boosting by grid search
    #[arg(long)]
    grid: bool,
    /// Set the models up as the NSGA paper does: XGBoost untuned, and three rivals by 10-fold grid
    /// search
    #[arg(long, value_name = "PAPER", value_parser = PossibleValuesParser::new(["nsga"]).map(|_| Protocol::Nsga))]
    protocol: Option<Protocol>,
    /// Also fit to each task alone; `--model all` with --task does so anyway
    #[arg(long, requires = "task")]
    single_task: bool,
    /// Give the networks the multi-task paper's settings
    #[arg(long)]
    paper_network: bool,
    /// Change a setting of the model, such as max_depth=3 or population=40; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
}

fn setting(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), value.trim().into()))
}

#[derive(Args)]
#[command(next_help_heading = "Scoring")]
struct Scoring {
    /// Folds
    #[arg(long, value_name = "N", default_value_t = FoldParams::default().folds)]
    folds: usize,
    /// Times to deal the folds afresh
    #[arg(long, value_name = "N", default_value_t = FoldParams::default().repeats)]
    repeats: usize,
    /// The k of precision at k [default: the number of suspicious rows]
    #[arg(long, value_name = "K")]
    top: Option<usize>,
    /// The probability above which recall and the like count a row as suspicious [default: the base
    /// rate]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
    /// Run a placebo: deal the labels out at random, which should give an AUC near 0.5
    #[arg(long)]
    shuffle_labels: bool,
    /// Also score each model at these screening thresholds, such as 0.6,0.7,0.8
    #[arg(long, value_name = "SHARE", value_delimiter = ',')]
    study_screening: Vec<f64>,
    /// Also score the multi-task network on this many sets of each number of tasks
    #[arg(long, value_name = "SETS", requires = "task")]
    study_tasks: Option<usize>,
    /// Also score each model on one window's features at a time, by their endings, such as 30,60,90
    #[arg(long, value_name = "ENDING", value_delimiter = ',')]
    study_windows: Vec<String>,
}

impl Train {
    pub fn run(self, seed: u64, terminal: &Terminal) -> Result {
        let params = self.params(seed);
        let boosts = |model: &Preset| model.name().contains("boost");
        if self.xgboost && (params.single_task || !params.models.iter().all(boosts)) {
            return Err("--xgboost needs a boosted model that pools its tasks".into());
        }
        let mut names = [&FILES[..], &[REPORT]].concat();
        names.extend(self.xgboost.then_some(XGBOOST));
        let mut out = self.file.output.folder("train", &self.out, &names, [&self.file.table])?;
        out.withdraw(XGBOOST)?;
        let Columns { label, positive, group, task, time, drop, keep, category } = self.columns;
        let roles =
            Roles::default().label(label).positive(positive).group(group).task(task).time(time);
        let roles = roles.drop(drop).keep(keep).categories(category);
        let table = self.file.read(roles.expected(), terminal)?;
        let mut cases = roles.assign_with(&table, terminal.watch())?;
        std::mem::drop(table);
        if self.scoring.shuffle_labels {
            cases = cases.shuffled(seed);
        }
        let mut training = params.run_with(&cases, terminal.watch())?;
        training.notes.iter_mut().for_each(|note| *note = crate::flags::spell(note));

        let report = TrainReport::new(&training, &cases);
        training.write(&cases, &mut out)?;
        out.write(REPORT, crate::flags::spell(&report.page().html()?))?;
        if self.xgboost {
            out.write(XGBOOST, to_xgboost_json(&training.model)?)?;
        }
        let page = out.path_of(REPORT);
        out.publish()?;
        terminal.say(&format!(
            "{}\nThe model and the full tables are beside {}.",
            report.summary().text(),
            page.display()
        ))
    }

    fn params(&self, seed: u64) -> TrainParams {
        let (Self { fitting, scoring, .. }, is_all) =
            (self, self.model.iter().any(|name| name == ALL));
        let is_named =
            |preset: &Preset| is_all || self.model.iter().any(|name| name == preset.name());
        let evaluate = EvaluateParams::default()
            .folds(FoldParams::default().folds(scoring.folds).repeats(scoring.repeats))
            .metrics(MetricParams::default().top(scoring.top))
            .threshold(scoring.threshold);
        let studies = Studies::default()
            .thresholds(scoring.study_screening.clone())
            .task_sets(scoring.study_tasks)
            .windows(scoring.study_windows.clone());
        let models = match self.model.is_empty() {
            true => fitting.protocol.map_or(TrainParams::default().models, Protocol::models),
            false => Preset::ALL.into_iter().filter(is_named).collect(),
        };
        TrainParams::default()
            .models(models)
            .protocol(fitting.protocol)
            .single_task(fitting.single_task || (is_all && self.columns.task.is_some()))
            .settings(fitting.set.clone())
            .paper_network(fitting.paper_network)
            .grid(fitting.grid)
            .screen(fitting.screen.map(|share| ScreenParams::default().threshold(share)))
            .smote(fitting.smote.then(SmoteParams::default))
            .evaluate(evaluate)
            .studies(studies)
            .seed(seed)
    }
}
