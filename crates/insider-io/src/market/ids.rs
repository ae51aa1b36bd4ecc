//! Joins tables that know one company by different ids.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::fields::key;
use crate::spelling::text::{among, words};

/// A system of ids, as a column's header names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scheme {
    /// The companies table's own ids.
    Own,
    Ticker,
    Cik,
    Permno,
    Gvkey,
    Stkcd,
    Isin,
    Name,
}

impl Scheme {
    pub fn of(header: &str) -> Self {
        let schemes = [
            (Self::Ticker, "ticker tickersymbol symbol tic tradingsymbol issuertradingsymbol"),
            (Self::Cik, "cik issuercik"),
            (Self::Permno, "permno lpermno"),
            (Self::Gvkey, "gvkey"),
            (Self::Stkcd, "stkcd"),
            (Self::Isin, "isin"),
            (Self::Name, "name companyname issuername conm"),
        ];
        let key = key(header);
        schemes.iter().find(|scheme| among(&key, scheme.1)).map_or(Self::Own, |scheme| scheme.0)
    }

    fn is_numbered(self) -> bool {
        matches!(self, Self::Cik | Self::Permno | Self::Gvkey | Self::Stkcd)
    }

    /// The spelling under which two writings of one id agree.
    fn standard(self, id: &str) -> String {
        match self {
            Self::Own => id.into(),
            Self::Ticker | Self::Isin => id.to_uppercase().replace(['.', '/'], "-"),
            Self::Name => {
                let is_form = |word: &String| among(word, "inc corp corporation co ltd plc the");
                words(id).into_iter().filter(|word| !is_form(word)).collect()
            }
            _ => id.trim_start_matches("CIK").trim_start_matches('0').into(),
        }
    }
}

/// Turns other tables' ids into those of the trades or events, which are never renamed.
#[derive(Default)]
pub(super) struct Ids {
    /// Each id of the companies table, and its company's position; `None` if two share it.
    aliases: HashMap<(Scheme, String), Option<usize>>,
    /// What to call each of those companies.
    names: Vec<String>,
    wanted: HashSet<String>,
    /// The wanted ids without their leading zeros.
    unpadded: HashMap<String, String>,
    /// The wanted ids in lower case and without punctuation.
    folded: HashSet<String>,
    /// The scheme of the trades or events.
    pub scheme: Option<Scheme>,
}

impl Ids {
    pub fn has_aliases(&self) -> bool {
        !self.aliases.is_empty()
    }

    /// Adds a row of the companies table.
    pub fn link<'a>(&mut self, own: &str, others: impl Iterator<Item = (Scheme, &'a str)>) {
        let next = self.names.len();
        let company = *self.aliases.entry((Scheme::Own, own.into())).or_insert(Some(next));
        if company == Some(next) {
            self.names.push(own.into());
        }
        for (scheme, id) in others {
            let held = self.aliases.entry((scheme, scheme.standard(id))).or_insert(company);
            held.take_if(|held| Some(*held) != company);
        }
    }

    /// Sets the ids that the trades or events use.
    pub fn want<'a>(&mut self, ids: impl Iterator<Item = &'a str>) {
        let mut ids: Vec<&str> = ids.collect();
        ids.sort_unstable();
        ids.dedup();
        for &id in ids.iter().rev() {
            if let Some(company) = self.company(self.scheme.unwrap_or(Scheme::Own), id) {
                self.names[company] = id.into();
            }
            self.folded.insert(words(id).concat());
            self.unpadded.insert(id.trim_start_matches('0').into(), id.into());
        }
        self.wanted = ids.into_iter().map(String::from).collect();
    }

    pub fn is_wanted(&self, id: &str) -> bool {
        self.wanted.contains(id)
    }

    /// Whether `id` is a wanted one but for letter case or punctuation.
    pub fn is_look_alike(&self, id: &str) -> bool {
        !self.is_wanted(id) && self.folded.contains(&words(id).concat())
    }

    fn company(&self, scheme: Scheme, id: &str) -> Option<usize> {
        let under = |scheme: Scheme| *self.aliases.get(&(scheme, scheme.standard(id)))?;
        let guesses = || {
            [Scheme::Ticker, Scheme::Cik, Scheme::Isin, Scheme::Name].into_iter().find_map(under)
        };
        under(scheme).or_else(|| (scheme == Scheme::Own).then(guesses)?)
    }

    /// The id by which the trades or events would know this company.
    pub fn resolve<'a>(&'a self, scheme: Scheme, id: &'a str) -> Cow<'a, str> {
        let ours = self.scheme.unwrap_or(Scheme::Own);
        // A PERMNO may equal another company's GVKEY.
        let is_foreign = scheme != ours && scheme.is_numbered() && ours.is_numbered();
        let is_wanted = !is_foreign && self.is_wanted(id);
        let linked =
            (!is_wanted || scheme.is_numbered()).then(|| self.company(scheme, id)).flatten();
        match linked {
            Some(company) => (&*self.names[company]).into(),
            None if is_wanted => id.into(),
            None if is_foreign => format!("{scheme:?} {id}").into(),
            None if scheme == ours && scheme.is_numbered()
                || matches!(scheme, Scheme::Cik | Scheme::Stkcd) =>
            {
                let wanted =
                    self.unpadded.get(id.trim_start_matches('0')).map(|id| id.as_str().into());
                wanted.unwrap_or_else(|| {
                    if scheme == Scheme::Stkcd { format!("{id:0>6}").into() } else { id.into() }
                })
            }
            None => id.into(),
        }
    }
}
