//! Innocent people who are right before the news more often than chance.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use tipoff_core::Stream;

use super::orders::{Book, Order, coin, shortly_before};
use super::world::{Company, FIRST_DAY, QUARTER, SECTORS, World, season_start};
use super::{Error, MarketParams, Part};

/// A situation in which a plain test of who wins before news accuses the innocent.
/// How strong it is varies with the seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum InnocentCase {
    /// News comes out after the close and is dated the next day. Some react that
    /// evening, at a price that holds half to all of it.
    AfterHours,
    /// The same, but every trade price in the file is a copy of the close.
    ImputedPrices,
    /// Announcements are dated a day late and the price follows through. Some
    /// react on the true day.
    LateDates,
    /// News is often followed within days by more in the same direction. Some
    /// react to the first.
    FollowUps,
    /// Sectors move together and report in the same days. Some trade a whole
    /// sector before its earnings.
    SectorBaskets,
    /// Prices and news lean up in a bull run and then down. Some follow the trend.
    TrendFollowers,
    /// Closes often repeat the day before. Some trade towards the true value.
    StalePrices,
    /// Closes jump between bid and ask. Some buy at the bid and sell at the ask.
    BidAskBounce,
    /// Some trade so much that the price follows them over the next days.
    OwnImpact,
    /// There is no price table, and some trade far from the true value, in their favour.
    NoPriceTable,
    /// Some sell a large portfolio in one day, just as its main sector is about to report.
    Liquidators,
    /// Quarterly results dwarf other news and carry no kind. Some bet on them alone, with no edge.
    EarningsBettors,
}

impl InnocentCase {
    /// Every case.
    pub const ALL: [Self; 12] = [
        Self::AfterHours,
        Self::ImputedPrices,
        Self::LateDates,
        Self::FollowUps,
        Self::SectorBaskets,
        Self::TrendFollowers,
        Self::StalePrices,
        Self::BidAskBounce,
        Self::OwnImpact,
        Self::NoPriceTable,
        Self::Liquidators,
        Self::EarningsBettors,
    ];

    /// The name that [`FromStr`](std::str::FromStr) reads, such as `after-hours`.
    pub fn name(self) -> &'static str {
        match self {
            Self::AfterHours => "after-hours",
            Self::ImputedPrices => "imputed-prices",
            Self::LateDates => "late-dates",
            Self::FollowUps => "follow-ups",
            Self::SectorBaskets => "sector-baskets",
            Self::TrendFollowers => "trend-followers",
            Self::StalePrices => "stale-prices",
            Self::BidAskBounce => "bid-ask-bounce",
            Self::OwnImpact => "own-impact",
            Self::NoPriceTable => "no-price-table",
            Self::Liquidators => "liquidators",
            Self::EarningsBettors => "earnings-bettors",
        }
    }
}

impl std::str::FromStr for InnocentCase {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown = || Error::Param { name: "case", need: "an innocent case", got: name.into() };
        Self::ALL.into_iter().find(|case| case.name() == name).ok_or_else(unknown)
    }
}

/// Adds each case's traders, and returns the number of all investors.
pub(super) fn populate(params: &MarketParams, world: &mut World, book: &mut Book) -> usize {
    let mut investors = params.investors;
    for case in InnocentCase::ALL.into_iter().filter(|&case| params.has(case)) {
        let rng = &mut params.stream(Part::Case, case as usize);
        let priced_in = rng.random_range(0.5..1.0);
        let newcomers = investors..investors + params.investors.div_ceil(8);
        investors = newcomers.end;
        for investor in newcomers {
            let zeal = rng.random_range(0.2..0.9);
            let mut trader = Trader { rng, investor, zeal, priced_in };
            match case {
                InnocentCase::SectorBaskets => trader.trade_sector(world, book),
                InnocentCase::Liquidators => trader.liquidate(world, book),
                _ => {
                    let count = trader.rng.random_range(1..6);
                    for company in world.pick_companies(trader.rng, count) {
                        let orders = trader.trade_company(case, &mut world.companies[company]);
                        orders.into_iter().for_each(|order| book.place(company, order));
                    }
                }
            }
        }
    }
    investors
}

