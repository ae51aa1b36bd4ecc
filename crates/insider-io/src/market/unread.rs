//! Watches the columns of trades that hold no field, for cells that would change a row's meaning.
//!
//! It goes by the cells, so it works under a header in any language. A header can only clear a
//! column, by naming another subject than the trade.

use foldhash::HashMap;
use insider_features::Instrument;

use super::fields::{self, Field, key};
use super::instrument::{self, Asset};
use super::mapping::Mapping;
use super::status::{self, Status};
use super::{remarks, side};
use crate::Error;
use crate::error::listed;
use crate::spelling::currency;
use crate::spelling::text::{among, is_missing, truth, words};
use crate::table::{Row, TableReader};

/// A column with more distinct texts than this holds names, numbers or remarks, not kinds.
const MOST_KINDS: usize = 200;

const OTHER_SUBJECTS: &str = "kyc aml review clearance preclearance compliance approval account acct \
    base commission comm fee fees tax channel";

/// Whether a header is about the client, a check on them, or the charges.
fn has_another_subject(header: &str) -> bool {
    let (key, words) = (key(header), words(header));
    let has = |list| words.iter().any(|word| among(word, list));
    let starts = OTHER_SUBJECTS.split(' ').any(|word| word.len() > 4 && key.starts_with(word));
    among(&key, "name surname firstname lastname fullname cofilers")
        || ((starts || has(OTHER_SUBJECTS)) && !has("order trade transaction security asset"))
}

/// A column, and how many of the trades have each text in it.
struct Column {
    at: usize,
    is_of_trade: bool,
    counts: HashMap<Box<str>, usize>,
    /// The first remark that matters, and the field that would say the same.
    remark: Option<(Field, Box<str>)>,
}

pub(super) struct Unread {
    columns: Vec<Column>,
    buffer: String,
}

impl Unread {
    pub fn new(mapping: &Mapping, columns: impl Iterator<Item = usize>) -> Self {
        let columns = columns.map(|at| Column {
            at,
            is_of_trade: !has_another_subject(&mapping.headers[at]),
            counts: HashMap::default(),
            remark: None,
        });
        Self { columns: columns.collect(), buffer: String::new() }
    }

    /// Counts the cells of a row that was taken as a trade.
    #[inline]
    pub fn note(&mut self, row: &Row) {
        for Column { at, is_of_trade, counts, remark } in &mut self.columns {
            let text = row.text(*at);
            if counts.len() <= MOST_KINDS {
                if let Some(count) = counts.get_mut(text) {
                    *count += 1;
                    continue;
                }
                counts.insert(text.into(), 1);
            }
            let is_undone = remark.as_ref().is_some_and(|remark| remark.0 == Field::Status);
            if !is_undone && remarks::says_undone(text, *is_of_trade, &mut self.buffer) {
                *remark = Some((Field::Status, text.into()));
            } else if remark.is_none() && remarks::describes_bond(text) {
                *remark = Some((Field::Instrument, text.into()));
            }
        }
    }

    /// Columns that `are_carried` into rows of indicators show their own modes and currencies.
    pub fn finish(
        self,
        table: &TableReader,
        mapping: &Mapping,
        are_carried: bool,
    ) -> Result<(), Error> {
        for Column { at, counts, remark, .. } in &self.columns {
            let header = table.header().text(*at);
            let mut cells: Vec<_> = counts.iter().map(|(text, &count)| (&**text, count)).collect();
            cells.retain(|cell| counts.len() <= MOST_KINDS && !is_missing(cell.0));
            cells.sort_unstable();
            let seen = Seen {
                header,
                cells,
                remark: remark.as_ref().map(|(field, text)| (*field, &**text)),
            };
            let Some((field, texts)) = seen.suspicion(mapping, are_carried) else { continue };
            let name = fields::name(mapping.kind, field);
            let read = match field {
                Field::TradeId => String::new(),
                _ => format!(
                    "read it with `ReadParams::columns \"trades.{name}={header}\"`, leave it unread with \
                     `ReadParams::columns trades.{name}=`, or "
                ),
            };
            return Err(Error::Meaning {
                path: table.path().into(),
                line: table.header().line().max(1),
                problem: format!(
                    "the column `{header}` is not read, yet has {}, which would change what its \
                     rows mean",
                    listed(texts)
                ),
                remedy: format!("{read}choose rows with `ReadParams::filters \"{header}=A,B\"`"),
            });
        }
        Ok(())
    }
}

