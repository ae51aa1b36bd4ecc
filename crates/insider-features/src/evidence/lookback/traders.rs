//! Each account's position before an event, and the order of their households.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::civil::Date;

use super::row::{EventTrader, History, PositionState};
use super::weights::{DATED_LOOKBACKS, Listing, WeighedPosition};
use super::{Reviewer, news_side};
use crate::evidence::bets::{Leg, Position, Terms, Timing, Valuation};
use crate::evidence::guards::Explained;
use crate::study::calendar::{day_number, slot};
use crate::study::{CompanyId, CompanyStudy, Event, InvestorId, Period, Side};

/// Calendar days past the news from which an option is long-dated.
const LONG_DATED_DAYS: usize = 183;

/// The trading in one company that bears on the news of one: itself, or a peer with insiders.
pub(super) struct Accounts<'a> {
    company: &'a CompanyStudy<'a>,
    /// Each account's trades, and the same as daily positions.
    accounts: Vec<(Vec<Leg<'a>>, &'a [WeighedPosition])>,
    /// Every trade's date, trading day and place in `accounts`, in order.
    by_date: Vec<(Date, usize, usize)>,
}

impl<'a> Accounts<'a> {
    /// `positions` are all those about the company `about`, by account and company.
    pub fn new(
        company: &'a CompanyStudy<'a>,
        about: CompanyId,
        positions: &'a [WeighedPosition],
    ) -> Self {
        let scale = company.prices.split_scale();
        let accounts = company.by_investor().filter_map(|(trades, fills)| {
            let key = (trades[0].investor, company.id);
            let order = |p: &WeighedPosition| (p.rated.investor, p.rated.company).cmp(&key);
            let own = &positions[positions.partition_point(|p| order(p).is_lt())
                ..positions.partition_point(|p| order(p).is_le())];
            let legs = trades.iter().zip(fills).map(|(t, fill)| Leg::new(t, fill, scale[fill.day]));
            (company.id == about || !own.is_empty()).then(|| (legs.collect(), own))
        });
        let accounts: Vec<(Vec<Leg>, _)> = accounts.collect();
        let by_date = accounts.iter().enumerate().flat_map(|(at, (legs, _))| {
            legs.iter().map(move |leg| (leg.trade.date, leg.fill.day, at))
        });
        Self { company, by_date: by_date.sorted_unstable().collect(), accounts }
    }

    /// The accounts that traded from the trading day `first` to the date `last`, in order.
    fn active(&self, first: usize, last: Date) -> impl Iterator<Item = usize> {
        let until = &self.by_date[..self.by_date.partition_point(|trade| trade.0 <= last)];
        let within = &until[until.partition_point(|trade| trade.1 < first)..];
        within.iter().map(|trade| trade.2).sorted_unstable().dedup()
    }
}

/// One event's traders.
#[derive(Default)]
pub(super) struct Ranking {
    pub traders: Vec<EventTrader>,
    /// Trades under a plan, or of unknown order.
    pub unused: usize,
    /// The largest priority among winners whose trades surely came first.
    pub strongest: f64,
}

/// One account's trades before one event.
struct Before<'a> {
    company: &'a CompanyStudy<'a>,
    /// The event, on that company's days and prices.
    event: &'a Event,
    earlier: &'a [Leg<'a>],
    legs: Vec<Leg<'a>>,
    days: &'a [WeighedPosition],
}

