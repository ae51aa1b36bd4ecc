//! The network in which insiders of one company are neighbours.

mod paths;

pub use paths::Seat;

use crate::{CompanyId, InvestorId, Market};

/// Who is an insider of which companies.
#[derive(Clone, Debug)]
pub struct InsiderNetwork<'a> {
    market: &'a Market,
    seats: Vec<Vec<CompanyId>>,
    /// For each company, its insiders who have other seats too.
    bridges: Vec<Vec<InvestorId>>,
}

impl<'a> InsiderNetwork<'a> {
    /// Builds the network. O(investors + memberships).
    pub fn new(market: &'a Market) -> Self {
        let mut seats = vec![Vec::new(); market.investors().len()];
        for (id, company) in market.companies().zip(&market.companies) {
            company.insiders.iter().for_each(|insider| seats[insider.index()].push(id));
        }
        let is_bridge = |insider: &&InvestorId| seats[insider.index()].len() > 1;
        let bridges = market
            .companies
            .iter()
            .map(|c| c.insiders.iter().filter(is_bridge).copied().collect())
            .collect();
        Self { market, seats, bridges }
    }

    /// The steps from each of `investors` to the nearest insider of `company`: 0 for
    /// an insider, 1 for somebody who shares another company with one, and `None`
    /// where no path exists. O(companies + investors + memberships).
    pub fn distances(&self, company: CompanyId, investors: &[InvestorId]) -> Vec<Option<u32>> {
        // The search runs over companies: a person is as near as their nearest seat.
        let mut steps = vec![None; self.market.companies.len()];
        let mut crossed = vec![false; self.seats.len()];
        let mut queue = std::collections::VecDeque::from([(company, 0)]);
        if let Some(start) = steps.get_mut(company.index()) {
            *start = Some(0);
        }
        while let Some((company, distance)) = queue.pop_front() {
            let bridges = self.bridges.get(company.index()).into_iter().flatten();
            let fresh =
                bridges.filter(|insider| !std::mem::replace(&mut crossed[insider.index()], true));
            for &other in fresh.flat_map(|&insider| self.seats(insider)) {
                if steps[other.index()].is_none() {
                    steps[other.index()] = Some(distance + 1);
                    queue.push_back((other, distance + 1));
                }
            }
        }
        let nearest =
            |&investor| self.seats(investor).iter().filter_map(|c| steps[c.index()]).min();
        investors.iter().map(nearest).collect()
    }

    /// The number of people who share a company with `investor`.
    pub fn degree(&self, investor: InvestorId) -> usize {
        let seats = self.seats(investor).iter();
        let mut colleagues: Vec<_> = seats.flat_map(|&company| self.insiders(company)).collect();
        colleagues.sort_unstable();
        colleagues.dedup();
        colleagues.len().saturating_sub(1)
    }

    fn seats(&self, investor: InvestorId) -> &[CompanyId] {
        self.seats.get(investor.index()).map_or(&[], Vec::as_slice)
    }

    fn insiders(&self, company: CompanyId) -> &[InvestorId] {
        self.market.companies.get(company.index()).map_or(&[], |company| &company.insiders)
    }
}
