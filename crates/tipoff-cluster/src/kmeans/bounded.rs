//! Lloyd's rounds in few columns. Bounds on each point's distances spare most of the measuring;
//! see Hamerly, "Making k-means even faster".

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;
use tipoff_core::{Cancelled, Stage};

use super::lloyd::{KMeansStop, Limits, Outcome, fill_empty_clusters};
use crate::Metric;
use crate::space::{LANES, Space};

/// In more columns the bounds rule out little, and a matrix product is quicker.
pub(super) const MAX_COLUMNS: usize = 32;
/// Points in one piece of work.
const BLOCK: usize = 4096;

/// A point's cluster, and by how much at least its centre is nearer than any other.
#[derive(Clone, Copy)]
struct Place {
    label: usize,
    margin: f64,
}

/// Each cluster's weight and weighted sum, kept up as points move.
struct Totals {
    sums: Array2<f64>,
    weights: Array1<f64>,
}

pub(super) fn run(
    points: ArrayView2<f64>,
    weights: &[f64],
    seeds: &[usize],
    limits: Limits,
    stage: &Stage,
) -> Result<Outcome, Cancelled> {
    let (clusters, columns) = (seeds.len(), points.ncols());
    let cells = points.as_slice().unwrap_or_default();
    let point = |at: usize| &cells[at * columns..][..columns];
    let mut centres = points.select(Axis(0), seeds);
    // Points begin in a cluster after the last.
    let mut places = vec![Place { label: clusters, margin: f64::NEG_INFINITY }; points.nrows()];
    let mut totals = Totals {
        sums: Array2::zeros((clusters + 1, columns)),
        weights: Array1::zeros(clusters + 1),
    };
    let (mut losses, mut is_settled) = (vec![0.0; clusters + 1], false);
    let mut iterations = 0;
    let stop = loop {
        iterations += 1;
        let rows = centres.outer_iter().map(|centre| centre.to_vec());
        let mut space = Space::of_embedded(Metric::Euclidean, columns, rows);
        space.pad();
        let assign = |(block, places): (usize, &mut [Place])| dispatch!(Level::new(), _ => assign(&space, &losses, places, block * BLOCK, &point));
        let mut moves = places.par_chunks_mut(BLOCK).enumerate().map(assign).collect::<Vec<_>>();
        moves.iter().flatten().for_each(|&(at, from)| {
            totals.shift(point(at), weights[at], from, places[at].label);
        });
        if totals.weights.iter().take(clusters).any(|&weight| weight == 0.0) {
            let gap = |at, label: usize| space.sums(label / LANES, point(at))[label % LANES];
            let nearest =
                places.iter().enumerate().map(|(at, own)| (own.label, gap(at, own.label)));
            let labels = fill_empty_clusters(&nearest.collect::<Vec<_>>(), clusters);
            for (at, label) in labels.into_iter().enumerate() {
                let from = places[at].label;
                if label != from {
                    totals.shift(point(at), weights[at], from, label);
                    places[at] = Place { label, margin: f64::NEG_INFINITY };
                    // A point that is only taken back to its cluster has not moved.
                    let own = &mut moves[at / BLOCK];
                    match own.iter().position(|&moved| moved == (at, label)) {
                        Some(undone) => _ = own.remove(undone),
                        None => own.push((at, from)),
                    }
                }
            }
        }
        stage.advance(1)?;
        if is_settled || moves.iter().all(Vec::is_empty) {
            break KMeansStop::Converged;
        } else if iterations == limits.rounds {
            break KMeansStop::MaxIterations;
        }
        let means =
            Array2::from_shape_fn(centres.dim(), |(c, i)| totals.sums[[c, i]] / totals.weights[c]);
        let shifts = (&means - &centres).pow2().sum_axis(Axis(1));
        (is_settled, centres) = (shifts.sum() < limits.shift, means);
        // A point's own centre may have moved away, and the one that moved most towards it.
        let most = shifts.fold(0.0, |most: f64, &shift| most.max(shift)).sqrt();
        losses.iter_mut().zip(shifts).for_each(|(loss, shift)| *loss = shift.sqrt() + most);
    };
    Ok(Outcome { labels: places.iter().map(|place| place.label).collect(), iterations, stop })
}

impl Totals {
    fn shift(&mut self, point: &[f64], weight: f64, from: usize, to: usize) {
        for (cluster, weight) in [(from, -weight), (to, weight)] {
            self.weights[cluster] += weight;
            let sums = self.sums.row_mut(cluster).into_slice().unwrap_or_default();
            sums.iter_mut().zip(point).for_each(|(sum, value)| *sum += weight * value);
        }
    }
}

/// Measures the points whose margin is used up, and returns those that moved, and from where.
#[inline(always)]
fn assign<'a>(
    centres: &Space,
    losses: &[f64],
    places: &mut [Place],
    first: usize,
    point: &impl Fn(usize) -> &'a [f64],
) -> Vec<(usize, usize)> {
    let (mut doubtful, mut count) = ([0_u16; BLOCK + 1], 0);
    for (at, place) in places.iter_mut().enumerate() {
        place.margin -= losses[place.label];
        doubtful[count] = at as u16;
        count += usize::from(place.margin <= 0.0);
    }
    let mut moves = Vec::new();
    for at in doubtful[..count].iter().map(|&at| usize::from(at)) {
        let (mut label, mut best, mut second) = (0, f64::INFINITY, f64::INFINITY);
        for block in 0..centres.len.div_ceil(LANES) {
            let sums = centres.sums(block, point(first + at));
            if block > 0 && !sums.iter().fold(false, |any, &sum| any | (sum < second)) {
                continue;
            }
            for (centre, &sum) in (block * LANES..centres.len).zip(&sums) {
                let worse = if sum < best { best } else { sum };
                second = if worse < second { worse } else { second };
                label = std::hint::select_unpredictable(sum < best, centre, label);
                best = if sum < best { sum } else { best };
            }
        }
        let margin = second.sqrt() * (1.0 - 1e-9) - best.sqrt();
        let from = std::mem::replace(&mut places[at], Place { label, margin }).label;
        if from != label {
            moves.push((first + at, from));
        }
    }
    moves
}
