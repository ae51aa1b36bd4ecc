use foldhash::HashMap;

use crate::RecordError;

/// Numbers ids in the order they arrive.
#[derive(Clone, Debug, Default)]
pub(super) struct Names(HashMap<Box<str>, u32>);

impl Names {
    pub fn number(&mut self, field: &'static str, name: &str) -> Result<u32, RecordError> {
        if let Some(&number) = self.0.get(name) {
            return Ok(number);
        }
        let count = u32::try_from(self.0.len() + 1).map_err(|_| RecordError::TooMany { field })?;
        self.0.insert(name.into(), count - 1);
        Ok(count - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|name| &**name)
    }

    /// The names in order, and for each arrival number its place among them.
    pub fn sorted(self) -> (Vec<String>, Vec<u32>) {
        let mut entries: Vec<_> = self.0.into_iter().collect();
        entries.sort_unstable();
        let mut places = vec![0; entries.len()];
        for (place, (_, number)) in entries.iter().enumerate() {
            places[*number as usize] = place as u32;
        }
        (entries.into_iter().map(|(name, _)| name.into()).collect(), places)
    }
}
