//! The graph so far as bit sets, and the shape of the lune of an edge that is about to enter.

/// Words that are worked on at once.
const LANES: usize = 4;
type Words = [u64; LANES];

/// A set of points.
#[derive(Clone)]
struct Set(Vec<Words>);

impl Set {
    /// The first point of `combine`, taken word by word over two sets.
    #[inline(always)]
    fn first_of(a: &[Words], b: &[Words], combine: impl Fn(u64, u64) -> u64) -> Option<usize> {
        for (at, (a, b)) in a.iter().zip(b).enumerate() {
            let words: Words = std::array::from_fn(|i| combine(a[i], b[i]));
            let filled = (0..LANES).fold(0_u32, |mask, i| mask | u32::from(words[i] != 0) << i);
            if filled != 0 {
                let lane = filled.trailing_zeros() as usize % LANES;
                return Some((at * LANES + lane) * 64 + words[lane].trailing_zeros() as usize);
            }
        }
        None
    }

    #[inline(always)]
    fn first(&self) -> Option<usize> {
        Self::first_of(&self.0, &self.0, |a, _| a)
    }

    /// Becomes `combine` of itself and two sets, and says whether any point is left.
    #[inline(always)]
    fn update(&mut self, a: &[Words], b: &[Words], combine: impl Fn(u64, u64, u64) -> u64) -> bool {
        let mut any = [0; LANES];
        for (own, (a, b)) in self.0.iter_mut().zip(a.iter().zip(b)) {
            *own = std::array::from_fn(|i| combine(own[i], a[i], b[i]));
            any = std::array::from_fn(|i| any[i] | own[i]);
        }
        any != [0; LANES]
    }

    #[inline(always)]
    fn flip(&mut self, point: usize) {
        self.0.as_flattened_mut()[point / 64] ^= 1 << (point % 64);
    }
}

struct Graph {
    width: usize,
    /// Each point's neighbours, and itself.
    rows: Set,
}

impl Graph {
    #[inline(always)]
    fn around(&self, point: usize) -> &[Words] {
        &self.rows.0[point * self.width..][..self.width]
    }

    /// Takes from `rest` all that can be reached from `start` within it, and says whether any is
    /// left.
    #[inline(always)]
    fn take_piece(&self, rest: &mut Set, start: usize, frontier: &mut Set) -> bool {
        frontier.0.fill([0; LANES]);
        let mut from = start;
        loop {
            let around = self.around(from);
            frontier.update(&rest.0, around, |own, rest, near| own | (rest & near));
            if !rest.update(around, around, |own, near, _| own & !near) {
                return false;
            }
            frontier.flip(from);
            // Any point of the frontier will do, but one beside the rest always gains.
            let beside = rest
                .first()
                .and_then(|left| Set::first_of(self.around(left), &frontier.0, |a, b| a & b));
            match beside.or_else(|| frontier.first()) {
                Some(next) => from = next,
                None => return true,
            }
        }
    }
}

pub(super) struct Lune {
    graph: Graph,
    points: Set,
    scratch: [Set; 4],
    /// One point of each piece.
    pub roots: Vec<usize>,
    /// Each point's parent in a spanning forest, unless that is the first root. A root is its own.
    pub parents: Vec<[u16; 2]>,
    /// Edges outside the forest, among whose loops are all that the lune has.
    pub loops: Vec<[usize; 2]>,
}

impl Lune {
    pub fn new(points: usize) -> Self {
        let width = points.div_ceil(64 * LANES);
        let (empty, rows) = (Set(vec![[0; LANES]; width]), Set(vec![[0; LANES]; width * points]));
        let (graph, scratch) = (Graph { width, rows }, std::array::from_fn(|_| empty.clone()));
        let mut lune = Self {
            graph,
            points: empty,
            scratch,
            roots: Vec::new(),
            parents: Vec::new(),
            loops: Vec::new(),
        };
        (0..points).for_each(|point| lune.link(point, point));
        lune
    }

    /// Adds one direction of an edge to the graph.
    #[inline(always)]
    pub fn link(&mut self, from: usize, to: usize) {
        self.graph.rows.flip(from * self.graph.width * LANES * 64 + to);
    }

    /// The first point in the lune of the edge from `a` to `b`.
    #[inline(always)]
    pub fn first(&self, [a, b]: [usize; 2]) -> Option<usize> {
        Set::first_of(self.graph.around(a), self.graph.around(b), |a, b| a & b)
    }

    /// Finds the roots of a lune whose `first` point is known. With `central`, the first root is
    /// sought near the middle, which keeps the forest small.
    #[inline(always)]
    pub fn find_pieces(&mut self, [a, b]: [usize; 2], first: usize, central: bool) {
        let (graph, [rest, frontier, ..]) = (&self.graph, &mut self.scratch);
        self.points.update(graph.around(a), graph.around(b), |_, a, b| a & b);
        let mut root = first;
        rest.0.copy_from_slice(&self.points.0);
        self.roots.clear();
        if central {
            // A point that is joined to all the others is joined to any that the last one missed.
            loop {
                let Some(missed) = Set::first_of(&self.points.0, graph.around(root), |a, b| a & !b)
                else {
                    return self.roots.push(root);
                };
                rest.update(graph.around(missed), graph.around(missed), |own, near, _| own & near);
                let Some(next) = rest.first() else { break };
                root = next;
            }
            rest.0.copy_from_slice(&self.points.0);
        }
        self.roots.push(root);
        while graph.take_piece(rest, root, frontier)
            && let Some(next) = rest.first()
        {
            root = next;
            self.roots.push(root);
        }
    }

    /// Builds the lune up from its roots a point at a time. A point closes a loop for each further
    /// piece of its neighbours that are already there.
    #[inline(always)]
    pub fn find_loops(&mut self) {
        let (graph, [rest, added, near, frontier]) = (&self.graph, &mut self.scratch);
        self.parents.clear();
        self.loops.clear();
        let around = graph.around(self.roots[0]);
        added.update(&self.points.0, around, |_, lune, near| lune & near);
        rest.update(&self.points.0, around, |_, lune, near| lune & !near);
        for &root in &self.roots[1..] {
            added.flip(root);
            rest.flip(root);
            self.parents.push([root as u16; 2]);
        }
        while rest.first().is_some() {
            for word in 0..graph.width * LANES {
                let mut bits = rest.0.as_flattened()[word];
                while bits != 0 {
                    let point = word * 64 + bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    near.update(graph.around(point), &added.0, |_, near, added| near & added);
                    let Some(parent) = near.first() else { continue };
                    self.parents.push([point as u16, parent as u16]);
                    let mut start = parent;
                    while graph.take_piece(near, start, frontier)
                        && let Some(next) = near.first()
                    {
                        start = next;
                        self.loops.push([point, start]);
                    }
                    added.flip(point);
                    rest.flip(point);
                }
            }
        }
        self.parents.sort_unstable();
    }
}
