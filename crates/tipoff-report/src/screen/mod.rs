mod coverage;
mod findings;
mod input;
mod paper;

use tipoff::io::Loaded;
use tipoff::market::Market;
use tipoff::screen::{Screen, Summary};

use crate::Page;

const TITLE: &str = "tipoff screen";

/// Rows of each list in a terminal, and in a page.
const FEW: usize = 10;
const MANY: usize = 200;

/// A screen in plain words and ranked tables.
#[derive(Debug)]
pub struct ScreenReport<'a> {
    screen: &'a Screen,
    market: &'a Market,
    summary: Summary<'a>,
    input: Option<&'a Loaded>,
}

impl<'a> ScreenReport<'a> {
    /// The report on the `screen` of `market`.
    pub fn new(screen: &'a Screen, market: &'a Market) -> Self {
        Self { screen, market, summary: screen.summary(market), input: None }
    }

    /// The same for a market read from files, with what was read and skipped.
    pub fn of_files(screen: &'a Screen, input: &'a Loaded) -> Self {
        Self { input: Some(input), ..Self::new(screen, &input.market) }
    }

    /// The short version, for a terminal.
    pub fn summary(&self) -> Page {
        let sections = [
            self.coverage(),
            self.flags(FEW),
            self.candidates(0),
            self.review(3),
            self.read(0),
            self.method(),
        ];
        Page::new(TITLE, sections)
    }

    /// The full version, with the top of each ranking and the paper's tables.
    pub fn page(&self) -> Page {
        let sections = [
            self.coverage(),
            self.flags(MANY),
            self.rankings(MANY),
            self.candidates(MANY),
            self.review(MANY),
            self.read(MANY),
            self.method(),
            self.description(),
        ];
        Page::new(
            TITLE,
            sections.into_iter().chain(self.screen.profiles.iter().map(paper::profile)),
        )
    }
}
