use super::{Guard, GuardLabel, Null};
use crate::evidence::record::{ScoredBet, TestRecord};
use crate::evidence::statistic::{LEVELS, MIDDLE, score};
use crate::evidence::thresholds::thresholds;

thresholds! {
    /// People bet only before news that is known to be large, such as earnings. The plain null
    /// draws smaller news too, and so understates how far luck can carry them.
    ///
    /// If the bets meet larger news than their companies' usual, a second null keeps the size of
    /// each event and leaves only its sign to chance. Picking large news is independent of guessing
    /// its sign, so the evidence must stand out among the placebos of all who pick it.
    TimingOnly {
        /// The z-score of the news's size above which the bets pick large news.
        size_z: f64 = 2.0,
        /// Sigmas from which news is large. Signs are drawn from the company's large events for
        /// large news, and from its small ones for small news.
        large_news: f64 = 2.0,
    }
}

impl Guard for TimingOnly {
    fn label(&self) -> GuardLabel {
        GuardLabel::new(
            "timing_only",
            "trades before large news, but is not clearly right about it",
        )
    }

    fn second_null(&self, test: &TestRecord) -> Option<Null<'_>> {
        let (mut excess, mut variance) = (0.0, 1e-9);
        for bet in test.bets {
            // Bets count as far as they look like tips.
            let weight = f64::from(bet.tip_chance.iter().sum::<f32>());
            let (mean, spread) = bet.pool.size;
            excess += weight * (bet.level().abs_diff(MIDDLE) as f64 - mean);
            variance += weight * weight * spread;
        }
        let null = |bet: &ScoredBet| {
            let (pool, size) = (&bet.pool.pmf, bet.level().abs_diff(MIDDLE));
            let is_large = |size: usize| score(MIDDLE + size) >= self.large_news;
            let alike = (1..=MIDDLE).filter(|&other| is_large(other) == is_large(size));
            let (up, down) =
                alike.fold((0.0, 0.0), |s, k| (s.0 + pool[MIDDLE + k], s.1 + pool[MIDDLE - k]));
            let up = if size == 0 { 1.0 } else { up / (up + down) };
            let mut pmf = [0.0; LEVELS];
            pmf[MIDDLE + size] += up;
            pmf[MIDDLE - size] += 1.0 - up;
            pmf
        };
        (excess > self.size_z * variance.sqrt()).then(|| Box::new(null) as Null)
    }
}
