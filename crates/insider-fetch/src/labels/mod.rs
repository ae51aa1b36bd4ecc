//! Labels from regulators' own words: who was sued, and which news was traded on.
//!
//! Both readers go by set phrases, and say what they could not find in place of guessing it.
//!
//! ```
//! use insider_fetch::labels::{Notice, Release, Standing};
//!
//! let release = Release::read(
//!     "Ann Alder and Bo Birch, Jr.",
//!     "The SEC charged Ann Alder with insider trading. Bo Birch is named as a relief defendant.",
//! );
//! assert_eq!(release.parties[0], ("Ann Alder".into(), Standing::Defendant));
//! assert_eq!(release.parties[1], ("Bo Birch, Jr.".into(), Standing::Relief));
//!
//! let notice = Notice::read(
//!     "内幕信息形成于2020年12月1日，公开于2021年1月8日。某甲于2021年1月4日买入“示例科技”，构成内幕交易。",
//! );
//! assert_eq!(notice.company.as_deref(), Some("示例科技"));
//! assert_eq!(notice.disclosed, Some(insider_fetch::date(2021, 1, 8)));
//! assert_eq!(notice.code, None);
//! ```

mod chinese_dates;
mod html;
mod litigation;
mod notice;
mod penalties;
mod release;
mod respondents;

use tipoff_core::Table;

pub use litigation::Defendant;
pub use notice::Notice;
pub use penalties::Penalty;
pub(crate) use penalties::read_codes;
pub use release::{Release, Standing};

/// A name or a notice that is about insider trading, but gave no label.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unlabelled {
    /// The person or company, as far as it was found.
    pub subject: String,
    /// What is lacking or in doubt.
    pub reason: &'static str,
    /// The release or notice.
    pub source: String,
}

impl Unlabelled {
    pub(crate) fn table(rows: &[Self]) -> Table<'_> {
        Table::over(rows)
            .column("subject", |row| &*row.subject)
            .column("reason", |row| row.reason)
            .column("source", |row| &*row.source)
            .finish()
    }
}

/// A regular expression that is compiled on its first use.
macro_rules! pattern {
    ($($text:tt)+) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new(&$($text)+).expect("the pattern is valid"));
        &*PATTERN
    }};
}
use pattern;
