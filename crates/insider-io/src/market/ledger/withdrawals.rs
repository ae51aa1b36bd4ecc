//! Cancellations that withdraw whatever has been reported under their own id, as MiFIR's do.

use super::{Book, Effect, Reason};

/// A correction follows under the same id and may look just like its original, so only the order
/// of the reports tells them apart.
pub(super) fn settle(book: &mut Book) {
    let mut rows = book.open(|row| row.is_in_sequence && !row.id.is_empty());
    rows.sort_unstable_by_key(|&at| (book.rows[at].id, book.rows[at].place));
    let groups: Vec<_> = rows.chunk_by(|&a, &b| book.rows[a].id == book.rows[b].id).collect();
    for group in groups {
        let (withdrawals, reports): (Vec<usize>, Vec<usize>) =
            group.iter().partition(|&&at| book.rows[at].effect == Effect::Withdrawal);
        let Some(&last) = withdrawals.last() else { continue };
        // With nothing before it to withdraw, the original may be in a file that is read later.
        let (end, is_orphan) = (book.rows[last].place, withdrawals[0] == group[0]);
        let is_withdrawn = |at: &usize| {
            let place = book.rows[*at].place;
            place < end || (is_orphan && place.file != end.file)
        };
        let withdrawn: Vec<_> = reports.into_iter().filter(is_withdrawn).collect();
        withdrawn.iter().for_each(|&at| book.drop(at, Reason::Cancelled, last));
        if let Some(&first) = withdrawn.first() {
            withdrawals.iter().for_each(|&at| book.drop(at, Reason::Cancels, first));
        }
    }
}
