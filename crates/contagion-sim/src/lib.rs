//! Simulates things that spread through networks, and infers whom they reached.
//!
//! ```
//! use contagion_sim::{CascadeModel, Network};
//!
//! // Two boards that share Bo. Everyone tells each colleague half the time.
//! let seats = [("Ann", "Acme"), ("Bo", "Acme"), ("Bo", "Zenith"), ("Cy", "Zenith")];
//! let network = Network::from_memberships(seats)?;
//! let (ann, cy) = (network.agent("Ann").unwrap(), network.agent("Cy").unwrap());
//!
//! let spread = CascadeModel::uniform(&network, 0.5)?.spread(&[ann], 10_000, 0)?;
//! assert!((spread.probabilities()[cy.index()] - 0.25).abs() < 0.02);
//! # Ok::<(), contagion_sim::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Make a network of edges, memberships or a petgraph graph | [`Network`] |
//! | Draw a network of interlocking boards | [`NetworkParams`] |
//! | Give arcs their probabilities, and average many cascades | [`CascadeModel`] |
//! | See who learned when and from whom, or just who | [`Simulator`] |
//! | Simulate trading on hidden cascades, with its truth | [`ExperimentParams`] |
//! | Infer from trades who was reached, and how often they acted | [`ExposureParams`] |
//!
//! The experiment is appendix A of Goel, Hansen and Kanniainen, "Topological
//! Clustering of Agents in Information Contagions: Application to Financial Markets".
//!
//! No result depends on the number of threads. Functions whose names end in
//! `_with` take a [`Watch`], which hears of progress and can cancel.
//!
//! # Features
//!
//! - `market`: the `market` module generates stock markets in which some people
//!   trade on leaked news and many more only look as if they did.

mod cascade;
mod error;
mod experiment;
mod exposure;
#[cfg(feature = "market")]
pub mod market;
mod network;
mod returns;

pub use cascade::{CascadeModel, Informed, MAX_RUNS, Simulator, Spread};
pub use error::Error;
pub use experiment::{
    Class, Conduct, Confusion, Experiment, ExperimentParams, MAX_CELLS, Population, Traits, Truth,
    seed_companies,
};
pub use exposure::{AgentExposure, Estimate, Exposure, ExposureParams, MAX_SEAT_EPISODES, Stop};
pub use network::{Agent, Board, Direction, MAX_AGENTS, MAX_ARCS, Network, NetworkParams};
pub use returns::{Average, Returns};
pub use tipoff_core::{Progress, Watch, stream, unwatched};
pub use {ndarray, petgraph};
