//! Purchases and sales whose day the owner did not choose, though no plan is named.

use insider_features::Side;

use super::filing::{Filing, Line};
use crate::spelling::text::{among, words};

impl Filing {
    /// Whether a footnote of `line` says that it is a sale to cover the tax on an award,
    /// a reinvested dividend, a grant, a purchase by an employee plan, or otherwise not at the owner's discretion.
    pub fn is_automatic(&self, line: &Line) -> bool {
        let Some(side) = line.side() else { return false };
        let mut sentences = self.footnotes_of(line).flat_map(|note| note.text.split(". "));
        sentences.any(|sentence| says_automatic(&words(sentence), side))
    }
}

fn says_automatic(words: &[String], side: Side) -> bool {
    // What follows such a word describes the holding, as in "Includes 9 shares from reinvestment".
    let turns_to_holding = |word: &String| {
        among(word, "includes include including excludes exclude adjusted since balance holdings")
    };
    let words = words.split(turns_to_holding).next().unwrap_or_default();
    let is_denied = |at: usize| words[..at].iter().rev().take(6).any(|w| among(w, "not non no"));
    let places = |list| (0..words.len()).filter(move |&at| among(&words[at], list));
    let affirms = |list| places(list).any(|at| !is_denied(at));
    let has_cause = match side {
        Side::Buy => {
            let is_grant =
                |pair: &[String]| among(&pair[0], "was were") && among(&pair[1], "granted awarded");
            affirms("reinvestment reinvested drip espp")
                || ["employee", "purchase", "plan"].into_iter().all(affirms)
                || words.windows(2).any(is_grant)
        }
        Side::Sell => {
            affirms("tax taxes") && affirms("withholding withholdings vesting vested settlement")
        }
    };
    has_cause || affirms("nondiscretionary") || places("discretionary").any(is_denied)
}
