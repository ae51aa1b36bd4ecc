//! Which transactions are purchases and sales that count, each once.

use foldhash::HashMap;
use insider_features::Side;
use jiff::civil::Date;

use super::automatic::Causes;
use super::filing::{Filing, Line};
use super::footnotes::Notes;
use super::plan::Plans;
use super::retraction;
use super::units::{Size, Units};
use crate::spelling::text::{among, words};

/// A table with this many rows may go on in another filing.
const FULL_TABLE: usize = 30;

/// What became of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RowStatus {
    /// It is one of the screen's trades.
    Trade,
    /// It is a holding, or its code is neither P nor S.
    OtherCode,
    /// It is a derivative other than a put or a call.
    OtherDerivative,
    /// The amendment at this position in [`Edgar::filings`](super::Edgar::filings) restates or
    /// cancels it.
    Amended(usize),
    /// The filing at this position reports the same trade.
    Repeated(usize),
    /// Its own filing says that it was cancelled, never took place, or was filed in error.
    Retracted,
    /// The date is unreadable, later than the filing, or in a mistyped year.
    DoubtfulDate,
    /// A purchase is marked as disposed of, or a sale as acquired.
    Contradictory,
    /// The shares or the price are zero, negative or no number.
    NoAmount,
    /// The filing has no owner, as in a data set without that table.
    NoOwner,
}

impl RowStatus {
    /// A short name for tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Trade => "trade",
            Self::OtherCode => "other_code",
            Self::OtherDerivative => "other_derivative",
            Self::Amended(_) => "amended",
            Self::Repeated(_) => "repeated",
            Self::Retracted => "retracted",
            Self::DoubtfulDate => "doubtful_date",
            Self::Contradictory => "contradictory",
            Self::NoAmount => "no_amount",
            Self::NoOwner => "no_owner",
        }
    }
}

/// One row of one filing, and what became of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transaction {
    /// The position in [`Edgar::filings`](super::Edgar::filings).
    pub filing: usize,
    /// The position in that filing's lines.
    pub line: usize,
    /// Whether it is a trade, or why not.
    pub status: RowStatus,
    /// Whether it ran under a Rule 10b5-1 plan, by any filing that reports it.
    pub planned: Option<bool>,
    /// The day on which a footnote says that the plan was adopted or last changed.
    pub plan_adopted: Option<Date>,
    /// Whether it is [automatic](Filing::is_automatic), by any filing that reports it.
    pub automatic: bool,
    /// Its size in the units of the listed security, if it is a purchase or sale.
    pub size: Size,
}

impl Transaction {
    /// Whether its day was fixed beforehand, by a plan or automatically, so that it is no bet.
    pub fn prearranged(&self) -> Option<bool> {
        if self.automatic { Some(true) } else { self.planned }
    }
}

impl Line {
    /// Buy for code P, sell for code S.
    pub fn side(&self) -> Option<Side> {
        match self.code.as_str() {
            "P" | "p" => Some(Side::Buy),
            "S" | "s" => Some(Side::Sell),
            _ => None,
        }
    }

    /// `stock`, `put`, `call`, `preferred`, `bond` or `derivative`, by the title's first telling
    /// word.
    pub fn instrument(&self) -> &'static str {
        let kinds = [
            ("put", "put puts"),
            ("call", "call calls"),
            ("stock", "common ordinary"),
            ("preferred", "preferred preference pfd pref"),
            ("bond", "bond bonds note notes debenture debentures"),
            ("derivative", "warrant warrants option options right rights phantom"),
        ];
        let words = words(&self.security);
        let mut named =
            words.iter().filter_map(|w| kinds.iter().find(|kind| among(w, kind.1)).map(|k| k.0));
        let is_option = |kind: &&str| among(kind, "put call");
        // "Common Stock Purchase Warrants" are no stock.
        let is_warrant = words.windows(2).any(|pair| {
            among(&pair[0], "stock share purchase") && among(&pair[1], "warrant warrants")
        });
        match self.is_derivative {
            // A spread or collar is both, and bets on neither direction alone.
            true if named.clone().any(|k| k == "put") && named.clone().any(|k| k == "call") => {
                "derivative"
            }
            true => named.find(is_option).unwrap_or("derivative"),
            false if is_warrant => "derivative",
            false => named.next().unwrap_or("stock"),
        }
    }
}

