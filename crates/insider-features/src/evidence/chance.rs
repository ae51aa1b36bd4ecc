//! The distribution behind a p-value, for the few tests that are shown.

use super::news::CompanyNews;
use super::tail::convolved;
use super::trial::{Wager, draws, plain, points};
use crate::{Bet, CompanyId, CompanyStudy, Evidence};

/// Convolving more bets would take longer than a picture is worth.
const MOST_BETS: usize = 2000;

/// The points that a record of bets would score if each bet met a random draw of its
/// company's own news. A verdict's p-value is at least the [tail](Self::tail): guards and
/// further windows can only raise it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chance {
    /// The points that the record did score.
    pub points: i64,
    /// The lowest total in `chances`.
    pub lowest: i64,
    /// The chance of each total from `lowest` up. Negligible ends are left off.
    pub chances: Vec<f64>,
}

impl Chance {
    /// The chance of at least the points scored.
    pub fn tail(&self) -> f64 {
        self.chances.iter().skip((self.points - self.lowest).max(0) as usize).rev().sum()
    }
}

/// One company's news as the tests see it, for [`Evidence::chance`].
#[derive(Debug)]
pub struct Odds<'a> {
    company: CompanyStudy<'a>,
    news: CompanyNews,
}

impl<'a> Odds<'a> {
    /// O(events).
    pub fn new(company: CompanyStudy<'a>) -> Self {
        Self { news: CompanyNews::new(&company), company }
    }

    /// The company.
    pub fn company(&self) -> &CompanyStudy<'a> {
        &self.company
    }
}

impl Evidence {
    /// The null distribution of the test of `bets`, which are all of one investor's under
    /// one window, in this evidence's order: in one company, or `across` all.
    ///
    /// `None` if no bet or more than 2,000 count, or if `odds` lacks one of their companies.
    pub fn chance<'a>(
        &self,
        bets: &[Bet],
        across: bool,
        odds: impl Fn(CompanyId) -> Option<&'a Odds<'a>>,
    ) -> Option<Chance> {
        let mut wagers = Vec::new();
        for bets in bets.chunk_by(|a, b| a.company == b.company) {
            let odds = odds(bets[0].company)?;
            let first = self.events.partition_point(|event| event.company < bets[0].company);
            for bet in
                bets.iter().filter(|bet| bet.left_out.is_none() && !(across && bet.in_basket))
            {
                let news = odds.news.news.get((bet.event as usize).checked_sub(first)?)?;
                let weight = if across { bet.investor_weight } else { bet.pair_weight };
                wagers.extend(Wager::new(bet, news, &odds.news, weight.into()));
            }
        }
        (1..=MOST_BETS).contains(&wagers.len()).then(|| {
            let draws = draws(&wagers, plain);
            let (chances, lowest, _) = convolved(&draws);
            Chance { points: points(&wagers, &draws), lowest, chances }
        })
    }
}
