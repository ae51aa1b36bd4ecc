//! What a run got, and its tables.

use insider_io::OutputFolder;
use insider_io::edgar::Edgar;
use tipoff_core::Table;

use crate::factors::Factors;
use crate::labels::{Defendant, Penalty, Standing, Unlabelled};
use crate::prices::Series;
use crate::{Error, FetchParams};

/// The file that lists the [failures](Fetched::failures).
pub const FAILED: &str = "failed.csv";
const PRICES: &str = "prices.csv";
const FACTORS: &str = "factors.csv";
const DEFENDANTS: &str = "defendants.csv";
const DISMISSALS: &str = "dismissals.csv";
const PENALTIES: &str = "penalties.csv";
const UNLABELLED: &str = "unlabelled.csv";

/// A part that could not be had.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The company, filing or list.
    pub item: String,
    /// Where it was looked for; empty if it was not.
    pub url: String,
    /// Why, in plain words.
    pub reason: String,
}

impl Failure {
    pub(crate) fn new(item: &str, url: &str, reason: &str) -> Self {
        Self { item: item.into(), url: url.into(), reason: reason.into() }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.item, self.reason)
    }
}

/// What a run got. A part that was not asked for, or could not be had at all, is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Fetched {
    /// The filings and the news.
    pub edgar: Option<Edgar>,
    /// Those named in insider-trading releases, as defendants or as dismissed.
    pub defendants: Option<Vec<Defendant>>,
    /// The events of the CSRC's penalties, each once.
    pub penalties: Option<Vec<Penalty>>,
    /// The names and notices that gave no label, and why.
    pub unlabelled: Vec<Unlabelled>,
    /// The parts that could not be had. Running again asks for them again.
    pub failures: Vec<Failure>,
    /// Plain sentences that a user should see.
    pub notes: Vec<String>,
    /// The requests that were sent.
    pub requests: usize,
    pub(crate) prices: Vec<Series>,
    pub(crate) factors: Vec<Factors>,
}

impl FetchParams {
    /// [Claims](OutputFolder::claim) in `out` the files that this run will write, so that a clash
    /// shows before anything is downloaded. Prices and factors of your own stay, and are used.
    ///
    /// # Errors
    /// As for [`OutputFolder::claim`], which refuses your own prices only if there is a key.
    pub fn claim(&self, out: &mut OutputFolder) -> Result<(), Error> {
        out.claim("fetch", &[FAILED])?;
        // The trades come first, as prices alone would be taken for an addition to somebody's
        // market.
        if self.wants_market() {
            Edgar::claim(out, false)?;
        }
        let wanted = [
            (self.wants_market() && self.tiingo_key.is_some(), PRICES),
            (self.defendants, DEFENDANTS),
            (self.defendants, DISMISSALS),
            (self.penalties, PENALTIES),
            (self.defendants || self.penalties, UNLABELLED),
        ];
        out.claim(
            "fetch",
            &wanted.iter().filter(|file| file.0).map(|file| file.1).collect::<Vec<_>>(),
        )?;
        Ok(())
    }
}

impl Fetched {
    /// The number of companies with prices.
    pub fn priced(&self) -> usize {
        self.prices.len()
    }

    /// The table of [`FAILED`].
    pub fn failures_table(&self) -> Table<'_> {
        Table::over(&self.failures)
            .column("item", |failure| &*failure.item)
            .column("url", |failure| &*failure.url)
            .column("reason", |failure| &*failure.reason)
            .finish()
    }

    /// Stages the tables in `out`; the caller publishes them. The prices are read from the cache.
    ///
    /// # Errors
    /// [`Error::Io`] if writing fails, or `out` refuses a file.
    pub fn write(&self, out: &mut OutputFolder) -> Result<(), Error> {
        out.claim("fetch", &[FAILED])?;
        out.write_table(FAILED, &self.failures_table())?;
        self.edgar.iter().try_for_each(|edgar| edgar.write(out))?;
        if !self.prices.is_empty() {
            out.write_pieces(PRICES, |add| {
                self.prices.iter().try_for_each(|series| series.write(add))
            })?;
        }
        if !self.factors.is_empty() && out.claim("fetch", &[FACTORS]).is_ok() {
            out.write_table(FACTORS, &Factors::table(&self.factors))?;
        }
        if let Some(named) = &self.defendants {
            for (name, standing) in
                [(DEFENDANTS, Standing::Defendant), (DISMISSALS, Standing::Dismissed)]
            {
                let rows: Vec<_> =
                    named.iter().filter(|row| row.standing == standing).cloned().collect();
                out.write_table(name, &Defendant::table(&rows))?;
            }
        }
        if let Some(penalties) = &self.penalties {
            out.write_table(PENALTIES, &Penalty::table(penalties))?;
        }
        if self.defendants.is_some() || self.penalties.is_some() {
            out.write_table(UNLABELLED, &Unlabelled::table(&self.unlabelled))?;
        }
        Ok(())
    }
}
