//! Clustering, neighbours, classifiers and Rips, each on the table `x`.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tipoff::mapper::cluster::{
    DbscanParams, KMeansParams, LinkageParams, Metric, NeighbourIndex, silhouette,
};
use tipoff::ml::anomaly::{IsolationForestParams, LofParams};
use tipoff::ml::forest::ForestParams;
use tipoff::ml::logistic::LogisticParams;
use tipoff::ml::svm::SvmParams;
use tipoff::ml::{Cases, Classifier, Learner};
use tipoff::ndarray::{Array2, ArrayView2};
use tipoff::persistence::{Bar, Diagram, PersistenceParams, RipsParams};
use tipoff::unwatched;

use crate::{Result, best_time, read};

fn lengths(diagrams: &[Diagram]) -> Value {
    let total =
        |diagram: &Diagram| diagram.without_endless().bars().iter().map(Bar::length).sum::<f64>();
    json!(diagrams.iter().map(total).collect::<Vec<_>>())
}

fn labels(folder: &Path, name: &str) -> Result<Vec<bool>> {
    Ok(read(folder, name)?.iter().map(|&label| label > 0.0).collect())
}

fn timed<P: DeserializeOwned, T>(
    settings: &str,
    work: impl Fn(&P) -> Result<T>,
    result: impl Fn(T) -> Result,
) -> Result {
    let params = serde_json::from_str(settings)?;
    let (seconds, done) = best_time(|| work(&params))?;
    Ok(json!([seconds, result(done)?]))
}

/// The share of new rows that a model gets right.
fn classify<P: Learner + DeserializeOwned>(
    folder: &Path,
    x: ArrayView2<f64>,
    settings: &str,
) -> Result {
    let y = labels(folder, "y")?;
    let fit = |params: &P| Ok(params.fit(Cases::new(x.view(), &y))?);
    let (new_x, new_y) = (read(folder, "new_x")?, labels(folder, "new_y")?);
    timed(settings, fit, |model| accuracy(model.probabilities(new_x.view())?.iter(), &new_y))
}

fn accuracy<'a>(chances: impl Iterator<Item = &'a f64>, labels: &[bool]) -> Result {
    let right = chances.zip(labels).filter(|(chance, label)| (**chance > 0.5) == **label);
    Ok(json!(right.count() as f64 / labels.len() as f64))
}

pub fn run(folder: &Path, task: &str, settings: &str) -> Result {
    let table: Array2<f64> = read(folder, "x")?;
    let (x, plain) = (table.view(), |value| Ok(json!(value)));
    match task {
        "dbscan" => timed(
            settings,
            |params: &DbscanParams| Ok(params.fit(x)?),
            |fit| {
                Ok(json!([
                    fit.labels.iter().flatten().max().map(|last| last + 1),
                    fit.labels.iter().flatten().count()
                ]))
            },
        ),
        "nearest" => {
            let queries = read(folder, "queries")?;
            let search = |&count: &usize| {
                let index = NeighbourIndex::new(x, Metric::Euclidean)?;
                let found = index.nearest_each_with(queries.view(), count, unwatched)?;
                Ok(found.column(count - 1).iter().map(|last| last.distance).sum::<f64>())
            };
            timed(settings, search, plain)
        }
        "kmeans" => timed(settings, |params: &KMeansParams| Ok(params.fit(x)?.inertia), plain),
        "linkage" => {
            let heights = |params: &LinkageParams| {
                Ok(params.dendrogram(x)?.merges().iter().map(|merge| merge.height).sum::<f64>())
            };
            timed(settings, heights, plain)
        }
        "silhouette" => {
            let clusters: Vec<_> = read(folder, "y")?.iter().map(|&label| label as usize).collect();
            timed(settings, |&metric| Ok(silhouette(x, &clusters, metric)?.mean), plain)
        }
        "lof" => {
            timed(settings, |params: &LofParams| Ok(params.fit(x)?.training_scores().sum()), plain)
        }
        "isolation" => timed(
            settings,
            |params: &IsolationForestParams| Ok(params.fit(x)?.scores(x)?.sum()),
            plain,
        ),
        "logistic" => classify::<LogisticParams>(folder, x, settings),
        "svm" => classify::<SvmParams>(folder, x, settings),
        "forest" => {
            let y = labels(folder, "y")?;
            let forest =
                serde_json::from_str::<ForestParams>(settings)?.fit(Cases::new(x.view(), &y))?;
            timed("null", |()| Ok(forest.probabilities(x)?), |chances| accuracy(chances.iter(), &y))
        }
        "rips" => timed(
            settings,
            |params: &RipsParams| Ok(params.of_points(x)?),
            |found| Ok(lengths(&found)),
        ),
        "grid" => {
            let compute = |shape: &Vec<usize>| {
                Ok(PersistenceParams::default().compute(x.into_shape_with_order(&shape[..])?)?)
            };
            timed(settings, compute, |found| Ok(lengths(found.diagrams())))
        }
        _ => Err(format!("no task {task}").into()),
    }
}
