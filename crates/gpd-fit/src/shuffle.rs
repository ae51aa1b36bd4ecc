//! Which rows a permutation may exchange.

use std::collections::BTreeMap;

use ndarray::ArrayView1;
use rand::seq::SliceRandom;
use statrs::statistics::{Data, Median};
use tipoff_core::Stream;

use crate::Clouds;

/// Below this [`Shuffle::mixing`], windows are too unlike in size to give power.
const POOR_MIXING: f64 = 0.75;
/// Above this z-score, the rows of a window count as dependent.
const DEPENDENT: f64 = 1.28;

/// What a permutation test moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exchange {
    /// Whole windows, each swapped only with windows of as many rows. That keeps
    /// both sample sizes, and is exact if such windows are exchangeable.
    Windows,
    /// Single rows. This is used only when swapping windows would move under
    /// three quarters as many rows, because their sizes differ between the
    /// samples, and no column shows rows of a window to be alike.
    Rows,
}

/// An assignment of windows to the two samples.
pub(crate) struct Shuffle<'a> {
    pub exchange: Exchange,
    strata: Vec<Stratum<'a>>,
}

/// The windows of one size. The first `in_first` are in the first sample.
#[derive(Default)]
struct Stratum<'a> {
    windows: Vec<&'a [usize]>,
    in_first: usize,
}

impl<'a> Shuffle<'a> {
    /// Starts at the observed assignment.
    pub fn new(clouds: &'a Clouds) -> Self {
        let whole = Self::of(clouds, Exchange::Windows);
        let alike = |column| dependence(column, &clouds.windows) > DEPENDENT;
        if whole.mixing() >= POOR_MIXING || clouds.points.columns().into_iter().any(alike) {
            return whole;
        }
        Self::of(clouds, Exchange::Rows)
    }

    fn of(clouds: &'a Clouds, exchange: Exchange) -> Self {
        let longest = if exchange == Exchange::Rows { 1 } else { usize::MAX };
        let mut by_size = BTreeMap::<usize, Stratum>::new();
        for (sample, windows) in clouds.windows.iter().enumerate() {
            for window in windows.iter().flat_map(|window| window.chunks(longest)) {
                let stratum = by_size.entry(window.len()).or_default();
                stratum.windows.push(window);
                stratum.in_first += usize::from(sample == 0);
            }
        }
        Self { exchange, strata: by_size.into_values().collect() }
    }

    /// The rows that a shuffle moves on average, as a share of those that a
    /// shuffle of single rows would.
    pub fn mixing(&self) -> f64 {
        let moved = |[a, b]: [f64; 2]| a * b / (a + b);
        let rows = self.strata.iter().map(|Stratum { windows, in_first }| {
            [*in_first, windows.len() - in_first].map(|count| (count * windows[0].len()) as f64)
        });
        let all = rows.clone().fold([0.0; 2], |all, rows| [all[0] + rows[0], all[1] + rows[1]]);
        rows.map(moved).sum::<f64>() / moved(all)
    }

    pub fn shuffle(&mut self, rng: &mut Stream) {
        self.strata.iter_mut().for_each(|stratum| stratum.windows.shuffle(rng));
    }

    /// The windows now in sample 0 or 1.
    pub fn windows(&self, sample: usize) -> impl Iterator<Item = &'a [usize]> + Clone {
        self.strata.iter().flat_map(move |stratum| {
            let (first, second) = stratum.windows.split_at(stratum.in_first);
            [first, second][sample].iter().copied()
        })
    }
}

/// A z-score for rows of one window lying on the same side of their sample's median.
fn dependence(column: ArrayView1<f64>, windows: &[Vec<Vec<usize>>; 2]) -> f64 {
    let (mut products, mut variance) = (0.0, 0.0);
    for windows in windows {
        let values: Vec<f64> = windows.iter().flatten().map(|&row| column[row]).collect();
        let median = Data::new(values).median();
        for window in windows {
            // Signs keep one wild value from deciding.
            let sides: f64 = window.iter().map(|&row| (column[row] - median).signum()).sum();
            let len = window.len() as f64;
            products += (sides * sides - len) / 2.0;
            variance += len * (len - 1.0) / 2.0;
        }
    }
    products / variance.sqrt()
}
