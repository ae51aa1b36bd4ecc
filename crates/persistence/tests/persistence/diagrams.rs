use ndarray::{Array1, array};
use persistence::{Bar, Diagram, Direction, Error, Grid, ImageParams, Ticks, UnknownFormat};

use crate::{assert_near, bars, gudhi, numbers, sublevel};

const FORMAT_1: &str = include_str!("../fixtures/format_1.json");

fn pixels() -> Grid {
    Grid::new([Ticks::spanning(0.0, 1.0, 5), Ticks::spanning(0.0, 0.6, 4)]).unwrap()
}

#[test]
fn format_1_loads_and_saves_with_its_endless_bar() {
    let diagram = Diagram::from_json(FORMAT_1).unwrap();
    assert_eq!(diagram.direction(), Direction::Superlevel);
    assert_eq!(diagram.bars(), [Bar::new(0.7, 0.1), Bar::endless(2.5)]);
    assert_eq!(diagram.to_json(), FORMAT_1.trim());
}

#[test]
fn loading_checks_the_version_and_the_bars() {
    assert!(matches!(
        Diagram::from_json(r#"{"format":2,"new":[]}"#),
        Err(Error::Format(UnknownFormat { found: 2, known: 1 }))
    ));
    let backwards = FORMAT_1.replace("0.1", "0.9");
    assert!(matches!(Diagram::from_json(&backwards), Err(Error::Bar { index: 0, .. })));
    for damaged in [&FORMAT_1.replace(r#","death":null"#, ""), &FORMAT_1[..40], "[]"] {
        assert!(matches!(Diagram::from_json(damaged), Err(Error::Json(_))));
    }
    for unchecked in [backwards, FORMAT_1.replace(":1,", ":2,")] {
        assert!(serde_json::from_str::<Diagram>(&unchecked).is_err());
    }
}

#[test]
fn vectors_equal_gudhis() {
    let want = gudhi("vectors");
    let diagram = sublevel(bars(&want["bars"]));
    let levels = Array1::from(numbers(&want["levels"]));
    let betti = diagram.betti_curve(levels.view()).unwrap().mapv(|count| count as f64);
    let landscapes = diagram.landscapes(3, levels.view()).unwrap() * 2.0_f64.sqrt();
    let image = ImageParams::default().bandwidth(0.1).draw(&diagram, &pixels()).unwrap();
    for (name, got) in [
        ("betti", betti.flatten()),
        ("landscapes", landscapes.flatten()),
        ("image", image.t().flatten()),
    ] {
        assert_eq!(got.len(), numbers(&want[name]).len());
        got.iter().zip(numbers(&want[name])).for_each(|(got, want)| assert_near(*got, want, 1e-12));
    }
}

#[test]
fn super_level_vectors_read_downwards() {
    let diagram =
        Diagram::new(0, Direction::Superlevel, vec![Bar::new(4.0, 1.0), Bar::endless(5.0)])
            .unwrap();
    let levels = array![6.0, 5.0, 4.0, 2.0, 1.0];
    assert_eq!(diagram.betti_curve(levels.view()).unwrap(), array![0, 1, 2, 2, 1]);
    assert_eq!(diagram.landscapes(1, levels.view()).unwrap(), array![[0.0, 0.0, 0.0, 1.0, 0.0]]);
}

#[test]
fn endless_bars_give_finite_vectors_and_empty_bars_give_zeros() {
    let levels = array![0.5, 2.0];
    let image = |diagram: &Diagram| ImageParams::default().draw(diagram, &pixels()).unwrap();
    let mixed = sublevel([Bar::new(0.0, 1.0), Bar::endless(0.0)]);
    assert_eq!(mixed.betti_curve(levels.view()).unwrap(), array![2, 1]);
    assert_eq!(mixed.landscapes(2, levels.view()).unwrap(), array![[0.5, 0.0], [0.0, 0.0]]);
    assert_eq!(image(&mixed), image(&sublevel([Bar::new(0.0, 1.0)])));

    let flat = sublevel([Bar::new(2.0, 2.0)]);
    assert_eq!(flat.betti_curve(levels.view()).unwrap(), array![0, 0]);
    assert_eq!(flat.landscapes(1, levels.view()).unwrap(), array![[0.0, 0.0]]);
    assert!(image(&flat).iter().all(|&pixel| pixel == 0.0));
}
