//! The tests of Goel, Hansen and Kanniainen, for comparison with their results.
//! **None of them is calibrated**: each often rejects when nothing differs. To
//! draw a conclusion, use [`PermutationParams`](crate::PermutationParams).
//!
//! ```
//! // Distances are positive, so they "differ from zero" even between equal laws.
//! let distances = [0.9, 1.1, 1.0, 1.2, 0.8];
//! assert!(gpd_fit::paper::distance_from_zero(&distances)?.p_value < 0.001);
//! # Ok::<(), gpd_fit::Error>(())
//! ```

use std::f64::consts::SQRT_2;

use ndarray::{Axis, aview1};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::erf::erfc;
use statrs::statistics::{Data, Median, Statistics};
use tipoff_core::setters;

use crate::error::{Error, require_finite};
use crate::{Fit, Variance};

/// Settings of the Wald test of equation 4. The defaults are the paper's.
///
/// It rejects samples of one law far too often, most of all when their sizes
/// differ, because the parameters depend on the number of bars.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WaldParams {
    /// Default Fisher.
    pub variance: Variance,
    /// Compare θ₁…θ_K in each fit's scaled units, not the diagrams'. Default false.
    pub scaled: bool,
}

setters!(WaldParams { variance: Variance, scaled: bool });

impl Default for WaldParams {
    fn default() -> Self {
        Self { variance: Variance::Fisher, scaled: false }
    }
}

/// The outcome of a Wald test.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaldTest {
    /// |T| for each parameter of each pair of fits in turn; `None` for a θ₀ on its bound.
    pub statistics: Vec<Option<f64>>,
    /// The two-sided normal p-value of each.
    pub p_values: Vec<Option<f64>>,
    /// The least of them times the number of parameters, at most 1. Not calibrated.
    pub bonferroni: f64,
}

impl WaldParams {
    /// Compares each pair of fits, parameter by parameter. The paper has two
    /// pairs: H0 with four parameters and H1 with one. Linear in the parameters.
    ///
    /// # Errors
    /// [`Error::Param`] if the fits of a pair differ in form or in K.
    pub fn test(&self, pairs: &[[&Fit; 2]]) -> Result<WaldTest, Error> {
        let mut statistics = Vec::new();
        for (nth, [a, b]) in pairs.iter().enumerate() {
            if a.form() != b.form() || a.theta().len() != b.theta().len() {
                return Err(Error::param(
                    "pairs",
                    "fits of one form and K",
                    format_args!("others in pair {nth}"),
                ));
            }
            statistics.extend((0..a.theta().len()).map(|q| {
                let ((x, x_error), (y, y_error)) = (self.estimate(a, q)?, self.estimate(b, q)?);
                Some((x - y).abs() / x_error.hypot(y_error))
            }));
        }
        let p_values: Vec<_> = statistics.iter().map(|t| t.map(|t| erfc(t / SQRT_2))).collect();
        let adjusted = p_values.iter().flatten().map(|p| p * p_values.len() as f64);
        Ok(WaldTest { bonferroni: adjusted.fold(1.0, f64::min), statistics, p_values })
    }

    fn estimate(&self, fit: &Fit, q: usize) -> Option<(f64, f64)> {
        let unit = if q == 0 || self.scaled { 1.0 } else { fit.scale() };
        Some((fit.theta()[q] / unit, fit.standard_errors(self.variance)[q]? / unit))
    }
}

/// The outcome of a t-test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TTest {
    /// The t statistic.
    pub statistic: f64,
    /// Its degrees of freedom.
    pub freedom: f64,
    /// Not calibrated for the question that the paper asks of it.
    pub p_value: f64,
}

/// Appendix C.4's first test: two-sided, that the mean distance is 0. Distances
/// are positive, so it rejects whatever the data. O(n).
///
/// # Errors
/// [`Error::Value`], and [`Error::Param`] unless two of the values differ.
pub fn distance_from_zero(distances: &[f64]) -> Result<TTest, Error> {
    let (mean, variance) = mean_and_its_variance("distances", distances)?;
    let test = upper_tail(mean.abs(), variance, distances.len() as f64 - 1.0)?;
    Ok(TTest { statistic: test.statistic.copysign(mean), p_value: 2.0 * test.p_value, ..test })
}

/// Appendix C.4's second test: Welch's, that the suspects' mean is the greater.
/// Distances and Wald statistics both vary with the number of trades, so groups
/// that differ only in that are told apart. O(n).
///
/// # Errors
/// [`Error::Value`], and [`Error::Param`] for a group of under two values
/// or if both groups are constant.
pub fn greater_than_reference(suspects: &[f64], reference: &[f64]) -> Result<TTest, Error> {
    let (a, a_variance) = mean_and_its_variance("suspects", suspects)?;
    let (b, b_variance) = mean_and_its_variance("reference", reference)?;
    let variance = a_variance + b_variance;
    let share = |part: f64, group: &[f64]| (part / variance).powi(2) / (group.len() - 1) as f64;
    upper_tail(
        a - b,
        variance,
        (share(a_variance, suspects) + share(b_variance, reference)).recip(),
    )
}

/// One column of the paper's Table 3: p-values over the reference sets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PValueSummary {
    /// The reference sets that could be tested.
    pub sets: usize,
    /// The least.
    pub min: f64,
    /// The median.
    pub median: f64,
    /// The mean.
    pub mean: f64,
    /// The greatest.
    pub max: f64,
}

impl PValueSummary {
    /// Summarises `p_values`; `None` if there are none. O(n).
    pub fn of(p_values: &[f64]) -> Option<Self> {
        (!p_values.is_empty()).then(|| Self {
            sets: p_values.len(),
            min: Statistics::min(p_values),
            median: Data::new(p_values.to_vec()).median(),
            mean: p_values.mean(),
            max: Statistics::max(p_values),
        })
    }
}

/// Table 3's test of one parameter: [`greater_than_reference`] on its Wald
/// statistics, against each reference set. A set that cannot be tested is left
/// out, and the result is `None` if none can. Linear in the tests.
pub fn parameter_test(
    parameter: usize,
    suspects: &[&WaldTest],
    references: &[Vec<&WaldTest>],
) -> Option<PValueSummary> {
    let statistics = |group: &[&WaldTest]| -> Vec<f64> {
        group.iter().filter_map(|test| *test.statistics.get(parameter)?).collect()
    };
    let suspects = statistics(suspects);
    let tests = references
        .iter()
        .filter_map(|set| greater_than_reference(&suspects, &statistics(set)).ok());
    PValueSummary::of(&tests.map(|test| test.p_value).collect::<Vec<_>>())
}

fn mean_and_its_variance(name: &'static str, values: &[f64]) -> Result<(f64, f64), Error> {
    require_finite(name, aview1(values).insert_axis(Axis(1)))?;
    match values.len() {
        len @ ..2 => Err(Error::param(name, "at least 2 values", len)),
        len => Ok((values.mean(), aview1(values).var(1.0) / len as f64)),
    }
}

fn upper_tail(difference: f64, variance: f64, freedom: f64) -> Result<TTest, Error> {
    let law = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| variance > 0.0);
    let law = law.ok_or_else(|| Error::param("variance", "above 0", variance))?;
    let statistic = difference / variance.sqrt();
    Ok(TTest { statistic, freedom, p_value: law.sf(statistic) })
}
