//! One run: the client, the cache, and what has failed so far.

use std::path::Path;

use tipoff_core::{Stage, Watch};

use crate::cache::Cache;
use crate::client::{Client, Miss, Request};
use crate::params::Period;
use crate::{Error, Failure, FetchParams, Fetched};

pub(crate) struct Session<'a> {
    pub params: &'a FetchParams,
    pub period: Period,
    pub watch: &'a dyn Watch,
    pub cache: Cache,
    pub client: Client<'a>,
    pub failures: Vec<Failure>,
    pub notes: Vec<String>,
}

/// Whether a copy in the cache is as good as a new one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lifetime {
    Forever,
    /// It is asked for again, and the copy serves only if that fails.
    Changes,
}

impl<'a> Session<'a> {
    pub fn new(params: &'a FetchParams, cache: &Path, watch: &'a dyn Watch) -> Result<Self, Error> {
        let (period, client, cache) = (params.period()?, Client::new(params)?, Cache(cache.into()));
        Ok(Self { params, period, watch, cache, client, failures: Vec::new(), notes: Vec::new() })
    }

    pub fn run(mut self) -> Result<Fetched, Error> {
        let mut fetched = Fetched::default();
        // A fault in the user's own table should not wait for the downloads.
        let codes =
            self.params.security_codes.as_deref().map(crate::labels::read_codes).transpose()?;
        if self.params.wants_market()
            && let Some((edgar, tickers)) = self.filings()?
        {
            fetched.prices = self.prices(&edgar, &tickers)?;
            fetched.factors = self.factors()?;
            fetched.edgar = Some(edgar);
        }
        if self.params.defendants {
            fetched.defendants = self.defendants(&mut fetched.unlabelled)?;
        }
        if self.params.penalties {
            fetched.penalties =
                self.penalties(&codes.unwrap_or_default(), &mut fetched.unlabelled)?;
        }
        let is_empty =
            fetched.edgar.is_none() && fetched.defendants.is_none() && fetched.penalties.is_none();
        if is_empty {
            let none = || Failure::new("the period", "", "no filing is listed in it");
            return Err(Error::Nothing(self.failures.into_iter().next().unwrap_or_else(none)));
        }
        Ok(Fetched {
            failures: self.failures,
            notes: self.notes,
            requests: self.client.requests,
            ..fetched
        })
    }

    pub fn stage(&self, name: &'static str, total: usize) -> Stage<'a> {
        Stage::new(name, total, self.watch)
    }

    /// What `accept` makes of the file `name` of the cache, or else of the reply that is then kept
    /// there.
    pub fn download<T>(
        &mut self,
        request: &Request,
        name: &str,
        lifetime: Lifetime,
        stage: &Stage,
        accept: impl Fn(&[u8]) -> Result<T, String>,
    ) -> Result<Result<T, Miss>, Error> {
        let cached =
            |cache: &Cache| Ok::<_, Error>(cache.read(name)?.and_then(|body| accept(&body).ok()));
        if lifetime == Lifetime::Forever
            && let Some(value) = cached(&self.cache)?
        {
            return Ok(Ok(value));
        }
        match self.client.get(request, stage, &accept)? {
            Ok((value, body)) => self.cache.write(name, &body).map(|()| Ok(value)),
            Err(miss) => {
                let Some(value) = cached(&self.cache)? else { return Ok(Err(miss)) };
                self.fail(name, request, &format!("an earlier copy is used, as {miss}"));
                Ok(Ok(value))
            }
        }
    }

    pub fn fail(&mut self, item: &str, request: &Request, reason: &dyn ToString) {
        self.failures.push(Failure::new(item, &request.url(), &reason.to_string()));
    }

    /// Lists a miss as the failure of `item`.
    pub fn listed<T>(
        &mut self,
        item: &str,
        request: &Request,
        result: Result<T, Miss>,
    ) -> Option<T> {
        result.inspect_err(|miss| self.fail(item, request, miss)).ok()
    }
}
