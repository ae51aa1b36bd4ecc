//! Reads the small tables without dates of their own: companies, names, defendants and a lexicon.

use std::path::Path;

use insider_features::indicators::Lexicon;

use super::ids::Scheme;
use super::load::{Loader, units};
use super::picker::{self, Picker};
use super::skipped::Skip;
use super::study::Profile;
use super::{TableAccount, TableKind, defendants, fields};
use crate::Error;
use crate::spelling::text::{id_fault, is_missing, spells, truth};
use crate::table::{Numbers, TableReader};

const WORD: &str = "word words term token 词语 词";

/// Whether a companies table links ids of two kinds.
pub(super) fn links_ids(path: &Path) -> bool {
    picker::open(path, TableKind::Companies, &[&picker::company_keys()]).is_ok_and(|table| {
        let keys = picker::company_keys();
        let ids: Vec<_> = table
            .header()
            .texts()
            .filter(|h| crate::spelling::text::among(&fields::key(h), &keys))
            .collect();
        ids.len() > 1
            && ids.iter().any(|header| !matches!(Scheme::of(header), Scheme::Own | Scheme::Name))
    })
}

pub(super) fn cell<'t>(table: &'t TableReader, column: Option<usize>) -> &'t str {
    let is_known =
        |&at: &usize| table.row().is_literal(at) || id_fault(table.row().text(at)).is_none();
    column.filter(is_known).map_or("", |at| table.row().text(at))
}

impl Loader<'_> {
    /// Reads one file of a list, and returns the notes on it.
    pub(super) fn list(
        &mut self,
        path: &Path,
        account: &mut TableAccount,
    ) -> Result<Vec<String>, Error> {
        let (kind, params, companies) = (account.table, self.params, picker::company_keys());
        let known = [
            &*companies,
            defendants::NAME,
            defendants::SURNAME,
            WORD,
            "negative sentiment weight polarity 情感 极性",
            "investor",
            "start",
            "end",
            "industry sector",
        ];
        let mut table = picker::open(path, kind, &known)?.watched(self.stage, units(path));
        let mut picker = Picker::new(&table, kind, &params.columns, &mut self.applied);
        match kind {
            TableKind::Companies => self.companies(&mut table, &mut picker, account)?,
            TableKind::Defendants => self.defendants(&mut table, &mut picker, account)?,
            TableKind::Lexicon => self.lexicon(&mut table, &mut picker, account)?,
            _ => self.names(&mut table, &mut picker, account)?,
        }
        Ok([picker.finish(account), table.notes()].concat())
    }

    /// Hands each data row to `add`, and accounts for it.
    pub(super) fn each_row(
        &mut self,
        table: &mut TableReader,
        account: &mut TableAccount,
        mut add: impl for<'t> FnMut(&mut Self, &'t TableReader) -> Result<Result<(), Skip<'t>>, Error>,
    ) -> Result<(), Error> {
        while table.advance()? {
            account.rows_read += 1;
            match table
                .row()
                .kind()
                .fault()
                .map_or_else(|| add(self, table), |fault| Ok(Err(Skip::row(fault))))?
            {
                Ok(()) => account.rows_used += 1,
                Err(skip) => self.skipped.add(table.row().line(), &skip),
            }
        }
        Ok(())
    }

    fn companies(
        &mut self,
        table: &mut TableReader,
        picker: &mut Picker,
        account: &mut TableAccount,
    ) -> Result<(), Error> {
        let own = picker.candidates("company", &picker::company_keys()).first().copied();
        let own = own.ok_or_else(|| picker.lacks(table, "company"))?;
        let schemes = picker.headers.iter().map(|header| Scheme::of(header)).zip(0..);
        let schemes: Vec<(Scheme, usize)> =
            schemes.filter(|column| column.0 != Scheme::Own).collect();
        picker.take("company", own);
        schemes
            .iter()
            .filter(|column| column.1 != own)
            .for_each(|column| picker.take("id", column.1));
        let exchange = picker.pick("exchange", "exchangecode exchcd market markettype");
        let (sector, industry) =
            (picker.pick("sector", "gicssector"), picker.pick("industry", "industrycode indcd"));
        let industry = industry.or_else(|| picker.pick("industry", "sic siccd naics"));
        let size = picker.pick("size", "marketcap marketvalue totalassets");
        let mut numbers = Numbers::new(size, self.params.decimal);
        self.each_row(table, account, |loader, table| {
            let id = cell(table, Some(own));
            if id.is_empty() {
                return Ok(Err(Skip::row("has no company")));
            }
            let others = schemes.iter().map(|&(scheme, at)| (scheme, cell(table, Some(at))));
            loader.ids.link(id, others.filter(|other| !other.1.is_empty()));
            if let Some(study) = &mut loader.study {
                let [exchange, sector, industry] =
                    [exchange, sector, industry].map(|at| cell(table, at).into());
                let size = size.map_or(Ok(None), |at| numbers.read(table, at))?;
                study.profiles.push((id.into(), Profile { exchange, sector, industry, size }));
            }
            Ok(Ok(()))
        })
    }

    /// Takes people's names from the insiders or the investors, if the table has them.
    fn names(
        &mut self,
        table: &mut TableReader,
        picker: &mut Picker,
        account: &mut TableAccount,
    ) -> Result<(), Error> {
        let name = picker.pick("name", "fullname investorname insidername ownername");
        let investor = picker.pick("investor", fields::INVESTOR.synonyms);
        self.each_row(table, account, |loader, table| {
            if let Some(study) = loader.study.as_mut().filter(|_| !cell(table, name).is_empty()) {
                study.names.insert(cell(table, investor).into(), cell(table, name).into());
            }
            Ok(Ok(()))
        })
    }

    fn lexicon(
        &mut self,
        table: &mut TableReader,
        picker: &mut Picker,
        account: &mut TableAccount,
    ) -> Result<(), Error> {
        let word = picker.pick("word", WORD).ok_or_else(|| picker.lacks(table, "word"))?;
        let (negative, positive) = (picker.pick("negative", ""), picker.pick("positive", ""));
        let weight = negative
            .is_none()
            .then(|| {
                picker.pick("sentiment", "polarity score weight tone category 情感 极性 情感倾向")
            })
            .flatten();
        negative.or(weight).ok_or_else(|| picker.lacks(table, "sentiment"))?;
        let mut numbers =
            Numbers::new([negative, positive, weight].into_iter().flatten(), self.params.decimal);
        let mut words = Vec::new();
        self.each_row(table, account, |_, table| {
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
                        return Ok(Err(Skip::new(
                            "sentiment",
                            text,
                            "is neither negative, positive nor a number",
                        )));
                    }
                };
            }
            words.extend((sum != 0.0).then(|| (table.row().text(word).to_owned(), sum)));
            Ok(Ok(()))
        })?;
        numbers.finish(table)?;
        if let Some(study) = &mut self.study {
            study.words.extend(words);
            study.lexicon = Some(Lexicon::new(study.words.iter().map(|word| (&word.0, word.1)))?);
        }
        Ok(())
    }
}
