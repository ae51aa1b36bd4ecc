use serde::{Deserialize, Serialize};
use tipoff_core::setters;

use crate::error::require_size;
use crate::{Cover, Error};

/// Settings of a Mapper graph. The defaults keep every cluster as a node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MapperParams {
    /// Default 3 uniform bins with 25% overlap.
    pub cover: Cover,
    /// The intervals on each dimension of the lens, in place of the cover's one number. By default
    /// there are none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bins: Option<Vec<usize>>,
    /// A cluster of fewer points makes no node. Default 1.
    pub min_cluster_size: usize,
    /// Whether clusters with the same members make one node. Default `false`.
    pub merge_identical: bool,
}

setters!(MapperParams { cover: Cover, bins: Option<Vec<usize>>, min_cluster_size: usize, merge_identical: bool });

impl Default for MapperParams {
    fn default() -> Self {
        Self { cover: Cover::default(), bins: None, min_cluster_size: 1, merge_identical: false }
    }
}

impl MapperParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// Those of [`Cover::validate`], and [`Error::Param`] if `min_cluster_size` is 0.
    pub fn validate(&self) -> Result<(), Error> {
        if self.min_cluster_size == 0 {
            return Err(Error::param("min_cluster_size", "at least 1", 0));
        }
        self.bins.iter().flatten().try_for_each(|&bins| self.cover.bins(bins).validate())?;
        self.cover.validate()
    }

    /// The cover of each dimension of a lens.
    pub(crate) fn covers(&self, dimensions: usize) -> Result<Vec<Cover>, Error> {
        let Some(bins) = &self.bins else { return Ok(vec![self.cover; dimensions]) };
        require_size(
            "numbers of `bins`, one for each dimension of the lens",
            dimensions,
            bins.len(),
        )?;
        Ok(bins.iter().map(|&bins| self.cover.bins(bins)).collect())
    }
}
