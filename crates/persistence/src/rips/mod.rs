//! Vietoris-Rips persistence.
//!
//! The edges enter one at a time, each with every simplex that it completes. Those simplices are a
//! cone over the edge's lune: the points that are already joined to both of its ends. So homology
//! can change only where a lune is empty, in pieces or has a loop, and nearly all are none of
//! these. Bit sets find the few that are, and only their simplices enter a matrix reduction.
//! Compare Koyama, Mémoli, Robins and Turner, "Faster computation of degree-1 persistent homology
//! using the reduced Vietoris-Rips filtration".

mod classes;
mod filtration;
mod lune;

use ndarray::{Array2, ArrayView1, ArrayView2};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, unwatched};

use crate::error::{Error, require, require_within};
use crate::grid::require_ordinary;
use crate::{Diagram, Direction, MAX_CELLS};
use filtration::{Edge, Filtration};

/// The most points of a Rips complex. Their edges fill up to 3 GB.
pub const MAX_RIPS_POINTS: usize = 16_384;

/// Settings of Vietoris-Rips persistence, modulo 2. The defaults and the bars are Ripser's: an
/// edge enters at its length, and bars of no length are left out.
///
/// ```
/// # use {ndarray::array, persistence::{Bar, RipsParams}};
/// let corners = array![[0.0, 0.0], [3.0, 0.0], [3.0, 4.0], [0.0, 4.0]];
/// let diagrams = RipsParams::default().of_points(corners.view())?;
/// assert_eq!(diagrams[0].len(), 4);
/// assert_eq!(diagrams[1].bars(), [Bar::new(4.0, 5.0)]);
/// # Ok::<(), persistence::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RipsParams {
    /// The highest homology dimension wanted, from 0 to 2. Default 1.
    pub max_dimension: usize,
    /// Longer edges never enter, so a bar that would outlast this is endless. By default all do.
    pub max_edge: Option<f64>,
}

setters!(RipsParams { max_dimension: usize, max_edge: Option<f64> });

impl Default for RipsParams {
    fn default() -> Self {
        Self { max_dimension: 1, max_edge: None }
    }
}

