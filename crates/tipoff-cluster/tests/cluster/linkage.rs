use ndarray::{Array2, array};
use tipoff_cluster::{Cut, Dendrogram, Error, Linkage, LinkageParams, MAX_LINKAGE_POINTS, Metric};

use crate::{distances, matrix, partition, peer_values, random, read};

#[test]
fn merges_and_cuts_equal_scipys() {
    let set = peer_values("linkage");
    let x = matrix(&set["x"]);
    for run in set["runs"].as_array().unwrap() {
        let params: LinkageParams = read(&run["params"]);
        let tree = params.dendrogram(x.view()).unwrap();
        let merges: Vec<[f64; 4]> = read(&run["merges"]);
        assert_eq!(tree.merges().len(), merges.len());
        for (got, [a, b, height, size]) in tree.merges().iter().zip(merges) {
            assert_eq!((got.clusters, got.size), ([a as usize, b as usize], size as usize));
            assert!((got.height - height).abs() < 1e-10, "{params:?}: {got:?} against {height}");
        }
        for (cut, want) in [(Cut::Count(4), "four"), (Cut::Height(read(&run["height"])), "below")] {
            let labels = params.clone().cut(cut).fit(x.view()).unwrap();
            assert_eq!(partition(&labels), partition(&read::<Vec<usize>>(&run[want])));
        }
        let all = distances(&x, params.metric);
        assert_alike(&params.metric(Metric::Precomputed).dendrogram(all.view()).unwrap(), &tree);
    }
}

fn assert_alike(one: &Dendrogram, other: &Dendrogram) {
    assert_eq!(one.merges().len(), other.merges().len());
    for (one, other) in one.merges().iter().zip(other.merges()) {
        assert_eq!((one.clusters, one.size), (other.clusters, other.size));
        assert!((one.height - other.height).abs() < 1e-10);
    }
}

#[test]
fn coordinates_merge_as_their_matrix_of_distances_does() {
    for (seed, rows) in [0, 1, 2, 16, 17, 300].into_iter().enumerate() {
        let x = random(seed as u64, (rows, 1 + seed), 1.0);
        for linkage in [Linkage::Single, Linkage::Ward] {
            let (params, all) =
                (LinkageParams::default().linkage(linkage), distances(&x, Metric::Euclidean));
            let tree = params.dendrogram(x.view()).unwrap();
            assert_alike(
                &params.metric(Metric::Precomputed).dendrogram(all.view()).unwrap(),
                &tree,
            );
        }
    }
}

#[test]
fn equal_rows_are_never_split() {
    let x = array![[1.0], [4.0], [1.0], [4.0], [1.0]];
    for linkage in [Linkage::Single, Linkage::Average, Linkage::Complete, Linkage::Ward] {
        let params = LinkageParams::default().linkage(linkage).cut(Cut::Count(150));
        assert_eq!(params.fit(x.view()), Ok(vec![0, 1, 0, 1, 0]));
    }
}

#[test]
fn too_many_points_are_refused() {
    let points = MAX_LINKAGE_POINTS + 1;
    let error = LinkageParams::default()
        .linkage(Linkage::Average)
        .fit(Array2::zeros((points, 1)).view())
        .unwrap_err();
    assert_eq!(error, Error::Limit { what: "points for linkage", limit: points - 1, got: points });
}
