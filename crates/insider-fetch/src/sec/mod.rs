//! Forms 3, 4, 5 and 8-K from EDGAR.

mod lists;
mod quarter;
mod tickers;

use std::collections::BTreeMap;
use std::path::PathBuf;

use insider_io::edgar::{Edgar, EdgarParams, ListedFiling};
use tipoff_core::Stage;

use quarter::Quarter;
pub(crate) use tickers::Tickers;

use crate::client::{Miss, Request, Service, Size};
use crate::session::{Lifetime, Session};
use crate::{Error, Failure};

/// A quarter's data set is about 10 MB, which takes about as long as this many single filings.
const FILINGS_WORTH_A_DATA_SET: usize = 100;

pub(crate) fn request(path: String, size: Size) -> Request {
    Request { service: Service::Sec, origin: "https://www.sec.gov", path, size }
}

/// A listed filing whose ids are fit for a URL and a path.
struct Wanted {
    cik: u64,
    accession: String,
    is_ownership: bool,
    quarter: Quarter,
}

impl Wanted {
    fn new(listed: &ListedFiling) -> Option<Self> {
        let is_in_place = |(at, b): (usize, u8)| {
            if at == 10 || at == 13 { b == b'-' } else { b.is_ascii_digit() }
        };
        let is_accession =
            listed.accession.len() == 20 && listed.accession.bytes().enumerate().all(is_in_place);
        is_accession.then_some(Self {
            cik: listed.cik.parse().ok()?,
            accession: listed.accession.clone(),
            is_ownership: listed.is_ownership,
            quarter: Quarter::of(listed.filed),
        })
    }

    fn name(&self) -> String {
        format!("sec/{}/{}.txt", self.quarter, self.accession)
    }

    fn request(&self, ending: &str, size: Size) -> Request {
        let Self { cik, accession, .. } = self;
        request(
            format!(
                "/Archives/edgar/data/{cik}/{}/{accession}.{ending}",
                accession.replace('-', "")
            ),
            size,
        )
    }

    fn accept(&self, body: &[u8]) -> Result<(), String> {
        let text = String::from_utf8_lossy(body);
        let head = &text[..text.floor_char_boundary(4096)];
        let is_own = head.contains(&self.accession) && head.contains("ACCESSION");
        let is_whole =
            !self.is_ownership || text.contains("</XML>") || text.contains("</DOCUMENT>");
        if is_own && is_whole { Ok(()) } else { Err("the reply is not the whole filing".into()) }
    }
}

impl Session<'_> {
    /// `None` if there is no company or no list of filings.
    pub(crate) fn filings(&mut self) -> Result<Option<(Edgar, Tickers)>, Error> {
        let (tickers, is_all) = (self.tickers()?, self.params.companies.is_empty());
        let ciks = self.resolve(&tickers);
        let lists = if is_all { self.indexes()? } else { self.submissions(&ciks)? };
        let (mut files, mut wanted) = (lists.files, BTreeMap::new());
        for listed in lists.filings.iter().filter(|listed| self.period.contains(listed.filed)) {
            match Wanted::new(listed) {
                Some(own) => drop(wanted.entry(own.accession.clone()).or_insert(own)),
                None => self.failures.push(Failure::new(
                    &listed.cik,
                    "",
                    "its list has a malformed accession number",
                )),
            }
        }
        let mut wanted: Vec<Wanted> = wanted.into_values().collect();

        let quarters = Quarter::all_in(self.period);
        let stage = self.stage("fetching data sets", quarters.len());
        for quarter in quarters {
            let is_own = |own: &Wanted| own.is_ownership && own.quarter == quarter;
            let lacking =
                wanted.iter().filter(|own| is_own(own) && !self.cache.has(&own.name())).count();
            let is_cheaper =
                lacking > FILINGS_WORTH_A_DATA_SET || lists.unlisted.contains(&quarter);
            if let Some(file) = self.data_set(quarter, is_cheaper, &stage)? {
                files.push(file);
                wanted.retain(|own| !is_own(own) || self.cache.has(&own.name()));
            }
            stage.advance(1)?;
        }
        let stage = self.stage("fetching filings", wanted.len());
        for own in &wanted {
            files.extend(self.filing(own, &stage)?);
            stage.advance(1)?;
        }
        if files.is_empty() {
            return Ok(None);
        }
        let params = EdgarParams::default()
            .issuers(ciks.iter().map(u64::to_string).collect())
            .from(Some(self.period.from))
            .to(Some(self.period.to));
        let edgar = params.read_with(&files, self.watch)?;
        let is_silent =
            |cik: &&u64| edgar.companies.iter().all(|company| company.cik.parse() != Ok(**cik));
        let silent = ciks.iter().filter(is_silent).map(|&cik| tickers.name(cik));
        let silent = silent.collect::<Vec<_>>().join(", ");
        self.notes.extend(
            (!silent.is_empty()).then(|| format!("no filing in the period is about {silent}")),
        );
        Ok(Some((edgar, tickers)))
    }

    /// The quarter's data set, if it is in the cache or `is_cheaper` and can be had.
    fn data_set(
        &mut self,
        quarter: Quarter,
        is_cheaper: bool,
        stage: &Stage,
    ) -> Result<Option<PathBuf>, Error> {
        let name = format!("sec/{quarter}_form345.zip");
        let is_zip = |body: &[u8]| {
            let zip = zip::ZipArchive::new(std::io::Cursor::new(body));
            zip.map(drop).map_err(|_| "the reply is no whole zip file".into())
        };
        // The SEC moved them, and neither place has them all.
        let mut places = ["structureddata", "datastandardsinnovation"];
        if quarter > (Quarter { year: 2026, number: 1 }) {
            places.reverse();
        }
        for place in places {
            if self.cache.has(&name) || !is_cheaper || quarter.year < 2006 || !quarter.is_closed() {
                break;
            }
            let path =
                format!("/files/{place}/data/insider-transactions-data-sets/{quarter}_form345.zip");
            // Where there is none, its filings are fetched singly, so a miss loses nothing.
            let _ = self.download(
                &request(path, Size::Archive),
                &name,
                Lifetime::Forever,
                stage,
                is_zip,
            )?;
        }
        Ok(self.cache.has(&name).then(|| self.cache.path(&name)))
    }

    /// A Form 3, 4 or 5, or the header of a current report.
    fn filing(&mut self, wanted: &Wanted, stage: &Stage) -> Result<Option<PathBuf>, Error> {
        let name = wanted.name();
        let places: &[_] = match wanted.is_ownership {
            true => &[("txt", Size::Filing)],
            false => &[("hdr.sgml", Size::Header), ("txt", Size::Header)],
        };
        for (at, &(ending, size)) in places.iter().enumerate() {
            let request = wanted.request(ending, size);
            match self
                .download(&request, &name, Lifetime::Forever, stage, |body| wanted.accept(body))?
            {
                Err(Miss::Absent) if at + 1 < places.len() => {}
                got => {
                    return Ok(self
                        .listed(&wanted.accession, &request, got)
                        .map(|()| self.cache.path(&name)));
                }
            }
        }
        Ok(None)
    }
}
