//! Returns, bets and evidence on small markets whose answers are known.

mod bets;
mod evidence;
mod fixture;
mod prices;
mod properties;
mod tables;
mod worked_example;
