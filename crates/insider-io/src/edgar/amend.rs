//! Applies an amendment, which may restate all, some or none of the original's rows.

use super::amendment_match::{AmendmentMatch, match_distance};
use super::amendment_reason::AmendmentReason;
use super::balance::same_amount;
use super::filing::{Filing, Line};
use super::footnotes::Notes;
use super::retraction;
use super::row_status::{Ledger, RowStatus};

/// Filers give the day of signing or of acceptance as often as the filing date.
const DATE_SLACK_HOURS: i64 = 4 * 24;

/// Marks the earlier rows that the amendment at `at`, whose rows begin at `start`, replaces.
pub(super) fn apply(ledger: &mut Ledger, at: usize, start: usize, notes: &Notes) {
    let amendment = &ledger.filings[at];
    let is_live = |&row: &usize| {
        !matches!(ledger.rows[row].status, RowStatus::Amended(_) | RowStatus::Repeated(_))
    };
    // Only a row that shares some date with the amendment can be meant.
    let near = (-DATE_SLACK_HOURS / 24..=DATE_SLACK_HOURS / 24)
        .map(|days| amendment.amends?.checked_add(jiff::Span::new().days(days)).ok());
    let dates = near.chain([amendment.period]).filter(Option::is_some);
    let dates = dates.chain((start..ledger.rows.len()).map(|row| ledger.at(row).1.date.value()));
    let mut own: Vec<usize> =
        dates.filter_map(|date| ledger.by_date.get(&date)).flatten().copied().collect();
    own.retain(|row| is_live(row) && ledger.at(*row).0.shares_owner(amendment));
    own.sort_unstable();
    own.dedup();
    let distance = |row: usize| distance(ledger.at(row).0, amendment);
    let nearest = own.iter().filter_map(|&row| distance(row)).min();
    let mut originals: Vec<usize> =
        own.iter().copied().filter(|&row| nearest.is_some() && distance(row) == nearest).collect();
    let mut fresh: Vec<usize> = (start..ledger.rows.len()).collect();
    // Filers who only tick the box may still enter a row, of no shares.
    let is_blank = |&row: &usize| ledger.at(row).1.shares.value() == Some(0.0);
    if fresh.iter().all(is_blank) && amendment.plan_box == Some(true) {
        originals.iter().for_each(|&row| ledger.rows[row].planned = Some(true));
    }
    let reason = AmendmentReason::of(amendment);
    let count = originals.len();
    if reason.withdraws || (reason.only_corrects && !fresh.is_empty()) {
        withdraw(ledger, at, &mut originals);
    }
    // The holding tells more exactly than the words which trade is meant.
    if originals.len() == count {
        retraction::apply(ledger, at, notes, &mut originals, &mut fresh);
    }

    let further = continuing(ledger, &originals, &fresh);
    fresh.retain(|row| !(reason.only_adds && further.contains(row)));
    let placed = following(ledger, &originals, &fresh);
    let is_same = |matched, _| matched == AmendmentMatch::Same;
    pair(ledger, &mut originals, &mut fresh, is_same);
    if reason.only_adds {
        // Shares that were left out of a lot make a larger lot in its place.
        let is_grown =
            |matched, same_start| matched == AmendmentMatch::OneCellDiffers && same_start;
        return pair(ledger, &mut originals, &mut fresh, is_grown);
    }
    // The original may be named by a wrong date, or by none.
    own.retain(|&row| !matches!(ledger.rows[row].status, RowStatus::Amended(_)));
    pair(ledger, &mut own, &mut fresh, is_same);
    originals.retain(|row| own.contains(row));
    fresh.retain(|row| !further.contains(row));
    replace_regrouped(ledger, &mut originals, &mut fresh);
    let may_correct = |matched, same_start| {
        matched < AmendmentMatch::SameAccountAndCode
            || (reason.only_corrects && (same_start || reason.corrects_date))
    };
    // A row that follows on from one of the original's says where it belongs.
    let (mut placed, mut loose) = fresh.iter().partition(|row| placed.contains(row));
    pair(ledger, &mut originals, &mut placed, |matched, same_start| {
        may_correct(matched, same_start)
            && (same_start || matched == AmendmentMatch::OneCellDiffers)
    });
    pair(ledger, &mut originals, &mut loose, may_correct);
}

/// The `fresh` rows that start where any row of the `originals`' filings ends, even an amended one.
fn following(ledger: &Ledger, originals: &[usize], fresh: &[usize]) -> Vec<usize> {
    let filings = originals.chunk_by(|&a, &b| ledger.rows[a].filing == ledger.rows[b].filing);
    let lines = filings.flat_map(|rows| &ledger.at(rows[0]).0.lines).filter(|l| !l.is_holding);
    let follows = |&new: &usize| {
        let start = ledger.at(new).1.shares_before();
        lines.clone().any(|old| same_amount(old.shares_after.value(), start))
    };
    fresh.iter().copied().filter(follows).collect()
}

/// The `fresh` rows that start from the holding at which the `originals` end.
fn continuing(ledger: &Ledger, originals: &[usize], fresh: &[usize]) -> Vec<usize> {
    let mut chain = originals.to_vec();
    for &new in fresh {
        let line = ledger.at(new).1;
        let mut account =
            chain.iter().map(|&row| ledger.at(row).1).filter(|l| l.shares_account(line));
        let start = line.shares_before();
        // After an exercise and its sale the holding is back where it began, and tells nothing.
        let is_new = !account.clone().any(|earlier| same_amount(earlier.shares_before(), start));
        if is_new
            && account.next_back().is_some_and(|last| same_amount(last.shares_after.value(), start))
        {
            chain.push(new);
        }
    }
    chain.split_off(originals.len())
}

