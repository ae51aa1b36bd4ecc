//! The steps between a company and people, by breadth-first search from both ends.

use foldhash::HashMap;

use crate::study::CompanyId;

/// The companies within some steps of a start.
#[derive(Default)]
struct Ball {
    steps: HashMap<CompanyId, u32>,
    /// Those that are furthest out.
    rim: Vec<CompanyId>,
    radius: u32,
}

impl Ball {
    fn restart(&mut self, companies: impl Iterator<Item = CompanyId>) {
        self.steps.clear();
        self.rim.clear();
        self.rim.extend(companies);
        self.steps.extend(self.rim.iter().map(|&company| (company, 0)));
        self.radius = 0;
    }

    fn grow<I: Iterator<Item = CompanyId>>(&mut self, neighbours: impl Fn(CompanyId) -> I) {
        self.radius += 1;
        for other in std::mem::take(&mut self.rim).into_iter().flat_map(neighbours) {
            self.steps.entry(other).or_insert_with(|| {
                self.rim.push(other);
                self.radius
            });
        }
    }
}

/// A ball around one company, which grows only as far as the people asked about make worthwhile.
pub(super) struct Search {
    around: Ball,
    person: Ball,
    /// The companies that have been searched from people's ends.
    spent: usize,
}

impl Search {
    pub fn new(company: CompanyId) -> Self {
        let mut search = Self { around: Ball::default(), person: Ball::default(), spent: 0 };
        search.around.restart([company].into_iter());
        search
    }

    /// The steps to the nearest of `seats`. `neighbours` must be the same in every call.
    pub fn steps<I: Iterator<Item = CompanyId>>(
        &mut self,
        seats: impl Iterator<Item = CompanyId>,
        neighbours: impl Fn(CompanyId) -> I + Copy,
    ) -> Option<u32> {
        let Self { around, person, spent } = self;
        person.restart(seats);
        loop {
            let met = person.rim.iter().filter_map(|company| around.steps.get(company)).min();
            if met.is_some() || person.rim.is_empty() || around.rim.is_empty() {
                return met.map(|steps| steps + person.radius);
            }
            if around.steps.len() <= *spent + person.rim.len() {
                around.grow(neighbours);
            } else {
                *spent += person.rim.len();
                person.grow(neighbours);
            }
        }
    }
}
