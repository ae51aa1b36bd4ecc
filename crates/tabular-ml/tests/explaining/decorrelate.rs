use ndarray::{Array2, Axis};
use tabular_ml::decorrelate::{DecorrelateParams, Fate, spearman, variance_inflation};
use tabular_ml::{Categories, Frame};
use tipoff_core::stream;

use crate::{gap, noise, peer};

#[test]
fn spearman_matches_pandas_with_ties_and_gaps() {
    assert!(gap(&spearman(peer("tied", 5).view()).unwrap(), &peer("spearman", 5)) < 1e-12);
}

#[test]
fn vif_matches_statsmodels() {
    let ratios = variance_inflation(peer("mixed", 5).view()).unwrap() / peer("vif", 5).row(0);
    assert!(gap(&ratios, &[1.0; 5]) < 1e-9, "{ratios}");
}

#[test]
fn only_the_columns_of_an_exact_relation_are_infinitely_inflated() {
    let mut x = peer("mixed", 5);
    let (sum, constant) = (&x.column(0) + &x.column(2), x.column(0).mapv(|_| 0.1));
    x.push_column(sum.view()).unwrap();
    x.push_column(constant.view()).unwrap();
    let factors = variance_inflation(x.view()).unwrap();
    assert_eq!(
        factors.mapv(f64::is_finite).to_vec(),
        [false, true, false, true, true, false, false]
    );
    assert!((factors[1] / peer("vif", 5)[[0, 1]] - 1.0).abs() < 1e-9);
}

#[test]
fn removal_equals_measuring_afresh_after_each_step() {
    for seed in 0..20 {
        let rng = &mut stream(seed, 0);
        let [a, b] =
            [(60, 8), (8, 8)].map(|shape| Array2::from_shape_simple_fn(shape, || noise(rng)));
        let (x, mut kept) = (a.dot(&b), (0..8).collect::<Vec<usize>>());
        let factors = loop {
            let factors = variance_inflation(x.select(Axis(1), &kept).view()).unwrap();
            let worst = (0..kept.len()).max_by(|&a, &b| factors[a].total_cmp(&factors[b])).unwrap();
            if factors[worst] <= 10.0 {
                break factors;
            }
            kept.remove(worst);
        };
        let add =
            |frame: Frame, at: usize| frame.with(at.to_string(), x.column(at).to_vec()).unwrap();
        let params = DecorrelateParams::default().height(0.0);
        let found = params.fit(&(0..8).fold(Frame::default(), add), &[1.0; 8]).unwrap().features;
        let stay = found.iter().filter(|own| own.fate == Fate::Kept);
        assert!(gap(stay.map(|own| own.vif.as_ref().unwrap()), &factors) < 1e-6, "seed {seed}");
    }
}

#[test]
fn the_most_important_of_a_cluster_stays_and_the_least_of_an_exact_relation_goes() {
    let rng = &mut stream(0, 0);
    let x = Array2::from_shape_simple_fn((200, 4), || noise(rng));
    let named =
        [("a", 0), ("b", 1), ("c", 2), ("d", 3)].map(|(name, at)| (name, x.column(at).to_vec()));
    let more = [
        ("mirror", x.column(0).mapv(|a| -a.exp()).to_vec()),
        ("sum", x.sum_axis(Axis(1)).to_vec()),
    ];
    let sector: Categories = (0..200).map(|row| ["gas", "oil", "ore"][row % 3]).collect();
    let start = Frame::default().with("sector", sector).unwrap();
    let frame =
        named.into_iter().chain(more).fold(start, |f, (name, cells)| f.with(name, cells).unwrap());
    let found = DecorrelateParams::default().fit(&frame, &[0., 5., 1., 3., 4., 2., 6.]).unwrap();
    let fates: Vec<Fate> = found.features.iter().map(|own| own.fate).collect();
    use Fate::{Collinear, Kept, Represented};
    assert_eq!(fates, [Kept, Collinear, Kept, Kept, Represented(0), Kept]);
    assert!(found.keeps("sector"));
    let only_text = frame.filter(|name| name == "sector");
    assert!(DecorrelateParams::default().fit(&only_text, &[1.0]).unwrap().features.is_empty());
}
