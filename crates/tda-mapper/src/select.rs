//! Algorithm 1, doing only the clustering that can change its answer.

use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, setters, unwatched};

use crate::bins::Bins;
use crate::job::Job;
use crate::{Clusterer, Error, Lens, MapperParams, Points};

/// The bin of a lens in which the points of interest lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// The last interval of every dimension.
    #[default]
    Highest,
    /// The first interval of every dimension.
    Lowest,
    /// The bin with this number, as [`Cover`](crate::Cover) counts them from 0.
    Index(usize),
}

/// Settings of Algorithm 1 in Goel, Hansen and Kanniainen, "Topological Clustering
/// of Agents in Information Contagions: Application to Financial Markets".
///
/// For each lens it takes the clusters of the target bin and discards the soft
/// ones, which share a point with a cluster of another bin. It selects the
/// points that remain under every lens. A constant lens selects nobody.
///
/// The target bin is relative to the range, so even pure noise often has
/// somebody in it: a selection is a list of candidates, not a test.
///
/// The defaults with [`KMeansParams::default`](crate::KMeansParams) are the paper's.
///
/// ```
/// use tda_mapper::{KMeansParams, Lens, SelectionParams, Target, ndarray::array};
///
/// let x = array![[0.0, 0.0], [1.0, 9.0], [8.0, 8.0], [9.0, 1.0], [10.0, 10.0]];
/// let (first, second) = (Lens::from(x.column(0)), Lens::from(x.column(1)));
/// let lenses = [(&first, Target::Highest), (&second, Target::Highest)];
/// let (params, kmeans) = (SelectionParams::default(), KMeansParams::default());
///
/// let selected = params.select(&x, &lenses, &kmeans)?;
/// assert_eq!(selected, [2, 4]);
/// assert_eq!(params.select_among(&x, &lenses, &kmeans, &selected)?, [4]);
/// assert!(params.select(&x, &[(&first, Target::Index(3))], &kmeans).is_err());
/// # Ok::<(), tda_mapper::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SelectionParams {
    /// The settings of each lens's graph. `merge_identical` changes no selection.
    pub mapper: MapperParams,
    /// The permissive variant, which keeps soft clusters too. Default `false`.
    pub keep_soft_clusters: bool,
}

setters!(SelectionParams { mapper: MapperParams, keep_soft_clusters: bool });

