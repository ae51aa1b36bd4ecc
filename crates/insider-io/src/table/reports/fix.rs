//! A log of FIX messages, as one row for each fill and for each cancellation or correction of one.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use super::super::text_stream::{CHUNK, TextStream};
use super::super::{Row, RowKind, Source};
use crate::{Error, limits};

pub(super) const HEADER: [&str; 17] = [
    "investor",
    "company",
    "date",
    "time",
    "side",
    "quantity",
    "price",
    "currency",
    "status",
    "trade_id",
    "original_id",
    "SecurityType",
    "CFICode",
    "put_call",
    "strike",
    "expiry",
    "multiplier",
];

/// Where the first message at or after `from` begins.
pub(super) fn next_message(text: &[u8], from: usize) -> Option<usize> {
    static BEGIN: LazyLock<Finder> = LazyLock::new(|| Finder::new("8=FIX"));
    let is_begin = |&at: &usize| {
        !text[..at].last().is_some_and(u8::is_ascii_digit)
            && matches!(text[at + 5..], [b'.' | b'T', _, b'.' | b'1', ..])
    };
    BEGIN.find_iter(text.get(from..)?).map(|at| from + at).find(is_begin)
}

pub(super) struct Executions {
    path: PathBuf,
    input: TextStream,
    text: Vec<u8>,
    /// Where the text that is not yet taken begins, and its line.
    start: usize,
    line: u64,
    is_at_end: bool,
    /// Whether the log keeps checksums, so that a message without one is cut short.
    has_trailers: bool,
}

impl Executions {
    pub fn new(path: &Path, input: TextStream) -> Self {
        let (path, text) = (path.into(), Vec::new());
        Self { path, input, text, start: 0, line: 1, is_at_end: false, has_trailers: false }
    }

    fn pass(&mut self, to: usize) {
        self.line += memchr::memchr_iter(b'\n', &self.text[self.start..to]).count() as u64;
        self.start = to;
    }

    /// The text from the next message up to the one after it.
    fn next(&mut self) -> Result<Option<Range<usize>>, Error> {
        loop {
            let Some(begin) = next_message(&self.text, self.start) else {
                if self.is_at_end {
                    return Ok(None);
                }
                // The chunk may end within the first tag.
                self.pass(self.text.len().saturating_sub(16).max(self.start));
                self.refill()?;
                continue;
            };
            self.pass(begin);
            let is_long = self.text.len() - begin > limits::ROW_BYTES as usize;
            match next_message(&self.text, begin + 1) {
                Some(end) => return Ok(Some(begin..end)),
                None if self.is_at_end || is_long => return Ok(Some(begin..self.text.len())),
                None => self.refill()?,
            }
        }
    }

    fn refill(&mut self) -> Result<(), Error> {
        limits::require(&self.path, self.line, limits::ROWS, "lines")?;
        self.text.drain(..std::mem::take(&mut self.start));
        let mut chunk = self.input.by_ref().take(CHUNK as u64);
        self.is_at_end = chunk.read_to_end(&mut self.text).map_err(Error::io(&self.path))? == 0;
        Ok(())
    }
}

impl Source for Executions {
    fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        while let Some(span) = self.next()? {
            let text = String::from_utf8_lossy(&self.text[span.clone()]);
            let text = with_plain_separator(&text);
            let (message, has_trailer) = Message::parse(&text);
            let is_cut = !has_trailer && (self.has_trailers || !text.contains('\n'));
            self.has_trailers |= has_trailer;
            let is_row = message.fill(row, self.line, is_cut);
            self.pass(span.start + 1);
            if is_row {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn progress(&self) -> f64 {
        self.input.progress()
    }
}

/// What stands between a message's first two fields.
fn separator(message: &str) -> &str {
    let is_version = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '=');
    let rest = message.trim_start_matches(is_version);
    &rest[..rest.find(|c: char| c.is_ascii_digit() || c == '\n').unwrap_or(0)]
}

/// Viewers show SOH as `^A` or `<SOH>`.
fn with_plain_separator(message: &str) -> std::borrow::Cow<'_, str> {
    match separator(message) {
        long if long.len() > 1 => message.replace(long, "\x01").into(),
        _ => message.into(),
    }
}

/// The tags that are kept.
const TAGS: [u16; 31] = [
    35, 150, 20, 17, 19, 1, 109, 55, 65, 48, 311, 309, 54, 32, 31, 15, 60, 75, 52, 122, 167, 461,
    201, 202, 541, 200, 205, 231, 442, 39, 448,
];
const SLOTS: [u8; 542] = {
    let (mut slots, mut at) = ([u8::MAX; 542], 0);
    while at < TAGS.len() {
        slots[TAGS[at] as usize] = at as u8;
        at += 1;
    }
    slots
};

