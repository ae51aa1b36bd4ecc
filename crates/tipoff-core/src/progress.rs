use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// How far a long job has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, in a few words.
    pub stage: &'static str,
    /// Units of this stage that are finished.
    pub done: usize,
    /// Units in this stage.
    pub total: usize,
}

/// A callback that receives [`Progress`], from any thread, and cancels the job
/// by returning [`ControlFlow::Break`]. Every such closure is a `Watch`.
pub trait Watch: Fn(Progress) -> ControlFlow<()> + Sync {}

impl<F: Fn(Progress) -> ControlFlow<()> + Sync> Watch for F {}

/// The [`Watch`] that ignores progress and never cancels.
pub fn unwatched(_: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// A [`Watch`] asked the job to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// Counts one stage's finished units across threads and tells a [`Watch`].
pub struct Stage<'a> {
    name: &'static str,
    total: usize,
    done: AtomicUsize,
    watch: &'a dyn Watch,
}

impl std::fmt::Debug for Stage<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { name, total, done, .. } = self;
        let mut fields = f.debug_struct("Stage");
        fields.field("name", name).field("total", total).field("done", done).finish_non_exhaustive()
    }
}

impl<'a> Stage<'a> {
    /// A stage of `total` units, none of them finished.
    pub fn new(name: &'static str, total: usize, watch: &'a dyn Watch) -> Self {
        Self { name, total, done: AtomicUsize::new(0), watch }
    }

    /// Reports `units` more as finished.
    ///
    /// # Errors
    /// [`Cancelled`] if the watch breaks.
    pub fn advance(&self, units: usize) -> Result<(), Cancelled> {
        let done = self.done.fetch_add(units, Relaxed).saturating_add(units);
        match (self.watch)(Progress { stage: self.name, done, total: self.total }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Cancelled),
        }
    }

    /// A watch for the steps within one unit. It reports nothing new, but can cancel.
    pub fn polling(&self) -> impl Watch + Copy {
        |_| self.advance(0).map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_break_cancels() {
        let watch = |p: Progress| match p.done < p.total {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        let stage = Stage::new("work", 3, &watch);
        assert_eq!(stage.advance(2), Ok(()));
        let inner = stage.polling();
        assert_eq!(Stage::new("step", 9, &inner).advance(9), Ok(()));
        assert_eq!(stage.advance(1), Err(Cancelled));
        assert_eq!(Stage::new("step", 9, &inner).advance(0), Err(Cancelled));
    }
}
