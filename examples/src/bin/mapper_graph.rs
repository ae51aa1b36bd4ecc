//! `tda-mapper`: prints the Mapper graph of a figure of eight, which has two loops, for Graphviz.

use ndarray::Array2;
use tda_mapper::{Cover, DbscanParams, Lens, MapperParams};

fn main() -> Result<(), tda_mapper::Error> {
    let eight = Array2::from_shape_fn((400, 2), |(point, axis)| {
        let angle = point as f64 * std::f64::consts::TAU / 400.0;
        [angle.cos(), (2.0 * angle).sin() / 2.0][axis]
    });
    let lens = Lens::from_rows(eight.view(), |point| [point[0]]);
    let dbscan = DbscanParams::default().radius(0.05).min_points(2);
    let params = MapperParams::default().cover(Cover::default().bins(7));
    println!("{}", params.graph(&eight, &lens, &dbscan)?.export().to_dot());
    Ok(())
}
