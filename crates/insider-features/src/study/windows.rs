//! Which period each trade falls in.

use jiff::civil::Date;

use super::calendar::{day_number, slot};
use super::events::Event;
use super::hours::MarketHours;
use crate::TimeOfDay;

/// Where a trade stands in relation to the company's events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Period {
    /// In the window before the event at this position in
    /// [`CompanyStudy::events`](crate::CompanyStudy::events).
    Before(usize),
    /// On the day of a release, with times that do not tell which came first.
    UnknownOrder,
    /// After a release, up to the end of its day 0. It belongs to neither period.
    EventDay,
    /// On any other day: the paper's non-announcement period.
    Ordinary,
}

#[derive(Clone, Copy)]
enum Role {
    Ordinary,
    Window(u32),
    Release(u32),
    Reaction,
}

/// The role of every calendar day, for one window length.
pub(crate) struct Windows<'a> {
    first_day: usize,
    roles: Vec<Role>,
    events: &'a [Event],
    hours: MarketHours,
}

impl<'a> Windows<'a> {
    pub fn new(events: &'a [Event], days: &[Date], length: usize, hours: MarketHours) -> Self {
        // A weekend or holiday can put a company's first record before its first trading day.
        let first_day = days.first().map_or(0, |&day| day_number(day).saturating_sub(14));
        let offset = |date: Date| day_number(date).saturating_sub(first_day);
        let mut roles = vec![Role::Ordinary; days.last().map_or(0, |&day| offset(day) + 1)];
        // Earlier events are written last, so that they own the days that two share.
        for (i, event) in events.iter().enumerate().rev() {
            let start = slot(days, event.date).checked_sub(length).map_or(0, |d| offset(days[d]));
            let release = offset(event.date);
            roles[start..release].fill(Role::Window(i as u32));
            roles[release..=offset(days[event.day])].fill(Role::Reaction);
            roles[release] = Role::Release(i as u32);
        }
        Self { first_day, roles, events, hours }
    }

    pub fn period(&self, day_number: usize, time: Option<TimeOfDay>) -> Period {
        match day_number.checked_sub(self.first_day).and_then(|day| self.roles.get(day)) {
            None | Some(Role::Ordinary) => Period::Ordinary,
            Some(Role::Reaction) => Period::EventDay,
            Some(&Role::Window(event)) => Period::Before(event as usize),
            Some(&Role::Release(event)) => {
                let release = self.events[event as usize].time;
                if self.hours.precedes(time, release) {
                    Period::Before(event as usize)
                } else if self.hours.precedes(release, time) {
                    Period::EventDay
                } else {
                    Period::UnknownOrder
                }
            }
        }
    }
}
