//! One set of bets, tried against chance and then against each innocent explanation.

use super::news::{Chances, CompanyNews, LARGE, MIDDLE, News, Signal};
use super::tail::{Draw, LEVELS, best_possible, upper_tail};
use crate::stats::Moments;
use crate::{Bet, EvidenceParams, Guard, LeftOut};

/// Points for a bet that met news of -2.5 sigma or worse, -2, ... 2.5 or better.
/// Large losses cost no more than middling ones: a tippee who acts on only some
/// news loses their other bets as often as anybody.
const POINTS: [i32; LEVELS] = [-2, -2, -2, -2, -1, 0, 1, 2, 3, 4, 5];

/// Deviations at which a habit shows in one test's bets.
const HABIT: f64 = 2.0;

/// The same in all of an investor's trading, where a false alarm costs every pair.
const HABIT_OVERALL: f64 = 2.5;

/// A leak moves the price a little before the news; a reaction comes after a move
/// of at least this share of what follows.
const REACTION: f64 = 0.75;

/// A scored bet with its news.
#[derive(Clone, Copy)]
pub(super) struct Wager<'a> {
    pub bet: &'a Bet,
    pub news: &'a News,
    pub company: &'a CompanyNews,
    pub weight: i32,
    /// The guard that keeps it out of this trial.
    pub barred: Option<Guard>,
}

impl<'a> Wager<'a> {
    /// `None` for a bet on unscored news.
    pub fn new(
        bet: &'a Bet,
        news: &'a News,
        company: &'a CompanyNews,
        weight: i32,
    ) -> Option<Self> {
        let barred = match bet.left_out {
            Some(LeftOut::Unscored) => return None,
            Some(LeftOut::Guarded(guard)) => Some(guard),
            None => None,
        };
        Some(Self { bet, news, company, weight, barred })
    }

    /// `value` as seen from the bet's side.
    pub fn signed(&self, value: f32) -> f64 {
        f64::from(self.bet.side.sign()) * f64::from(value)
    }

    fn level(&self) -> usize {
        self.news.level.unwrap_or(MIDDLE)
    }

    fn draw(&self, chance: Chances) -> Draw {
        let mut points = POINTS.map(|points| points * self.weight);
        if self.bet.side.sign() < 0 {
            points.reverse();
        }
        Draw { points, chance }
    }

    /// The draw that keeps the size of the news and leaves only its sign to chance.
    fn draw_sign(&self) -> Draw {
        let pool = self.company.like(self.news);
        let size = self.level().abs_diff(MIDDLE);
        let is_large = |size: usize| size as f32 >= 2.0 * LARGE;
        let alike = (1..=MIDDLE).filter(|&other| is_large(other) == is_large(size));
        let (up, down) =
            alike.fold((0.0, 0.0), |s, k| (s.0 + pool[MIDDLE + k], s.1 + pool[MIDDLE - k]));
        let up = if size == 0 { 1.0 } else { up / (up + down) };
        let mut chance = [0.0; LEVELS];
        chance[MIDDLE + size] += up;
        chance[MIDDLE - size] += 1.0 - up;
        self.draw(chance)
    }
}

/// What the investor's trading in all companies shows; it can see what one pair's cannot.
#[derive(Clone, Copy)]
pub(super) struct Style {
    follows: [bool; Signal::ALL.len()],
    ordinary: Moments,
}

impl Style {
    pub fn new(wagers: &[Wager], ordinary: Moments) -> Self {
        let follows = Signal::ALL.map(|signal| alignment(wagers, signal) > HABIT_OVERALL);
        Self { follows, ordinary }
    }
}

/// The outcome for one window length.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trial {
    pub window: u16,
    pub bets: u32,
    pub wins: u32,
    pub gain: Option<f64>,
    pub best_possible: f64,
    /// With every guard; `None` if there are too few bets.
    pub p: Option<f64>,
    /// With no guard, and the guard that raised it most. Only where it is small enough to flag.
    pub unguarded: Option<(f64, Option<Guard>)>,
    /// A guard under which no p-value can be trusted.
    pub void: Option<Guard>,
    /// Where the bets meet unusually large news, the p-value of their direction alone.
    pub direction_p: Option<f64>,
    /// How plausible a leak is before looking at who won.
    pub prior: f64,
}

impl Trial {
    /// The same trial, as no member of any family.
    pub fn withdrawn(self) -> Self {
        Self { p: None, unguarded: None, direction_p: None, ..self }
    }