/// The transactions of one issuer's `filings`, which begin at position `first`, originals first.
pub(super) fn resolve(filings: &[Filing], first: usize) -> Vec<Transaction> {
    let mut ledger = Ledger {
        filings,
        first,
        rows: Vec::new(),
        by_day: HashMap::default(),
        by_date: HashMap::default(),
    };
    let has_amendment = filings.iter().any(Filing::is_amendment);
    for (at, filing) in filings.iter().enumerate() {
        let start = ledger.rows.len();
        let lines = filing.lines.iter().enumerate().filter(|(_, line)| !line.is_holding);
        let notes = Notes::of(filing);
        let (plans, causes) = (Plans::of(filing, &notes), Causes::of(&notes));
        let units = std::cell::LazyCell::new(|| Units::of(filing, &notes));
        ledger.rows.extend(lines.map(|(line, row)| Transaction {
            filing: first + at,
            line,
            status: match own_status(filing, row) {
                RowStatus::Trade if retraction::is_retracted(&notes, row) => RowStatus::Retracted,
                status => status,
            },
            planned: plans.planned(row),
            plan_adopted: plans.adopted(row),
            automatic: causes.is_automatic(row),
            size: row.side().map(|_| units.size(row)).unwrap_or_default(),
        }));
        if filing.is_amendment() {
            super::amend::apply(&mut ledger, at, start, &notes);
        }
        ledger.drop_repeats(start);
        for row in (start..ledger.rows.len()).filter(|_| has_amendment) {
            let dates = [
                filing.day(),
                filing.accepted.map(|moment| moment.date()),
                filing.amends,
                filing.period,
            ];
            let mut dates: Vec<_> = dates
                .into_iter()
                .filter(Option::is_some)
                .chain([ledger.at(row).1.date.value()])
                .collect();
            dates.sort_unstable();
            dates.dedup();
            dates.into_iter().for_each(|date| ledger.by_date.entry(date).or_default().push(row));
        }
    }
    ledger.rows
}

fn own_status(filing: &Filing, line: &Line) -> RowStatus {
    let is_bad = |cell: &super::AsFiled<f64>| {
        !cell.text().is_empty() && !cell.value().is_some_and(|n| (1e-9..1e15).contains(&n))
    };
    let opposite = |side| if side == Side::Buy { "D" } else { "A" };
    match line.side() {
        _ if !line.date.value().is_some_and(|day| is_plausible(filing, day)) => {
            RowStatus::DoubtfulDate
        }
        None => RowStatus::OtherCode,
        Some(_) if line.is_derivative && line.instrument() == "derivative" => {
            RowStatus::OtherDerivative
        }
        Some(side) if line.acquired_disposed == opposite(side) => RowStatus::Contradictory,
        Some(_) if is_bad(&line.shares) || is_bad(&line.price) => RowStatus::NoAmount,
        Some(_) if filing.owners.is_empty() => RowStatus::NoOwner,
        Some(_) => RowStatus::Trade,
    }
}

fn is_plausible(filing: &Filing, day: Date) -> bool {
    // A signature may itself be misdated, so it counts only against a date far ahead.
    let latest = match filing.filed.or(filing.accepted.map(|moment| moment.date())) {
        Some(filed) => Some(filed),
        None => filing
            .signed
            .max(filing.period)
            .map(|day| day.saturating_add(jiff::Span::new().days(31))),
    };
    // A Form 4's period is its earliest trade: the same day of an earlier year is a slip.
    let slipped = filing.period.filter(|_| filing.form == "4").is_some_and(|period| {
        let moved = day.with().year(period.year()).build();
        day.year() < period.year() && moved.is_ok_and(|day| day >= period && Some(day) <= latest)
    });
    (1980..2100).contains(&day.year()) && latest.is_none_or(|latest| day <= latest) && !slipped
}

