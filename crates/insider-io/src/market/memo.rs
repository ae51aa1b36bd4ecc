use foldhash::HashMap;

/// Remembers what each of a column's few distinct texts means.
pub(super) struct Memo<T> {
    meanings: HashMap<Box<str>, T>,
    /// Kept apart, as blanks are common and comparing two empty texts is slow in some C libraries.
    blank: Option<T>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { meanings: HashMap::default(), blank: None }
    }
}

impl<T: Copy> Memo<T> {
    const MOST: usize = 4096;

    pub fn get(&mut self, text: &str, work_out: impl FnOnce(&str) -> T) -> T {
        if text.is_empty() {
            return *self.blank.get_or_insert_with(|| work_out(text));
        }
        if let Some(&meaning) = self.meanings.get(text) {
            return meaning;
        }
        let meaning = work_out(text);
        if self.meanings.len() < Self::MOST && text.len() <= 256 {
            self.meanings.insert(text.into(), meaning);
        }
        meaning
    }
}
