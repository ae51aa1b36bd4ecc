//! Interactive Brokers' Flex XML, as the rows of its Flex CSV.

use std::path::Path;

use super::super::text_stream::TextStream;
use super::super::{Row, RowKind, Source};
use super::xml::{Step, Xml};
use crate::Error;

pub(super) const HEADER: [&str; 23] = [
    "ClientAccountID",
    "LevelOfDetail",
    "CurrencyPrimary",
    "AssetClass",
    "Symbol",
    "ISIN",
    "UnderlyingSymbol",
    "Multiplier",
    "Put/Call",
    "Strike",
    "Expiry",
    "TradeDate",
    "TradeTime",
    "DateTime",
    "TransactionType",
    "Buy/Sell",
    "Quantity",
    "TradePrice",
    "Notes/Codes",
    "TradeID",
    "TransactionID",
    "OrigTradeID",
    "OrigTransactionID",
];
pub(super) const ACCOUNT: usize = 0;
const LEVEL: usize = 1;

/// The position in [`HEADER`] of an attribute.
fn column(attribute: &str) -> Option<usize> {
    Some(match attribute {
        "accountId" => ACCOUNT,
        "levelOfDetail" => LEVEL,
        "currency" => 2,
        "assetCategory" => 3,
        "symbol" => 4,
        "isin" => 5,
        "underlyingSymbol" => 6,
        "multiplier" => 7,
        "putCall" => 8,
        "strike" => 9,
        "expiry" => 10,
        "tradeDate" => 11,
        "tradeTime" => 12,
        "dateTime" => 13,
        "transactionType" => 14,
        "buySell" => 15,
        "quantity" => 16,
        "tradePrice" | "price" => 17,
        "notes" | "code" => 18,
        "tradeID" => 19,
        "transactionID" => 20,
        "origTradeID" => 21,
        "origTransactionID" => 22,
        _ => return None,
    })
}

pub(super) struct Trades {
    xml: Xml,
    buffer: Vec<u8>,
    /// The account of the statement, for trades that name none.
    account: String,
    cells: [String; HEADER.len()],
}

impl Trades {
    pub fn new(path: &Path, text: TextStream) -> Self {
        let xml = Xml::new(path, text);
        Self { xml, buffer: Vec::new(), account: String::new(), cells: Default::default() }
    }
}

impl Source for Trades {
    fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        let (account, cells) = (&mut self.account, &mut self.cells);
        self.xml.until(&mut self.buffer, |xml, step| {
            let element = match step {
                Step::Open(element) => element,
                Step::Close => return Ok(None),
                Step::End => return Ok(Some(false)),
            };
            let level = match element.local_name().as_ref() {
                "FlexStatement" => "",
                "Trade" => "EXECUTION",
                "TradeConfirm" | "TradeConfirmation" => "CONFIRMATION",
                "Order" => "ORDER",
                _ => return Ok(None),
            };
            cells.iter_mut().for_each(String::clear);
            xml.attributes(&element, |name, value| {
                column(name).inspect(|&at| value.clone_into(&mut cells[at]));
            })?;
            if level.is_empty() {
                account.clone_from(&cells[ACCOUNT]);
                return Ok(None);
            }
            if cells[ACCOUNT].is_empty() {
                cells[ACCOUNT].push_str(account);
            }
            if matches!(&*cells[LEVEL], "" | "EXECUTION") {
                level.clone_into(&mut cells[LEVEL]);
            }
            super::fill(row, xml.line(), RowKind::Data, cells);
            Ok(Some(true))
        })
    }

    fn progress(&self) -> f64 {
        self.xml.progress()
    }
}
