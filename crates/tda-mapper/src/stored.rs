//! The JSON of a graph, and the checks on loading it.

use serde::{Deserialize, Serialize};

use crate::{Dropped, Error, Interval, MAX_BINS_PER_POINT, MapperGraph, MapperNode, MapperParams};

/// Format 2 adds bins for each dimension. A graph is written as format 1 wherever that holds it.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Format {
    First(tipoff_core::Format<1>),
    Second(tipoff_core::Format<2>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stored {
    format: Format,
    params: MapperParams,
    points: usize,
    intervals: Vec<Vec<Interval>>,
    nodes: Vec<MapperNode>,
    edges: Vec<StoredEdge>,
    dropped: Vec<Dropped>,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredEdge {
    source: usize,
    target: usize,
    shared: usize,
}

impl MapperGraph {
    /// The graph as JSON of format 1, or 2 with [`MapperParams::bins`], which [`Self::from_json`]
    /// reads back exactly. Linear in its size.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a graph holds no map, so it always serializes")
    }

    /// Reads what [`Self::to_json`] wrote, and links the nodes again to check the edges.
    /// Linear in the text, plus for each point the square of its number of nodes.
    ///
    /// # Errors
    /// [`Error::Json`] if the text has another shape, [`Error::Format`] for
    /// another version, [`Error::Param`] for impossible settings, and
    /// [`Error::Damaged`] if its intervals, nodes, edges and dropped points disagree.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let stored = || serde_json::Deserializer::from_str(text);
        tipoff_core::Format::<1>::check(&mut stored())
            .or_else(|_| tipoff_core::Format::<2>::check(&mut stored()))?;
        serde_json::from_str::<Stored>(text).map_err(Error::Json)?.try_into()
    }

    fn stored_edges(&self) -> Vec<StoredEdge> {
        self.edges().map(|(source, target, shared)| StoredEdge { source, target, shared }).collect()
    }
}

impl From<MapperGraph> for Stored {
    fn from(mapper: MapperGraph) -> Self {
        Self {
            format: if mapper.params().bins.is_some() {
                Format::Second(Default::default())
            } else {
                Format::First(Default::default())
            },
            params: mapper.params().clone(),
            points: mapper.point_count(),
            intervals: mapper.intervals().to_vec(),
            nodes: mapper.graph().node_weights().cloned().collect(),
            edges: mapper.stored_edges(),
            dropped: mapper.dropped().to_vec(),
        }
    }
}

impl TryFrom<Stored> for MapperGraph {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        stored.params.validate()?;
        stored.check_parts().and_then(|()| stored.check_points()).map_err(Error::Damaged)?;
        let Stored { params, points, intervals, nodes, edges, dropped, .. } = stored;
        let mapper = Self::link(params, points, intervals, nodes, dropped);
        if mapper.stored_edges() != edges {
            return Err(Error::Damaged("the edges are not those that the members imply".into()));
        }
        Ok(mapper)
    }
}

impl Stored {
    fn check_parts(&self) -> Result<(), String> {
        let covers = self.params.covers(self.intervals.len()).map_err(|error| error.to_string())?;
        let axes = || self.intervals.iter().zip(covers.iter().map(|cover| cover.bins));
        for (dimension, (axis, base)) in axes().enumerate() {
            let ordered = axis.iter().all(|interval| interval.low <= interval.high)
                && axis.is_sorted_by(|a, b| a.low <= b.low && a.high <= b.high);
            if !ordered || ![0, 1, base].contains(&axis.len()) {
                return Err(format!(
                    "the intervals of dimension {dimension} do not form the cover"
                ));
            }
        }
        let exists = |&bin: &usize| {
            let digit = |rest: usize, (axis, base): (&Vec<_>, usize)| {
                (rest % base < axis.len()).then(|| rest / base)
            };
            axes().rev().try_fold(bin, digit) == Some(0)
        };
        let proper = |list: &[usize]| !list.is_empty() && list.is_sorted_by(|a, b| a < b);
        for (index, node) in self.nodes.iter().enumerate() {
            let summarised = node.lens.len() == self.intervals.len()
                && (node.lens.iter())
                    .all(|s| s.count == node.members.len() && (s.min..=s.max).contains(&s.mean));
            if !proper(&node.members) || node.members.iter().any(|&point| point >= self.points) {
                return Err(format!("node {index} needs ascending members below {}", self.points));
            } else if !proper(&node.bins) || !node.bins.iter().all(exists) {
                return Err(format!("node {index} needs ascending bins of the cover"));
            } else if !summarised {
                return Err(format!("the statistics of node {index} do not fit its members"));
            }
        }
        Ok(())
    }

    /// Checks that each point is a member or dropped, and never both.
    fn check_points(&self) -> Result<(), String> {
        let members = || self.nodes.iter().flat_map(|node| &node.members);
        // This comes before allocating, as `points` could be any number.
        if self.points > members().count() + self.dropped.len() {
            return Err(format!("fewer than its {} points are accounted for", self.points));
        }
        let mut depth = vec![0; self.points];
        members().for_each(|&point| depth[point] += 1);
        if let Some(point) = depth.iter().position(|&nodes| nodes > MAX_BINS_PER_POINT) {
            return Err(format!("point {point} is in more than {MAX_BINS_PER_POINT} nodes"));
        }
        let outside = (0..self.points).filter(|&point| depth[point] == 0);
        if !outside.eq(self.dropped.iter().map(|dropped| dropped.point)) {
            return Err("the dropped points are not those outside every node".into());
        }
        Ok(())
    }
}
