//! The options of every command that reads a table of cases.

use std::path::PathBuf;

use clap::Args;
use tipoff::io::cases::{CaseParams, CaseTable};
use tipoff::io::{DateOrder, DecimalMark, Encoding, RowFilter};

use crate::output::Output;
use crate::{Result, Terminal, flags};

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct CaseFile {
    /// A CSV, TSV, xlsx or Parquet file with one case a row
    #[arg(help_heading = None)]
    pub table: PathBuf,
    /// Keep only rows with COLUMN=A,B or with COLUMN!=A,B; repeatable
    #[arg(long = "where", value_name = "FILTER", value_parser = flags::parse::<RowFilter>)]
    filters: Vec<RowFilter>,
    /// The order in dates such as 01/02/2024, where the file leaves it open
    #[arg(long, value_name = "dmy|mdy", value_parser = flags::parse::<DateOrder>)]
    date_order: Option<DateOrder>,
    /// The decimal mark, where the file leaves it open
    #[arg(long, value_name = "point|comma", value_parser = flags::parse::<DecimalMark>)]
    decimal: Option<DecimalMark>,
    /// The encoding of text that is not UTF-8, such as windows-1250 or utf-16le, in place of a
    /// guess
    #[arg(long, value_name = "NAME", value_parser = flags::parse::<Encoding>)]
    encoding: Option<Encoding>,
    #[command(flatten)]
    pub output: Output,
}

impl CaseFile {
    pub fn read(&self, expected: Vec<String>, terminal: &Terminal) -> Result<CaseTable> {
        let params = CaseParams::default()
            .expected(expected)
            .filters(self.filters.clone())
            .date_order(self.date_order)
            .encoding(self.encoding)
            .decimal(self.decimal);
        let mut table = params.read_with(&self.table, terminal.watch())?;
        table.reword(flags::spell);
        Ok(table)
    }
}
