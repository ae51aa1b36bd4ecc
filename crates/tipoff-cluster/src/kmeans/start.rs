//! The first centres. There are always more points than centres.

use ndarray::ArrayView1;
use rand::RngExt;
use tipoff_core::{Cancelled, Stage, Stream, Watch};

use super::geometry::Geometry;

pub(super) fn random(weights: &[f64], clusters: usize, rng: &mut Stream) -> Vec<usize> {
    // The first arrivals of exponential clocks are a weighted draw without replacement.
    let arrival = |weight: &f64| -(1.0 - rng.random::<f64>()).ln() / weight;
    let arrivals: Vec<f64> = weights.iter().map(arrival).collect();
    let mut points: Vec<usize> = (0..weights.len()).collect();
    points.sort_by(|&a, &b| arrivals[a].total_cmp(&arrivals[b]));
    points.truncate(clusters);
    points
}

pub(super) fn plus_plus(
    geometry: &Geometry,
    weights: &[f64],
    clusters: usize,
    rng: &mut Stream,
    watch: &dyn Watch,
) -> Result<Vec<usize>, Cancelled> {
    let stage = Stage::new("choosing centres", clusters, watch);
    let trials = 2 + (clusters as f64).ln() as usize;
    let mut seeds = draw(weights.iter().copied(), 1, rng);
    let mut gaps = geometry.squared_distances(&seeds).row(0).to_vec();
    stage.advance(1)?;
    while seeds.len() < clusters {
        let candidates = draw(gaps.iter().zip(weights).map(|(gap, w)| gap * w), trials, rng);
        let distances = geometry.squared_distances(&candidates);
        let inertia = |to: ArrayView1<f64>| -> f64 {
            to.iter().zip(&gaps).zip(weights).map(|((new, old), w)| new.min(*old) * w).sum()
        };
        let inertias: Vec<f64> = distances.outer_iter().map(inertia).collect();
        let best = (0..trials).fold(0, |a, b| if inertias[b] < inertias[a] { b } else { a });
        gaps.iter_mut().zip(distances.row(best)).for_each(|(gap, new)| *gap = gap.min(*new));
        seeds.push(candidates[best]);
        stage.advance(1)?;
    }
    Ok(seeds)
}

/// Draws with replacement, in proportion to `masses`. If rounding has made all
/// of them 0 it gives the last point, and Lloyd's method refills the empty cluster.
fn draw(masses: impl Iterator<Item = f64>, count: usize, rng: &mut Stream) -> Vec<usize> {
    let mut total = 0.0;
    let running: Vec<f64> = masses
        .map(|mass| {
            total += mass;
            total
        })
        .collect();
    let mut one = || {
        let mark = rng.random::<f64>() * total;
        running.partition_point(|&sum| sum <= mark).min(running.len() - 1)
    };
    (0..count).map(|_| one()).collect()
}
