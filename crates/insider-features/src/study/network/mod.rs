//! The network in which insiders of one company are neighbours.

mod dated;
mod paths;
mod search;

use std::collections::BTreeSet;

use jiff::civil::Date;
pub use paths::Seat;
use search::Search;

use crate::study::{Buckets, CompanyId, InvestorId, Market};

/// Who is an insider of which companies.
#[derive(Clone, Debug)]
pub struct InsiderNetwork<'a> {
    market: &'a Market,
    seats: Vec<Vec<CompanyId>>,
    /// For each company, its insiders who have other seats too.
    bridges: Vec<Vec<InvestorId>>,
    /// For each company, those that share an insider with it.
    neighbours: Buckets<u32>,
    /// The stated first and last days of all seats, each sorted.
    starts: Vec<Date>,
    ends: Vec<Date>,
}

impl<'a> InsiderNetwork<'a> {
    /// Builds the network. O(investors + the squares of each one's seats).
    pub fn new(market: &'a Market) -> Self {
        let mut seats = vec![Vec::new(); market.investors().len()];
        for (id, company) in market.companies().zip(&market.companies) {
            company.ever_insiders().for_each(|insider| seats[insider.index()].push(id));
        }
        let is_bridge = |insider: &InvestorId| seats[insider.index()].len() > 1;
        let bridges: Vec<Vec<InvestorId>> = market
            .companies
            .iter()
            .map(|c| c.ever_insiders().filter(is_bridge).collect())
            .collect();
        let neighbours = bridges.iter().enumerate().flat_map(|(company, own)| {
            let others = own.iter().flat_map(|insider| &seats[insider.index()]);
            let others: BTreeSet<_> = others.filter(|other| other.index() != company).collect();
            others.into_iter().map(move |other| (company, other.0))
        });
        let neighbours = Buckets::new(bridges.len(), neighbours);
        let spans = market.companies.iter().flat_map(|company| &company.insiders);
        let mut starts: Vec<Date> = spans.clone().filter_map(|span| span.start).collect();
        let mut ends: Vec<Date> = spans.filter_map(|span| span.end).collect();
        starts.sort_unstable();
        ends.sort_unstable();
        Self { market, neighbours, seats, bridges, starts, ends }
    }

    /// The steps from each of `investors` to the nearest insider of `company`: 0 for
    /// an insider, 1 for somebody who shares another company with one, and `None`
    /// where no path exists. Every seat counts, whatever its dates. At worst
    /// O(companies + links between them), and for a few people in a small world about the root of
    /// that.
    pub fn distances(&self, company: CompanyId, investors: &[InvestorId]) -> Vec<Option<u32>> {
        // The search runs over companies: a person is as near as their nearest seat.
        let neighbours =
            |from: CompanyId| self.neighbours.get(from.index()).iter().map(|&to| CompanyId(to));
        let (mut search, is_known) = (Search::new(company), company.index() < self.bridges.len());
        let nearest = |&investor| {
            let seats = Some(self.seats(investor)).filter(|seats| is_known && !seats.is_empty())?;
            search.steps(seats.iter().copied(), neighbours)
        };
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

    fn insiders(&self, company: CompanyId) -> impl Iterator<Item = InvestorId> {
        self.market.companies.get(company.index()).into_iter().flat_map(|c| c.ever_insiders())
    }
}
