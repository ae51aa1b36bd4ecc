//! GPD here is the **Gibbs distribution for persistence diagrams**, not the
//! generalised Pareto distribution. This crate fits it, and tests whether two
//! point clouds have the same shape.
//!
//! ```
//! use gpd_fit::{CloudParams, FitParams, PermutationParams, Projected, Sample, Variance};
//! use ndarray::Array2;
//! use rand::RngExt;
//!
//! let mut rng = tipoff_core::stream(1, 0);
//! let mut square = || Array2::from_shape_simple_fn((80, 2), || rng.random_range(-1.0..1.0));
//! let (wide, narrow) = (square() * 3.0, square());
//!
//! // Do the two samples differ in shape?
//! let clouds = CloudParams::default().pool(Sample::new(wide.view()), Sample::new(narrow.view()))?;
//! assert!(PermutationParams::default().shape_test(&clouds)?.p_value < 0.01);
//!
//! // Describe the peaks of the first.
//! let [of_wide, _] = clouds.diagrams()?;
//! let fit = FitParams::default().fit(&Projected::new(&of_wide[0])?)?;
//! assert_eq!(fit.theta().len(), 4);
//! assert!(fit.standard_errors(Variance::Sandwich)[1].is_some());
//! # Ok::<(), gpd_fit::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Put two samples on one scale and get their diagrams | [`CloudParams`], [`Clouds`] |
//! | Test for a difference in shape or in mean | [`PermutationParams`] |
//! | Fit the model to an H0 or H1 diagram, or choose its size | [`Projected`], [`FitParams`] |
//! | Evaluate the pseudo-likelihood and its derivatives | [`Likelihood`] |
//! | Run the published tests, which do not hold their level | [`paper`] |
//!
//! The method is that of Goel, Hansen and Kanniainen, "Topological Clustering of
//! Agents in Information Contagions: Application to Financial Markets";
//! [`Form`] states the model and how it departs from theirs. The parameters
//! describe a diagram and no more: each point's neighbours are chosen by that
//! same point, so a fit does not recover the law that drew the diagram. For a
//! p-value, use the permutation test.

mod clouds;
mod conditional;
mod error;
mod fit;
mod likelihood;
mod newton;
pub mod paper;
mod permutation;
mod projected;
mod quadrature;
mod shuffle;

pub use clouds::{CloudParams, Clouds, Sample};
pub use error::Error;
pub use fit::{Choice, Criterion, Fit, FitParams, Variance};
pub use likelihood::{Evaluation, Form, Likelihood};
pub use newton::Stop;
pub use permutation::{PermutationParams, PermutationTest};
pub use projected::{MAX_NEIGHBOURS, MAX_POINTS, MIN_POINTS, Projected};
pub use shuffle::Exchange;
pub use tipoff_core::{Progress, Watch, unwatched};
pub use {ndarray, persistence};
