use persistence::{
    Bar, Bottleneck, Diagram, Direction, Distance, Error, Ground, Matching, Wasserstein,
};
use rand::RngExt;
use serde_json::from_value;
use tipoff_core::{Stream, stream};

use crate::{assert_near, bars, gudhi, stop, sublevel};

const GROUNDS: [(Ground, f64); 3] =
    [(Ground::Maximum, f64::INFINITY), (Ground::Euclidean, 2.0), (Ground::Manhattan, 1.0)];

/// Coarse levels make many ties, and a shift makes all bars compete.
fn random_diagram(rng: &mut Stream, most: usize) -> Diagram {
    let levels = [4, 1 << 20][rng.random_range(0..2)];
    let (shift, len) = (f64::from(rng.random_range(0..3)), rng.random_range(0..=most));
    let mut draw = || f64::from(rng.random_range(0..levels)) / f64::from(levels);
    let bar = |_| {
        let birth = draw();
        Bar::new(birth, birth + draw() + shift)
    };
    sublevel((0..len).map(bar).collect::<Vec<_>>())
}

fn norm(parts: impl IntoIterator<Item = f64>, p: f64) -> f64 {
    let parts = parts.into_iter().map(f64::abs);
    if p.is_finite() {
        parts.map(|x| x.powf(p)).sum::<f64>().powf(1.0 / p)
    } else {
        parts.fold(0.0, f64::max)
    }
}

fn cost(a: Option<&Bar>, b: Option<&Bar>, p: f64) -> f64 {
    match (a, b) {
        (Some(a), Some(b)) => norm([a.birth - b.birth, a.death.unwrap() - b.death.unwrap()], p),
        (Some(bar), None) | (None, Some(bar)) => norm([bar.length() / 2.0; 2], p),
        (None, None) => 0.0,
    }
}

/// Floyd-Warshall over swaps of partners, the diagonal padded in: a matching is
/// optimal exactly when no cycle of swaps improves it.
fn assert_optimal(matching: &Matching, a: &Diagram, b: &Diagram, order: f64, p: f64) {
    let mut pairs: Vec<_> = matching.matches.iter().map(|m| (m.first, m.second)).collect();
    for (mut used, len) in [
        (pairs.iter().filter_map(|pair| pair.0).collect::<Vec<_>>(), a.len()),
        (pairs.iter().filter_map(|pair| pair.1).collect(), b.len()),
    ] {
        used.sort_unstable();
        assert_eq!(used, (0..len).collect::<Vec<_>>());
    }
    pairs.push((None, None));
    let n = pairs.len();
    let swap = |i: usize, j: usize| {
        cost(pairs[i].0.map(|k| &a.bars()[k]), pairs[j].1.map(|k| &b.bars()[k]), p)
    };
    assert_near(matching.distance, norm((0..n).map(|i| swap(i, i)), order), 1e-11);

    if order.is_infinite() {
        let cheaper = |i, j| swap(i, j) < matching.distance - 1e-12;
        let padded = n + a.len().min(b.len());
        let edge = |i: usize, j: usize| cheaper(i.min(n - 1), j.min(n - 1));
        let mut owner = vec![None; padded];
        assert!(!(0..padded).all(|i| augment(i, &edge, &mut owner, &mut vec![false; padded])));
        return;
    }
    let gain = |i, j| swap(i, j).powf(order) - swap(j, j).powf(order) + 1e-11;
    let mut paths: Vec<Vec<f64>> = (0..n).map(|i| (0..n).map(|j| gain(i, j)).collect()).collect();
    for via in 0..n {
        let onward = paths[via].clone();
        for row in &mut paths {
            let first = row[via];
            row.iter_mut().zip(&onward).for_each(|(best, rest)| *best = best.min(first + rest));
        }
    }
    assert!((0..n).all(|i| paths[i][i] >= 0.0));
}

fn augment(
    i: usize,
    edge: &dyn Fn(usize, usize) -> bool,
    owner: &mut [Option<usize>],
    seen: &mut [bool],
) -> bool {
    (0..owner.len()).any(|j| {
        let open = !seen[j] && edge(i, j);
        seen[j] |= open;
        let taken = open && owner[j].is_none_or(|other| augment(other, edge, owner, seen));
        if taken {
            owner[j] = Some(i);
        }
        taken
    })
}

#[test]
fn distances_equal_gudhis() {
    for case in gudhi("distances").as_array().unwrap() {
        let (a, b) = (sublevel(bars(&case["a"])), sublevel(bars(&case["b"])));
        let got = Bottleneck::default().distance(&a, &b).unwrap();
        assert_near(got, case["bottleneck"].as_f64().unwrap(), 1e-12);
        for run in case["wasserstein"].as_array().unwrap() {
            let metric: Wasserstein = from_value(run["params"].clone()).unwrap();
            assert_near(metric.distance(&a, &b).unwrap(), run["distance"].as_f64().unwrap(), 1e-9);
        }
    }
}

#[test]
fn no_matching_is_cheaper() {
    for seed in 0..450 {
        let mut rng = stream(seed, 0);
        let most = if seed % 5 == 0 { 60 } else { 14 };
        let (a, b) = (random_diagram(&mut rng, most), random_diagram(&mut rng, most));
        let (ground, p) = GROUNDS[seed as usize % 3];
        let order = [1.0, 2.0, 2.7][rng.random_range(0..3)];
        let matching = Wasserstein::default().order(order).ground(ground).matching(&a, &b).unwrap();
        assert_optimal(&matching, &a, &b, order, p);
        let matching = Bottleneck::default().ground(ground).matching(&a, &b).unwrap();
        assert_optimal(&matching, &a, &b, f64::INFINITY, p);
    }
}

