//! Guards: each rules out one innocent way of being right.

mod after_hours_price;
mod basket;
mod closed_early;
mod crowd;
mod follows_moves;
mod follows_news;
mod follows_trend;
mod known_deal;
mod last_day;
mod late_dates;
mod peer_deals;
mod price_trend;
mod public_date;
mod rumour;
mod same_day_move;
mod timing_only;
mod wins_without_news;

use internment::Intern;
use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, DiscreteCDF};

pub use after_hours_price::AfterHoursPrice;
pub(super) use basket::BASKET;
pub use basket::Basket;
pub use closed_early::ClosedEarly;
pub use crowd::Crowd;
pub use follows_moves::FollowsMoves;
pub use follows_news::FollowsNews;
pub use follows_trend::FollowsTrend;
pub use known_deal::KnownDeal;
pub use last_day::LastDay;
pub use late_dates::LateDates;
pub use peer_deals::PeerDeals;
pub use price_trend::PriceTrend;
pub use public_date::PublicDate;
pub use rumour::Rumour;
pub use same_day_move::SameDayMove;
pub use timing_only::TimingOnly;
pub use wins_without_news::WinsWithoutNews;

use super::backdrop::Cue;
use super::bets::Timing;
use super::record::{InvestorRecord, ScoredBet, TestRecord, TimingRecord, agreement};
use super::signals::Signal;
use super::statistic::NewsPmf;
use crate::error::Error;
use crate::study::Side;

/// A guard's name and reason, as results carry them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GuardLabel(Intern<(String, String)>);

impl GuardLabel {
    /// `name` is for tables, and `reason` completes "the investor ...". Each distinct
    /// label is kept once, until the process ends.
    pub fn new(name: &str, reason: &str) -> Self {
        Self(Intern::new((name.into(), reason.into())))
    }

    /// A short name for tables.
    pub fn name(self) -> &'static str {
        &self.0.as_ref().0
    }

    /// Why it withholds a flag, in plain words.
    pub fn reason(self) -> &'static str {
        &self.0.as_ref().1
    }
}

/// A null hypothesis: for each bet, the distribution of the news that chance would deal it.
pub type Null<'a> = Box<dyn Fn(&ScoredBet) -> NewsPmf + 'a>;

/// How far something public explains a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Explained {
    /// Not at all.
    No,
    /// It cannot be ruled out. The position can be well timed, but counts for no flag.
    Possibly,
    /// It is the trader's habit. The position counts for nothing.
    Habit,
}

/// Rules out one innocent way of being right. Implement the methods that you need.
///
/// A null or a veto can only lower the evidence. Leaving bets out is sound if the choice does not
/// depend on whether they won.
///
/// ```
/// use insider_features::evidence::{EvidenceParams, Guard, GuardLabel, InvestorRecord};
///
/// struct SmallChange;
///
/// impl Guard for SmallChange {
///     fn label(&self) -> GuardLabel {
///         GuardLabel::new("small_change", "bets sums too small to be worth a tip")
///     }
///
///     fn excludes(&self, investor: &InvestorRecord) -> Vec<bool> {
///         investor.bets.iter().map(|bet| bet.bet.value.is_some_and(|value| value < 100.0)).collect()
///     }
/// }
///
/// assert!(EvidenceParams::default().guard(SmallChange).validate().is_ok());
/// ```
#[allow(unused_variables)]
pub trait Guard: Send + Sync {
    /// Its name and reason.
    fn label(&self) -> GuardLabel;

    /// Whether a trade with this timing is kept out of its bet.
    fn excludes_trade(&self, timing: Timing) -> bool {
        false
    }

    /// For each of the investor's bets, whether it is left out of every test. Empty for none.
    fn excludes(&self, investor: &InvestorRecord) -> Vec<bool> {
        Vec::new()
    }

    /// For each bet, whether it repeats the decision behind another. It then counts for its
    /// pair but not across companies. This is asked after all exclusions. Empty for none.
    fn repeats(&self, investor: &InvestorRecord) -> Vec<bool> {
        Vec::new()
    }

