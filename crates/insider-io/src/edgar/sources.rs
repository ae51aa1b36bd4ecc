//! Finds what each path holds, and reads it within the limits.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tipoff_core::{Stage, Watch};

use super::current_report::Entry;
use super::dataset;
use super::filing::{self, Filing};
use super::listing::{self, OlderPage, Profile};
use super::submission::{self, Submission};
use crate::table::names::{file_name, visible_entries};
use crate::{Error, limits};

/// A file, or a row of one, that could not be used.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub file: String,
    /// The line, if the rest of the file was used.
    pub line: Option<u64>,
    /// Why, in plain words.
    pub reason: String,
}

impl Problem {
    pub(super) fn new(file: &str, line: Option<u64>, reason: impl Into<String>) -> Self {
        Self { file: file.into(), line, reason: reason.into() }
    }
}

/// All that some files hold.
#[derive(Default)]
pub(super) struct Found {
    pub filings: Vec<Filing>,
    pub entries: Vec<Entry>,
    pub profiles: Vec<Profile>,
    pub pages: Vec<OlderPage>,
    pub problems: Vec<Problem>,
}

impl Found {
    fn join(mut self, other: Self) -> Self {
        self.filings.extend(other.filings);
        self.entries.extend(other.entries);
        self.profiles.extend(other.profiles);
        self.pages.extend(other.pages);
        self.problems.extend(other.problems);
        self
    }

    /// Lists a failure, so that the batch goes on.
    fn listing(name: &str, read: Result<Self, Error>) -> Result<Self, Error> {
        read.or_else(|error| {
            if matches!(error, Error::Cancelled) {
                return Err(error);
            }
            let message = error.to_string();
            let reason = message.strip_prefix(name).and_then(|rest| rest.strip_prefix(": "));
            let problems = vec![Problem::new(name, None, reason.unwrap_or(&message))];
            Ok(Self { problems, ..Self::default() })
        })
    }
}

enum Source {
    File(PathBuf),
    DataSet(String, dataset::Files),
}

/// `select` thins each file's contents at once, as a data set has every company's filings.
pub(super) fn read(
    paths: &[&Path],
    select: &(dyn Fn(&mut Found) + Sync),
    watch: &dyn Watch,
) -> Result<Found, Error> {
    let sources = discover(paths)?;
    let stage = Stage::new("reading filings", sources.len(), watch);
    let read = sources.par_iter().map(|source| {
        let mut found = match source {
            Source::File(path) => Found::listing(&path.to_string_lossy(), file(path, &stage)),
            Source::DataSet(name, files) => {
                Found::listing(name, dataset::read(name, files, &stage))
            }
        };
        stage.advance(1)?;
        found.iter_mut().for_each(select);
        found
    });
    read.try_reduce(Found::default, |one, other| Ok(one.join(other)))
}

/// Every file below `paths`, once, with the tables of a data set together.
fn discover(paths: &[&Path]) -> Result<Vec<Source>, Error> {
    let mut pending: Vec<PathBuf> = paths.iter().map(|&path| path.into()).collect();
    pending.iter().try_for_each(|path| path.metadata().map(drop).map_err(Error::io(path)))?;
    let (mut folders, mut files) = (BTreeSet::new(), BTreeSet::new());
    while let Some(path) = pending.pop() {
        if !path.is_dir() {
            files.insert(path);
        } else if folders.insert(path.canonicalize().map_err(Error::io(&path))?) {
            pending.extend(visible_entries(&path)?);
        }
    }
    let (mut sources, mut sets) = (Vec::new(), BTreeMap::<String, dataset::Files>::new());
    for path in files {
        // The data sets come with a description of themselves.
        if file_name(&path).starts_with("FORM_345_") {
            continue;
        }
        let folder = || path.parent().unwrap_or(&path).to_string_lossy().into_owned();
        match dataset::table_of(&file_name(&path)) {
            Some(table) if !sets.get(&folder()).is_some_and(|set| set.contains_key(&table)) => {
                let name = path.to_string_lossy().into_owned();
                sets.entry(folder()).or_default().insert(table, (path.clone(), name));
            }
            _ => sources.push(Source::File(path)),
        }
    }
    sources.extend(sets.into_iter().map(|(name, files)| Source::DataSet(name, files)));
    Ok(sources)
}

fn file(path: &Path, stage: &Stage) -> Result<Found, Error> {
    if !path.metadata().map_err(Error::io(path))?.is_file() {
        return Err(Error::format(path, "this is not a regular file"));
    }
    let mut input = BufReader::with_capacity(1 << 15, File::open(path).map_err(Error::io(path))?);
    let name = path.to_string_lossy();
    match io::BufRead::fill_buf(&mut input).map_err(Error::io(path))? {
        [b'P', b'K', 3 | 5, ..] => archive(path, input, stage),
        _ => maybe_gzipped(&name, input),
    }
}

pub(super) fn maybe_gzipped(name: &str, mut input: impl io::BufRead) -> Result<Found, Error> {
    match input.fill_buf().map_err(Error::io(name.as_ref()))? {
        [0x1f, 0x8b, ..] => document(name, flate2::bufread::MultiGzDecoder::new(input)),
        _ => document(name, input),
    }
}

