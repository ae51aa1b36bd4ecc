//! Amounts that are written as two numbers.

use crate::spelling::number::readings;
use crate::spelling::text::plain;

/// The middle of a bracket such as `$1,001 - $15,000`; for one with no top, its bottom.
pub(super) fn bracket(text: &str) -> Option<f64> {
    let text = plain(text).to_lowercase();
    // Bounds are whole sums, so a mark before three digits counts thousands.
    let bound = |text: &str| {
        let text = text.trim().to_uppercase();
        let scales = [("K", 1e3), ("M", 1e6)];
        let scaled = scales.iter().find_map(|(unit, scale)| {
            let digits =
                text.strip_suffix(unit).filter(|d| d.ends_with(|c: char| c.is_ascii_digit()));
            Some((digits?, *scale))
        });
        let (digits, scale) = scaled.unwrap_or((&text, 1.0));
        let pick = if scale == 1.0 { f64::max } else { f64::min };
        Some(readings(digits).into_iter().flatten().reduce(pick).filter(|n| *n >= 0.0)? * scale)
    };
    let after = |starts: &[&str]| starts.iter().find_map(|start| text.strip_prefix(start));
    if let Some(low) =
        after(&["over", "spouse/dc over", "more than", "above", ">"]).or(text.strip_suffix('+'))
    {
        return bound(low);
    }
    if let Some(high) = after(&["under", "less than", "up to", "below", "<"]) {
        return Some(bound(high)? / 2.0);
    }
    let (low, high) = text.split_once(['-', '–', '—']).or_else(|| text.split_once(" to "))?;
    if high.trim().is_empty() { bound(low) } else { middle(bound(low)?, bound(high)?) }
}

pub(super) fn middle(low: f64, high: f64) -> Option<f64> {
    (0.0 <= low && low <= high).then(|| low.midpoint(high))
}

/// New shares for one old, from `2:1`, `2/1` or `2-for-1`.
pub(super) fn split_ratio(text: &str) -> Option<f64> {
    let text = plain(text).to_lowercase();
    let (new, old) = text.split_once([':', '/']).or_else(|| text.split_once("for"))?;
    let shares = |text: &str| match readings(text.trim_matches([' ', '-'])) {
        [Some(point), Some(comma)] if point != comma => None,
        [point, comma] => point.or(comma),
    };
    Some(shares(new)? / shares(old)?).filter(|ratio| ratio.is_finite() && !text.starts_with('-'))
}