struct Seen<'a> {
    header: &'a str,
    cells: Vec<(&'a str, usize)>,
    remark: Option<(Field, &'a str)>,
}

impl<'a> Seen<'a> {
    /// The field that the column may be, and its cells that would matter.
    fn suspicion(&self, mapping: &Mapping, is_carried: bool) -> Option<(Field, Vec<&'a str>)> {
        let is_shown = |field| is_carried && matches!(field, Field::Mode | Field::Currency);
        let is_open = |field| !(mapping.is_decided(field) || is_shown(field));
        // A second column of statuses can be read as the flag.
        let status =
            if mapping.column(Field::Status).is_some() { Field::Cancelled } else { Field::Status };
        let remark = |field| Vec::from_iter(self.remark.filter(|r| r.0 == field).map(|r| r.1));
        let remarks =
            [(status, remark(Field::Status)), (Field::Instrument, remark(Field::Instrument))];
        let by_kind = [
            (status, self.statuses(is_open(Field::Status))),
            (Field::Side, if mapping.has_side() { Vec::new() } else { self.sides() }),
            (Field::Corrected, self.corrections()),
            (Field::Instrument, self.instruments()),
            (Field::PutCall, self.puts_and_calls()),
            (Field::Mode, self.modes()),
            (Field::Currency, self.currencies()),
        ];
        let is_of_trade = !(has_another_subject(self.header) || self.are_places());
        let by_kind = by_kind.into_iter().filter(|_| is_of_trade);
        let found = [(Field::Cancelled, self.flags())]
            .into_iter()
            .chain(by_kind)
            .chain(remarks)
            .find(|(field, texts)| is_open(*field) && !texts.is_empty());
        // Interactive Brokers restates each fill as an order and as lots.
        let restates =
            among(&key(self.header), "levelofdetail datadiscriminator") && self.cells.len() > 1;
        found.or_else(|| restates.then(|| (Field::TradeId, self.those(|_| true))))
    }

    /// Whether the cells are American states, such as `OK`.
    fn are_places(&self) -> bool {
        key(self.header) == "state" && self.cells.iter().all(|cell| cell.0.len() == 2)
    }

    fn those(&self, test: impl Fn(&str) -> bool) -> Vec<&'a str> {
        self.cells.iter().map(|cell| cell.0).filter(|text| test(text)).collect()
    }

    /// Whether at least half the rows that are not blank pass `test`.
    fn is_mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        let passing: usize = self.cells.iter().filter(|cell| test(cell.0)).map(|cell| cell.1).sum();
        2 * passing >= self.cells.iter().map(|cell| cell.1).sum()
    }

    fn flags(&self) -> Vec<&'a str> {
        let is_cancel =
            |word: &String| word != "ca" && status::amendment(word) == Some(Status::Cancellation);
        let words = words(self.header);
        let is_flag =
            words.iter().any(is_cancel) && !words.iter().any(|w| among(w, "qty quantity till"));
        self.those(|text| is_flag && status::flag(text, Status::Cancellation) > Status::Correction)
    }

    fn statuses(&self, is_only_one: bool) -> Vec<&'a str> {
        let is_order = |text: &str| status::is_status(text) && status::is_of_an_order(text);
        let is_filled = |text: &str| is_order(text) && status::status(text) == Status::Filled;
        let holds_statuses =
            is_only_one && !self.those(is_filled).is_empty() && self.is_mostly(is_order);
        let key = key(self.header);
        let flag = key.trim_start_matches("is").trim_end_matches("flag");
        let says_if_sound = among(flag, "filled executed valid active");
        let says_if_faulty = among(flag, "invalid error erroneous rejected failed");
        self.those(|text| {
            let first = words(text).into_iter().next().unwrap_or_default();
            let is_undone = status::status(&first) >= Status::Superseded
                && !among(&first, "reverse broken revised");
            is_undone
                || (says_if_sound && (text == "0" || truth(text) == Some(false)))
                || (says_if_faulty && (text == "1" || truth(text) == Some(true)))
                || among(&first, "rejected unfilled")
                || (status::is_status(text) && status::status(text) >= Status::Cancelled)
                || (holds_statuses
                    && !matches!(status::status(text), Status::Filled | Status::Partial))
        })
    }

    /// Where signs give the side, such a column tells trades from dividends and transfers.
    fn sides(&self) -> Vec<&'a str> {
        let is_side = |text: &str| words(text).first().is_some_and(|word| side::is_side_word(word));
        self.those(|text| !is_side(text) && self.cells.iter().any(|cell| is_side(cell.0)))
    }

    fn corrections(&self) -> Vec<&'a str> {
        self.those(|text| {
            status::is_amended_form(text) == Some(true)
                || (status::is_status(text) && status::status(text) == Status::Correction)
        })
    }

    fn instruments(&self) -> Vec<&'a str> {
        let asset = |text: &str| {
            if words(text).len() <= 3 { instrument::asset(text) } else { Asset::Unknown }
        };
        let is_known = |text: &str| asset(text) != Asset::Unknown;
        let is_bare = |text: &str| words(text).iter().all(|word| instrument::is_known(word));
        let is_share = |text: &str| asset(text) == Asset::Known(Instrument::Stock);
        // One person called Bond, or a firm called Future, does not make a column of instruments.
        if self.is_mostly(|text| is_known(text) && is_bare(text)) {
            self.those(|text| !is_share(text))
        } else {
            let has_shares = !self.those(|text| is_share(text) && is_bare(text)).is_empty()
                || among(&key(self.header), "instrument type security asset product");
            self.those(|text| has_shares && is_known(text) && !is_share(text))
        }
    }

    fn puts_and_calls(&self) -> Vec<&'a str> {
        let letters = self.those(|text| among(text, "P C"));
        if letters.len() == 2 && self.cells.len() == 2 { letters } else { Vec::new() }
    }

    fn modes(&self) -> Vec<&'a str> {
        let is_off = |text: &str| words(text).len() <= 4 && side::is_surely_off_market(text);
        let is_on = |text: &str| !is_missing(text) && status::is_on_market(text) == Some(true);
        let holds_modes = !self.those(is_on).is_empty() || self.is_mostly(is_off);
        self.those(|text| holds_modes && is_off(text))
    }

    fn currencies(&self) -> Vec<&'a str> {
        let unit = |text: &str| currency::unit(text).filter(|_| text != "p");
        let Some(units) = self.cells.iter().map(|cell| unit(cell.0)).collect::<Option<Vec<_>>>()
        else {
            return Vec::new();
        };
        let matters = units.iter().any(|unit| unit.per_major != 1.0 || *unit != units[0]);
        self.those(|_| matters)
    }
}