    /// Further nulls that the record must beat. The least evidence is kept.
    fn nulls(&self, test: &TestRecord) -> Vec<Null<'_>> {
        Vec::new()
    }

    /// A null under which the record must also pass the false discovery rate, among all
    /// the records for which this guard gives one.
    fn second_null(&self, test: &TestRecord) -> Option<Null<'_>> {
        None
    }

    /// Whether no evidence of direction from this record can be trusted.
    fn vetoes(&self, test: &TestRecord) -> bool {
        false
    }

    /// For the test of timing: how far something public explains each position. Empty for none.
    fn explains(&self, trader: &TimingRecord) -> Vec<Explained> {
        Vec::new()
    }
}

macro_rules! guards {
    ($($field:ident: $guard:ident),*) => {
        /// The built-in guards, in the order in which they get to name the reason. `None` is off.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct Guards {
            $(#[doc = concat!("See [`", stringify!($guard), "`].")] pub $field: Option<$guard>,)*
        }

        impl Default for Guards {
            /// All on.
            fn default() -> Self {
                Self { $($field: Some($guard::default())),* }
            }
        }

        tipoff_core::setters!(Guards { $($field: Option<$guard>),* });

        impl Guards {
            /// All off, to measure what they do. The test then flags innocent people.
            pub fn none() -> Self {
                Self { $($field: None),* }
            }

            pub(super) fn active(&self) -> impl Iterator<Item = &dyn Guard> {
                [$(self.$field.as_ref().map(|guard| guard as &dyn Guard)),*].into_iter().flatten()
            }

            pub(super) fn validate(&self) -> Result<(), Error> {
                $(self.$field.iter().try_for_each($guard::validate)?;)*
                Ok(())
            }
        }
    };
}

guards! {
    late_dates: LateDates,
    after_hours_price: AfterHoursPrice,
    last_day: LastDay,
    same_day_move: SameDayMove,
    wins_without_news: WinsWithoutNews,
    follows_moves: FollowsMoves,
    follows_news: FollowsNews,
    follows_trend: FollowsTrend,
    basket: Basket,
    timing_only: TimingOnly,
    closed_early: ClosedEarly,
    public_date: PublicDate,
    known_deal: KnownDeal,
    rumour: Rumour,
    crowd: Crowd,
    price_trend: PriceTrend,
    peer_deals: PeerDeals
}

/// If the bets go with or against `signal`, beyond `test_z` in this test or `investor_z` in all
/// of the investor's: the null that draws only events before which the signal was the same.
fn given(test: &TestRecord, signal: Signal, test_z: f64, investor_z: f64) -> Option<Null<'static>> {
    let follows = test.investor.agreement(signal).z().abs() > investor_z
        || agreement(test.bets, signal).z().abs() > test_z;
    follows.then(|| Box::new(move |bet: &ScoredBet| bet.pmf_given(signal)) as Null)
}

/// The news on each bet's side. It is cut at 6 sigmas, so that one event does not decide.
fn winnings(bets: &[ScoredBet]) -> crate::stats::Moments {
    bets.iter().map(|bet| bet.won().clamp(-6.0, 6.0)).collect()
}

/// Explains the positions that have `cue`. They are a habit if their count on that side, less
/// `tips`, has a binomial tail below `habit_chance`. Otherwise `is_possible` decides, from the side
/// and the tail of the whole count.
fn cued(
    trader: &TimingRecord,
    cue: Cue,
    habit_chance: f64,
    tips: u16,
    is_possible: impl Fn(Side, f64) -> bool,
) -> Vec<Explained> {
    let by_side = [Side::Buy, Side::Sell].map(|side| {
        let own = || trader.positions.iter().filter(move |rated| rated.position.side == side);
        let (count, all) =
            (own().filter(|rated| rated.position.cues.has(cue)).count(), own().count());
        let tail = |count| binomial_tail(count, all, trader.hazard(side, cue).base_rate());
        match tail(count.saturating_sub(tips.into())) < habit_chance {
            true => Explained::Habit,
            false if is_possible(side, tail(count)) => Explained::Possibly,
            false => Explained::No,
        }
    });
    let positions = trader.positions.iter().map(|rated| rated.position);
    positions
        .map(|p| if p.cues.has(cue) { by_side[p.side as usize] } else { Explained::No })
        .collect()
}

/// The chance of at least `count` among `all`, each with the chance `rate`.
fn binomial_tail(count: usize, all: usize, rate: f64) -> f64 {
    let tail = |fewer: usize| Some(Binomial::new(rate, all as u64).ok()?.sf(fewer as u64));
    count.checked_sub(1).and_then(tail).unwrap_or(1.0)
}
