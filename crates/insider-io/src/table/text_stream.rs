//! A text file's bytes as UTF-8, unzipped if need be.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use crate::{Error, limits};

pub(super) const CHUNK: usize = 1 << 16;

type Bytes = Box<dyn Read + Send>;

/// A character encoding; parsed from a label such as `windows-1250`, `gbk` or `utf-16le`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self, Error> {
        let need = "an encoding such as windows-1252, shift_jis or utf-16le";
        let found = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        found.map(Self).ok_or_else(|| Error::param("ReadParams::encoding", need, label))
    }
}

impl std::fmt::Display for Encoding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0.name())
    }
}

crate::stored_as_text!(Encoding);

pub(super) struct TextStream {
    given: Option<Encoding>,
    bytes: BufReader<Bytes>,
    decoding: bool,
    consumed: Arc<AtomicU64>,
    size: u64,
}

impl TextStream {
    /// `given` stands in for the guess at an encoding other than UTF-8.
    pub fn open(path: &Path, given: Option<Encoding>) -> Result<Self, Error> {
        let file = File::open(path).map_err(Error::io(path))?;
        let size = file.metadata().map_err(Error::io(path))?.len();
        let consumed = Arc::new(AtomicU64::new(0));
        let mut raw = BufReader::with_capacity(CHUNK, Counted(file, consumed.clone()));
        let bytes: Bytes = if raw.fill_buf().map_err(Error::io(path))?.starts_with(&[0x1f, 0x8b]) {
            let decoder = flate2::bufread::MultiGzDecoder::new(raw);
            Box::new(Unzipped { decoder, path: path.into(), packed: consumed.clone(), unpacked: 0 })
        } else {
            Box::new(raw)
        };
        let bytes = BufReader::with_capacity(CHUNK, bytes);
        let mut text = Self { given, bytes, decoding: false, consumed, size };
        let start = text.bytes.fill_buf().map_err(Error::io(path))?;
        // Sweden's register of insiders comes as UTF-16 with no mark, and begins with `Publi`.
        if start.starts_with(b"P\0u\0b\0l\0i\0") {
            text.given = Some(Encoding(encoding_rs::UTF_16LE));
        }
        // The folder's other files need not be UTF-16 too.
        match text.given.map(|given| given.0.is_ascii_compatible()) {
            Some(false) if start.contains(&0) => text.start_decoding().map_err(Error::io(path))?,
            Some(false) => text.given = None,
            _ => {}
        }
        Ok(text)
    }

    /// The first chunk of the text.
    pub fn sample(path: &Path, given: Option<Encoding>) -> Result<Vec<u8>, Error> {
        let (mut sample, mut text) = (Vec::new(), Self::open(path, given)?.take(CHUNK as u64));
        text.read_to_end(&mut sample).map_err(Error::io(path))?;
        Ok(sample)
    }

    /// The share of the file that has been read.
    pub fn progress(&self) -> f64 {
        self.consumed.load(Relaxed) as f64 / self.size.max(1) as f64
    }

    fn start_decoding(&mut self) -> io::Result<()> {
        let mut rest = std::mem::replace(&mut self.bytes, BufReader::new(Box::new(io::empty())));
        let mut sample = Vec::new();
        rest.by_ref().take(2 * CHUNK as u64).read_to_end(&mut sample)?;
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&sample, sample.len() < 2 * CHUNK);
        let guess = detector.guess(None, Utf8Detection::Allow);
        let given = self.given.map(|given| given.0);
        let given =
            given.filter(|given| guess != encoding_rs::UTF_8 || !given.is_ascii_compatible());
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(given.or(Some(guess)))
            .bom_override(true)
            .build(Cursor::new(sample).chain(rest));
        self.bytes = BufReader::with_capacity(CHUNK, Box::new(decoder));
        self.decoding = true;
        Ok(())
    }
}

impl Read for TextStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // ASCII tells the detector nothing, so it gets the first chunk that is not.
        if !self.decoding && !self.bytes.fill_buf()?.is_ascii() {
            self.start_decoding()?;
        }
        self.bytes.read(buffer)
    }
}

struct Counted(File, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

struct Unzipped {
    decoder: flate2::bufread::MultiGzDecoder<BufReader<Counted>>,
    path: PathBuf,
    packed: Arc<AtomicU64>,
    unpacked: u64,
}

impl Read for Unzipped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|cause| {
            let problem = format!("the gzip data is cut short or damaged ({cause})");
            io::Error::other(Error::format(&self.path, problem))
        })?;
        self.unpacked += count as u64;
        let excess = self.unpacked.saturating_sub(limits::GZIP_FREE_BYTES);
        let ratio = excess / self.packed.load(Relaxed).max(1);
        let what = "bytes unpacked from each byte of gzip; unpack the file first";
        limits::require(&self.path, ratio, limits::GZIP_RATIO, what).map_err(io::Error::other)?;
        Ok(count)
    }
}
