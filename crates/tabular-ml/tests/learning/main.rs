//! Tests of the supervised half of the crate.

mod audit;
mod boost;
mod conformance;
mod data;
mod evaluate;
mod evolve;
mod linear;
mod pipeline;
mod prepare;
mod rivals;
mod stored;
