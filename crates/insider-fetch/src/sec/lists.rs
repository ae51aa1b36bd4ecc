//! The lists that say which filings there are: each company's own, or EDGAR's indexes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use insider_io::edgar::{ListedFiling, Listing};
use jiff::ToSpan;
use jiff::civil::{Date, Weekday};
use tipoff_core::Stage;

use super::{Quarter, request};
use crate::client::{Miss, Request, Size};
use crate::session::{Lifetime, Session};
use crate::{Error, Failure};

#[derive(Default)]
pub(super) struct Lists {
    pub filings: Vec<ListedFiling>,
    /// The lists that the tables are made from too.
    pub files: Vec<PathBuf>,
    /// The quarters that have no index.
    pub unlisted: Vec<Quarter>,
}

impl Session<'_> {
    fn listing(
        &mut self,
        request: &Request,
        name: &str,
        lifetime: Lifetime,
        stage: &Stage,
    ) -> Result<Result<Listing, Miss>, Error> {
        let parse = |body: &[u8]| {
            Listing::parse(name, body).map_err(|_| "the reply is no list of filings".into())
        };
        self.download(request, name, lifetime, stage, parse)
    }

    /// Each company's list, with those of its older pages that reach into the period.
    pub(super) fn submissions(&mut self, ciks: &BTreeSet<u64>) -> Result<Lists, Error> {
        let (mut lists, stage) = (Lists::default(), self.stage("listing filings", ciks.len()));
        for cik in ciks {
            let first = format!("CIK{cik:010}");
            let mut pages =
                vec![(format!("{first}.json"), format!("sec/{first}.json"), Lifetime::Changes)];
            while let Some((page, name, lifetime)) = pages.pop() {
                let request = Request {
                    origin: "https://data.sec.gov",
                    ..request(format!("/submissions/{page}"), Size::Page)
                };
                let listing = self.listing(&request, &name, lifetime, &stage)?;
                let Some(listing) = self.listed(&first, &request, listing) else { continue };
                lists.files.push(self.cache.path(&name));
                lists.filings.extend(listing.filings);
                // Only the first page may name others.
                for older in listing.older_pages.iter().filter(|_| lifetime == Lifetime::Changes) {
                    let number = older
                        .name
                        .strip_prefix(&format!("{first}-submissions-"))
                        .and_then(|rest| rest.strip_suffix(".json"));
                    let number = number.filter(|digits| {
                        digits.len() < 6 && digits.bytes().all(|b| b.is_ascii_digit())
                    });
                    match (
                        number,
                        older.filing_from.parse::<Date>(),
                        older.filing_to.parse::<Date>(),
                    ) {
                        (_, Ok(from), Ok(to)) if to < self.period.from || from > self.period.to => {
                        }
                        // A page changes as filings move onto it, and its dates then change too.
                        (Some(number), Ok(from), Ok(to)) => {
                            let name = format!("sec/{first}-submissions-{number}_{from}_{to}.json");
                            pages.push((older.name.clone(), name, Lifetime::Forever));
                        }
                        _ => self.failures.push(Failure::new(
                            &first,
                            &request.url(),
                            "it names an older page wrongly, which is left out",
                        )),
                    }
                }
            }
            stage.advance(1)?;
        }
        Ok(lists)
    }

    /// Every Form 3, 4 and 5 of the period, and the current reports of the companies in them.
    pub(super) fn indexes(&mut self) -> Result<Lists, Error> {
        let (mut lists, quarters) = (Lists::default(), Quarter::all_in(self.period));
        let stage = self.stage("listing filings", quarters.len());
        for quarter in quarters {
            let folder = format!("{}/QTR{}", quarter.year, quarter.number);
            let whole =
                request(format!("/Archives/edgar/full-index/{folder}/form.gz"), Size::Archive);
            let name = format!("sec/{quarter}/form.gz");
            let listing = match quarter.is_closed() {
                true => self.listing(&whole, &name, Lifetime::Forever, &stage)?,
                false => Err(Miss::Absent),
            };
            match listing {
                Ok(listing) => lists.filings.extend(listing.filings),
                Err(miss) => {
                    let daily = self.daily_indexes(quarter, &folder, &stage)?;
                    if daily.is_empty() && quarter.is_closed() {
                        self.fail(&format!("the index of {quarter}"), &whole, &miss);
                        lists.unlisted.push(quarter);
                    }
                    lists.filings.extend(daily);
                }
            }
            stage.advance(1)?;
        }
        let parties: BTreeSet<_> = lists
            .filings
            .iter()
            .filter(|own| own.is_ownership)
            .map(|own| own.cik.clone())
            .collect();
        lists.filings.retain(|own| parties.contains(&own.cik));
        Ok(lists)
    }

    /// A day's index never changes, unlike that of a quarter that has not ended.
    fn daily_indexes(
        &mut self,
        quarter: Quarter,
        folder: &str,
        stage: &Stage,
    ) -> Result<Vec<ListedFiling>, Error> {
        let (period, mut filings) = (self.period, Vec::new());
        let days = period.from.series(1.day()).take_while(|&day| day <= period.to);
        let is_open = |day: &Date| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
        for day in days.filter(is_open).filter(|&day| Quarter::of(day) == quarter) {
            let file = format!("form.{}.idx", day.strftime("%Y%m%d"));
            let request =
                request(format!("/Archives/edgar/daily-index/{folder}/{file}"), Size::Page);
            match self.listing(
                &request,
                &format!("sec/{quarter}/{file}"),
                Lifetime::Forever,
                stage,
            )? {
                // There is none on a holiday.
                Err(Miss::Absent) => {}
                listing => filings.extend(
                    self.listed(&format!("the index of {day}"), &request, listing)
                        .into_iter()
                        .flat_map(|own| own.filings),
                ),
            }
        }
        Ok(filings)
    }
}
