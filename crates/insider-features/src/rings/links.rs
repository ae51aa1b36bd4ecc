//! Pairs of investors who meet in the same cells more often than chance allows.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use tipoff_core::{Cancelled, Stage, Watch};

use super::cells::{Cells, STRATA};
use crate::InvestorId;
use crate::stats::hypergeometric;

/// Fewer meetings are no habit, however unlikely.
const LEAST_MEETINGS: u32 = 3;

/// The largest uncorrected p-value of a link that may still close a triangle.
const WEAK: f64 = 1e-3;

/// A company, as a position among the [`Cells`], and one of its cells.
pub(super) type Place = (u32, u32);

/// Two investors whose co-trading is validated.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub ends: [InvestorId; 2],
    /// Corrected for the number of pairs.
    pub p_value: f64,
    /// Where they met, in order.
    pub places: Vec<Place>,
}

impl Link {
    pub fn shared_places(&self, other: &Self) -> usize {
        self.places.iter().filter(|place| other.places.binary_search(place).is_ok()).count()
    }
}

/// One investor's places in order, and the day numbers that they span.
struct Trail {
    places: Vec<Place>,
    days: Range<u32>,
}

/// The links whose Bonferroni-corrected p-value is at most `level`, in order.
/// One chance link would join two rings, so the chance of any is what is bounded.
pub(super) fn validated(
    cells: &[Cells],
    investors: usize,
    level: f64,
    watch: &dyn Watch,
) -> Result<Vec<Link>, Cancelled> {
    let trails = trails(cells, investors);
    let pairs_of = |count: usize| count as f64 * (count as f64 - 1.0) / 2.0;
    let sharing: f64 = cells.iter().map(|company| pairs_of(company.traders)).sum();
    let tests = sharing
        .min(pairs_of(trails.iter().filter(|trail| !trail.places.is_empty()).count()))
        .max(1.0);

    let stage = Stage::new("comparing investors", investors, watch);
    let links_of = |meetings: &mut Vec<u32>, first: usize| {
        stage.advance(1)?;
        let mut met = Vec::new();
        for &(company, cell) in &trails[first].places {
            let others = cells[company as usize].investors(cell).iter().rev();
            for other in others.take_while(|other| other.index() > first) {
                meetings[other.index()] += 1;
                if meetings[other.index()] == 1 {
                    met.push(*other);
                }
            }
        }
        met.retain(|other| std::mem::take(&mut meetings[other.index()]) >= LEAST_MEETINGS);
        met.sort_unstable();
        let link = |second: InvestorId| {
            let (p, places) = test(cells, &trails[first], &trails[second.index()])?;
            (p <= WEAK.max(level / tests)).then_some(Link {
                ends: [InvestorId(first as u32), second],
                p_value: p,
                places,
            })
        };
        Ok(met.into_iter().filter_map(link).collect::<Vec<Link>>())
    };
    let links =
        (0..investors).into_par_iter().with_min_len(64).map_init(|| vec![0; investors], links_of);
    let links = links.collect::<Result<Vec<_>, Cancelled>>()?.into_iter().flatten();
    let (mut strong, weak): (Vec<Link>, Vec<Link>) =
        links.partition(|link| link.p_value * tests <= level);
    let mut closing = closing_triangles(&strong, &weak, (strong.len() * investors) as f64, level);
    closing.extend(closing_corners(&strong, &weak, level));
    strong.iter_mut().for_each(|link| link.p_value *= tests);
    strong
        .extend(closing.into_iter().map(|(link, p_value)| Link { p_value, ..weak[link].clone() }));
    strong.sort_by_key(|link| link.ends);
    Ok(strong)
}

/// Accounts that take turns meet two at a time, so each link is weak. A third
/// investor is admitted if they meet both ends of a strong link, in different
/// places, and Fisher's combination of the two p-values survives `tests` tries.
fn closing_triangles(
    strong: &[Link],
    weak: &[Link],
    tests: f64,
    level: f64,
) -> BTreeMap<usize, f64> {
    let mut admitted = BTreeMap::new();
    for around in touching(weak).values() {
        for (i, &(a, first)) in around.iter().enumerate() {
            for &(_, second) in around[..i].iter().filter(|other| are_linked(strong, a, other.0)) {
                let (one, other) = (&weak[first], &weak[second]);
                let product = (one.p_value * other.p_value).max(f64::MIN_POSITIVE);
                let p_value = tests * product * (1.0 - product.ln());
                if p_value <= level && one.shared_places(other) == 0 {
                    admitted.extend([(first, p_value), (second, p_value)]);
                }
            }
        }
    }
    admitted
}

/// Two people who are both strongly linked to a third are one of few such pairs,
/// so their own link is corrected for those alone.
fn closing_corners(strong: &[Link], weak: &[Link], level: f64) -> Vec<(usize, f64)> {
    let touching = touching(strong);
    let corners: usize = touching.values().map(|own| own.len() * (own.len() - 1) / 2).sum();
    let closes = |&Link { ends: [a, b], .. }: &Link| {
        touching.get(&a).is_some_and(|own| own.iter().any(|third| are_linked(strong, third.0, b)))
    };
    let corrected = weak.iter().enumerate().filter(|link| closes(link.1));
    corrected
        .map(|(i, link)| (i, link.p_value * corners as f64))
        .filter(|link| link.1 <= level)
        .collect()
}

/// For each investor, the other end and the position of each of their links.
pub(super) fn touching(links: &[Link]) -> BTreeMap<InvestorId, Vec<(InvestorId, usize)>> {
    let mut touching = BTreeMap::<_, Vec<_>>::new();
    for (position, &Link { ends: [a, b], .. }) in links.iter().enumerate() {
        touching.entry(a).or_default().push((b, position));
        touching.entry(b).or_default().push((a, position));
    }
    touching
}

