//! `tipoff-cluster`: the silhouette finds that points lie in four groups.

use ndarray::Array2;
use rand::RngExt;
use tipoff_cluster::{KMeansParams, Metric, silhouette};

fn main() -> Result<(), tipoff_cluster::Error> {
    let corners = [[0.0, 0.0], [0.0, 4.0], [4.0, 0.0], [4.0, 4.0]];
    let mut rng = tipoff_core::stream(0, 0);
    let points = Array2::from_shape_fn((200, 2), |(point, axis)| {
        corners[point % 4][axis] + rng.random_range(-1.0..1.0)
    });

    for k in 2..=6 {
        let kmeans = KMeansParams::default().clusters(k).fit(points.view())?;
        let score = silhouette(points.view(), &kmeans.labels, Metric::Euclidean)?.mean;
        println!("{k} clusters: silhouette {score:.2}");
    }
    Ok(())
}
