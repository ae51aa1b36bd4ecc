//! What a column's name says that it holds.

use std::ops::RangeInclusive;

const IDENTIFIERS: [&str; 9] =
    ["id", "ids", "identifier", "uuid", "guid", "key", "no", "name", "nr"];
const ROW_NUMBERS: [&str; 4] = ["", "index", "row", "unnamed"];
const YEARS: [&str; 3] = ["year", "yr", "fyear"];
const MOMENTS: [&str; 8] =
    ["time", "datetime", "timestamp", "epoch", "month", "quarter", "period", "yyyymm"];

/// The lower-case words of `name`, split at punctuation and where a capital follows a small letter.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_small) = (String::new(), false);
    for letter in name.chars() {
        if after_small && letter.is_uppercase() {
            spaced.push(' ');
        }
        after_small = letter.is_lowercase();
        spaced.extend(letter.to_lowercase());
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|w| !w.is_empty())
        .map(str::to_owned)
        .collect()
}

/// `firm`, `firm_id`, `firmid` and `issuer_firm` are identifiers; `firm_size` and `trades_per_firm`
/// are not.
pub(super) fn is_identifier(name: &str, entities: &[String]) -> bool {
    let words = words(name);
    let is_entity =
        |word: &str| entities.iter().any(|e| word == e || word.strip_suffix("id") == Some(e));
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => true,
        [word] if ROW_NUMBERS.contains(word) => true,
        ["unnamed" | "id", _] => true,
        [.., last] if IDENTIFIERS.contains(last) => true,
        [entity, "code" | "number" | "num"] => is_entity(entity),
        [word] => is_entity(word),
        [first, last] => is_entity(first) && is_entity(last),
        _ => false,
    }
}

/// If the name speaks of a date, the numbers that would bear it out. Smaller ones are durations.
pub(super) fn date_range(name: &str) -> Option<RangeInclusive<f64>> {
    let words = words(name);
    let (first, last) = (words.first()?.as_str(), words.last()?.as_str());
    if YEARS.contains(&last) {
        return Some(1900.0..=2200.0);
    }
    (first == "date" || last.ends_with("date") || MOMENTS.contains(&last))
        .then_some(1900.0..=f64::MAX)
}
