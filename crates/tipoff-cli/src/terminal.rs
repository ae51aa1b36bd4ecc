//! Progress on standard error, results on standard output.

use std::io::{ErrorKind, Write};
use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tipoff::{Progress, Watch};

use crate::Result;

pub struct Terminal {
    /// Draws nothing unless standard error is a terminal.
    bar: ProgressBar,
}

impl Terminal {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}%");
        let bar =
            ProgressBar::new(1).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar: bar.with_finish(ProgressFinish::AndClear) }
    }

    pub fn watch(&self) -> impl Watch + Copy + '_ {
        |progress: Progress| {
            if !self.bar.is_hidden() {
                self.bar.set_length(progress.total as u64);
                self.bar.set_position(progress.done as u64);
                self.bar.set_message(progress.stage);
            }
            ControlFlow::Continue(())
        }
    }

    /// Ends the progress bar and prints `text`. A reader that has left, such as `head`, is no error.
    pub fn say(&self, text: &str) -> Result {
        self.bar.finish_and_clear();
        match writeln!(std::io::stdout(), "{text}") {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }
}
