//! The parts of the network that a case shows.

use std::collections::BTreeSet;
use std::iter::{once, successors};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::InsiderNetwork;
use super::search::Search;
use crate::study::{CompanyId, InvestorId};

/// One person's place among one company's insiders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    /// The person.
    pub investor: InvestorId,
    /// The company.
    pub company: CompanyId,
}

impl InsiderNetwork<'_> {
    /// One shortest path from `investor` to the insiders of `company`. The first seat is
    /// the investor's, each next person is an insider of the company before too, and the
    /// last seat is at `company`: one more seat than [`Self::distances`] counts steps.
    /// Empty if there is no path. O(memberships).
    pub fn path(&self, investor: InvestorId, company: CompanyId) -> Vec<Seat> {
        self.path_during(investor, company, Date::MIN, Date::MAX)
    }

    /// [`Self::path`] over the seats held at any time from `first` to `last`.
    pub fn path_during(
        &self,
        investor: InvestorId,
        company: CompanyId,
        first: Date,
        last: Date,
    ) -> Vec<Seat> {
        let links = |at| self.links(at, first, last);
        let mut search = Search::new(company);
        let mut nearest = |seats: &mut dyn Iterator<Item = Seat>| {
            let neighbours = |at| links(at).map(|seat| seat.company);
            let steps = |seat: Seat| Some((search.steps(once(seat.company), neighbours)?, seat));
            seats.filter_map(steps).min_by_key(|found| found.0).map(|found| found.1)
        };
        let own = nearest(&mut self.held(investor, first, last));
        let onward = |seat: &Seat| {
            (seat.company != company).then(|| nearest(&mut links(seat.company))).flatten()
        };
        successors(own, onward).collect()
    }

    /// Up to `most` seats: those at the `first` companies in their order, then all others.
    pub fn seats_from(&self, first: &[CompanyId], most: usize) -> Vec<Seat> {
        let mut seen = BTreeSet::new();
        let companies = first.iter().copied().chain(self.market.companies());
        let seats = companies.filter(|&company| seen.insert(company)).flat_map(|company| {
            self.insiders(company).map(move |investor| Seat { investor, company })
        });
        seats.take(most).collect()
    }
}
