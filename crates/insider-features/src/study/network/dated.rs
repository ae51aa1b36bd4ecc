//! Distances that count only the seats held at the time.

use foldhash::HashMap;
use jiff::civil::Date;

use super::{InsiderNetwork, Search, Seat};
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
                let neighbours = |at| self.links(at, first, last).map(|seat| seat.company);
                let search = searches.entry((begun, ended)).or_insert_with(|| Search::new(company));
                search.steps(held.copied(), neighbours)
            };
        investors.iter().zip(ever).map(distance).collect()
    }

    /// The seats that `investor` held at any time from `first` to `last`.
    pub(super) fn held(
        &self,
        investor: InvestorId,
        first: Date,
        last: Date,
    ) -> impl Iterator<Item = Seat> {
        let holds =
            move |&&seat: &&CompanyId| self.market.is_insider_during(investor, seat, first, last);
        self.seats(investor).iter().filter(holds).map(move |&company| Seat { investor, company })
    }

    /// All the seats of that time of those who then sat at `company`, and who have others.
    pub(super) fn links(
        &self,
        company: CompanyId,
        first: Date,
        last: Date,
    ) -> impl Iterator<Item = Seat> {
        let bridges = self.bridges.get(company.index()).into_iter().flatten().copied();
        let sits =
            move |&bridge: &InvestorId| self.market.is_insider_during(bridge, company, first, last);
        bridges.filter(sits).flat_map(move |bridge| self.held(bridge, first, last))
    }
}
