//! Orders, and the records that they leave.

use insider_features::{Announcement, MarketBuilder, Price, RecordError, Side, Trade};
use rand::RngExt;
use tipoff_core::Stream;

use super::world::{World, log_normal, normal};
use super::{InnocentCase as Case, MarketParams, Part, company_name};

#[derive(Clone, Copy)]
pub(super) struct Order {
    pub investor: usize,
    pub day: usize,
    /// Shares bought; negative for a sale.
    pub shares: f64,
    /// The log price paid less that day's log close.
    pub premium: f64,
}

impl Order {
    /// An order of a usual size, on the side that the sign of `view` gives.
    pub fn new(rng: &mut Stream, investor: usize, day: usize, view: f64) -> Self {
        Self { investor, day, shares: log_normal(rng, 200.0, 1.0).copysign(view), premium: 0.0 }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { shares: self.shares * factor, ..self }
    }
}

/// 1 or -1.
pub(super) fn coin(rng: &mut Stream) -> f64 {
    if rng.random() { 1.0 } else { -1.0 }
}

/// One of the four days before `day`.
pub(super) fn shortly_before(rng: &mut Stream, day: usize) -> usize {
    day - rng.random_range(1..=4)
}

/// Orders by company, from the traders who decide across companies.
pub(super) struct Book(Vec<Vec<Order>>);

impl Book {
    pub fn new(companies: usize) -> Self {
        Self(vec![Vec::new(); companies])
    }

    pub fn place(&mut self, company: usize, order: Order) {
        self.0[company].push(order);
    }

    pub fn take(&mut self, company: usize) -> Vec<Order> {
        std::mem::take(&mut self.0[company])
    }
}

/// Adds one company's prices, announcements and trades to the market.
pub(super) fn record(
    params: &MarketParams,
    world: &World,
    index: usize,
    orders: &[Order],
    investors: &[String],
    market: &mut MarketBuilder,
) -> Result<(), RecordError> {
    let rng = &mut params.stream(Part::Execution, index);
    let (company, name) = (&world.companies[index], company_name(index));
    let mut level = company.first_price.ln();
    let values = company.returns.iter().map(|change| {
        level = (level + change).clamp(-4.0, 20.0);
        level
    });
    let values: Vec<f64> = values.collect();
    let price = |log: f64| (log.exp() * 1e4).round() / 1e4;
    let close = |day: usize| values[company.quoted[day]] + company.bounce[day];

    if !params.has(Case::NoPriceTable) {
        for (day, &date) in world.dates.iter().enumerate() {
            market.price(Price::new(&name, date, price(close(day))))?;
        }
    }
    for news in &company.news {
        market.announcement(Announcement::new(&name, world.dates[news.listed]))?;
    }
    for order in orders {
        let paid = match params.has(Case::ImputedPrices) {
            true => close(order.day),
            false => close(order.day) + order.premium + 0.003 * normal(rng),
        };
        let side = if order.shares > 0.0 { Side::Buy } else { Side::Sell };
        let trade = Trade::new(&investors[order.investor], &name, world.dates[order.day], side);
        market.trade(trade.filled(order.shares.abs().ceil(), price(paid)))?;
    }
    Ok(())
}

/// Seats people on boards at random, so that the network says nothing about guilt.
pub(super) fn seat_boards(
    params: &MarketParams,
    investors: &[String],
    market: &mut MarketBuilder,
) -> Result<(), RecordError> {
    let rng = &mut params.stream(Part::Boards, 0);
    for investor in investors {
        for _ in 0..1 + usize::from(rng.random_bool(0.18)) {
            market.insider(investor, &company_name(rng.random_range(0..params.companies)))?;
        }
    }
    Ok(())
}
