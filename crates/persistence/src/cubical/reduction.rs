use std::collections::BinaryHeap;
use std::ops::Range;

/// Column reduction of a sparse matrix modulo 2, fed from left to right.
pub(super) struct Reduction {
    /// For each row that is a pivot, where the rest of its column lies in `entries`.
    columns: Vec<Option<(usize, u32)>>,
    entries: Vec<u32>,
    /// The column being reduced. A row that appears twice cancels.
    working: BinaryHeap<u32>,
}

impl Reduction {
    pub fn new(rows: usize) -> Self {
        Self { columns: vec![None; rows], entries: Vec::new(), working: BinaryHeap::new() }
    }

    /// Reduces a column by the earlier ones, and returns its last row, if any is left.
    pub fn add_column(&mut self, rows: impl Iterator<Item = u32> + Clone) -> Option<u32> {
        // Most columns are reduced as they come.
        let (last, start) = (rows.clone().max()?, self.entries.len());
        if self.columns[last as usize].is_none() {
            self.entries.extend(rows.filter(|&row| row != last));
            self.columns[last as usize] = Some((start, (self.entries.len() - start) as u32));
            return Some(last);
        }
        self.working.extend(rows);
        let mut pivot = self.pop_last()?;
        while let Some(rest) = self.rest_of_column(pivot) {
            self.working.extend(&self.entries[rest]);
            pivot = self.pop_last()?;
        }
        while let Some(row) = self.pop_last() {
            self.entries.push(row);
        }
        self.columns[pivot as usize] = Some((start, (self.entries.len() - start) as u32));
        Some(pivot)
    }

    fn rest_of_column(&self, pivot: u32) -> Option<Range<usize>> {
        self.columns[pivot as usize].map(|(start, len)| start..start + len as usize)
    }

    fn pop_last(&mut self) -> Option<u32> {
        loop {
            let row = self.working.pop()?;
            if self.working.peek() != Some(&row) {
                return Some(row);
            }
            self.working.pop();
        }
    }
}
