//! A screen's results, or any part of them, as tables with the columns of its files.

use insider_features::{
    Bet, EventTable, GuardLabel, InvestorEvidence, Keyed, LeftOut, Names, TimedPosition, Verdict,
};
use tipoff_core::{Cell, Table, TableBuilder};

use super::{Lead, Screen, ScreenedPair};

fn cents(money: Option<f64>) -> Option<f64> {
    money.map(|money| (money * 100.0).round() / 100.0)
}

/// To three significant digits.
fn brief(number: impl Into<f64>) -> f64 {
    let number = number.into();
    // A logarithm and a power are slower, and this runs for millions of bets.
    let mut scale = 1.0;
    while number * scale < 100.0 && scale < 1e17 {
        scale *= 10.0;
    }
    (number * scale).round() / scale
}

/// The columns that follow all of a table's own.
fn evidence_columns<'a, R: Sync>(table: TableBuilder<'a, R>, of: fn(&R) -> &Verdict) -> Table<'a> {
    table
        .column("evidence", move |row| of(row).p_value.map(|_| of(row).evidence))
        .column("by_timing", move |row| of(row).by_timing)
        .finish()
}

fn verdict_columns<'a, R: Sync>(
    table: TableBuilder<'a, R>,
    of: fn(&R) -> &Verdict,
) -> TableBuilder<'a, R> {
    table
        .column("p_value", move |row| of(row).p_value)
        .column("q_value", move |row| of(row).q_value)
        .column("flagged", move |row| of(row).flagged())
        .column("status", move |row| of(row).status.name())
        .column("guard", move |row| of(row).status.guard().map(GuardLabel::name))
        .column("reason", move |row| of(row).status.reason())
        .column("window", move |row| of(row).window)
        .column("bets", move |row| of(row).bets)
        .column("wins", move |row| of(row).wins)
        .column("gain", move |row| cents(of(row).gain))
}

fn why_not_in_mapper(pair: &ScreenedPair) -> Option<&'static str> {
    (!pair.in_mapper).then(|| pair.summary.why_no_f2().unwrap_or("a lens is undefined"))
}

/// As in `leads.csv`.
pub fn leads<'a>(names: &'a Names, leads: &'a [Lead]) -> Table<'a> {
    Table::over(leads)
        .column("rank", move |lead| leads.element_offset(lead).map(|at| at + 1))
        .column("lead", |lead| lead.id.as_str())
        .column("investor", |lead| names.investor_name(lead.investor))
        .column("company", |lead| lead.company.map(|id| names.company_name(id)))
        .column("status", |lead| lead.verdict.status.name())
        .column("q_value", |lead| lead.verdict.q_value)
        .column("reason", |lead| lead.reason.as_str())
        .column("new", |lead| lead.new)
        .column("kind", |lead| lead.kind.name())
        .column("name", |lead| lead.name.as_deref())
        .column("members", |lead| lead.member_ids(names))
        .finish()
}

/// As in `pairs.csv`.
pub fn pairs<'a>(names: &'a Names, pairs: &'a [ScreenedPair]) -> Table<'a> {
    let table = Table::over(pairs)
        .column("investor", |pair| names.investor_name(pair.summary.investor))
        .column("company", |pair| names.company_name(pair.summary.company))
        .column("trades", |pair| pair.summary.total().trades)
        .column("pre_trades", |pair| pair.summary.before.trades)
        .column("f1", |pair| pair.summary.lenses.f1)
        .column("f2", |pair| pair.summary.lenses.f2)
        .column("mapper_candidate", |pair| pair.mapper_candidate);
    let table = verdict_columns(table, |pair| &pair.verdict)
        .column("insider_distance", |pair| pair.insider_distance)
        .column("not_in_mapper", |pair| why_not_in_mapper(pair).map(Cell::from));
    evidence_columns(table, |pair| &pair.verdict)
}

/// As in `investors.csv`.
pub fn investors<'a>(names: &'a Names, investors: &'a [InvestorEvidence]) -> Table<'a> {
    let table = Table::over(investors).column("investor", |row| names.investor_name(row.investor));
    let table = verdict_columns(table, |row| &row.verdict)
        .column("flagged_in", |row| row.flagged_in.map(|company| names.company_name(company)))
        .column("flagged_pairs", |row| row.flagged_pairs)
        .column("companies", |row| row.companies)
        .column("trades", |row| row.trades)
        .column("household", |row| row.household.map(|first| names.investor_name(first)));
    evidence_columns(table, |row| &row.verdict)
}

