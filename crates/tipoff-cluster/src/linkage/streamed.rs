//! Single and Ward linkage with no matrix of distances, after Müllner, "Modern hierarchical,
//! agglomerative clustering algorithms". Each merge is given as a point of each side and a height.

use fearless_simd::{Level, dispatch};
use tipoff_core::{Cancelled, Stage};

use crate::space::{LANES, Space};

pub(super) type Join = (usize, usize, f64);

/// One number for each point that is left, in the blocks of a [`Space`].
struct Lanes(Vec<[f64; LANES]>);

impl Lanes {
    fn new(len: usize, value: f64) -> Self {
        Self(vec![[value; LANES]; len.div_ceil(LANES)])
    }

    fn at(&mut self, point: usize) -> &mut f64 {
        &mut self.0[point / LANES][point % LANES]
    }

    fn swap_remove(&mut self, point: usize, last: usize, filler: f64) {
        *self.at(point) = *self.at(last);
        *self.at(last) = filler;
    }
}

/// Prim's spanning tree. Joining each point to the one before it gives the same dendrogram.
pub(super) fn single(mut space: Space, stage: &Stage) -> Result<Vec<Join>, Cancelled> {
    let mut rows: Vec<usize> = (0..space.len).collect();
    let (mut gaps, mut joins, mut at) = (Lanes::new(space.len, f64::INFINITY), Vec::new(), 0);
    space.pad();
    while space.len > 1 {
        let (query, row) = (space.coordinates(at).collect::<Vec<_>>(), rows.swap_remove(at));
        space.swap_remove(at);
        gaps.swap_remove(at, space.len, f64::INFINITY);
        let mut least = f64::INFINITY;
        dispatch!(Level::new(), _ => {
            for (block, gaps) in gaps.0[..space.len.div_ceil(LANES)].iter_mut().enumerate() {
                let sums = space.sums(block, &query);
                *gaps = std::array::from_fn(|i| if sums[i] < gaps[i] { sums[i] } else { gaps[i] });
                if gaps.iter().fold(false, |any, &gap| any | (gap < least)) {
                    for (lane, &gap) in gaps.iter().enumerate() {
                        if gap < least {
                            (least, at) = (gap, block * LANES + lane);
                        }
                    }
                }
            }
        });
        joins.push((row, rows[at], space.metric.finish(least)));
        stage.advance(1)?;
    }
    Ok(joins)
}

/// Follows nearest neighbours until two clusters are each other's, and keeps only their means.
pub(super) fn ward(mut space: Space, stage: &Stage) -> Result<Vec<Join>, Cancelled> {
    let mut rows: Vec<usize> = (0..space.len).collect();
    // The reciprocal of each cluster's size.
    let mut shares = Lanes::new(space.len, 1.0);
    let (mut joins, mut chain) = (Vec::new(), Vec::<usize>::new());
    space.pad();
    while space.len > 1 {
        let (tip, before) = match chain[..] {
            [] => (0, None),
            [tip] => (tip, None),
            [.., before, tip] => (tip, Some(before)),
        };
        chain.resize(chain.len().max(1), tip);
        let (mean, share) = (space.coordinates(tip).collect::<Vec<_>>(), *shares.at(tip));
        let cost = |other: usize| {
            let sum = space.sums(other / LANES, &mean)[other % LANES];
            sum / (share + shares.0[other / LANES][other % LANES])
        };
        let back = before.map_or(f64::INFINITY, cost);
        let next = dispatch!(Level::new(), _ => nearest(&space, &shares, tip, &mean, back));
        // Only rounding could lead back into the chain.
        if let Some(next) = next.filter(|next| !chain.contains(next)) {
            chain.push(next);
            continue;
        }
        let Some(other) = before else { break };
        chain.truncate(chain.len() - 2);
        joins.push((rows[tip], rows[other], (2.0 * back).sqrt()));
        let theirs = *shares.at(other);
        let weight = share / (share + theirs);
        let merged: Vec<_> =
            space.coordinates(other).zip(&mean).map(|(b, a)| a + (b - a) * weight).collect();
        space.set(tip, merged);
        *shares.at(tip) = (share.recip().round() + theirs.recip().round()).recip();
        rows.swap_remove(other);
        space.swap_remove(other);
        shares.swap_remove(other, space.len, 1.0);
        chain.iter_mut().filter(|at| **at == space.len).for_each(|at| *at = other);
        stage.advance(1)?;
    }
    Ok(joins)
}

/// The cluster that is cheapest to merge with `tip`, if that costs less than `least`.
#[inline(always)]
fn nearest(
    space: &Space,
    shares: &Lanes,
    tip: usize,
    mean: &[f64],
    mut least: f64,
) -> Option<usize> {
    let (own, mut found) = (shares.0[tip / LANES][tip % LANES], None);
    for (block, shares) in shares.0[..space.len.div_ceil(LANES)].iter().enumerate() {
        let (sums, bound) = (space.sums(block, mean), least * (1.0 + 1e-12));
        if (0..LANES).fold(false, |any, i| any | (sums[i] < bound * (own + shares[i]))) {
            for lane in (0..LANES).filter(|lane| block * LANES + lane != tip) {
                let cost = sums[lane] / (own + shares[lane]);
                if cost < least {
                    (least, found) = (cost, Some(block * LANES + lane));
                }
            }
        }
    }
    found
}
