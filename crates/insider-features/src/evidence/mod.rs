//! Calibrated evidence that somebody knew the direction of news in advance.

mod coverage;
mod family;
mod investor;
mod news;
mod review;
mod tail;
mod trial;
mod verdict;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, unwatched};

pub use coverage::Coverage;
use investor::{AllNews, Trials, try_investor};
use news::CompanyNews;
pub use review::ReviewItem;
pub use verdict::{Guard, InvestorEvidence, PairEvidence, Status, Verdict};

use crate::bets::{Habits, Ledger};
use crate::error::require;
use crate::{Bet, CompanyId, CompanyStudy, Error, Event, Study, UnusedTrades};

/// When a record of bets is flagged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EvidenceParams {
    /// The false discovery rate, for pairs and for investors.
    pub max_q: f64,
    /// The largest p-value that may be flagged. Without it, a file with two
    /// testable pairs would flag one at p = 0.025.
    pub max_p: f64,
    /// Whether every [`Guard`] is applied. Turn it off only to measure what the
    /// guards do: the test then flags innocent people.
    pub guards: bool,
}

impl Default for EvidenceParams {
    /// A false discovery rate of 0.05, a p-value of at most 0.001, and all guards.
    fn default() -> Self {
        Self { max_q: 0.05, max_p: 0.001, guards: true }
    }
}

tipoff_core::setters!(EvidenceParams { max_q: f64, max_p: f64, guards: bool });

/// Every bet in a market, and the verdict on every pair and investor.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// The events of the traded companies, by company and date.
    pub events: Vec<Event>,
    /// By investor, window, company and date.
    pub bets: Vec<Bet>,
    /// By investor and company.
    pub pairs: Vec<PairEvidence>,
    /// Everyone who traded, in order.
    pub investors: Vec<InvestorEvidence>,
    /// How much could be tested.
    pub coverage: Coverage,
}

/// One company's bets and news, compact and ready for [`EvidenceParams::merge_with`].
#[derive(Clone, Debug)]
pub struct CompanyBets {
    company: CompanyId,
    events: Vec<Event>,
    news: CompanyNews,
    bets: Vec<Bet>,
    habits: Vec<Habits>,
    unused: UnusedTrades,
}

impl EvidenceParams {
    /// Tests every pair and every investor. Nothing in it is random.
    ///
    /// # Errors
    /// [`Error::Param`] unless `max_q` and `max_p` lie strictly between 0 and 1.
    pub fn test(&self, study: &Study) -> Result<Evidence, Error> {
        self.test_with(study, unwatched)
    }

    /// [`Self::test`] with progress.
    ///
    /// # Errors
    /// Those of [`Self::test`], and [`Error::Cancelled`].
    pub fn test_with(&self, study: &Study, watch: impl Watch) -> Result<Evidence, Error> {
        self.validate()?;
        let companies = study.traded_companies();
        let stage = Stage::new("finding bets", companies.len(), &watch);
        let parts = companies.par_iter().filter_map(|&id| study.company(id));
        let parts = parts.map(|company| stage.advance(1).map(|()| self.bets(&company)));
        self.merge_with(study, parts.collect::<Result<_, _>>()?, &watch)
    }

    /// Checks the settings.
    ///
    /// # Errors
    /// Those of [`Self::test`].
    pub fn validate(&self) -> Result<(), Error> {
        [("max_q", self.max_q), ("max_p", self.max_p)]
            .into_iter()
            .try_for_each(|(name, p)| require(p > 0.0 && p < 1.0, name, "between 0 and 1", p))
    }

    /// The part of [`Self::test`] that needs only one company. O(windows x (trades + days)).
    pub fn bets(&self, company: &CompanyStudy) -> CompanyBets {
        let mut part = CompanyBets {
            company: company.id(),
            events: company.events().to_vec(),
            news: CompanyNews::new(company),
            bets: Vec::new(),
            habits: Vec::new(),
            unused: UnusedTrades::default(),
        };
        for &window in &company.study.params().windows {
            let ledger = Ledger::new(company, window, self.guards);
            part.bets.extend(ledger.bets);
            part.habits.extend(ledger.habits);
            part.unused = ledger.unused;
        }
        part
    }

