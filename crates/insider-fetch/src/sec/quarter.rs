use jiff::ToSpan;
use jiff::civil::Date;

use crate::params::{Period, today};

/// It displays as `2024q1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Quarter {
    pub year: i16,
    pub number: i8,
}

impl Quarter {
    pub fn of(day: Date) -> Self {
        Self { year: day.year(), number: (day.month() + 2) / 3 }
    }

    pub fn all_in(period: Period) -> Vec<Self> {
        let months =
            period.from.first_of_month().series(1.month()).take_while(|&day| day <= period.to);
        let mut quarters: Vec<_> = months.map(Self::of).collect();
        quarters.dedup();
        quarters
    }

    /// Whether its index is complete, which it is by the morning after its last day in New York.
    pub fn is_closed(self) -> bool {
        self < Self::of(today().saturating_sub(2.days()))
    }
}

impl std::fmt::Display for Quarter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}q{}", self.year, self.number)
    }
}
