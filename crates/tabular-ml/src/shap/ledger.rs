/// Where a batch of rows collects its credit, under the features that own the model's columns.
pub(super) struct Ledger<'a> {
    /// For each row a cell a feature, or with `has_pairs` a cell for each ordered pair.
    pub cells: &'a mut [f64],
    pub owners: &'a [usize],
    pub features: usize,
    pub has_pairs: bool,
}

impl Ledger<'_> {
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        let owner = self.owners[column];
        let place = row * self.features + owner;
        self.cells[if self.has_pairs { place * self.features + owner } else { place }] += value;
    }

    /// Moves half of an interaction out of each column's own cell, so that no total changes.
    #[inline]
    pub fn add_pair(&mut self, row: usize, columns: [usize; 2], interaction: f64) {
        let [a, b] = columns.map(|column| self.owners[column]);
        for (own, other) in [(a, b), (b, a)] {
            let start = (row * self.features + own) * self.features;
            self.cells[start + other] += interaction / 2.0;
            self.cells[start + own] -= interaction / 2.0;
        }
    }
}
