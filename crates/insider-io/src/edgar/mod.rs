//! Turns downloads from the SEC's EDGAR into the tables of a market.
//!
//! [`EdgarParams::read`] takes files and folders of Forms 3, 4 and 5 (XML, `.txt` and `.nc`
//! submissions, quarterly data sets), submissions JSON and indexes. [`Filing::parse`]
//! reads one filing from memory.
//!
//! ```
//! use insider_io::edgar::Filing;
//!
//! let filing = Filing::parse(br#"<ownershipDocument>
//!   <documentType>4</documentType>
//!   <issuer><issuerCik>1</issuerCik></issuer>
//!   <nonDerivativeTable><nonDerivativeTransaction>
//!     <transactionCoding><transactionCode>S</transactionCode><footnoteId id="F1"/></transactionCoding>
//!     <transactionAmounts><transactionShares><value>500</value></transactionShares></transactionAmounts>
//!   </nonDerivativeTransaction></nonDerivativeTable>
//!   <footnotes><footnote id="F1">Sold under a Rule 10b5-1 plan.</footnote></footnotes>
//! </ownershipDocument>"#)?;
//! let sale = &filing.lines[0];
//! assert_eq!((sale.shares.value(), sale.price.value()), (Some(500.0), None));
//! assert_eq!(filing.planned(sale), Some(true));
//! assert!(Filing::parse(b"<ownershipDocument><documentType>").is_err());
//! # Ok::<(), insider_io::Error>(())
//! ```

mod acceptance;
mod amend;
mod amendment_match;
mod amendment_reason;
mod automatic;
mod balance;
mod companies;
mod current_report;
mod dataset;
mod derivatives;
mod filing;
mod footnotes;
mod listing;
mod plan;
mod prose;
mod retraction;
mod row_status;
mod sources;
mod submission;
mod tables;
mod units;
mod xml;

use std::collections::BTreeSet;
use std::path::Path;

use jiff::civil::Date;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, unwatched};

pub use companies::Company;
pub use current_report::{CurrentReport, TimeSource};
pub use filing::{AsFiled, Filing, Footnote, Issuer, Line, Owner};
pub use listing::{ListedFiling, Listing, OlderPage};
pub use row_status::{RowStatus, Transaction};
pub use sources::Problem;
pub use tables::FILES;
pub use units::Size;

use crate::error::excerpt;
use crate::{Error, limits};

/// How to turn filings into a market.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EdgarParams {
    /// Name companies by CIK even where they have a ticker.
    pub by_cik: bool,
    /// The 8-K items to announce, by number or kind; empty for all.
    pub items: Vec<String>,
    /// Also announce the 8-Ks that only an index lists. An index has no report date, so a
    /// trade that follows the news but precedes the filing then counts as a bet.
    pub index_announcements: bool,
    /// Keep only the filings about the companies with these CIKs; empty for all.
    pub issuers: Vec<String>,
    /// Keep only what was filed on or after this day.
    pub from: Option<Date>,
    /// Likewise on or before this one.
    pub to: Option<Date>,
}

tipoff_core::setters!(EdgarParams { by_cik: bool, items: Vec<String>, index_announcements: bool, issuers: Vec<String>, from: Option<Date>, to: Option<Date> });

/// What a batch of downloads holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edgar {
    /// The Forms 3, 4 and 5, each once, by issuer and then originals before amendments.
    pub filings: Vec<Filing>,
    /// Every transaction in them.
    pub transactions: Vec<Transaction>,
    /// The items of Forms 8-K, by company and date.
    pub reports: Vec<CurrentReport>,
    /// The companies, by CIK.
    pub companies: Vec<Company>,
    /// The files and rows that could not be used.
    pub problems: Vec<Problem>,
    /// Plain sentences that a user should see.
    pub notes: Vec<String>,
    by_cik: bool,
}

impl Edgar {
    /// The purchases and sales that count, each once.
    pub fn trades(&self) -> impl Iterator<Item = &Transaction> {
        self.transactions.iter().filter(|row| row.status == RowStatus::Trade)
    }

    /// The filing and the row of one of this batch's transactions.
    ///
    /// # Panics
    /// If the transaction is of another batch and points past this one's end.
    pub fn source(&self, transaction: &Transaction) -> (&Filing, &Line) {
        let filing = &self.filings[transaction.filing];
        (filing, &filing.lines[transaction.line])
    }

    /// The id that the screen's tables give the company with this CIK.
    pub fn company_id<'a>(&'a self, cik: &'a str) -> &'a str {
        let found = self.companies.binary_search_by(|company| company.cik.as_str().cmp(cik));
        found
            .ok()
            .filter(|_| !self.by_cik)
            .and_then(|at| self.companies[at].ticker.as_deref())
            .unwrap_or(cik)
    }
}

