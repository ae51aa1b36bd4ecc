//! How the layouts' fields are worked out from their columns.

use super::super::side::is_side_word;
use super::super::status::{self, Status};
use super::INPUTS;
use crate::spelling::text::{among, is_missing, truth};

type Cells<'a> = [&'a str; INPUTS];

pub(super) fn first_given(cells: Cells, out: &mut String) {
    out.extend(cells.into_iter().find(|cell| !is_missing(cell)));
}

pub(super) fn joined(cells: Cells, out: &mut String) {
    for cell in cells.into_iter().filter(|cell| !cell.is_empty()) {
        out.extend([if out.is_empty() { "" } else { " " }, cell]);
    }
}

/// Joint owners are one investor, in whatever order they are listed.
pub(super) fn party([ids, ..]: Cells, out: &mut String) {
    if !ids.contains(';') {
        return out.push_str(ids);
    }
    let mut ids: Vec<_> = ids.split(';').map(str::trim).filter(|id| !id.is_empty()).collect();
    ids.sort_unstable();
    out.push_str(&ids.join(" & "));
}

/// A price is pending, or does not apply, as to a gift.
pub(super) fn reported_price([price, ..]: Cells, out: &mut String) {
    out.push_str(match price {
        "PNDG" => "",
        "NOAP" => "0",
        _ => price,
    });
}

/// A reference is unique only within its firm.
pub(super) fn reference([id, firm, ..]: Cells, out: &mut String) {
    if !id.is_empty() {
        joined([firm, id, "", "", ""], out);
    }
}

pub(super) fn cancels(text: &str) -> bool {
    !matches!(text, "" | "NEWT") && (text == "CANC" || status::status(text) >= Status::Cancelled)
}

pub(super) fn report_status([text, ..]: Cells, out: &mut String) {
    out.push_str(match text {
        _ if cancels(text) => "cancel",
        "REPL" => "correction",
        _ if text.eq_ignore_ascii_case("newt") || text.eq_ignore_ascii_case("new") => "",
        other => other,
    });
}

/// Their symbols are often a company's too, as `CL` is crude oil and Colgate.
const NOT_ON_SHARES: &str = "not shown to be on a company";

/// What a CFI code (ISO 10962) classifies.
fn classified(code: &str) -> Option<&'static str> {
    Some(match code.as_bytes() {
        [] => return None,
        [b'O', _, _, b'F' | b'I' | b'T' | b'C' | b'N' | b'D', ..] => NOT_ON_SHARES,
        [b'O', b'C', ..] => "call",
        [b'O', b'P', ..] => "put",
        [b'O' | b'H' | b'R', ..] => "option",
        [b'E', b'P' | b'F' | b'R', ..] => "preferred",
        [b'E', b'Y', ..] => "structured product",
        [b'E' | b'C', ..] => "stock",
        [b'D', ..] => "bond",
        [b'F', b'F', b'S', ..] => "future",
        [b'S' | b'J', b'E', b'S' | b'X', ..] => "swap",
        _ => "of another class",
    })
}

pub(super) fn reported_instrument(
    [class, option, underlying, notation, financing]: Cells,
    out: &mut String,
) {
    let is = |text: &str, word: &str| text.eq_ignore_ascii_case(word);
    out.push_str(match classified(class) {
        _ if truth(financing) == Some(true) || financing == "1" => "securities financing",
        _ if among(notation, "PERC YIEL") => "bond",
        _ if is(option, "call") || is(option, "c") => "call",
        _ if is(option, "puto") || is(option, "put") || is(option, "p") => "put",
        Some(kind) => kind,
        None if is_missing(underlying) && is_missing(option) => "",
        None => "derivative",
    });
}

pub(super) fn fix_instrument([kind, class, ..]: Cells, out: &mut String) {
    out.push_str(match (kind, classified(class)) {
        ("" | "NONE" | "OPT" | "FUT", Some(kind)) => kind,
        ("FUT", None) => NOT_ON_SHARES,
        ("CS" | "COMMON" | "NONE", _) => "stock",
        (kind, _) => kind,
    });
}

pub(super) fn flex_instrument([class, ..]: Cells, out: &mut String) {
    let is_on_futures = class == "FUT" || class.ends_with("Futures");
    out.push_str(if is_on_futures { NOT_ON_SHARES } else { class });
}

pub(super) fn side_by_sign([quantity, ..]: Cells, out: &mut String) {
    out.push_str(if quantity.starts_with(['-', '−']) { "sell" } else { "buy" });
}

/// Exercises and expiries are booked as trades, and `R` marks a reinvested dividend.
pub(super) fn flex_side([side, quantity, kind, codes, _]: Cells, out: &mut String) {
    if kind == "BookTrade" {
        out.push_str(kind);
    } else if codes.split(';').any(|code| code == "R") {
        out.push_str("reinvestment");
    } else if side.is_empty() {
        side_by_sign([quantity, "", "", "", ""], out);
    } else {
        out.push_str(side);
    }
}