/// Withdraws the rows whose shares a bare holding in the amendment at `at` takes back out.
fn withdraw(ledger: &mut Ledger, at: usize, originals: &mut Vec<usize>) {
    let lines = &ledger.filings[at].lines;
    let is_bare = |own: &&Line| !lines.iter().any(|l| !l.is_holding && l.shares_account(own));
    for holding in lines.iter().filter(|line| line.is_holding).filter(is_bare) {
        let account = originals.iter().map(|&row| (row, ledger.at(row).1));
        let account: Vec<_> = account.filter(|(_, line)| line.shares_account(holding)).collect();
        let held = account.last().and_then(|(_, last)| last.shares_after.value());
        let undone = held.zip(holding.shares_after.value()).map(|(was, is)| was - is);
        let is_undone = |rows: &&[(usize, &Line)]| {
            same_amount(rows.iter().map(|row| row.1.change()).sum(), undone)
        };
        let cancelled = account.chunks(1).rev().chain([&account[..]]).find(is_undone);
        if !same_amount(undone, Some(0.0)) {
            for &(row, _) in cancelled.unwrap_or_default() {
                ledger.rows[row].status = RowStatus::Amended(ledger.first + at);
                originals.retain(|&other| other != row);
            }
        }
    }
}

/// Hours between the date that `amendment` names and that of `earlier`, if it may be the original.
fn distance(earlier: &Filing, amendment: &Filing) -> Option<i64> {
    let named = amendment.amends;
    let days = [earlier.day(), earlier.accepted.map(|moment| moment.date()), earlier.amends];
    let hours =
        days.into_iter().filter_map(|day| Some(day?.duration_since(named?).as_hours().abs())).min();
    let same_period = earlier.period.is_some() && earlier.period == amendment.period;
    let same_form = earlier.form.get(..1) == amendment.form.get(..1);
    match hours {
        _ if !same_form => None,
        Some(0) => Some(0),
        // Another day's filing is another trade, unless both begin on one day.
        Some(hours) if same_period && hours <= DATE_SLACK_HOURS => Some(hours),
        Some(hours) if earlier.filed.is_none() && hours <= DATE_SLACK_HOURS => {
            Some(hours + DATE_SLACK_HOURS)
        }
        _ => same_period.then_some(i64::MAX),
    }
}

/// Replaces rows one for one, the closest first, and removes them from both lists. `allows`
/// is given how they match, and whether they start from one holding.
fn pair(
    ledger: &mut Ledger,
    olds: &mut Vec<usize>,
    news: &mut Vec<usize>,
    allows: impl Fn(AmendmentMatch, bool) -> bool,
) {
    let mut pairs = Vec::new();
    for &new in news.iter() {
        let line = ledger.at(new).1;
        for &old in olds.iter() {
            let earlier = ledger.at(old).1;
            let same_start = same_amount(earlier.shares_before(), line.shares_before());
            let matched = AmendmentMatch::of(earlier, line).filter(|&matched| {
                allows(matched, same_start) && matched.same_security(earlier, line)
            });
            pairs.extend(matched.map(|matched| (matched, match_distance(earlier, line), new, old)));
        }
    }
    pairs.sort_unstable();
    let mut used = std::collections::BTreeSet::new();
    for (.., new, old) in pairs {
        if !used.contains(&new) && !used.contains(&old) {
            used.extend([new, old]);
            replace(ledger, old, new);
        }
    }
    [olds, news].into_iter().for_each(|rows| rows.retain(|row| !used.contains(row)));
}

/// Replaces a day's lots that the amendment merges or splits, keeping their total.
fn replace_regrouped(ledger: &mut Ledger, olds: &mut Vec<usize>, news: &mut Vec<usize>) {
    for new in news.clone() {
        let line = ledger.at(new).1;
        let group = |rows: &[usize]| -> Vec<usize> {
            let alike = |other: &Line| {
                (&other.date, &other.code, other.is_derivative)
                    == (&line.date, &line.code, line.is_derivative)
            };
            rows.iter().copied().filter(|&row| alike(ledger.at(row).1)).collect()
        };
        let total = |rows: &[usize]| {
            rows.iter().map(|&row| ledger.at(row).1.shares.value()).sum::<Option<f64>>()
        };
        let (before, after) = (group(olds), group(news));
        if total(&before).zip(total(&after)).is_some_and(|(a, b)| a > 0.0 && (a - b).abs() < 0.01) {
            before.iter().for_each(|&old| replace(ledger, old, new));
            olds.retain(|row| !before.contains(row));
            news.retain(|row| !after.contains(row));
        }
    }
}

fn replace(ledger: &mut Ledger, old: usize, new: usize) {
    ledger.rows[old].status = RowStatus::Amended(ledger.rows[new].filing);
    ledger.rows[new].planned = ledger.rows[new].planned.or(ledger.rows[old].planned);
    ledger.rows[new].plan_adopted = ledger.rows[new].plan_adopted.or(ledger.rows[old].plan_adopted);
    ledger.rows[new].automatic |= ledger.rows[old].automatic;
}
