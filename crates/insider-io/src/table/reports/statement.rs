//! Interactive Brokers' activity statements, and Flex CSV with section marks, as plain Flex CSV.
//!
//! Each section has headers of its own, and that of the trades changes with the asset class.

use std::path::{Path, PathBuf};

use super::super::delimited::Delimited;
use super::super::text_stream::TextStream;
use super::super::{Row, RowKind, Source};
use super::flex::{ACCOUNT, HEADER};
use crate::Error;
use crate::spelling::text::{among, spells, words};

/// The columns of [`HEADER`] that statements call otherwise, in English and in German.
const SYNONYMS: [(&str, &str); 8] = [
    ("ClientAccountID", "account konto"),
    ("LevelOfDetail", "datadiscriminator"),
    ("CurrencyPrimary", "currency pricecurrency währung"),
    ("AssetClass", "assetcategory vermögenswertkategorie"),
    ("TradeDate", "date"),
    ("DateTime", "datumzeit"),
    ("TradePrice", "tprice price tkurs"),
    ("Notes/Codes", "code"),
];

/// The separator, if `sample` begins as such a file does.
pub(super) fn separator(sample: &[u8]) -> Option<u8> {
    let start = String::from_utf8_lossy(&sample[..sample.len().min(CHECKED)]).replace('"', "");
    b",;\t|".iter().copied().find(|&separator| {
        start.lines().take(10).any(|line| {
            let mut cells = line.split(char::from(separator)).map(str::trim);
            let (first, second) = (cells.next().unwrap_or(""), cells.next().unwrap_or(""));
            let is_marked = among(first, "BOF HEADER") && !second.is_empty();
            let is_section = among(first, "Statement Trades") && spells(second, "header");
            (is_marked || is_section) && cells.next().is_some()
        })
    })
}

const CHECKED: usize = 4096;

pub(super) struct Sections {
    path: PathBuf,
    lines: Delimited<TextStream>,
    line: Row,
    account: String,
    /// Within a section of trades: its header's width, and the position of each of our columns.
    section: Option<(usize, [Option<usize>; HEADER.len()])>,
    has_trades: bool,
}

impl Sections {
    pub fn new(path: &Path, lines: Delimited<TextStream>) -> Self {
        let (line, account) = (Row::default(), String::new());
        Self { path: path.into(), lines, line, account, section: None, has_trades: false }
    }

    fn begin_section(&mut self) {
        let keys: Vec<_> = self.line.texts().map(|text| words(text).concat()).collect();
        let find = |name: &str| {
            let own = words(name).concat();
            let others = SYNONYMS.iter().find(|pair| pair.0 == name).map_or("", |pair| pair.1);
            // The transaction history has the side under the header of Flex's kinds of trade.
            let is_history = keys[0] == "transactionhistory";
            let keys = || keys.iter().map(String::as_str);
            match name {
                "Buy/Sell" if is_history => keys().position(|key| key == "transactiontype"),
                "Quantity" => keys().position(|key| among(key, "quantity menge")),
                _ => keys()
                    .position(|key| key == own)
                    .or_else(|| keys().position(|key| !key.is_empty() && among(key, others))),
            }
        };
        let has = |name| find(name).is_some();
        let is_trades = match keys.get(1).is_some_and(|key| key == "header") {
            true => among(&keys[0], "trades transaktionen transactionhistory"),
            false => has("Buy/Sell") || keys.iter().any(|key| among(key, "trnt ibcommission")),
        };
        let is_trades = is_trades && has("Quantity") && has("TradePrice");
        self.section = is_trades.then(|| (self.line.reach(), HEADER.map(find)));
        self.has_trades |= is_trades;
    }
}

impl Source for Sections {
    fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        let mut follows_mark = false;
        while self.lines.read(&mut self.line)? {
            let line = &self.line;
            let is = |at, word: &str| line.text(at).eq_ignore_ascii_case(word);
            if is(1, "Header") || is(0, "HEADER") || std::mem::take(&mut follows_mark) {
                self.begin_section();
            } else if matches!(line.text(0), "BOF" | "BOA" | "BOS" | "EOS" | "EOA" | "EOF") {
                (self.section, follows_mark) = (None, is(0, "BOS"));
                if is(0, "BOA") {
                    line.text(1).clone_into(&mut self.account);
                }
            } else if let Some((width, columns)) = &self.section {
                if line.is_blank() || is(1, "SubTotal") || is(1, "Total") || is(1, "Notes") {
                    continue;
                }
                let mut cells = columns.map(|at| at.map_or("", |at| line.text(at)));
                if cells[ACCOUNT].is_empty() {
                    cells[ACCOUNT] = &self.account;
                }
                let kind = match line.reach() > *width {
                    true => RowKind::TooLong,
                    false if line.unterminated && line.width() < *width => RowKind::CutShort,
                    false => RowKind::Data,
                };
                super::fill(row, line.line(), kind, &cells);
                return Ok(true);
            } else if is(1, "Data") && (is(2, "Account") || is(2, "Konto")) {
                // A remark may follow, as in `U1234567 (Custom Consolidated)`.
                line.text(3).split(' ').next().unwrap_or_default().clone_into(&mut self.account);
            }
        }
        if !self.has_trades {
            let problem = "this statement has no section of trades that can be read; export it in \
                           English with the section Trades, or move it away";
            return Err(Error::format(&self.path, problem));
        }
        Ok(false)
    }

    fn progress(&self) -> f64 {
        self.lines.progress()
    }
}
