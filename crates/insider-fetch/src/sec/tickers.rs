//! Which company has which ticker today.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::request;
use crate::client::Size;
use crate::session::{Lifetime, Session};
use crate::{Error, Failure};

/// Each ticker's CIK. A ticker here is fit for a URL and a path.
#[derive(Default)]
pub(crate) struct Tickers(BTreeMap<String, u64>);

/// In capitals, and with the SEC's dash before a class of shares.
fn standard(ticker: &str) -> String {
    ticker.trim().to_uppercase().replace(['.', '/'], "-")
}

impl Tickers {
    fn parse(body: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Row {
            cik_str: u64,
            ticker: String,
        }
        let rows: BTreeMap<String, Row> =
            serde_json::from_slice(body).map_err(|_| "the reply is no list of tickers")?;
        let is_fit = |ticker: &str| {
            (1..=12).contains(&ticker.len())
                && ticker.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
        };
        let rows = rows.into_values().filter(|row| is_fit(&row.ticker.replace('.', "-")));
        Ok(Self(rows.map(|row| (standard(&row.ticker), row.cik_str)).collect()))
    }

    /// The company's ticker: `preferred` if that is one of its own, else its shortest.
    pub fn of(&self, cik: &str, preferred: &str) -> Option<&str> {
        let (cik, preferred) = (cik.parse::<u64>().ok()?, standard(preferred));
        let own = self.0.iter().filter(|row| *row.1 == cik).map(|row| row.0.as_str());
        own.min_by_key(|&ticker| (ticker != preferred, ticker.len()))
    }

    pub fn name(&self, cik: u64) -> String {
        self.of(&cik.to_string(), "").map_or_else(|| format!("CIK {cik}"), String::from)
    }
}

fn as_cik(company: &str) -> Option<u64> {
    company
        .trim()
        .to_uppercase()
        .trim_start_matches("CIK")
        .parse()
        .ok()
        .filter(|&cik| cik < 10_000_000_000)
}

impl Session<'_> {
    pub(super) fn tickers(&mut self) -> Result<Tickers, Error> {
        let (request, stage) = (
            request("/files/company_tickers.json".into(), Size::Page),
            self.stage("fetching tickers", 1),
        );
        let tickers = self.download(
            &request,
            "sec/company_tickers.json",
            Lifetime::Changes,
            &stage,
            Tickers::parse,
        )?;
        Ok(self.listed("the SEC's list of tickers", &request, tickers).unwrap_or_default())
    }

    /// The CIKs of the companies that were asked for.
    pub(super) fn resolve(&mut self, tickers: &Tickers) -> BTreeSet<u64> {
        let mut ciks = BTreeSet::new();
        for company in &self.params.companies {
            let cik = as_cik(company).or_else(|| tickers.0.get(&standard(company)).copied());
            let reason = "the SEC lists no such ticker today; give the CIK of a company that has lost its ticker";
            self.failures.extend(cik.is_none().then(|| Failure::new(company, "", reason)));
            ciks.extend(cik);
        }
        ciks
    }
}
