//! Daily prices from Tiingo.

use std::io;
use std::path::PathBuf;

use insider_io::TablePieces;
use insider_io::edgar::Edgar;
use jiff::ToSpan;
use jiff::civil::Date;
use serde::Deserialize;
use tipoff_core::Table;

use crate::client::{Request, Service, Size};
use crate::params::{Period, today};
use crate::sec::Tickers;
use crate::session::{Lifetime, Session};
use crate::{Error, Failure};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    date: String,
    close: Option<f64>,
    high: Option<f64>,
    low: Option<f64>,
    volume: Option<f64>,
    adj_close: Option<f64>,
    split_factor: Option<f64>,
}

fn parse(body: &[u8]) -> Result<Vec<(Date, Row)>, String> {
    let dated = |row: csv::Result<Row>| {
        let row = row.ok()?;
        Some((row.date.get(..10)?.parse().ok()?, row))
    };
    let rows: Option<Vec<_>> = csv::Reader::from_reader(body).deserialize().map(dated).collect();
    match rows {
        Some(rows) if rows.iter().any(|row| row.1.close.is_some()) => Ok(rows),
        Some(_) if body.starts_with(b"date") || body.trim_ascii().len() <= 2 => {
            Err("Tiingo has no price in the period".into())
        }
        _ => Err("the reply is no table of prices".into()),
    }
}

/// One company's prices, in the cache.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Series {
    company: String,
    file: PathBuf,
}

impl Series {
    pub fn write(&self, add: TablePieces) -> io::Result<()> {
        let rows = parse(&std::fs::read(&self.file)?).map_err(io::Error::other)?;
        let table = Table::over(&rows)
            .column("company", |_| &*self.company)
            .column("date", |row| row.0)
            .column("close", |row| row.1.close)
            .column("adj_close", |row| row.1.adj_close)
            .column("high", |row| row.1.high)
            .column("low", |row| row.1.low)
            .column("volume", |row| row.1.volume)
            .column("split", |row| row.1.split_factor);
        add(&table.finish())
    }
}

impl Session<'_> {
    /// A stock's usual moves are measured over the year before, and a trade's return after it.
    pub(crate) fn price_days(&self) -> Period {
        let Period { from, to } = self.period;
        Period {
            from: from.saturating_sub(1.year()),
            to: to.saturating_add(1.month()).min(today()),
        }
    }

    pub(crate) fn prices(
        &mut self,
        edgar: &Edgar,
        tickers: &Tickers,
    ) -> Result<Vec<Series>, Error> {
        let (Period { from, to }, mut found) = (self.price_days(), Vec::new());
        let (stage, has_key) = (
            self.stage("fetching prices", edgar.companies.len()),
            self.params.tiingo_key.is_some(),
        );
        for company in &edgar.companies {
            let id = edgar.company_id(&company.cik);
            stage.advance(1)?;
            // An old ticker may have gone to another company, whose prices would come in its place.
            let Some(ticker) = tickers.of(&company.cik, id) else {
                let reason =
                    "no prices, as the SEC lists no ticker for it today; add them from elsewhere";
                self.failures.extend(has_key.then(|| Failure::new(id, "", reason)));
                continue;
            };
            // Adjusted closes change with each dividend, so a longer period cannot be added to a
            // copy.
            let name = format!("tiingo/{ticker}_{from}_{to}.csv");
            if !has_key && !self.cache.has(&name) {
                continue;
            }
            let request = Request {
                service: Service::Tiingo,
                origin: "https://api.tiingo.com",
                path: format!(
                    "/tiingo/daily/{ticker}/prices?startDate={from}&endDate={to}&format=csv"
                ),
                size: Size::Page,
            };
            let rows = self.download(&request, &name, Lifetime::Forever, &stage, parse)?;
            if self.listed(&format!("the prices of {id}"), &request, rows).is_some() {
                found.push(Series { company: id.into(), file: self.cache.path(&name) });
            }
        }
        if !has_key && found.len() < edgar.companies.len() {
            self.notes.push(
                "no prices were fetched, as there is no key: get a free one at tiingo.com and run this again with \
                 `FetchParams::tiingo_key`, or put your own prices.csv (company, date, close) in the folder"
                    .into(),
            );
        }
        Ok(found)
    }
}
