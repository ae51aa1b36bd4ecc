//! Reads and writes real files through the public API.

#[cfg(feature = "parquet")]
mod arrow;
mod binary;
mod columns;
mod defendants;
mod exports;
mod folders;
mod joins;
mod labels;
mod layouts;
mod links;
mod meanings;
mod money;
mod options;
mod people;
mod prices;
mod properties;
mod reports;
mod rules;
mod spellings;
mod teaching;
mod undoing;
mod unread;
mod vendors;
mod writing;

use std::fs;

use insider_features::Trade;
use insider_io::{Error, Loaded, ReadParams, read_market};
use tempfile::TempDir;

const HEADER: &str = "investor,company,date,side";
const ONE_TRADE: &str = "investor,company,date,side\na,X,2024-01-02,buy\n";

fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    folder
}

/// Reads a folder whose only table is `trades`, and checks that every row is accounted for.
fn read_with(trades: impl AsRef<[u8]>, params: &ReadParams) -> Result<Loaded, Error> {
    let loaded = read_market(folder(&[("trades.csv", trades)]), params)?;
    let account = &loaded.account.tables[0];
    assert_eq!(account.rows_used, loaded.market.trade_count());
    assert_eq!(account.rows_skipped, loaded.skipped.len());
    assert_eq!(account.rows_read, account.rows_used + account.rows_skipped);
    Ok(loaded)
}

fn read(trades: impl AsRef<[u8]>) -> Loaded {
    read_with(trades, &ReadParams::default()).unwrap()
}

/// Reads `files` beside one trade.
fn read_beside(files: &[(&str, &str)]) -> Result<Loaded, Error> {
    read_market(folder(&[&[("trades.csv", ONE_TRADE)], files].concat()), &ReadParams::default())
}

/// A table with these `columns` after the investor and company; the investors keep the rows' order.
fn table(columns: &str, rows: &[&str]) -> String {
    let separator = if columns.contains(';') { ';' } else { ',' };
    let rows =
        rows.iter().enumerate().map(|(at, row)| format!("i{at:04}{separator}X{separator}{row}\n"));
    format!("investor{separator}company{separator}{columns}\n{}", rows.collect::<String>())
}

/// Like [`table`], with a date in every row.
fn dated(columns: &str, rows: &[&str]) -> String {
    let separator = if columns.contains(';') { ';' } else { ',' };
    let rows: Vec<_> = rows.iter().map(|row| format!("2024-01-02{separator}{row}")).collect();
    table(
        &format!("date{separator}{columns}"),
        &rows.iter().map(String::as_str).collect::<Vec<_>>(),
    )
}

fn each<T>(loaded: &Loaded, field: impl Fn(Trade) -> T) -> Vec<T> {
    loaded.market.trades().map(field).collect()
}

/// Each trade in a few words, sorted.
fn spelled(loaded: &Loaded) -> Vec<String> {
    let mut all = each(loaded, |trade| {
        let time = trade.time.map(|time| time.to_string());
        let numbers = [trade.quantity, trade.price, trade.strike].map(|n| n.map(|n| n.to_string()));
        let kind = trade.strike.map(|_| format!("{:?}", trade.instrument));
        let head =
            [trade.investor, trade.company, &trade.date.to_string(), trade.side.name()].join(" ");
        let rest = numbers.into_iter().chain([kind, trade.expiry.map(|day| day.to_string()), time]);
        rest.flatten().fold(head, |all, part| all + " " + &part)
    });
    all.sort();
    all
}

fn skips(loaded: &Loaded) -> Vec<(u32, &str)> {
    loaded.skipped.iter().map(|row| (row.line, row.reason)).collect()
}

fn skipped_lines(loaded: &Loaded) -> Vec<u32> {
    loaded.skipped.iter().map(|row| row.line).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[track_caller]
fn assert_trades_refused(trades: impl AsRef<[u8]>, words: &str) {
    assert_refused(read_with(trades, &ReadParams::default()), words);
}

#[track_caller]
fn assert_noted(loaded: &Loaded, words: &str) {
    let notes: Vec<_> = loaded.account.all_notes().collect();
    assert!(notes.iter().any(|note| note.contains(words)), "{notes:?}");
}

fn choosing(column: &str) -> ReadParams {
    ReadParams::default().column(column.parse().unwrap())
}

fn filtering(filter: &str) -> ReadParams {
    ReadParams::default().filter(filter.parse().unwrap())
}

fn in_new_york() -> ReadParams {
    ReadParams::default().time_zone(Some("America/New_York".into()))
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut encoder, bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, contents) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, contents).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
