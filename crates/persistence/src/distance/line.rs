//! The cheapest matching of bars that are all born together, as those of a Rips complex in
//! dimension 0 are. The cost is convex in their lengths, so matches never cross, and the
//! recurrence of edit distance finds them in O(n × m).

use tipoff_core::{Cancelled, Stage, Watch};

use super::{NOBODY, Point};

/// The most pairs, each of which takes a byte.
const MAX_PAIRS: usize = 1 << 28;

#[derive(Clone, Copy, PartialEq)]
enum Move {
    Match,
    DropFirst,
    DropSecond,
}

pub(super) fn suits([a, b]: [&[Point]; 2]) -> bool {
    let mut births = a.iter().chain(b).map(|point| point[0]);
    a.len() * b.len() <= MAX_PAIRS
        && births.next().is_some_and(|first| births.all(|birth| birth == first))
}

/// `cost` takes the absolute differences in birth and death.
pub(super) fn solve(
    sides: [&[Point]; 2],
    cost: impl Fn(f64, f64) -> f64,
    watch: &dyn Watch,
) -> Result<Vec<u32>, Cancelled> {
    // Each bar's death, its cost to the diagonal, and its position.
    let [a, b] = sides.map(|side| {
        let halves = side.iter().map(|[birth, death]| (*death, (death - birth) / 2.0));
        let mut bars: Vec<_> =
            halves.zip(0_u32..).map(|((death, half), at)| (death, cost(half, half), at)).collect();
        bars.sort_by(|x, y| x.0.total_cmp(&y.0));
        bars
    });
    let stage = Stage::new("matching bars", a.len(), watch);
    let mut least = vec![0.0];
    b.iter().for_each(|bar| least.push(least[least.len() - 1] + bar.1));
    let mut moves = Vec::with_capacity(a.len() * b.len());
    for ours in &a {
        let mut corner = least[0];
        least[0] += ours.1;
        let mut left = least[0];
        moves.extend(least[1..].iter_mut().zip(&b).map(|(above, theirs)| {
            let (matched, dropped) =
                (corner + cost(0.0, (ours.0 - theirs.0).abs()), *above + ours.1);
            let (best, chosen) =
                if dropped < matched { (dropped, Move::DropFirst) } else { (matched, Move::Match) };
            let passed = left + theirs.1;
            left = if passed < best { passed } else { best };
            corner = std::mem::replace(above, left);
            if passed < best { Move::DropSecond } else { chosen }
        }));
        stage.advance(1)?;
    }
    let (mut partners, mut i, mut j) = (vec![NOBODY; a.len()], a.len(), b.len());
    while i > 0 && j > 0 {
        let chosen = moves[(i - 1) * b.len() + j - 1];
        if chosen == Move::Match {
            partners[a[i - 1].2 as usize] = b[j - 1].2;
        }
        (i, j) = (
            i - usize::from(chosen != Move::DropSecond),
            j - usize::from(chosen != Move::DropFirst),
        );
    }
    Ok(partners)
}
