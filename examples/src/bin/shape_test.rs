//! `gpd-fit`: asks whether samples of points have the same shape.

use gpd_fit::{CloudParams, PermutationParams, Sample};
use ndarray::Array2;
use rand::RngExt;

fn main() -> Result<(), gpd_fit::Error> {
    let mut rng = tipoff_core::stream(0, 0);
    let mut square = || Array2::from_shape_simple_fn((80, 2), || rng.random_range(-1.0..1.0));
    let first = square();

    for (name, other) in [("A square of the same size", square()), ("A wider one", square() * 3.0)]
    {
        let (first, other) = (Sample::new(first.view()), Sample::new(other.view()));
        let clouds = CloudParams::default().pool(first, other)?;
        println!("{name}: p = {:.3}", PermutationParams::default().shape_test(&clouds)?.p_value);
    }
    Ok(())
}
