//! The saved form of a fit, and the checks on loading it.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use tipoff_core::Format;

use crate::error::{Error, require, require_finite};
use crate::newton::LARGEST_THETA;
use crate::{Fit, Form, MAX_NEIGHBOURS, MAX_POINTS, MIN_POINTS, Stop};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Parts {
    pub format: Format<1>,
    pub form: Form,
    pub points: usize,
    pub scale: f64,
    pub theta: Vec<f64>,
    pub nll: f64,
    pub fisher: Array2<f64>,
    pub sandwich: Array2<f64>,
    pub nodes: usize,
    pub steps: usize,
    pub stop: Stop,
}

impl TryFrom<Parts> for Fit {
    type Error = Error;

    fn try_from(parts: Parts) -> Result<Self, Error> {
        let Parts { points, scale, ref theta, nll, .. } = parts;
        let n = theta.len();
        require((1..=MAX_NEIGHBOURS + 1).contains(&n), "theta", "1 to 4 values", n)?;
        let is_bounded = theta[0] >= 0.0 && theta.iter().all(|t| t.abs() <= LARGEST_THETA);
        require(is_bounded, "theta", "within ±10,000, and first 0 or more", theta)?;
        require((MIN_POINTS..=MAX_POINTS).contains(&points), "points", "10 to 1,000", points)?;
        require(scale > 0.0 && scale.is_finite(), "scale", "finite and above 0", scale)?;
        require(nll.is_finite(), "nll", "finite", nll)?;
        for (name, matrix) in [("fisher", &parts.fisher), ("sandwich", &parts.sandwich)] {
            require(matrix.dim() == (n, n), name, "square, and as wide as `theta`", matrix.dim())?;
            require_finite(name, matrix.view())?;
        }
        Ok(Self(parts))
    }
}