    /// `tries` is the number of windows, which multiplies every p-value.
    pub fn run(
        all: &[Wager],
        ordinary: Moments,
        style: &Style,
        window: u16,
        tries: f64,
        params: &EvidenceParams,
    ) -> Self {
        let corrected = |p: f64| (p * tries).min(1.0);
        let kept: Vec<Wager> = all.iter().filter(|w| w.barred.is_none()).copied().collect();
        let best = |wagers: &[Wager]| corrected(best_possible(&draws(wagers, plain)));
        let mut trial = Self {
            window,
            bets: kept.len() as u32,
            wins: kept.iter().filter(|w| w.signed(w.news.score) > 0.0).count() as u32,
            gain: kept.iter().filter_map(|w| w.bet.gain).reduce(|a, b| a + b),
            best_possible: best(&kept),
            p: None,
            unguarded: None,
            void: None,
            direction_p: None,
            prior: 1.0,
        };
        let plain_p = (trial.best_possible <= params.max_p).then(|| corrected(tail(&kept, plain)));
        trial.p = plain_p;
        if !params.guards {
            return trial;
        }

        let mut unguarded = plain_p.unwrap_or(1.0);
        let mut raised_by = commonest_bar(all);
        if raised_by.is_some() && promising(all) {
            unguarded = unguarded.min(corrected(tail(all, plain)));
        }
        if let Some(plain_p) = plain_p {
            let followed = |&signal: &Signal| {
                style.follows[signal as usize] || alignment(&kept, signal) > HABIT
            };
            for signal in Signal::ALL.into_iter().filter(followed) {
                let given = |w: &Wager| w.draw(w.company.like_given(w.news, signal, w.bet.lag));
                let p = corrected(tail(&kept, given));
                if Some(p) > trial.p {
                    trial.p = Some(p);
                    if raised_by.is_none() || p / plain_p > plain_p / unguarded {
                        raised_by = Some(signal.guard());
                    }
                }
            }
            if meets_large_news(&kept) {
                trial.direction_p = Some(corrected(tail(&kept, |w| w.draw_sign())));
            }
            trial.void = voiding_guard(&kept, ordinary, style).or_else(|| rides_a_trend(all));
        }
        trial.unguarded = (unguarded <= params.max_p).then_some((unguarded, raised_by));
        trial
    }
}

pub(super) fn plain(wager: &Wager) -> Draw {
    wager.draw(wager.company.like(wager.news))
}

pub(super) fn draws(wagers: &[Wager], draw: impl Fn(&Wager) -> Draw) -> Vec<Draw> {
    wagers.iter().map(draw).collect()
}

pub(super) fn points(wagers: &[Wager], draws: &[Draw]) -> i64 {
    wagers.iter().zip(draws).map(|(wager, draw)| i64::from(draw.points[wager.level()])).sum()
}

fn tail(wagers: &[Wager], draw: impl Fn(&Wager) -> Draw) -> f64 {
    let draws = draws(wagers, draw);
    upper_tail(&draws, points(wagers, &draws))
}

/// How many deviations the points lie above what chance gives.
fn excess(wagers: &[Wager], draw: impl Fn(&Wager) -> Draw) -> f64 {
    let draws = draws(wagers, draw);
    let moments = draws.iter().map(Draw::mean_and_variance);
    let (mean, variance) = moments.fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    (points(wagers, &draws) as f64 - mean) / variance.max(1e-9).sqrt()
}

/// Spares a convolution where the record is too plain to have been flagged.
fn promising(wagers: &[Wager]) -> bool {
    excess(wagers, plain) > 1.5
}

/// Whether the bets are placed before larger news than the companies' usual.
/// The plain null then understates how far luck can carry them.
fn meets_large_news(wagers: &[Wager]) -> bool {
    let size = |wager: &Wager| Draw {
        points: std::array::from_fn(|level| level.abs_diff(MIDDLE) as i32 * wager.weight),
        chance: wager.company.like(wager.news),
    };
    excess(wagers, size) > HABIT
}

/// For each bet 1 if it goes with a public signal, and -1 if against.
fn along(wagers: &[Wager], signal: Signal) -> Moments {
    wagers.iter().map(|w| w.signed(w.news.class(signal, w.bet.lag).into())).collect()
}

/// How strongly the bets go with or against a public signal, in deviations.
fn alignment(wagers: &[Wager], signal: Signal) -> f64 {
    along(wagers, signal).z().abs()
}

/// Where four bets in five go with one trend, their sides say little of their own, and
/// the events that they pick may lean more than those that the null draws from.
fn rides_a_trend(wagers: &[Wager]) -> Option<Guard> {
    let trends = Signal::ALL.into_iter().filter(|signal| signal.guard() == Guard::FollowsTrend);
    let mut agreements = trends.map(|signal| along(wagers, signal));
    agreements.any(|along| along.z() > 3.0 && along.mean() >= 0.6).then_some(Guard::FollowsTrend)
}

fn commonest_bar(wagers: &[Wager]) -> Option<Guard> {
    let mut bars: Vec<Guard> = wagers.iter().filter_map(|wager| wager.barred).collect();
    bars.sort_unstable();
    bars.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}

fn voiding_guard(wagers: &[Wager], ordinary: Moments, style: &Style) -> Option<Guard> {
    let along = |value: fn(&Wager) -> f32| -> Moments {
        wagers.iter().map(|w| w.signed(value(w).clamp(-6.0, 6.0))).collect()
    };
    let won = along(|w| w.news.score);
    // An edge under a fifth of the winnings, even at its upper bound, explains nothing.
    let explains = |edge: Moments| {
        5.0 * (edge.sum + 2.0 * edge.squares.sqrt()) / edge.count > won.mean().min(2.5)
    };
    if (ordinary.z() > HABIT && explains(ordinary))
        || (style.ordinary.z() > HABIT_OVERALL && explains(style.ordinary))
    {
        return Some(Guard::WinsWithoutNews);
    }

    let chased = along(|w| w.news.recent_move(w.bet.lag));
    (chased.z() > HABIT && chased.sum > REACTION * won.sum).then_some(Guard::FollowsMoves)
}
