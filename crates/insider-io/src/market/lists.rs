//! Reads the small tables without dates of their own: companies, names, defendants and a lexicon.

use insider_features::indicators::Lexicon;

use super::ids::Scheme;
use super::loader::Loader;
use super::mapping::{self, Mapping};
use super::skipped::Skip;
use super::study::collected::Profile;
use super::{TableKind, defendants, fields, labels};
use crate::Error;
use crate::spelling::text::{among, is_missing, spells, truth};
use crate::table::{Numbers, TableReader};

const WORD: &str = "word words term token 词语 词";
const SECTOR: &str = "gicssector sectorname gsector";
const INDUSTRY: &str =
    "industrycode indcd gicsindustry industryname gind subindustry gicssubindustry";
const INDUSTRY_CODES: &str = "sic siccd naics";

/// For each field that a list may have, the keys of its headers.
pub(super) fn headers() -> Vec<String> {
    let sentiment = "negative sentiment weight polarity 情感 极性";
    let people = [defendants::NAME, defendants::SURNAME, "investor", "start", "end"];
    let others = people.into_iter().chain([WORD, sentiment, "industry sector"]).map(String::from);
    [fields::company_keys()].into_iter().chain(others).collect()
}

/// Whether the companies table at `path` links ids of two kinds, or gives names or lines of
/// business.
pub(super) fn describes_companies(path: &std::path::Path) -> bool {
    let keys = [fields::company_keys()];
    mapping::open(&Default::default(), path, TableKind::Companies, &keys, &Default::default())
        .is_ok_and(|table| {
            let ids = table.header().texts().filter(|header| among(&fields::key(header), &keys[0]));
            let ids: Vec<_> = ids.map(Scheme::of).collect();
            let classes = format!("sector industry {SECTOR} {INDUSTRY} {INDUSTRY_CODES}");
            let classifies =
                table.header().texts().any(|header| among(&fields::key(header), &classes));
            let name = |header: &str| {
                among(&fields::key(header), &format!("name companyname {}", labels::OF_COMPANIES))
            };
            let names =
                table.header().texts().any(name) && ids.iter().any(|&id| id != Scheme::Name);
            names
                || (classifies && !ids.is_empty())
                || (ids.len() > 1 && ids.iter().any(|id| !matches!(id, Scheme::Own | Scheme::Name)))
        })
}