/// One issuer's transactions so far.
pub(super) struct Ledger<'a> {
    pub filings: &'a [Filing],
    pub first: usize,
    pub rows: Vec<Transaction>,
    /// The trades of earlier filings, by day and whole shares.
    by_day: HashMap<(&'a str, Option<i64>), Vec<usize>>,
    /// The rows of earlier filings, under their own date and each of their filing's.
    pub by_date: HashMap<Option<Date>, Vec<usize>>,
}

impl<'a> Ledger<'a> {
    pub fn at(&self, row: usize) -> (&'a Filing, &'a Line) {
        let filing = &self.filings[self.rows[row].filing - self.first];
        (filing, &filing.lines[self.rows[row].line])
    }

    /// Marks the trades from `start` on that an earlier filing has reported.
    fn drop_repeats(&mut self, start: usize) {
        let key =
            |line: &'a Line| (line.date.text(), line.shares.value().map(|n| n.round() as i64));
        let mut taken = Vec::new();
        for row in start..self.rows.len() {
            if self.rows[row].status != RowStatus::Trade {
                continue;
            }
            let mut earlier = self.by_day.get(&key(self.at(row).1)).into_iter().flatten().copied();
            let is_free =
                |old: &usize| self.rows[*old].status == RowStatus::Trade && !taken.contains(old);
            if let Some(old) =
                earlier.find(|old| is_free(old) && repeats(self.at(*old), self.at(row)))
            {
                taken.push(old);
                self.rows[row].status = RowStatus::Repeated(self.rows[old].filing);
                self.rows[old].planned = self.rows[old].planned.max(self.rows[row].planned);
                self.rows[old].plan_adopted =
                    self.rows[old].plan_adopted.or(self.rows[row].plan_adopted);
                self.rows[old].automatic |= self.rows[row].automatic;
            }
        }
        for row in (start..self.rows.len()).filter(|&row| self.rows[row].status == RowStatus::Trade)
        {
            self.by_day.entry(key(self.at(row).1)).or_default().push(row);
        }
    }
}

/// Whether two numbers agree, allowing for the data sets' two decimals.
pub(super) fn agree(one: &super::AsFiled<f64>, other: &super::AsFiled<f64>) -> bool {
    match (one.value(), other.value()) {
        (Some(one), Some(other)) => {
            let is_rounded = |n: f64| ((n * 100.0).round() - n * 100.0).abs() < 1e-4;
            one == other
                || ((one - other).abs() < 0.005_001 && is_rounded(one) != is_rounded(other))
        }
        (one, other) => one == other,
    }
}

/// Whether two filings' rows are one trade. The holding that is left tells.
fn repeats((old_filing, old): (&Filing, &Line), (filing, line): (&Filing, &Line)) -> bool {
    let alike = (old.side(), old.is_derivative) == (line.side(), line.is_derivative)
        && agree(&old.shares, &line.shares)
        && agree(&old.price, &line.price)
        && agree(&old.shares_after, &line.shares_after);
    if !alike {
        return false;
    }
    if old_filing.shares_owner(filing) {
        let is_continued = old_filing.lines.len() >= FULL_TABLE && old_filing.lines != filing.lines;
        let other_account = old_filing.owners == filing.owners && old.nature != line.nature;
        return !is_continued && !other_account;
    }
    // Strangers may buy alike in one offering; a group reports shares that it holds through others.
    let is_group = old_filing.owners.len() > 1 || filing.owners.len() > 1;
    let telling = |after: f64| is_group || (after != 0.0 && Some(after) != line.shares.value());
    (old.direct_indirect == "I" || line.direct_indirect == "I")
        && line.shares_after.value().is_some_and(telling)
}
