//! What a reader tells the ledger of one row.

use insider_features::{Date, Instrument, Side, TimeOfDay};

/// A row's file, numbered in the order of reading, its line, and its number among the rows, as
/// one line may give several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::market) struct Place {
    pub file: u32,
    pub line: u32,
    pub row: u32,
}

/// What a row says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::market) enum Effect {
    /// A trade.
    Fill,
    /// A trade, from an order whose remainder may be cancelled without touching it.
    PartialFill,
    /// A sale with the table's rarer sign: it reverses an equal sale, or else is one.
    Offset,
    /// A trade that takes the place of another.
    Correction,
    /// A trade that names an original without saying why: a correction, unless it is the
    /// original's mirror image.
    Reference,
    /// The record that another row is undone.
    Cancellation,
    /// The record that all reported under its id so far is undone. The id may then be used again.
    Withdrawal,
    /// Its side is not understood, so it may be such a record in unknown words.
    Unclear,
    /// Flagged as cancelled: either such a record, or the undone trade itself.
    Flagged,
    /// Its status is "cancelled": an order that never traded, an undone trade, or such a record.
    Void,
    /// A report that its register has withdrawn or replaced.
    Superseded,
}

impl Effect {
    /// Whether the row is a trade unless the ledger finds otherwise.
    pub fn is_trade(self) -> bool {
        self <= Self::Reference
    }

    pub fn is_fill(self) -> bool {
        self <= Self::PartialFill
    }
}

/// What was traded. Zero stands for an unknown number.
#[derive(Clone, Copy, Debug)]
pub(in crate::market) struct Terms {
    pub side: Option<Side>,
    pub instrument: Instrument,
    pub strike: f64,
    pub expiry: Option<Date>,
    /// The quantity or, failing that, the value; without its sign.
    pub size: f64,
    pub price: f64,
}

impl Terms {
    pub(super) fn amounts(&self) -> [u64; 2] {
        [self.size.to_bits(), self.price.to_bits()]
    }

    pub(super) fn security(&self) -> (Instrument, u64, Option<Date>) {
        (self.instrument, self.strike.to_bits(), self.expiry)
    }

    pub(super) fn key(&self) -> impl Ord + std::hash::Hash + use<> {
        (self.side, self.security(), self.amounts())
    }

    /// Whether the size and price agree wherever both are known.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        let agree = |a: f64, b: f64| a == 0.0 || b == 0.0 || a == b;
        agree(self.size, other.size) && agree(self.price, other.price)
    }
}

/// One row. Unknown text is empty; a cancellation may give nothing but an id.
#[derive(Clone, Copy, Debug)]
pub(in crate::market) struct Entry<Text> {
    pub place: Place,
    /// Whether the format orders its rows, so that a later one overrides an earlier.
    pub is_in_sequence: bool,
    pub effect: Effect,
    pub id: Text,
    /// Whether the id is an order's, which all its fills share.
    pub is_order_id: bool,
    /// The id of the row's order, also where `id` is a trade's.
    pub order: Text,
    /// The order's quantity, where a filled quantity stands beside it; else zero.
    pub ordered: f64,
    /// The id of the trade that this row undoes or replaces.
    pub original: Text,
    pub investor: Text,
    pub company: Text,
    pub date: Option<Date>,
    pub time: Option<TimeOfDay>,
    /// Whether that moment may be the one at which a correction was booked, and not the trade's.
    pub is_booking_time: bool,
    pub terms: Terms,
    /// The sign of the quantity, where it stands beside a side.
    pub is_negative: Option<bool>,
    /// Whether a status, flag or code says "cancelled", whatever the side and the sign say.
    pub is_marked: bool,
    /// False for a row that the user has left out. It still undoes others, but raises no doubt.
    pub is_wanted: bool,
}

impl<Text> Entry<Text> {
    pub(super) fn map<'a, New>(&'a self, convert: impl Fn(&'a Text) -> New) -> Entry<New> {
        Entry {
            place: self.place,
            is_in_sequence: self.is_in_sequence,
            effect: self.effect,
            id: convert(&self.id),
            is_order_id: self.is_order_id,
            order: convert(&self.order),
            ordered: self.ordered,
            original: convert(&self.original),
            investor: convert(&self.investor),
            company: convert(&self.company),
            date: self.date,
            time: self.time,
            is_booking_time: self.is_booking_time,
            terms: self.terms,
            is_negative: self.is_negative,
            is_marked: self.is_marked,
            is_wanted: self.is_wanted,
        }
    }

    pub(super) fn moment(&self) -> (Option<Date>, Option<TimeOfDay>) {
        (self.date, self.time)
    }

    pub(super) fn marks(&self) -> (bool, Option<bool>, bool) {
        (!self.is_wanted, self.is_negative, self.is_marked)
    }

    pub(super) fn is_timed(&self) -> bool {
        matches!(self.time, Some(TimeOfDay::At(_)))
    }
}

impl<'a> Entry<&'a str> {
    /// Whether the row names its trade by an id, and so is about no trade with another.
    pub(super) fn names_its_trade(&self) -> bool {
        !self.original.is_empty() || self.effect == Effect::Withdrawal
    }

    pub(super) fn has_trade_id(&self) -> bool {
        !(self.id.is_empty() || self.is_order_id)
    }

    /// Whether this row's trade id comes before the `other`'s, in one series of numbers.
    pub(super) fn is_numbered_before(&self, other: &Self) -> bool {
        let split = |id: &'a str| {
            let series = id.trim_end_matches(|c: char| c.is_ascii_digit());
            Some((series, id[series.len()..].parse::<u128>().ok()?))
        };
        let ids = split(self.id).zip(split(other.id));
        self.has_trade_id()
            && other.has_trade_id()
            && ids.is_some_and(|(ours, theirs)| ours.0 == theirs.0 && ours.1 < theirs.1)
    }

    pub(super) fn holding(&self) -> (&'a str, &'a str) {
        (self.investor, self.company)
    }

    /// All that two exports of one row are sure to share.
    pub(super) fn content(&self) -> impl Ord + std::hash::Hash + use<'a> {
        (self.holding(), self.date, self.terms.key(), self.effect, self.original)
    }
}