/// As in `bets.csv`, with a row for each of the [`distinct`](Bet::distinct) `bets`.
pub fn bets<'a>(events: &'a EventTable, bets: &'a [Bet], distinct: &'a [usize]) -> Table<'a> {
    let bet = move |&at: &usize| &bets[at];
    bet_columns(events, Table::over(distinct), bet)
        .column("in_basket", move |row| bet(row).in_basket)
        .column("pair_weight", move |row| brief(bet(row).pair_weight))
        .column("investor_weight", move |row| brief(bet(row).investor_weight))
        .finish()
}

/// As in `timing.csv`.
pub fn timing<'a>(events: &'a EventTable, timed: &'a [TimedPosition]) -> Table<'a> {
    let names = events.names();
    let event = |row: &TimedPosition| events.of(row.company).get(row.event as usize);
    Table::over(timed)
        .column("investor", |row| names.investor_name(row.investor))
        .column("company", |row| names.company_name(row.company))
        .column("date", move |row| event(row).map(|event| event.date))
        .column("kind", move |row| event(row)?.label())
        .column("side", |row| row.side.name())
        .column("traded", |row| row.date)
        .column("lead", |row| row.lead)
        .column("size_ratio", |row| row.size_ratio.map(brief))
        .column("accounts", |row| u32::from(row.accounts))
        .column("new_account", |row| row.new_account)
        .column("evidence", |row| brief(row.evidence))
        .column("explained_by", |row| row.explained_by.map(GuardLabel::name))
        .column("value", |row| cents(row.held?.value))
        .column("gain", |row| cents(row.held?.gain))
        .finish()
}

impl Screen {
    /// [`Self::leads`], as in `leads.csv`.
    pub fn leads_table(&self) -> Table<'_> {
        leads(self.names(), &self.leads)
    }

    /// [`Self::pairs`], as in `pairs.csv`.
    pub fn pairs_table(&self) -> Table<'_> {
        pairs(self.names(), &self.pairs)
    }

    /// [`Self::investors`], as in `investors.csv`.
    pub fn investors_table(&self) -> Table<'_> {
        investors(self.names(), &self.investors)
    }

    /// The evidence's bets with their news and gain, each under the shortest window that holds it,
    /// as in `bets.csv`.
    pub fn bets_table(&self) -> Table<'_> {
        bets(&self.evidence.events, &self.evidence.bets, &self.distinct_bets)
    }

    /// The notable positions just before large unscheduled news, as in `timing.csv`.
    pub fn timing_table(&self) -> Table<'_> {
        timing(&self.evidence.events, &self.evidence.timed)
    }

    /// [`Self::review`], as in `review.csv`.
    pub fn review_table(&self) -> Table<'_> {
        bet_columns(&self.evidence.events, Table::over(&self.review), |item| &item.bet)
            .column("gain_rank", |item| item.gain_rank)
            .column("size_rank", |item| item.size_rank)
            .finish()
    }
}

fn bet_columns<'a, R: Sync>(
    events: &'a EventTable,
    table: TableBuilder<'a, R>,
    of: impl Fn(&'a R) -> &'a Bet + Copy + Send + Sync + 'a,
) -> TableBuilder<'a, R> {
    let names = events.names();
    let event = move |row: &'a R| events.of(of(row).company).get(of(row).event as usize);
    let rounded = |number: f64, scale: f64| (number * scale).round() / scale;
    table
        .column("investor", move |row| names.investor_name(of(row).investor))
        .column("company", move |row| names.company_name(of(row).company))
        .column("date", move |row| event(row).map(|event| event.date))
        .column("time", move |row| event(row)?.time.map(|time| time.to_string()))
        .column("kind", move |row| event(row)?.label())
        .column("side", move |row| of(row).side.name())
        .column("first_trade", move |row| of(row).first_trade)
        .column("last_trade", move |row| of(row).last_trade)
        .column("trades", move |row| of(row).trades)
        .column("value", move |row| cents(of(row).value))
        .column("abnormal_return", move |row| Some(rounded(event(row)?.abnormal_return?, 1e6)))
        .column("score", move |row| Some(rounded(event(row)?.score?, 1e3)))
        .column("gain", move |row| cents(of(row).gain))
        .column("size_ratio", move |row| Some(rounded(of(row).size_ratio?.into(), 1e3)))
        .column("window", move |row| of(row).window)
        .column("left_out", move |row| of(row).left_out.map(LeftOut::name))
        .column("valuation", move |row| of(row).valuation.map(|basis| basis.name()))
}
