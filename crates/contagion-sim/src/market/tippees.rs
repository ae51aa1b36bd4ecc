//! The guilty.

use std::collections::BTreeSet;

use rand::RngExt;
use rand::seq::{IndexedRandom, index::sample};
use tipoff_core::Stream;

use super::habits::Holder;
use super::orders::{Book, Order, shortly_before};
use super::world::{News, World};
use super::{Guilt, MarketParams, Part, company_name, investor_name};

/// Tips are passed on only for news of this many sigmas.
const WORTH_A_TIP: f64 = 1.3;

/// A serial tippee has one chance in each company, and waits for more.
const WORTH_A_SINGLE_TIP: f64 = 2.5;

const ACCURACY: f64 = 0.92;

/// Makes some ordinary investors tippees in one or two companies, and a few once
/// in each of many companies. They go on trading as before.
pub(super) fn plant(
    params: &MarketParams,
    world: &mut World,
    holders: &[Vec<Holder>],
    book: &mut Book,
) -> Vec<Guilt> {
    let rng = &mut params.stream(Part::Tippees, 0);
    let mut holdings = vec![Vec::new(); params.investors];
    for (company, holders) in holders.iter().enumerate() {
        holders
            .iter()
            .for_each(|holder| holdings[holder.investor].push((company, holder.decisions)));
    }
    let (tippees, serial) = (params.investors.div_ceil(23), params.investors.div_ceil(145));
    let (mut truth, mut leaked) = (BTreeSet::new(), BTreeSet::new());
    for (drawn, investor) in sample(rng, params.investors, tippees + serial).into_iter().enumerate()
    {
        let is_serial = drawn >= tippees;
        let companies: Vec<usize> = if is_serial {
            let count = rng.random_range(12..=25).min(params.companies);
            sample(rng, params.companies, count).into_vec()
        } else {
            let count = 1 + usize::from(rng.random_bool(0.4));
            // Tips come from where people are active, so ordinary trades surround them.
            let held =
                holdings[investor].sample_weighted(rng, count, |held| (held.1 as f64).sqrt());
            held.into_iter().flatten().map(|held| held.0).collect()
        };
        for company in companies {
            let news = world.companies[company].news.iter();
            let least = if is_serial { WORTH_A_SINGLE_TIP } else { WORTH_A_TIP };
            let large: Vec<News> = news.filter(|n| n.size.abs() > least).copied().collect();
            let count = match is_serial {
                true => 1,
                false => ((large.len() as f64 * rng.random_range(0.25..0.7)) as usize).max(5),
            };
            for news in large.sample(rng, count) {
                book.place(company, act_on(rng, investor, news));
                leaked.insert((company, news.day));
                let company = (!is_serial).then(|| company_name(company));
                truth.insert(Guilt { investor: investor_name(investor), company });
            }
        }
    }
    for (company, day) in leaked {
        let company = &mut world.companies[company];
        let size = company.news.iter().find(|news| news.day == day).map_or(0.0, |news| news.size);
        let early = params.leak_impact * size * company.sigma[day];
        company.returns[day] -= early;
        company.returns[day - 4..day].iter_mut().for_each(|change| *change += early / 4.0);
    }
    truth.into_iter().collect()
}

/// A tip's view of the news, which is mostly right.
pub(super) fn guess(rng: &mut Stream, news: &News) -> f64 {
    if rng.random_bool(ACCURACY) { news.size } else { -news.size }
}

fn act_on(rng: &mut Stream, investor: usize, news: &News) -> Order {
    let view = guess(rng, news);
    let day = shortly_before(rng, news.day);
    Order::new(rng, investor, day, view).times(1.3)
}