struct Trader<'a> {
    rng: &'a mut Stream,
    investor: usize,
    /// The share of chances that they take.
    zeal: f64,
    /// The share of the news in an after-hours price.
    priced_in: f64,
}

impl Trader<'_> {
    fn order(&mut self, day: usize, view: f64) -> Order {
        Order::new(self.rng, self.investor, day, view)
    }

    fn trade_company(&mut self, case: InnocentCase, company: &mut Company) -> Vec<Order> {
        use InnocentCase::*;
        let mut orders = Vec::new();
        let look_back = [20, 60, 120, 250][self.rng.random_range(0..4)];
        let noticed = self.rng.random_range(0.0..2.0);
        for news in company.news.clone() {
            if !self.rng.random_bool(self.zeal) || news.size.abs() < noticed {
                continue;
            }
            orders.extend(match case {
                AfterHours | ImputedPrices => {
                    let premium = self.priced_in * news.size * company.sigma[news.day];
                    Some(Order { premium, ..self.order(news.day - 1, news.size) })
                }
                LateDates => Some(self.order(news.day, news.size)),
                FollowUps => {
                    let day = news.day + self.rng.random_range(1..=2);
                    Some(self.order(day, news.size))
                }
                EarningsBettors if news.size.abs() > 3.0 => {
                    let (day, view) = (shortly_before(self.rng, news.day), coin(self.rng));
                    Some(self.order(day, view))
                }
                _ => None,
            });
        }
        for day in FIRST_DAY..company.returns.len() - 5 {
            let daily_chance = match case {
                OwnImpact => 0.08,
                NoPriceTable => 0.3,
                _ => 1.0,
            };
            if !self.rng.random_bool(daily_chance * self.zeal) {
                continue;
            }
            let (sigma, any_side) = (company.sigma[day], coin(self.rng));
            orders.extend(match case {
                TrendFollowers if day % 5 == self.investor % 5 => {
                    Some(self.order(day, company.trend(day - 1, look_back)))
                }
                StalePrices => {
                    let unquoted = company.trend(day, day - company.quoted[day]);
                    (unquoted.abs() > (0.5 + noticed) * sigma).then(|| self.order(day, unquoted))
                }
                BidAskBounce if day % 4 == self.investor % 4 => {
                    Some(self.order(day, -company.bounce[day]))
                }
                OwnImpact => {
                    let push = any_side * sigma * self.priced_in;
                    company.returns[day..day + 5].iter_mut().for_each(|change| *change += push);
                    Some(self.order(day, any_side).times(50.0))
                }
                NoPriceTable => {
                    let premium = -any_side * sigma * 2.0 * self.priced_in;
                    Some(Order { premium, ..self.order(day, any_side) })
                }
                _ => None,
            });
        }
        orders
    }

    /// Takes one view of a sector each quarter, on one day or company by company.
    fn trade_sector(&mut self, world: &World, book: &mut Book) {
        let (sector, at_once) = (self.rng.random_range(0..SECTORS), self.rng.random_bool(0.5));
        for quarter in 0..world.dates.len() / QUARTER {
            let season = quarter * QUARTER + season_start(sector);
            let view = coin(self.rng);
            if self.rng.random_bool(self.zeal) {
                for company in (sector..world.companies.len()).step_by(SECTORS).take(30) {
                    let reports =
                        world.companies[company].news.iter().find(|news| news.day >= season);
                    let own_date = reports.filter(|_| !at_once).map_or(season, |news| news.day);
                    let day = own_date - if at_once { 1 } else { self.rng.random_range(1..=3) };
                    book.place(company, self.order(day, view));
                }
            }
        }
    }

    fn liquidate(&mut self, world: &World, book: &mut Book) {
        let sector = self.rng.random_range(0..SECTORS);
        for _ in 0..self.rng.random_range(1..4) {
            let quarter = self.rng.random_range(0..world.dates.len() / QUARTER);
            let day = quarter * QUARTER + season_start(sector) - self.rng.random_range(1..=2);
            for company in 0..world.companies.len().min(300) {
                if company % SECTORS == sector || self.rng.random_bool(self.zeal / 3.0) {
                    book.place(company, self.order(day, -1.0));
                }
            }
        }
    }
}
