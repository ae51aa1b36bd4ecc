//! EDGAR's lists of filings: the submissions JSON and the indexes.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::acceptance::{self, Acceptance};
use super::current_report::{Entry, TimeSource, is_current_report};
use super::filing;
use super::sources::Found;
use crate::Error;
use crate::error::excerpt;
use crate::spelling::date;
use crate::spelling::text::among;

/// What a submissions JSON says of its company.
#[derive(Clone, Debug, Default)]
pub(super) struct Profile {
    pub cik: String,
    pub name: String,
    pub tickers: Vec<String>,
    pub exchange: String,
    pub sic: String,
    pub industry: String,
    /// Whether it has a ticker or a current report, unlike a person.
    pub is_company: bool,
    pub older_pages: Vec<OlderPage>,
}

/// A further page of a company's submissions, as its first page lists it or as it was read.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct OlderPage {
    #[serde(skip)]
    pub(super) cik: String,
    /// Its file's name.
    pub name: String,
    /// Its first day of filing, as written.
    pub filing_from: String,
    /// Its last.
    pub filing_to: String,
}

/// The Forms 3, 4, 5, 8-K and 6-K in a submissions JSON or an index.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// An index has a filing once for each of its parties.
    pub filings: Vec<ListedFiling>,
    /// The further pages that a company's first one names.
    pub older_pages: Vec<OlderPage>,
}

/// One row of a [`Listing`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedFiling {
    /// The accession number, as written.
    pub accession: String,
    /// The CIK under which it is listed, in ten digits.
    pub cik: String,
    /// The filing date.
    pub filed: Date,
    /// Whether it is a Form 3, 4 or 5, and not a current report.
    pub is_ownership: bool,
}

impl Listing {
    /// Reads the list in `bytes`, gzipped or not. An older page's `name` must hold its CIK, as on
    /// EDGAR.
    ///
    /// # Errors
    /// [`Error::Format`] or [`Error::Empty`] for anything else, and [`Error::Limit`].
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let found = super::sources::maybe_gzipped(name, bytes)?;
        let listed = |entry: Entry| {
            let Entry { accession, cik, filed, .. } = entry;
            ListedFiling {
                accession,
                cik,
                filed,
                is_ownership: filing::is_ownership_form(&entry.form),
            }
        };
        let older_pages =
            found.profiles.into_iter().flat_map(|profile| profile.older_pages).collect();
        Ok(Self { filings: found.entries.into_iter().map(listed).collect(), older_pages })
    }
}

impl OlderPage {
    /// Whether `read` is this page, by its name or, if that was changed, by its dates.
    pub(super) fn is(&self, read: &Self) -> bool {
        let overlaps = read.filing_from < self.filing_to && self.filing_from < read.filing_to;
        read.name.contains(self.name.trim_end_matches(".json")) || overlaps
    }
}

type Texts = Vec<Option<String>>;

/// The first page has a company and `filings.recent`; older pages are the bare arrays.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Page {
    cik: Option<Key>,
    name: Option<String>,
    tickers: Texts,
    exchanges: Texts,
    sic: Option<String>,
    sic_description: Option<String>,
    filings: Option<Box<Page>>,
    recent: Option<Box<Page>>,
    files: Vec<OlderPage>,
    accession_number: Option<Texts>,
    form: Texts,
    filing_date: Texts,
    report_date: Texts,
    acceptance_date_time: Texts,
    items: Texts,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Key {
    Text(String),
    Number(u64),
}

