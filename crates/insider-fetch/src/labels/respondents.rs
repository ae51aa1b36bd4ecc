//! The names in a release's title, such as `Ann Alder, Bo Birch, Jr., and Cedar Capital, LLC, et
//! al.`

use super::pattern;

pub(super) struct Respondent {
    pub name: String,
    /// Whether the title calls them a relief defendant.
    pub is_relief: bool,
}

fn is_suffix(text: &str) -> bool {
    let word = text.replace(['.', ' '], "").to_lowercase();
    is_legal_form(&word)
        || ["jr", "sr", "ii", "iii", "iv", "cpa", "esq", "md", "phd", "dds"].contains(&&*word)
}

fn is_legal_form(word: &str) -> bool {
    "inc incorporated llc lp llp ltd limited corp corporation co company plc sa nv bv ag gmbh pc trust fund"
        .split(' ')
        .any(|form| form == word)
}

impl Respondent {
    fn words(&self) -> Vec<&str> {
        self.name.split([' ', ',']).filter(|word| word.len() > 1 && !is_suffix(word)).collect()
    }

    pub fn is_firm(&self) -> bool {
        self.name.split([' ', ',']).any(|word| is_legal_form(&word.replace('.', "").to_lowercase()))
    }

    /// What prose calls them: a person's surname, or a firm's first word.
    pub fn short_name(&self) -> &str {
        let words = self.words();
        let mut words = words.into_iter().filter(|word| !word.eq_ignore_ascii_case("the"));
        if self.is_firm() { words.next() } else { words.next_back() }.unwrap_or(&self.name)
    }

    pub fn first_name(&self) -> &str {
        self.words().into_iter().find(|word| !word.ends_with('.')).unwrap_or(&self.name)
    }

    /// Whether it could be matched to one filer: not a lone word, nor "unknown traders".
    pub fn is_identified(&self) -> bool {
        (self.words().len() > 1 || self.is_firm())
            && !pattern!(r"(?i)unknown|john does?\b \d|certain (?:purchasers|traders)")
                .is_match(&self.name)
    }
}

/// The respondents, and whether the title leaves others unnamed.
pub(super) fn split(title: &str) -> (Vec<Respondent>, bool) {
    let others = pattern!(r"(?i),?\s*\bet\.?\s*al\b\.?");
    let title = pattern!(r"(?i)^.*\b(?:commission|sec|united states)\s+v\.?\s+").replace(title, "");
    let has_others = others.is_match(&title);
    let title = others.replace_all(&title, "");
    // "A and B, Defendants, and C, Relief Defendant"
    let relief = pattern!(r"(?i)\brelief[- ]defendants?\b");
    let title =
        pattern!(r"(?i)\(\s*(?:as\s+)?relief[^)]*\)").replace_all(&title, " relief defendant");
    let title = pattern!(r"\([^)]*\)").replace_all(&title, " ");
    let (mut found, mut group_start, mut follows_label) = (Vec::<Respondent>::new(), 0, false);
    for piece in pattern!(r"(?i)\s*[,;]\s*(?:and\s+)?|\s+and\s+").split(&title) {
        let is_relief = relief.is_match(piece);
        let piece = relief.replace_all(piece, "");
        let name = pattern!(r"(?i)\s*\b(?:[adfn]/[kb]/a|a\.?k\.?a\b|d\.b\.a|individually).*|\b(?:as\s+an?\s*|as\s*)$|\bdefendants?\b:?").replace_all(&piece, "");
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        let name = name.trim_matches([':', ' ']);
        match found.last_mut() {
            _ if name.is_empty() && is_relief => {
                // With no group of defendants before it, the label could cover any of the names.
                found[group_start..].iter_mut().for_each(|named| named.is_relief = true);
            }
            _ if name.is_empty() => {
                group_start = if piece.to_lowercase().contains("defendant") {
                    found.len()
                } else {
                    group_start
                }
            }
            Some(last) if is_suffix(name) => {
                last.name = format!("{}, {name}", last.name);
                last.is_relief |= is_relief;
            }
            _ => {
                follows_label |= is_relief && piece.starts_with([' ', ':']);
                found.push(Respondent { name: name.into(), is_relief: is_relief || follows_label });
            }
        }
    }
    (found, has_others)
}

#[cfg(test)]
mod tests {
    #[test]
    fn titles_are_split_into_names_and_relief_defendants_are_marked() {
        let cases = [
            (
                "Ann Alder, Bo Birch, Jr., and Cedar Capital, LLC",
                "Ann Alder|Bo Birch, Jr.|Cedar Capital, LLC",
            ),
            ("SEC v. Ann Alder a/k/a Annie Ash, et al.", "Ann Alder"),
            (
                "Ann Alder, Defendant, and Bo Birch and Cy Cole, Relief Defendants",
                "Ann Alder|*Bo Birch|*Cy Cole",
            ),
            ("Ann Alder and Bo Birch (Relief Defendant); Cy Cole", "Ann Alder|*Bo Birch|Cy Cole"),
            (
                "Ann Alder and Relief Defendants Bo Birch and Cy Cole",
                "Ann Alder|*Bo Birch|*Cy Cole",
            ),
        ];
        for (title, expected) in cases {
            let names = super::split(title)
                .0
                .into_iter()
                .map(|one| format!("{}{}", if one.is_relief { "*" } else { "" }, one.name));
            assert_eq!(names.collect::<Vec<_>>().join("|"), expected);
        }
    }
}
