//! What is stored keeps loading, and damage to it is refused or harmless.

mod damage;
mod market;
mod models;

use std::path::PathBuf;

/// A fixture of this crate or of one beside it.
fn fixture(folder: &str, name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", folder, "tests", "fixtures", name].iter().collect()
}
