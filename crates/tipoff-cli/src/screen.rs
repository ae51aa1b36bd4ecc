use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tipoff::gibbs::PermutationParams;
use tipoff::io::{Loaded, OutputFolder};

use tipoff::rivals::{Rival, RivalComparison, RivalParams};
use tipoff::screen::{CaseParams, EarlierLeads, FILES, ScreenParams};
use tipoff::validate::{ValidateParams, Validation};
use tipoff_report::ScreenReport;

use crate::input::{MarketFiles, StudyOptions};
use crate::memory::Memory;
use crate::suspects::SuspectOptions;
use crate::{REPORT, Result, Terminal};

#[derive(Args)]
pub struct Screen {
    /// The folder for the results
    #[arg(long)]
    out: PathBuf,
    /// Bets to list in review.csv by gain, and again by size
    #[arg(long, value_name = "N", default_value_t = ScreenParams::default().review)]
    review: usize,
    /// Mark the leads that are new against this earlier run's folder
    #[arg(long, value_name = "OUT")]
    since: Option<PathBuf>,
    /// Do not look for rings
    #[arg(long)]
    no_rings: bool,
    /// Test the overlap with another list of suspects, one id a line
    #[arg(long, value_name = "FILE")]
    suspects: Option<PathBuf>,
    /// Also show the persistence diagrams of flagged pairs and candidates, as `validate` finds them
    #[arg(long)]
    validate: bool,
    #[command(flatten)]
    files: MarketFiles,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    study: StudyOptions,
    #[command(flatten)]
    choice: SuspectOptions,
    #[command(flatten)]
    mapper: MapperOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Comparing the candidates")]
struct MapperOptions {
    /// Shifted calendars on which to count candidates too
    #[arg(long, value_name = "N", default_value_t = ScreenParams::default().placebos)]
    placebos: usize,
    /// Least trades a company, for each comparison of suspects with the others
    #[arg(long, value_name = "TRADES", value_delimiter = ',', default_values_t = ScreenParams::default().liquidity)]
    liquidity: Vec<usize>,
    /// Write rivals.csv and overlaps.csv: the candidates of these methods, or of all eight, beside
    /// Mapper's
    #[arg(long, value_name = "NAME", value_delimiter = ',', num_args = 0..=1, default_missing_values = Rival::ALL.map(Rival::name),
        value_parser = PossibleValuesParser::new(Rival::ALL.map(Rival::name)).try_map(|name| name.parse::<Rival>()))]
    rivals: Vec<Rival>,
}

impl Screen {
    pub fn run(mut self, seed: u64, terminal: &Terminal) -> Result {
        self.memory.needs_all = self.choice.pooled || !self.mapper.rivals.is_empty();
        // Tried first to fail early, and opened last so that an interrupted run leaves nothing.
        let mut names = [&FILES[..], &[REPORT]].concat();
        names.extend(RivalComparison::FILES.iter().filter(|_| !self.mapper.rivals.is_empty()));
        let open = || self.files.output("screen", &self.out, &names, self.suspects.as_deref());
        open().map(drop)?;
        let suspects = self.suspects.as_ref().map(tipoff::io::read_investor_list).transpose()?;
        let earlier = self.since.as_ref().map(EarlierLeads::read).transpose()?;
        let mut input = self.files.read(&self.memory, &self.out, terminal)?;
        input.account.notes.extend(
            suspects.iter().flat_map(|list| &list.notes).map(|note| crate::flags::spell(note)),
        );
        input.provenance.checksums.extend(suspects.iter().map(|list| list.checksum.clone()));
        let params = self
            .choice
            .apply(ScreenParams::default())
            .study(self.study.params())
            .placebos(self.mapper.placebos)
            .liquidity(self.mapper.liquidity.clone())
            .rings(!self.no_rings)
            .review(self.review)
            .other_suspects(suspects.map(|list| list.ids))
            .seed(seed);
        let mut screen = params.run_with(&input.market, terminal.watch())?;
        earlier.inspect(|earlier| screen.mark_new(earlier));
        let mut out = open()?;
        RivalComparison::FILES.iter().try_for_each(|name| out.withdraw(name))?;
        if !self.mapper.rivals.is_empty() {
            let (rivals, watch) = (&self.mapper.rivals, terminal.watch());
            let compared =
                RivalParams::default().compare_with(&input.market, &screen, rivals, watch)?;
            compared.write(&mut out)?;
        }
        let validation =
            ValidateParams::default().permutation(PermutationParams::default().seed(seed));
        let validation =
            self.validate.then(|| validation.run_on(&screen, &input.market, terminal.watch()));
        publish(&screen, validation.transpose()?.as_ref(), &input, out, terminal)
    }
}

/// Writes the results and the report, and prints the summary.
pub fn publish(
    screen: &tipoff::screen::Screen,
    validation: Option<&Validation>,
    input: &Loaded,
    mut out: OutputFolder,
    terminal: &Terminal,
) -> Result {
    let render = || -> std::result::Result<_, Box<dyn std::error::Error + Send + Sync>> {
        let cases =
            CaseParams::default().collect_with(screen, &input.market, None, terminal.watch())?;
        let report = ScreenReport::of_files(screen, input).cases(&cases).validated(validation);
        Ok((report.page().html()?, report.summary().text()))
    };
    // Both are mostly serial, so they run side by side.
    let (rendered, written) =
        rayon::join(render, || screen.write_with(input, &mut out, terminal.watch()));
    written?;
    let (html, summary) = rendered.map_err(|error| error as Box<dyn std::error::Error>)?;
    out.write(REPORT, crate::flags::spell(&html))?;
    let page = out.path_of(REPORT);
    out.publish()?;
    terminal.say(&format!("{summary}\nThe full lists are beside {}.", page.display()))
}