impl Filing {
    /// Reads one Form 3, 4 or 5, as bare XML or inside a submission, in linear time.
    ///
    /// # Errors
    /// [`Error::Format`] if it is another form, has no XML, is damaged, declares
    /// entities, or is past one of the [`limits`].
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let text =
            sources::decode(bytes[..bytes.len().min(limits::DOCUMENT_BYTES as usize)].into());
        let refuse = |problem| Error::format("the filing".as_ref(), problem);
        match submission::parse(sources::trimmed(&text)).map_err(refuse)? {
            submission::Submission::Ownership(filing) => Ok(*filing),
            submission::Submission::Header(_) => {
                Err(refuse("this is a current report or a bare header".into()))
            }
        }
    }
}

/// What every filing must be, whatever its source.
fn check(filing: &Filing) -> Result<(), String> {
    let longest = filing.lines.len().max(filing.footnotes.len()).max(filing.owners.len());
    if !filing::is_ownership_form(&filing.form) {
        Err(format!("form `{}` is not a Form 3, 4 or 5", excerpt(&filing.form)))
    } else if filing.issuer.cik.is_empty() {
        Err("the issuer has no CIK".into())
    } else if longest > limits::FILING_ROWS {
        Err(format!(
            "over the limit of {} rows, footnotes or owners in a filing",
            limits::FILING_ROWS
        ))
    } else {
        Ok(())
    }
}

impl EdgarParams {
    /// Reads the files at or below `paths`, in parallel. Their order does not matter, and
    /// a file that cannot be used is listed in [`Edgar::problems`]. Memory is about 1 KiB a
    /// row, and the footnotes.
    ///
    /// # Errors
    /// [`Error::Io`] if a path does not exist or a folder cannot be listed.
    /// [`Error::NoUsableRows`] if not one filing could be read. [`Error::Param`] if there
    /// are 8-Ks and none has one of the `items`.
    pub fn read(&self, paths: &[impl AsRef<Path>]) -> Result<Edgar, Error> {
        self.read_with(paths, unwatched)
    }

    /// [`read`](Self::read), telling `watch` of each file.
    ///
    /// # Errors
    /// As for [`read`](Self::read), and [`Error::Cancelled`].
    pub fn read_with(&self, paths: &[impl AsRef<Path>], watch: impl Watch) -> Result<Edgar, Error> {
        let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).collect();
        let issuers = self.issuers.iter().map(|cik| filing::cik(cik).unwrap_or_default()).collect();
        let sources::Found { mut filings, entries, profiles, pages, mut problems } =
            sources::read(&paths, &|found| self.select(found, &issuers), &watch)?;
        problems.sort();
        if filings.is_empty() && entries.is_empty() && profiles.is_empty() {
            let first = problems.first();
            let path =
                first.map(|p| p.file.as_ref()).or(paths.first().copied()).unwrap_or(".".as_ref());
            return Err(match first {
                Some(problem) if problems.len() == 1 => Error::format(path, &problem.reason),
                _ => Error::NoUsableRows {
                    path: path.into(),
                    table: "filings",
                    reason: first.map_or("there is no filing".into(), |p| p.reason.clone()),
                },
            });
        }
        let mut notes = Vec::new();
        let entries = current_report::merge(entries);
        arrange(&mut filings, &entries, &mut notes);

        let issuers: Vec<&[Filing]> =
            filings.chunk_by(|a, b| a.issuer.cik == b.issuer.cik).collect();
        let firsts: Vec<usize> =
            issuers.iter().scan(0, |n, f| Some(std::mem::replace(n, *n + f.len()))).collect();
        let stage = Stage::new("applying amendments", issuers.len(), &watch);
        let resolved = (issuers.par_iter().zip(firsts))
            .map(|(filings, first)| stage.advance(1).map(|()| row_status::resolve(filings, first)));
        let mut transactions = resolved.collect::<Result<Vec<_>, _>>()?.concat();
        retraction::replace_misfiled(&filings, &mut transactions);

