//! Each command, run as a user runs it.

mod advice;
mod explain;
mod fetch;
mod filings;
mod identifiers;
mod learning;
mod memory;
mod montecarlo;
mod plant;
mod repairs;
mod row_order;
mod rules;
mod screen;
mod validate;
mod xgboost;
