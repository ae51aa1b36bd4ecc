//! Reads the small tables without dates of their own: companies, names, defendants and a lexicon.

use std::path::Path;

use insider_features::indicators::Lexicon;
use insider_features::labels::Defendant;

use super::fields;
use super::ids::Scheme;
use super::load::{Loader, units};
use super::picker::{self, Picker};
use super::skipped::Skip;
use super::study::Profile;
use super::{TableAccount, TableKind};
use crate::Error;
use crate::spelling::text::{id_fault, is_missing, spells};
use crate::table::{Dates, Numbers, TableReader};

const NAME: &str = "name defendant defendantname fullname respondent ownername insidername person";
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

fn cell<'t>(table: &'t TableReader, column: Option<usize>) -> &'t str {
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
            NAME,
            WORD,
            "negative sentiment",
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
    fn each_row(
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

    fn defendants(
        &mut self,
        table: &mut TableReader,
        picker: &mut Picker,
        account: &mut TableAccount,
    ) -> Result<(), Error> {
        let (name, investor) =
            (picker.pick("name", NAME), picker.pick("investor", "investorid ownerid ownercik"));
        let company = picker.pick("company", &picker::company_keys().replace(" cik ", " "));
        let scheme = company.map_or(Scheme::Own, |at| Scheme::of(&picker.headers[at]));
        let start =
            picker.pick("start", "startdate from fromdate datefrom begin firstdate firsttrade");
        let end = picker.pick("end", "enddate to todate dateto until lastdate lasttrade");
        let day =
            start.or(end).is_none().then(|| picker.pick("date", "tradedate eventdate")).flatten();
        if name.or(investor).or(company).is_none() {
            return Err(picker.lacks(table, "name"));
        }
        // A limit that went unread would widen the accusation.
        let is_limit = |&at: &usize| {
            let key = &picker.keys[at];
            (start.or(end).or(day).is_none()
                && ["date", "period", "year"].iter().any(|word| key.contains(word)))
                || (company.is_none()
                    && ["cik", "security", "compan", "issuer"]
                        .iter()
                        .any(|word| key.contains(word)))
        };
        if let Some(at) = picker.free().find(is_limit).filter(|_| !picker.drops_any()) {
            let problem = format!(
                "`{}` may limit the cases; name it with `--column defendants.FIELD=HEADER` as the company, \
                 start, end or date, or set it aside with `--column defendants.date=`",
                picker.headers[at]
            );
            return Err(Error::format(table.path(), problem));
        }
        let columns = [start.or(day), end.or(day)];
        let mut dates =
            columns.map(|column| column.map(|at| (at, Dates::new(at, self.params.date_order))));
        self.each_row(table, account, |loader, table| {
            let mut span = [None; 2];
            for (day, column) in span.iter_mut().zip(&mut dates) {
                let Some((at, dates)) =
                    column.as_mut().filter(|(at, _)| !is_missing(table.row().text(*at)))
                else {
                    continue;
                };
                match dates.read(table)? {
                    Some((date, _)) => *day = Some(date),
                    None => {
                        return Ok(Err(Skip::new("date", table.row().text(*at), "is not a date")));
                    }
                }
            }
            let known = |at| Some(cell(table, at)).filter(|text| !text.is_empty());
            let mut defendant = Defendant::named(cell(table, name));
            defendant.investor = known(investor).map(String::from);
            defendant.company = known(company).map(|id| loader.ids.resolve(scheme, id).into());
            [defendant.start, defendant.end] = span;
            if span[0].zip(span[1]).is_some_and(|(start, end)| start > end) {
                return Ok(Err(Skip::row("ends before it starts")));
            }
            if known(name).or(known(investor)).is_none()
                && (name.or(investor).is_some() || known(company).is_none())
            {
                return Ok(Err(Skip::row("names nobody")));
            }
            loader.study.iter_mut().for_each(|study| study.defendants.push(defendant.clone()));
            Ok(Ok(()))
        })?;
        dates.iter().flatten().try_for_each(|(_, dates)| dates.finish(table).map(drop))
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
            .then(|| picker.pick("sentiment", "polarity score weight tone category"))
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
                sum += match numbers.read(table, at)?.or_else(named).or_else(|| picker::truth(text))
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