pub(super) fn flex_status([kind, ..]: Cells, out: &mut String) {
    out.push_str(match kind {
        "TradeCancel" | "FracShareCancel" => "cancel",
        "TradeCorrect" => "correction",
        _ => "",
    });
}

/// A rebooking keeps its trade's id, so that of the transaction is used wherever there is one.
pub(super) fn flex_original([own, transaction, trade, ..]: Cells, out: &mut String) {
    out.push_str(if own.is_empty() { trade } else { transaction });
}

/// The times are New York's, where a morning in Asia is still the day before.
pub(super) fn flex_moment([moment, day, time, currency, _]: Cells, out: &mut String) {
    let moment = [" EDT", " EST"].iter().find_map(|end| moment.strip_suffix(end)).unwrap_or(moment);
    if !moment.is_empty() && (day.is_empty() || moment.starts_with(day.trim_end_matches(".0"))) {
        out.push_str(moment);
    } else {
        joined([day, if moment.is_empty() { time } else { "" }, "", "", ""], out);
    }
    let has_bare_time = out.len() > "dd-MMM-yyyy".len() && out.ends_with(char::is_numeric);
    if has_bare_time && !matches!(currency, "" | "USD" | "CAD") {
        out.push_str(" ET");
    }
}

/// Such as `YOU BOUGHT ACME INC (ACME) (Cash)`. Any other action is left as it is.
pub(super) fn fidelity_side([action, ..]: Cells, out: &mut String) {
    const SIDES: [(&str, &str); 4] = [
        ("YOU BOUGHT", "buy"),
        ("YOU SOLD", "sell"),
        ("BUY CANCEL", "cancel buy"),
        ("SELL CANCEL", "cancel sell"),
    ];
    let after = |text, start: &str| {
        let (head, rest) = str::split_at_checked(text, start.len())?;
        head.eq_ignore_ascii_case(start).then(|| rest.trim_start())
    };
    let Some((side, rest)) = SIDES.iter().find_map(|pair| Some((pair.1, after(action, pair.0)?)))
    else {
        return out.push_str(action);
    };
    let begins = |starts: &[&str]| starts.iter().any(|start| after(rest, start).is_some());
    if begins(&["ESPP", "RSU", "ASSIGNED ", "EXERCISE", "REINVEST"]) {
        out.push_str(action);
    } else {
        out.extend([side, if begins(&["PERIODIC INVESTMENT"]) { " planned" } else { "" }]);
    }
}

/// Splits and changes of product are listed as trades with neither an order nor a venue.
pub(super) fn degiro_side(cells: Cells, out: &mut String) {
    if cells[1..].iter().all(|cell| cell.is_empty()) {
        out.push_str("corporate action");
    } else {
        side_by_sign(cells, out);
    }
}

/// The side, quantity, price and currency in `Koop 1 @ 33,9 USD`, `Kauf 6 zu je 79,96 EUR` or
/// `Sell 4 AVIVA@496 GBX (GB00BPQY8M80)`.
fn described(text: &str) -> Option<[&str; 4]> {
    let (deal, terms) = text.rsplit_once('@').or_else(|| text.split_once(" zu je "))?;
    let (side, rest) =
        deal.split_once(' ').filter(|parts| is_side_word(&parts.0.to_lowercase()))?;
    let amount = |text: &'_ str| {
        // A space parts thousands only before three digits, as a name may begin with a digit.
        let is_group = |word: &str| {
            let whole = word.split([',', '.']).next().unwrap_or_default();
            whole.len() == 3 && whole.bytes().all(|byte| byte.is_ascii_digit())
        };
        let mut words = text.split(' ');
        let first = words.next().map_or(0, str::len);
        words.take_while(|word| is_group(word)).fold(first, |end, word| end + 1 + word.len())
    };
    let terms = terms.trim_start();
    let (price, unit) = terms.split_at(amount(terms));
    Some([side, &rest[..amount(rest)], price, unit.split_whitespace().next()?])
}

pub(super) fn described_part<const PART: usize>([text, ..]: Cells, out: &mut String) {
    let otherwise = if PART == 0 { "another booking" } else { "" };
    out.push_str(described(text).map_or(otherwise, |parts| parts[PART]));
}

/// The register marks the report that is withdrawn or revised, and that undoes no other.
pub(super) fn swedish_status([text, ..]: Cells, out: &mut String) {
    out.push_str(if text.eq_ignore_ascii_case("cancelled") { "withdrawn" } else { text });
}

pub(super) fn indian_mode([text, ..]: Cells, out: &mut String) {
    let is_traded = ["market", "block", "bulk"]
        .iter()
        .any(|start| text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start)));
    if !(is_traded || is_missing(text)) {
        out.extend([text, " (off market)"]);
    }
}
