//! Lloyd's method on distinct, weighted points.

use tipoff_core::{Cancelled, Stage};

use super::geometry::Geometry;
use super::sparse::Centre;

/// Why k-means stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KMeansStop {
    /// There were at most k distinct points, so each is a cluster.
    FewDistinctPoints,
    /// No point changed its cluster, or the centres moved by less than the tolerance.
    Converged,
    /// Points were still moving after `max_iterations`.
    MaxIterations,
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub rounds: usize,
    /// The sum of the centres' squared moves below which they are settled.
    pub shift: f64,
}

pub(super) struct Outcome {
    pub labels: Vec<usize>,
    pub iterations: usize,
    pub stop: KMeansStop,
}

pub(super) fn run(
    geometry: &Geometry,
    weights: &[f64],
    seeds: &[usize],
    limits: Limits,
    stage: &Stage,
) -> Result<Outcome, Cancelled> {
    let centres: Vec<Centre> = seeds.iter().map(|&seed| vec![(seed, 1.0)]).collect();
    let (mut centres, mut labels, mut is_settled) = (geometry.means(&centres), Vec::new(), false);
    for iterations in 1..=limits.rounds {
        let next = fill_empty_clusters(&geometry.nearest(&centres), seeds.len());
        stage.advance(1)?;
        if is_settled || next == labels {
            return Ok(Outcome { labels: next, iterations, stop: KMeansStop::Converged });
        }
        labels = next;
        let members = means(&labels, weights, seeds.len());
        let before = std::mem::replace(&mut centres, geometry.means(&members));
        is_settled =
            limits.shift > 0.0 && geometry.shift(&before, &centres, &members) < limits.shift;
    }
    Ok(Outcome { labels, iterations: limits.rounds, stop: KMeansStop::MaxIterations })
}

/// Labels in which each empty cluster has taken the worst-placed point that can be spared.
pub(super) fn fill_empty_clusters(nearest: &[(usize, f64)], clusters: usize) -> Vec<usize> {
    let mut labels: Vec<usize> = nearest.iter().map(|&(label, _)| label).collect();
    let mut sizes = crate::partition::sizes(&labels);
    sizes.resize(clusters, 0);
    let mut empty: Vec<usize> = (0..clusters).filter(|&cluster| sizes[cluster] == 0).collect();
    if empty.is_empty() {
        return labels;
    }
    let mut worst_first: Vec<usize> = (0..labels.len()).collect();
    worst_first.sort_by(|&a, &b| nearest[b].1.total_cmp(&nearest[a].1));
    for point in worst_first {
        if sizes[labels[point]] > 1
            && let Some(cluster) = empty.pop()
        {
            sizes[labels[point]] -= 1;
            labels[point] = cluster;
        }
    }
    labels
}

pub(super) fn means(labels: &[usize], weights: &[f64], clusters: usize) -> Vec<Centre> {
    let mut totals = vec![0.0; clusters];
    labels.iter().zip(weights).for_each(|(&label, weight)| totals[label] += weight);
    let mut centres = vec![Vec::new(); clusters];
    for (point, (&label, weight)) in labels.iter().zip(weights).enumerate() {
        centres[label].push((point, weight / totals[label]));
    }
    centres
}
