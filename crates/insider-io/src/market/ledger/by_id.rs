//! Corrections and cancellations that name their trade by an id.

use foldhash::HashMap;

use super::{Book, Doubt, Effect, Entry, Question, Reason};

pub(super) fn undo(book: &mut Book) -> Result<(), Doubt> {
    let mut trades = HashMap::<&str, Vec<usize>>::default();
    for at in book.open(|row| !row.id.is_empty()) {
        trades.entry(book.rows[at].id).or_default().push(at);
    }
    let mut amendments = book.open(|row| !row.effect.is_fill() && row.effect != Effect::Offset);
    amendments.retain(|&at| !matches!(book.rows[at].effect, Effect::Unclear | Effect::Withdrawal));
    // Corrections come first, so that a cancellation can follow them to the last version.
    amendments.sort_by_key(|&at| {
        let row = &book.rows[at];
        (!row.effect.is_trade(), row.is_in_sequence.then_some(row.place), row.moment())
    });
    let mut successors = HashMap::default();
    for at in amendments {
        let row = book.rows[at];
        let named = trades.get(if row.original.is_empty() { row.id } else { row.original });
        for target in targets(book, at, named.map_or(&[], Vec::as_slice))? {
            if row.effect.is_trade() {
                correct(book, at, target, &mut successors)?;
            } else {
                cancel(book, at, target, &successors);
            }
        }
    }
    Ok(())
}

/// Those of the rows with the `named` id that the row `at` is about. Ids may begin again
/// each day or for each account, and both sides of a trade may share one.
fn targets(book: &Book, at: usize, named: &[usize]) -> Result<Vec<usize>, Doubt> {
    let (rows, row) = (&book.rows, &book.rows[at]);
    let fits = |ours: &str, theirs: &str| ours.is_empty() || ours == theirs;
    let could_be = |&other: &usize| {
        let trade = &rows[other];
        let owners = [fits(row.investor, trade.investor), fits(row.company, trade.company)];
        if !row.original.is_empty() {
            return other != at && owners.contains(&true) && trade.effect != Effect::Cancellation;
        }
        let is_equal = row.terms.agrees_with(&trade.terms);
        owners == [true; 2]
            && trade.effect.is_trade()
            && match row.effect {
                // Fills of an order are told apart by their terms.
                Effect::Correction => !row.is_order_id && (trade.effect.is_fill() || other < at),
                Effect::Superseded => is_equal && !row.is_order_id && trade.effect.is_fill(),
                // Cancelling an order withdraws only what has not been filled.
                Effect::Void if row.is_order_id => {
                    trade.effect == Effect::Fill && row.terms.key() == trade.terms.key()
                }
                _ => true,
            }
    };
    let mut found: Vec<_> = named.iter().copied().filter(could_be).collect();
    let mut narrow = |test: &dyn Fn(usize) -> bool| {
        if found.iter().any(|&other| test(other)) {
            found.retain(|&other| test(other));
        }
    };
    narrow(&|other| rows[other].investor == row.investor);
    narrow(&|other| rows[other].company == row.company);
    narrow(&|other| rows[other].date <= row.date);
    if !row.effect.is_trade() {
        narrow(&|other| row.terms.agrees_with(&rows[other].terms));
    }
    narrow(&|other| book.is_open(other));
    let latest = found.iter().map(|&other| rows[other].date).max();
    found.retain(|&other| Some(rows[other].date) == latest);
    let rivals = found.windows(2).find(|pair| rows[pair[0]].holding() == rows[pair[1]].holding());
    if let Some(&[first, second]) = rivals {
        if !rows[first].is_order_id {
            book.doubt(Question::WhichVersion, second, first)?;
        } else if row.terms.size > 0.0 && row.terms.size == rows[first].terms.size {
            // One of an order's fills is meant if the size is that fill's, and otherwise all.
            found.truncate(1);
        }
    }
    Ok(found)
}

fn is_mirror(row: &Entry<&str>, trade: &Entry<&str>) -> bool {
    let is_opposite = row.terms.side != trade.terms.side || row.is_negative != trade.is_negative;
    is_opposite && row.holding() == trade.holding() && row.terms.agrees_with(&trade.terms)
}

/// The version that has taken the place of a trade, after any number of corrections.
fn last_version(first: usize, successors: &HashMap<usize, usize>) -> usize {
    std::iter::successors(Some(first), |at| successors.get(at).copied()).last().unwrap_or(first)
}

fn correct(
    book: &mut Book,
    at: usize,
    original: usize,
    successors: &mut HashMap<usize, usize>,
) -> Result<(), Doubt> {
    let target = last_version(original, successors);
    let (row, trade) = (book.rows[at], book.rows[target]);
    // Two rows that name each other, or two corrections of one moment, give no last version.
    let is_circular = target == last_version(at, successors);
    let is_rival =
        !row.is_in_sequence && trade.effect == row.effect && trade.original == row.original;
    if is_circular || (is_rival && trade.moment() == row.moment()) {
        book.doubt(Question::WhichVersion, at, target)?;
    }
    if is_circular {
        return Ok(());
    }
    if row.effect == Effect::Reference && trade.effect.is_trade() && is_mirror(&row, &trade) {
        book.cancel(target, at);
    } else {
        if row.is_booking_time {
            book.move_to(at, target);
        }
        book.drop(target, Reason::Corrected, at);
        successors.insert(target, at);
    }
    Ok(())
}

fn cancel(book: &mut Book, at: usize, original: usize, successors: &HashMap<usize, usize>) {
    let target = last_version(original, successors);
    let [row, first, last] = [at, original, target].map(|at| book.rows[at]);
    // Brokers correct a trade by cancelling it and booking it again, and both rows name it.
    let is_rebooked = !row.is_in_sequence
        && target != original
        && row.terms.amounts() == first.terms.amounts()
        && row.date <= last.date;
    let is_part = row.effect == Effect::Cancellation && row.terms.size > 0.0 && !last.is_order_id;
    if is_rebooked || !book.is_open(target) {
        book.drop(at, Reason::Cancels, original);
    } else if is_part && target == original {
        book.cancel_part(target, at, row.terms.size);
    } else {
        book.cancel(target, at);
    }
}
