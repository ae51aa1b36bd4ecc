//! What one litigation release says of each person that it is about.

use super::pattern;
use super::respondents::{self, Respondent};

/// The headlines and the first paragraph, which say what the case is, lie within this many bytes.
const LEAD: usize = 800;

/// What a release says of one respondent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// Accused of insider trading or tipping. It is an allegation, unless the release says more.
    Defendant,
    /// A claim against them was dismissed, or they were found not liable.
    Dismissed,
    /// Sued only for the proceeds, and accused of nothing.
    Relief,
    /// The case has other charges too, and no sentence ties them to the insider trading.
    OtherCharges,
    /// The title gives no full name.
    Unidentified,
}

/// One litigation release of the SEC.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Release {
    /// Whether it speaks of insider trading.
    pub is_insider_trading: bool,
    /// Each name in its title.
    pub parties: Vec<(String, Standing)>,
    /// Whether the title ends in "et al."
    pub has_unnamed: bool,
}

fn speaks_of_insider_trading(text: &str) -> bool {
    let charge = pattern!(
        r"(?ix) insider[-\s]?trad | (?:illegal|unlawful)(?:ly)?\s+tipp
        | (?:trad|purchas|bought|sold|sell|tipp)\w*\b [^.]{0,120}
          (?:possession\s+of|basis\s+of|based\s+(?:up)?on|aware\s+of|using|\bon|\bwith)\s+
          (?:material,?\s+(?:and\s+)?non-?\s?public|inside)\s+information"
    );
    let no_charge = pattern!(
        r"(?i)insider[- ]trading (?:polic|complian|procedure|prevention)|\b(?:not|never)\b[^.,;]{0,40}insider[- ]trading"
    );
    charge.is_match(&no_charge.replace_all(text, ""))
}

fn clears(sentence: &str) -> bool {
    let cleared = pattern!(
        r"(?ix) \bdismiss | not\s+liable | acquitt | not\s+guilty\s+(?:of|on) | vacat(?:ed|ing)\b | did\s+not\s+(?:violate|engage)
        | (?:verdict|judgment|found|ruled) [^.]{0,40} (?:in\s+favor\s+of\s+(?:the\s+)?defendant|against\s+the\s+(?:SEC|Commission)\b)"
    );
    let upheld = pattern!(
        r"(?i)(?:den[iy]|reject)[^.]{0,80}to dismiss|to dismiss[^.]{0,60}(?:denied|rejected)"
    );
    cleared.is_match(&upheld.replace_all(sentence, ""))
}

/// A full stop ends a sentence only after a word that is no initial or abbreviation.
fn sentences(text: &str) -> Vec<&str> {
    let ends = pattern!(r#"\n|(?:\b[a-z]{2,}|[A-Za-z]{5}|[0-9)"”])\.["”]?,?\s"#)
        .find_iter(text)
        .map(|end| end.end());
    let mut start = 0;
    ends.chain([text.len()]).map(|end| &text[std::mem::replace(&mut start, end)..end]).collect()
}

/// Whether `text` has `word` as a word, or as a possessive that has lost its apostrophe.
fn has_word(text: &str, word: &str) -> bool {
    let (text, word) = (text.to_lowercase(), word.trim_end_matches('.').to_lowercase());
    text.match_indices(&word).any(|(at, _)| {
        let after = &text[at + word.len()..];
        !text[..at].ends_with(char::is_alphabetic)
            && !after.strip_prefix('s').unwrap_or(after).starts_with(char::is_alphabetic)
    })
}

/// Tells respondents apart in prose, where relatives share a surname.
struct Mentions<'a>(&'a [Respondent]);

impl Mentions<'_> {
    fn namesakes<'s>(&'s self, one: &'s Respondent) -> impl Iterator<Item = &'s Respondent> {
        self.0.iter().filter(move |other| {
            other.name != one.name && other.short_name().eq_ignore_ascii_case(one.short_name())
        })
    }

    fn surely(&self, text: &str, one: &Respondent) -> bool {
        has_word(text, one.short_name())
            && (self.namesakes(one).next().is_none() || has_word(text, one.first_name()))
    }

    fn possibly(&self, text: &str, one: &Respondent) -> bool {
        self.surely(text, one)
            || (has_word(text, one.short_name())
                && !self.namesakes(one).any(|other| self.surely(text, other)))
    }
}

