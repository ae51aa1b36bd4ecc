//! What was read, and how it was measured.

use tipoff::io::ColumnUse;
use tipoff::market::{Benchmark, EventSource};

use super::ScreenReport;
use crate::words::{count, number, some_of, whole};
use crate::{PageTable, Section};

/// A field and the columns that it is read from.
fn source(columns: &[ColumnUse]) -> String {
    let headers: Vec<_> = columns.iter().map(|column| format!("\"{}\"", column.header)).collect();
    match columns {
        [only] if only.header == only.field => only.header.clone(),
        [only] => format!("{} = {}", only.field, headers[0]),
        _ => format!("{} = ({})", columns[0].field, some_of(&headers)),
    }
}

impl Section {
    /// What was read from a market's files: rows used and skipped, and the columns taken.
    pub fn read(account: &tipoff::io::ReadReport) -> Self {
        let mut section = Self::new("What was read");
        for table in &account.tables {
            let by_field = table.columns.chunk_by(|a, b| a.field == b.field);
            let columns: Vec<String> = by_field.map(source).collect();
            section.say(format!(
                "{} ({}): {} read, {} used, {} skipped. Columns: {}.",
                table.table,
                some_of(&table.files),
                count(table.rows_read, "row"),
                whole(table.rows_used),
                whole(table.rows_skipped),
                columns.join(", "),
            ));
            if !table.ignored_columns.is_empty() {
                section.say(format!("Ignored columns: {}.", table.ignored_columns.join(", ")));
            }
            for cause in table.skip_causes.iter().take(3) {
                section.say(format!("Skipped {}: {}.", whole(cause.rows), cause.cause));
            }
        }
        account.all_notes().for_each(|note| _ = section.say(note));
        section
    }
}

impl ScreenReport<'_> {
    pub(super) fn read(&self, most: usize) -> Section {
        let Some(input) = self.input else { return Section::default() };
        let mut section = Section::read(&input.account);
        let skipped = input.skipped.table();
        if !skipped.is_empty() {
            section.say("skipped.csv lists every skipped row with its reason.");
        }
        section.show(PageTable::pick(
            &skipped,
            &["file", "line", "reason"],
            0..skipped.len(),
            most,
        ));
        section
    }

    pub(super) fn method(&self) -> Section {
        let (study, gaps) = (&self.screen.params.study, &self.summary.gaps);
        let jumps = format!("price jumps of {} sigma or more", number(study.jump_size));
        let events = match study.events {
            EventSource::Jumps => {
                format!("{jumps}, not announcements; they are tested against each other")
            }
            EventSource::Both => format!("announcements and, tested apart from them, {jumps}"),
            _ => "announcements".into(),
        };
        let kinds = Some(&study.kinds).filter(|kinds| !kinds.is_empty());
        let windows: Vec<String> = study.windows.iter().map(u16::to_string).collect();
        let mut section = Section::new("How it was measured");
        section.say(format!(
            "Events are {events}.{} A bet is net trading in the {} trading days before one{}. Returns are {}.",
            kinds.map(|kinds| format!(" Kinds: {}.", kinds.join(", "))).unwrap_or_default(),
            windows.join(", or "),
            if windows.len() > 1 { "; the evidence is averaged over these" } else { "" },
            match self.summary.benchmark {
                Benchmark::Factors => "measured against the market in the factors table",
                Benchmark::CrossSection => "measured against the mean of all priced companies",
                _ => "raw: there is no factors table that covers the prices, and no cross-section of 20 companies",
            },
        ));
        let unused = self.summary.coverage.unused_trades;
        for (trades, why) in [
            (unused.planned, "made under a plan"),
            (unused.after_hours_price, "priced as if the news were already out"),
        ] {
            if trades > 0 {
                section.say(format!("Not counted as bets: {} {why}.", count(trades, "trade")));
            }
        }
        if gaps.off_scale_trades > 0 {
            section.say(format!(
                "Trade prices and closes are on different scales for {} (in {}), as with adjusted closes, \
                 another currency unit or a typing error. Close-to-close returns are used for them.",
                count(gaps.off_scale_trades, "trade"),
                some_of(&gaps.off_scale),
            ));
        }
        section
    }
}