/// `links` are in order.
pub(super) fn are_linked(links: &[Link], a: InvestorId, b: InvestorId) -> bool {
    links.binary_search_by_key(&[a.min(b), a.max(b)], |link| link.ends).is_ok()
}

fn trails(cells: &[Cells], investors: usize) -> Vec<Trail> {
    let mut lengths = vec![0; investors];
    let visitors =
        cells.iter().flat_map(|company| company.all().flat_map(|cell| company.investors(cell)));
    visitors.for_each(|investor| lengths[investor.index()] += 1);
    let empty = |length| Trail { places: Vec::with_capacity(length), days: 0..0 };
    let mut trails: Vec<Trail> = lengths.into_iter().map(empty).collect();
    for (position, company) in cells.iter().enumerate() {
        for cell in company.all() {
            let day = company.day_number(cell);
            for investor in company.investors(cell) {
                let Trail { places, days } = &mut trails[investor.index()];
                *days = if places.is_empty() {
                    day..day + 1
                } else {
                    days.start.min(day)..days.end.max(day + 1)
                };
                places.push((position as u32, cell));
            }
        }
    }
    trails
}

/// The chance of meeting so often if, in each company and stratum, both chose their
/// cells at random among the days on which both were active. `None` if it is plainly large.
fn test(cells: &[Cells], first: &Trail, second: &Trail) -> Option<(f64, Vec<Place>)> {
    let days = first.days.start.max(second.days.start)..first.days.end.min(second.days.end);
    let (mut places, mut urns) = (Vec::new(), Vec::new());
    let mut rest = first.places.as_slice();
    while let Some(&(position, _)) = rest.first() {
        let own = rest.split_off(..rest.partition_point(|place| place.0 == position))?;
        let theirs = &second.places[second.places.partition_point(|place| place.0 < position)..];
        let theirs = &theirs[..theirs.partition_point(|place| place.0 == position)];
        if theirs.is_empty() {
            continue;
        }
        let company = &cells[position as usize];
        let both_active = company.on_days(&days);
        let [own_counts, their_counts] = [own, theirs].map(|places| {
            let mut counts = [0; STRATA];
            let active = places.iter().filter(|place| both_active.contains(&place.1));
            active.for_each(|place| counts[company.stratum(place.1)] += 1);
            counts
        });
        let shared = (0..STRATA).filter(|&s| own_counts[s] > 0 && their_counts[s] > 0);
        urns.extend(
            shared.map(|s| (company.count(s, &both_active), own_counts[s], their_counts[s])),
        );
        let (few, many) = if own.len() < theirs.len() { (own, theirs) } else { (theirs, own) };
        places.extend(few.iter().filter(|place| many.binary_search(place).is_ok()));
    }
    let expected: f64 =
        urns.iter().map(|&(all, own, theirs)| (own * theirs) as f64 / all as f64).sum();
    (places.len() as f64 > expected + 1.5 * expected.sqrt())
        .then(|| (at_least(places.len(), &urns), places))
}

/// The chance that independent hypergeometric draws sum to `meetings` or more.
fn at_least(meetings: usize, urns: &[(usize, usize, usize)]) -> f64 {
    // The last entry collects every sum that is large enough.
    let mut chances = vec![0.0; meetings + 1];
    chances[0] = 1.0;
    let mut next = chances.clone();
    for &(all, own, theirs) in urns {
        next.fill(0.0);
        for (shared, chance) in overlaps(all, own, theirs) {
            for (sum, before) in chances.iter().enumerate() {
                next[meetings.min(sum + shared)] += chance * before;
            }
        }
        std::mem::swap(&mut chances, &mut next);
    }
    chances[meetings].max(f64::MIN_POSITIVE)
}

/// Each number of cells that random choices of `own` and of `theirs` among `all` can share, with its chance.
fn overlaps(all: usize, own: usize, theirs: usize) -> impl Iterator<Item = (usize, f64)> {
    let (few, many) = (own.min(theirs), own.max(theirs));
    // Most urns are small, and products then cost far less than log-gammas.
    let is_small = few <= 16 && few + many <= all;
    let misses =
        (0..few).map(|drawn| (all - many).saturating_sub(drawn) as f64 / (all - drawn) as f64);
    let mut next: f64 = if is_small { misses.product() } else { 0.0 };
    (0..=few).map(move |shared| {
        if !is_small {
            return (shared, hypergeometric(all, own, theirs, shared));
        }
        let ratio = ((few - shared) * (many - shared)) as f64
            / ((shared + 1) * (all - few - many + shared + 1)) as f64;
        let chance = next;
        next *= ratio;
        (shared, chance)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn strata_add_up_as_independent_urns() {
        // Two of four cells each: 0, 1 or 2 shared with chances 1/6, 4/6 and 1/6.
        // One of two cells each: 0 or 1 with chances 1/2.
        let got = super::at_least(2, &[(4, 2, 2), (2, 1, 1)]);
        assert!((got - (1.0 / 6.0 + 4.0 / 12.0)).abs() < 1e-12, "{got}");
    }

    #[test]
    fn products_equal_log_gammas() {
        for (all, own, theirs) in [(900, 3, 40), (32, 16, 16), (7, 1, 1), (50, 30, 2)] {
            for (shared, chance) in super::overlaps(all, own, theirs) {
                assert!(
                    (chance / super::hypergeometric(all, own, theirs, shared) - 1.0).abs() < 1e-9
                );
            }
        }
    }
}
