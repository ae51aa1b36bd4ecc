//! Pairs of investors who meet in the same cells more often than chance allows.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use tipoff_core::{Stage, Watch};

use super::cells::Cells;
use super::crowding;
use super::roster::Roster;
use super::search::{Search, Selected};
use super::visits::Block;
use crate::error::Error;
use crate::study::InvestorId;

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
    /// How often they met.
    pub meetings: usize,
    /// Where, in order. The first search forgets that for somebody with
    /// [`crowding::MOST_PARTNERS`].
    pub places: Vec<Place>,
}

impl Link {
    pub fn shared_places(&self, other: &Self) -> usize {
        let (mut own, mut theirs, mut count) = (&self.places[..], &other.places[..], 0);
        while let (Some(a), Some(b)) = (own.first(), theirs.first()) {
            count += usize::from(a == b);
            (own, theirs) = (&own[usize::from(a <= b)..], &theirs[usize::from(b <= a)..]);
        }
        count
    }
}

/// The links whose Bonferroni-corrected p-value is at most `level`, in order.
/// One chance link would join two rings, so the chance of any is what is bounded.
///
/// A large ring crowds its own cells, and crowded cells link nobody. So a first search takes any
/// crowd of a ring's size for a ring, and a second judges crowding without the groups so found.
pub(super) fn validated(
    cells: &mut [Cells],
    roster: &Roster,
    level: f64,
    watch: &dyn Watch,
) -> Result<Vec<Link>, Error> {
    let active = roster.bytes.iter().filter(|&&bytes| bytes > 0).count();
    let pairs_of = |count: usize| count as f64 * (count as f64 - 1.0) / 2.0;
    let sharing: f64 = cells.iter().map(|company| pairs_of(company.traders)).sum();
    let tests = sharing.min(pairs_of(active)).max(1.0);

    crowding::allow_for_any_ring(cells);
    let candidates = among_all(cells, roster, level / tests, watch)?;
    if candidates.is_empty() {
        return Ok(candidates);
    }
    crowding::allow_for_groups(cells, &candidates, active);
    let mut is_end = vec![false; roster.bytes.len()];
    candidates.iter().flat_map(|link| link.ends).for_each(|end| is_end[end.index()] = true);
    let ends = roster.load(cells, |investor| is_end[investor])?;
    // A link between two who are known to be linked adds nobody, so the order does not matter.
    let is_linked: Vec<AtomicBool> = is_end.iter().map(|_| false.into()).collect();
    let retest = |selected: &mut Selected, link: Link| {
        let [first, second] = link.ends.map(InvestorId::index);
        if !(is_linked[first].load(Relaxed) && is_linked[second].load(Relaxed)) {
            selected.select(first);
            if selected.p_value(&ends, second, link.meetings, level / tests).is_some() {
                [first, second].iter().for_each(|&end| is_linked[end].store(true, Relaxed));
            }
        }
    };
    candidates.into_par_iter().for_each_init(|| Selected::new(cells, &ends), retest);
    let is_linked: Vec<bool> = is_linked.into_iter().map(AtomicBool::into_inner).collect();
    let linked: Vec<usize> = (0..is_linked.len()).filter(|&one| is_linked[one]).collect();

    let stage = Stage::new("completing rings", linked.len() * roster.blocks.len(), watch);
    let mut links = Vec::new();
    for others in &roster.blocks {
        let others = &roster.load(cells, |investor| others.contains(&investor))?;
        let search = Search::new(cells, others, false, WEAK.max(level / tests));
        // Of two who are both searched, the earlier finds the link.
        let wanted = |first, other: usize| other > first || !is_linked[other];
        links.extend(search.run(linked.iter().copied(), &ends, wanted, &stage)?);
    }
    links.par_sort_unstable_by_key(|link| link.ends);

    let (mut strong, weak): (Vec<Link>, Vec<Link>) =
        links.into_iter().partition(|link| link.p_value * tests <= level);
    let mut closing = closing_triangles(&strong, &weak, (strong.len() * active) as f64, level);
    closing.extend(closing_corners(&strong, &weak, level));
    strong.iter_mut().for_each(|link| link.p_value *= tests);
    strong
        .extend(closing.into_iter().map(|(link, p_value)| Link { p_value, ..weak[link].clone() }));
    strong.sort_by_key(|link| link.ends);
    Ok(strong)
}

/// The links between any two investors with an uncorrected p-value of at most `weakest`, in order.
fn among_all(
    cells: &[Cells],
    roster: &Roster,
    weakest: f64,
    watch: &dyn Watch,
) -> Result<Vec<Link>, Error> {
    let stage =
        Stage::new("comparing investors", roster.blocks.iter().map(|block| block.end).sum(), watch);
    let mut links = Vec::new();
    let load = |at: usize| roster.load(cells, |one| roster.blocks[at].contains(&one));
    for later in 0..roster.blocks.len() {
        let others = load(later)?;
        let search = Search::new(cells, &others, true, weakest);
        let run = |at: usize, block: &Block| {
            search.run(roster.blocks[at].clone(), block, |_, _| true, &stage)
        };
        links.extend(run(later, &others)?);
        for earlier in 0..later {
            links.extend(run(earlier, &load(earlier)?)?);
        }
    }
    links.par_sort_unstable_by_key(|link| link.ends);
    Ok(links)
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
                    for link in [first, second] {
                        let least = admitted.entry(link).or_insert(p_value);
                        *least = p_value.min(*least);
                    }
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

/// Each place at which any of `links` met, with each who was there, in order.
pub(super) fn attendance<'a>(links: impl Iterator<Item = &'a Link>) -> Vec<(Place, InvestorId)> {
    let each = links
        .flat_map(|link| link.places.iter().flat_map(|&place| link.ends.map(|end| (place, end))));
    let mut all: Vec<_> = each.collect::<foldhash::HashSet<_>>().into_iter().collect();
    all.sort_unstable();
    all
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
