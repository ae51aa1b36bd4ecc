//! Grouping points, and numbering the groups.

/// Union-find in which a set is named by its lowest point.
pub(crate) struct DisjointSets {
    parent: Vec<usize>,
}

impl DisjointSets {
    pub fn new(len: usize) -> Self {
        Self { parent: (0..len).collect() }
    }

    pub fn lowest(&mut self, mut point: usize) -> usize {
        while self.parent[point] != point {
            self.parent[point] = self.parent[self.parent[point]];
            point = self.parent[point];
        }
        point
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.lowest(a), self.lowest(b));
        self.parent[a.max(b)] = a.min(b);
    }
}

/// Renames labels 0, 1, 2... in order of first appearance.
pub(crate) fn renumber(labels: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut names = foldhash::HashMap::default();
    let rename = |label| {
        let next = names.len();
        *names.entry(label).or_insert(next)
    };
    labels.into_iter().map(rename).collect()
}

/// The number of points with each of the labels 0, 1, 2...
pub(crate) fn sizes(labels: &[usize]) -> Vec<usize> {
    let mut sizes = vec![0; labels.iter().max().map_or(0, |last| last + 1)];
    labels.iter().for_each(|&label| sizes[label] += 1);
    sizes
}
