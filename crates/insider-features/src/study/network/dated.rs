//! Distances that count only the seats held at the time.

use foldhash::HashMap;
use jiff::civil::Date;

use super::{InsiderNetwork, Search};
use crate::study::{CompanyId, InvestorId};

impl InsiderNetwork<'_> {
    /// As [`Self::distances`], over the seats held on each investor's date.
    pub fn distances_on(
        &self,
        company: CompanyId,
        investors: &[(InvestorId, Date)],
    ) -> Vec<Option<u32>> {
        let spans: Vec<_> = investors.iter().map(|&(id, date)| (id, date, date)).collect();
        self.distances_during(company, &spans)
    }

    /// As [`Self::distances`], over the seats held at any time from each investor's first date to
    /// their last. At worst O(memberships) for each distinct set of seats.
    pub fn distances_during(
        &self,
        company: CompanyId,
        investors: &[(InvestorId, Date, Date)],
    ) -> Vec<Option<u32>> {
        let ids: Vec<_> = investors.iter().map(|span| span.0).collect();
        let ever = self.distances(company, &ids);
        if self.starts.is_empty() && self.ends.is_empty() {
            return ever;
        }
        let mut searches = HashMap::default();
        let distance =
            |(&(investor, first, last), ever): (&(InvestorId, Date, Date), Option<u32>)| {
                let holds = |seat: &&CompanyId| {
                    self.market.is_insider_during(investor, **seat, first, last)
                };
                let mut held = self.seats(investor).iter().filter(holds).peekable();
                ever.and(held.peek())?;
                if holds(&&company) {
                    return Some(0);
                }
                // Spans between the same appointments and departures see the same seats.
                let begun = self.starts.partition_point(|&start| start <= last);
                let ended = self.ends.partition_point(|&end| end < first);
                let sits =
                    move |person, seat| self.market.is_insider_during(person, seat, first, last);
                let neighbours = |from: CompanyId| {
                    let bridges = self.bridges[from.index()]
                        .iter()
                        .filter(move |&&bridge| sits(bridge, from));
                    bridges.flat_map(move |&bridge| {
                        self.seats(bridge).iter().copied().filter(move |&to| sits(bridge, to))
                    })
                };
                let search = searches.entry((begun, ended)).or_insert_with(|| Search::new(company));
                search.steps(held.copied(), neighbours)
            };
        investors.iter().zip(ever).map(distance).collect()
    }
}
