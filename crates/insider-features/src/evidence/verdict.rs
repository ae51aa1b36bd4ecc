//! What a test concluded, and why.

use serde::{Deserialize, Serialize};

use super::bets::Bet;
use super::calibration::Placebos;
use super::coverage::Coverage;
use super::events::EventTable;
use super::guards::GuardLabel;
use super::params::EvidenceParams;
use super::timing::TimedPosition;
use crate::study::{CompanyId, Event, InvestorId, Names};

/// Every bet in a market, and the verdict on every pair and investor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The names behind its ids. From a [`Study`](crate::study::Study) in memory, they are the market's.
    pub names: Names,
    /// The settings in force.
    pub params: EvidenceParams,
    /// The events of the traded companies.
    pub events: EventTable,
    /// By investor, window, company and date.
    pub bets: Vec<Bet>,
    /// The positions just before large unscheduled news, of those whose timing is notable. By
    /// investor, company and date.
    pub timed: Vec<TimedPosition>,
    /// By investor and company.
    pub pairs: Vec<PairEvidence>,
    /// Everyone who traded, in order.
    pub investors: Vec<InvestorEvidence>,
    /// How much could be tested.
    pub coverage: Coverage,
    pub(super) placebos: Placebos,
}

impl Evidence {
    /// The event that `bet` was placed before. O(log companies).
    pub fn event(&self, bet: &Bet) -> Option<&Event> {
        self.events.of(bet.company).get(bet.event as usize)
    }

    /// The test of one investor, if they traded. O(log investors).
    pub fn investor(&self, id: InvestorId) -> Option<&InvestorEvidence> {
        self.investors.get(self.investors.binary_search_by_key(&id, |one| one.investor).ok()?)
    }

    /// The test of one investor in one company. O(log pairs).
    pub fn pair(&self, investor: InvestorId, company: CompanyId) -> Option<&PairEvidence> {
        let at = self.pairs.binary_search_by_key(&(investor, company), |p| (p.investor, p.company));
        self.pairs.get(at.ok()?)
    }

    /// The positions in [`Self::bets`] of those that are not also bets under a shorter window. O(bets).
    pub fn distinct_bets(&self) -> Vec<usize> {
        Bet::distinct(&self.bets)
    }

    /// The investor's part of [`Self::timed`]. O(log positions).
    pub fn timed_of(&self, investor: InvestorId) -> &[TimedPosition] {
        let from = self.timed.partition_point(|position| position.investor < investor);
        &self.timed[from..self.timed.partition_point(|position| position.investor <= investor)]
    }

    /// The investor's bets under one window, by company and date. O(log bets).
    pub fn bets_of(&self, investor: InvestorId, window: u16) -> &[Bet] {
        let from = self.bets.partition_point(|bet| (bet.investor, bet.window) < (investor, window));
        let own = |bet: &Bet| (bet.investor, bet.window) == (investor, window);
        &self.bets[from..][..self.bets[from..].partition_point(own)]
    }
}

/// The outcome of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// Beyond chance, and beyond every innocent explanation that the guards can check. A lead, not proof.
    Flagged,
    /// Trades just before unscheduled news, beyond chance, where something public cannot be ruled
    /// out, or too seldom for a flag. It has its own false discovery rate and is no flag.
    WellTimed(Option<GuardLabel>),
    /// It would be significant, but for this guard.
    Withheld(GuardLabel),
    /// Tested, and not unusual enough to flag.
    NotFlagged,
    /// Untested, not cleared: even a perfect record of these bets could be chance.
    TooFewBets,
    /// Untested, not cleared: no usable bet.
    NoBets,
}