impl Loader<'_> {
    /// Reads one file of a list.
    pub(super) fn list(
        &mut self,
        table: &mut TableReader,
        mapping: &mut Mapping,
    ) -> Result<(), Error> {
        match mapping.kind {
            TableKind::Companies => self.companies(table, mapping),
            TableKind::Defendants => self.defendants(table, mapping),
            TableKind::Lexicon => self.lexicon(table, mapping),
            _ => self.names(table, mapping),
        }
    }

    fn companies(&mut self, table: &mut TableReader, mapping: &mut Mapping) -> Result<(), Error> {
        let own = mapping.candidates("company", &fields::company_keys()).first().copied();
        let own = own.ok_or_else(|| mapping.lacks("company"))?;
        let schemes = mapping.headers.iter().map(|header| Scheme::of(header)).zip(0..);
        let schemes: Vec<(Scheme, usize)> =
            schemes.filter(|column| column.0 != Scheme::Own).collect();
        mapping.take("company", own);
        let name =
            mapping.candidates(labels::COMPANY_NAME, &format!("name {}", labels::OF_COMPANIES));
        let name = name.first().copied().filter(|_| self.study.is_none());
        name.inspect(|&at| mapping.take(labels::COMPANY_NAME, at));
        schemes
            .iter()
            .filter(|column| column.1 != own)
            .for_each(|column| mapping.take("id", column.1));
        let exchange = mapping.pick("exchange", "exchangecode exchcd market markettype");
        let (sector, industry) =
            (mapping.pick("sector", SECTOR), mapping.pick("industry", INDUSTRY));
        let industry = industry.or_else(|| mapping.pick("industry", INDUSTRY_CODES));
        let size = mapping.pick("size", "marketcap marketvalue totalassets");
        let mut numbers = Numbers::new(size, self.params.decimal);
        self.each_row(table, |loader, table| {
            let id = table.row().id(Some(own));
            if id.is_empty() {
                return loader.skip(table, &Skip::row("has no company"));
            }
            let others = schemes.iter().map(|&(scheme, at)| (scheme, table.row().id(Some(at))));
            loader.ids.link(id, others.filter(|other| !other.1.is_empty()));
            if let Some(study) = &mut loader.study {
                let [exchange, sector, industry] =
                    [exchange, sector, industry].map(|at| table.row().id(at).into());
                let size = size.map_or(Ok(None), |at| numbers.read(table, at))?;
                study.profiles.push((id.into(), Profile { exchange, sector, industry, size }));
            } else {
                loader
                    .classes
                    .push([Some(own), sector, industry, name].map(|at| table.row().id(at).into()));
            }
            Ok(())
        })
    }

    /// Gives the market the companies' names and lines of business, under the ids of the trades.
    pub(super) fn classify(&mut self) {
        for [id, sector, industry, name] in &self.classes {
            let id = self.ids.resolve(Scheme::Own, id);
            self.labels.note_company(&id, name);
            // EDGAR's code for no industry is 0000.
            let [sector, industry] = [sector, industry]
                .map(|text| Some(text.as_str()).filter(|text| text.contains(|c| c != '0')));
            // Only a blank id is refused, and such rows were skipped.
            _ = self.market.classify(&id, sector, industry);
        }
    }

    /// Takes people's names from the insiders or the investors, if the table has them.
    fn names(&mut self, table: &mut TableReader, mapping: &mut Mapping) -> Result<(), Error> {
        let name = mapping.pick("name", "fullname investorname insidername ownername");
        let investor = mapping.pick("investor", fields::INVESTOR.synonyms);
        self.each_row(table, |loader, table| {
            if let Some(study) = loader.study.as_mut().filter(|_| !table.row().id(name).is_empty())
            {
                study.names.insert(table.row().id(investor).into(), table.row().id(name).into());
            }
            Ok(())
        })
    }

    fn lexicon(&mut self, table: &mut TableReader, mapping: &mut Mapping) -> Result<(), Error> {
        let word = mapping.pick("word", WORD).ok_or_else(|| mapping.lacks("word"))?;
        let (negative, positive) = (mapping.pick("negative", ""), mapping.pick("positive", ""));
        let weight = negative
            .is_none()
            .then(|| {
                mapping.pick("sentiment", "polarity score weight tone category 情感 极性 情感倾向")
            })
            .flatten();
        negative.or(weight).ok_or_else(|| mapping.lacks("sentiment"))?;
        let mut numbers =
            Numbers::new([negative, positive, weight].into_iter().flatten(), self.params.decimal);
        let mut words = Vec::new();
        self.each_row(table, |loader, table| {
            let mut sum = 0.0;
            for (at, sign) in [(negative, -1.0), (positive, 1.0), (weight, 0.0)]
                .into_iter()
                .filter_map(|c| Some((c.0?, c.1)))
            {
                let text = table.row().text(at);
                let named = [
                    ("negative neg 消极 负面", -1.0),
                    ("positive pos 积极 正面", 1.0),
                    ("neutral 中性", 0.0),
                ];
                let named =
                    || named.iter().find(|words| spells(text, words.0)).map(|words| words.1);
                sum += match numbers
                    .read(table, at)?
                    .or_else(named)
                    .or_else(|| truth(text).map(f64::from))
                {
                    // Loughran and McDonald give the year of addition, and negate it on removal.
                    Some(year) if sign != 0.0 => sign * f64::from(year > 0.0),
                    Some(weight) => weight,
                    None if is_missing(text) => 0.0,
                    None => {
                        return loader.skip(
                            table,
                            &Skip::new(
                                "sentiment",
                                text,
                                "is neither negative, positive nor a number",
                            ),
                        );
                    }
                };
            }
            words.extend((sum != 0.0).then(|| (table.row().text(word).to_owned(), sum)));
            Ok(())
        })?;
        numbers.finish(table)?;
        if let Some(study) = &mut self.study {
            study.words.extend(words);
            study.lexicon = Some(Lexicon::new(study.words.iter().map(|word| (&word.0, word.1)))?);
        }
        Ok(())
    }
}
