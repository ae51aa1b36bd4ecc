//! Groups that share out tips among several accounts.

use rand::RngExt;
use rand::seq::{IndexedRandom, index::sample};

use super::orders::{Book, Order, shortly_before};
use super::tippees::guess;
use super::world::{News, World};
use super::{Guilt, MarketParams, Part, company_name, investor_name};

/// A ring acts on this many pieces of news, each of at least this many sigmas.
const TIPS: usize = 20;
const LARGE: f64 = 2.0;

/// The chance that one account takes part in one tip.
const TURNOUT: f64 = 0.8;

/// Draws each ring from the ordinary investors, who go on trading as before. Every
/// other ring has its source in one company; the rest hear of many.
pub(super) fn plant(
    params: &MarketParams,
    world: &World,
    book: &mut Book,
    truth: &mut Vec<Guilt>,
) -> Vec<Vec<String>> {
    let rng = &mut params.stream(Part::Rings, 0);
    let large = |company: usize| {
        world.companies[company]
            .news
            .iter()
            .filter(|news| news.size.abs() > LARGE)
            .map(move |&news| (company, news))
    };
    let everywhere: Vec<(usize, News)> = (0..params.companies).flat_map(large).collect();
    let sources: Vec<usize> =
        (0..params.companies).filter(|&company| large(company).count() >= TIPS).collect();
    let accounts = sample(rng, params.investors, 6 * params.rings).into_vec();
    let mut rings = Vec::new();
    for (ring, accounts) in accounts.chunks(6).enumerate() {
        let accounts = &accounts[..rng.random_range(3..=6)];
        let source = sources.choose(rng).copied().filter(|_| ring % 2 == 0);
        let tips: Vec<_> =
            source.map_or_else(|| everywhere.clone(), |company| large(company).collect());
        for (company, news) in tips.sample(rng, TIPS) {
            let (day, view) = (shortly_before(rng, news.day), guess(rng, news));
            for &account in accounts {
                if rng.random_bool(TURNOUT) {
                    book.place(*company, Order::new(rng, account, day, view));
                }
            }
        }
        let mut names: Vec<String> =
            accounts.iter().map(|&account| investor_name(account)).collect();
        names.sort_unstable();
        truth.extend(
            names
                .iter()
                .map(|name| Guilt { investor: name.clone(), company: source.map(company_name) }),
        );
        rings.push(names);
    }
    truth.sort_unstable();
    truth.dedup();
    rings
}
