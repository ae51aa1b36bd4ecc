//! A figure for each point, from its distances to the others.

use ndarray::ArrayView2;
use rayon::prelude::*;
use tipoff_core::{Stage, Watch};

use crate::error::{Error, require};
use crate::space::Space;
use crate::{Metric, NeighbourIndex};

/// So many points, evenly spread over the rows, show how far the radius reaches.
const PROBES: usize = 8;

/// A search beats measuring every distance if it finds less than this share of the points.
const SPARSE: f64 = 0.1;

/// For each row of `x`, in parallel, what `summarise` makes of its distances of at most `radius` to
/// all rows, itself included. They come in no particular order, but in the same one on any number
/// of threads. O(n² × columns), and less where the radius takes in few.
///
/// # Errors
/// [`Error::Param`] for a negative radius, those of [`NeighbourIndex::new`], and
/// [`Error::Cancelled`].
pub fn summarise_distances<T: Send>(
    x: ArrayView2<f64>,
    metric: Metric,
    radius: f64,
    summarise: impl Fn(&[f64]) -> T + Sync,
    watch: impl Watch,
) -> Result<Vec<T>, Error> {
    require(radius >= 0.0, "radius", "0 or more", radius)?;
    let space = Space::new(x, metric)?;
    let measure = |row: usize, distances: &mut Vec<f64>| {
        space.distances(x.row(row), distances);
        if distances.iter().fold(false, |any, &distance| any | (distance > radius)) {
            // `retain` would branch on each, which cannot be predicted.
            let mut kept = 0;
            for at in 0..distances.len() {
                distances[kept] = distances[at];
                kept += usize::from(distances[at] <= radius);
            }
            distances.truncate(kept);
        }
    };
    let (probes, mut near) =
        ((0..x.nrows()).step_by(x.nrows().div_ceil(PROBES).max(1)), Vec::new());
    let most = SPARSE * (probes.len() * x.nrows()) as f64;
    let found = probes.map(|row| {
        measure(row, &mut near);
        near.len()
    });
    let index = ((found.sum::<usize>() as f64) < most)
        .then(|| NeighbourIndex::new(x, metric))
        .transpose()?;

    let stage = Stage::new("measuring distances", x.nrows(), &watch);
    let one = |distances: &mut Vec<f64>, row| {
        distances.clear();
        match &index {
            Some(index) => {
                index.visit_within(x.row(row), radius, |_, distance| distances.push(distance))
            }
            None => measure(row, distances),
        }
        stage.advance(1)?;
        Ok(summarise(distances))
    };
    (0..x.nrows()).into_par_iter().map_init(Vec::new, one).collect()
}
