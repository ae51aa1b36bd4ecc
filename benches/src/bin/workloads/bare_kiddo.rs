//! What a user of kiddo alone would write, as a peer of our neighbour search and DBSCAN.

use std::num::NonZero;
use std::path::Path;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use serde_json::json;
use tipoff::ndarray::Array2;

use crate::{Result, best_time, read};

/// scikit-learn's default, and ours.
const MIN_POINTS: usize = 5;

pub fn run(folder: &Path, task: &str, setting: &str) -> Result {
    let x = read(folder, "x")?;
    let queries = read(folder, "queries")?;
    match (task, x.ncols()) {
        ("nearest", 2) => nearest::<2>(&x, &queries, setting.parse()?),
        ("nearest", 3) => nearest::<3>(&x, &queries, setting.parse()?),
        ("nearest", 5) => nearest::<5>(&x, &queries, setting.parse()?),
        ("nearest", 8) => nearest::<8>(&x, &queries, setting.parse()?),
        ("nearest", 16) => nearest::<16>(&x, &queries, setting.parse()?),
        ("dbscan", 2) => dbscan::<2>(&x, setting.parse()?),
        ("dbscan", 3) => dbscan::<3>(&x, setting.parse()?),
        ("dbscan", 5) => dbscan::<5>(&x, setting.parse()?),
        (_, columns) => Err(format!("no task {task} in {columns} columns").into()),
    }
}

fn points<const K: usize>(x: &Array2<f64>) -> Result<&[[f64; K]]> {
    Ok(x.as_slice().ok_or("layout")?.as_chunks().0)
}

fn tree<const K: usize>(x: &Array2<f64>) -> Result<ImmutableKdTree<f64, K>> {
    Ok(ImmutableKdTree::new_from_slice(points(x)?).map_err(|error| format!("{error:?}"))?)
}

/// The sum of the distances to each query's last neighbour.
fn nearest<const K: usize>(
    x: &Array2<f64>,
    queries: &Array2<f64>,
    count: NonZero<usize>,
) -> Result {
    Ok(json!(best_time(|| {
        let tree = tree::<K>(x)?;
        let last = |at: &[f64; K]| match count.get() {
            1 => tree.query(at).nearest_one::<SquaredEuclidean<f64>>().execute().distance,
            _ => {
                let found = tree.query(at).nearest_n::<SquaredEuclidean<f64>>(count).execute();
                found[count.get() - 1].distance
            }
        };
        Ok(points(queries)?.iter().map(|at| last(at).sqrt()).sum::<f64>())
    })?))
}

/// The numbers of clusters, and of points that are not noise. Each point is searched round once.
fn dbscan<const K: usize>(x: &Array2<f64>, radius: f64) -> Result {
    Ok(json!(best_time(|| {
        let (tree, points) = (tree::<K>(x)?, points::<K>(x)?);
        let (mut searched, mut reached) = (vec![false; points.len()], vec![false; points.len()]);
        let (mut clusters, mut waiting, mut near) = (0, Vec::new(), Vec::new());
        for first in 0..points.len() {
            waiting.push(first);
            while let Some(point) = waiting.pop() {
                if std::mem::replace(&mut searched[point], true) {
                    continue;
                }
                near.clear();
                let search =
                    tree.query(&points[point]).within::<SquaredEuclidean<f64>>(radius * radius);
                search.unsorted().visit(|found| near.push(found.item as usize));
                if near.len() >= MIN_POINTS {
                    clusters += usize::from(point == first);
                    waiting.extend(
                        near.iter().filter(|&&other| !std::mem::replace(&mut reached[other], true)),
                    );
                }
            }
        }
        Ok([clusters, reached.iter().filter(|&&own| own).count()])
    })?))
}
