/// Items grouped by a small number, in two flat arrays.
#[derive(Clone, Debug)]
pub(crate) struct Buckets<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Buckets<T> {
    /// A counting sort, which keeps the order within a bucket. Keys are below `buckets`.
    pub fn new(buckets: usize, keyed: impl Iterator<Item = (usize, T)>) -> Self {
        let keyed: Vec<(usize, T)> = keyed.collect();
        let mut starts = vec![0; buckets + 1];
        keyed.iter().for_each(|&(key, _)| starts[key] += 1);
        (0..buckets).for_each(|bucket| starts[bucket + 1] += starts[bucket]);
        let mut items: Vec<T> = keyed.iter().map(|&(_, item)| item).collect();
        for &(key, item) in keyed.iter().rev() {
            starts[key] -= 1;
            items[starts[key] as usize] = item;
        }
        Self { starts, items }
    }

    pub fn get(&self, bucket: usize) -> &[T] {
        &self.items[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }

    pub fn get_mut(&mut self, bucket: usize) -> &mut [T] {
        &mut self.items[self.starts[bucket] as usize..self.starts[bucket + 1] as usize]
    }
}
