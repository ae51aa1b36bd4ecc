//! Changes that a reader makes to each row of data before anybody sees it.

use std::sync::Arc;

use super::{Row, RowKind};

/// Changes one copy of a row, by its number, and may use the string as it likes. It returns
/// false to drop the copy.
pub(crate) type Edit = Arc<dyn Fn(&mut Row, usize, &mut String) -> bool + Send + Sync>;

#[derive(Clone, Default)]
pub(super) struct Edits {
    pub steps: Vec<Edit>,
    /// Whether each row is shown twice.
    pub doubles: bool,
    /// The row as the file has it, while its second copy is to come.
    pub original: Option<Row>,
    spare: Row,
    scratch: String,
}

impl Edits {
    /// Edits a row that is fresh from a file with `width` columns; false if it is dropped.
    pub fn first(&mut self, row: &mut Row, width: usize) -> bool {
        row.resize(width);
        if self.doubles {
            let mut original = std::mem::take(&mut self.spare);
            original.copy(row);
            self.original = Some(original);
        }
        self.apply(row, 0)
    }

    /// Moves to the second copy of the last row, if it has one.
    pub fn second(&mut self, row: &mut Row) -> bool {
        let Some(original) = self.original.take() else { return false };
        self.spare = std::mem::replace(row, original);
        self.apply(row, 1)
    }

    fn apply(&mut self, row: &mut Row, copy: usize) -> bool {
        self.steps
            .iter()
            .all(|step| row.kind != RowKind::Data || step(row, copy, &mut self.scratch))
    }
}