    /// The rest of [`Self::test_with`], on the [`Self::bets`] of any companies of
    /// `study`, in any order. A test of n bets costs O(n^1.5) up to 400, then O(n).
    ///
    /// # Errors
    /// Those of [`Self::test_with`], and [`Error::Param`] for parts that repeat a
    /// company or come from another study.
    pub fn merge_with(
        &self,
        study: &Study,
        parts: Vec<CompanyBets>,
        watch: impl Watch,
    ) -> Result<Evidence, Error> {
        self.validate()?;
        let Merged { events, news, mut bets, habits, unused } = Merged::new(study, parts)?;
        let mut rest = bets.as_mut_slice();
        let investors: Vec<(&[Habits], &mut [Bet])> = (habits
            .chunk_by(|a, b| a.investor == b.investor))
        .map(|own| {
            let count = rest.partition_point(|bet| bet.investor <= own[0].investor);
            (own, rest.split_off_mut(..count).unwrap_or_default())
        })
        .collect();
        let stage = Stage::new("testing investors", investors.len(), &watch);
        let windows = &study.params().windows;
        let trials = investors.into_par_iter().map(|(habits, bets)| {
            stage.advance(1)?;
            Ok(self.strongest_trials(habits, bets, &news, windows.len()))
        });
        let trials: Vec<Trials> =
            trials.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect();

        let mut across: Vec<_> = trials.iter().map(|trials| trials.investor).collect();
        let in_pairs: Vec<_> = trials.into_iter().flat_map(|trials| trials.pairs).collect();
        let traded: Vec<&Habits> = habits.iter().filter(|h| h.window == windows[0]).collect();
        let pairs: Vec<PairEvidence> = (traded.iter().zip(family::judge(&in_pairs, 1.0, self)))
            .map(|(h, verdict)| PairEvidence { investor: h.investor, company: h.company, verdict })
            .collect();
        let own = traded.chunk_by(|a, b| a.investor == b.investor);
        let own = own.zip(pairs.chunk_by(|a, b| a.investor == b.investor));
        // Those already flagged leave the family, or they would lower the bar for the rest.
        for ((_, pairs), trial) in own.clone().zip(&mut across) {
            if pairs.iter().any(|pair| pair.verdict.flagged()) {
                *trial = trial.withdrawn();
            }
        }
        let investors: Vec<InvestorEvidence> = (own.zip(family::judge(&across, 2.0, self)))
            .map(|((traded, pairs), across)| investor_evidence(traded, pairs, across))
            .collect();
        let mut coverage = Coverage::new(&events, &bets, &pairs, &investors, self, unused);
        coverage.companies_dated_late = news.companies.iter().filter(|c| c.dated_late).count();
        Ok(Evidence { events, bets, pairs, investors, coverage })
    }

    /// One investor's trials, each under the window that it is strongest in.
    fn strongest_trials(
        &self,
        habits: &[Habits],
        mut bets: &mut [Bet],
        news: &AllNews,
        windows: usize,
    ) -> Option<Trials> {
        let by_window = habits.chunk_by(|a, b| a.window == b.window).map(|habits| {
            let count = bets.partition_point(|bet| bet.window <= habits[0].window);
            let bets = bets.split_off_mut(..count).unwrap_or_default();
            try_investor(habits, bets, news, windows as f64, self)
        });
        by_window.reduce(|a, b| Trials {
            pairs: a.pairs.into_iter().zip(b.pairs).map(|(a, b)| family::stronger(a, b)).collect(),
            investor: family::stronger(a.investor, b.investor),
        })
    }
}

fn investor_evidence(
    traded: &[&Habits],
    pairs: &[PairEvidence],
    across: Verdict,
) -> InvestorEvidence {
    let flagged = pairs.iter().filter(|pair| pair.verdict.flagged());
    let strongest = flagged.clone().min_by(|a, b| a.verdict.rank(&b.verdict));

    InvestorEvidence {
        investor: traded[0].investor,
        companies: traded.len() as u32,
        trades: traded.iter().map(|pair| pair.trades).sum(),
        volume: traded.iter().map(|pair| pair.volume).sum(),
        flagged_pairs: flagged.count() as u32,
        flagged_in: strongest.map(|pair| pair.company),
        verdict: strongest.map_or(across, |pair| pair.verdict),
    }
}

/// All companies' parts, with bets and habits sorted by investor, window and company.
struct Merged {
    events: Vec<Event>,
    news: AllNews,
    bets: Vec<Bet>,
    habits: Vec<Habits>,
    unused: UnusedTrades,
}

impl Merged {
    fn new(study: &Study, mut parts: Vec<CompanyBets>) -> Result<Self, Error> {
        parts.sort_by_key(|part| part.company);
        let companies = study.market().companies().len();
        let fits = |part: &CompanyBets| {
            let windows = part.habits.chunk_by(|a, b| a.window == b.window).map(|h| h[0].window);
            part.company.index() < companies
                && part.news.news.iter().all(|news| news.market_day <= study.trading_days().len())
                && (part.habits.is_empty() || windows.eq(study.params().windows.iter().copied()))
        };
        let sound = parts.iter().all(fits) && parts.is_sorted_by(|a, b| a.company < b.company);
        require(sound, "parts", "the bets of distinct companies of this study", "others")?;

        let mut merged = Self {
            events: Vec::new(),
            news: AllNews {
                companies: vec![CompanyNews::default(); companies],
                first_event: vec![0; companies],
            },
            bets: Vec::with_capacity(parts.iter().map(|part| part.bets.len()).sum()),
            habits: Vec::with_capacity(parts.iter().map(|part| part.habits.len()).sum()),
            unused: UnusedTrades::default(),
        };
        for part in parts {
            let first = merged.events.len() as u32;
            merged.news.first_event[part.company.index()] = first;
            merged.news.companies[part.company.index()] = part.news;
            merged.events.extend(part.events);
            merged.bets.extend(part.bets.into_iter().map(|b| Bet { event: first + b.event, ..b }));
            merged.habits.extend(part.habits);
            merged.unused += part.unused;
        }
        news::mark_market_lean(&mut merged.news.companies, study.trading_days());
        news::mark_late_dates(&mut merged.news.companies);
        merged.bets.par_sort_unstable_by_key(|bet| (bet.investor, bet.window, bet.event));
        merged.habits.par_sort_unstable_by_key(|pair| (pair.investor, pair.window, pair.company));
        Ok(merged)
    }
}
