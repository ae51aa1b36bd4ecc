use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;
use tipoff_core::{Cancelled, Stage, Watch, unwatched};

use crate::Metric;
use crate::error::{Error, require, require_size};
use crate::partition::{renumber, sizes};
use crate::space::Space;

/// From this many columns on, distances are quicker from a matrix product.
const MIN_WIDE_COLUMNS: usize = 32;
/// The most sums, one for each point and cluster, that are held for it.
const MAX_TOTALS: usize = 1 << 24;
/// Points on each side of one product.
const BLOCK: usize = 256;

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
/// time and O(n × columns) memory, with up to 134 MB more for wide rows.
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
    let stage = Stage::new("scoring silhouettes", labels.len(), &watch);
    let score = |own: usize, totals: &[f64]| {
        let inside = totals[own] / (sizes[own] - 1).max(1) as f64;
        let others = (0..sizes.len()).filter(|&cluster| cluster != own);
        let outside = others.map(|c| totals[c] / sizes[c] as f64).fold(f64::INFINITY, f64::min);
        let scale = inside.max(outside);
        let defined = sizes[own] > 1 && scale > 0.0;
        if defined { (outside - inside) / scale } else { 0.0 }
    };
    let is_wide = x.ncols() >= MIN_WIDE_COLUMNS && x.nrows() * sizes.len() <= MAX_TOTALS;
    let scores: Vec<f64> = if is_wide && metric == Metric::Euclidean {
        metric.check_data(x)?;
        let totals = wide_totals(x, &labels, sizes.len(), &stage)?;
        labels
            .iter()
            .zip(totals.outer_iter())
            .map(|(&own, row)| score(own, &row.to_vec()))
            .collect()
    } else {
        let space = Space::new(x, metric)?;
        let scan = |(point, &own): (usize, &usize)| {
            let mut totals = vec![0.0; sizes.len()];
            space.scan(x.row(point), 0, f64::INFINITY, |other, distance| {
                if other != point {
                    totals[labels[other]] += distance;
                }
            });
            stage.advance(1).map(|()| score(own, &totals))
        };
        labels.par_iter().enumerate().map(scan).collect::<Result<_, _>>()?
    };
    Ok(Silhouette { mean: scores.iter().sum::<f64>() / scores.len() as f64, scores })
}

/// Each point's summed distances to each cluster. Every pair is measured once.
fn wide_totals(
    x: ArrayView2<f64>,
    labels: &[usize],
    clusters: usize,
    stage: &Stage,
) -> Result<Array2<f64>, Cancelled> {
    let centred = &x - &(x.sum_axis(Axis(0)) / x.nrows() as f64);
    let squares: Vec<f64> = centred.outer_iter().map(|row| row.dot(&row)).collect();
    let mut totals = Array2::zeros((x.nrows(), clusters));
    for (band, ours) in centred.axis_chunks_iter(Axis(0), BLOCK).enumerate() {
        let (first, end) = (band * BLOCK, band * BLOCK + ours.nrows());
        // Adds to the totals of the block, and returns what is due to those of the band.
        let measure = |(block, mut theirs): (usize, ArrayViewMut2<f64>)| {
            let span = block * BLOCK..block * BLOCK + theirs.nrows();
            let products = centred.slice(s![span.clone(), ..]).dot(&ours.t());
            let (mut due, mut distances) = (Array2::zeros((clusters, ours.nrows())), Vec::new());
            for ((point, products), mut own) in
                span.zip(products.outer_iter()).zip(theirs.outer_iter_mut())
            {
                let pairs = products.iter().zip(&squares[first..end]);
                distances.clear();
                distances.extend(
                    pairs.map(|(product, square)| (squares[point] + square - 2.0 * product).sqrt()),
                );
                for (other, distance) in (first..end).zip(&mut distances) {
                    // Between close points the product has lost most of its digits.
                    if distance.is_nan() || *distance * *distance < 1e-4 * squares[point] {
                        *distance = (&x.row(point) - &x.row(other)).pow2().sum().sqrt();
                    }
                    own[labels[other]] += *distance;
                }
                if block < band {
                    due.row_mut(labels[point]).scaled_add(1.0, &ndarray::aview1(&distances));
                }
            }
            due
        };
        let mut earlier = totals.slice_mut(s![..end, ..]);
        let blocks: Vec<_> = earlier.axis_chunks_iter_mut(Axis(0), BLOCK).collect();
        for due in blocks.into_par_iter().enumerate().map(measure).collect::<Vec<_>>() {
            totals.slice_mut(s![first..end, ..]).scaled_add(1.0, &due.t());
        }
        stage.advance(ours.nrows())?;
    }
    Ok(totals)
}