impl RipsParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a dimension above 2, or a `max_edge` that is negative or NaN.
    pub fn validate(&self) -> Result<(), Error> {
        require(self.max_dimension <= 2, "max_dimension", "0, 1 or 2", self.max_dimension)?;
        require(
            self.max_edge.is_none_or(|most| most >= 0.0),
            "max_edge",
            "0 or more",
            self.max_edge,
        )
    }

    /// The diagram of each dimension from 0, for the rows of `points` under Euclidean distance.
    ///
    /// Memory is up to 12n² bytes, and more for dimension 2. Time is usually O(n³ / 64), and some
    /// multiple of that for dimension 2.
    ///
    /// # Errors
    /// Those of [`Self::validate`]; [`Error::Value`] for a coordinate that is NaN or beyond 1e100;
    /// [`Error::Limit`] past [`MAX_RIPS_POINTS`].
    pub fn of_points(&self, points: ArrayView2<f64>) -> Result<Vec<Diagram>, Error> {
        self.of_points_with(points, unwatched)
    }

    /// [`Self::of_points`], reporting the edges that have entered.
    ///
    /// # Errors
    /// As [`Self::of_points`], and [`Error::Cancelled`].
    pub fn of_points_with(
        &self,
        points: ArrayView2<f64>,
        watch: impl Watch,
    ) -> Result<Vec<Diagram>, Error> {
        require_ordinary("points", points)?;
        let columns = points.t().as_standard_layout().into_owned();
        let row = |point: usize, lengths: &mut [f64]| {
            lengths.fill(0.0);
            for column in columns.outer_iter().filter_map(|column| column.to_slice()) {
                lengths
                    .iter_mut()
                    .zip(column)
                    .for_each(|(sum, at)| *sum += (at - column[point]).powi(2));
            }
            lengths.iter_mut().for_each(|sum| *sum = sum.sqrt());
        };
        self.compute(points.nrows(), row, &watch)
    }

    /// [`Self::of_points`] for a square matrix of distances. Only the part below the diagonal is
    /// used, and an infinite distance is an edge that never enters.
    ///
    /// # Errors
    /// Those of [`Self::validate`]; [`Error::Param`] unless the matrix is square, symmetric to a
    /// millionth, zero on the diagonal and nowhere negative or NaN; [`Error::Limit`] past
    /// [`MAX_RIPS_POINTS`].
    pub fn of_distances(&self, distances: ArrayView2<f64>) -> Result<Vec<Diagram>, Error> {
        self.of_distances_with(distances, unwatched)
    }

    /// [`Self::of_distances`], reporting the edges that have entered.
    ///
    /// # Errors
    /// As [`Self::of_distances`], and [`Error::Cancelled`].
    pub fn of_distances_with(
        &self,
        distances: ArrayView2<f64>,
        watch: impl Watch,
    ) -> Result<Vec<Diagram>, Error> {
        require(distances.is_square(), "distances", "a square matrix", distances.dim())?;
        let scale =
            distances.fold(0.0, |most: f64, &d| if d.is_finite() { most.max(d) } else { most });
        let is_sound = |&((a, b), &length): &((usize, usize), &f64)| {
            let mirror = if a == b { 0.0 } else { distances[[b, a]] };
            let is_in_range =
                (0.0..=crate::MAX_MAGNITUDE).contains(&length) || length == f64::INFINITY;
            is_in_range && (length == mirror || (length - mirror).abs() <= 1e-6 * scale)
        };
        if let Some((at, length)) = distances.indexed_iter().find(|cell| !is_sound(cell)) {
            let need = "symmetric, from 0 to 1e100 or infinite, and 0 on the diagonal";
            return Err(Error::param("distances", need, format_args!("{length} at {at:?}")));
        }
        let row = |point: usize, lengths: &mut [f64]| {
            lengths
                .iter_mut()
                .zip(distances.row(point))
                .for_each(|(to, length)| *to = length + 0.0);
        };
        self.compute(distances.nrows(), row, &watch)
    }

    /// `row` fills in a point's distances to those before it.
    fn compute(
        &self,
        points: usize,
        row: impl Fn(usize, &mut [f64]),
        watch: &dyn Watch,
    ) -> Result<Vec<Diagram>, Error> {
        self.validate()?;
        require_within("points", MAX_RIPS_POINTS, points)?;
        let most = self.max_edge.unwrap_or(f64::MAX).min(f64::MAX);
        let (mut lengths, mut farthest) = (vec![0.0; points], vec![0.0_f64; points]);
        let stage = Stage::new("measuring distances", 2 * points, watch);
        for point in 0..points {
            row(point, &mut lengths[..point]);
            let mut own = 0.0;
            for (far, &length) in farthest.iter_mut().zip(&lengths[..point]) {
                (*far, own) = (far.max(length), length.max(own));
            }
            farthest[point] = own;
            stage.advance(1)?;
        }
        // Once one point is joined to all the others, the complex is a cone for good.
        let most = farthest.into_iter().fold(most, f64::min);
        let mut edges = Vec::new();
        for point in 0..points {
            row(point, &mut lengths[..point]);
            let short = lengths[..point].iter().enumerate().filter(|(_, length)| **length <= most);
            edges.extend(short.map(|(other, length)| Edge {
                bits: length.to_bits(),
                ends: [other as u16, point as u16],
            }));
            stage.advance(1)?;
        }
        edges.par_sort_unstable_by_key(|edge| edge.bits);
        let bars = Filtration::new(points, &edges, self.max_dimension).run(watch)?;
        let diagram =
            |(dimension, bars)| Diagram { dimension, direction: Direction::Sublevel, bars };
        Ok(bars.into_iter().enumerate().take(self.max_dimension + 1).map(diagram).collect())
    }
}

/// Takens's delay embedding: row t holds `series` at t, t + `delay` and so on, in `dimension`
/// columns. A series that repeats itself becomes a loop.
///
/// ```
/// # use ndarray::array;
/// let cloud = persistence::delay_embedding(array![1.0, 2.0, 3.0, 4.0].view(), 2, 2)?;
/// assert_eq!(cloud, array![[1.0, 3.0], [2.0, 4.0]]);
/// # Ok::<(), persistence::Error>(())
/// ```
///
/// # Errors
/// [`Error::Param`] if `dimension` or `delay` is 0, or the series is too short for one row, and
/// [`Error::Limit`] past [`MAX_CELLS`] values.
pub fn delay_embedding(
    series: ArrayView1<f64>,
    dimension: usize,
    delay: usize,
) -> Result<Array2<f64>, Error> {
    require(dimension > 0, "dimension", "at least 1", dimension)?;
    require(delay > 0, "delay", "at least 1", delay)?;
    let rows = series.len().saturating_sub((dimension - 1).saturating_mul(delay));
    require(rows > 0, "series", "longer than (dimension - 1) × delay", series.len())?;
    require_within("embedded values", MAX_CELLS, rows.saturating_mul(dimension))?;
    Ok(Array2::from_shape_fn((rows, dimension), |(row, column)| series[row + column * delay]))
}