fn metrics() -> [Box<dyn Distance>; 4] {
    let wasserstein = |order| Box::new(Wasserstein::default().order(order));
    [wasserstein(1.0), wasserstein(2.0), wasserstein(20.0), Box::new(Bottleneck::default())]
}

#[test]
fn matrices_obey_the_metric_laws() {
    let mut rng = stream(1, 1);
    let diagrams: Vec<_> = (0..14).map(|_| random_diagram(&mut rng, 50)).collect();
    for metric in metrics() {
        let matrix = metric.matrix(&diagrams).unwrap();
        for ((i, j), &distance) in matrix.indexed_iter() {
            assert_near(metric.distance(&diagrams[i], &diagrams[j]).unwrap(), distance, 1e-11);
            assert_eq!(distance == 0.0, diagrams[i] == diagrams[j]);
            assert!((0..14).all(|k| distance <= matrix[[i, k]] + matrix[[k, j]] + 1e-11));
        }
        assert!(matches!(metric.matrix_with(&diagrams, &stop), Err(Error::Cancelled)));
        assert_eq!(metric.matrix(&[]).unwrap().len(), 0);
    }
}

#[test]
fn distances_scale_with_the_diagrams() {
    let mut rng = stream(3, 2);
    let pair = [random_diagram(&mut rng, 40), random_diagram(&mut rng, 40)];
    for (metric, factor) in metrics().iter().flat_map(|m| [(m, 1e-90), (m, -1e90)]) {
        let direction = if factor > 0.0 { Direction::Sublevel } else { Direction::Superlevel };
        let [a, b] = pair.each_ref().map(|diagram| {
            let scale = |bar: &Bar| Bar::new(bar.birth * factor, bar.death.unwrap() * factor);
            Diagram::new(0, direction, diagram.bars().iter().map(scale).collect()).unwrap()
        });
        let want = metric.distance(&pair[0], &pair[1]).unwrap();
        assert_near(metric.distance(&a, &b).unwrap() / f64::abs(factor), want, 1e-11);
    }
}

#[test]
fn endless_bars_are_matched_by_birth_and_never_dropped() {
    for metric in metrics() {
        let between = |a, b| metric.distance(&sublevel([a]), &sublevel([b])).unwrap();
        assert_eq!(between(Bar::endless(0.0), Bar::new(0.0, 2.0)), f64::INFINITY);
        assert_eq!(between(Bar::endless(1.0), Bar::endless(4.0)), 3.0);
    }
    let [a, b] = [[0.0, 9.0], [7.0, 1.0]].map(|births| sublevel(births.map(Bar::endless)));
    assert_eq!(Wasserstein::default().distance(&a, &b).unwrap(), 3.0);
}

#[test]
fn equal_and_empty_diagrams_have_their_distances() {
    let (one, none) = (sublevel([Bar::new(1.0, 5.0)]), sublevel([]));
    let copies = sublevel(vec![Bar::new(1.0, 5.0); 3000]);
    for metric in metrics() {
        let pairs = [(&one, &one), (&one, &none), (&none, &none), (&copies, &copies)];
        assert_eq!(pairs.map(|(a, b)| metric.distance(a, b).unwrap()), [0.0, 2.0, 0.0, 0.0]);
    }
}

#[test]
fn bad_comparisons_are_refused() {
    let (up, down) = (sublevel([]), Diagram::new(0, Direction::Superlevel, vec![]).unwrap());
    assert!(matches!(Bottleneck::default().distance(&up, &down), Err(Error::MixedDirections)));
    for order in [0.5, f64::NAN, f64::INFINITY] {
        let error = Wasserstein::default().order(order).distance(&up, &up).unwrap_err();
        assert!(matches!(error, Error::Param { name: "order", .. }));
    }
    let huge = sublevel(vec![Bar::new(0.0, 1.0); persistence::MAX_WASSERSTEIN_BARS + 1]);
    assert!(matches!(Wasserstein::default().distance(&huge, &up), Err(Error::Limit { .. })));
}

#[test]
fn bars_that_are_born_together_match_as_they_do_beside_another() {
    use rand::RngExt;
    for seed in 0..30 {
        let mut rng = tipoff_core::stream(seed, 0);
        let mut bars = |count| {
            Vec::from_iter((0..count).map(|_| Bar::new(0.0, f64::from(rng.random_range(0..40)))))
        };
        let sides = [bars(seed), bars(20)];
        let metric = Wasserstein::default().order([1.0, 2.0, 3.5][seed as usize % 3]);
        // A bar of no length costs nothing, and makes the births differ.
        let [together, apart] = [&[][..], &[Bar::new(9.0, 9.0)]].map(|more| {
            let [a, b] = sides
                .each_ref()
                .map(|bars| Diagram::new(0, Direction::Sublevel, [bars, more].concat()).unwrap());
            metric.distance(&a, &b).unwrap()
        });
        assert!((together - apart).abs() <= 1e-9 * apart, "seed {seed}");
    }
}
