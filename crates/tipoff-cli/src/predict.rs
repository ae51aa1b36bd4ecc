use std::path::{Path, PathBuf};

use clap::Args;
use tipoff::io::OutputFolder;
use tipoff::predict::{needed_columns, predict, read_model};
use tipoff_report::words::{count, printable};

use crate::cases::{CaseFile, protect};
use crate::{Result, Terminal};

#[derive(Args)]
pub struct Predict {
    /// A model.json from `train`, or a JSON model from XGBoost
    model: PathBuf,
    /// The CSV file for the table's rows, each with its probability
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    file: CaseFile,
}

impl Predict {
    pub fn run(self, terminal: &Terminal) -> Result {
        protect(&self.model, &self.out)?;
        protect(&self.file.table, &self.out)?;
        // The result is moved into place, which would replace a link or a device itself.
        let is_special = self.out.symlink_metadata().is_ok_and(|found| !found.is_file());
        let Some(name) =
            self.out.file_name().and_then(|name| name.to_str()).filter(|_| !is_special)
        else {
            return Err(format!("--out {} must name a regular file", self.out.display()).into());
        };
        let mut out = OutputFolder::create(self.out.parent().unwrap_or(Path::new(".")))?;
        let model = read_model(&self.model)?;
        let table = self.file.read(needed_columns(&model), terminal)?;
        let prediction = predict(&model, &table)?;
        prediction.write(&table, name, &mut out)?;
        out.publish()?;
        for note in &prediction.notes {
            terminal.say(&printable(&format!("Note: {note}.")))?;
        }
        let rows = count(prediction.probabilities.len(), "row");
        terminal.say(&format!(
            "Wrote {rows} to {}. A probability is a lead, not proof.",
            self.out.display()
        ))
    }
}
