//! Finds people who trade on leaked information, and says how sure it is.
//!
//! ```
//! use tipoff::screen::ScreenParams;
//! use tipoff::sim::market::{Accuracy, MarketParams};
//!
//! let simulated = MarketParams::default().companies(30).investors(300).simulate()?;
//! let screen = ScreenParams::default().run(&simulated.market)?;
//!
//! for pair in screen.pairs.iter().filter(|pair| pair.verdict.flagged()) {
//!     let investor = simulated.market.investor_name(pair.summary.investor);
//!     println!("{investor}: right in {} of {} bets", pair.verdict.wins, pair.verdict.bets);
//! }
//! let accuracy = Accuracy::new(&simulated.market, &simulated.truth, &screen.evidence);
//! assert!(accuracy.pairs.found > accuracy.pairs.wrong);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For a folder of real files, `tipoff::io::read_market` gives the market. A flag
//! is a lead for an investigator, never proof.
//!
//! This crate re-exports the libraries and wires them into pipelines. Each module
//! has a feature of the same name, and all are on by default.
//!
//! | Module | What |
//! |---|---|
//! | `screen` | The pipeline behind `tipoff screen` |
//! | `montecarlo` | The pipeline behind `tipoff montecarlo` |
//! | `rivals` | Algorithm 1's eight rivals, on simulated or real data |
//! | `event`, `rings` | The tables of `tipoff event` and `tipoff rings` (feature `market`) |
//! | `features` | The pipeline behind `tipoff features` |
//! | `train`, `predict` | The pipelines behind `tipoff train` and `tipoff predict` |
//! | `explain` | The pipeline behind `tipoff explain` |
//! | `market` | `insider-features`: records, returns, bets and evidence |
//! | `mapper` | `tda-mapper`: Mapper graphs and Algorithm 1 |
//! | `ml` | `tabular-ml`: classifiers, tuning and evaluation |
//! | `validate` | The pipeline behind `tipoff validate` |
//! | `persistence` | `tda-persistence`: diagrams of grids, and distances between them |
//! | `gibbs` | `gpd-fit`: the Gibbs model of a diagram, and tests of shape |
//! | `sim` | `contagion-sim`: simulations with known truth |
//! | `io` | `insider-io`: files to records and back |

mod error;
#[cfg(feature = "market")]
pub mod event;
#[cfg(feature = "explain")]
pub mod explain;
#[cfg(feature = "features")]
pub mod features;
#[cfg(feature = "montecarlo")]
pub mod montecarlo;
#[cfg(feature = "predict")]
pub mod predict;
#[cfg(feature = "market")]
pub mod rings;
#[cfg(feature = "rivals")]
pub mod rivals;
#[cfg(feature = "screen")]
pub mod screen;
#[cfg(feature = "train")]
pub mod train;
#[cfg(feature = "validate")]
pub mod validate;

#[cfg(feature = "sim")]
pub use contagion_sim as sim;
pub use error::Error;
#[cfg(feature = "gibbs")]
pub use gpd_fit as gibbs;
#[cfg(feature = "market")]
pub use insider_features as market;
#[cfg(feature = "io")]
pub use insider_io as io;
pub use ndarray;
#[cfg(feature = "persistence")]
pub use persistence;
#[cfg(feature = "ml")]
pub use tabular_ml as ml;
#[cfg(feature = "mapper")]
pub use tda_mapper as mapper;
pub use tipoff_core::{Cancelled, Cell, Progress, Table, TableBuilder, Watch, unwatched};