impl Reviewer<'_> {
    pub(super) fn ranking(&self, event: &Event, traded: &[Accounts]) -> Ranking {
        let mut ranking = Ranking::default();
        let reach = usize::from(DATED_LOOKBACKS * self.params.days) + 2;
        for trading @ Accounts { company, accounts, .. } in traded {
            let is_own = company.id == event.company;
            let here = if is_own { Some(event.clone()) } else { company.event_like(event) };
            let Some(here) = &here else { continue };
            let [near, far] = [1, DATED_LOOKBACKS]
                .map(|times| company.windows(std::slice::from_ref(here), times * self.params.days));
            for account in trading.active(here.day.saturating_sub(reach), event.date) {
                let (legs, days) = &accounts[account];
                let period = |leg: &Leg| {
                    let (day, time) = (day_number(leg.trade.date), leg.trade.time());
                    match self.listing(event, leg) {
                        Some(listing) if listing.dated => far.period(day, time),
                        None if !is_own => Period::Ordinary,
                        _ => near.period(day, time),
                    }
                };
                let until = &legs[..legs.partition_point(|leg| leg.trade.date <= event.date)];
                let out_of_reach = until.partition_point(|leg| leg.fill.day + reach < here.day);
                let within = (out_of_reach..until.len())
                    .find(|&at| period(&until[at]) != Period::Ordinary)
                    .unwrap_or(until.len());
                let (earlier, later) = until.split_at(within);
                // Whatever follows the first trade in reach is netted, on the list or off it.
                let period = |leg: &Leg| far.period(day_number(leg.trade.date), leg.trade.time());
                let legs = later.iter().copied().filter(|l| matches!(period(l), Period::Before(_)));
                let legs: Vec<Leg> =
                    legs.filter(|leg| !leg.expired_before(company, here)).collect();
                ranking.unused +=
                    later.iter().filter(|l| period(l) == Period::UnknownOrder).count()
                        + legs.iter().filter(|leg| leg.trade.planned).count();
                let before = Before { company, event: here, earlier, legs, days };
                if let Some((trader, is_sure)) = self.trader(event, &before) {
                    if trader.won && is_sure {
                        ranking.strongest = ranking.strongest.max(trader.priority);
                    }
                    ranking.traders.push(trader);
                }
            }
        }
        let dated: Vec<_> = ranking.traders.iter().map(|t| (t.investor, t.last_trade)).collect();
        let distances = self.network.distances_on(event.company, &dated);
        for (trader, distance) in ranking.traders.iter_mut().zip(distances) {
            let is_listed = trader.insider == Some(trader.investor);
            trader.insider_distance = if is_listed { Some(0) } else { distance };
        }
        ranking.traders = by_household(ranking.traders);
        ranking
    }

    /// The household's place on the list of the event's company on the day of `leg`.
    fn listing(&self, event: &Event, leg: &Leg) -> Option<Listing> {
        let investor = leg.trade.investor;
        let held = self.listings.on(self.study.profile(investor).trader, leg.trade.date);
        held.filter(|listing| listing.company == event.company)
            .max_by_key(|listing| (listing.insider == investor, listing.dated))
    }

    /// The position to list, and the trades that make it.
    fn position<'l>(
        &self,
        event: &Event,
        legs: &[Leg<'l>],
    ) -> Option<(PositionState, Position, Vec<Leg<'l>>)> {
        let net = |state: PositionState, wanted: &dyn Fn(&Leg) -> bool| {
            let legs: Vec<Leg> = legs.iter().copied().filter(wanted).collect();
            Some((state, Position::net(legs.iter().copied())?, legs))
        };
        let is_listed = |leg: &Leg| self.listing(event, leg).is_some();
        let opening = legs.iter().find(|leg| !leg.trade.planned).map(|leg| leg.trade.direction());
        let opens = |leg: &Leg| !leg.trade.planned && Some(leg.trade.direction()) == opening;
        net(PositionState::Open, &|leg| !leg.trade.planned)
            .or_else(|| net(PositionState::Closed, &|leg| opens(leg) && is_listed(leg)))
            .or_else(|| net(PositionState::Planned, &|leg| leg.trade.planned && is_listed(leg)))
    }

    /// The account's row, with its own priority, and whether its trades surely preceded the news.
    fn trader(&self, event: &Event, before: &Before) -> Option<(EventTrader, bool)> {
        let (&Before { company, event: here, earlier, .. }, params) = (before, self.params);
        let investor = before.legs.first()?.trade.investor;
        let (state, position, legs) = self.position(event, &before.legs)?;
        let on_side = || legs.iter().filter(|leg| leg.trade.direction() == position.side);
        let listing = on_side().find_map(|leg| self.listing(event, leg));
        if company.id != event.company && listing.is_none() {
            return None;
        }
        let objections =
            legs.iter().map(|leg| Timing::of(company, here, leg).excluded_by(&self.guards));
        let doubt = objections.reduce(Option::and).flatten();
        // Options that are out of the money still have a price, which the intrinsic value misses.
        let is_known =
            |&(gain, basis): &(f64, Valuation)| gain > 0.0 || basis != Valuation::Intrinsic;
        let gain = position.gain(company, here, legs.iter().copied()).filter(is_known);
        let gain = gain.map(|gain| gain.0).filter(|_| state != PositionState::Closed);
        let came_after = doubt.is_some() && doubt == params.after_news();
        let could_win = state == PositionState::Open && !came_after;
        // Without prices, either side may have been the right one.
        let foresaw = could_win
            && (event.abnormal_return.is_none() || news_side(event) == Some(position.side));
        let won = foresaw && news_side(here) == Some(position.side) && gain.is_none_or(|g| g > 0.0);

        let telling = (state != PositionState::Planned)
            .then(|| self.most_telling(event, before, &position, listing.is_some()))
            .flatten();
        let is_long_dated = |leg: &Leg| {
            let expiry = leg.fill.option.as_ref().and_then(|option| option.expiry);
            expiry
                .is_some_and(|expiry| day_number(expiry) > day_number(event.date) + LONG_DATED_DAYS)
        };
        let (priors, is_own) = (&params.priors, company.id == event.company);
        let outcome = match telling {
            _ if won || (foresaw && (!is_own || event.abnormal_return.is_none())) => 1.0,
            Some((_, p)) if p.listing.is_some() && is_own && !came_after => {
                priors.insider_indirect / priors.insider.max(1.0)
            }
            _ => 0.0,
        };
        let priority = telling.map_or(0.0, |telling| telling.0)
            * outcome
            * if legs.iter().all(is_long_dated) { priors.long_dated } else { 1.0 }
            / if doubt.is_some() { params.public_hazard() } else { 1.0 };

        let start = company.days[params.start(company, here)];
        let history_days = self.study.traded_span().map_or(0, |(first, _)| {
            let days = self.study.trading_days();
            slot(days, start).saturating_sub(slot(days, first))
        });
        let history = match position.side {
            side if earlier.iter().any(|leg| leg.trade.direction() == side) => History::Familiar,
            _ if history_days < usize::from(params.least_history) => History::Short,
            _ if earlier.is_empty() => History::FirstTrade,
            Side::Buy => History::FirstPurchase,
            Side::Sell => History::FirstSale,
        };
        let (household, most) = (self.study.profile(investor).trader, telling.map(|t| t.1));
        let trader = EventTrader {
            investor,
            household: self.households.contains(&household).then_some(household),
            rank: 0,
            traded: company.id,
            side: position.side,
            state,
            won,
            first_trade: position.first,
            last_trade: position.last,
            lead: here
                .day
                .saturating_sub(on_side().next_back().map_or(position.last_day, |leg| leg.fill.day))
                as u32,
            trades: position.trades,
            terms: Terms::of(position.side, legs.iter().copied()),
            value: position.value,
            gain,
            history,
            earlier_trades: earlier.len() as u32,
            history_days: history_days as u32,
            size_ratio: most.and_then(|p| p.rated.size_ratio).map(f64::from),
            peer_ratio: most.and_then(|p| p.peer_ratio),
            new_account: most.is_some_and(|p| p.rated.position.new_account),
            insider: listing.map(|listing| listing.insider),
            insider_distance: None,
            record: most.filter(|_| !event.scheduled).map_or(1.0, |p| p.record),
            caution: doubt.or(most.and_then(|p| p.public.1)),
            priority,
        };
        Some((trader, doubt.is_none()))
    }

    /// The day of `position` with the largest ratio, after allowing for what was public.
    fn most_telling(
        &self,
        event: &Event,
        before: &Before,
        position: &Position,
        is_listed: bool,
    ) -> Option<(f64, WeighedPosition)> {
        let [first, day] =
            [position.first_day, before.event.day].map(|d| before.company.market_day(d));
        // A trade on day 0 that came before the release is filed under day -1.
        let [from, to] = [first.min(day.saturating_sub(1)), day]
            .map(|day| before.days.partition_point(|p| p.rated.position.day < day));
        let days = before.days[from..to].iter().filter(|p| p.rated.position.side == position.side);
        let weighed = days.map(|&p| {
            // The public reasons are reasons to expect unscheduled news.
            let public = if event.scheduled { (Explained::No, None) } else { p.public };
            let p = WeighedPosition { listing: p.listing.filter(|_| is_listed), public, ..p };
            let discount = match public.0 {
                Explained::No => 1.0,
                Explained::Possibly => self.params.public_hazard(),
                Explained::Habit => self.params.public_hazard().powi(2),
            };
            (self.params.ratio(&p, day - p.rated.position.day, !event.scheduled) / discount, p)
        });
        weighed.max_by(|a, b| a.0.total_cmp(&b.0))
    }
}

