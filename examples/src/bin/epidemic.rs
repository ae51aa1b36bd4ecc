//! Algorithm 1 outside finance: finding chronic carriers from symptom diaries.
//!
//! `cargo run --release -p tipoff-examples --bin epidemic`
//!
//! Outbreaks spread through a town's households and workplaces. Most people who
//! catch the germ clear it, while a carrier nearly always falls ill and stays
//! so. Neither lens finds carriers alone: people with allergies are often ill,
//! outbreak or not, and frail people are very ill, but seldom.

use rand::RngExt;
use tipoff::mapper::{KMeansParams, Lens, SelectionParams, Target};
use tipoff::ndarray::{Array2, ArrayView1, s};
use tipoff::sim::{Agent, CascadeModel, NetworkParams, stream};

/// Months with an outbreak; as many quiet months follow.
const OUTBREAKS: usize = 60;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Healthy,
    Allergic,
    Frail,
    Carrier,
}

impl Kind {
    fn of(person: usize) -> Self {
        match person % 25 {
            0 => Self::Carrier,
            1 | 2 => Self::Allergic,
            3 | 4 => Self::Frail,
            _ => Self::Healthy,
        }
    }

    /// The chance of symptoms in a month, and the days that they usually last.
    fn symptoms(self, infected: bool) -> (f64, f64) {
        match (self, infected) {
            (Self::Carrier, true) => (0.9, 14.0),
            (Self::Frail, true) => (0.25, 14.0),
            (Self::Allergic, _) => (0.75, 4.0),
            (Self::Healthy, true) => (0.3, 5.0),
            (_, false) => (0.1, 3.0),
        }
    }
}

/// Days with symptoms, by person and month.
fn diaries() -> Result<Array2<f64>, tipoff::Error> {
    let town = NetworkParams::default().agents(1000).isolated(0).seats_per_agent(2.0).generate()?;
    let contagion = CascadeModel::uniform(&town, 0.25)?;
    let mut rng = stream(0, 1);
    let mut days = Array2::zeros((town.agents(), 2 * OUTBREAKS));
    for (month, mut diary) in days.columns_mut().into_iter().enumerate() {
        let mut infected = vec![false; town.agents()];
        if month < OUTBREAKS {
            let first_case = Agent(rng.random_range(0..town.agents() as u32));
            for person in contagion.simulator(&[first_case])?.informed(&mut rng) {
                infected[person.index()] = true;
            }
        }
        for (person, days) in diary.iter_mut().enumerate() {
            let (chance, usual) = Kind::of(person).symptoms(infected[person]);
            if rng.random_bool(chance) {
                *days = (usual * rng.random_range(0.5..1.5)).round();
            }
        }
    }
    Ok(days)
}

fn spells(months: ArrayView1<f64>) -> f64 {
    months.iter().filter(|&&days| days > 0.0).count() as f64
}

fn main() -> Result<(), tipoff::Error> {
    let days = diaries()?;
    let often_ill = Lens::from_rows(days.view(), |diary| [spells(diary.slice(s![..OUTBREAKS]))]);
    let ill_longer = Lens::from_rows(days.view(), |diary| {
        let length = |months: ArrayView1<f64>| months.sum() / spells(months).max(1.0);
        [length(diary.slice(s![..OUTBREAKS])) - length(diary.slice(s![OUTBREAKS..]))]
    });

    let is_carrier = |person: &usize| Kind::of(*person) == Kind::Carrier;
    println!(
        "{} of {} people are carriers.",
        (0..days.nrows()).filter(is_carrier).count(),
        days.nrows()
    );
    let (often, longer) = ((&often_ill, Target::Highest), (&ill_longer, Target::Highest));
    for (name, lenses) in [
        ("Often ill in outbreaks", &[often][..]),
        ("Ill for longer than usual", &[longer]),
        ("Both", &[often, longer]),
    ] {
        let named = SelectionParams::default().select(&days, lenses, &KMeansParams::default())?;
        let carriers = named.iter().copied().filter(is_carrier).count();
        println!("{name}: {} named, of whom {carriers} are carriers.", named.len());
    }
    Ok(())
}
