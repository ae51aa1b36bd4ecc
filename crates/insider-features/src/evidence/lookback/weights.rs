//! The screen's odds for every daily position, filed under the company whose news it may know.

use std::collections::BTreeSet;

use foldhash::HashMap;
use jiff::civil::Date;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tipoff_core::{Stage, Watch};

use super::LookbackParams;
use crate::error::Error;
use crate::evidence::bets::{PairPositions, extract_positions};
use crate::evidence::events::{CompanyEvents, EventTable};
use crate::evidence::guards::{Explained, GuardLabel};
use crate::evidence::odds::RatedPosition;
use crate::evidence::record::TimingRecord;
use crate::evidence::thresholds::thresholds;
use crate::study::{Bin, CompanyId, CompanyStudy, InvestorId, Market, Shuffle, Study};

thresholds! {
    /// What a review multiplies the screen's odds by. The factors are stated, not estimated.
    LookbackPriors {
        /// For a winning position taken while the trader, or somebody of their household, was on
        /// the company's insider list.
        insider: f64 = 200.0,
        /// For an insider's position that lost or was closed before the news, and for one in a
        /// peer.
        insider_indirect: f64 = 20.0,
        /// A position that something public may explain is divided by this, and twice if it is a
        /// habit.
        public_hazard: f64 = 4.0,
        /// The largest factor for having come before other companies' unscheduled news as well.
        max_record: f64 = 100.0,
        /// A position above the usual one of its type of account counts for that ratio, up to 30,
        /// to this power. The screen's odds cap size, and so hardly tell a large sum from a huge
        /// one.
        peer_power: f64 = 0.25,
        /// For options that run for over half a year after the news. Somebody who knows that news
        /// is days away has no need to pay for that time.
        long_dated: f64 = 0.1,
    }
}

/// Somebody on a list with a start date is followed for this many look-backs, as deals take months.
pub(super) const DATED_LOOKBACKS: u16 = 2;

/// See [`LookbackPriors::peer_power`].
const LARGEST_PEER_RATIO: f64 = 30.0;

/// A place on a company's insider list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Listing {
    pub company: CompanyId,
    pub insider: InvestorId,
    /// Whether the list says when they were put on it.
    pub dated: bool,
}

/// The insider lists, by household.
pub(super) struct Listings<'a> {
    market: &'a Market,
    by_trader: HashMap<InvestorId, Vec<Listing>>,
}

impl<'a> Listings<'a> {
    pub fn new(study: &Study<'a>) -> Self {
        let (market, mut by_trader) = (study.market(), HashMap::<_, Vec<_>>::default());
        for (company, records) in market.companies().zip(&market.companies) {
            for span in &records.insiders {
                let listing =
                    Listing { company, insider: span.investor, dated: span.start.is_some() };
                by_trader.entry(study.profile(span.investor).trader).or_default().push(listing);
            }
        }
        Self { market, by_trader }
    }

    /// Those that the household of `trader` held on `date`, by company.
    pub fn on(&self, trader: InvestorId, date: Date) -> impl Iterator<Item = Listing> {
        let all = self.by_trader.get(&trader).into_iter().flatten().copied();
        all.filter(move |held| self.market.is_insider_on(held.insider, held.company, date))
    }
}

/// A daily position in a company, or in its peer by one of its insiders.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct WeighedPosition {
    pub rated: RatedPosition,
    /// The company whose news it may know.
    pub about: CompanyId,
    /// Its exposure over the usual one of that type of account in the company.
    pub peer_ratio: Option<f64>,
    /// The factor for that.
    pub money: f64,
    pub listing: Option<Listing>,
    pub public: (Explained, Option<GuardLabel>),
    /// The factor for the trader's timing in other companies.
    pub record: f64,
}

type Pieces = Bin<Vec<WeighedPosition>>;

/// All weighed positions, filed by batches of the companies that they are about.
pub(super) struct Positions {
    /// Each batch, and its pieces.
    pub batches: Vec<(Vec<CompanyId>, Pieces)>,
    /// The companies that any is about.
    pub about: BTreeSet<CompanyId>,
}

/// One batch's `pieces`, by the company that they are about, account, company traded and day.
pub(super) fn load(pieces: &Pieces) -> Result<Vec<WeighedPosition>, Error> {
    let mut all = pieces.get()?.concat();
    all.par_sort_by_key(|p: &WeighedPosition| {
        (p.about, p.rated.investor, p.rated.company, p.rated.position.day)
    });
    Ok(all)
}

impl LookbackParams {
    /// The likelihood ratio of a tip, had news come `lead` trading days later and gone its way.
    /// It makes no allowance for what was public.
    pub(super) fn ratio(&self, position: &WeighedPosition, lead: u32, unscheduled: bool) -> f64 {
        let timing = &self.evidence.timing;
        let prior = match position.listing {
            None => 1.0,
            Some(_) if position.about == position.rated.company => self.priors.insider,
            Some(_) => self.priors.insider_indirect,
        };
        let record = if unscheduled { position.record } else { 1.0 };
        position.rated.odds
            * timing.lead_chance(lead.min(timing.longest_lead()))
            * prior
            * record
            * position.money
    }

