//! The hypotheses about how a tippee bets, against which chance is weighed.

/// The number of hypotheses of a [`Statistic`].
pub const HYPOTHESES: usize = 16;

/// Scores are rounded to this many levels, with no news in the middle.
pub const LEVELS: usize = 21;

/// The level of no news.
pub(super) const MIDDLE: usize = LEVELS / 2;

/// The size of the news at each level from the middle up, in sigmas.
const SIZES: [f64; MIDDLE + 1] = [0.0, 0.5, 1.0, 1.5, 2.0, 2.75, 3.75, 5.0, 7.0, 10.0, 14.0];

/// The probability of each of the [`LEVELS`] of news, from the worst to the best.
pub type NewsPmf = [f64; LEVELS];

/// The level nearest to `score`.
pub(super) fn level(score: f64) -> usize {
    let steps = SIZES.windows(2).filter(|two| score.abs() >= two[0].midpoint(two[1])).count();
    if score < 0.0 { MIDDLE - steps } else { MIDDLE + steps }
}

/// The score that `level` stands for.
pub(super) fn score(level: usize) -> f64 {
    SIZES[level.abs_diff(MIDDLE)].copysign(level as f64 - MIDDLE as f64)
}

/// What is known of a bet before the news. It holds nothing of the outcome.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stake {
    /// The odds that it is a tip rather than a habit, for a tippee with a typical number of tips.
    pub odds: f64,
    /// Trading days from its last trade to day 0.
    pub lag: u16,
    /// For a household, how many of its accounts took part.
    pub accounts: Option<u8>,
}

/// Says how tippees bet, under each of [`HYPOTHESES`] equally likely hypotheses. tipoff turns that
/// into a likelihood ratio, and measures how often chance reaches it. So a statistic decides whom
/// the test can find, and cannot change its error rate.
///
/// ```
/// use insider_features::evidence::{EvidenceParams, Statistic};
///
/// /// A tippee is right nine times in ten, however small the news.
/// struct Wins;
///
/// impl Statistic for Wins {
///     fn name(&self) -> &str { "wins" }
///     fn appeal(&self, _: usize, news: f64) -> f64 { if news > 0.0 { 0.9 } else { 0.1 } }
/// }
///
/// assert!(EvidenceParams::default().statistic(Wins).validate().is_ok());
/// ```
pub trait Statistic: Send + Sync {
    /// A short name for the saved settings.
    fn name(&self) -> &str;

    /// The chance, from 0 to 1, that a tippee takes a side for which the news will be `news`
    /// sigmas.
    fn appeal(&self, hypothesis: usize, news: f64) -> f64;

    /// The odds that `stake` is a tip. By default they are scaled by 0.15, 0.7, 3 and 15 in turn.
    /// For a household, the last of these is that its tips are the bets which it places together.
    fn odds(&self, hypothesis: usize, stake: Stake) -> f64 {
        match (hypothesis % 4, stake.accounts) {
            (3, Some(1)) => 0.2 * stake.odds,
            (3, Some(_)) => stake.odds.max(5.0),
            (scale, _) => [0.15, 0.7, 3.0, 15.0][scale] * stake.odds,
        }
    }

    /// [`Self::odds`] under every hypothesis. There is no need to implement it.
    fn all_odds(&self, stake: Stake) -> [f64; HYPOTHESES] {
        std::array::from_fn(|hypothesis| self.odds(hypothesis, stake))
    }
}

/// The default statistic: a tippee acts on news above a threshold `c` of 1, 2, 4 or 7 sigmas,
/// and is sometimes wrong. With the logistic function `S`, the appeal of news `y` is
/// `S(2(y - c)) + 0.08 S(2(-y - c))`.
#[derive(Clone, Copy, Debug, Default)]
pub struct LargeNews;

impl Statistic for LargeNews {
    fn name(&self) -> &str {
        "large_news"
    }

    fn appeal(&self, hypothesis: usize, news: f64) -> f64 {
        let threshold = [1.0, 2.0, 4.0, 7.0][hypothesis / 4 % 4];
        let logistic = |y: f64| 1.0 / (1.0 + (-2.0 * (y - threshold)).exp());
        logistic(news) + 0.08 * logistic(-news)
    }
}
