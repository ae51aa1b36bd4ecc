//! What all tables are read into, and the one loop over a file's rows.

use std::collections::BTreeSet;

use foldhash::HashSet;
use insider_features::MarketBuilder;
use insider_features::indicators::SourcesBuilder;
use jiff::tz::TimeZone;
use tipoff_core::Stage;

use super::ReadParams;
use super::decision_makers::DecisionMakers;
use super::ids::{Ids, Scheme};
use super::labels::Labels;
use super::money::Money;
use super::skipped::{Skip, SkipLog};
use super::study::collected::Study;
use crate::spelling::text::plain;
use crate::table::TableReader;
use crate::{Error, limits};

pub(super) struct Loader<'a> {
    pub params: &'a ReadParams,
    pub exchange: Option<TimeZone>,
    pub stage: &'a Stage<'a>,
    pub market: MarketBuilder,
    /// The dated numbers of a study; for a market, only the prices in a vendor's layout.
    pub sources: SourcesBuilder,
    pub study: Option<Study>,
    /// Whether to read the columns that only the check of rules needs.
    pub for_rules: bool,
    pub ids: Ids,
    /// Company, sector, industry and name, until the ids of the trades are known.
    pub classes: Vec<[String; 4]>,
    pub labels: Labels,
    pub decision_makers: DecisionMakers,
    pub money: Money,
    pub skipped: SkipLog,
    /// The companies in the rows of trades that were skipped.
    pub skipped_companies: HashSet<String>,
    /// The positions of the column choices that some file has used.
    pub applied: BTreeSet<usize>,
    /// Likewise of the spellings.
    pub respelled: BTreeSet<usize>,
    /// The rows of the current table so far.
    pub rows_read: usize,
    /// The most that it may have.
    pub most_rows: u64,
}

impl<'a> Loader<'a> {
    pub fn new(
        params: &'a ReadParams,
        stage: &'a Stage<'a>,
        study: Option<Study>,
    ) -> Result<Self, Error> {
        let zone = |name| {
            TimeZone::get(name).map_err(|_| {
                Error::param("ReadParams::time_zone", "a zone such as America/New_York", name)
            })
        };
        let mut sources = SourcesBuilder::default();
        sources.publication_lag = params.publication_lag.unwrap_or(sources.publication_lag);
        Ok(Self {
            params,
            exchange: params.time_zone.as_deref().map(zone).transpose()?,
            stage,
            market: MarketBuilder::default().budget(params.budget()),
            sources,
            study,
            for_rules: false,
            ids: Ids::default(),
            classes: Vec::new(),
            labels: Labels::default(),
            decision_makers: DecisionMakers::default(),
            money: Money::new(&params.rates)?,
            skipped: SkipLog::default(),
            skipped_companies: HashSet::default(),
            applied: BTreeSet::new(),
            respelled: BTreeSet::new(),
            rows_read: 0,
            most_rows: limits::ROWS_IN_MEMORY,
        })
    }

    /// Counts the file's rows, and hands those that are data to `read`. A row counts as used
    /// unless `read` [skips](Self::skip) it.
    pub fn each_row(
        &mut self,
        table: &mut TableReader,
        mut read: impl FnMut(&mut Self, &TableReader) -> Result<(), Error>,
    ) -> Result<(), Error> {
        while table.advance()? {
            self.rows_read += 1;
            limits::require(
                table.path(),
                self.rows_read as u64,
                self.most_rows,
                "rows in one table",
            )?;
            match table.row().kind().fault() {
                Some(fault) => self.skip(table, &Skip::row(fault))?,
                None => read(self, table)?,
            }
        }
        Ok(())
    }

    /// Lists the current row as skipped. It never fails, so that a reader can return with it.
    pub fn skip(&mut self, table: &TableReader, skip: &Skip) -> Result<(), Error> {
        self.skipped.add(table.row().line(), skip);
        Ok(())
    }

    /// The rows' id for a company. In a study, `acme` and `ACME.` stand for their `ACME`.
    pub fn company_called(&self, scheme: Scheme, written: &str) -> String {
        let id = self.ids.resolve(scheme, written);
        let retyped = || plain(&id).trim_end_matches('.').to_uppercase();
        let retyped = (self.study.is_some() && self.ids.is_look_alike(&id)).then(retyped);
        retyped.filter(|retyped| self.ids.is_wanted(retyped)).unwrap_or_else(|| id.into())
    }
}
