//! Whether a transaction ran under a Rule 10b5-1 plan.

use super::filing::{Filing, Line};
use crate::spelling::text::{among, words};

impl Filing {
    /// Whether `line` ran under a Rule 10b5-1 plan; `None` if the filing does not say.
    ///
    /// It did if the box is ticked or a plan is named in the row's footnotes, in the
    /// remarks, or in a footnote on the whole form. Rule 10b-5 alone is no plan.
    pub fn planned(&self, line: &Line) -> Option<bool> {
        let general = self.footnotes.iter().filter(|note| {
            let is_cited = || self.lines.iter().any(|line| line.footnotes.contains(&note.id));
            may_name_rule(&note.text) && (covers_form(&note.text) || !is_cited())
        });
        let own = self.footnotes_of(line).filter_map(|note| says_planned(&note.text)).max();
        let general = general.map(|note| &note.text).chain([&self.remarks]);
        own.or_else(|| general.filter_map(|text| says_planned(text)).max()).max(self.plan_box)
    }
}

fn may_name_rule(text: &str) -> bool {
    text.contains("10") && text.contains('5')
}

fn covers_form(text: &str) -> bool {
    let text = text.to_lowercase();
    [
        "this form",
        "this report",
        "this filing",
        "herein",
        "all sales",
        "all transactions",
        "all of the",
    ]
    .iter()
    .any(|phrase| text.contains(phrase))
}

/// `Some(false)` if every mention of a plan is a denial.
fn says_planned(text: &str) -> Option<bool> {
    if !may_name_rule(text) {
        return None;
    }
    let verdict = |sentence: &str| {
        let words = words(sentence);
        let rule = (0..words.len()).find(|&at| names_plan(&words[at..]))?;
        let denies = |at: usize| {
            let next = || words[at..rule].iter().take(5);
            words[at] == "outside"
                || (among(&words[at], "not none no")
                    && next().any(|w| among(w, "pursuant under part")))
        };
        Some(!(0..rule).any(denies))
    };
    text.split(". ").filter_map(verdict).max()
}

/// Filers write 10b5-1, 10b-5-1, 10(b)5(1), and 10b5 followed by "plan".
fn names_plan(words: &[String]) -> bool {
    let mut joined = String::new();
    for (at, word) in words.iter().enumerate().take(4) {
        joined.push_str(word);
        match joined.trim_start_matches("rule") {
            "10b51" | "10b5l" | "10b51c" | "10b15" | "105b1" => return true,
            "10b5" if words[at..].iter().take(4).any(|w| among(w, "plan plans")) => return true,
            _ => {}
        }
    }
    false
}