    /// Finds positions company by company, and weighs them household by household.
    pub(super) fn weigh(
        &self,
        study: &Study,
        listings: &Listings,
        watch: &dyn Watch,
    ) -> Result<Positions, Error> {
        let (params, mut guards) = (&self.evidence, self.evidence.active_guards());
        // A trade that only may have followed the news is still shown, with a caution.
        guards.retain(|guard| Some(guard.0) == self.after_news());
        let extract = |company: CompanyStudy| {
            let positions = extract_positions(&company, params, &guards, |_| true);
            Ok((params.score_events(&company), positions))
        };
        let (partition, budget) = (study.partition(), study.market().budget());
        let (mut events, parts) = (Vec::new(), Shuffle::new(partition.parts, budget));
        let stage = Stage::new("finding positions", study.traded_companies().len(), watch);
        for batch in &partition.batches {
            let mut pieces: Vec<Vec<PairPositions>> = vec![Vec::new(); partition.parts];
            for (own, pairs) in study.each_of::<_, Error>(batch, &stage, extract)? {
                events.push(own);
                pairs
                    .into_iter()
                    .for_each(|pair| pieces[partition.part_of(pair.trader)].push(pair));
            }
            parts.deal(pieces)?;
        }
        let events = params.merge_events(events);
        let by_id = events.by_id_in(study.market());

        let batch_of =
            |company| partition.batches.partition_point(|batch| batch.last() < Some(&company));
        let (batches, mut about) = (Shuffle::new(partition.batches.len(), budget), BTreeSet::new());
        let stage = Stage::new("rating positions", partition.parts, watch);
        for part in parts.finish()? {
            let mut pairs: Vec<PairPositions> = part.take()?.into_iter().flatten().collect();
            pairs.par_sort_unstable_by_key(|pair| (pair.trader, pair.investor, pair.company));
            let weighed = pairs.par_chunk_by(|a, b| a.trader == b.trader).map(|own| {
                stage.advance(0)?;
                Ok(self.weigh_trader(own, &events, &by_id, listings))
            });
            let mut pieces = vec![Vec::new(); partition.batches.len()];
            for own in weighed.collect::<Result<Vec<_>, Error>>()? {
                for own in own.chunk_by(|a, b| a.about == b.about) {
                    about.insert(own[0].about);
                    pieces[batch_of(own[0].about)].extend_from_slice(own);
                }
            }
            batches.deal(pieces)?;
            stage.advance(1)?;
        }
        Ok(Positions {
            batches: partition.batches.into_iter().zip(batches.finish()?).collect(),
            about,
        })
    }

    fn weigh_trader(
        &self,
        pairs: &[PairPositions],
        events: &EventTable,
        by_id: &[Option<&CompanyEvents>],
        listings: &Listings,
    ) -> Vec<WeighedPosition> {
        let positions = &self.evidence.odds.rate(pairs, events);
        let (market, timing) = (&*events.surprises, &self.evidence.timing);
        let record = TimingRecord { positions, events: by_id, market, timing };
        let explained = record.explain(&self.evidence.active_guards());
        let elsewhere = timing_elsewhere(&record, &explained);

        let mut weighed = Vec::with_capacity(positions.len());
        for (&rated, &public) in positions.iter().zip(&explained) {
            let key = (rated.investor, rated.company);
            let pair = pairs.binary_search_by_key(&key, |pair| (pair.investor, pair.company));
            let sizes = rated.position.log_size.zip(pair.ok().and_then(|at| pairs[at].peer_size));
            let peer_ratio = sizes.map(|(own, usual)| f64::from(own - usual).exp());
            let about = |company: CompanyId, listing: Option<Listing>| WeighedPosition {
                rated,
                about: company,
                peer_ratio,
                money: peer_ratio
                    .map_or(1.0, |r| r.clamp(1.0, LARGEST_PEER_RATIO).powf(self.priors.peer_power)),
                listing,
                public,
                record: (1.0 + elsewhere(rated.company)).min(self.priors.max_record.max(1.0)),
            };
            let date = events.days.get(rated.position.day as usize);
            let mut held: Vec<Listing> =
                date.into_iter().flat_map(|&date| listings.on(pairs[0].trader, date)).collect();
            held.sort_by_key(|listing| (listing.company, !listing.dated));
            held.dedup_by_key(|listing| listing.company);
            let own = held.iter().find(|listing| listing.company == rated.company);
            weighed.push(about(rated.company, own.copied()));
            let of_peers = held.iter().filter(|listing| {
                listing.company != rated.company
                    && listings.market.are_peers(listing.company, rated.company) == Some(true)
            });
            weighed.extend(of_peers.map(|&listing| about(listing.company, Some(listing))));
        }
        weighed
    }
}

/// The trader's evidence of being tipped again and again, from all companies but the one given.
/// It is the product in [`TimingParams`](crate::evidence::TimingParams) for `many_tips`, over the
/// positions that nothing public explains.
fn timing_elsewhere(
    record: &TimingRecord,
    explained: &[(Explained, Option<GuardLabel>)],
) -> impl Fn(CompanyId) -> f64 + use<> {
    let events = record.market.all.len() as f64;
    let share = record.timing.tipped_shares(events)[1];
    let unexplained = record.positions.iter().zip(explained).filter(|p| p.1.0 == Explained::No);
    let unexplained: Vec<&RatedPosition> = unexplained.map(|p| p.0).collect();
    let mut hits = Vec::new();
    for own in
        unexplained.chunk_by(|a, b| (a.company, a.position.side) == (b.company, b.position.side))
    {
        let surprises = record.company(own[0]).into_iter().flat_map(|c| &c.surprises.list);
        let ratios = surprises
            .filter(|surprise| surprise.side == own[0].position.side)
            .map(|surprise| record.timing.ratio(own, surprise.day));
        hits.extend(
            ratios.filter(|&r| r > 0.0).map(|r| (own[0].company, r * share / (1.0 - share))),
        );
    }
    move |company| {
        let others = hits.iter().filter(|hit| hit.0 != company);
        let log = others.map(|hit| hit.1.ln_1p()).reduce(|a, b| a + b);
        log.map_or(0.0, |log| (log + events * (-share).ln_1p()).exp())
    }
}
