//! Which points lie in which bins.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::{Cover, Error, Interval, Lens};

/// The most bins that one point may lie in. Edges grow with its square.
pub const MAX_BINS_PER_POINT: usize = 1024;

/// The most memberships of points in bins, summed over one lens. They fill 1.6 GB.
pub const MAX_MEMBERSHIPS: usize = 200_000_000;

pub(crate) struct Bins {
    /// The intervals of each dimension.
    pub axes: Vec<Vec<Interval>>,
    /// The points of each bin that has any, ascending.
    pub members: BTreeMap<usize, Vec<usize>>,
    /// For each point of the data, the number of bins it lies in.
    pub depth: Vec<u16>,
    /// How many bin numbers there are, used or not.
    pub numbers: usize,
    /// The bin made of the last interval of each dimension.
    pub highest: usize,
}

impl Bins {
    /// Covers the points of `among`, which is ascending, where the lens is defined.
    pub fn new(covers: &[Cover], lens: &Lens, among: &[usize]) -> Result<Self, Error> {
        let values = lens.values();
        if values.ncols() == 0 {
            return Err(Error::param("lens", "of at least 1 dimension", 0));
        }
        let numbers = covers
            .iter()
            .try_fold(1_usize, |numbers, cover| numbers.checked_mul(cover.bins))
            .ok_or(Error::CoverTooLarge { what: "bins", limit: usize::MAX })?;
        let points: Vec<usize> = among.iter().copied().filter(|&p| lens.is_defined(p)).collect();
        let axes = (values.columns().into_iter().zip(covers))
            .map(|(axis, cover)| {
                cover.intervals(&points.iter().map(|&p| axis[p]).collect::<Vec<_>>())
            })
            .collect::<Result<Vec<_>, _>>()?;
        let spans = |point: usize| {
            axes.iter().enumerate().map(move |(d, axis)| holding(axis, values[[point, d]]))
        };

        let mut depth = vec![0; values.nrows()];
        let mut memberships = 0;
        for &point in &points {
            let count = spans(point).fold(1, |count, span| span.len().saturating_mul(count));
            if count > MAX_BINS_PER_POINT {
                let limit = MAX_BINS_PER_POINT;
                return Err(Error::CoverTooLarge { what: "bins for one point", limit });
            }
            memberships += count;
            if memberships > MAX_MEMBERSHIPS {
                return Err(Error::CoverTooLarge { what: "memberships", limit: MAX_MEMBERSHIPS });
            }
            depth[point] = count as u16;
        }

        let mut members = BTreeMap::<usize, Vec<usize>>::new();
        for &point in &points {
            // Each of the point's bins is one choice of an interval on every axis.
            for mut choice in 0..usize::from(depth[point]) {
                let bin = spans(point).zip(covers).fold(0, |bin, (span, cover)| {
                    let interval = span.start + choice % span.len();
                    choice /= span.len();
                    bin * cover.bins + interval
                });
                members.entry(bin).or_default().push(point);
            }
        }
        let highest = axes
            .iter()
            .zip(covers)
            .fold(0, |bin, (axis, cover)| bin * cover.bins + axis.len().max(1) - 1);
        Ok(Self { axes, members, depth, numbers, highest })
    }

    /// Whether the lens tells no two points apart.
    pub fn is_constant(&self) -> bool {
        self.axes.iter().flatten().all(|interval| interval.low == interval.high)
    }
}

/// The positions of the intervals that hold `value`.
fn holding(intervals: &[Interval], value: f64) -> Range<usize> {
    intervals.partition_point(|i| i.high < value)..intervals.partition_point(|i| i.low <= value)
}
