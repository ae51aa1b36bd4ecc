//! A text file's bytes as UTF-8, unzipped if need be.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, limits};

pub(super) const CHUNK: usize = 1 << 16;

type Bytes = Box<dyn Read + Send>;

pub(super) struct TextStream {
    bytes: BufReader<Bytes>,
    decoding: bool,
    consumed: Arc<AtomicU64>,
    size: u64,
}

impl TextStream {
    pub fn open(path: &Path) -> Result<Self, Error> {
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
        Ok(Self { bytes: BufReader::with_capacity(CHUNK, bytes), decoding: false, consumed, size })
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
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(Some(detector.guess(None, Utf8Detection::Allow)))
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