impl Release {
    /// Reads a release's `text`, given its `title`, which lists the respondents. Where a sentence
    /// could clear several of them, it clears them all. O(length × respondents).
    pub fn read(title: &str, text: &str) -> Self {
        let ((respondents, has_unnamed), sentences) = (respondents::split(title), sentences(text));
        let mentions = Mentions(&respondents);
        let lead = &text[..text.floor_char_boundary(LEAD)];
        let other_fraud = pattern!(
            r"(?i)accounting|financial (?:fraud|report|statement)|ponzi|manipulat|pump|offering fraud|unregistered|overstat|inflat|backdat|false and misleading|misrepresent|perjury|obstruct|contempt|subpoena"
        );
        let is_all_of_it = speaks_of_insider_trading(lead) && !other_fraud.is_match(lead);
        let charging: Vec<_> =
            sentences.iter().filter(|sentence| speaks_of_insider_trading(sentence)).collect();
        let clauses = sentences.iter().flat_map(|sentence| sentence.split(';'));
        let clearing: Vec<_> = clauses.filter(|clause| clears(clause)).collect();
        let names_any = |clause: &str| respondents.iter().any(|one| mentions.possibly(clause, one));
        let clears_all = !clearing.is_empty()
            && !clearing.iter().any(|clause| names_any(clause))
            && clears(lead);
        let relief = pattern!(
            r"(?i)(?:[^.;:]|\b[A-Z]\.){0,70}\bas (?:an? )?(?:relief|nominal) defendant|(?:relief|nominal) defendants?,? (?:[^.;]|\b[A-Z]\.){0,50}"
        );
        let relieving: Vec<_> = relief.find_iter(text).map(|found| found.as_str()).collect();
        let standing = |one: &Respondent| {
            if !one.is_identified() {
                Standing::Unidentified
            } else if clears_all || clearing.iter().any(|clause| mentions.possibly(clause, one)) {
                Standing::Dismissed
            } else if one.is_relief
                || relieving
                    .iter()
                    .any(|words| mentions.surely(words, one) && has_word(words, one.first_name()))
            {
                Standing::Relief
            } else if is_all_of_it || charging.iter().any(|sentence| mentions.surely(sentence, one))
            {
                Standing::Defendant
            } else {
                Standing::OtherCharges
            }
        };
        let parties = respondents.iter().map(|one| (one.name.clone(), standing(one))).collect();
        Self { is_insider_trading: !charging.is_empty(), parties, has_unnamed }
    }
}

#[cfg(test)]
mod tests {
    use super::Standing::*;
    use super::*;

    #[test]
    fn only_those_accused_of_insider_trading_are_defendants() {
        let cases = [
            ("The SEC charged two friends with insider trading.", [Defendant, Defendant]),
            (
                "A jury found Alder liable for insider trading. It found Birch not liable.",
                [Defendant, Dismissed],
            ),
            ("The court dismissed the insider trading case.", [Dismissed, Dismissed]),
            (
                "In an insider trading case, the court denied Birch's motion to dismiss.",
                [Defendant, Defendant],
            ),
            (
                "The SEC sued both for accounting fraud. Birch also engaged in insider trading.",
                [OtherCharges, Defendant],
            ),
            (
                "Both ran a Ponzi scheme, and ignored the insider trading policy.",
                [OtherCharges, OtherCharges],
            ),
        ];
        for (text, expected) in cases {
            let found = Release::read("Ann Alder and Bo Birch", text);
            assert_eq!(
                found.parties.iter().map(|party| party.1).collect::<Vec<_>>(),
                expected,
                "{text}"
            );
            assert_eq!(found.is_insider_trading, expected != [OtherCharges; 2]);
        }
    }

    #[test]
    fn relatives_are_told_apart() {
        let text = "The SEC settled insider trading charges with Ann Alder. It dismissed its claim against Bo Alder.";
        let found = Release::read("Ann Alder, Bo Alder, and One or More Unknown Traders", text);
        assert_eq!(
            found.parties.iter().map(|party| party.1).collect::<Vec<_>>(),
            [Defendant, Dismissed, Unidentified]
        );
    }
}