pub(super) fn json(text: &str, file: &str) -> Result<Found, String> {
    let page: Page = serde_json::from_str(text).map_err(|error| {
        format!(
            "the JSON is damaged, or is no list of submissions ({})",
            excerpt(&error.to_string())
        )
    })?;
    let arrays = page.filings.as_ref().and_then(|f| f.recent.as_deref()).unwrap_or(&page);
    let accessions =
        arrays.accession_number.as_ref().ok_or("the JSON is no list of submissions")?;
    let cik = match &page.cik {
        Some(Key::Text(text)) => filing::cik(text),
        Some(Key::Number(number)) => filing::cik(&number.to_string()),
        None => file.rsplit_once("CIK").and_then(|(_, rest)| filing::cik(rest.get(..10)?)),
    };
    let cik = cik.ok_or("the JSON names no company; keep EDGAR's file name, which has the CIK")?;
    let optional = [&arrays.report_date, &arrays.acceptance_date_time, &arrays.items];
    let columns =
        optional.into_iter().filter(|c| !c.is_empty()).chain([&arrays.form, &arrays.filing_date]);
    if { columns }.any(|column| column.len() != accessions.len()) {
        return Err(
            "the JSON's arrays differ in length, so its filings cannot be told apart".into()
        );
    }
    let zone = TimeZone::get("America/New_York").map_err(|error| error.to_string())?;
    let (mut places, mut rows) = (Vec::new(), Vec::new());
    for at in 0..accessions.len() {
        let (form, filed) = (cell(&arrays.form, at), cell(&arrays.filing_date, at));
        // Periodic reports keep EDGAR's hours too, and so help to tell the clock.
        match date::unambiguous(filed) {
            Some(filed) if is_read(form) || among(form, "10-K 10-Q") => {
                let written = cell(&arrays.acceptance_date_time, at);
                rows.push(acceptance::Row { form, filed, written });
                places.push(at);
            }
            None if is_read(form) => {
                let row = at + 1;
                return Err(format!("filing {row} of the JSON has no filing date as YYYY-MM-DD"));
            }
            _ => {}
        }
    }
    let mut found = Found::default();
    for ((row, at), accepted) in rows.iter().zip(places).zip(acceptance::settle(&rows, &zone)) {
        let items = cell(&arrays.items, at).split(',').map(str::trim).filter(|i| !i.is_empty());
        found.entries.extend(is_read(row.form).then(|| Entry {
            accession: cell(accessions, at).into(),
            cik: cik.clone(),
            name: String::new(),
            form: row.form.into(),
            filed: row.filed,
            reported: date::unambiguous(cell(&arrays.report_date, at)),
            accepted,
            items: items.map(String::from).collect(),
        }));
    }
    if page.filings.is_none() {
        let days = || arrays.filing_date.iter().flatten().cloned();
        let (filing_from, filing_to) =
            (days().min().unwrap_or_default(), days().max().unwrap_or_default());
        found.pages.push(OlderPage { cik: cik.clone(), name: file.into(), filing_from, filing_to });
    }
    let is_company = !page.tickers.is_empty() || rows.iter().any(|row| is_current_report(row.form));
    found.profiles.extend(page.cik.is_some().then_some(Profile {
        is_company,
        cik,
        name: page.name.unwrap_or_default(),
        exchange: cell(&page.exchanges, 0).into(),
        tickers: page.tickers.into_iter().flatten().collect(),
        sic: page.sic.unwrap_or_default(),
        industry: page.sic_description.unwrap_or_default(),
        older_pages: page.filings.map(|filings| filings.files).unwrap_or_default(),
    }));
    Ok(found)
}

fn is_read(form: &str) -> bool {
    is_current_report(form) || filing::is_ownership_form(form)
}

fn cell(column: &Texts, row: usize) -> &str {
    column.get(row).and_then(Option::as_deref).unwrap_or_default()
}

pub(super) fn is_index(text: &str) -> bool {
    text.starts_with("Description:") || text.starts_with("CIK|")
}

/// The Forms 3, 4, 5, 8-K and 6-K of a master, form or company index, and the lines that are no
/// entry.
pub(super) fn index(text: &str) -> Result<(Vec<Entry>, Vec<u64>), String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (heading, _) = text.split_once("\n---").ok_or("the index has no line of dashes")?;
    let form_first = heading.lines().any(|line| line.starts_with("Form Type"));
    let rows = (1..).zip(text.lines()).skip(heading.split('\n').count() + 1);
    let (mut entries, mut bad) = (Vec::new(), Vec::new());
    for (line, row) in rows.filter(|(_, row)| !row.trim().is_empty()) {
        match index_row(row.trim(), form_first) {
            Some(entry) if is_read(&entry.form) => entries.push(entry),
            Some(_) => {}
            None => bad.push(line),
        }
    }
    Ok((entries, bad))
}

fn index_row(row: &str, form_first: bool) -> Option<Entry> {
    let [cik, name, form, filed, path] = match row.split('|').collect::<Vec<_>>()[..] {
        [cik, name, form, filed, path] => [cik, name, form, filed, path],
        _ => {
            let (rest, path) = row.rsplit_once(' ')?;
            let (rest, filed) = rest.trim_end().rsplit_once(' ')?;
            let (rest, cik) = rest.trim_end().rsplit_once(' ')?;
            // Names and form types hold single spaces; a long one may leave no wider gap.
            let rest = rest.trim_end();
            let (form, name) = match form_first {
                true => rest.split_once("  ").or_else(|| rest.split_once(' '))?,
                false => {
                    rest.rsplit_once("  ").or_else(|| rest.rsplit_once(' ')).map(|(n, f)| (f, n))?
                }
            };
            [cik, name.trim(), form.trim(), filed, path]
        }
    };
    let filed: Date = date::unambiguous(filed)?;
    Some(Entry {
        accession: filing::accession_in(path)?,
        cik: filing::cik(cik)?,
        name: name.into(),
        form: form.into(),
        filed,
        reported: None,
        accepted: Acceptance { moment: None, day: filed, source: TimeSource::Index },
        items: Vec::new(),
    })
}
