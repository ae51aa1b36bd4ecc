//! Who traded ahead of one event. It ranks for review and flags nobody.

mod placebo;
mod row;
mod run_up;
mod traders;
mod weights;

use std::collections::BTreeSet;

use jiff::civil::Date;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch, unwatched};

use placebo::Placebos;
pub use placebo::{Chance, Measure};
pub use row::{EventTrader, History, PositionState};
use run_up::Volume;
pub use run_up::{EventDay, RunUp};
use traders::{Accounts, Ranking};
pub use weights::LookbackPriors;
use weights::{Listings, Positions, WeighedPosition};

use super::guards::{Guard, GuardLabel};
use super::params::EvidenceParams;
use crate::error::{Error, require};
use crate::study::calendar::slot;
use crate::study::{
    CompanyId, CompanyStudy, Event, EventSource, InsiderNetwork, InvestorId, Named, Names, Side,
    Study,
};

/// How far back to look, how to weigh, and how much to keep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LookbackParams {
    /// Trading days before the release, 1 to 250. Other events do not shorten them. They are
    /// doubled for somebody on an insider list that gives their start.
    pub days: u16,
    /// Trading days of records that must precede a trade for it to count as a first.
    pub least_history: u16,
    /// When ranking many events, how many of the highest keep their traders and days.
    pub detailed: usize,
    /// The screen's settings, of which the odds, the timing and the guards are used.
    pub evidence: EvidenceParams,
    /// The factors for who a trader is.
    pub priors: LookbackPriors,
}

impl Default for LookbackParams {
    /// Thirty days, the longest lead that the screen allows a tip; half a year of history;
    /// details for 100 events.
    fn default() -> Self {
        let (evidence, priors) = Default::default();
        Self { days: 30, least_history: 125, detailed: 100, evidence, priors }
    }
}

tipoff_core::setters!(LookbackParams {
    days: u16,
    least_history: u16,
    detailed: usize,
    evidence: EvidenceParams,
    priors: LookbackPriors,
});

/// The trading before one event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lookback {
    /// The event.
    pub event: Event,
    /// How rare its look-back is. `None` where prices are lacking.
    pub chance: Option<Chance>,
    /// An order for reading, from 0 up: minus the decimal log of the p-value.
    pub priority: f64,
    /// Positions listed.
    pub traders: usize,
    /// Those on the side of the news.
    pub winners: usize,
    /// What they gained, where known.
    pub winners_gain: Option<f64>,
    /// Trades that are no evidence: under a plan, or on the day and of unknown order.
    pub unused_trades: usize,
    /// Price and volume over the look-back.
    pub run_up: RunUp,
    /// The traders, the most notable first. Empty past [`LookbackParams::detailed`].
    pub ranking: Vec<EventTrader>,
    /// Each day from the start of the look-back to day +5. Empty likewise.
    pub days: Vec<EventDay>,
}

/// Events, the most notable first.
pub type Lookbacks = Named<Lookback>;

impl LookbackParams {
    /// Reviews the event of `company` that was released, or first traded on, on `date`.
    /// O(the market's trades), as they show each trader's habits.
    ///
    /// # Errors
    /// Those of [`Self::validate`], and [`Error::NoSuchEvent`].
    pub fn event(&self, study: &Study, company: &str, date: Date) -> Result<Lookback, Error> {
        self.event_with(study, company, date, unwatched)
    }

    /// [`Self::event`] with progress.
    ///
    /// # Errors
    /// Those of [`Self::event`], and [`Error::Cancelled`].
    pub fn event_with(
        &self,
        study: &Study,
        company: &str,
        date: Date,
        watch: impl Watch,
    ) -> Result<Lookback, Error> {
        self.validate()?;
        let studied = study.market().company(company).and_then(|id| study.company(id));
        if let Some(studied) = &studied
            && let Some(event) = events_on(studied, date).first()
        {
            let reviewer = Reviewer::new(self, study, &watch)?;
            let batch =
                reviewer.positions.batches.iter().find(|batch| batch.0.contains(&studied.id));
            let positions = batch.map_or(Ok(Vec::new()), |batch| weights::load(&batch.1))?;
            if let Some(found) = reviewer.review(studied, &positions, &[event]).pop() {
                return study.market().check().map(|()| found);
            }
        }
        study.market().check()?;
        let events = studied.iter().flat_map(CompanyStudy::events);
        let mut nearest: Vec<Date> = events.map(|event| event.date).collect();
        nearest.sort_by_key(|near| near.duration_since(date).abs());
        nearest.truncate(3);
        Err(Error::NoSuchEvent { company: company.into(), date, nearest })
    }

