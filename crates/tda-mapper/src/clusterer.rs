use ndarray::ArrayView2;
use tipoff_cluster::{DbscanParams, KMeansParams, LinkageParams, Metric};
use tipoff_core::{Watch, unwatched};

/// For each point of a bin, any number that names its cluster, or `None` for noise.
pub type Labels = Vec<Option<usize>>;

/// Any error. It comes back inside [`Error::Clusterer`](crate::Error::Clusterer).
pub type ClustererError = Box<dyn std::error::Error + Send + Sync>;

/// Splits the points of one bin into clusters.
///
/// [`KMeansParams`], [`DbscanParams`] and [`LinkageParams`] are clusterers. The
/// same rows must always give the same clusters, as bins are clustered in any
/// order and some are skipped.
///
/// ```
/// use tda_mapper::ndarray::{ArrayView2, array};
/// use tda_mapper::{Clusterer, ClustererError, Labels, Lens, MapperParams};
///
/// struct BySign;
///
/// impl Clusterer for BySign {
///     fn cluster(&self, rows: ArrayView2<f64>) -> Result<Labels, ClustererError> {
///         Ok(rows.outer_iter().map(|row| Some(usize::from(row.sum() > 0.0))).collect())
///     }
///
///     fn keeps_every_point(&self) -> bool {
///         true
///     }
/// }
///
/// let lens = Lens::from(vec![7.0; 3]);
/// let mapper = MapperParams::default().graph(&array![[1.0], [-1.0], [2.0]], &lens, &BySign)?;
/// assert_eq!(mapper.component_labels(), [Some(0), Some(1), Some(0)]);
/// # Ok::<(), tda_mapper::Error>(())
/// ```
pub trait Clusterer: Sync {
    /// One label for each of `rows`, of which there is at least one.
    ///
    /// # Errors
    /// Whatever the implementation chooses.
    fn cluster(&self, rows: ArrayView2<f64>) -> Result<Labels, ClustererError>;

    /// What Mapper calls. Override it if one bin can take long: call `watch`
    /// now and then, and return any error once it breaks.
    ///
    /// # Errors
    /// As [`Self::cluster`].
    fn cluster_with(
        &self,
        rows: ArrayView2<f64>,
        watch: &dyn Watch,
    ) -> Result<Labels, ClustererError> {
        let _ = watch;
        self.cluster(rows)
    }

    /// A promise that no label is ever `None`, which lets selection skip most
    /// clustering. The default, `false`, is always safe.
    fn keeps_every_point(&self) -> bool {
        false
    }

    /// Whether the rows must be a square matrix of distances. It must agree
    /// with [`Points::holds_distances`](crate::Points::holds_distances). The default is `false`.
    fn takes_distances(&self) -> bool {
        false
    }

    /// Checks the settings. It is called first, even if no bin is then clustered.
    ///
    /// # Errors
    /// Whatever the implementation chooses; by default none.
    fn check_settings(&self) -> Result<(), ClustererError> {
        Ok(())
    }
}

macro_rules! built_in {
    ($params:ty, |$this:ident, $rows:ident, $watch:ident| {
        labels: $labels:expr,
        keeps_every_point: $keeps:expr,
        takes_distances: $distances:expr $(,)?
    }) => {
        impl Clusterer for $params {
            fn cluster(&self, rows: ArrayView2<f64>) -> Result<Labels, ClustererError> {
                self.cluster_with(rows, &unwatched)
            }

            fn cluster_with(
                &$this,
                $rows: ArrayView2<f64>,
                $watch: &dyn Watch,
            ) -> Result<Labels, ClustererError> {
                Ok($labels)
            }

            fn keeps_every_point(&$this) -> bool {
                $keeps
            }

            fn takes_distances(&$this) -> bool {
                $distances
            }

            fn check_settings(&self) -> Result<(), ClustererError> {
                Ok(self.validate()?)
            }
        }
    };
}

built_in!(KMeansParams, |self, rows, watch| {
    labels: self.labels_with(rows, watch)?.into_iter().map(Some).collect(),
    keeps_every_point: true,
    takes_distances: false,
});

built_in!(DbscanParams, |self, rows, watch| {
    labels: self.fit_with(rows, watch)?.labels,
    keeps_every_point: self.min_points <= 1,
    takes_distances: self.metric == Metric::Precomputed,
});

built_in!(LinkageParams, |self, rows, watch| {
    labels: self.fit_with(rows, watch)?.into_iter().map(Some).collect(),
    keeps_every_point: true,
    takes_distances: self.metric == Metric::Precomputed,
});
