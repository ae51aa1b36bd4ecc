//! Nets one company's trades into bets.

use jiff::civil::Date;

use super::baseline::OrdinaryDays;
use super::{Bet, BetTable, LeftOut, Leg, PairBaseline, Position, Terms, Timing, UnusedTrades};
use crate::evidence::guards::{Guard, GuardLabel};
use crate::evidence::params::EvidenceParams;
use crate::study::calendar::day_number;
use crate::study::{CompanyStudy, Period};

impl EvidenceParams {
    /// Stage 3, on one company. O(windows × (trades + days)).
    pub fn extract_bets(&self, company: &CompanyStudy) -> BetTable {
        let (names, windows) = (company.names().clone(), &company.study.params().windows);
        let mut table = BetTable { names, windows: windows.clone(), ..BetTable::default() };
        table.bets.reserve(company.trade_count() * windows.len() / 2);
        let guards = self.active_guards();
        windows.iter().for_each(|&window| table.add_window(company, window, &guards));
        table.positions = super::extract_positions(company, self, &guards, |event| {
            self.surprise(event).is_some()
        });
        // Long windows leave few ordinary days to show who wins without news.
        let (shortest, longer) = table.baselines.split_at_mut(table.positions.len());
        longer
            .iter_mut()
            .zip(shortest.iter().cycle())
            .for_each(|(pair, short)| pair.ordinary = short.ordinary);
        table.bets.shrink_to_fit();
        table.baselines.shrink_to_fit();
        table
    }
}

impl BetTable {
    fn add_window(
        &mut self,
        company: &CompanyStudy,
        window: u16,
        guards: &[(GuardLabel, &dyn Guard)],
    ) {
        let windows = company.windows(&company.events, window);
        let others = company.windows(&company.other_events, window);
        let period = |date: Date, time| match windows.period(day_number(date), time) {
            Period::Ordinary if others.period(day_number(date), None) != Period::Ordinary => {
                Period::EventDay
            }
            period => period,
        };
        let periods: Vec<Period> = company.days.iter().map(|&day| period(day, None)).collect();
        let ordinary_days = OrdinaryDays::new(company, &periods, window);
        let split_scale = company.prices.split_scale();
        self.unused = UnusedTrades::default();
        let (mut before, mut ordinary) = (Vec::new(), Vec::new());
        // Nearly all trades are early, so the guards are asked about those only once.
        let if_early = Timing::Early.excluded_by(guards);
        let excluded_by = |timing| {
            if timing == Timing::Early { if_early } else { Timing::excluded_by(timing, guards) }
        };
        for (trades, fills) in company.by_investor() {
            let mut baseline = PairBaseline {
                investor: trades[0].investor,
                trader: company.profile(trades[0].investor).trader,
                company: company.id,
                window,
                ..PairBaseline::default()
            };
            for (trade, fill) in trades.iter().zip(fills) {
                let leg = Leg::new(trade, fill, split_scale[fill.day]);
                baseline.volume += fill.money().unwrap_or(0.0);
                match period(trade.date, trade.time()) {
                    Period::UnknownOrder => self.unused.unknown_order += 1,
                    Period::Before(at) if leg.expired_before(company, &company.events[at]) => {}
                    Period::Before(_) if trade.planned => self.unused.planned += 1,
                    Period::Before(event) => before.push((event, leg)),
                    Period::Ordinary if !trade.planned => ordinary.push(leg),
                    Period::Ordinary | Period::EventDay => {}
                }
            }
            baseline.trades = trades.len() as u32;
            ordinary_days.learn(&mut baseline, &ordinary);
            for legs in before.chunk_by(|a, b| a.0 == b.0) {
                let (event, legs) = (legs[0].0, legs.iter().map(|leg| leg.1));
                let bet = self.bet(company, event, legs, excluded_by, &mut baseline);
                self.bets.extend(bet);
            }
            self.baselines.push(baseline);
            before.clear();
            ordinary.clear();
        }
    }

    fn bet<'a>(
        &mut self,
        company: &CompanyStudy,
        index: usize,
        legs: impl Iterator<Item = Leg<'a>> + Clone,
        guard_against: impl Fn(Timing) -> Option<GuardLabel>,
        baseline: &mut PairBaseline,
    ) -> Option<Bet> {
        let event = &company.events[index];
        let timing = |leg: &Leg| Timing::of(company, event, leg);
        let (mut late, mut excluded_by) = (false, None);
        for timing in legs.clone().map(|leg| timing(&leg)) {
            if let Timing::Priced(premium) = timing {
                baseline.premium.add(premium.clamp(-3.0, 3.0));
            }
            let guard = guard_against(timing);
            match (guard, timing) {
                (_, Timing::Early) => {}
                (None, _) => late = true,
                (_, Timing::Priced(_)) => self.unused.after_hours_price += 1,
                _ => self.unused.last_day_unverified += 1,
            }
            excluded_by = excluded_by.or(guard);
        }
        let whole = Position::net(legs.clone());
        let sound_legs = legs.clone().filter(|leg| guard_against(timing(leg)).is_none());
        let sound = match excluded_by {
            Some(_) => Position::net(sound_legs.clone()),
            None => whole,
        };
        // Tables show the whole position, but the tests weigh only the trades that no guard
        // excludes.
        let tested = sound.or(whole)?;
        let (shown, terms, gain) = match whole.filter(|whole| whole.side == tested.side) {
            Some(whole) => {
                (whole, Terms::of(whole.side, legs.clone()), whole.gain(company, event, legs))
            }
            None => (
                tested,
                Terms::of(tested.side, sound_legs.clone()),
                tested.gain(company, event, sound_legs),
            ),
        };
        let (gain, valuation) = gain.unzip();
        let log_size = tested.exposure.map(|value| value.ln() as f32);

        Some(Bet {
            investor: baseline.investor,
            company: company.id,
            event: index as u32,
            window: baseline.window,
            side: shown.side,
            first_trade: shown.first,
            last_trade: shown.last,
            trades: shown.trades,
            terms,
            value: shown.value,
            gain,
            valuation,
            size_ratio: None,
            left_out: match (event.score, sound) {
                (None, _) => Some(LeftOut::Unscored),
                (_, None) => excluded_by.map(LeftOut::Guarded),
                _ => None,
            },
            in_basket: false,
            pair_weight: 0.0,
            investor_weight: 0.0,
            counted: false,
            evidence: None,
            trader: baseline.trader,
            log_size,
            size_z: 0.0,
            lag: event.day.saturating_sub(tested.last_day) as u16,
            late,
        })
    }
}
