//! Every piece of advice in a refusal of a market's files gives a result when it is followed.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

const NEWS: &str = "company,date\nX,2024-01-19\n";
const PLAIN: &str = "investor,company,date,side,quantity,price";

fn tipoff(folder: &Path, command: &str, options: &[String]) -> Output {
    let mut tipoff = Command::new(env!("CARGO_BIN_EXE_tipoff"));
    tipoff.current_dir(folder).args([command, "m"]).args(options);
    if command == "screen" {
        tipoff.args(["--out", "out"]);
    }
    tipoff.output().unwrap()
}

fn market(files: &[(&str, Vec<u8>)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in [("announcements.csv", NEWS.into())].iter().chain(files) {
        let path = folder.path().join("m").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

/// Follows each option in the message on its own, with the `blanks` filled in as a user would.
/// A blank that is filled with `-` marks advice that does not fit these files.
#[track_caller]
fn follow(files: &[(&str, Vec<u8>)], blanks: &[(&str, &str)]) {
    let folder = market(files);
    let message = String::from_utf8(tipoff(folder.path(), "screen", &[]).stderr).unwrap();
    let mut followed = 0;
    for advice in message.split('`').filter(|part| part.starts_with("--")) {
        let filled = blanks.iter().fold(advice.replace('"', ""), |text, (a, b)| text.replace(a, b));
        let (flag, values) = filled.split_once(' ').unwrap_or((&filled, ""));
        for value in values.split('|').filter(|value| !value.ends_with('-')) {
            let options: Vec<_> = [flag, value]
                .into_iter()
                .filter(|part| !part.is_empty())
                .map(String::from)
                .collect();
            let run = tipoff(folder.path(), "screen", &options);
            assert!(
                run.status.success(),
                "{message}{options:?}: {}",
                String::from_utf8_lossy(&run.stderr)
            );
            followed += 1;
        }
    }
    assert!(followed > 0, "{message}");
}

#[track_caller]
fn trades(text: &str, blanks: &[(&str, &str)]) {
    follow(&[("trades.csv", text.into())], blanks);
}

#[test]
fn for_columns() {
    trades("Kunde,company,date,side\na,X,2024-01-17,buy\n", &[("HEADER", "Kunde")]);
    trades(
        "investor,ticker,isin,date,side\na,X,X,2024-01-17,buy\n",
        &[("HEADER", "isin"), ("VALUE", "X")],
    );
    trades("investor,company,Tag,side\na,X,2024-01-17,buy\n", &[("HEADER", "Tag")]);
    trades("investor,company,date,qty,Art\na,X,2024-01-17,5,Kauf\n", &[("HEADER", "Art")]);
    trades("investor,company,date,side,Kod\na,X,2024-01-17,A,P\n", &[("HEADER", "-")]);
    let prices = ("prices.csv", "date,close\n2024-01-17,5\n".into());
    let one = ("trades.csv", format!("{PLAIN}\na,X,2024-01-17,buy,1,5\n").into());
    follow(&[one, prices], &[("HEADER", "-"), ("VALUE", "X")]);
}

#[test]
fn for_spellings() {
    let row = |cells| format!("{PLAIN}\na,X,{cells}\n");
    trades(&row("01/02/2024,buy,1,5"), &[]);
    trades(&row("2024-01-17,buy,\"1,500\",5"), &[]);
    trades(&row("1705500000,buy,1,5"), &[("ZONE", "Europe/Oslo")]);
    trades(&row("2024-01-17,Nákup,1,5"), &[("CELL", "nákup"), ("HEADER", "-")]);
    trades(&row("2024-01-17,C,1,5"), &[("CELL", "C"), ("HEADER", "-")]);
    trades(&(row("2024-01-17,K,1,5") + "a,X,2024-01-18,S,1,5\n"), &[]);
    trades(&row("2024-01-17,,1,5"), &[("VALUE", "sell"), ("HEADER", "-")]);
    trades(
        "investor,company,date,side,asset type\na,X,2024-01-17,buy,Akcie\n",
        &[("CELL", "Akcie"), ("HEADER", "")],
    );
    let wide = row("2024-01-17,buy,1,5").encode_utf16().flat_map(u16::to_le_bytes).collect();
    follow(&[("trades.csv", wide)], &[]);
}

#[test]
fn for_meanings() {
    let rows = |column, [one, other]: [&str; 2], size| {
        format!(
            "{PLAIN},{column}\na,X,2024-01-17,buy,1,5,{one}\na,X,2024-01-17,buy,{size},5,{other}\n"
        )
    };
    trades(&rows("status", ["Filled", "Hotovo"], 2), &[("CELL", "Hotovo"), ("A,B", "Hotovo")]);
    trades(&rows("Stav", ["Filled", "Cancelled"], 2), &[("A,B", "Filled")]);
    trades(&rows("status", ["Filled", "Cancelled"], 1), &[("VALUE", "Cancelled")]);
    trades(&rows("trade_id", ["7", "7"], 2), &[("COLUMN", "quantity"), ("VALUE", "2")]);
    let unclear = format!("{PLAIN}\na,X,2024-01-17,buy,1,5\na,X,2024-01-17,Zpět,1,5\n");
    trades(&unclear, &[("VALUE", "Zpět"), ("CELL", "Zpět")]);
    let corrected =
        rows("status,Ref,Was", [",1,", ",2,"], 2) + "a,X,2024-01-17,buy,3,5,Corrected,3,1\n";
    trades(&corrected, &[("HEADER", "Was"), ("COLUMN", "Ref"), ("VALUE", "2")]);
    trades(&rows("currency", ["USD", "EUR"], 2), &[("RATE", "1.1")]);
    trades(&rows("order_id,status", ["7,Partial", "7,Filled"], 2), &[]);
}

#[test]
fn for_files() {
    let one = || Vec::from(format!("{PLAIN}\na,X,2024-01-17,buy,1,5\n"));
    follow(&[("export.csv", one())], &[("FILE", "m/export.csv")]);
    follow(&[("trades/a.csv", one()), ("trades/b.csv", one())], &[]);
    follow(
        &[("trades.csv", one()), ("announcements.csv", "company,date\n7,2024-01-19\n".into())],
        &[("HEADER", "-")],
    );
    let schwab =
        |day| format!("Date,Action,Symbol,Quantity,Price,Fees & Comm\n{day},Buy,X,1,5,\n").into();
    follow(
        &[("trades/2023.csv", schwab("12/28/2023")), ("trades/2024.csv", schwab("01/17/2024"))],
        &[],
    );
}

#[test]
fn the_config_of_an_inspection_is_read_once_its_guesses_are_accepted() {
    let folder = market(&[("trades.csv", "ticker;date;side;qty\nX;01/02/2024;buy;1,500\n".into())]);
    let inspection = tipoff(folder.path(), "inspect", &[]);
    let shown = String::from_utf8(inspection.stdout).unwrap();
    assert!(!inspection.status.success() && shown.contains("3. m/trades.csv, line 2"), "{shown}");

    let config =
        String::from_utf8(tipoff(folder.path(), "inspect", &["--only-config".into()]).stdout)
            .unwrap();
    let screens = |config: &str| {
        fs::write(folder.path().join("read.toml"), config).unwrap();
        tipoff(folder.path(), "screen", &["--config".into(), "read.toml".into()])
    };
    assert!(
        String::from_utf8(screens(&config).stderr).unwrap().contains("no column for the investor")
    );
    let accept = |line: &str| line.replacen('#', "", usize::from(line.contains("a guess")));
    assert!(screens(&config.lines().map(accept).collect::<Vec<_>>().join("\n")).status.success());
}
