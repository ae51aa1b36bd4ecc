use std::fmt;

use serde::{Deserialize, Serialize};

/// One of the tables of a market, or of a supervised study.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TableKind {
    /// Who bought or sold what, and when. The only table that is required.
    Trades,
    /// When each company released news.
    Announcements,
    /// Daily closes.
    Prices,
    /// Share splits.
    Splits,
    /// Who is an insider of which company.
    Insiders,
    /// The whole market's daily return.
    Factors,
    /// Attributes of investors, such as a region.
    Investors,
    /// Companies' other ids, exchange and industry.
    Companies,
    /// The events to compute indicators for.
    Events,
    /// Financial statements.
    Statements,
    /// Ratios and other measures that a vendor has computed.
    Ratios,
    /// The largest shareholders.
    Holders,
    /// Meetings, pay and the board.
    Governance,
    /// News reports.
    News,
    /// Words that are good or bad news.
    Lexicon,
    /// Who was charged or sanctioned.
    Defendants,
    /// When companies may not be traded. Only the check of rules reads it.
    Restricted,
}

impl TableKind {
    /// The tables of a market, in the order in which they are read.
    pub const ALL: &'static [Self] = &[
        Self::Trades,
        Self::Announcements,
        Self::Prices,
        Self::Splits,
        Self::Insiders,
        Self::Factors,
        Self::Investors,
    ];

    /// The tables that are no part of a market.
    pub const OTHERS: &'static [Self] = &[
        Self::Companies,
        Self::Events,
        Self::Statements,
        Self::Ratios,
        Self::Holders,
        Self::Governance,
        Self::News,
        Self::Lexicon,
        Self::Defendants,
        Self::Restricted,
    ];

    /// The table with this name, in any letter case.
    pub(super) fn called(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .chain(Self::OTHERS)
            .copied()
            .find(|own| own.name().eq_ignore_ascii_case(name))
    }

    /// The name of its file, such as `trades`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Trades => "trades",
            Self::Announcements => "announcements",
            Self::Prices => "prices",
            Self::Splits => "splits",
            Self::Insiders => "insiders",
            Self::Factors => "factors",
            Self::Investors => "investors",
            Self::Companies => "companies",
            Self::Events => "events",
            Self::Statements => "statements",
            Self::Ratios => "ratios",
            Self::Holders => "holders",
            Self::Governance => "governance",
            Self::News => "news",
            Self::Lexicon => "lexicon",
            Self::Defendants => "defendants",
            Self::Restricted => "restricted",
        }
    }
}

impl fmt::Display for TableKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
