use foldhash::HashMap;

/// Remembers what each of a column's few distinct texts means.
pub(super) struct Memo<T>(HashMap<Box<str>, T>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Copy> Memo<T> {
    const MOST: usize = 4096;

    pub fn get(&mut self, text: &str, work_out: impl FnOnce(&str) -> T) -> T {
        if let Some(&meaning) = self.0.get(text) {
            return meaning;
        }
        let meaning = work_out(text);
        if self.0.len() < Self::MOST && text.len() <= 256 {
            self.0.insert(text.into(), meaning);
        }
        meaning
    }
}
