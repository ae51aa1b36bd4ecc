use clap::Args;
use tipoff::io::Tables;
use tipoff_report::words::count;
use tipoff_report::{config_of, inspection_page};

use crate::input::MarketInput;
use crate::memory::Memory;
use crate::{Result, Terminal, flags};

#[derive(Args)]
pub struct Inspect {
    /// Print nothing but the config file
    #[arg(long)]
    only_config: bool,
    #[command(flatten)]
    input: MarketInput,
    #[command(flatten)]
    memory: Memory,
}

impl Inspect {
    pub fn run(self, terminal: &Terminal) -> Result {
        let given = self.input.params();
        let params = self.memory.apply(given.clone(), &std::env::temp_dir().join("tipoff"));
        let mut found = Tables::in_folder(&self.input.dir).inspect(&params, terminal.watch())?;
        let config = config_of(&found, &given);
        if self.only_config {
            return terminal.say(&config);
        }
        found.reword(flags::spell);
        terminal.say(&format!(
            "{}\nA file for --config to start from, which --only-config prints alone:\n\n{config}",
            inspection_page(&found).text()
        ))?;
        match found.problems.len() {
            0 => Ok(()),
            problems => Err(format!("{} would stop a run", count(problems, "problem")).into()),
        }
    }
}
