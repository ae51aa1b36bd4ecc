//! Rows of separated text, with their true line numbers.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use csv_core::ReadRecordResult;

use super::text_stream::{CHUNK, TextStream};
use super::{Expected, Row, Source, header};
use crate::{Error, limits};

/// In order of preference when two fit equally well.
const SEPARATORS: [u8; 4] = *b",\t;|";

pub(super) struct Delimited<R> {
    path: PathBuf,
    input: BufReader<R>,
    parser: csv_core::Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    line: u64,
    after_carriage_return: bool,
}

/// The separator that a `sep=` line names, or else the one that gives the best header, and the
/// number of fields that this header names. `sample` is the start of the text.
pub(super) fn find_separator(
    path: &Path,
    sample: &[u8],
    expected: &Expected,
) -> Result<(u8, usize), Error> {
    if sample.iter().filter(|&&byte| byte == 0).count() * 3 > sample.len() {
        let order = if sample[0] == 0 { "be" } else { "le" };
        let problem = format!(
            "this is not text, or is UTF-16 with no byte-order mark; save it as UTF-8, or pass \
             `ReadParams::encoding utf-16{order}`"
        );
        return Err(Error::format(path, problem));
    }
    if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] =
        *sample.strip_prefix(b"\"").unwrap_or(sample)
        && (separator.is_ascii_punctuation() || b"\t ".contains(&separator))
    {
        return Ok((separator, 0));
    }
    let mut best = None;
    for separator in SEPARATORS {
        let mut rows = Delimited::new(path, sample, separator);
        let head = header::head(|row| match rows.next_row(row) {
            // The sample may end inside a quoted cell; a real fault shows when the file is read.
            Err(Error::UnclosedQuote { .. }) => Ok(false),
            other => other,
        });
        let fit = header::fit(&head?, expected);
        if best.is_none_or(|(most, _)| fit > most) {
            best = Some((fit, separator));
        }
    }
    Ok(best.map_or((b',', 0), |(fit, separator)| (separator, fit.0)))
}

impl<R: Read> Delimited<R> {
    pub fn new(path: &Path, input: R, separator: u8) -> Self {
        Self {
            path: path.into(),
            input: BufReader::with_capacity(CHUNK, input),
            parser: csv_core::ReaderBuilder::new().delimiter(separator).build(),
            bytes: vec![0; 1024],
            ends: vec![0; 64],
            line: 1,
            after_carriage_return: false,
        }
    }

    fn next_row(&mut self, row: &mut Row) -> Result<bool, Error> {
        if !self.skip_line_breaks()? {
            return Ok(false);
        }
        row.restart(self.line);
        let (mut read, mut length, mut width) = (0, 0, 0);
        loop {
            let buffered = self.input.fill_buf().map_err(Error::io(&self.path))?;
            // The parser would close an open quote at the end; a line break does not.
            row.unterminated = buffered.is_empty();
            let input = if row.unterminated { b"\n" } else { buffered };
            let (state, taken, written, ended) =
                self.parser.read_record(input, &mut self.bytes[length..], &mut self.ends[width..]);
            self.after_carriage_return = input[..taken].ends_with(b"\r");
            self.input.consume(if row.unterminated { 0 } else { taken });
            (read, length, width) = (read + taken, length + written, width + ended);
            let too_long = read as u64 > limits::ROW_BYTES;
            let ends_in_quotes = row.unterminated && state == ReadRecordResult::InputEmpty;
            if ends_in_quotes || (too_long && line_breaks(&self.bytes[..length]) > 0) {
                return Err(Error::UnclosedQuote { path: self.path.clone(), line: self.line });
            }
            limits::require(&self.path, read as u64, limits::ROW_BYTES, "bytes in one row")?;
            limits::require(&self.path, width as u64, limits::COLUMNS, "columns")?;
            match state {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::Record | ReadRecordResult::End => break,
            }
        }
        let bytes = &self.bytes[..length];
        let has_quotes = read != length + width;
        let inner_breaks = if has_quotes { line_breaks(bytes) } else { 0 };
        row.multiline = inner_breaks > 0;
        self.line += 1 + inner_breaks;

        let undecodable = || Error::format(&self.path, "the text cannot be decoded");
        let text = str::from_utf8(bytes).map_err(|_| undecodable())?;
        if row.fill_if_tidy(text, &self.ends[..width]) {
            return Ok(true);
        }
        let mut start = 0;
        for &end in &self.ends[..width] {
            row.push_text(text.get(start..end).ok_or_else(undecodable)?);
            start = end;
        }
        Ok(true)
    }

    /// Whether a row follows. The parser skips empty lines too, but does not count them.
    fn skip_line_breaks(&mut self) -> Result<bool, Error> {
        loop {
            limits::require(&self.path, self.line - 1, limits::ROWS, "lines")?;
            let next = self.input.fill_buf().map_err(Error::io(&self.path))?.first().copied();
            let Some(byte @ (b'\r' | b'\n')) = next else { return Ok(next.is_some()) };
            self.line += u64::from(byte == b'\r' || !self.after_carriage_return);
            self.after_carriage_return = byte == b'\r';
            self.input.consume(1);
        }
    }
}

impl Source for Delimited<TextStream> {
    fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        self.next_row(row)
    }

    fn progress(&self) -> f64 {
        self.input.get_ref().progress()
    }
}

fn line_breaks(bytes: &[u8]) -> u64 {
    let ends = memchr::memchr2_iter(b'\r', b'\n', bytes);
    ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count() as u64
}

/// Whether a cell of several lines is really rows between two stray quotation marks.
pub(super) fn swallows_rows(row: &Row, width: usize, separator: u8) -> bool {
    let per_row = width.saturating_sub(1);
    (0..row.width()).filter(|&column| !row.is_literal(column)).any(|column| {
        let lines = row.text(column).split(['\r', '\n']).filter(|line| !line.is_empty());
        let counts: Vec<_> =
            lines.map(|line| line.matches(char::from(separator)).count()).collect();
        let [_, inner @ .., _] = &counts[..] else { return false };
        let total: usize = counts.iter().sum();
        let whole_rows = inner.iter().filter(|&&count| count == per_row).count();
        total == per_row * (counts.len() - 1)
            || (total > 0 && row.width() != width)
            || 2 * whole_rows > inner.len()
    })
}
