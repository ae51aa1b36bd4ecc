//! How a folder is read, and a config file for it.

use serde_json::Value;
use tipoff::Table;
use tipoff::io::{Inspection, Join, Loaded, ReadParams, SkippedRow};
use tipoff::market::{Instrument, Trade};

use crate::words::some_of;
use crate::{Page, PageTable, Section};

/// The rows of each table that are shown.
const FEW: usize = 5;
/// The reasons for skipping a row that are shown.
const REASONS: usize = 12;

/// The problems, each table's columns and first rows, and what joins.
pub fn inspection_page(found: &Inspection) -> Page {
    let mut problems = Section::new("Problems");
    for (number, problem) in (1..).zip(&found.problems) {
        let guess =
            problem.guess.as_ref().map(|guess| format!(" To read on, `{guess}` was guessed."));
        problems.say(format!("{number}. {}.{}", problem.message, guess.unwrap_or_default()));
    }
    if found.problems.is_empty() {
        problems.say("None: `screen` reads this folder as shown below.");
    }
    let mut sections = vec![problems];
    if let Some(loaded) = &found.loaded {
        sections.extend([Section::read(&loaded.account), rows(loaded), skipped(loaded)]);
        sections.push(joins(&found.joins));
    }
    Page::new("How the files are read", sections)
}

fn rows(Loaded { market, .. }: &Loaded) -> Section {
    let trades: Vec<_> = market.trades().take(FEW).collect();
    let news: Vec<_> = market.announcements().take(FEW).collect();
    let prices: Vec<_> = market.prices().take(FEW).collect();
    let option = |trade: &Trade| {
        let kind = if trade.instrument == Instrument::Put { "put" } else { "call" };
        let terms = [trade.strike.map(|n| n.to_string()), trade.expiry.map(|day| day.to_string())];
        let terms =
            terms.into_iter().flatten().fold(kind.to_owned(), |all, term| all + " " + &term);
        (trade.instrument != Instrument::Stock).then_some(terms)
    };
    let exact = |number: Option<f64>| number.map(|number| number.to_string());
    let trades = Table::over(&trades)
        .column("investor", |t| t.investor)
        .column("company", |t| t.company)
        .column("date", |t| t.date.to_string())
        .column("time", |t| t.time.map(|time| time.to_string()))
        .column("side", |t| t.side.name())
        .column("quantity", |t| exact(t.quantity))
        .column("price", |t| exact(t.price))
        .column("value", |t| exact(t.value))
        .column("option", option);
    let news = Table::over(&news)
        .column("announcement of", |n| n.company)
        .column("date", |n| n.date.to_string())
        .column("time", |n| n.time.map(|time| time.to_string()))
        .column("kind", |n| n.kind);
    let prices = Table::over(&prices)
        .column("price of", |p| p.company)
        .column("date", |p| p.date.to_string())
        .column("close", |p| p.close.to_string());
    let mut section = Section::new("Some rows, as understood");
    for table in [trades.finish(), news.finish(), prices.finish()] {
        section.show(PageTable::new(&table));
    }
    section
}

fn skipped(loaded: &Loaded) -> Section {
    let mut rows: Vec<SkippedRow> = Vec::new();
    for row in loaded.skipped.iter() {
        if rows.len() < REASONS && rows.iter().all(|seen| seen.reason != row.reason) {
            rows.push(row);
        }
    }
    let mut section = Section::new("Some skipped rows");
    for row in rows {
        section.say(format!("{}, line {}: {}.", row.file, row.line, row.reason));
    }
    section
}

fn joins(joins: &[Join]) -> Section {
    let mut section = Section::new("What joins");
    for Join { table, joined, lacking, untraded, .. } in joins {
        let listed = |words: &str, ids: &[String]| match ids {
            [] => String::new(),
            _ => format!(" {words}: {}.", some_of(ids)),
        };
        section.say(format!(
            "The {table} have {joined} of the {} traded companies.{}{}",
            joined + lacking.len(),
            listed("Lacking", lacking),
            listed("Not traded", untraded)
        ));
    }
    section
}

/// The `given` settings as TOML. The guesses that got past the problems are there as comments, so
/// that none is taken unread, and so are examples of the other settings.
pub fn config_of(found: &Inspection, given: &ReadParams) -> String {
    const EXAMPLES: [(&str, &str); 11] = [
        ("columns", r#""trades.investor=Client""#),
        ("spellings", r#""side:K=buy""#),
        ("constants", r#""investor={file}""#),
        ("filters", r#""Status!=Open""#),
        ("encoding", r#""windows-1250""#),
        ("date_order", r#""dmy""#),
        ("decimal", r#""comma""#),
        ("time_zone", r#""America/New_York""#),
        ("repeats", r#""once""#),
        ("exact_ids", "true"),
        ("rates", "{ EUR = 1.08 }"),
    ];
    const GUESS: &str = "# a guess: check it, and then remove the first #";
    let stored = |params| serde_json::to_value(params).unwrap_or_default();
    let (own, guessed, mut lines) = (stored(given), stored(&found.guessed), Vec::new());
    for (key, example) in EXAMPLES {
        match (&own[key], &guessed[key]) {
            (Value::Array(_), Value::Array(all)) if all.is_empty() => {
                lines.push(format!("# {key} = [{example}]"));
            }
            (Value::Array(own), Value::Array(all)) => {
                lines.push(format!("{key} = ["));
                lines.extend(own.iter().map(|item| format!("  {item},")));
                lines
                    .extend(all.iter().skip(own.len()).map(|item| format!("  # {item},  {GUESS}")));
                lines.push("]".into());
            }
            (Value::Object(rates), _) if !rates.is_empty() => {
                lines.extend(rates.iter().map(|(code, rate)| format!("{key}.{code:?} = {rate}")));
            }
            (Value::String(_) | Value::Bool(true), _) => {
                lines.push(format!("{key} = {}", own[key]))
            }
            (own, guess) if own != guess => lines.push(format!("# {key} = {guess}  {GUESS}")),
            _ => lines.push(format!("# {key} = {example}")),
        }
    }
    for (table, file) in &given.files {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.clone());
        lines.push(format!("files.{table} = {}", Value::from(file.to_string_lossy())));
    }
    lines.join("\n")
}
