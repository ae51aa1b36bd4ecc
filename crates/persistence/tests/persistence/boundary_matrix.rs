//! The textbook algorithm: reduce the whole boundary matrix, with no shortcut.

use std::collections::{BTreeSet, HashMap};

use ndarray::{ArrayD, Dimension, indices};
use persistence::{Connectivity, Direction, PersistenceParams};

/// The dimension, birth cell and death cell of each bar, sorted.
pub fn pairs(
    field: &ArrayD<f64>,
    params: &PersistenceParams,
) -> Vec<(usize, usize, Option<usize>)> {
    let values: Vec<f64> = field.iter().copied().collect();
    let sign = if params.direction == Direction::Sublevel { 1.0 } else { -1.0 };
    let mut by_rank: Vec<usize> = (0..values.len()).collect();
    by_rank.sort_by(|&a, &b| (sign * values[a]).partial_cmp(&(sign * values[b])).unwrap());

    // In doubled coordinates, a cell enters with the first or last voxel beside it.
    let shift = usize::from(params.connectivity == Connectivity::Corners);
    let voxels: Vec<_> = indices(field.shape()).into_iter().collect();
    let doubled: Vec<usize> = field.shape().iter().map(|len| 2 * (len + shift) - 1).collect();
    let mut cells = Vec::new();
    for cell in indices(doubled) {
        let cell = cell.slice().to_vec();
        let beside = |rank: &usize| {
            cell.iter()
                .zip(voxels[by_rank[*rank]].slice())
                .all(|(c, v)| c.abs_diff(2 * v + shift) <= 1)
        };
        let mut ranks = (0..values.len()).filter(beside);
        let rank = if shift == 1 { ranks.next() } else { ranks.next_back() };
        cells.push((rank.unwrap(), cell.iter().filter(|&c| c % 2 == 1).count(), cell));
    }
    cells.sort();
    let position: HashMap<_, _> = cells.iter().enumerate().map(|(i, c)| (c.2.clone(), i)).collect();

    let mut reduced: HashMap<usize, (usize, BTreeSet<usize>)> = HashMap::new();
    let mut creators = Vec::new();
    for (index, (_, _, cell)) in cells.iter().enumerate() {
        let mut column = BTreeSet::new();
        for axis in (0..cell.len()).filter(|&axis| cell[axis] % 2 == 1) {
            for end in [cell[axis] - 1, cell[axis] + 1] {
                let mut face = cell.clone();
                face[axis] = end;
                column.insert(position[&face]);
            }
        }
        while let Some((_, earlier)) = column.last().and_then(|low| reduced.get(low)) {
            column = &column ^ earlier;
        }
        match column.last() {
            Some(&low) => drop(reduced.insert(low, (index, column))),
            None => creators.push(index),
        }
    }
    let voxel = |cell: usize| by_rank[cells[cell].0];
    let pair = |&c: &usize| (cells[c].1, voxel(c), reduced.get(&c).map(|killer| voxel(killer.0)));
    let mut pairs: Vec<_> = creators.iter().map(pair).collect();
    pairs.retain(|&(_, birth, death)| death.is_none_or(|death| values[death] != values[birth]));
    pairs.sort_unstable();
    pairs
}
