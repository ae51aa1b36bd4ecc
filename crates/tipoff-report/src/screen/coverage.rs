//! Who could be tested, and what more data would change that.

use super::ScreenReport;
use crate::Section;
use crate::words::{count, percent, some_of, whole};

impl ScreenReport<'_> {
    pub(super) fn coverage(&self) -> Section {
        let coverage = self.summary.coverage;
        let mut section = Section::new("Coverage");
        let shift = self.screen.params.study.shift;
        if shift != 0 {
            section
                .say(format!("This is a placebo: every event was moved by {shift} trading days."));
        }
        let volume = coverage
            .share_of_volume
            .map(|share| format!(" and {} of the money traded", percent(share)));
        section.say(format!(
            "{} of {} could be tested, with {} of the trades{}. Company by company, {} of {} could.",
            whole(coverage.investors_tested),
            count(coverage.investors, "investor"),
            percent(coverage.share_of_trades.unwrap_or(0.0)),
            volume.unwrap_or_default(),
            whole(coverage.pairs_tested),
            count(coverage.pairs, "investor-company pair"),
        ));
        let untested = coverage.investors - coverage.investors_tested;
        if untested > 0 {
            section.say(format!(
                "The other {} untested, not cleared: {} made no usable bet before news, and {} too few \
                 for even a perfect record to stand out from chance.",
                if untested == 1 { "one is".into() } else { format!("{} are", whole(untested)) },
                whole(coverage.investors_without_bets),
                whole(untested - coverage.investors_without_bets),
            ));
        }
        self.wishes().into_iter().for_each(|wish| _ = section.say(wish));
        section
    }

    /// What more data would change, wherever it would change something.
    fn wishes(&self) -> Vec<String> {
        let (coverage, gaps) = (self.summary.coverage, &self.summary.gaps);
        let unused = coverage.unused_trades;
        let named =
            |names: &[&str]| format!("{} ({})", count(names.len(), "company"), some_of(names));
        let mut wishes = Vec::new();
        let mut wish =
            |affected: usize, text: String| wishes.extend((affected > 0).then_some(text));
        wish(
            coverage.investors_within_reach,
            format!(
                "Twice the history, or twice the announcements, would make about {} testable.",
                count(coverage.investors_within_reach, "more investor")
            ),
        );
        wish(
            unused.unknown_order,
            format!(
                "Times of day would place {} made on the day of the news, now left out as of unknown order.",
                count(unused.unknown_order, "trade")
            ),
        );
        wish(
            unused.last_day_unverified,
            format!(
                "Times of trades and news, or prices as paid, would admit up to {} made on the last day before the news, now \
                 left out as possible reactions after hours.",
                count(unused.last_day_unverified, "trade")
            ),
        );
        wish(
            coverage.companies_dated_late,
            format!(
                "True release dates would admit the last-day bets in {}: prices often move on the day \
                 before the listed date, so the dates look late.",
                count(coverage.companies_dated_late, "company")
            ),
        );
        wish(
            gaps.without_events.len(),
            format!(
                "Announcements are needed for {}, where there is no news to bet on.",
                named(&gaps.without_events)
            ),
        );
        wish(
            gaps.without_prices.len(),
            format!(
                "Prices (a table of company, date and close) are needed for {}, where no news can be scored.",
                named(&gaps.without_prices)
            ),
        );
        wish(
            gaps.priced_from_trades.len(),
            format!(
                "Closing prices would replace the median trade price in {}.",
                named(&gaps.priced_from_trades)
            ),
        );
        wish(
            coverage.events_unscored,
            format!(
                "More prices would score {} of {}, with {} on them. Each needs a price within five days on \
                 both sides, and the company 15 ordinary returns.",
                whole(coverage.events_unscored),
                count(coverage.events, "event"),
                count(coverage.bets_unscored, "bet"),
            ),
        );
        wishes
    }
}
