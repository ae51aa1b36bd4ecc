//! The flat [`Tree`] that every tree model is made of.
//!
//! The models also share their binning and histograms: a column is cut into at most 255 bins
//! of about equal count, and a split falls between two bins.

pub(crate) mod bins;
pub(crate) mod cart;
pub(crate) mod histogram;
mod score;
pub(crate) mod single;
mod tree;

pub use bins::MAX_TREE_ROWS;
pub(crate) use score::score_rows;
pub use tree::{MAX_DEPTH, Node, Split, Tree};
pub(crate) use tree::{gain_shares, require_columns};
