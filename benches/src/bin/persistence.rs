//! Times the `persistence` crate on one thread. `benches/peers/time_gudhi.py`
//! writes the inputs, runs this, and times GUDHI on the same inputs.
//!
//! `persistence TASK ARGUMENTS` prints the best time in seconds and a figure
//! to check the result by. Files hold little-endian doubles.

use std::error::Error;
use std::time::Instant;

use tipoff::ndarray::{Array2, ArrayD, ArrayViewD};
use tipoff::persistence::{
    Bar, Bottleneck, DensityParams, Diagram, Direction, Distance, Grid, PersistenceParams, Ticks,
    Wasserstein,
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn read(path: &str) -> Result<Vec<f64>> {
    Ok(std::fs::read(path)?.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect())
}

fn diagram(path: &str) -> Result<Diagram> {
    let bars = read(path)?.as_chunks().0.iter().map(|&[b, d]| Bar::new(b, d)).collect();
    Ok(Diagram::new(0, Direction::Sublevel, bars)?)
}

fn total_length(field: ArrayViewD<f64>, direction: Direction) -> Result<f64> {
    let found = PersistenceParams::default().direction(direction).compute(field)?;
    let lengths = found.diagrams().iter().flat_map(Diagram::bars).map(Bar::length);
    Ok(lengths.filter(|length| length.is_finite()).sum())
}

/// At least three runs, and as many more as fit in a second.
fn time(work: impl Fn() -> Result<f64>) -> Result {
    let (began, mut best, mut check) = (Instant::now(), f64::INFINITY, 0.0);
    for _ in (0..).take_while(|&run| run < 3 || began.elapsed().as_secs() < 1) {
        let start = Instant::now();
        check = work()?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("{best} {check}");
    Ok(())
}

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["field", shape, file] => {
            let shape =
                shape.split('x').map(str::parse).collect::<std::result::Result<Vec<_>, _>>()?;
            let field = ArrayD::from_shape_vec(shape, read(file)?)?;
            time(|| total_length(field.view(), Direction::Sublevel))
        }
        ["points", side, file] => {
            let points = Array2::from(read(file)?.as_chunks::<2>().0.to_vec());
            let grid = Grid::new([Ticks::spanning(-0.2, 1.2, side.parse()?); 2])?;
            let density = DensityParams::default().bandwidth(0.03);
            time(|| {
                total_length(density.estimate(points.view(), &grid)?.view(), Direction::Superlevel)
            })
        }
        [task @ ("wasserstein" | "bottleneck"), a, b] => {
            let (a, b) = (diagram(a)?, diagram(b)?);
            let metric: &dyn Distance = match task {
                "wasserstein" => &Wasserstein::default(),
                _ => &Bottleneck::default(),
            };
            time(|| Ok(metric.distance(&a, &b)?))
        }
        _ => {
            Err("usage: field AxB FILE | points SIDE FILE | wasserstein A B | bottleneck A B"
                .into())
        }
    }
}
