//! What it takes to get the same results again.

use serde_json::Value;
use tipoff::Table;
use tipoff::screen::ScreenParams;

use super::{MANY, ScreenReport};
use crate::words::{count, spaced};
use crate::{PageTable, Section};

impl ScreenReport<'_> {
    pub(super) fn repeat(&self) -> Section {
        let mut section = Section::new("To repeat this run");
        section.say(format!(
            "tipoff {} gives the same results from the same input and settings, on any number of threads. \
             A setting that is not listed here has its default.",
            env!("CARGO_PKG_VERSION")
        ));
        let [mut settings, defaults] =
            [&self.screen.params, &ScreenParams::default()].map(|params| {
                let mut settings = Vec::new();
                flatten("", &serde_json::to_value(params).unwrap_or_default(), &mut settings);
                settings
            });
        let switched_off =
            defaults.iter().filter(|usual| settings.iter().all(|own| own.0 != usual.0));
        let switched_off: Vec<_> =
            switched_off.map(|usual| (usual.0.clone(), "none".into())).collect();
        settings.retain(|setting| !defaults.contains(setting));
        settings.extend(switched_off);
        if let Some(names) = &self.screen.params.other_suspects {
            settings.push(("other_suspects".into(), count(names.len(), "name")));
        }
        if let Some(input) = self.input {
            let (read, files) = (&input.provenance.params, &input.provenance.checksums);
            settings
                .extend(read.columns.iter().map(|choice| ("--column".into(), choice.to_string())));
            settings
                .extend(read.filters.iter().map(|filter| ("--where".into(), filter.to_string())));
            settings
                .extend(read.spellings.iter().map(|own| ("--spelling".into(), own.to_string())));
            settings
                .extend(read.constants.iter().map(|own| ("--constant".into(), own.to_string())));
            let spelling = serde_json::json!({
                "date_order": read.date_order, "decimal": read.decimal, "time_zone": read.time_zone,
                "encoding": read.encoding, "repeats": read.repeats, "rates": read.rates, "exact_ids": read.exact_ids.then_some(true),
            });
            flatten("input", &spelling, &mut settings);
            let table = Table::over(files)
                .column("file", |f| f.0.as_str())
                .column("SHA-256", |f| f.1.as_deref());
            section.show(PageTable::cards(&table.finish(), 10 * MANY));
        }
        let table = Table::over(&settings)
            .column("setting", |s| spaced(&s.0.replace('.', ": ")))
            .column("value", |s| s.1.as_str());
        section.show(PageTable::new(&table.finish()));
        section
    }
}

/// Lists each setting that is in use under its dotted path.
fn flatten(path: &str, value: &Value, settings: &mut Vec<(String, String)>) {
    match value {
        Value::Null => {}
        Value::Object(fields) => {
            for (name, value) in fields {
                flatten(format!("{path}.{name}").trim_start_matches('.'), value, settings);
            }
        }
        Value::String(text) => settings.push((path.into(), text.clone())),
        other => settings.push((path.into(), other.to_string())),
    }
}
