//! What the words and letters in a column of sides mean.

use insider_features::{Instrument, Side};

use crate::spelling::text::{among, is_missing, plain, words};

const BUYS: &str = "buy buys bought bot purchase purchases purchased acquire acquired acquisition \
                    bto btc kauf achat compra acquisto koop köp kjøp køb osto 买入 買入 買い 매수";
const SALES: &str = "sell sells sold sld sale sales dispose disposed disposal disposition sto stc ss \
                     verkauf vente venta venda vendita verkoop sälj salg myynti 卖出 賣出 売り 매도";
const QUALIFIERS: &str = "partial full to open close cover short long market private public on of in \
                          the you stock shares oe order put puts call calls planned automatic \
                          rule 10b5 1 plan";
const OFF_MARKET: &str = "grant granted award awarded gift gifted donation exchange exchanged exercise \
                          exercised optex oex exempt conversion converted tax inkind withholding vesting \
                          vested dividend reinvestment transfer inherited inheritance will split \
                          expiration expired return issuer other discretionary";
/// Form 4's transaction codes other than P and S.
const OFF_MARKET_CODES: &str = "a c d e f g h i j k l m o u v w x z";

/// How the column's short codes are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    /// A is an award and D a disposition to the issuer.
    Form4,
    /// A is acquired and D disposed.
    AcquiredDisposed,
    /// 1 is a purchase and -1 a sale.
    Signs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Blank,
    Trade { side: Side, option: Option<Instrument>, planned: bool },
    OffMarket,
    Unknown,
}

/// Whether the meaning of `text` depends on its column's [`Dialect`].
pub(super) fn needs_dialect(text: &str) -> bool {
    action(text, Dialect::AcquiredDisposed) != action(text, Dialect::Signs)
}

/// Whether `text` shows that its column holds transaction codes.
pub(super) fn is_form4_letter(text: &str) -> bool {
    let words = words(text);
    let is_letter = |w: &String| w.len() == 1 && w.bytes().all(|b| b.is_ascii_alphabetic());
    words.first().is_some_and(|w| is_letter(w) && (words.len() > 1 || !among(w, "a d")))
}

pub(super) fn is_minus_one(text: &str) -> bool {
    text.parse() == Ok(-1.0)
}

/// Whether `text` is an action in words, which cannot be mistaken for an instrument.
pub(super) fn is_spelled_out(text: &str) -> bool {
    text.chars().filter(|c| c.is_alphabetic()).count() > 1
        && action(text, Dialect::Form4) != Action::Unknown
}

/// Whether `text`, under a header with this `key`, is a transaction code. Under `type`,
/// a bare C, P or S may be a call, a put or stock.
pub(super) fn is_code(key: &str, text: &str) -> bool {
    is_spelled_out(text) || (key != "type" && action(text, Dialect::Form4) != Action::Unknown)
}

pub(super) fn action(text: &str, dialect: Dialect) -> Action {
    let trade = |side| Action::Trade { side, option: None, planned: false };
    if is_missing(text) {
        return Action::Blank;
    }
    if let Ok(number) = plain(text).parse::<f64>() {
        return match dialect {
            Dialect::Signs if number == 1.0 => trade(Side::Buy),
            Dialect::Signs if number == -1.0 => trade(Side::Sell),
            _ => Action::Unknown,
        };
    }
    let words = words(text);
    let has = |list| words.iter().any(|word| among(word, list));
    let letter = |word: &str| match word {
        "b" | "p" => Some(trade(Side::Buy)),
        "s" => Some(trade(Side::Sell)),
        "a" if dialect == Dialect::AcquiredDisposed => Some(trade(Side::Buy)),
        "d" if dialect == Dialect::AcquiredDisposed => Some(trade(Side::Sell)),
        _ => among(word, OFF_MARKET_CODES).then_some(Action::OffMarket),
    };
    let Some((first, others)) = words.split_first() else { return Action::Unknown };
    let coded = letter(first);
    let described = if coded.is_some() { others } else { &words[..] };
    // "A - Acquired" spells out its letter, where "A - Award" contradicts it.
    let restated = matches!(described, [word] if among(word, "acquired disposed"));
    if has(OFF_MARKET) || (coded == Some(Action::OffMarket) && !restated) {
        return Action::OffMarket;
    }
    let is_plain = |word: &String| [BUYS, SALES, QUALIFIERS].iter().any(|list| among(word, list));
    let buys = has(BUYS) || coded == Some(trade(Side::Buy));
    let sells = has(SALES) || coded == Some(trade(Side::Sell)) || words == ["short"];
    let (puts, calls) = (has("put puts"), has("call calls"));
    if buys == sells || (puts && calls) || !described.iter().all(is_plain) {
        return Action::Unknown;
    }
    Action::Trade {
        side: if buys { Side::Buy } else { Side::Sell },
        option: puts.then_some(Instrument::Put).or(calls.then_some(Instrument::Call)),
        planned: has("planned automatic plan 10b5"),
    }
}
