//! Places the nodes of a graph, the same way every time.

use std::collections::VecDeque;

type Point = (f64, f64);

/// A component with more nodes is held in shape by distances to this many of them.
const MOST_PIVOTS: usize = 60;
const ROUNDS: i32 = 18;

/// Positions with edges of about unit length. Components stand in rows, in the order
/// of their first nodes, filling a box of about the given width over height.
/// Returns the box's size too. O(pivots x (nodes + edges)).
pub(super) fn layout(count: usize, edges: &[(usize, usize)], aspect: f64) -> (Vec<Point>, Point) {
    let mut neighbours = vec![Vec::new(); count];
    for &(a, b) in edges.iter().filter(|&&(a, b)| a != b && a.max(b) < count) {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let mut search = Search { neighbours: &neighbours, seen: vec![0; count], visit: 0 };
    let (mut places, mut components) = (vec![(0.0, 0.0); count], Vec::new());
    for start in 0..count {
        if search.seen[start] == 0 {
            let nodes: Vec<usize> = search.from(start).iter().map(|step| step.0).collect();
            let size = arrange(&nodes, &mut search, &mut places);
            components.push((nodes, size));
        }
    }

    let area: f64 = components.iter().map(|(_, size)| size.0 * size.1).sum();
    let width = components.iter().map(|(_, size)| size.0).fold((area * aspect).sqrt(), f64::max);
    // Tall components first, so that rows waste little; equals keep their order.
    components.sort_by_key(|(_, size)| std::cmp::Reverse(size.1.round() as u64));
    let (mut x, mut y, mut row) = (0.0, 0.0, 0.0_f64);
    for (nodes, size) in components {
        if x + size.0 > width + 1e-9 {
            (x, y, row) = (0.0, y + row, 0.0);
        }
        nodes.iter().for_each(|&node| places[node] = (places[node].0 + x, places[node].1 + y));
        (x, row) = (x + size.0, row.max(size.1));
    }
    (places, (width.max(1.0), (y + row).max(1.0)))
}

struct Search<'a> {
    neighbours: &'a [Vec<usize>],
    /// The last visit that reached each node.
    seen: Vec<usize>,
    visit: usize,
}

impl Search<'_> {
    /// Every node that can be reached, nearest first, with its distance.
    fn from(&mut self, start: usize) -> Vec<(usize, f64)> {
        self.visit += 1;
        self.seen[start] = self.visit;
        let (mut queue, mut reached) = (VecDeque::from([(start, 0.0)]), Vec::new());
        while let Some((node, steps)) = queue.pop_front() {
            reached.push((node, steps));
            for &next in &self.neighbours[node] {
                if std::mem::replace(&mut self.seen[next], self.visit) != self.visit {
                    queue.push_back((next, steps + 1.0));
                }
            }
        }
        reached
    }
}

/// Lowers the stress of one component by moving one pair at a time, in ever smaller
/// steps. Leaves it lying flat in a box at the origin, and returns the box's size.
fn arrange(nodes: &[usize], search: &mut Search, places: &mut [Point]) -> Point {
    let mut springs = Vec::new();
    for &pivot in nodes.iter().step_by(nodes.len().div_ceil(MOST_PIVOTS)) {
        springs.extend(search.from(pivot)[1..].iter().map(|&(node, steps)| (node, pivot, steps)));
    }
    for &node in nodes {
        let around = &search.neighbours[node];
        springs.extend(around.iter().map(|&next| (node, next, 1.0)));
        // Without these, a hub's leaves would all land on one spot.
        for (at, &leaf) in around.iter().enumerate() {
            springs.extend(around[at + 1..].iter().take(8).map(|&other| (leaf, other, 1.6)));
        }
    }
    // A fixed shuffle: an orderly sweep folds the drawing.
    let scattered = |&(a, b, _): &(usize, usize, f64)| {
        ((a as u64) << 32 | b as u64)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(32)
            .wrapping_mul(0xbf58_476d_1ce4_e5b9)
    };
    springs.sort_by_cached_key(scattered);
    for (&node, at) in nodes.iter().zip(0..) {
        let (radius, angle) = (f64::from(at).sqrt(), 2.4 * f64::from(at));
        places[node] = (radius * angle.cos(), radius * angle.sin());
    }
    let first_rate = springs.iter().map(|spring| spring.2 * spring.2).fold(1.0, f64::max);
    for round in 0..ROUNDS {
        let rate = first_rate * (0.05 / first_rate).powf(f64::from(round) / f64::from(ROUNDS - 1));
        for &(a, b, length) in &springs {
            let (dx, dy) = (places[a].0 - places[b].0, places[a].1 - places[b].1);
            let apart = (dx * dx + dy * dy).sqrt().max(1e-6);
            let pull = (rate / (length * length)).min(1.0) * (apart - length) / (2.0 * apart);
            places[a] = (places[a].0 - pull * dx, places[a].1 - pull * dy);
            places[b] = (places[b].0 + pull * dx, places[b].1 + pull * dy);
        }
    }
    lay_flat(nodes, places)
}

fn lay_flat(nodes: &[usize], places: &mut [Point]) -> Point {
    let mean = |of: &dyn Fn(Point) -> f64| {
        nodes.iter().map(|&node| of(places[node])).sum::<f64>() / nodes.len() as f64
    };
    let (x, y) = (mean(&|p| p.0), mean(&|p| p.1));
    let lean = 2.0 * mean(&|p| (p.0 - x) * (p.1 - y));
    let (sin, cos) = (lean.atan2(mean(&|p| (p.0 - x).powi(2) - (p.1 - y).powi(2))) / 2.0).sin_cos();
    let turned = |&node: &usize| {
        let (x, y) = places[node];
        (x * cos + y * sin, y * cos - x * sin)
    };
    let turned: Vec<Point> = nodes.iter().map(turned).collect();
    let ends =
        |of: fn(&Point) -> f64| super::axis::range(turned.iter().map(of)).unwrap_or_default();
    let ((left, right), (top, bottom)) = (ends(|p| p.0), ends(|p| p.1));
    for (&node, (x, y)) in nodes.iter().zip(&turned) {
        places[node] = (x - left + 0.5, y - top + 0.5);
    }
    (right - left + 1.0, bottom - top + 1.0)
}

#[cfg(test)]
mod tests {
    use super::layout;

    #[test]
    fn a_cycle_is_round_and_components_stay_apart() {
        let cycle: Vec<_> = (0..12).map(|node| (node, (node + 1) % 12)).collect();
        let (places, (width, height)) = layout(40, &cycle, 1.5);
        let apart =
            |a: usize, b: usize| (places[a].0 - places[b].0).hypot(places[a].1 - places[b].1);
        assert!((0..6).all(|node| (apart(node, node + 6) / apart(0, 6) - 1.0).abs() < 0.1));
        assert!((0..40).all(|a| (0..a).all(|b| apart(a, b) > 0.9)));
        assert!(
            places.iter().all(|&(x, y)| (0.0..width).contains(&x) && (0.0..height).contains(&y))
        );
    }
}
