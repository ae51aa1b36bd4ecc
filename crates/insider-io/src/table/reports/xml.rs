//! Walks a stream of XML within the limits, and knows its line.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use quick_xml::events::{BytesStart, Event};

use super::super::text_stream::{CHUNK, TextStream};
use crate::{Error, limits};

pub(super) enum Step<'a> {
    Open(BytesStart<'a>),
    /// The end of an element, whose [`text`](Xml::text) is now whole.
    Close,
    End,
}

pub(super) struct Xml {
    path: PathBuf,
    reader: quick_xml::Reader<Lines>,
    depth: usize,
    text: String,
}

impl Xml {
    pub fn new(path: &Path, text: TextStream) -> Self {
        let input = BufReader::with_capacity(CHUNK, text);
        let lines = Lines { input, path: path.into(), used: 0, counted: 0, line: 1, in_event: 0 };
        let mut reader = quick_xml::Reader::from_reader(lines);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().trim_text_start = true;
        Self { path: path.into(), reader, depth: 0, text: String::new() }
    }

    /// Gives `visit` each step until it returns something.
    pub fn until<T>(
        &mut self,
        buffer: &mut Vec<u8>,
        mut visit: impl FnMut(&mut Self, Step) -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        loop {
            buffer.clear();
            self.reader.get_mut().in_event = 0;
            let event = self.reader.read_event_into(buffer).map_err(|e| self.broken(e))?;
            let step = match event {
                Event::Start(element) => {
                    self.depth += 1;
                    let (depth, most) = (self.depth as u64, limits::XML_DEPTH as u64);
                    limits::require(&self.path, depth, most, "levels of XML")?;
                    Step::Open(element)
                }
                Event::End(_) => {
                    self.depth -= 1;
                    Step::Close
                }
                Event::Eof if self.depth > 0 => return Err(self.refuse("the XML is cut short")),
                Event::Eof => Step::End,
                Event::DocType(_) => return Err(self.refuse("XML with a DTD is not read")),
                other => {
                    self.gather(&other)?;
                    continue;
                }
            };
            let found = visit(self, step)?;
            self.text.clear();
            if let Some(found) = found {
                return Ok(found);
            }
        }
    }

    fn gather(&mut self, event: &Event) -> Result<(), Error> {
        match event {
            Event::Text(text) => self.text.push_str(text),
            Event::CData(text) => self.text.push_str(text),
            Event::GeneralRef(name) => {
                let entity = format!("&{};", &**name);
                let text = quick_xml::escape::unescape(&entity).map_err(|e| self.broken(e))?;
                self.text.push_str(&text);
            }
            _ => {}
        }
        limits::require(&self.path, self.text.len() as u64, limits::ROW_BYTES, "bytes in one text")
    }

    pub fn text(&self) -> &str {
        self.text.trim_end()
    }

    /// The line on which the last step ended.
    pub fn line(&mut self) -> u64 {
        self.reader.get_mut().line()
    }

    pub fn progress(&self) -> f64 {
        self.reader.get_ref().input.get_ref().progress()
    }

    /// Shows `visit` the name and value of each attribute.
    pub fn attributes(
        &mut self,
        element: &BytesStart,
        mut visit: impl FnMut(&str, &str),
    ) -> Result<(), Error> {
        // The check for repeated names takes quadratic time.
        for attribute in element.attributes().with_checks(false) {
            let attribute = attribute.map_err(|e| self.broken(e))?;
            let value =
                quick_xml::escape::unescape(&attribute.value).map_err(|e| self.broken(e))?;
            visit(attribute.key.0, &value);
        }
        Ok(())
    }

    pub fn refuse(&mut self, problem: &str) -> Error {
        let line = self.line();
        Error::format(&self.path, format!("line {line}: {problem}"))
    }

    fn broken(&mut self, cause: impl Into<quick_xml::Error>) -> Error {
        match cause.into() {
            quick_xml::Error::Io(cause) => {
                let cause = std::sync::Arc::into_inner(cause);
                Error::io(&self.path)(cause.unwrap_or_else(|| io::ErrorKind::Other.into()))
            }
            cause => {
                let cause = cause.to_string();
                self.refuse(&format!("the XML is damaged ({})", crate::error::excerpt(&cause)))
            }
        }
    }
}

/// Counts lines only when asked or when a chunk ends, and bounds the bytes of one event.
struct Lines {
    input: BufReader<TextStream>,
    path: PathBuf,
    /// The bytes of the chunk that the parser has taken, and those whose lines are counted.
    used: usize,
    counted: usize,
    line: u64,
    in_event: u64,
}

impl Lines {
    fn line(&mut self) -> u64 {
        let fresh = &self.input.buffer()[self.counted..self.used];
        self.line += memchr::memchr_iter(b'\n', fresh).count() as u64;
        self.counted = self.used;
        self.line
    }

    #[cold]
    fn next_chunk(&mut self) -> io::Result<()> {
        let line = self.line();
        limits::require(&self.path, line, limits::ROWS, "lines")
            .and(limits::require(&self.path, self.in_event, limits::ROW_BYTES, "bytes in one tag"))
            .map_err(io::Error::other)?;
        self.input.consume(self.used);
        (self.used, self.counted) = (0, 0);
        self.input.fill_buf().map(drop)
    }
}

impl BufRead for Lines {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.used == self.input.buffer().len() {
            self.next_chunk()?;
        }
        Ok(&self.input.buffer()[self.used..])
    }

    #[inline]
    fn consume(&mut self, bytes: usize) {
        self.used += bytes;
        self.in_event += bytes as u64;
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
