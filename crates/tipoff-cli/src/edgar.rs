use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::Args;
use tipoff::io::OutputFolder;
use tipoff::io::edgar::{EdgarParams, RowStatus};
use tipoff::market::labels::Pseudonyms;
use tipoff_report::words::{count, printable, whole};

use crate::{Result, Terminal};

#[derive(Args)]
pub struct Edgar {
    /// Files or folders: Forms 3, 4 and 5 (.xml, .txt, .nc), quarterly data sets (a folder or zip),
    /// submissions JSON, indexes
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder for the tables
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Announce only these 8-K items, such as 2.02,1.01 or earnings
    #[arg(long, value_delimiter = ',')]
    item: Vec<String>,
    /// Name companies by CIK instead of ticker; prices may be keyed by either in any case
    #[arg(long)]
    by_cik: bool,
    /// Also announce 8-Ks that only an index lists, although trades just before them may follow the
    /// news
    #[arg(long)]
    index_announcements: bool,
    /// Write only the screen's tables, with pseudonyms made from the secret in this file
    #[arg(long, value_name = "FILE")]
    pseudonym_key: Option<PathBuf>,
}

/// Pseudonyms under the key in a file. A line break at its end is no part of the key.
pub fn pseudonyms(path: &Path) -> Result<Pseudonyms> {
    let mut key = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(1 << 16).read_to_end(&mut key))
        // What was given is not repeated, as it may be the secret itself.
        .map_err(|cause| format!("--pseudonym-key must name a file with the secret: {cause}"))?;
    Ok(Pseudonyms::new(key.trim_ascii_end())?)
}

impl Edgar {
    pub fn run(self, terminal: &Terminal) -> Result {
        let key = self.pseudonym_key.as_deref().map(pseudonyms).transpose()?;
        let real = |path: &Path| path.canonicalize().ok();
        let places = self.pseudonym_key.as_deref().and_then(real).zip(real(&self.out));
        if places.is_some_and(|(key, out)| key.starts_with(out)) {
            return Err(
                "the key is inside --out, and would be shared with the tables; move it away".into(),
            );
        }
        let mut out = OutputFolder::create(&self.out)?;
        self.paths.iter().for_each(|path| out.protect(path));
        tipoff::io::edgar::Edgar::claim(&mut out, key.is_some())?;
        let params = EdgarParams::default()
            .by_cik(self.by_cik)
            .items(self.item)
            .index_announcements(self.index_announcements);
        let edgar = params.read_with(&self.paths, terminal.watch())?;
        match &key {
            Some(key) => edgar.write_pseudonymous(&mut out, key)?,
            None => edgar.write(&mut out)?,
        }
        out.publish()?;

        let lines = summary(&edgar, &self.out, key.is_some());
        terminal.say(&lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n"))
    }
}

pub fn summary(edgar: &tipoff::io::edgar::Edgar, out: &Path, is_pseudonymous: bool) -> Vec<String> {
    let planned = edgar.trades().filter(|trade| trade.prearranged() == Some(true)).count();
    let mut lines = vec![format!(
        "Read {} with {}, on {}. Wrote {} ({} planned or automatic) and {} to {}.",
        count(edgar.filings.len(), "filing"),
        count(edgar.transactions.len(), "transaction"),
        count(edgar.companies.len(), "company"),
        count(edgar.trades().count(), "trade"),
        whole(planned),
        count(edgar.reports.len(), "announcement"),
        out.display()
    )];
    let mut others = BTreeMap::<&str, usize>::new();
    for row in edgar.transactions.iter().filter(|row| row.status != RowStatus::Trade) {
        *others.entry(row.status.name()).or_default() += 1;
    }
    let others: Vec<_> =
        others.iter().map(|(status, rows)| format!("{status} {}", whole(rows))).collect();
    lines.extend(
        (!others.is_empty()).then(|| format!("Not trades, by status: {}.", others.join(", "))),
    );
    lines.extend(edgar.notes.iter().map(|note| format!("Note: {note}.")));
    if let Some(first) = edgar.problems.first() {
        let skipped = whole(edgar.problems.len());
        // A file's name or its fault may tell whose filing it is.
        lines.push(match is_pseudonymous {
                true => format!(
                    "Files or rows that could not be read: {skipped}. A run without the key lists them."
                ),
                false => format!(
                    "Files or rows that could not be read, listed in skipped.csv: {skipped}. The first is {}: {}.",
                    first.file, first.reason
                ),
            });
    }
    lines
}
