//! The settings of a study.

use serde::{Deserialize, Serialize};

use super::hours::MarketHours;
use crate::error::{Error, require};

/// Where events come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventSource {
    /// Announcements if the market has any, else jumps.
    #[default]
    Auto,
    /// The listed announcements.
    Announcements,
    /// Large price jumps.
    Jumps,
    /// Announcements, and the jumps that none of them explains.
    Both,
}

/// The price at the end of a trade's horizon, for returns and lenses. The evidence does not use it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ExitPrice {
    /// The close, or the median trade price of a company that has no closes.
    #[default]
    Close,
    /// The median price of the first day with trades, as Goel, Hansen and Kanniainen have it.
    MedianTrade,
}

/// How a market's events, windows and returns are defined.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StudyParams {
    /// Lengths of the window before an event, in trading days: one to eight of
    /// them, each 1 to 250. The evidence averages over them; returns
    /// and lenses use the shortest.
    pub windows: Vec<u16>,
    /// Calendar days over which a trade's return is measured.
    pub horizon: u16,
    /// The price at its end.
    pub exit_price: ExitPrice,
    /// The kinds of announcement to use, in any letter case; empty for all.
    pub kinds: Vec<String>,
    /// Where events come from.
    pub events: EventSource,
    /// The smallest abnormal move that is a jump, in local sigmas.
    pub jump_size: f64,
    /// The exchange's hours.
    pub hours: MarketHours,
    /// Moves every event by this many trading days, wrapping around. Any value
    /// but zero makes the study a placebo.
    pub shift: i32,
}

impl Default for StudyParams {
    /// The shortest window, of 4 trading days, and the horizon of 7 calendar days are those
    /// of Goel, Hansen and Kanniainen, appendix B.
    fn default() -> Self {
        Self {
            windows: vec![4, 15, 30],
            horizon: 7,
            exit_price: ExitPrice::Close,
            kinds: Vec::new(),
            events: EventSource::Auto,
            jump_size: 3.0,
            hours: MarketHours::default(),
            shift: 0,
        }
    }
}

tipoff_core::setters!(StudyParams {
    windows: Vec<u16>,
    horizon: u16,
    exit_price: ExitPrice,
    kinds: Vec<String>,
    events: EventSource,
    jump_size: f64,
    hours: MarketHours,
    shift: i32,
});

impl StudyParams {
    /// Checks the settings alone.
    ///
    /// # Errors
    /// [`Error::Param`] for a setting out of range.
    pub fn validate(&self) -> Result<(), Error> {
        let Self { windows, horizon, jump_size, hours, .. } = self;
        let windows: std::collections::BTreeSet<_> = windows.iter().copied().collect();
        let fit = (1..=8).contains(&windows.len()) && windows.iter().all(|w| (1..=250).contains(w));
        require(fit, "windows", "one to eight lengths of 1 to 250 trading days", &self.windows)?;
        require((1..=366).contains(horizon), "horizon", "1 to 366 days", horizon)?;
        require((2.0..=50.0).contains(jump_size), "jump_size", "2 to 50 sigmas", jump_size)?;
        require(hours.open < hours.close, "hours", "an opening before the close", hours)
    }
}
