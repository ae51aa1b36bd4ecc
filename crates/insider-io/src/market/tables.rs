//! Where the tables of a market or a study are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tipoff_core::Watch;

use super::locate::{self, Located};
use super::{Inspection, Loaded, ReadParams, TableKind, assemble, inspect, lists};
use crate::Error;
use crate::table::TableFiles;

/// Tables in a folder, in memory, or both. A table is taken from memory if it is there, else from
/// the file that [`ReadParams::files`] names, and else from the folder.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    folder: Option<PathBuf>,
    pub(super) held: BTreeMap<TableKind, TableFiles>,
}

impl Tables {
    /// The tables in `folder`.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }

    /// Reads `table` from Arrow record batches. They are joined by column name, and a row's line
    /// is its position among them, from 1. Messages have the table's name in place of a path.
    ///
    /// # Errors
    /// [`Error::Limit`] for too many rows or columns.
    #[cfg(feature = "arrow")]
    pub fn batches(
        mut self,
        table: TableKind,
        batches: Vec<arrow_array::RecordBatch>,
    ) -> Result<Self, Error> {
        self.held.insert(table, TableFiles::of_batches(table.name(), batches)?);
        Ok(self)
    }

    /// What [`read_market_with`](super::read_market_with) does for a folder.
    ///
    /// # Errors
    /// The same, and [`Error::Param`] if there is neither a folder nor a table of trades.
    pub fn market(&self, params: &ReadParams, watch: impl Watch) -> Result<Loaded, Error> {
        self.read(params, &self.kinds(params), false, &watch)
    }

    /// What [`read_market_for_rules`](super::read_market_for_rules) does for a folder.
    ///
    /// # Errors
    /// As for [`Self::market`].
    pub fn market_for_rules(
        &self,
        params: &ReadParams,
        watch: impl Watch,
    ) -> Result<Loaded, Error> {
        self.read(params, &[self.kinds(params), vec![TableKind::Restricted]].concat(), true, &watch)
    }

    /// What [`read_market_or_prices`](super::read_market_or_prices) does for a folder.
    ///
    /// # Errors
    /// As for [`Self::market`].
    pub fn market_or_prices(
        &self,
        params: &ReadParams,
        watch: impl Watch,
    ) -> Result<Loaded, Error> {
        let mut kinds = self.kinds(params);
        let has_trades = self.is_named(params, TableKind::Trades)
            || self.folder.as_ref().is_some_and(|folder| locate::mentions(folder, "trade"));
        let has_prices =
            self.is_named(params, TableKind::Prices) || self.find(TableKind::Prices).is_some();
        let prices = kinds.iter().position(|&kind| kind == TableKind::Prices);
        if let Some(prices) = prices.filter(|_| has_prices && !has_trades) {
            kinds.swap(0, prices);
        }
        self.read(params, &kinds, false, &watch)
    }

    /// Reads as [`Self::market`] does, but lists every problem in place of stopping at the first.
    /// The tables are read again for each.
    ///
    /// # Errors
    /// [`Error::Cancelled`].
    pub fn inspect(&self, params: &ReadParams, watch: impl Watch) -> Result<Inspection, Error> {
        let folder = self.folder.as_deref().unwrap_or(Path::new("prices"));
        inspect::inspect(folder, self.locate(params, &self.kinds(params)), params, &watch)
    }

    fn read(
        &self,
        params: &ReadParams,
        kinds: &[TableKind],
        for_rules: bool,
        watch: &dyn Watch,
    ) -> Result<Loaded, Error> {
        let (located, unread) = self.locate(params, kinds)?;
        let folder = self.folder.as_deref().unwrap_or(Path::new("prices"));
        assemble(folder, &located, unread, params, for_rules, watch)
    }

    /// Whether the user gave this table on its own.
    pub(super) fn is_named(&self, params: &ReadParams, kind: TableKind) -> bool {
        self.held.contains_key(&kind) || params.files.contains_key(&kind)
    }

    /// The folder's entry that is named after this table.
    pub(super) fn find(&self, kind: TableKind) -> Option<PathBuf> {
        locate::find(self.folder.as_ref()?, kind)
    }

    /// The tables to look for, in the order in which they are read. The first is required.
    fn kinds(&self, params: &ReadParams) -> Vec<TableKind> {
        let mut kinds = TableKind::ALL.to_vec();
        let is_useful =
            self.find(TableKind::Companies).is_some_and(|path| lists::describes_companies(&path));
        if is_useful || self.is_named(params, TableKind::Companies) {
            kinds.insert(1, TableKind::Companies);
        }
        kinds
    }

    pub(super) fn locate(
        &self,
        params: &ReadParams,
        kinds: &[TableKind],
    ) -> Result<(Vec<Located>, Option<String>), Error> {
        locate::locate(self.folder.as_deref(), &self.held, params, kinds)
    }
}
