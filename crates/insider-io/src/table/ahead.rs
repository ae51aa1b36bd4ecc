//! Splits a long file's rows on another thread while this one works out what they mean.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, sync_channel};

use super::row::Rows;
use super::{Row, Source};
use crate::Error;

/// Batches that may wait to be read.
const WAITING: usize = 4;

struct Batch {
    rows: Rows,
    /// What the source said after the last of them: whether more may follow.
    then: Result<bool, Error>,
    progress: f64,
}

impl Batch {
    fn empty() -> Self {
        Self { rows: Rows::default(), then: Ok(true), progress: 0.0 }
    }

    fn read(source: &mut dyn Source, row: &mut Row) -> Self {
        let mut batch = Self::empty();
        while !batch.rows.is_full() {
            batch.then = source.read(row);
            match batch.then {
                Ok(true) => batch.rows.push(row),
                _ => break,
            }
        }
        Self { progress: source.progress(), ..batch }
    }
}

/// Gives the rows of a source, and any error, in their order.
pub(super) struct Ahead {
    path: PathBuf,
    batches: Receiver<Batch>,
    batch: Batch,
}

impl Ahead {
    /// Moves `source` to a thread, which ends with the file or when nobody reads on.
    pub fn take_over(source: &mut Box<dyn Source>, path: &Path) -> Result<(), Error> {
        let (sender, batches) = sync_channel(WAITING);
        let batch = Batch { progress: source.progress(), ..Batch::empty() };
        let ahead = Box::new(Self { path: path.into(), batches, batch });
        let mut source = std::mem::replace(source, ahead);
        let work = move || {
            let mut row = Row::default();
            loop {
                let batch = Batch::read(&mut *source, &mut row);
                let is_last = !matches!(batch.then, Ok(true));
                if sender.send(batch).is_err() || is_last {
                    break;
                }
            }
        };
        std::thread::Builder::new().spawn(work).map(drop).map_err(Error::io(path))
    }
}

impl Source for Ahead {
    fn read(&mut self, row: &mut Row) -> Result<bool, Error> {
        while !self.batch.rows.pop_into(row) {
            if !std::mem::replace(&mut self.batch.then, Ok(false))? {
                return Ok(false);
            }
            let stopped = |_| Error::format(&self.path, "the file is damaged");
            self.batch = self.batches.recv().map_err(stopped)?;
        }
        Ok(true)
    }

    fn progress(&self) -> f64 {
        self.batch.progress
    }
}

#[cfg(test)]
mod tests {
    use crate::table::TableReader;

    #[test]
    fn rows_lines_and_a_late_error_are_those_of_one_thread() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let rows = (0..40_000).map(|n| match n % 1000 {
            0 => format!("\n\"a\nb\",'={n}\n"),
            _ => format!("é{n},{n}\n"),
        });
        std::fs::write(&file, format!("id,n\n{}\"open,1\n", rows.collect::<String>())).unwrap();
        let [one, two] = [1, 2].map(|threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let (mut table, mut seen) = (TableReader::open(&file).unwrap(), Vec::new());
                loop {
                    match table.advance() {
                        Ok(true) => seen.push(format!("{:?}", table.row())),
                        end => break (seen, end.unwrap_err().to_string()),
                    }
                }
            })
        });
        assert_eq!(one.0.len(), 40_000);
        assert!(one == two);
    }
}
