//! Groups links into rings.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use super::links::Link;
use crate::InvestorId;

/// Links are grouped, not people: somebody in a ring who also reads a newsletter
/// belongs to both and does not join the two. Links belong together if they form a
/// triangle, or share an investor and a good part of their places.
pub(super) fn rings(links: &[Link]) -> Vec<Vec<&Link>> {
    let mut touching = BTreeMap::<InvestorId, Vec<(InvestorId, usize)>>::new();
    for (position, &Link { ends: [a, b], .. }) in links.iter().enumerate() {
        touching.entry(a).or_default().push((b, position));
        touching.entry(b).or_default().push((a, position));
    }
    let linked =
        |ends: [InvestorId; 2]| links.binary_search_by_key(&ends, |link| link.ends).is_ok();
    let mut groups = UnionFind::<usize>::new(links.len());
    for own in touching.values() {
        for (i, &(a, first)) in own.iter().enumerate() {
            for &(b, second) in &own[..i] {
                if groups.find_mut(first) != groups.find_mut(second)
                    && (linked([a.min(b), a.max(b)]) || share_places(&links[first], &links[second]))
                {
                    groups.union(first, second);
                }
            }
        }
    }
    let mut rings = BTreeMap::<usize, Vec<&Link>>::new();
    links
        .iter()
        .enumerate()
        .for_each(|(i, link)| rings.entry(groups.find_mut(i)).or_default().push(link));
    rings.into_values().collect()
}

fn share_places(a: &Link, b: &Link) -> bool {
    let shared = a.places.iter().filter(|place| b.places.binary_search(place).is_ok()).count();
    shared >= 2 && 4 * shared >= a.places.len().max(b.places.len())
}