impl SelectionParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// Those of [`MapperParams::validate`].
    pub fn validate(&self) -> Result<(), Error> {
        self.mapper.validate()
    }

    /// The selected points, ascending.
    ///
    /// No graph is built; [`MapperParams::graph`] gives those. Binning costs
    /// O(points) a lens, and only a bin that can change the answer is gathered
    /// and clustered, so unusable values in the others go unnoticed.
    ///
    /// | Case | Bins clustered for a lens |
    /// |---|---|
    /// | No point is left that every lens could select | None |
    /// | No point can be dropped, and soft clusters are kept or no target point is in another bin | None |
    /// | No point can be dropped | The target |
    /// | Otherwise | The target, and bins that share points with its candidates' clusters |
    ///
    /// No point can be dropped if [`Clusterer::keeps_every_point`] and `min_cluster_size` is 1.
    ///
    /// # Errors
    /// Those of [`MapperParams::graph`], and [`Error::Param`] if `lenses` is
    /// empty or a [`Target::Index`] is past the cover.
    pub fn select(
        &self,
        data: &dyn Points,
        lenses: &[(&Lens, Target)],
        clusterer: &dyn Clusterer,
    ) -> Result<Vec<usize>, Error> {
        self.select_with(data, lenses, clusterer, None, unwatched)
    }

    /// [`Self::select`] on the points of `among` alone, such as an earlier
    /// selection. The covers span their range, and indices stay those of `data`.
    ///
    /// # Errors
    /// As [`Self::select`], and [`Error::Param`] if `among` names a point that does not exist.
    pub fn select_among(
        &self,
        data: &dyn Points,
        lenses: &[(&Lens, Target)],
        clusterer: &dyn Clusterer,
        among: &[usize],
    ) -> Result<Vec<usize>, Error> {
        self.select_with(data, lenses, clusterer, Some(among), unwatched)
    }

    /// [`Self::select`] or [`Self::select_among`], reporting the lenses finished.
    ///
    /// # Errors
    /// As [`Self::select_among`], and [`Error::Cancelled`].
    pub fn select_with(
        &self,
        data: &dyn Points,
        lenses: &[(&Lens, Target)],
        clusterer: &dyn Clusterer,
        among: Option<&[usize]>,
        watch: impl Watch,
    ) -> Result<Vec<usize>, Error> {
        if lenses.is_empty() {
            return Err(Error::param("lenses", "at least one lens", 0));
        }
        let job = Job::new(&self.mapper, data, clusterer, among)?;
        self.run(&job, lenses, &Stage::new("selecting by lens", lenses.len(), &watch))
    }

    fn run(
        &self,
        job: &Job,
        lenses: &[(&Lens, Target)],
        stage: &Stage,
    ) -> Result<Vec<usize>, Error> {
        let levels = (lenses.iter())
            .map(|&(lens, target)| Level::new(job.bins(lens)?, target))
            .collect::<Result<Vec<_>, _>>()?;
        // If nothing is dropped, a point in two bins makes its own cluster soft.
        let shared_is_soft = job.keeps_every_point() && !self.keep_soft_clusters;
        let mut candidates = levels[0].points().to_vec();
        for level in &levels {
            candidates.retain(|&point| {
                holds(level.points(), point) && !(shared_is_soft && level.is_shared(point))
            });
        }
        for level in &levels {
            let foregone = job.keeps_every_point()
                && (self.keep_soft_clusters || !level.points().iter().any(|&p| level.is_shared(p)));
            if !candidates.is_empty() && !foregone {
                let mut clusters = job.cluster(level.target, level.points(), stage)?.kept;
                clusters.retain(|cluster| cluster.iter().any(|&point| holds(&candidates, point)));
                if !self.keep_soft_clusters {
                    level.discard_soft(&mut clusters, job, stage)?;
                }
                let mut remaining = clusters.concat();
                remaining.sort_unstable();
                candidates.retain(|&point| holds(&remaining, point));
            }
            job.advance(stage, 1)?;
        }
        Ok(candidates)
    }
}

/// One lens's bins, and which of them is the target.
struct Level {
    bins: Bins,
    target: usize,
}

impl Level {
    fn new(mut bins: Bins, target: Target) -> Result<Self, Error> {
        let target = match target {
            Target::Highest => bins.highest,
            Target::Lowest => 0,
            Target::Index(bin) if bin < bins.numbers => bin,
            Target::Index(bin) => {
                let got = format_args!("bin {bin} of {}, counting from 0", bins.numbers);
                return Err(Error::param("target", "a bin of the cover", got));
            }
        };
        if bins.is_constant() {
            bins.members.clear();
        }
        Ok(Self { bins, target })
    }

    /// The points of the target bin.
    fn points(&self) -> &[usize] {
        self.bins.members.get(&self.target).map_or(&[], Vec::as_slice)
    }

    fn is_shared(&self, point: usize) -> bool {
        self.bins.depth[point] > 1
    }

    /// Removes the target clusters that share a point with a cluster of another bin.
    fn discard_soft(
        &self,
        clusters: &mut Vec<Vec<usize>>,
        job: &Job,
        stage: &Stage,
    ) -> Result<(), Error> {
        if job.keeps_every_point() {
            clusters.retain(|cluster| !cluster.iter().any(|&point| self.is_shared(point)));
            return Ok(());
        }
        let mut cluster_of = vec![None; self.bins.depth.len()];
        for (index, cluster) in clusters.iter().enumerate() {
            cluster.iter().for_each(|&point| cluster_of[point] = Some(index));
        }
        let mut hard = vec![true; clusters.len()];
        for (&bin, points) in &self.bins.members {
            let at_stake = |&point: &usize| cluster_of[point].is_some_and(|index| hard[index]);
            if bin != self.target && points.iter().any(at_stake) {
                let theirs = job.cluster(bin, points, stage)?.kept.concat();
                theirs.iter().filter_map(|&point| cluster_of[point]).for_each(|i| hard[i] = false);
            }
        }
        clusters.retain(|cluster| cluster_of[cluster[0]].is_some_and(|index| hard[index]));
        Ok(())
    }
}

fn holds(ascending: &[usize], point: usize) -> bool {
    ascending.binary_search(&point).is_ok()
}
