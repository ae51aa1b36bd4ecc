//! The options of every command that reads a market.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use tipoff::io::{
    ColumnChoice, Constant, DateOrder, DecimalMark, Encoding, Loaded, OutputFolder, ReadParams,
    Repeats, RowFilter, Spelling, TableKind,
};
use tipoff::market::{EventSource, ExitPrice, MarketHours, StudyParams, Time};

use crate::memory::Memory;
use crate::output::Output;
use crate::{Result, Terminal, flags};

#[derive(Args)]
pub struct MarketFiles {
    #[command(flatten)]
    input: MarketInput,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct MarketInput {
    /// A folder with a trades table and, each optional, announcements, prices, splits, insiders,
    /// factors and investors
    #[arg(help_heading = None)]
    pub dir: PathBuf,
    /// Read the trades from this file or folder instead
    #[arg(long, value_name = "FILE")]
    trades: Option<PathBuf>,
    /// Likewise the announcements
    #[arg(long, value_name = "FILE")]
    announcements: Option<PathBuf>,
    /// Likewise the prices
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// Likewise the splits
    #[arg(long, value_name = "FILE")]
    splits: Option<PathBuf>,
    /// Likewise the insiders
    #[arg(long, value_name = "FILE")]
    insiders: Option<PathBuf>,
    /// Likewise the market's returns
    #[arg(long, value_name = "FILE")]
    factors: Option<PathBuf>,
    /// Likewise the investors' attributes
    #[arg(long, value_name = "FILE")]
    investors: Option<PathBuf>,
    #[command(flatten)]
    options: ReadOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct ReadOptions {
    /// Take the reading options from this TOML file, such as `tipoff inspect` prints; those given
    /// here add to them
    #[arg(long, value_name = "FILE", value_parser = config)]
    config: Option<ReadParams>,
    /// Say which column holds a field; repeatable
    #[arg(long, value_name = "[TABLE.]FIELD=HEADER", value_parser = flags::parse::<ColumnChoice>)]
    column: Vec<ColumnChoice>,
    /// Say what a cell means, as in side:K=buy; a * at the cell's end stands for any text;
    /// repeatable
    #[arg(long, value_name = "[TABLE.]FIELD:CELL=MEANING", value_parser = flags::parse::<Spelling>)]
    spelling: Vec<Spelling>,
    /// Give a field a value wherever it has none; {file} stands for the file's name; repeatable
    #[arg(long, value_name = "[TABLE.]FIELD=VALUE", value_parser = flags::parse::<Constant>)]
    constant: Vec<Constant>,
    /// The encoding of text that is not UTF-8, such as windows-1250 or utf-16le, in place of a
    /// guess
    #[arg(long, value_name = "NAME", value_parser = flags::parse::<Encoding>)]
    encoding: Option<Encoding>,
    /// Keep only trades with COLUMN=A,B or with COLUMN!=A,B; repeatable
    #[arg(long = "where", value_name = "FILTER", value_parser = flags::parse::<RowFilter>)]
    filters: Vec<RowFilter>,
    /// The order in dates such as 01/02/2024, where the file leaves it open
    #[arg(long, value_name = "dmy|mdy", value_parser = flags::parse::<DateOrder>)]
    date_order: Option<DateOrder>,
    /// The decimal mark, where the file leaves it open
    #[arg(long, value_name = "point|comma", value_parser = flags::parse::<DecimalMark>)]
    decimal: Option<DecimalMark>,
    /// The exchange's time zone, such as America/New_York, for times given in UTC
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
    /// Whether equal trades in two files, with no id, count once or each
    #[arg(long, value_name = "once|each", value_parser = flags::parse::<Repeats>)]
    repeats: Option<Repeats>,
    /// A currency's worth in the one that has no rate, such as EUR=1.08; repeatable
    #[arg(long, value_name = "CURRENCY=RATE", value_parser = rate)]
    rate: Vec<(String, f64)>,
    /// Join tables only by ids that are spelled alike, and accept a table that joins nothing
    #[arg(long)]
    exact_ids: bool,
}

impl ReadOptions {
    pub fn params(&self) -> ReadParams {
        let mut params = self.config.clone().unwrap_or_default();
        let is_overridden = |held: &ColumnChoice| self.column.iter().any(|own| own.is_about(held));
        params.columns.retain(|held| !is_overridden(held));
        params.columns.extend_from_slice(&self.column);
        // The first spelling that fits is used.
        params.spellings.splice(..0, self.spelling.clone());
        params.constants.extend_from_slice(&self.constant);
        params.filters.extend_from_slice(&self.filters);
        params.rates.extend(self.rate.clone());
        params.encoding = self.encoding.or(params.encoding);
        params.date_order = self.date_order.or(params.date_order);
        params.decimal = self.decimal.or(params.decimal);
        params.time_zone = self.time_zone.clone().or(params.time_zone);
        params.repeats = self.repeats.or(params.repeats);
        params.exact_ids |= self.exact_ids;
        params
    }
}

/// The files that it names are found from its own folder.
fn config(path: &str) -> std::result::Result<ReadParams, String> {
    let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
    let parsed = toml::from_str::<ReadParams>(&text);
    let mut params = parsed.map_err(|error| flags::spell(&error.to_string()))?;
    if params.memory.is_some() || params.scratch.is_some() || params.publication_lag.is_some() {
        return Err("give --memory, --scratch and --publication-lag on the command line".into());
    }
    let folder = Path::new(path).parent().unwrap_or(Path::new(""));
    params.files.values_mut().for_each(|file| *file = folder.join(&*file));
    Ok(params)
}

fn rate(text: &str) -> std::result::Result<(String, f64), &'static str> {
    let parsed = |(code, rate): (&str, &str)| Some((code.trim().into(), rate.trim().parse().ok()?));
    text.split_once('=').and_then(parsed).ok_or("write a currency and its worth, as in EUR=1.08")
}

impl MarketInput {
    fn named_files(&self) -> impl Iterator<Item = (TableKind, &PathBuf)> {
        let files = [
            (TableKind::Trades, &self.trades),
            (TableKind::Announcements, &self.announcements),
            (TableKind::Prices, &self.prices),
            (TableKind::Splits, &self.splits),
            (TableKind::Insiders, &self.insiders),
            (TableKind::Factors, &self.factors),
            (TableKind::Investors, &self.investors),
        ];
        files.into_iter().filter_map(|(table, file)| Some((table, file.as_ref()?)))
    }

