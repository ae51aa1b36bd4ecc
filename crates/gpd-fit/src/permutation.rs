use rand::RngExt;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Stream, Watch, setters, stream, unwatched};

use crate::Clouds;
use crate::error::{Error, require_finite};
use crate::shuffle::{Exchange, Shuffle};

/// Settings of the permutation tests.
///
/// With B permutations, of which k are at least as extreme as the data,
/// p = (1 + k) / (1 + B). A test stops early, after L permutations, once
/// `enough` of them were that extreme, and then p = `enough` / L. This is the
/// sequential rule of Besag and Clifford: the p-value stays valid at every level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PermutationParams {
    /// The most permutations. Default 999, so the least p-value is 0.001.
    pub permutations: usize,
    /// Extreme permutations after which to stop. The default, 20, takes about
    /// 100 permutations when the samples are alike.
    pub enough: usize,
    /// Default 0.
    pub seed: u64,
    /// Which random stream of the seed to use. Give each of many tests its own,
    /// so that their errors are independent. Default 0.
    pub stream: u64,
}

setters!(PermutationParams { permutations: usize, enough: usize, seed: u64, stream: u64 });

impl Default for PermutationParams {
    fn default() -> Self {
        Self { permutations: 999, enough: 20, seed: 0, stream: 0 }
    }
}

/// The outcome of a permutation test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PermutationTest {
    /// The statistic of the data.
    pub statistic: f64,
    /// The chance of one as extreme if labels did not matter.
    pub p_value: f64,
    /// The permutations drawn.
    pub permutations: usize,
    /// What they moved.
    pub exchange: Exchange,
    /// How many rows they moved, from 0 to 1, where 1 is as many as a shuffle of
    /// single rows. Near 0, the test had little chance to reject.
    pub mixing: f64,
}

impl PermutationParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] if `permutations` is not between 1 and a million, or `enough` is 0.
    pub fn validate(&self) -> Result<(), Error> {
        match (self.permutations, self.enough) {
            (_, 0) => Err(Error::param("enough", "at least 1", 0)),
            (1..=1_000_000, _) => Ok(()),
            (other, _) => Err(Error::param("permutations", "between 1 and 1,000,000", other)),
        }
    }

    /// Tests whether the samples have one law, by the [distance](Clouds::distance)
    /// between their H0 diagrams. A diagram ignores where its cloud lies, so this
    /// sees a change in spread or clumping and hardly one in the mean. Each
    /// permutation costs two densities, two diagrams and a matching, on one thread.
    ///
    /// # Errors
    /// Those of [`Self::validate`] and [`Clouds::diagrams`].
    pub fn shape_test(&self, clouds: &Clouds) -> Result<PermutationTest, Error> {
        self.shape_test_with(clouds, unwatched)
    }

    /// [`Self::shape_test`], reporting the permutations drawn.
    ///
    /// # Errors
    /// As [`Self::shape_test`], and [`Error::Cancelled`].
    pub fn shape_test_with(
        &self,
        clouds: &Clouds,
        watch: impl Watch,
    ) -> Result<PermutationTest, Error> {
        self.permute(clouds, &watch, &|shuffle| {
            let peaks = |sample| {
                // In one order, the same rows give the same density to the last bit.
                let mut rows: Vec<usize> = shuffle.windows(sample).flatten().copied().collect();
                rows.sort_unstable();
                clouds.diagrams_of(&rows, 0)
            };
            Clouds::distance(&peaks(0)?[0], &peaks(1)?[0])
        })
    }

    /// Tests, two-sided, whether a column has the same mean in both samples. The
    /// statistic is the first mean less the second, over a standard error that
    /// allows for windows and for unequal spread. O(rows) a permutation.
    ///
    /// # Errors
    /// Those of [`Self::validate`], and [`Error::Param`] if there is no such column.
    pub fn mean_test(&self, clouds: &Clouds, column: usize) -> Result<PermutationTest, Error> {
        if column >= clouds.points.ncols() {
            return Err(Error::param("column", "one of the samples' columns", column));
        }
        // Measured from one of its values, a constant column is exactly 0.
        let values = clouds.points.column(column).mapv(|x| x - clouds.points[[0, column]]);
        self.permute(clouds, &unwatched, &|shuffle| {
            let [(mean_a, variance_a), (mean_b, variance_b)] = [0, 1].map(|sample| {
                let total =
                    |rows: &[usize]| (rows.iter().map(|&row| values[row]).sum(), rows.len() as f64);
                let totals = shuffle.windows(sample).map(total);
                let (sum, rows) = totals
                    .clone()
                    .fold((0.0, 0.0), |all, w: (f64, f64)| (all.0 + w.0, all.1 + w.1));
                let mean = sum / rows;
                (mean, totals.map(|(sum, len)| ((sum - len * mean) / rows).powi(2)).sum::<f64>())
            });
            Ok(if mean_a == mean_b {
                0.0
            } else {
                (mean_a - mean_b) / (variance_a + variance_b).sqrt()
            })
        })
    }

    /// The one-sided p-value for `differences`, one for each matched pair, lying
    /// above 0, from flipping their signs. O(pairs) a permutation.
    ///
    /// # Errors
    /// Those of [`Self::validate`], and [`Error::Value`] for a difference.
    pub fn paired_test(&self, differences: &[f64]) -> Result<f64, Error> {
        self.validate()?;
        require_finite("differences", ndarray::aview1(differences).insert_axis(ndarray::Axis(1)))?;
        let tie = 1e-12 * differences.iter().map(|d| d.abs()).sum::<f64>();
        // The sum is no lower than observed if the flipped terms add up to at most 0.
        let draw =
            |rng: &mut Stream| Ok(differences.iter().filter(|_| rng.random()).sum::<f64>() <= tie);
        Ok(self.count(&unwatched, draw)?.0)
    }

    fn permute(
        &self,
        clouds: &Clouds,
        watch: &dyn Watch,
        statistic: &dyn Fn(&Shuffle) -> Result<f64, Error>,
    ) -> Result<PermutationTest, Error> {
        self.validate()?;
        let mut shuffle = Shuffle::new(clouds);
        let observed = statistic(&shuffle)?;
        let (p_value, permutations) = self.count(watch, |rng| {
            shuffle.shuffle(rng);
            // A tie that rounding breaks must still count against the data.
            Ok(statistic(&shuffle)?.abs() >= observed.abs() * (1.0 - 1e-9))
        })?;
        let (exchange, mixing) = (shuffle.exchange, shuffle.mixing());
        Ok(PermutationTest { statistic: observed, p_value, permutations, exchange, mixing })
    }

    /// The p-value and the number of draws.
    fn count(
        &self,
        watch: &dyn Watch,
        mut is_extreme: impl FnMut(&mut Stream) -> Result<bool, Error>,
    ) -> Result<(f64, usize), Error> {
        let stage = Stage::new("permuting", self.permutations, watch);
        let mut rng = stream(self.seed, self.stream);
        let mut extreme = 0;
        for drawn in 1..=self.permutations {
            extreme += usize::from(is_extreme(&mut rng)?);
            stage.advance(1)?;
            if extreme == self.enough {
                return Ok((extreme as f64 / drawn as f64, drawn));
            }
        }
        Ok(((1 + extreme) as f64 / (1 + self.permutations) as f64, self.permutations))
    }
}