        let (announced, unannounced): (Vec<_>, Vec<_>) = (entries
            .iter()
            .filter(|e| current_report::is_current_report(&e.form)))
        .partition(|entry| self.index_announcements || entry.accepted.source != TimeSource::Index);
        let reports = self.reports(&announced)?;
        let untimed =
            announced.iter().filter(|e| e.accepted.source == TimeSource::JsonUnknown).count();
        let resized = transactions.iter().filter(|row| {
            row.status == RowStatus::Trade
                && row.size != Size::as_filed(&filings[row.filing].lines[row.line])
        });
        let counts = [
            (
                resized.count(),
                "trades whose footnotes speak of depositary shares or another currency, and whose \
                 size is converted or left empty",
            ),
            (
                untimed,
                "reports announced without a time, because the JSON's may be on one of several \
                 clocks; their headers (.hdr.sgml or .txt) have the right one",
            ),
            (
                unannounced.len(),
                "reports left out because an index does not say when their news came out; add the \
                 companies' submissions JSON, or accept the filing dates with `EdgarParams::index_announcements`",
            ),
        ];
        notes.extend(
            counts
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, what)| format!("{what}: {count}")),
        );
        let companies = companies::list(&filings, &announced, &profiles);
        notes.extend(missing_pages(&profiles, pages));
        Ok(Edgar {
            filings,
            transactions,
            reports,
            companies,
            problems,
            notes,
            by_cik: self.by_cik,
        })
    }

    /// Drops what is about other companies or from other days. A filing of no known day stays.
    fn select(&self, found: &mut sources::Found, issuers: &BTreeSet<String>) {
        let days = self.from.unwrap_or(Date::MIN)..=self.to.unwrap_or(Date::MAX);
        let is_wanted = |cik: &String| issuers.is_empty() || issuers.contains(cik);
        found.filings.retain(|filing| {
            is_wanted(&filing.issuer.cik) && filing.filed.is_none_or(|day| days.contains(&day))
        });
        found.entries.retain(|entry| is_wanted(&entry.cik) && days.contains(&entry.filed));
        for profile in &mut found.profiles {
            profile.older_pages.retain(|page| {
                let [first, last] =
                    [&page.filing_from, &page.filing_to].map(|day| day.parse::<Date>().ok());
                first.is_none_or(|day| day <= *days.end())
                    && last.is_none_or(|day| day >= *days.start())
            });
        }
    }

    fn reports(&self, entries: &[&current_report::Entry]) -> Result<Vec<CurrentReport>, Error> {
        let mut reports: Vec<_> =
            entries.iter().flat_map(|entry| current_report::reports(entry)).collect();
        let is = |report: &CurrentReport, item: &str| {
            report.item == current_report::item_numbered(item)
                || report.kind().eq_ignore_ascii_case(item)
        };
        let had_some = !reports.is_empty();
        reports.retain(|report| {
            self.items.is_empty() || self.items.iter().any(|item| is(report, item))
        });
        if had_some && reports.is_empty() {
            return Err(Error::param(
                "EdgarParams::items",
                "an item that some 8-K has, such as 2.02",
                self.items.join(","),
            ));
        }
        reports.sort_by(|a, b| (&a.cik, a.date, a.time).cmp(&(&b.cik, b.date, b.time)));
        Ok(reports)
    }
}

/// A note for each older page that a submissions JSON lists and that was not `read`.
fn missing_pages(profiles: &[listing::Profile], mut read: Vec<listing::OlderPage>) -> Vec<String> {
    read.sort_by(|a, b| a.cik.cmp(&b.cik));
    let mut notes = BTreeSet::new();
    // People have such lists too, and no news.
    for profile in profiles.iter().filter(|profile| profile.is_company) {
        let own = &read[read.partition_point(|page| page.cik < profile.cik)..];
        let own = &own[..own.partition_point(|page| page.cik == profile.cik)];
        let missing = profile.older_pages.iter().filter(|page| !own.iter().any(|o| page.is(o)));
        notes.extend(missing.map(|page| {
            let [from, to] = [&page.filing_from, &page.filing_to].map(|text| excerpt(text));
            let (company, name) = (excerpt(&profile.name), excerpt(&page.name));
            format!("{company} lacks the news of {from} to {to}; add its older page {name}")
        }));
    }
    notes.into_iter().collect()
}

/// Keeps the fullest copy of each filing, adds the dates that the lists know, and sorts.
fn arrange(filings: &mut Vec<Filing>, entries: &[current_report::Entry], notes: &mut Vec<String>) {
    // A data set rounds its numbers, and bare XML has no header.
    let rank = |f: &Filing| {
        (
            f.accepted.is_none(),
            dataset::table_of(f.file.rsplit(['/', '\\']).next().unwrap_or("")).is_some(),
        )
    };
    filings.par_sort_by(|a, b| {
        a.id().cmp(b.id()).then_with(|| (rank(a), &a.file).cmp(&(rank(b), &b.file)))
    });
    let count = filings.len();
    filings.dedup_by(|copy, kept| {
        let same = copy.accession.is_some() && copy.accession == kept.accession;
        kept.filed = kept.filed.or(copy.filed.filter(|_| same));
        same
    });
    if filings.len() < count {
        notes.push(format!(
            "further copies of a filing, which were left out: {}",
            count - filings.len()
        ));
    }
    for filing in filings.iter_mut() {
        let first = entries.partition_point(|entry| entry.accession.as_str() < filing.id());
        if let Some(entry) = entries.get(first).filter(|entry| entry.accession == filing.id()) {
            (filing.filed, filing.accepted) =
                (filing.filed.or(Some(entry.filed)), filing.accepted.or(entry.accepted.moment));
        }
    }
    let order = |f: &Filing| (f.is_amendment(), f.day(), f.accepted);
    filings
        .par_sort_by(|a, b| a.issuer.cik.cmp(&b.issuer.cik).then_with(|| order(a).cmp(&order(b))));
}
