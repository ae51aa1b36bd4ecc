//! Exact distances between diagrams.

mod assignment;
mod bottleneck;
mod line;
mod tree;
mod wasserstein;

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, unwatched};

pub use bottleneck::Bottleneck;
pub use wasserstein::{MAX_WASSERSTEIN_BARS, Wasserstein};

use crate::error::{Error, require_within};
use crate::{Diagram, MAX_CELLS};

/// How far apart two points of a diagram are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    /// The larger of the differences in birth and in death: L∞, as in GUDHI.
    #[default]
    Maximum,
    /// L2, as in persim.
    Euclidean,
    /// The sum of the two differences: L1.
    Manhattan,
}

impl Ground {
    /// The length of a vector whose parts are not negative.
    #[inline]
    fn norm(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Maximum if x > y => x,
            Self::Maximum => y,
            Self::Euclidean => (x * x + y * y).sqrt(),
            Self::Manhattan => x + y,
        }
    }

    #[inline]
    fn between(self, a: Point, b: Point) -> f64 {
        self.norm((a[0] - b[0]).abs(), (a[1] - b[1]).abs())
    }

    fn to_diagonal(self, [birth, death]: Point) -> f64 {
        (death - birth) * self.norm(0.5, 0.5)
    }
}

/// One entry of a [`Matching`]. `None` stands for the diagonal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BarMatch {
    /// The position of a bar in the first diagram.
    pub first: Option<usize>,
    /// The position of a bar in the second.
    pub second: Option<usize>,
    /// The ground distance between them.
    pub cost: f64,
}

/// An optimal matching of two diagrams.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Matching {
    /// The distance between the diagrams.
    pub distance: f64,
    /// Every bar of either diagram, once.
    pub matches: Vec<BarMatch>,
}

/// An exact distance between diagrams: [`Wasserstein`] or [`Bottleneck`].
///
/// Endless bars are matched with each other in order of birth, at the difference
/// in birth. If their numbers differ the distance is infinite: to avoid that,
/// use [`Diagram::capped`] or [`Diagram::without_endless`] first.
pub trait Distance: Sync {
    /// [`Self::matching`], reporting progress.
    ///
    /// # Errors
    /// As [`Self::matching`], and [`Error::Cancelled`].
    fn matching_with(&self, a: &Diagram, b: &Diagram, watch: &dyn Watch)
    -> Result<Matching, Error>;

    /// The distance, and a matching that attains it. Each distance states its cost.
    ///
    /// # Errors
    /// [`Error::MixedDirections`] if the diagrams' directions differ. For
    /// [`Wasserstein`], also [`Error::Param`] for an order outside 1 to 20 and
    /// [`Error::Limit`] past [`MAX_WASSERSTEIN_BARS`].
    fn matching(&self, a: &Diagram, b: &Diagram) -> Result<Matching, Error> {
        self.matching_with(a, b, &unwatched)
    }

    /// The distance alone, at the cost of [`Self::matching`].
    ///
    /// # Errors
    /// As [`Self::matching`].
    fn distance(&self, a: &Diagram, b: &Diagram) -> Result<f64, Error> {
        Ok(self.matching(a, b)?.distance)
    }

    /// The symmetric matrix of distances, from n(n − 1)/2 matchings run in parallel.
    ///
    /// # Errors
    /// As [`Self::matching`], and [`Error::Limit`] past 16,384 diagrams.
    fn matrix(&self, diagrams: &[Diagram]) -> Result<Array2<f64>, Error> {
        self.matrix_with(diagrams, &unwatched)
    }

    /// [`Self::matrix`], reporting the pairs compared.
    ///
    /// # Errors
    /// As [`Self::matrix`], and [`Error::Cancelled`].
    fn matrix_with(&self, diagrams: &[Diagram], watch: &dyn Watch) -> Result<Array2<f64>, Error> {
        let n = diagrams.len();
        require_within("diagrams", MAX_CELLS.isqrt(), n)?;
        let stage = Stage::new("comparing diagrams", n * n.saturating_sub(1) / 2, watch);
        let mut lower = vec![0.0; n * n];
        let pairs = lower.par_iter_mut().enumerate().filter(|(at, _)| at % n < at / n);
        pairs.try_for_each(|(at, cell)| {
            *cell = self.distance(&diagrams[at % n], &diagrams[at / n])?;
            Ok::<_, Error>(stage.advance(1)?)
        })?;
        Ok(Array2::from_shape_fn((n, n), |(i, j)| lower[i.max(j) * n + i.min(j)]))
    }
}

/// Birth and death, as rising times.
type Point = [f64; 2];

/// The partner of a point that is matched to the diagonal, or not yet at all.
const NOBODY: u32 = u32::MAX;

/// Matches two diagrams. `solve` gets the finite points of each and returns, for
/// each point of the first, its partner in the second or [`NOBODY`].
fn match_bars(
    diagrams: [&Diagram; 2],
    ground: Ground,
    solve: impl FnOnce([&[Point]; 2]) -> Result<Vec<u32>, Error>,
) -> Result<Vec<BarMatch>, Error> {
    if diagrams[0].direction != diagrams[1].direction {
        return Err(Error::MixedDirections);
    }
    let [(a_bars, a), (b_bars, b)] =
        diagrams.map(|d| d.finite_times().collect::<(Vec<_>, Vec<_>)>());
    let partners = solve([&a, &b])?;

    let mut matches = match_endless(diagrams);
    let mut taken = vec![false; b.len()];
    for (i, partner) in partners.into_iter().enumerate() {
        let j = (partner != NOBODY).then_some(partner as usize).inspect(|&j| taken[j] = true);
        let cost = j.map_or(ground.to_diagonal(a[i]), |j| ground.between(a[i], b[j]));
        matches.push(BarMatch { first: Some(a_bars[i]), second: j.map(|j| b_bars[j]), cost });
    }
    for j in (0..b.len()).filter(|&j| !taken[j]) {
        matches.push(BarMatch {
            first: None,
            second: Some(b_bars[j]),
            cost: ground.to_diagonal(b[j]),
        });
    }
    Ok(matches)
}

fn match_endless(diagrams: [&Diagram; 2]) -> Vec<BarMatch> {
    let [a, b] = diagrams.map(|diagram| {
        let endless = diagram.bars.iter().enumerate().filter(|(_, bar)| bar.death.is_none());
        let mut births: Vec<_> = endless.map(|(index, bar)| (index, bar.birth)).collect();
        births.sort_by(|x, y| x.1.total_cmp(&y.1));
        births
    });
    let pair = |nth: usize| {
        let (a, b) = (a.get(nth), b.get(nth));
        let cost = a.zip(b).map_or(f64::INFINITY, |(a, b)| (a.1 - b.1).abs());
        BarMatch { first: a.map(|bar| bar.0), second: b.map(|bar| bar.0), cost }
    };
    (0..a.len().max(b.len())).map(pair).collect()
}

fn largest_cost(matches: &[BarMatch]) -> f64 {
    matches.iter().fold(0.0, |largest, pair| pair.cost.max(largest))
}

/// Orders costs that are not negative by their bits, least first in a `BinaryHeap`.
fn least_first(cost: f64) -> std::cmp::Reverse<u64> {
    std::cmp::Reverse((cost + 0.0).to_bits())
}