#[derive(Default)]
struct Message<'a> {
    values: [&'a str; TAGS.len()],
    /// The parties in the roles of investor, customer account and client.
    clients: [&'a str; 3],
}

impl<'a> Message<'a> {
    /// Also says whether the message ends with its checksum.
    fn parse(text: &'a str) -> (Self, bool) {
        let separator = separator(text).bytes().next().unwrap_or(1);
        let trailer = memmem::rfind(text.as_bytes(), &[separator, b'1', b'0', b'=']);
        let body = trailer.map_or(text.lines().next().unwrap_or_default(), |end| &text[..end]);
        let (mut message, mut at, bytes) = (Self::default(), 0, body.as_bytes());
        while at < bytes.len() {
            let mut tag = 0_usize;
            while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
                (tag, at) = (tag.saturating_mul(10).saturating_add((digit - b'0').into()), at + 1);
            }
            let length = bytes[at..].iter().position(|&byte| byte == separator);
            let end = length.map_or(bytes.len(), |length| at + length);
            if let Some(value) = body.get(at..end).and_then(|rest| rest.strip_prefix('=')) {
                message.set(tag, value);
            }
            at = end + 1;
        }
        (message, trailer.is_some())
    }

    fn set(&mut self, tag: usize, value: &'a str) {
        if let Some(slot) = SLOTS.get(tag).and_then(|&at| self.values.get_mut(usize::from(at))) {
            *slot = value;
        } else if tag == 452
            && let Some(role) = ["5", "24", "3"].iter().position(|&role| role == value)
        {
            self.clients[role] = self.get(448);
        }
    }

    fn get(&self, tag: usize) -> &'a str {
        self.values[usize::from(SLOTS[tag])]
    }

    /// The first of `tags` that has a value.
    fn first(&self, tags: &[usize]) -> &'a str {
        let is_given = |value: &&str| !matches!(*value, "" | "[N/A]");
        tags.iter().map(|&tag| self.get(tag)).find(is_given).unwrap_or_default()
    }

    /// `None` for a message that is about an order, or no execution report.
    fn status(&self) -> Option<&'static str> {
        let is_nothing = || self.get(32).parse() == Ok(0.0);
        // Before FIX 4.3, tag 20 overrides the others, and FIX 4.0 has no tag 150.
        match (self.get(35), self.get(20), self.first(&[150, 39])) {
            ("8", "1", _) | ("8", "" | "0", "H") => Some("cancel"),
            ("8", "2", _) | ("8", "" | "0", "G") if is_nothing() => Some("cancel"),
            ("8", "2", _) | ("8", "" | "0", "G") => Some("correction"),
            ("8", "" | "0", "1" | "2" | "F") => Some(""),
            _ => None,
        }
    }

    /// False if the message gives no row.
    fn fill(&self, row: &mut Row, line: u64, is_cut: bool) -> bool {
        let is_unclear = is_cut && self.get(35) == "8" && self.first(&[150, 39]).is_empty();
        let Some(status) = self.status().or(is_unclear.then_some("")) else { return false };
        let [investor, account, client] = self.clients;
        let investor = [investor, self.get(1), account, client, self.get(109)]
            .into_iter()
            .find(|id| !id.is_empty());
        let (day, time) = match self.get(75) {
            "" => (self.first(&[60, 122, 52]), ""),
            day => (day, self.get(60)),
        };
        let joined;
        let company = match (self.first(&[311, 309]), self.get(65)) {
            ("", "" | "WI" | "CD") => self.first(&[55, 48]),
            ("", class) => {
                joined = format!("{}.{class}", self.first(&[55, 48]));
                &joined
            }
            (underlying, _) => underlying,
        };
        let side = match self.get(54) {
            "1" | "3" => "buy",
            "2" | "4" | "5" | "6" => "sell",
            "" => "",
            _ => "cross or other",
        };
        let put_call = match self.get(201) {
            "0" => "put",
            "1" => "call",
            other => other,
        };
        let dated;
        let expiry = match (self.get(541), self.get(200), self.get(205)) {
            ("", day, _) if day.len() == 8 => day,
            ("", month, day) if !day.is_empty() => {
                dated = format!("{month}{day:0>2}");
                &dated
            }
            (day, ..) => day,
        };
        let cells = [
            investor.unwrap_or_default(),
            company,
            day,
            time,
            side,
            self.get(32),
            self.get(31),
            self.get(15),
            status,
            self.get(17),
            self.get(19),
            // A strategy's legs are reported too.
            if self.get(442) == "3" { "MLEG" } else { self.get(167) },
            self.get(461),
            put_call,
            self.get(202),
            expiry,
            self.get(231),
        ];
        super::fill(row, line, if is_cut { RowKind::CutShort } else { RowKind::Data }, &cells);
        true
    }
}