/// Ranks households by their strongest account, then insiders first, then by gain.
fn by_household(traders: Vec<EventTrader>) -> Vec<EventTrader> {
    let order = |a: &EventTrader, b: &EventTrader| {
        let gain = |trader: &EventTrader| trader.gain.unwrap_or(0.0);
        (b.priority.total_cmp(&a.priority))
            .then((b.insider.is_some(), b.won).cmp(&(a.insider.is_some(), a.won)))
            .then(gain(b).total_cmp(&gain(a)))
    };
    let mut households = BTreeMap::<InvestorId, Vec<EventTrader>>::new();
    for trader in traders {
        households.entry(trader.household.unwrap_or(trader.investor)).or_default().push(trader);
    }
    let mut households: Vec<_> = households.into_values().collect();
    households.iter_mut().for_each(|accounts| accounts.sort_by(order));
    households.sort_by(|a, b| order(&a[0], &b[0]));
    let mut place = 1;
    for equal in households.chunk_by_mut(|a, b| order(&a[0], &b[0]).is_eq()) {
        let shared = equal[0][0].priority;
        for account in equal.iter_mut().flatten() {
            account.rank = place;
            account.priority = if account.priority > 0.0 { shared } else { 0.0 };
        }
        place += equal.len();
    }
    households.concat()
}
