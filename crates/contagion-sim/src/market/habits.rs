//! The ordinary investors, none of whom knows anything.

use rand::RngExt;
use rand::seq::IndexedRandom;
use tipoff_core::Stream;

use super::orders::{Order, coin, shortly_before};
use super::world::{FIRST_DAY, World, log_normal};
use super::{MarketParams, Part};

#[derive(Clone, Copy)]
enum Habit {
    Random,
    /// Spreads each decision over many orders and two days.
    Splitter,
    /// Buys what rose in the last month and sells what fell.
    Momentum,
    /// Bets before announcements, with no edge.
    NewsBettor,
    Accumulator,
    PlanSeller,
    /// Follows a newsletter's tips, on the same days as its other readers.
    Reader,
}

const HABITS: [(Habit, u32); 7] = [
    (Habit::Random, 56),
    (Habit::Splitter, 10),
    (Habit::Momentum, 10),
    (Habit::NewsBettor, 8),
    (Habit::Accumulator, 7),
    (Habit::PlanSeller, 5),
    (Habit::Reader, 4),
];

/// One investor in one company.
#[derive(Clone, Copy)]
pub(super) struct Holder {
    pub investor: usize,
    habit: Habit,
    pub decisions: usize,
}

/// Who trades each company, and how.
pub(super) fn holders(params: &MarketParams, world: &World) -> Vec<Vec<Holder>> {
    let mut holders = vec![Vec::new(); params.companies];
    let rng = &mut params.stream(Part::Holdings, 0);
    let span = params.days as f64 / MarketParams::default().days as f64;
    for investor in 0..params.investors {
        let habit =
            HABITS.choose_weighted(rng, |habit| habit.1).map_or(Habit::Random, |habit| habit.0);
        let count = log_normal(rng, 8.3, 0.8).clamp(1.0, 50.0).round() as usize;
        for company in world.pick_companies(rng, count) {
            let decisions = (span * log_normal(rng, 4.2, 1.45)).clamp(1.0, 400.0).round() as usize;
            holders[company].push(Holder { investor, habit, decisions });
        }
    }
    holders
}

/// Adds the ordinary trading in one company to `orders`.
pub(super) fn trade(
    params: &MarketParams,
    world: &World,
    index: usize,
    holders: &[Holder],
    orders: &mut Vec<Order>,
) {
    let rng = &mut params.stream(Part::Trading, index);
    let (company, days) = (&world.companies[index], params.days);
    let tips: Vec<(usize, f64)> = (0..30).map(|_| (world.any_day(rng), coin(rng))).collect();
    for &Holder { investor, habit, decisions } in holders {
        let mut place =
            |rng: &mut Stream, day, view| orders.push(Order::new(rng, investor, day, view));
        match habit {
            Habit::NewsBettor => {
                let share = rng.random_range(0.0..1.0_f64).powi(2) * 1.2;
                for news in &company.news {
                    if rng.random::<f64>() < share {
                        let (day, view) = (shortly_before(rng, news.day), coin(rng));
                        place(rng, day, view);
                    }
                }
            }
            Habit::PlanSeller => {
                let months = (FIRST_DAY + rng.random_range(0..21)..days).step_by(21);
                months.take(12 + decisions).for_each(|day| place(rng, day, -1.0));
            }
            Habit::Reader => {
                for &(day, view) in &tips {
                    if rng.random_bool(0.7) {
                        place(rng, day, view);
                    }
                }
            }
            Habit::Random | Habit::Splitter | Habit::Momentum | Habit::Accumulator => {
                for _ in 0..decisions {
                    let day = world.any_day(rng);
                    let (view, pieces) = match habit {
                        Habit::Momentum => (company.trend(day - 1, 20), 1),
                        Habit::Accumulator => (1.0, 1),
                        Habit::Splitter => (coin(rng), rng.random_range(2..9)),
                        _ => (coin(rng), 1),
                    };
                    (0..pieces).for_each(|piece| place(rng, day - piece % 2, view));
                }
            }
        }
    }
}
