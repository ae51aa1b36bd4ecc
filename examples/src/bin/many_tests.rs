//! `tipoff-core`: why p-values are adjusted. Of 1,000 tests here, only ten have an effect.

use rand::RngExt;
use tipoff_core::{NotAProbability, benjamini_hochberg, holm, stream};

fn main() -> Result<(), NotAProbability> {
    let p_value = |test| stream(0, test).random::<f64>() * if test < 10 { 1e-4 } else { 1.0 };
    let raw: Vec<f64> = (0..1000).map(p_value).collect();

    for (name, values) in [
        ("Unadjusted", &raw),
        ("Benjamini-Hochberg", &benjamini_hochberg(&raw)?),
        ("Holm", &holm(&raw)?),
    ] {
        println!("{name}: {} at 5%", values.iter().filter(|&&value| value <= 0.05).count());
    }
    Ok(())
}
