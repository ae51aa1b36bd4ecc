use std::path::{Path, PathBuf};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use tipoff_core::{Watch, setters, unwatched};

use crate::error::require;
use crate::session::Session;
use crate::{Error, Fetched};

/// A secret that is never shown or saved.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct ApiKey(pub(crate) String);

impl ApiKey {
    /// The key, without any space or line break around it.
    pub fn new(key: &str) -> Self {
        Self(key.trim().into())
    }
}

impl std::fmt::Debug for ApiKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("ApiKey(..)")
    }
}

/// What to download. `from` and `contact` have no default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FetchParams {
    /// Tickers or CIKs. With none, and no labels asked for, every company.
    pub companies: Vec<String>,
    /// The first day of filing.
    pub from: Option<Date>,
    /// The last; today if `None`.
    pub to: Option<Date>,
    /// Your organisation and e-mail address, which the SEC requires with every request.
    pub contact: String,
    /// Your key to Tiingo. Without it there are no prices.
    #[serde(skip_serializing)]
    pub tiingo_key: Option<ApiKey>,
    /// Also list the defendants in the SEC's insider-trading releases.
    pub defendants: bool,
    /// Also list the events in the CSRC's penalties for insider trading.
    pub penalties: bool,
    /// A table of security codes and short names, for the penalties that give only the name.
    pub security_codes: Option<PathBuf>,
    /// A mirror, such as `http://127.0.0.1:8000`, in place of every host.
    pub base_url: Option<String>,
    /// Requests a second to the SEC, at most its limit of 10. Other services get a quarter of that.
    pub rate: f64,
    /// Seconds that a reply may take, from 1 to 3,600. An index or a data set gets 20 times as
    /// long.
    pub timeout: u16,
}

impl Default for FetchParams {
    fn default() -> Self {
        Self {
            companies: Vec::new(),
            from: None,
            to: None,
            contact: String::new(),
            tiingo_key: None,
            defendants: false,
            penalties: false,
            security_codes: None,
            base_url: None,
            rate: 8.0,
            timeout: 30,
        }
    }
}

setters!(FetchParams {
    companies: Vec<String>,
    from: Option<Date>,
    to: Option<Date>,
    contact: String,
    tiingo_key: Option<ApiKey>,
    defendants: bool,
    penalties: bool,
    security_codes: Option<PathBuf>,
    base_url: Option<String>,
    rate: f64,
    timeout: u16,
});

/// Days of filing, both included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Period {
    pub from: Date,
    pub to: Date,
}

impl Period {
    pub fn contains(self, day: Date) -> bool {
        (self.from..=self.to).contains(&day)
    }
}

pub(crate) fn today() -> Date {
    jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date()
}

impl FetchParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a setting that is missing or out of range.
    pub fn validate(&self) -> Result<(), Error> {
        self.period()?;
        let is_plain = |text: &str| text.bytes().all(|b| b == b' ' || b.is_ascii_graphic());
        let has_address = self.contact.split(' ').any(|word| {
            word.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
        });
        let need =
            "a name and an e-mail address in ASCII, such as \"Example Research jo@example.org\"";
        require(
            has_address && is_plain(&self.contact),
            "FetchParams::contact",
            need,
            &self.contact,
        )?;
        let key = self.tiingo_key.as_ref();
        let is_key = key.is_none_or(|key| !key.0.is_empty() && is_plain(&key.0));
        require(
            is_key,
            "FetchParams::tiingo_key",
            "one line of ASCII",
            format_args!("something else"),
        )?;
        require(
            (0.01..=10.0).contains(&self.rate),
            "FetchParams::rate",
            "from 0.01 to 10",
            self.rate,
        )?;
        require(
            (1..=3600).contains(&self.timeout),
            "FetchParams::timeout",
            "from 1 to 3,600",
            self.timeout,
        )?;
        crate::client::Mirror::of(self).map(drop)
    }

    pub(crate) fn period(&self) -> Result<Period, Error> {
        let to = self.to.unwrap_or(Date::MAX).min(today());
        match self.from {
            Some(from) if from.year() >= 1993 && from <= to => Ok(Period { from, to }),
            from => {
                let need = "a day since 1993, and neither after `FetchParams::to` nor after today";
                let got = from.map_or("none".into(), |day| day.to_string());
                Err(Error::param("FetchParams::from", need, format_args!("{got}")))
            }
        }
    }

    /// Whether filings and prices are wanted, and not only labels.
    pub(crate) fn wants_market(&self) -> bool {
        !self.companies.is_empty() || !(self.defendants || self.penalties)
    }

    /// Downloads into the folder `cache` what it lacks, and reads it all. A filing costs one
    /// request, and so an eighth of a second.
    ///
    /// # Errors
    /// [`Error::Param`], [`Error::Undeclared`], [`Error::Blocked`], [`Error::Unreachable`],
    /// [`Error::Nothing`] and [`Error::Cache`]. Running it again resumes.
    pub fn run(&self, cache: impl AsRef<Path>) -> Result<Fetched, Error> {
        self.run_with(cache, unwatched)
    }

    /// [`run`](Self::run), telling `watch` of each download, and ten times a second while it waits.
    ///
    /// # Errors
    /// The same, and [`Error::Cancelled`].
    pub fn run_with(&self, cache: impl AsRef<Path>, watch: impl Watch) -> Result<Fetched, Error> {
        self.validate()?;
        Session::new(self, cache.as_ref(), &watch)?.run()
    }
}
