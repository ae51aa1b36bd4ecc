//! Calibrated evidence that somebody knew the direction of news in advance.

mod book;
mod chance;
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

pub use book::{BetBook, CompanyBets};
pub use chance::{Chance, Odds};
pub use coverage::Coverage;
use investor::{AllNews, Trials, try_investor};

pub use review::ReviewItem;
pub use verdict::{Guard, InvestorEvidence, PairEvidence, Status, Verdict};

use crate::bets::Habits;
use crate::error::require;
use crate::{Bet, Error, Event, Study};

/// Investors tested between merges, so that their results are never held twice.
const BATCH: usize = 4096;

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
        let mut book = BetBook::new(study);
        let stage = ("finding bets", &watch as &dyn Watch);
        study.each_company(stage, |company| Ok(self.bets(&company)), |bets| book.add(bets))?;
        self.judge_with(book, &watch)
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

    /// The rest of [`Self::test_with`], on a book that you filled from [`Self::bets`].
    /// A test of n bets costs O(n^1.5) up to 400, then O(n).
    ///
    /// # Errors
    /// Those of [`Self::test_with`].
    pub fn judge_with(&self, book: BetBook, watch: impl Watch) -> Result<Evidence, Error> {
        self.validate()?;
        let BetBook { study, events, news, mut bets, habits, unused, .. } = book.closed();
        let mut rest = bets.as_mut_slice();
        let mut investors: Vec<(&[Habits], &mut [Bet])> = (habits
            .chunk_by(|a, b| a.investor == b.investor))
        .map(|own| {
            let count = rest.partition_point(|bet| bet.investor <= own[0].investor);
            (own, rest.split_off_mut(..count).unwrap_or_default())
        })
        .collect();
        let stage = Stage::new("testing investors", investors.len(), &watch);
        let windows = &study.params().windows;
        let (mut in_pairs, mut across) = (Vec::new(), Vec::new());
        for batch in investors.chunks_mut(BATCH) {
            let trials = batch.par_iter_mut().map(|(habits, bets)| {
                stage.advance(1).map(|()| self.strongest_trials(habits, bets, &news, windows.len()))
            });
            for trials in trials.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
                in_pairs.extend(trials.pairs);
                across.push(trials.investor);
            }
        }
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