impl Status {
    /// A short name for tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flagged => "flagged",
            Self::WellTimed(_) => "well_timed",
            Self::Withheld(_) => "withheld",
            Self::NotFlagged => "not_flagged",
            Self::TooFewBets | Self::NoBets => "untested",
        }
    }

    /// The guard that withheld a flag.
    pub fn guard(self) -> Option<GuardLabel> {
        if let Self::Withheld(guard) | Self::WellTimed(Some(guard)) = self {
            Some(guard)
        } else {
            None
        }
    }

    /// Why the flag was withheld or there was no test, in plain words.
    pub fn reason(self) -> Option<&'static str> {
        match self {
            Self::Flagged | Self::NotFlagged => None,
            Self::Withheld(guard) | Self::WellTimed(Some(guard)) => Some(guard.reason()),
            Self::WellTimed(None) => {
                Some("traded just before unscheduled news, which is too little for a flag")
            }
            Self::TooFewBets => Some("too few bets for even a perfect record to be significant"),
            Self::NoBets => Some("no usable bet before news"),
        }
    }
}

/// The test of one pair or of one investor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The outcome.
    pub status: Status,
    /// The chance that this investor would have as much evidence without knowing the news.
    /// `None` if untested, or if a guard vetoes the test.
    pub p_value: Option<f64>,
    /// The false discovery rate at which this test would be a discovery.
    pub q_value: Option<f64>,
    /// How many times likelier the record is for a tippee than by chance, with the prior weight of
    /// so unusual a trader. Only the q-value says how far it stands out.
    pub evidence: f64,
    /// Whether the status rests on timing before unscheduled news. `bets` then counts such events
    /// before which they took a position.
    pub by_timing: bool,
    /// A bound on the p-value that a perfect record of these bets would have.
    pub best_possible_p: f64,
    /// The window that the figures here are from, in trading days.
    pub window: u16,
    /// Bets used in the test.
    pub bets: u32,
    /// Those that were on the side of the news.
    pub wins: u32,
    /// The money that they gained, where known.
    pub gain: Option<f64>,
    pub(crate) tested: bool,
}

impl Default for Verdict {
    /// Untested, for want of any bet.
    fn default() -> Self {
        Self::NONE
    }
}

impl Verdict {
    pub(super) const NONE: Self = Self {
        status: Status::NoBets,
        p_value: None,
        q_value: None,
        evidence: 1.0,
        by_timing: false,
        best_possible_p: 1.0,
        window: 0,
        bets: 0,
        wins: 0,
        gain: None,
        tested: false,
    };

    /// Whether its status is [`Status::WellTimed`].
    pub fn well_timed(&self) -> bool {
        matches!(self.status, Status::WellTimed(_))
    }

    /// Whether it is flagged or well timed.
    pub fn stands_out(&self) -> bool {
        self.flagged() || self.well_timed()
    }

    /// Whether it is flagged.
    pub fn flagged(&self) -> bool {
        self.status == Status::Flagged
    }

    /// Whether there was enough to judge. A guard may leave too few bets for a
    /// test, so a withheld flag need not have been tested.
    pub fn tested(&self) -> bool {
        self.tested
    }

    /// Orders flags first, then the well timed, then other tests, each by their evidence, and
    /// then the untested by their bets.
    pub fn rank(&self, other: &Self) -> std::cmp::Ordering {
        let key = |v: &Self| {
            let evidence = v.p_value.map_or(0, |_| v.evidence.to_bits());
            let untested = matches!(v.status, Status::TooFewBets | Status::NoBets);
            (!v.flagged(), !v.well_timed(), untested, std::cmp::Reverse((evidence, v.bets)))
        };
        key(self).cmp(&key(other))
    }
}

/// The evidence on one investor in one company.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PairEvidence {
    /// The investor.
    pub investor: InvestorId,
    /// The company.
    pub company: CompanyId,
    /// The test.
    pub verdict: Verdict,
}

/// The evidence on one investor across companies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InvestorEvidence {
    /// The investor.
    pub investor: InvestorId,
    /// The first account of their household, if they share one. Its accounts are tested together.
    pub household: Option<InvestorId>,
    /// Companies traded.
    pub companies: u32,
    /// Trades made.
    pub trades: u32,
    /// Money traded, where known.
    pub volume: f64,
    /// Companies in which their pair is tested.
    pub tested_pairs: u32,
    /// Companies in which their pair is flagged.
    pub flagged_pairs: u32,
    /// The company of a flagged pair, if most of the evidence is from there. `verdict` then counts
    /// the bets in it alone.
    pub flagged_in: Option<CompanyId>,
    /// The test.
    pub verdict: Verdict,
}
