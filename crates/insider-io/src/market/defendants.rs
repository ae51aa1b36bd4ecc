//! Reads a list of defendants, never so that it accuses more people than it names.

use insider_features::Date;
use insider_features::labels::{Defendant, Outcome};

use super::TableAccount;
use super::ids::Scheme;
use super::lists::cell;
use super::load::Loader;
use super::picker::{self, Picker};
use super::skipped::Skip;
use crate::Error;
use crate::spelling::text::is_missing;
use crate::table::{Dates, TableReader};

pub(super) const NAME: &str = "name names defendant defendants defendantname fullname respondent \
    respondents respondentname accused ownername insidername person";
pub(super) const SURNAME: &str = "lastname surname familyname";

struct Columns {
    /// The whole name, or its parts in order.
    name: Vec<usize>,
    investor: Option<usize>,
    company: Option<usize>,
    /// The first and the last day.
    span: [Option<usize>; 2],
    /// In a file of matches that is given back.
    outcome: Option<usize>,
}

fn name_columns(picker: &mut Picker) -> Vec<usize> {
    let whole = picker.pick("name", NAME);
    let first = picker.pick("first_name", "givenname forename");
    if whole.is_some() && first.is_some() {
        return Vec::from_iter(whole);
    }
    let Some(last) = picker.pick("last_name", SURNAME) else { return Vec::from_iter(whole) };
    let middle = picker.pick("middle_name", "middleinitial");
    [whole.or(first), middle, Some(last), picker.pick("suffix", "")].into_iter().flatten().collect()
}

impl Columns {
    fn find(table: &TableReader, picker: &mut Picker, has_people: bool) -> Result<Self, Error> {
        let name = name_columns(picker);
        let investor = picker.pick("investor", "investorid ownerid ownercik");
        let company = picker.pick("company", &picker::company_keys().replace(" cik ", " "));
        let start =
            picker.pick("start", "startdate from fromdate datefrom begin firstdate firsttrade");
        let end = picker.pick("end", "enddate to todate dateto until lastdate lasttrade");
        let day =
            start.or(end).is_none().then(|| picker.pick("date", "tradedate eventdate")).flatten();
        if name.is_empty() && investor.is_none() && (has_people || company.is_none()) {
            return Err(picker.lacks(table, "name"));
        }
        // A limit that went unread would widen the accusation.
        let is_limit = |&at: &usize| {
            let has = |words: &[&str]| words.iter().any(|word| picker.keys[at].contains(word));
            (start.or(end).or(day).is_none() && has(&["date", "period", "year"]))
                || (company.is_none() && has(&["cik", "security", "compan", "issuer"]))
        };
        if let Some(at) = picker.free().find(is_limit).filter(|_| !picker.drops_any()) {
            let problem = format!(
                "`{}` may limit the cases; name it with `--column defendants.FIELD=HEADER` as the company, \
                 start, end or date, or set it aside with `--column defendants.date=`",
                picker.headers[at]
            );
            return Err(Error::format(table.path(), problem));
        }
        let is_of_matches = picker.keys.iter().any(|key| key == "filedas");
        let outcome = is_of_matches.then(|| picker.pick("outcome", "")).flatten();
        Ok(Self { name, investor, company, span: [start.or(day), end.or(day)], outcome })
    }

    /// The current row but for its company, or why it cannot be used.
    fn defendant<'t>(
        &self,
        table: &'t TableReader,
        [start, end]: [Option<Date>; 2],
    ) -> Result<Defendant, Skip<'t>> {
        let outcome = self.outcome.map(|at| table.row().text(at));
        if let Some(outcome) = outcome.filter(|o| !o.eq_ignore_ascii_case(Outcome::Labelled.name()))
        {
            return Err(Skip::new("outcome", outcome, "must be changed to `labelled` to count"));
        }
        let parts: Vec<_> = self.name.iter().map(|&at| cell(table, Some(at))).collect();
        let mut defendant = Defendant::named(parts.join(" ").trim());
        defendant.investor =
            Some(cell(table, self.investor).to_owned()).filter(|id| !id.is_empty());
        (defendant.start, defendant.end) = (start, end);
        let lists_people = !self.name.is_empty() || self.investor.is_some();
        if start.zip(end).is_some_and(|(start, end)| start > end) {
            Err(Skip::row("ends before it starts"))
        } else if defendant.name.is_empty()
            && defendant.investor.is_none()
            && (lists_people || cell(table, self.company).is_empty())
        {
            Err(Skip::row("names nobody"))
        } else {
            Ok(defendant)
        }
    }
}

impl Loader<'_> {
    pub(super) fn defendants(
        &mut self,
        table: &mut TableReader,
        picker: &mut Picker,
        account: &mut TableAccount,
    ) -> Result<(), Error> {
        let has_people = self.study.as_ref().is_some_and(|s| s.rows.column("investor").is_some());
        let columns = Columns::find(table, picker, has_people)?;
        let scheme = columns.company.map_or(Scheme::Own, |at| Scheme::of(&picker.headers[at]));
        let mut dates = columns
            .span
            .map(|column| column.map(|at| (at, Dates::new(at, self.params.date_order))));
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
            Ok(columns.defendant(table, span).map(|mut defendant| {
                let company = Some(cell(table, columns.company)).filter(|id| !id.is_empty());
                defendant.company = company.map(|id| loader.company_called(scheme, id));
                loader.study.iter_mut().for_each(|study| study.defendants.push(defendant.clone()));
            }))
        })?;
        dates.iter().flatten().try_for_each(|(_, dates)| dates.finish(table).map(drop))
    }
}
