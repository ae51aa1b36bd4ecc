//! Reports of trades that are no tables. Each is streamed as one, under a header of its own.

mod fix;
mod flex;
mod mifir;
mod statement;
mod xml;

use std::path::Path;

use super::delimited::Delimited;
use super::text_stream::TextStream;
use super::{Row, RowKind, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Report {
    /// ISO 20022's auth.016.
    Mifir,
    Fix,
    /// Interactive Brokers' XML.
    Flex,
    /// Interactive Brokers' text in sections, with this separator.
    Statement(u8),
}

impl Report {
    /// The report that begins with `sample`.
    pub(super) fn of(sample: &[u8]) -> Option<Self> {
        let has = |text: &str| memchr::memmem::find(sample, text.as_bytes()).is_some();
        let is_markup = sample.trim_ascii_start().starts_with(b"<");
        if is_markup && has("FinInstrmRptgTxRpt") {
            Some(Self::Mifir)
        } else if is_markup && (has("<FlexQueryResponse") || has("<FlexStatement ")) {
            Some(Self::Flex)
        } else if fix::next_message(sample, 0).is_some() {
            Some(Self::Fix)
        } else {
            statement::separator(sample).map(Self::Statement)
        }
    }

    pub(super) fn source(self, path: &Path, text: TextStream) -> Box<dyn Source> {
        let (header, rows): (_, Box<dyn Source>) = match self {
            Self::Mifir => (&mifir::HEADER[..], Box::new(mifir::Reports::new(path, text))),
            Self::Fix => (&fix::HEADER[..], Box::new(fix::Executions::new(path, text))),
            Self::Flex => (&flex::HEADER[..], Box::new(flex::Trades::new(path, text))),
            Self::Statement(separator) => {
                let lines = Delimited::new(path, text, separator);
                (&flex::HEADER[..], Box::new(statement::Sections::new(path, lines)))
            }
        };
        Box::new(Headed { header: Some(header), rows })
    }
}

struct Headed {
    header: Option<&'static [&'static str]>,
    rows: Box<dyn Source>,
}

impl Source for Headed {
    fn read(&mut self, row: &mut Row) -> Result<bool, crate::Error> {
        let Some(header) = self.header.take() else { return self.rows.read(row) };
        fill(row, 0, RowKind::Data, header);
        Ok(true)
    }

    fn progress(&self) -> f64 {
        self.rows.progress()
    }
}

fn fill(row: &mut Row, line: u64, kind: RowKind, cells: &[impl AsRef<str>]) {
    row.restart(line);
    row.kind = kind;
    cells.iter().for_each(|cell| row.push_text(cell.as_ref()));
}
