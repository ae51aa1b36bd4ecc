use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};
use tipoff_cluster::{Cut, Dendrogram, Linkage, LinkageParams, Metric};
use tipoff_core::{Watch, setters, unwatched};

use super::spearman_with;
use super::vif::Inverse;
use crate::check::{require, require_size};
use crate::{Column, Error, Frame};

/// Settings of decorrelation. Features are clustered by the distance 1 - |Spearman's ρ|, and the
/// most important of each cluster is kept. Then the one with the highest variance inflation
/// factor is removed until none is above the limit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DecorrelateParams {
    /// Default complete, so that `height` bounds every pair in a cluster.
    pub linkage: Linkage,
    /// Where the tree is cut, at least 0. Default 0.3, which is a |ρ| of 0.7.
    pub height: f64,
    /// At least 1. Default 10, as in the SHAP paper.
    pub max_vif: f64,
}

setters!(DecorrelateParams { linkage: Linkage, height: f64, max_vif: f64 });

impl Default for DecorrelateParams {
    fn default() -> Self {
        Self { linkage: Linkage::Complete, height: 0.3, max_vif: 10.0 }
    }
}

/// What became of a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// It stays.
    Kept,
    /// The feature at this place is the most important of its cluster.
    Represented(usize),
    /// Its variance inflation factor was the highest, and above the limit.
    Inflated,
    /// It is constant, or an exact linear combination of more important features.
    Collinear,
}

/// A feature whose correlations were measured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measured {
    /// Its name.
    pub feature: String,
    /// Its cluster, from 0.
    pub cluster: usize,
    /// Whether it stays, or why not.
    pub fate: Fate,
    /// Its variance inflation factor at the end, or when it was removed for that.
    pub vif: Option<f64>,
}

/// The correlations of a table's features, and which of them stay.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decorrelation {
    /// The columns of numbers or of two categories. Others have no order, and are all kept.
    pub features: Vec<Measured>,
    /// Spearman's ρ between them.
    pub correlations: Array2<f64>,
    /// Their clustering; its points are the places in `features`.
    pub dendrogram: Dendrogram,
    /// Where that was cut.
    pub height: f64,
}

impl Decorrelation {
    /// The place of the feature with this name, if it was measured.
    pub fn place(&self, name: &str) -> Option<usize> {
        self.features.iter().position(|measured| measured.feature == name)
    }

    /// False for the name of a feature that was removed.
    pub fn keeps(&self, name: &str) -> bool {
        self.place(name).is_none_or(|at| self.features[at].fate == Fate::Kept)
    }
}

/// The cells as numbers, unless they are of over two categories.
fn as_numbers(cells: &Column) -> Option<Vec<f64>> {
    match cells {
        Column::Numbers(numbers) => Some(numbers.clone()),
        Column::Categories(text) => {
            (text.levels().len() <= 2).then(|| text.codes().iter().map(|&c| c.into()).collect())
        }
    }
}

impl DecorrelateParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`], naming the first that is out of range.
    pub fn validate(&self) -> Result<(), Error> {
        require(self.height >= 0.0, "height", "at least 0", self.height)?;
        require(self.max_vif >= 1.0, "max_vif", "at least 1", self.max_vif)
    }

    /// Decides on every column of `frame`, given the `importance` of each. Of equals the earlier
    /// stays. O(columns² × (rows + columns)).
    ///
    /// # Errors
    /// Those of [`Self::validate`] and [`spearman`](super::spearman), and [`Error::Shape`] without
    /// one importance a column.
    pub fn fit(&self, frame: &Frame, importance: &[f64]) -> Result<Decorrelation, Error> {
        self.fit_with(frame, importance, unwatched)
    }

    /// [`Self::fit`], reporting progress.
    ///
    /// # Errors
    /// As [`Self::fit`], and [`Error::Cancelled`].
    pub fn fit_with(
        &self,
        frame: &Frame,
        importance: &[f64],
        watch: impl Watch,
    ) -> Result<Decorrelation, Error> {
        self.validate()?;
        require_size("importances", frame.columns().len(), importance.len())?;
        let columns: Vec<_> = (frame.columns().zip(importance))
            .filter_map(|((name, cells), importance)| Some((name, as_numbers(cells)?, importance)))
            .collect();
        let x = Array2::from_shape_fn((columns.len(), frame.rows()), |(c, row)| columns[c].1[row]);
        let correlations = spearman_with(x.t(), &watch)?;
        let linkage = LinkageParams::default().linkage(self.linkage).metric(Metric::Precomputed);
        let dendrogram = linkage.dendrogram(correlations.mapv(|rho| 1.0 - rho.abs()).view())?;
        let clusters = dendrogram.cut(Cut::Height(self.height))?;

        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by(|&a, &b| columns[b].2.total_cmp(columns[a].2));
        let (mut leaders, mut features) = (Vec::<usize>::new(), Vec::new());
        for (column, &cluster) in columns.iter().zip(&clusters) {
            features.push(Measured {
                feature: column.0.into(),
                cluster,
                fate: Fate::Kept,
                vif: None,
            });
        }
        for at in order {
            match leaders.iter().find(|&&leader| clusters[leader] == clusters[at]) {
                Some(&leader) => features[at].fate = Fate::Represented(leader),
                None => leaders.push(at),
            }
        }
        let fates = self.deflate(Inverse::new(x.select(Axis(0), &leaders).t()));
        for (leader, fate) in leaders.into_iter().zip(fates) {
            (features[leader].fate, features[leader].vif) = fate;
        }
        Ok(Decorrelation { features, correlations, dendrogram, height: self.height })
    }

    fn deflate(&self, mut inverse: Inverse) -> Vec<(Fate, Option<f64>)> {
        let mut fates = vec![(Fate::Collinear, None); inverse.holds.len()];
        loop {
            let mut worst = (self.max_vif * (1.0 + 2e-9), None);
            for column in (0..fates.len()).filter(|&column| inverse.holds[column]) {
                let factor = inverse.factor(column);
                fates[column] = (Fate::Kept, Some(factor));
                // Two columns alone inflate each other alike; rounding must not choose.
                if factor > worst.0 * (1.0 - 1e-9) {
                    worst = (factor, Some(column));
                }
            }
            let Some(column) = worst.1 else { return fates };
            fates[column].0 = Fate::Inflated;
            inverse.toggle(column);
        }
    }
}
