use std::path::PathBuf;

use clap::Args;
use insider_fetch::labels::Standing;
use insider_fetch::{ApiKey, Date, FAILED, FetchParams, Fetched};
use tipoff::io::OutputFolder;
use tipoff_report::words::{count, printable, whole};

use crate::{Result, Terminal};

/// A key on the command line would show in the shell's history and the list of processes.
const KEY: &str = "TIINGO_API_KEY";

#[derive(Args)]
#[command(
    after_help = "For prices, set the environment variable TIINGO_API_KEY to your key from tiingo.com."
)]
pub struct Fetch {
    /// Tickers or CIKs [default: every company, or none with --defendants or --penalties]
    #[arg(value_name = "TICKER", value_delimiter = ',')]
    companies: Vec<String>,
    /// The first day of filing, such as 2023-01-01
    #[arg(long, value_name = "DATE")]
    from: Date,
    /// The last [default: today]
    #[arg(long, value_name = "DATE")]
    to: Option<Date>,
    /// Your organisation and e-mail address, which the SEC requires
    #[arg(long, value_name = "TEXT")]
    contact: String,
    /// The folder for the tables
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also list the defendants in the SEC's insider-trading releases since --from
    #[arg(long, help_heading = "Labels")]
    defendants: bool,
    /// Also list the events in the CSRC's penalties for insider trading
    #[arg(long, help_heading = "Labels")]
    penalties: bool,
    /// A table of codes and short names, for the penalties that give only the name
    #[arg(long, value_name = "FILE", requires = "penalties", help_heading = "Labels")]
    security_codes: Option<PathBuf>,
    /// The folder for the downloads, which several markets can share [default: DIR/downloads]
    #[arg(long, value_name = "DIR", help_heading = "Downloading")]
    cache: Option<PathBuf>,
    /// Ask this mirror in place of every host
    #[arg(long, value_name = "URL", help_heading = "Downloading")]
    base_url: Option<String>,
    /// Requests a second to the SEC, whose limit is 10 over all your machines
    #[arg(long, value_name = "N", default_value_t = FetchParams::default().rate, help_heading = "Downloading")]
    rate: f64,
    /// How long a reply may take; a data set or index gets 20 times as long
    #[arg(long, value_name = "SECONDS", default_value_t = FetchParams::default().timeout, help_heading = "Downloading")]
    timeout: u16,
}

impl Fetch {
    pub fn run(self, terminal: &Terminal) -> Result {
        let key = std::env::var(KEY).ok().filter(|key| !key.trim().is_empty());
        let params = FetchParams::default()
            .companies(self.companies)
            .from(Some(self.from))
            .to(self.to)
            .contact(self.contact)
            .tiingo_key(key.as_deref().map(ApiKey::new))
            .defendants(self.defendants)
            .penalties(self.penalties)
            .security_codes(self.security_codes)
            .base_url(self.base_url)
            .rate(self.rate)
            .timeout(self.timeout);
        params.validate()?;
        params.claim(&mut OutputFolder::create(&self.out)?)?;
        let cache = self.cache.unwrap_or_else(|| self.out.join("downloads"));
        let fetched = params.run_with(cache, terminal.watch())?;
        let mut out = OutputFolder::create(&self.out)?;
        fetched.write(&mut out)?;
        out.publish()?;

        let mut lines = vec![format!("Sent {}.", count(fetched.requests, "request"))];
        lines.extend(
            fetched.edgar.iter().flat_map(|edgar| crate::edgar::summary(edgar, &self.out, false)),
        );
        lines.extend(summary(&fetched));
        terminal.say(&lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n"))
    }
}

fn summary(fetched: &Fetched) -> Vec<String> {
    const SHOWN: usize = 5;
    let mut lines = Vec::from_iter(
        (fetched.priced() > 0)
            .then(|| format!("Prices of {}.", count(fetched.priced(), "company"))),
    );
    lines.extend(fetched.defendants.iter().map(|named| {
        let accused = named.iter().filter(|row| row.standing == Standing::Defendant).count();
        format!(
            "defendants.csv has {}, and dismissals.csv {}. A charge is no proof, and a name no identity.",
            count(accused, "row"),
            whole(named.len() - accused)
        )
    }));
    lines.extend(
        fetched
            .penalties
            .iter()
            .map(|events| format!("penalties.csv has {}.", count(events.len(), "event"))),
    );
    if !fetched.unlabelled.is_empty() {
        lines.push(format!(
            "Names or notices that gave no label, listed in unlabelled.csv: {}.",
            whole(fetched.unlabelled.len())
        ));
    }
    lines.extend(fetched.notes.iter().map(|note| format!("Note: {note}.")));
    if !fetched.failures.is_empty() {
        lines.push(format!(
            "Parts that failed, listed in {FAILED}: {}. Another run asks for them again.",
            whole(fetched.failures.len())
        ));
        lines.extend(fetched.failures.iter().take(SHOWN).map(|failure| format!("  {failure}")));
    }
    lines
}