pub(super) fn decode(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|e| encoding_rs::WINDOWS_1252.decode(e.as_bytes()).0.into())
}

pub(super) fn trimmed(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
        .trim_matches(|c: char| c.is_whitespace() || "\0\x1a".contains(c))
}

/// Reads one filing, submissions JSON or index.
fn document(name: &str, mut input: impl Read) -> Result<Found, Error> {
    let path = Path::new(name);
    let mut bytes = Vec::with_capacity(1 << 15);
    let mut fill = |bytes: &mut Vec<u8>, limit: u64| {
        input
            .by_ref()
            .take(limit + 1 - bytes.len() as u64)
            .read_to_end(bytes)
            .map_err(Error::io(path))
    };
    fill(&mut bytes, limits::DOCUMENT_BYTES)?;
    let is_index = bytes.starts_with(b"Description:");
    let limit = if is_index { limits::INDEX_BYTES } else { limits::DOCUMENT_BYTES };
    fill(&mut bytes, limit)?;
    if bytes.get(257..262) == Some(b"ustar") || bytes.starts_with(b"PK\x03\x04") {
        return Err(Error::format(path, "this is a tar file or a nested archive; unpack it first"));
    }
    let size = bytes.len() as u64;
    let text = decode(bytes);
    let text = trimmed(&text);
    // All that is needed of a submission comes before its exhibits.
    if !submission::is_wrapped(text) {
        limits::require(path, size, limit, "bytes in one document")?;
    }
    let (mut found, refuse) = (Found::default(), |problem: String| Error::format(path, problem));
    if text.is_empty() {
        return Err(Error::Empty { path: path.into() });
    } else if text.starts_with('{') {
        found = listing::json(text, name).map_err(refuse)?;
    } else if listing::is_index(text) {
        let (entries, bad) = listing::index(text).map_err(refuse)?;
        found.entries = entries;
        let problem = |line| Problem::new(name, Some(line), "the line is no entry of an index");
        found.problems = bad.into_iter().map(problem).collect();
    } else if text.get(..14).is_some_and(|start| {
        start.eq_ignore_ascii_case("<!doctype html") || start.to_lowercase().starts_with("<html")
    }) {
        return Err(refuse("this is a web page; download the filing's XML or its .txt".into()));
    } else if text.starts_with('<') || submission::is_wrapped(text) {
        match submission::parse(text).map_err(refuse)? {
            Submission::Header(entries) => found.entries = entries,
            Submission::Ownership(filing) => found.filings.push(Filing {
                file: name.into(),
                accession: filing.accession.or_else(|| filing::accession_in(name)),
                ..*filing
            }),
        }
    } else {
        return Err(refuse("this is no XML filing, submission, submissions JSON or index".into()));
    }
    Ok(found)
}

/// Reads a zip of a data set, or of documents. Its stated sizes are checked first and then
/// enforced.
fn archive(path: &Path, input: BufReader<File>, stage: &Stage) -> Result<Found, Error> {
    let damaged = |cause: &dyn std::fmt::Display| {
        Error::format(path, format!("the zip file is cut short or damaged ({cause})"))
    };
    let packed = input.get_ref().metadata().map_err(Error::io(path))?.len();
    let mut zip = zip::ZipArchive::new(input).map_err(|e| damaged(&e))?;
    let mut unpacked = 0_u64;
    for at in 0..zip.len() {
        let size = zip.by_index_raw(at).map_err(|e| damaged(&e))?.size();
        limits::require(path, size, limits::ZIP_MEMBER_BYTES, "bytes in one file of a zip")?;
        unpacked += size;
    }
    let ratio = unpacked.saturating_sub(limits::GZIP_FREE_BYTES) / packed.max(1);
    limits::require(path, ratio, limits::ZIP_RATIO, "bytes unpacked from each byte of a zip")?;

    let mut sets = BTreeMap::<String, dataset::Files>::new();
    let (mut found, mut scratch) = (Found::default(), None);
    for at in 0..zip.len() {
        stage.advance(0)?;
        let member = zip.by_index(at).map_err(|e| damaged(&e))?;
        let inner = String::from_utf8_lossy(member.name_raw()).into_owned();
        let name = format!("{}/{inner}", path.display());
        let (folder, own_name) = name.rsplit_once('/').unwrap_or_default();
        if member.is_dir() || own_name.starts_with('.') || own_name.starts_with("FORM_345_") {
            continue;
        }
        let size = member.size();
        let mut member = member.take(size + 1);
        let Some(table) = dataset::table_of(own_name) else {
            found = found.join(Found::listing(&name, document(&name, member))?);
            continue;
        };
        let scratch = match &mut scratch {
            Some(scratch) => scratch,
            none => none.insert(tempfile::tempdir().map_err(Error::io(path))?),
        };
        let copy = scratch.path().join(at.to_string());
        let mut out = File::create(&copy).map_err(Error::io(&copy))?;
        if io::copy(&mut member, &mut out).map_err(|e| damaged(&e))? != size {
            return Err(damaged(&"a file is not of its stated size"));
        }
        sets.entry(folder.into()).or_default().insert(table, (copy, name.clone()));
    }
    for (name, files) in sets {
        found = found.join(Found::listing(&name, dataset::read(&name, &files, stage))?);
    }
    Ok(found)
}
