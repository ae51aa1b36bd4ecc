use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use tipoff::io::OutputFolder;
use tipoff::sim::market::{InnocentCase, MarketParams, PlantParams, PublicSignal, QuarterlyParams};
use tipoff::simulate::{TRUTH, claim_truth, omissions, write_truth};
use tipoff_report::words::count;

use crate::input::{EventOptions, ReadOptions};
use crate::memory::Memory;
use crate::output::Output;
use crate::{Result, Terminal, plant};

#[derive(Args)]
#[command(
    group = ArgGroup::new("planting").args(["patterns", "plant"]).conflicts_with_all(["leak_impact", "rings", "case"]),
    mut_group("Memory", |group| group.conflicts_with("planting")),
    mut_group("ReadOptions", |group| group.requires("plant").conflicts_with("patterns")),
    mut_group("EventOptions", |group| group.requires("plant").conflicts_with("patterns")),
)]
pub struct Simulate {
    /// The folder for the market
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Let nobody know anything
    #[arg(long)]
    no_leak: bool,
    /// Companies
    #[arg(long, value_name = "N", default_value_t = MarketParams::default().companies)]
    companies: usize,
    /// Ordinary investors, who make about 190 trades each, or 50 with --patterns
    #[arg(long, value_name = "N", default_value_t = MarketParams::default().investors)]
    investors: usize,
    /// Trading days
    #[arg(long, value_name = "N", default_value_t = MarketParams::default().days)]
    days: usize,
    /// The share of leaked news that reaches the price before its release
    #[arg(long, value_name = "SHARE", default_value_t = MarketParams::default().leak_impact, conflicts_with = "no_leak")]
    leak_impact: f64,
    /// Add rings that share out tips; truth_rings.csv lists their members
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "no_leak")]
    rings: usize,
    /// Add innocent people who look informed
    #[arg(long, value_delimiter = ',', value_parser = case_parser())]
    case: Vec<InnocentCase>,
    /// Simulate quarterly earnings, rare takeovers, options and households, with the patterns that
    /// get prosecuted
    #[arg(long)]
    patterns: bool,
    /// With --patterns, add innocent people who buy on a public sign of a takeover
    #[arg(long, value_delimiter = ',', requires = "patterns", conflicts_with = "plant",
        value_parser = PossibleValuesParser::new(PublicSignal::ALL.map(PublicSignal::name)).try_map(|name| name.parse::<PublicSignal>()))]
    signal: Vec<PublicSignal>,
    /// Add those patterns to a copy of your own market in this folder, and say how many the screen
    /// finds
    #[arg(long, value_name = "DIR", conflicts_with_all = ["no_leak", "companies", "investors", "days"])]
    plant: Option<PathBuf>,
    /// Tippees, or families of them, of each pattern
    #[arg(long, value_name = "N", default_value_t = PlantParams::default().tippees, requires = "planting", conflicts_with = "no_leak")]
    tippees: usize,
    #[command(flatten)]
    read: ReadOptions,
    #[command(flatten)]
    events: EventOptions,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    output: Output,
}

fn case_parser() -> impl TypedValueParser<Value = InnocentCase> {
    PossibleValuesParser::new(InnocentCase::ALL.map(InnocentCase::name))
        .try_map(|name| name.parse())
}

impl Simulate {
    pub fn run(self, seed: u64, terminal: &Terminal) -> Result {
        let mut out = self.output.create(&self.out)?;
        if let Some(own) = &self.plant {
            let params = PlantParams::default().tippees(self.tippees).study(self.events.params());
            return plant::run(own, &self.read.params(), &params.seed(seed), out, terminal);
        }
        claim("simulate", &mut out)?;
        let (trades, guilty, omissions) = if self.patterns {
            let planted = QuarterlyParams::default()
                .companies(self.companies)
                .investors(self.investors)
                .days(self.days)
                .tippees(if self.no_leak { 0 } else { self.tippees })
                .signals(self.signal)
                .seed(seed)
                .simulate_with(terminal.watch())?;
            plant::write(&planted, &mut out)?;
            let omissions = if self.no_leak { Vec::new() } else { omissions(&planted) };
            (planted.market.trade_count(), planted.tippees.len(), omissions)
        } else {
            let simulated = MarketParams::default()
                .companies(self.companies)
                .investors(self.investors)
                .days(self.days)
                .leaks(!self.no_leak)
                .leak_impact(self.leak_impact)
                .rings(self.rings)
                .cases(self.case)
                .budget(self.memory.apply(Default::default(), &self.out).budget())
                .seed(seed)
                .simulate_with(terminal.watch())?;
            out.write_market(&simulated.market)?;
            write_truth(&simulated, &mut out)?;
            (simulated.market.trade_count(), simulated.truth.len(), Vec::new())
        };
        let truth = out.path_of(TRUTH);
        out.publish()?;
        let wrote = format!(
            "Wrote {} in {} to {}; {} has {}.",
            count(trades, "trade"),
            count(self.companies, "company"),
            self.out.display(),
            truth.file_name().unwrap_or_default().display(),
            count(guilty, "row"),
        );
        terminal.say(&[vec![wrote], omissions].concat().join("\n"))
    }
}

/// Claims the files of a market and its truth for `command`.
pub fn claim(command: &str, out: &mut OutputFolder) -> Result {
    out.claim_market(command)?;
    Ok(claim_truth(command, out)?)
}
