use ndarray::ArrayView2;
use rayon::prelude::*;
use tipoff_core::{Stage, Watch, unwatched};

use crate::Metric;
use crate::error::{Error, require, require_size};
use crate::partition::{renumber, sizes};
use crate::space::Space;

/// How well each point sits in its cluster, from -1 (badly) to 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Silhouette {
    /// For each row, (b - a) / max(a, b), where a is its mean distance to the
    /// rest of its cluster and b that to the nearest other cluster. It is 0 for
    /// a point alone in its cluster, and when a and b are both 0.
    pub scores: Vec<f64>,
    /// The mean of the scores.
    pub mean: f64,
}

/// The silhouette of a clustering with any numbers as labels. O(n² × columns)
/// time and O(n × columns) memory.
///
/// # Errors
/// [`Error::Shape`] unless there is one label a row, or if precomputed
/// distances are not square; [`Error::Param`] for fewer than two clusters;
/// [`Error::Value`] for an unusable cell.
pub fn silhouette(
    x: ArrayView2<f64>,
    labels: &[usize],
    metric: Metric,
) -> Result<Silhouette, Error> {
    silhouette_with(x, labels, metric, unwatched)
}

/// [`silhouette()`], reporting the rows scored.
///
/// # Errors
/// As [`silhouette()`], and [`Error::Cancelled`].
pub fn silhouette_with(
    x: ArrayView2<f64>,
    labels: &[usize],
    metric: Metric,
    watch: impl Watch,
) -> Result<Silhouette, Error> {
    require_size("labels", x.nrows(), labels.len())?;
    let labels = renumber(labels.iter().copied());
    let sizes = sizes(&labels);
    require(sizes.len() >= 2, "labels", "of at least 2 clusters", sizes.len())?;
    let space = Space::new(x, metric)?;
    let stage = Stage::new("scoring silhouettes", labels.len(), &watch);
    let score = |(point, &own): (usize, &usize)| {
        let mut totals = vec![0.0; sizes.len()];
        space.scan(x.row(point), 0, f64::INFINITY, |other, distance| {
            if other != point {
                totals[labels[other]] += distance;
            }
        });
        let inside = totals[own] / (sizes[own] - 1).max(1) as f64;
        let others = (0..sizes.len()).filter(|&cluster| cluster != own);
        let outside = others.map(|c| totals[c] / sizes[c] as f64).fold(f64::INFINITY, f64::min);
        let scale = inside.max(outside);
        let defined = sizes[own] > 1 && scale > 0.0;
        stage.advance(1).map(|()| if defined { (outside - inside) / scale } else { 0.0 })
    };
    let scores: Vec<f64> = labels.par_iter().enumerate().map(score).collect::<Result<_, _>>()?;
    Ok(Silhouette { mean: scores.iter().sum::<f64>() / scores.len() as f64, scores })
}
