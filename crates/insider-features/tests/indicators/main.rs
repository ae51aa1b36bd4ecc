//! Indicators and labels through the public API.

mod labels;
mod lexicon;
mod ratios;
mod timing;

use insider_features::indicators::{ITEMS, Indicator, Paper, TERMS, catalogue};

fn table(header: &str, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rule = "|---".repeat(header.split('|').count());
    format!(
        "| {header} |\n{rule}|\n{}",
        rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect::<String>()
    )
}

fn entry(indicator: &Indicator) -> Vec<String> {
    let papers: Vec<_> = indicator.papers().map(Paper::name).collect();
    vec![
        format!("`{}{}`", indicator.name, if indicator.is_windowed() { "_N" } else { "" }),
        indicator.title.into(),
        if indicator.is_ratio() {
            format!("`{}`", indicator.formula)
        } else {
            indicator.formula.into()
        },
        indicator.inputs().join(", "),
        papers.join(", "),
    ]
}

/// `UPDATE_DOCS=1 cargo test -p insider-features --test indicators` rewrites the tables.
#[test]
fn the_docs_print_the_catalogue() {
    const MARK: &str = "<!-- The tables below are generated from the catalogue. -->\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/indicators.md");
    let code = |text: &str| if text.is_empty() { String::new() } else { format!("`{text}`") };
    let items = ITEMS.iter().map(|item| {
        let sort = if item.is_flow { "flow" } else { "balance" };
        vec![code(item.name), item.synonyms.replace(' ', ", "), sort.into(), code(item.fallback)]
    });
    let tables = [
        table("Column | Meaning | Formula | Inputs | Papers", catalogue().map(entry)),
        table("Term | Formula", TERMS.iter().map(|term| vec![code(term.0), code(term.1)])),
        table("Statement item | Also called | Sort | If absent", items),
    ];
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let current = format!("{}{MARK}\n{}", page.split_once(MARK).unwrap().0, tables.join("\n"));
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, current).unwrap();
    }
    assert!(page == current, "docs/indicators.md is out of date; run this test with UPDATE_DOCS=1");
}

#[test]
fn the_nsga_paper_has_sixteen_and_every_entry_has_inputs() {
    assert_eq!(
        catalogue().filter(|entry| entry.papers().any(|paper| paper == Paper::Nsga)).count(),
        16
    );
    assert!(catalogue().all(|entry| !entry.inputs().is_empty()));
}
