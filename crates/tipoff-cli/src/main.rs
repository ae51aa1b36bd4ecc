//! The `tipoff` command. Each subcommand is a thin call of a library pipeline.

mod case;
mod cases;
mod demo;
mod edgar;
mod event;
mod explain;
mod features;
mod fetch;
mod flags;
mod input;
mod inspect;
mod memory;
mod montecarlo;
mod output;
mod plant;
mod predict;
mod rings;
mod rules;
mod screen;
mod signals;
mod simulate;
mod suspects;
mod terminal;
mod train;
mod validate;

use std::io::Write;
use std::panic;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use clap::{Parser, Subcommand};
use tipoff_report::words::printable;

use terminal::Terminal;

/// A screen makes many small vectors on every thread, and a few that gain from huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const REPORT: &str = "report.html";

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Finds people who trade on leaked information, and says how sure it is.
#[derive(Parser)]
#[command(name = "tipoff", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The seed of everything random
    #[arg(long, global = true, default_value_t = 0, help_heading = "General")]
    seed: u64,
    /// Threads to use; 0 for one a core. No result depends on it
    #[arg(long, global = true, default_value_t = 0, help_heading = "General", value_parser = clap::value_parser!(u16).range(..=1024))]
    threads: u16,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a market, screen it, and compare the flags with the truth
    Demo(demo::Demo),
    /// Compare detectors on simulated cascades whose truth is known
    Montecarlo(montecarlo::MonteCarlo),
    /// Show how a folder is read, and all that is wrong with it
    Inspect(Box<inspect::Inspect>),
    /// Find who keeps trading the right way just before the news
    Screen(Box<screen::Screen>),
    /// Show anybody's whole record, whatever their status
    Case(Box<case::Case>),
    /// Rank those who traded ahead of one announcement, or rank all announcements
    Event(Box<event::Event>),
    /// Find people who trade together, and test their joint bets
    Rings(Box<rings::Rings>),
    /// List apparent breaches of trading rules: insider lists, closed periods, short swings, late
    /// filings
    Rules(Box<rules::Rules>),
    /// Write a simulated market that `screen` reads, or add tippees to yours, and say who is guilty
    Simulate(Box<simulate::Simulate>),
    /// Download filings, news, prices and labels into a folder that `screen` reads
    Fetch(fetch::Fetch),
    /// Turn the SEC's Forms 3, 4, 5 and 8-K into a folder that `screen` and `features` read
    Edgar(edgar::Edgar),
    /// Compute the papers' indicators and labels for each event or trade, ready for `train`
    Features(Box<features::Features>),
    /// Learn from a table of past cases, and score the model on rows it has not seen
    Train(Box<train::Train>),
    /// Give each row of a table a trained model's probability
    Predict(predict::Predict),
    /// Test whether trades before the news have another shape than the rest
    Validate(Box<validate::Validate>),
    /// Show why a model answers as it does, and which features have an effect
    Explain(Box<explain::Explain>),
}

fn run(Arguments { command, seed, threads }: Arguments) -> Result {
    rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    let terminal = Terminal::new();
    match command {
        Command::Demo(demo) => demo.run(seed, &terminal),
        Command::Montecarlo(study) => study.run(seed, &terminal),
        Command::Inspect(inspect) => inspect.run(&terminal),
        Command::Case(case) => case.run(&terminal),
        Command::Event(event) => event.run(&terminal),
        Command::Rings(rings) => rings.run(&terminal),
        Command::Rules(rules) => rules.run(&terminal),
        Command::Screen(screen) => screen.run(seed, &terminal),
        Command::Edgar(edgar) => edgar.run(&terminal),
        Command::Fetch(fetch) => fetch.run(&terminal),
        Command::Features(features) => features.run(seed, &terminal),
        Command::Train(train) => train.run(seed, &terminal),
        Command::Explain(explain) => explain.run(seed, &terminal),
        Command::Predict(predict) => predict.run(&terminal),
        Command::Simulate(simulate) => simulate.run(seed, &terminal),
        Command::Validate(validate) => validate.run(seed, &terminal),
    }
}

fn parse_and_run() -> Result {
    signals::listen()?;
    match Arguments::try_parse() {
        Ok(arguments) => run(arguments),
        Err(usage) if usage.use_stderr() => usage.exit(),
        Err(help) => Ok(help.print().map_err(|cause| format!("standard output: {cause}"))?),
    }
}

fn main() -> ExitCode {
    // A decoder's panic on a damaged file becomes an error, so only one that gets here is shown.
    static LAST_PANIC: Mutex<String> = Mutex::new(String::new());
    let last_panic = || LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    panic::set_hook(Box::new(move |panic| *last_panic() = panic.to_string().replace('\n', " ")));

    let (message, status) = match panic::catch_unwind(parse_and_run) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(error)) => (flags::spell(&error.to_string()), 2),
        Err(_) => (format!("this is a bug in tipoff, which {}", last_panic()), 101),
    };
    // There is nowhere left to report a failure of this write.
    let _ = writeln!(std::io::stderr(), "error: {}", printable(&message));
    signals::obey();
    ExitCode::from(status)
}
