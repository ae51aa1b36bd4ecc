use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rand::seq::index;
use tipoff_cluster::{Cut, LinkageParams};
use tipoff_core::stream;

use crate::Error;
use crate::cases::{require_present_or_missing, rows_by_key};
use crate::check::require_at_least;
use crate::decorrelate::centred_ranks;

/// Ward's method is quadratic, so it sees at most this many rows.
const MOST_LINKED: usize = 2000;

/// Groups of similar rows, for [`average_effect_where`](super::CausalFit::average_effect_where).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Subgroups {
    /// Each row's group, from 0.
    pub labels: Vec<usize>,
    /// Groups by columns: the mean rank, from -1 for the lowest to 1 for the highest.
    pub profiles: Array2<f64>,
}

impl Subgroups {
    /// Cuts Ward's tree of the rows into at most `count` groups. It works on ranks, so that units
    /// and outliers do not matter; NaN has the middle rank. Past 2,000 rows a seeded sample is
    /// clustered, and the others join the nearest centre. O(cells × (log rows + `count`)) beyond that.
    ///
    /// # Errors
    /// [`Error::Param`] for a `count` of 0, [`Error::TooFew`] for an empty table, and
    /// [`Error::Value`] for a cell that is neither NaN nor within
    /// [`MAX_MAGNITUDE`](crate::MAX_MAGNITUDE).
    pub fn find(x: ArrayView2<f64>, count: usize, seed: u64) -> Result<Self, Error> {
        require_at_least("cells", 1, x.len())?;
        require_present_or_missing(x)?;
        let columns: Vec<_> = x.columns().into_iter().map(centred_ranks).collect();
        let ranks = Array2::from_shape_fn(x.dim(), |(row, column)| columns[column][row]);
        let rows = x.nrows();
        let mut drawn = index::sample(&mut stream(seed, 0), rows, rows.min(MOST_LINKED)).into_vec();
        drawn.sort_unstable();
        let linked = ranks.select(Axis(0), &drawn);
        let found = LinkageParams::default().cut(Cut::Count(count)).fit(linked.view())?;

        let members = rows_by_key(found.len(), |row| found[row]);
        let mut profiles = Array2::zeros((members.len(), x.ncols()));
        for (mut profile, rows) in profiles.rows_mut().into_iter().zip(&members) {
            profile.assign(&(linked.select(Axis(0), rows).sum_axis(Axis(0)) / rows.len() as f64));
        }
        let nearest = |row: ArrayView1<f64>| {
            let distances = (&profiles - &row).pow2().sum_axis(Axis(1));
            (0..members.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0)
        };
        let label = |row| {
            drawn.binary_search(&row).map_or_else(|_| nearest(ranks.row(row)), |at| found[at])
        };
        Ok(Self { labels: (0..rows).map(label).collect(), profiles })
    }
}
