//! Rips persistence against the reduction of the whole boundary matrix, and against Ripser.

use std::collections::{BTreeSet, HashMap};

use ndarray::{Array1, Array2, array};
use persistence::{Bar, Diagram, Direction, RipsParams, delay_embedding};
use rand::RngExt;

fn sorted(bars: impl IntoIterator<Item = Bar>) -> Vec<[f64; 2]> {
    let mut bars: Vec<_> =
        bars.into_iter().map(|bar| [bar.birth, bar.death.unwrap_or(f64::INFINITY)]).collect();
    bars.sort_by(|a, b| a.partial_cmp(b).unwrap());
    bars
}

/// The textbook algorithm, on every simplex up to the tetrahedra.
fn reference(distances: &Array2<f64>, most: f64) -> [Vec<[f64; 2]>; 3] {
    let mut simplices: Vec<(f64, Vec<usize>)> = vec![(0.0, Vec::new())];
    for point in 0..distances.nrows() {
        for (size, corners) in simplices.clone().into_iter().filter(|simplex| simplex.1.len() < 4) {
            let size =
                corners.iter().fold(size, |size, &other| size.max(distances[[point, other]]));
            simplices.extend((size <= most).then(|| (size, [corners, vec![point]].concat())));
        }
    }
    simplices.remove(0);
    simplices.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.len().cmp(&b.1.len())));
    let place: HashMap<_, _> =
        simplices.iter().enumerate().map(|(at, simplex)| (&simplex.1, at)).collect();
    let (mut reduced, mut deaths) = (HashMap::<usize, BTreeSet<usize>>::new(), HashMap::new());
    for (at, (size, corners)) in simplices.iter().enumerate() {
        let face =
            |gone: usize| place.get(&[&corners[..gone], &corners[gone + 1..]].concat()).copied();
        let mut column: BTreeSet<_> = (0..corners.len()).filter_map(face).collect();
        while let Some(other) = column.last().and_then(|last| reduced.get(last)) {
            column = &column ^ other;
        }
        match column.last().copied() {
            Some(born) => _ = (deaths.insert(born, Some(*size)), reduced.insert(born, column)),
            None => _ = deaths.insert(at, None),
        }
    }
    [1, 2, 3].map(|corners| {
        let own = deaths.iter().filter(|(born, _)| simplices[**born].1.len() == corners);
        sorted(
            own.map(|(&born, &death)| Bar { birth: simplices[born].0, death })
                .filter(|bar| bar.length() > 0.0),
        )
    })
}

#[test]
fn any_matrix_gives_the_bars_of_the_whole_reduction() {
    let mut voids = 0;
    for seed in 0..150 {
        let (mut rng, points) = (tipoff_core::stream(seed, 0), seed as usize % 18);
        // Few levels make ties, and no triangle inequality holds.
        let levels = [4, 12, 100_000][seed as usize / 18 % 3];
        let drawn = Array2::from_shape_fn((points, points), |_| {
            f64::from(rng.random_range(0..levels)) / f64::from(levels)
        });
        let distances = Array2::from_shape_fn(drawn.dim(), |(a, b)| {
            if a == b { 0.0 } else { drawn[[a.max(b), a.min(b)]] }
        });
        for most in [None, Some(0.55)] {
            let want = reference(&distances, most.unwrap_or(1.0));
            voids += want[2].len();
            for dimension in 0..3 {
                let params = RipsParams::default().max_dimension(dimension).max_edge(most);
                let found = params.of_distances(distances.view()).unwrap();
                let found: Vec<_> =
                    found.iter().map(|diagram| sorted(diagram.bars().to_vec())).collect();
                assert_eq!(found, want[..=dimension], "seed {seed}");
            }
        }
    }
    assert!(voids > 100);
}

#[test]
fn clouds_give_ripsers_bars() {
    #[derive(serde::Deserialize)]
    struct Cloud {
        points: Vec<[f64; 4]>,
        diagrams: Vec<Vec<Bar>>,
    }
    for Cloud { points, diagrams } in
        serde_json::from_str::<Vec<_>>(include_str!("../fixtures/ripser_values.json")).unwrap()
    {
        let found =
            RipsParams::default().max_dimension(2).of_points(Array2::from(points).view()).unwrap();
        for (own, theirs) in found.iter().zip(diagrams) {
            let (own, theirs) = (sorted(own.bars().to_vec()), sorted(theirs));
            assert_eq!(own.len(), theirs.len());
            let mut ends = own.iter().flatten().zip(theirs.iter().flatten());
            assert!(ends.all(|(a, b)| a == b || (a - b).abs() < 1e-5));
        }
    }
}

#[test]
fn a_wave_embeds_as_one_loop() {
    let wave = Array1::from_shape_fn(300, |t| (t as f64 / 7.0).sin());
    let cloud = delay_embedding(wave.view(), 2, 11).unwrap();
    let loops = RipsParams::default().of_points(cloud.view()).unwrap().remove(1).longer_than(0.1);
    assert!(matches!(loops.bars(), [bar] if (bar.death.unwrap() - 3_f64.sqrt()).abs() < 0.02));
    assert!(delay_embedding(wave.view(), 31, 10).is_err());
}

#[test]
fn norms_are_those_of_the_sampled_landscapes() {
    let bars = vec![Bar::new(0.0, 4.0), Bar::new(1.0, 3.0), Bar::new(2.5, 4.5), Bar::endless(0.0)];
    let diagram = Diagram::new(1, Direction::Sublevel, bars).unwrap();
    let sampled = diagram.landscapes(3, Array1::linspace(0.0, 5.0, 5001).view()).unwrap();
    for order in [1.0, 2.0, 3.5] {
        let want = (sampled.powf(order).sum() / 1000.0).powf(order.recip());
        assert!((diagram.landscape_norm(order).unwrap() - want).abs() < 1e-5);
    }
    assert!((diagram.entropy() - 1.5 * 2_f64.ln()).abs() < 1e-15);
}

#[test]
fn an_unsound_matrix_is_refused() {
    let params = RipsParams::default();
    for bad in [
        array![[0.0, 1.0], [2.0, 0.0]],
        array![[1.0]],
        array![[0.0, f64::NAN], [f64::NAN, 0.0]],
        array![[0.0, 1.0]],
    ] {
        assert!(params.of_distances(bad.view()).unwrap_err().to_string().contains("`distances`"));
    }
    let apart = array![[0.0, f64::INFINITY], [f64::INFINITY, 0.0]];
    assert_eq!(params.of_distances(apart.view()).unwrap()[0].bars(), [Bar::endless(0.0); 2]);
}
