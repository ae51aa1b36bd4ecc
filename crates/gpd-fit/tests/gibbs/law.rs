//! Simulated clouds. The `validation` benchmark uses this file too.

use gpd_fit::{CloudParams, Clouds, Sample};
use ndarray::Array2;
use rand::RngExt;
use rand_distr::StandardNormal;
use tipoff_core::{Stream, stream};

/// Normal returns, and profits on log-normal volumes.
#[derive(Clone, Copy)]
pub struct Law {
    pub rows: usize,
    pub mean: f64,
    pub spread: f64,
    pub window: usize,
    /// Of two returns in one window.
    pub correlation: f64,
}

pub const PLAIN: Law = Law { rows: 50, mean: 0.0, spread: 1.0, window: 1, correlation: 0.0 };

impl Law {
    fn draw(self, rng: &mut Stream) -> (Array2<f64>, Vec<usize>) {
        let mut normal = || rng.sample::<f64, _>(StandardNormal);
        let shared: Vec<f64> = (0..self.rows).map(|_| normal()).collect();
        let windows: Vec<usize> = (0..self.rows).map(|row| row / self.window).collect();
        let point = |&window: &usize| {
            let noise = self.correlation.sqrt() * shared[window]
                + (1.0 - self.correlation).sqrt() * normal();
            let gain = self.mean + self.spread * noise;
            [gain, gain * normal().exp()]
        };
        (windows.iter().map(point).collect::<Vec<_>>().into(), windows)
    }
}

pub fn clouds(laws: [Law; 2], seed: u64) -> Clouds {
    let mut rng = stream(seed, 1);
    let drawn = laws.map(|law| law.draw(&mut rng));
    let [a, b] =
        drawn.each_ref().map(|(points, windows)| Sample::new(points.view()).windows(windows));
    CloudParams::default().pool(a, b).unwrap()
}
