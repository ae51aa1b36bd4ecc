use super::Point;

const LEAF: usize = 8;

/// A k-d tree of points with weights that can change. It finds the points whose
/// cost from a query, less their weight, is low; a weight of −∞ hides a point.
#[derive(Clone)]
pub(super) struct Tree {
    /// Node n has children 2n and 2n + 1; the root is 1 and the leaves fill the second half.
    nodes: Vec<Node>,
    entries: Vec<Entry>,
    /// Each point's entry and leaf.
    places: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    low: Point,
    high: Point,
    heaviest: f64,
    start: u32,
    end: u32,
}

#[derive(Clone, Copy)]
struct Entry {
    at: Point,
    weight: f64,
    point: u32,
}

impl Tree {
    /// Every weight starts at 0.
    pub fn new(points: &[Point]) -> Self {
        let leaves = points.len().div_ceil(LEAF).next_power_of_two();
        let entries = points.iter().zip(0..).map(|(&at, point)| Entry { at, weight: 0.0, point });
        let mut tree = Self {
            nodes: vec![Node::default(); 2 * leaves],
            entries: entries.collect(),
            places: vec![(0, 0); points.len()],
        };
        tree.build(1, 0, points.len());
        tree
    }

    fn is_leaf(&self, node: usize) -> bool {
        2 * node >= self.nodes.len()
    }

    fn build(&mut self, node: usize, start: usize, end: usize) {
        let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        for Entry { at, .. } in &self.entries[start..end] {
            low = [low[0].min(at[0]), low[1].min(at[1])];
            high = [high[0].max(at[0]), high[1].max(at[1])];
        }
        self.nodes[node] = Node { low, high, heaviest: 0.0, start: start as u32, end: end as u32 };
        if self.is_leaf(node) {
            for entry in start..end {
                self.places[self.entries[entry].point as usize] = (entry as u32, node as u32);
            }
            return;
        }
        let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
        let half = (end - start) / 2;
        self.entries[start..end]
            .select_nth_unstable_by(half, |a, b| a.at[axis].total_cmp(&b.at[axis]));
        self.build(2 * node, start, start + half);
        self.build(2 * node + 1, start + half, end);
    }

    pub fn weight(&self, point: u32) -> f64 {
        self.entries[self.places[point as usize].0 as usize].weight
    }

    pub fn set_weight(&mut self, point: u32, weight: f64) {
        let (entry, leaf) = self.places[point as usize];
        self.entries[entry as usize].weight = weight;
        let mut node = leaf as usize;
        let mut heaviest = self.leaf(node).iter().fold(f64::NEG_INFINITY, |w, e| w.max(e.weight));
        while node > 0 && self.nodes[node].heaviest != heaviest {
            self.nodes[node].heaviest = heaviest;
            heaviest = heaviest.max(self.nodes[node ^ 1].heaviest);
            node /= 2;
        }
    }

    fn leaf(&self, node: usize) -> &[Entry] {
        &self.entries[self.nodes[node].start as usize..self.nodes[node].end as usize]
    }

    /// Visits the points whose cost less weight is below `bound`, the promising
    /// ones first. `cost` takes the absolute differences from `from` and must
    /// rise with each; `visit` takes a point and that value and returns the new
    /// bound. The bits of `salt` choose between equally good branches, so that
    /// equal queries can spread over equal points.
    pub fn search(
        &self,
        from: Point,
        salt: u32,
        cost: impl Fn(f64, f64) -> f64,
        mut bound: f64,
        mut visit: impl FnMut(u32, f64) -> f64,
    ) {
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let least = |node: usize| {
            let Node { low, high, heaviest, .. } = &self.nodes[node];
            let gap = |k: usize| larger(larger(low[k] - from[k], from[k] - high[k]), 0.0);
            (node, cost(gap(0), gap(1)) - heaviest)
        };
        let mut stack = [least(1); 32];
        let mut pending = 1;
        while pending > 0 {
            pending -= 1;
            let (node, value) = stack[pending];
            if value >= bound {
                continue;
            }
            if self.is_leaf(node) {
                for Entry { at, weight, point } in self.leaf(node) {
                    let value = cost((at[0] - from[0]).abs(), (at[1] - from[1]).abs()) - weight;
                    if value < bound {
                        bound = visit(*point, value);
                    }
                }
            } else {
                let favoured = 2 * node + (salt >> node.ilog2() & 1) as usize;
                let (a, b) = (least(favoured), least(favoured ^ 1));
                (stack[pending], stack[pending + 1]) = if b.1 < a.1 { (a, b) } else { (b, a) };
                pending += 2;
            }
        }
    }
}