    pub fn params(&self) -> ReadParams {
        let mut params = self.options.params();
        params.files.extend(self.named_files().map(|(table, file)| (table, file.clone())));
        params
    }
}

impl MarketFiles {
    pub fn dir(&self) -> &Path {
        &self.input.dir
    }

    pub fn params(&self) -> ReadParams {
        self.input.params()
    }

    pub fn read(&self, memory: &Memory, out: &Path, terminal: &Terminal) -> Result<Loaded> {
        Ok(Self::reworded(tipoff::io::read_market_with(
            self.dir(),
            &memory.apply(self.params(), out),
            terminal.watch(),
        )?))
    }

    pub fn read_with_optional_trades(
        &self,
        memory: &Memory,
        out: &Path,
        terminal: &Terminal,
    ) -> Result<Loaded> {
        Ok(Self::reworded(tipoff::io::read_market_or_prices(
            self.dir(),
            &memory.apply(self.params(), out),
            terminal.watch(),
        )?))
    }

    pub fn reworded(mut loaded: Loaded) -> Loaded {
        loaded.account.reword(flags::spell);
        loaded.skipped.reword(flags::spell);
        loaded
    }

    /// Opens `out` for the files `names` of `command`, unless one would replace something of the
    /// user's, or be read as part of these tables or of the `other` input.
    pub fn output(
        &self,
        command: &str,
        out: &Path,
        names: &[&str],
        other: Option<&Path>,
    ) -> Result<OutputFolder> {
        if out.canonicalize().is_ok_and(|out| self.dir().canonicalize().is_ok_and(|dir| dir == out))
        {
            let out = out.display();
            return Err(format!("--out {out} holds the input; name another folder").into());
        }
        let mut folder = self.output.create(out)?;
        folder.protect_tables(self.dir());
        self.params().files.values().for_each(|file| folder.protect(file));
        other.inspect(|file| folder.protect(file));
        folder.claim(command, names)?;
        Ok(folder)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Events {
    /// Announcements if there are any, else jumps
    Auto,
    /// The announcements table
    Announcements,
    /// Large price jumps
    Jumps,
    /// Announcements, and the jumps that none explains
    Both,
}

#[derive(Args)]
#[command(next_help_heading = "Events")]
pub struct EventOptions {
    /// Use only announcements of these kinds
    #[arg(long, value_delimiter = ',')]
    kind: Vec<String>,
    /// Where events come from
    #[arg(long, value_enum, default_value_t = Events::Auto)]
    events: Events,
    /// The smallest move that is a jump, in the stock's daily volatility
    #[arg(long, value_name = "SIGMAS", default_value_t = StudyParams::default().jump_size)]
    jump_size: f64,
    /// When the exchange opens
    #[arg(long, value_name = "HH:MM", default_value_t = MarketHours::default().open)]
    open: Time,
    /// When the exchange closes
    #[arg(long, value_name = "HH:MM", default_value_t = MarketHours::default().close)]
    close: Time,
}

impl EventOptions {
    pub fn params(&self) -> StudyParams {
        StudyParams::default()
            .kinds(self.kind.clone())
            .events(match self.events {
                Events::Auto => EventSource::Auto,
                Events::Announcements => EventSource::Announcements,
                Events::Jumps => EventSource::Jumps,
                Events::Both => EventSource::Both,
            })
            .jump_size(self.jump_size)
            .hours(MarketHours { open: self.open, close: self.close })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Windows")]
pub struct StudyOptions {
    /// Trading days before the news that count as a bet; the evidence is averaged over several
    #[arg(long, value_name = "DAYS", value_delimiter = ',', default_values_t = StudyParams::default().windows)]
    window: Vec<u16>,
    /// Calendar days over which a trade's return is measured
    #[arg(long, value_name = "DAYS", default_value_t = StudyParams::default().horizon)]
    horizon: u16,
    /// End that return at the day's median trade price, as the Mapper paper does, and not at the
    /// close
    #[arg(long)]
    median_exit: bool,
    /// Run a placebo: move every event by this many trading days
    #[arg(long, value_name = "DAYS", default_value_t = 0, allow_negative_numbers = true)]
    shift: i32,
    #[command(flatten)]
    events: EventOptions,
}

impl StudyOptions {
    pub fn params(&self) -> StudyParams {
        self.events
            .params()
            .windows(self.window.clone())
            .horizon(self.horizon)
            .exit_price(if self.median_exit { ExitPrice::MedianTrade } else { ExitPrice::Close })
            .shift(self.shift)
    }
}
