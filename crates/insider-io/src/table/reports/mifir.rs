//! MiFIR transaction reports (auth.016), as one row for each `New` or `Cxl`.

use std::path::Path;

use super::super::text_stream::TextStream;
use super::super::{Row, RowKind, Source};
use super::xml::{Step, Xml};
use crate::Error;

/// The names of the fields in RTS 22.
pub(super) const HEADER: [&str; 23] = [
    "Report status",
    "Transaction reference number",
    "Executing entity identification code",
    "Buyer identification code",
    "Buyer name",
    "Buyer decision maker code",
    "Seller identification code",
    "Seller name",
    "Seller decision maker code",
    "Trading date time",
    "Quantity",
    "Value",
    "Price",
    "Price currency",
    "Price notation",
    "Instrument identification code",
    "Instrument classification",
    "Underlying instrument code",
    "Option type",
    "Strike price",
    "Expiry date",
    "Price multiplier",
    "Securities financing transaction indicator",
];
const BUYER: usize = 3;
const SELLER: usize = 6;
const PRICE: usize = 12;
const CURRENCY: usize = 13;
const NOTATION: usize = 14;
/// No report has this much text in the fields that are kept.
const MOST_BYTES: usize = 1 << 16;

pub(super) struct Reports {
    xml: Xml,
    buffer: Vec<u8>,
    report: Fields,
}

#[derive(Default)]
struct Fields {
    cells: [String; HEADER.len()],
    /// The path of the open element within the report, as in `/Tx/Qty/Unit`.
    path: String,
    /// The line of the report, while one is open.
    line: Option<u64>,
    bytes: usize,
}

impl Reports {
    pub fn new(path: &Path, text: TextStream) -> Self {
        Self { xml: Xml::new(path, text), buffer: Vec::new(), report: Fields::default() }
    }
}

impl Source for Reports {
    fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        let report = &mut self.report;
        self.xml.until(&mut self.buffer, |xml, step| {
            match (step, report.line) {
                (Step::End, _) => return Ok(Some(false)),
                (Step::Open(element), None) => report.begin(element.local_name().as_ref(), xml),
                (Step::Open(element), Some(_)) => {
                    report.path.extend(["/", element.local_name().as_ref()]);
                    if matches!(&*report.path, "/Tx/Pric/Pric/MntryVal/Amt" | "/Tx/Qty/MntryVal") {
                        xml.attributes(&element, |name, value| {
                            if name == "Ccy" {
                                value.clone_into(&mut report.cells[CURRENCY]);
                            }
                        })?;
                    }
                }
                (Step::Close, None) => {}
                (Step::Close, Some(line)) if report.path.is_empty() => {
                    super::fill(row, line, RowKind::Data, &report.cells);
                    report.line = None;
                    return Ok(Some(true));
                }
                (Step::Close, Some(_)) => {
                    report.take(xml.text());
                    if report.bytes > MOST_BYTES {
                        return Err(xml.refuse("this report has too much text"));
                    }
                    let parent = report.path.bytes().rposition(|byte| byte == b'/');
                    report.path.truncate(parent.unwrap_or(0));
                }
            }
            Ok(None)
        })
    }

    fn progress(&self) -> f64 {
        self.xml.progress()
    }
}

impl Fields {
    fn begin(&mut self, name: &str, xml: &mut Xml) {
        let status = match name {
            "New" => "NEWT",
            "Cxl" => "CANC",
            _ => return,
        };
        self.cells.iter_mut().for_each(String::clear);
        self.cells[0].push_str(status);
        (self.line, self.bytes) = (Some(xml.line()), 0);
    }

    fn take(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let path = &*self.path;
        let party = |side, first| Some((path.strip_prefix(side)?, first));
        let (column, joint) = match party("/Buyr", BUYER).or_else(|| party("/Sellr", SELLER)) {
            Some(("/AcctOwnr/Id/LEI" | "/AcctOwnr/Id/Prsn/Othr/Id", first)) => (first, ";"),
            Some(("/AcctOwnr/Id/Prsn/FrstNm", first)) => (first + 1, " & "),
            Some(("/AcctOwnr/Id/Prsn/Nm", first)) => (first + 1, " "),
            Some(("/DcsnMakr/LEI" | "/DcsnMakr/Prsn/Othr/Id", first)) => (first + 2, ";"),
            Some(_) => return,
            None if path == "/Tx/Pric/Pric/MntryVal/Sgn" && matches!(text, "false" | "0") => {
                return self.cells[PRICE].insert(0, '-');
            }
            None if matches!(path, "/Tx/Pric/Pric/Pctg" | "/Tx/Pric/Pric/Yld") => {
                return "PERC".clone_into(&mut self.cells[NOTATION]);
            }
            None => match column(path) {
                Some(column) => (column, " "),
                None => return,
            },
        };
        let cell = &mut self.cells[column];
        cell.extend([if cell.is_empty() { "" } else { joint }, text]);
        self.bytes += text.len();
    }
}

/// The position in [`HEADER`] of the element at `path`.
fn column(path: &str) -> Option<usize> {
    if let Some(term) = path.strip_prefix("/FinInstrm/Othr/DerivInstrmAttrbts/") {
        return match term {
            "UndrlygInstrm/Othr/Sngl/ISIN" => Some(17),
            "OptnTp" => Some(18),
            "StrkPric/Pric/MntryVal/Amt" => Some(19),
            "XpryDt" => Some(20),
            "PricMltplr" => Some(21),
            _ => None,
        };
    }
    match path {
        "/TxId" => Some(1),
        "/ExctgPty" => Some(2),
        "/Tx/TradDt" => Some(9),
        "/Tx/Qty/Unit" => Some(10),
        "/Tx/Qty/MntryVal" | "/Tx/Qty/NmnlVal" => Some(11),
        "/Tx/Pric/Pric/MntryVal/Amt" | "/Tx/Pric/NoPric/Pdg" => Some(PRICE),
        "/FinInstrm/Id" | "/FinInstrm/Othr/FinInstrmGnlAttrbts/Id" => Some(15),
        "/FinInstrm/Othr/FinInstrmGnlAttrbts/ClssfctnTp" => Some(16),
        "/AddtlAttrbts/SctiesFincgTxInd" => Some(22),
        _ => None,
    }
}
