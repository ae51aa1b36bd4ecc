//! What graphs and selections share: checked inputs, and clustering one bin.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tipoff_core::Stage;

use crate::bins::Bins;
use crate::error::{Error, require_size};
use crate::{Clusterer, ClustererError, Lens, MapperParams, Points};

pub(crate) struct Job<'a> {
    params: &'a MapperParams,
    data: &'a dyn Points,
    clusterer: &'a dyn Clusterer,
    /// The points that take part, ascending.
    pub among: Vec<usize>,
    cancelled: AtomicBool,
}

/// The clusters of one bin, each ascending, in order of their first point.
pub(crate) struct Clusters {
    pub kept: Vec<Vec<usize>>,
    pub too_small: Vec<Vec<usize>>,
}

impl<'a> Job<'a> {
    pub fn new(
        params: &'a MapperParams,
        data: &'a dyn Points,
        clusterer: &'a dyn Clusterer,
        among: Option<&[usize]>,
    ) -> Result<Self, Error> {
        params.validate()?;
        clusterer.check_settings().map_err(|cause| Error::Clusterer { bin: None, cause })?;
        if data.holds_distances() != clusterer.takes_distances() {
            let (need, got) = match data.holds_distances() {
                true => ("one for precomputed distances, as the data holds", "coordinates"),
                false => ("one for coordinates, as the data holds", "precomputed distances"),
            };
            return Err(Error::param("clusterer", need, format_args!("one for {got}")));
        }
        let count = data.count();
        let mut among = among.map_or_else(|| (0..count).collect(), <[usize]>::to_vec);
        among.sort_unstable();
        among.dedup();
        if let Some(last) = among.last().filter(|&&last| last >= count) {
            let got = format_args!("point {last} of {count}, counting from 0");
            return Err(Error::param("among", "points of the data", got));
        }
        Ok(Self { params, data, clusterer, among, cancelled: AtomicBool::new(false) })
    }

    pub fn bins(&self, lens: &Lens) -> Result<Bins, Error> {
        require_size("lens values, one a point", self.data.count(), lens.values().nrows())?;
        Bins::new(&self.params.covers(lens.values().ncols())?, lens, &self.among)
    }

    /// Whether every point of a bin is sure to be in one of its nodes.
    pub fn keeps_every_point(&self) -> bool {
        self.clusterer.keeps_every_point() && self.params.min_cluster_size <= 1
    }

    /// Tells the watch of `units` more. One refusal stops every thread for good.
    pub fn advance(&self, stage: &Stage, units: usize) -> Result<(), Error> {
        if self.cancelled.load(Relaxed) || stage.advance(units).is_err() {
            self.cancelled.store(true, Relaxed);
            return Err(Error::Cancelled);
        }
        Ok(())
    }

    pub fn cluster(&self, bin: usize, points: &[usize], stage: &Stage) -> Result<Clusters, Error> {
        self.advance(stage, 0)?;
        let rows = self.data.gather(points);
        require_size("rows from `Points::gather`", points.len(), rows.nrows())?;
        // Bins run side by side, so their own counts would make no sense to the watch.
        let poll = |_| match self.advance(stage, 0) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        };
        let labels = self.clusterer.cluster_with(rows.view(), &poll);
        self.advance(stage, 0)?;
        let failure = |cause| Error::Clusterer { bin: Some(bin), cause };
        let labels = labels.map_err(|cause| failure(self.relocate(cause, points)))?;
        require_size("labels from the clusterer", points.len(), labels.len())?;

        let mut clusters = BTreeMap::<usize, Vec<usize>>::new();
        for (&point, label) in points.iter().zip(labels) {
            match label {
                Some(label) => clusters.entry(label).or_default().push(point),
                None if self.clusterer.keeps_every_point() => {
                    let broken = format!("point {point} is noise, despite `keeps_every_point`");
                    return Err(failure(broken.into()));
                }
                None => {}
            }
        }
        let mut clusters: Vec<_> = clusters.into_values().collect();
        clusters.sort_unstable();
        let large = |cluster: &Vec<usize>| cluster.len() >= self.params.min_cluster_size;
        let (kept, too_small) = clusters.into_iter().partition(large);
        Ok(Clusters { kept, too_small })
    }

    /// Makes an error about a row of the bin name the row of the whole data.
    fn relocate(&self, mut cause: ClustererError, points: &[usize]) -> ClustererError {
        if let Some(tipoff_cluster::Error::Value { row, col, .. }) = cause.downcast_mut() {
            *row = points.get(*row).copied().unwrap_or(*row);
            if self.data.holds_distances() {
                *col = points.get(*col).copied().unwrap_or(*col);
            }
        }
        cause
    }
}
