//! Reads releases or notices, a JSON object to a line, and prints what is found in each, for
//! `benches/labels.py`. One with a `title` is a release.

use std::io::{self, Write};

use insider_fetch::labels::{Notice, Release};
use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut out = io::stdout().lock();
    for line in io::stdin().lines() {
        let item: Value = serde_json::from_str(&line?)?;
        let text = item["text"].as_str().ok_or("no text")?;
        let found = if let Some(title) = item["title"].as_str() {
            let release = Release::read(title, text);
            let parties = release.parties.iter().map(|party| (&party.0, format!("{:?}", party.1)));
            json!({"is_case": release.is_insider_trading, "parties": parties.collect::<Vec<_>>()})
        } else {
            let notice = Notice::read(text);
            let [stated, announced] = [true, false]
                .map(|kind| notice.disclosed.filter(|_| notice.is_disclosure_stated == kind));
            let (first, last) = notice.traded.unzip();
            json!({
                "is_case": notice.is_insider_trading, "company": notice.company, "code": notice.code,
                "formed": notice.formed, "disclosed": notice.disclosed, "stated": stated,
                "announced": announced, "first": first, "last": last,
            })
        };
        writeln!(out, "{found}")?;
    }
    Ok(())
}
