//! Reads a folder for a supervised study: the rows to describe, and the tables that describe them.

pub(super) mod collected;
mod pseudonyms;
pub(super) mod rows;
mod spill;

use std::collections::BTreeMap;
use std::path::Path;

use insider_features::Announcement;
use insider_features::indicators::{Source, Sources};
use insider_features::labels::Defendant;
use tipoff_core::{Stage, Watch, unwatched};

pub use collected::Profile;
use collected::Study;
pub use pseudonyms::Treatment;
pub use rows::Rows;

use super::ids::Scheme;
use super::loader::Loader;
use super::{ReadParams, ReadReport, Skipped, TableKind, Tables, conflicts, dated};
use crate::Error;

/// The inputs of a training table, and what became of the files that they were read from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RawTables {
    /// The events, or else the trades, with their companies' exchange, sector and industry.
    pub rows: Rows,
    /// The tables that indicators are computed from, for those rows' companies.
    pub sources: Sources,
    /// The companies table.
    pub companies: BTreeMap<String, Profile>,
    /// The defendants, if [`ReadParams::files`] names such a table.
    pub defendants: Option<Vec<Defendant>>,
    /// The rows that were not used.
    pub skipped: Skipped,
    /// Each table's files, counts, columns and notes.
    pub account: ReadReport,
}

/// Reads from `folder` what a training table is made of.
///
/// The rows are the [`TableKind::Events`] that `params` names, or else the folder's trades,
/// events or announcements, the first that it has. The other tables are streamed, and only
/// those rows' companies are kept.
///
/// # Errors
/// As for [`read_market`](crate::read_market). [`Error::Format`] for factors that are not daily, or
/// for a list of defendants with an unread column that may limit the cases.
pub fn read_raw_tables(folder: impl AsRef<Path>, params: &ReadParams) -> Result<RawTables, Error> {
    read_raw_tables_with(folder, params, unwatched)
}

/// [`read_raw_tables`], telling `watch` how many KiB of the files have been read.
///
/// # Errors
/// As for [`read_raw_tables`], and [`Error::Cancelled`].
pub fn read_raw_tables_with(
    folder: impl AsRef<Path>,
    params: &ReadParams,
    watch: impl Watch,
) -> Result<RawTables, Error> {
    read(Tables::in_folder(folder.as_ref()), params, &watch)
}

impl Tables {
    /// What [`read_raw_tables_with`] does for a folder.
    ///
    /// # Errors
    /// The same, and [`Error::Param`] if there is no folder and no table of rows to describe.
    pub fn raw(&self, params: &ReadParams, watch: impl Watch) -> Result<RawTables, Error> {
        read(self.clone(), params, &watch)
    }
}

fn read(mut input: Tables, params: &ReadParams, watch: &dyn Watch) -> Result<RawTables, Error> {
    use TableKind::*;
    let is_named = |kind: &TableKind| input.is_named(params, *kind);
    let is_present = |kind: &TableKind| input.find(*kind).is_some();
    let choices = [Events, Trades]
        .into_iter()
        .filter(is_named)
        .chain([Trades, Events].into_iter().filter(is_present));
    let lead = choices
        .chain([Announcements].into_iter().filter(|kind| is_named(kind) || is_present(kind)))
        .next();
    let labels = if is_named(&Defendants) { &[Insiders, Investors, Defendants][..] } else { &[] };
    let is_priced = is_named(&Prices) || is_present(&Prices);
    let (leads_with_news, mut params) = (lead == Some(Announcements), params.clone());
    if leads_with_news {
        let path = params.files.remove(&Announcements).or_else(|| input.find(Announcements));
        params.files.extend(path.map(|path| (Events, path)));
        let held = input.held.remove(&Announcements);
        input.held.extend(held.map(|files| (Events, files)));
    }
    let lead = lead.map_or(Trades, |kind| if kind == Announcements { Events } else { kind });
    let tables = [
        lead, Companies, Lexicon, Prices, Splits, Factors, Statements, Ratios, Holders, Governance,
        News,
    ];
    // Announcements tell news from splits in the prices, and so do events that are nobody's trades.
    let news = if is_priced && !leads_with_news { &[Announcements][..] } else { &[] };
    let (located, unread) = input.locate(&params, &[&tables[..], news, labels].concat())?;

    let stage = Stage::new("reading files", super::load::total_units(&located), watch);
    let mut loader = Loader::new(&params, &stage, Some(Study::default()))?;
    let mut account = ReadReport {
        tables: loader.tables(&located)?,
        notes: unread.into_iter().collect(),
        currency: None,
    };
    let Loader { market, mut sources, study, ids, skipped, .. } = loader;
    let Study { mut rows, profiles, names, defendants, .. } = study.unwrap_or_default();
    let market = market.finish()?;
    market.announcements().for_each(|news| sources.announcement(news));
    if lead == Events && rows.column("investor").is_none() {
        rows.events().for_each(|(name, date)| sources.announcement(Announcement::new(name, date)));
    }
    for (company, date, ratio) in market.splits() {
        // The market has made the same checks.
        let _ = sources.add(Source::Splits, company, date, None, &[("ratio", ratio)]);
    }
    let sources = sources.finish().map_err(|error| conflicts::with_lines(error, &located))?;

    let companies: BTreeMap<String, Profile> = profiles
        .into_iter()
        .map(|(id, profile)| (ids.resolve(Scheme::Own, &id).into(), profile))
        .collect();
    let [company, investor] = ["company", "investor"].map(|name| rows.column(name));
    rows.finish()?;
    if !names.is_empty() {
        rows.fill("name", |rows, row| Some(names.get(rows.text(row, investor))?))?;
    }
    if !companies.is_empty() {
        let profile = |rows: &Rows, row| companies.get(rows.text(row, company));
        rows.fill("exchange", |rows, row| Some(&profile(rows, row)?.exchange))?;
        rows.fill("sector", |rows, row| Some(&profile(rows, row)?.sector))?;
        rows.fill("industry", |rows, row| Some(&profile(rows, row)?.industry))?;
    }
    for table in account.tables.iter().filter(|table| table.table != Factors) {
        if dated::source(table.table)
            .is_some_and(|source| !rows.companies().any(|company| sources.covers(source, company)))
        {
            account.notes.push(format!(
                "no company of the {lead} is in the {}; link their ids in a companies table",
                table.table
            ));
        }
    }
    let defendants = (!labels.is_empty()).then_some(defendants);
    Ok(RawTables { rows, sources, companies, defendants, skipped: skipped.finish(), account })
}