    /// Ranks every company's event that was released, or first traded on, on `date`. Where no
    /// company has one, it ranks the price jumps of that day.
    ///
    /// # Errors
    /// Those of [`Self::validate`], [`Error::QuietDay`] and [`Error::Cancelled`].
    pub fn day(&self, study: &Study, date: Date, watch: impl Watch) -> Result<Lookbacks, Error> {
        self.validate()?;
        let with_events = |study: &Study| -> Vec<CompanyId> {
            let has_one = |id: &CompanyId| {
                study.company(*id).is_some_and(|company| !events_on(&company, date).is_empty())
            };
            study.market().companies().collect::<Vec<_>>().into_par_iter().filter(has_one).collect()
        };
        let (mut study, mut companies, jumps) = (study, with_events(study), study.params().clone());
        let with_jumps;
        if companies.is_empty() && jumps.events == EventSource::Announcements {
            with_jumps = match jumps.events(EventSource::Both).prepare(study.market()) {
                Err(Error::NoEvents { .. }) => return Err(Error::QuietDay { date }),
                prepared => prepared?,
            };
            (study, companies) = (&with_jumps, with_events(&with_jumps));
        }
        if companies.is_empty() {
            return Err(Error::QuietDay { date });
        }
        Reviewer::new(self, study, &watch)?.rank(&companies, Some(date), &watch)
    }

    /// Ranks the events of one company by [`Lookback::priority`]; or those of all that were traded,
    /// themselves or by their insiders in a peer; or, in a market without trades, of all.
    /// O(events x (investors x log trades + days)) a company.
    ///
    /// # Errors
    /// Those of [`Self::validate`], and [`Error::Param`] for a company that the market lacks.
    pub fn rank(&self, study: &Study, company: Option<&str>) -> Result<Lookbacks, Error> {
        self.rank_with(study, company, unwatched)
    }

    /// [`Self::rank`] with progress.
    ///
    /// # Errors
    /// Those of [`Self::rank`], and [`Error::Cancelled`].
    pub fn rank_with(
        &self,
        study: &Study,
        company: Option<&str>,
        watch: impl Watch,
    ) -> Result<Lookbacks, Error> {
        self.validate()?;
        let market = study.market();
        if let Some(name) = company {
            require(market.company(name).is_some(), "company", "one that the files name", name)?;
        }
        let (reviewer, has_trades) =
            (Reviewer::new(self, study, &watch)?, market.trade_count() > 0);
        let companies = market.companies().filter(|&id| match company {
            Some(name) => market.company_name(id) == name,
            None => !has_trades || reviewer.is_traded(id),
        });
        reviewer.rank(&companies.collect::<Vec<_>>(), None, &watch)
    }

    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a setting outside the range that its field states.
    pub fn validate(&self) -> Result<(), Error> {
        let days = self.days;
        require((1..=250).contains(&days), "days", "a look-back of 1 to 250 trading days", days)?;
        self.evidence.validate().and(self.priors.validate())
    }

    /// The first trading day of the look-back.
    fn start(&self, company: &CompanyStudy, event: &Event) -> usize {
        slot(&company.days, event.date).saturating_sub(self.days.into())
    }

    /// What a public reason for a position divides its ratio by.
    fn public_hazard(&self) -> f64 {
        self.priors.public_hazard.max(1.0)
    }

    /// The guard that shows that the news was already out when a trade was made.
    fn after_news(&self) -> Option<GuardLabel> {
        self.evidence.guards.after_hours_price.as_ref().map(Guard::label)
    }
}

/// The events released on `date`, then one that was first traded on then.
fn events_on<'a>(company: &'a CompanyStudy, date: Date) -> Vec<&'a Event> {
    let events = company.events().iter();
    let traded_on = events.clone().filter(|e| e.date != date && company.days[e.day] == date);
    events.filter(|event| event.date == date).chain(traded_on).collect()
}

/// The side that gained, if prices tell.
fn news_side(event: &Event) -> Option<Side> {
    let change = event.abnormal_return.filter(|&change| change != 0.0)?;
    Some(if change > 0.0 { Side::Buy } else { Side::Sell })
}

/// What the reviews of all companies share.
struct Reviewer<'a> {
    params: &'a LookbackParams,
    study: &'a Study<'a>,
    guards: Vec<(GuardLabel, &'a dyn Guard)>,
    network: InsiderNetwork<'a>,
    listings: Listings<'a>,
    /// The first account of each household of several.
    households: BTreeSet<InvestorId>,
    positions: Positions,
}

