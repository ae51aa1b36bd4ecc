//! `tda-persistence`: tells the three peaks of a signal from its noise.

use ndarray::Array1;
use persistence::{Direction, PersistenceParams};
use rand::RngExt;

fn main() -> Result<(), persistence::Error> {
    let mut rng = tipoff_core::stream(0, 0);
    let waves = Array1::linspace(0.0, 3.0 * std::f64::consts::TAU, 500);
    let signal = waves.mapv(|angle| rng.random_range(-0.2..0.2) - angle.cos());

    let params = PersistenceParams::default().direction(Direction::Superlevel);
    let found = params.compute(signal.view())?;
    let peaks = &found.diagrams()[0];
    println!("{} local maxima, of which {} persist", peaks.len(), peaks.longer_than(0.5).len());
    Ok(())
}
