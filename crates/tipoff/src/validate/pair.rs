//! The tests of one pair.

use gpd_fit::paper::{WaldParams, WaldTest};
use gpd_fit::{CloudParams, Clouds, Fit, FitParams, Form, PermutationTest, Projected, Sample};
use insider_features::{Cloud, PairClouds};
use persistence::Diagram;
use tipoff_core::{Cancelled, Stage, Watch, benjamini_hochberg};

use super::ValidateParams;
use crate::Error;
use crate::screen::Suspects;

/// The level at which rejections are counted.
pub const LEVEL: f64 = 0.05;

/// One investor in one company.
#[derive(Debug)]
#[non_exhaustive]
pub struct ValidatedPair {
    /// Who they are, and their returns and profits as measured.
    pub clouds: PairClouds,
    /// Whether Algorithm 1 names the pair.
    pub mapper_candidate: bool,
    /// Whether the screen flags the pair.
    pub flagged: bool,
    /// The company's [news spread](insider_features::CompanyStudy::news_spread).
    pub news_spread: Option<f64>,
    /// `None` if a period has too few days: the pair is untested, not cleared.
    pub test: Option<Box<PairTest>>,
}

/// What was found for a pair with enough days.
#[derive(Debug)]
#[non_exhaustive]
pub struct PairTest {
    /// Before events, then on ordinary days.
    pub periods: [PeriodShape; 2],
    /// The Wasserstein distance between the periods in each dimension from 0.
    pub distances: Vec<f64>,
    /// The calibrated test of the H0 distance.
    pub shape: PermutationTest,
    /// Its Benjamini-Hochberg q-value among the pairs that were asked for.
    pub q_value: Option<f64>,
    /// The two-sided test of the mean return, as measured.
    pub mean: PermutationTest,
    /// If asked for and both H0 diagrams were fitted, the paper's test of their
    /// parameters, followed by H1's if those were fitted too. Not calibrated.
    pub wald: Option<WaldTest>,
}

/// The shape of one period's cloud.
#[derive(Debug)]
#[non_exhaustive]
pub struct PeriodShape {
    /// H0, and H1 if the cloud has profits.
    pub diagrams: Vec<Diagram>,
    /// The Gibbs model of each diagram, or why it has none.
    pub fits: Vec<Result<Fit, gpd_fit::Error>>,
    /// If asked for, how many standard errors H0's fit moves on a grid twice as fine.
    pub grid_shift: Option<f64>,
}

impl ValidatedPair {
    /// Whether the pair is on that list of the screen's.
    pub fn is_among(&self, list: Suspects) -> bool {
        match list {
            Suspects::Candidates => self.mapper_candidate,
            Suspects::Flagged => self.flagged,
        }
    }

    /// The calibrated p-value, if the pair was tested.
    pub fn p_value(&self) -> Option<f64> {
        Some(self.test.as_ref()?.shape.p_value)
    }
}

impl ValidateParams {
    pub(super) fn finer_clouds(&self) -> CloudParams {
        self.clouds.clone().resolution(2.0 * self.clouds.resolution)
    }

    pub(super) fn test(&self, pair: &ValidatedPair, stage: &Stage) -> Result<PairTest, Error> {
        let watch = stage.polling();
        let PairClouds { investor, company, periods: [measured, ordinary], .. } = &pair.clouds;
        let stream = (investor.index() as u64) << 32 | company.index() as u64;
        let permutation = self.permutation.clone().stream(stream);

        let mean = permutation.mean_test(&pool(&self.clouds, measured, ordinary)?, 0)?;
        let before =
            &measured.divided_by(pair.news_spread.filter(|_| !self.raw_returns).unwrap_or(1.0));
        let clouds = pool(&self.clouds, before, ordinary)?;
        let shape = permutation.shape_test_with(&clouds, watch)?;

        let [first, second] = clouds.diagrams()?;
        let distances = first.iter().zip(&second).map(|(a, b)| Clouds::distance(a, b));
        let distances = distances.collect::<Result<_, _>>()?;
        let mut periods = [self.describe(first, &watch)?, self.describe(second, &watch)?];
        if self.check_grid {
            let finer = pool(&self.finer_clouds(), before, ordinary)?.diagrams()?;
            for (period, finer) in periods.iter_mut().zip(finer) {
                if let Ok(fit) = &period.fits[0] {
                    period.grid_shift =
                        self.fit_to(&finer[0], &watch)?.ok().and_then(|f| fit.shift_from(&f));
                }
            }
        }
        Ok(PairTest {
            wald: if self.paper_tests { wald(&periods)? } else { None },
            periods,
            distances,
            shape,
            q_value: None,
            mean,
        })
    }

    fn describe(
        &self,
        diagrams: Vec<Diagram>,
        watch: &dyn Watch,
    ) -> Result<PeriodShape, Cancelled> {
        let fits =
            diagrams.iter().map(|diagram| self.fit_to(diagram, watch)).collect::<Result<_, _>>()?;
        Ok(PeriodShape { diagrams, fits, grid_shift: None })
    }

    /// A diagram that cannot be fitted is a finding; only cancelling ends the run.
    fn fit_to(
        &self,
        diagram: &Diagram,
        watch: &dyn Watch,
    ) -> Result<Result<Fit, gpd_fit::Error>, Cancelled> {
        let params: FitParams = match diagram.dimension() {
            0 => self.fit.clone(),
            _ => self.fit.clone().form(Form::Tilted).neighbours(0),
        };
        match Projected::new(diagram).and_then(|points| params.fit_with(&points, watch)) {
            Err(gpd_fit::Error::Cancelled) => Err(Cancelled),
            fit => Ok(fit),
        }
    }
}

fn pool(params: &CloudParams, before: &Cloud, ordinary: &Cloud) -> Result<Clouds, gpd_fit::Error> {
    let [a, b] =
        [before, ordinary].map(|cloud| Sample::new(cloud.points.view()).windows(&cloud.windows));
    params.pool(a, b)
}

fn wald([before, ordinary]: &[PeriodShape; 2]) -> Result<Option<WaldTest>, gpd_fit::Error> {
    let fits = before.fits.iter().zip(&ordinary.fits);
    let fitted: Vec<_> =
        fits.map_while(|(a, b)| Some([a.as_ref().ok()?, b.as_ref().ok()?])).collect();
    (!fitted.is_empty()).then(|| WaldParams::default().test(&fitted)).transpose()
}

/// Gives each tested pair its q-value.
pub(super) fn adjust(pairs: &mut [ValidatedPair]) {
    let p_values: Vec<f64> = pairs.iter().filter_map(ValidatedPair::p_value).collect();
    let q_values = benjamini_hochberg(&p_values).expect("a permutation p-value is a probability");
    let tests = pairs.iter_mut().filter_map(|pair| pair.test.as_mut());
    tests.zip(q_values).for_each(|(test, q)| test.q_value = Some(q));
}