impl<'a> Reviewer<'a> {
    fn new(params: &'a LookbackParams, study: &'a Study, watch: &dyn Watch) -> Result<Self, Error> {
        let (market, listings) = (study.market(), Listings::new(study));
        let first = |id| Some(study.profile(id).trader).filter(|&first| first != id);
        Ok(Self {
            params,
            study,
            guards: params.evidence.active_guards(),
            network: InsiderNetwork::new(market),
            households: market.investors().filter_map(first).collect(),
            positions: params.weigh(study, &listings, watch)?,
            listings,
        })
    }

    fn is_traded(&self, company: CompanyId) -> bool {
        self.study.market().companies[company.index()].trade_count() > 0
            || self.positions.about.contains(&company)
    }

    /// All events of `companies`, which are in order, or those of one date.
    fn rank(
        &self,
        companies: &[CompanyId],
        date: Option<Date>,
        watch: &dyn Watch,
    ) -> Result<Lookbacks, Error> {
        let stage = Stage::new("reviewing events", companies.len(), watch);
        let first = |row: &Lookback| row.ranking.first().map_or(0.0, |trader| trader.priority);
        let size = |row: &Lookback| row.event.score.map_or(0.0, f64::abs);
        // Each with the priority of its first trader, as it may lose its ranking.
        let mut rows: Vec<(f64, Lookback)> = Vec::new();
        for (batch, pieces) in &self.positions.batches {
            let wanted: Vec<_> =
                batch.iter().filter(|id| companies.binary_search(id).is_ok()).collect();
            if wanted.is_empty() {
                continue;
            }
            let positions = weights::load(pieces)?;
            let each = wanted.par_iter().filter_map(|&&id| self.study.company(id)).map(|company| {
                stage.advance(1)?;
                let all = || company.events().iter().collect();
                let events = date.map_or_else(all, |date| events_on(&company, date));
                Ok(self.review(&company, &positions, &events))
            });
            let each = each.collect::<Result<Vec<_>, Error>>()?;
            rows.extend(each.into_iter().flatten().map(|row| (first(&row), row)));
            rows.sort_by(|(first_a, a), (first_b, b)| {
                (b.priority.total_cmp(&a.priority))
                    .then(first_b.total_cmp(first_a))
                    .then(size(b).total_cmp(&size(a)))
            });
            for (_, row) in rows.iter_mut().skip(self.params.detailed) {
                (row.ranking, row.days) = Default::default();
            }
        }
        self.study.market().check()?;
        let rows = rows.into_iter().map(|row| row.1).collect();
        Ok(Lookbacks { names: Names::clone(self.study.market()), rows })
    }

    /// `batch` has the positions about `company`.
    fn review(
        &self,
        company: &CompanyStudy,
        batch: &[WeighedPosition],
        events: &[&Event],
    ) -> Vec<Lookback> {
        let positions = &batch[batch.partition_point(|p| p.about < company.id)
            ..batch.partition_point(|p| p.about <= company.id)];
        let traded = positions.iter().map(|position| position.rated.company);
        let peers: BTreeSet<CompanyId> = traded.filter(|&id| id != company.id).collect();
        let peers: Vec<_> = peers.into_iter().filter_map(|id| self.study.company(id)).collect();
        let traded = std::iter::once(company).chain(&peers);
        let traded: Vec<_> = traded.map(|c| Accounts::new(c, company.id, positions)).collect();
        let volume = Volume::new(company);
        let placebos = Placebos::new(self.params, company, positions, &volume);
        let review = |&event: &&Event| {
            let Ranking { traders, unused, strongest } = self.ranking(event, &traded);
            let chance = news_side(event).and_then(|side| match self.is_traded(company.id) {
                true => Some(placebos.of_traders(event, side, strongest)),
                false => placebos.of_prices(event, side),
            });
            let winners = traders.iter().filter(|trader| trader.won);
            let start = self.params.start(company, event);
            Lookback {
                event: event.clone(),
                chance,
                priority: chance.map_or(0.0, |chance| chance.p_value.recip().log10()),
                traders: traders.len(),
                winners: winners.clone().count(),
                winners_gain: winners.filter_map(|trader| trader.gain).reduce(|a, b| a + b),
                unused_trades: unused,
                run_up: RunUp::new(company, &volume, event, start),
                days: EventDay::around(company, &volume, event, start),
                ranking: traders,
            }
        };
        events.iter().map(review).collect()
    }
}
