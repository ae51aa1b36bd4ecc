//! A stranger's program that needs Mapper and nothing else.

use tda_mapper::ndarray::Array2;
use tda_mapper::{KMeansParams, Lens, MapperParams};

fn main() -> Result<(), tda_mapper::Error> {
    // A line, in three overlapping bins of one cluster each, is a path.
    let line = Array2::from_shape_fn((30, 1), |(point, _)| point as f64);
    let lens = Lens::from_rows(line.view(), |row| [row[0]]);
    let path = MapperParams::default().graph(&line, &lens, &KMeansParams::default().clusters(1))?;
    assert_eq!((path.graph().node_count(), path.graph().edge_count()), (3, 2));
    Ok(())
}
