use ndarray::{Array2, Array3, ArrayD, array};
use persistence::{
    Bar, Bottleneck, Connectivity, Diagram, Direction, Distance, Error, PersistenceParams,
};
use rand::RngExt;
use serde_json::from_value;
use tipoff_core::{Stream, stream};

use crate::{bars, boundary_matrix, gudhi, numbers, stop};

fn random_case(rng: &mut Stream) -> (ArrayD<f64>, PersistenceParams) {
    let longest: &[usize] = [&[40][..], &[8, 21], &[5, 5, 5]][rng.random_range(0..3)];
    let shape: Vec<usize> = longest.iter().map(|&len| rng.random_range(1..=len)).collect();
    let levels = [2, 4, 1_000_000][rng.random_range(0..3)];
    // The random sign makes both kinds of zero.
    let value = || f64::from(rng.random_range(0..levels)) * [1.0, -1.0][rng.random_range(0..2)];
    let field = ArrayD::from_shape_simple_fn(shape, value);
    let params = PersistenceParams::default()
        .direction([Direction::Sublevel, Direction::Superlevel][rng.random_range(0..2)])
        .connectivity([Connectivity::Corners, Connectivity::Faces][rng.random_range(0..2)]);
    (field, params)
}

#[test]
fn diagrams_equal_gudhis() {
    for case in gudhi("grids").as_array().unwrap() {
        let shape: Vec<usize> = from_value(case["shape"].clone()).unwrap();
        let field = ArrayD::from_shape_vec(shape, numbers(&case["values"])).unwrap();
        for run in case["runs"].as_array().unwrap() {
            let params: PersistenceParams = from_value(run["params"].clone()).unwrap();
            let found = params.compute(field.view()).unwrap();
            assert_eq!(found.diagrams().len(), field.ndim());
            for (k, got) in found.diagrams().iter().enumerate() {
                let want = Diagram::new(k, params.direction, bars(&run["diagrams"][k])).unwrap();
                assert_eq!(got.barcode(), want.barcode(), "H{k} of {field} with {params:?}");
            }
        }
    }
}

#[test]
fn bars_and_cells_equal_the_boundary_matrix() {
    for seed in 0..600 {
        let (field, params) = random_case(&mut stream(seed, 0));
        let found = params.compute(field.view()).unwrap();
        let mut got = Vec::new();
        for (k, diagram) in found.diagrams().iter().enumerate() {
            let value = |cell| field[found.index(cell).as_slice()];
            let bars = found
                .cells(k)
                .iter()
                .map(|c| Bar { birth: value(c.birth), death: c.death.map(value) });
            assert_eq!(diagram.bars(), bars.collect::<Vec<_>>());
            got.extend(found.cells(k).iter().map(|cells| (k, cells.birth, cells.death)));
        }
        got.sort_unstable();
        assert_eq!(got, boundary_matrix::pairs(&field, &params), "seed {seed}");
    }
}

#[test]
fn a_plane_and_a_volume_one_cell_thick_agree() {
    // Wide and smooth enough for long paths and runs of equal links.
    let wave =
        |(i, j): (usize, usize)| ((i as f64 * 0.21).sin() * (j as f64 * 0.09).cos() * 40.0).round();
    let plane = Array2::from_shape_fn((70, 150), wave);
    for connectivity in [Connectivity::Corners, Connectivity::Faces] {
        let params = PersistenceParams::default().connectivity(connectivity);
        let flat = params.compute(plane.view()).unwrap();
        let thick = params.compute(plane.view().insert_axis(ndarray::Axis(1))).unwrap();
        let turned = params.compute(plane.t()).unwrap();
        for k in 0..2 {
            assert!(flat.diagrams()[k].len() > 3);
            assert_eq!(flat.diagrams()[k].barcode(), thick.diagrams()[k].barcode());
            assert_eq!(flat.diagrams()[k].barcode(), turned.diagrams()[k].barcode());
        }
    }
}

#[test]
fn levels_that_differ_only_in_their_last_bits_keep_their_order() {
    let mut rng = stream(1, 3);
    let level = || 1.0 + f64::from(rng.random_range(0..300)) * f64::EPSILON;
    let field = ArrayD::from_shape_simple_fn(vec![9, 70], level);
    let params = PersistenceParams::default();
    let found = params.compute(field.view()).unwrap();
    let cells = |k| found.cells(k).iter().map(move |cells| (k, cells.birth, cells.death));
    let mut got: Vec<_> = (0..2).flat_map(cells).collect();
    got.sort_unstable();
    assert_eq!(got, boundary_matrix::pairs(&field, &params));
}

#[test]
fn a_diagram_moves_no_more_than_its_field() {
    for seed in 0..200 {
        let mut rng = stream(seed, 1);
        let (field, params) = random_case(&mut rng);
        let noisy = field.mapv(|value| value + rng.random_range(-0.4..0.4));
        let largest = (&noisy - &field).fold(0.0_f64, |most, change| most.max(change.abs()));
        let [before, after] = [field, noisy].map(|f| params.compute(f.view()).unwrap());
        for (a, b) in before.diagrams().iter().zip(after.diagrams()) {
            assert!(Bottleneck::default().distance(a, b).unwrap() <= largest, "seed {seed}");
        }
    }
}

#[test]
fn limits_on_dimension_and_length_only_filter() {
    for seed in 0..60 {
        let (field, params) = random_case(&mut stream(seed, 2));
        let all = params.compute(field.view()).unwrap().into_diagrams();
        let highest = seed as usize % 3;
        let some = params.max_dimension(highest).min_length(1.0).compute(field.view()).unwrap();
        let want: Vec<_> = all.iter().take(highest + 1).map(|d| d.longer_than(1.0)).collect();
        assert_eq!(some.diagrams(), want);
    }
}

#[test]
fn an_infinite_cell_never_enters() {
    let hole = f64::INFINITY;
    let field =
        array![[0.0, 1.0, 1.0, hole, 5.0], [1.0, hole, 1.0, hole, 6.0], [1.0, 2.0, 1.0, hole, 7.0]];
    let found = PersistenceParams::default().compute(field.view()).unwrap();
    assert_eq!(found.diagrams()[0].barcode(), [Bar::endless(0.0), Bar::endless(5.0)]);
    assert_eq!(found.diagrams()[1].bars(), [Bar::endless(2.0)]);
}

#[test]
fn bad_fields_are_refused_by_name() {
    let params = PersistenceParams::default();
    for bad in [f64::NAN, f64::NEG_INFINITY, 1e200] {
        let error = params.compute(array![[0.0, 1.0], [bad, 2.0]].view()).unwrap_err();
        assert!(matches!(error, Error::Value { index, .. } if index == [1, 0]));
    }
    let four = ArrayD::zeros(vec![2; 4]);
    assert!(matches!(params.compute(four.view()), Err(Error::Param { name: "axes", .. })));
    let one = array![0.0];
    assert!(matches!(
        params.compute(one.broadcast((300, 300, 300)).unwrap()),
        Err(Error::Limit { .. })
    ));
    assert!(matches!(params.compute_with(one.view(), stop), Err(Error::Cancelled)));
    let empty = params.compute(Array3::zeros((3, 0, 2)).view()).unwrap();
    assert!(empty.diagrams().iter().all(Diagram::is_empty));
    assert!(params.min_length(f64::NAN).compute(one.view()).is_err());
}
