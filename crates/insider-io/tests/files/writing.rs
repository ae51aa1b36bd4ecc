//! CSV output, and folders that are published whole.

use std::path::Path;

use insider_io::{OutputFolder, write_csv, write_market};
use tipoff_core::Table;

use crate::*;

fn csv(table: &Table) -> String {
    let mut bytes = Vec::new();
    write_csv(table, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Every entry, hidden ones too, as `name=contents`.
fn contents(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let show = |e: fs::DirEntry| {
        format!("{}={}", e.file_name().display(), fs::read_to_string(e.path()).unwrap_or_default())
    };
    let mut shown: Vec<_> = entries.map(show).collect();
    shown.sort();
    shown
}

fn staged(path: impl AsRef<Path>) -> OutputFolder {
    let mut out = OutputFolder::create(path).unwrap();
    ["a", "b", "c"].iter().for_each(|name| out.write(name, "new").unwrap());
    out
}

#[test]
fn text_stays_text_and_numbers_stay_numbers() {
    let rows = [
        ("-1", -1.0),
        ("@x", 0.1 + 0.2),
        ("\t=1", 1e-300),
        ("a;=1", f64::INFINITY),
        ("\"q\"", 1e3),
        ("'+", 0.0),
    ];
    let table =
        Table::over(&rows).column("=id", |r| r.0).column("x", |r| r.1).column("up", |r| r.1 > 0.0);
    let expected = "'=id,x,up\n'-1,-1,false\n'@x,0.30000000000000004,true\n\"'\t=1\",1e-300,true\n\
                    \"a;=1\",,true\n\"\"\"q\"\"\",1000,true\n''+,0,false\n";
    assert_eq!(csv(&table.finish()), expected);
    let skipped = read(dated("side", &["buy", "=x"])).skipped;
    assert_eq!(
        csv(&skipped.table()),
        "file,line,reason\ntrades.csv,3,side `=x` is not a purchase or sale on the market\n"
    );
}

#[test]
fn a_market_is_written_without_what_it_lacks() {
    let (market, out) = (read(ONE_TRADE).market, folder(&[("trades.csv", "old")]));
    write_market(&market, &out).unwrap();
    assert_eq!(contents(&out), [format!("trades.csv={ONE_TRADE}")]);

    let stale = folder(&[("prices.csv", "old")]);
    assert_refused(write_market(&market, &stale), "`prices.csv` would be read");
    assert_eq!(contents(&stale), ["prices.csv=old"]);
}

#[test]
fn publishing_replaces_only_its_own_files() {
    let out = folder(&[("a", "old"), ("mine", "old")]);
    staged(&out).publish().unwrap();
    assert_eq!(contents(&out), ["a=new", "b=new", "c=new", "mine=old"]);
}

#[test]
fn a_dropped_or_failed_run_leaves_no_trace() {
    let out = folder(&[("a", "old"), ("c/inside", "old")]);
    drop(staged(&out));
    drop(staged(out.path().join("new/deeper")));
    assert_refused(staged(&out).publish(), "is a directory");
    assert_refused(OutputFolder::create(out.path().join("a/under")), "not a directory");
    assert_eq!(contents(&out), ["a=old", "c="]);
    assert_eq!(contents(out.path().join("c")), ["inside=old"]);
}

#[test]
fn a_file_that_failed_or_is_misnamed_is_not_published() {
    let parent = tempfile::tempdir().unwrap();
    let mut out = staged(parent.path().join("x/y"));
    assert_refused(out.write_with("d", |_| Err(std::io::Error::other("disk full"))), "disk full");
    ["../e", "", "a"].iter().for_each(|name| assert_refused(out.write(name, ""), "a file name"));
    out.publish().unwrap();
    assert_eq!(contents(parent.path().join("x/y")), ["a=new", "b=new", "c=new"]);
    assert_eq!(contents(&parent), ["x="]);
}

#[test]
fn published_files_have_ordinary_permissions() {
    let parent = folder(&[("plain/a", "")]);
    staged(parent.path().join("out")).publish().unwrap();
    let permissions = |name| fs::metadata(parent.path().join(name)).unwrap().permissions();
    assert_eq!(["out", "out/a"].map(permissions), ["plain", "plain/a"].map(permissions));
}

#[test]
fn only_an_earlier_run_s_file_is_withdrawn() {
    let folder = folder(&[("a", "ours, old"), ("extra", "ours, old"), ("mine", "other")]);
    let mut out = staged(&folder);
    ["a", "extra", "mine", "absent"].iter().for_each(|name| out.withdraw(name, "ours,").unwrap());
    out.publish().unwrap();
    assert_eq!(contents(&folder), ["a=new", "b=new", "c=new", "mine=other"]);
}

#[test]
fn the_next_run_makes_whole_what_a_killed_one_left() {
    let after = |files: &[(&str, &str)]| {
        let out = folder(&[&[(".tipoff-x/lock", "")], files].concat());
        drop(OutputFolder::create(&out).unwrap());
        contents(&out)
    };
    let going_out = [(".tipoff-x/old/a", "old"), ("b", "old"), (".tipoff-x/new/a", "new")];
    assert_eq!(after(&going_out), ["a=old", "b=old"]);
    let coming_in = [(".tipoff-x/old/a", "old"), ("a", "new"), (".tipoff-x/ready/b", "new")];
    assert_eq!(after(&coming_in), ["a=new", "b=new"]);
    assert_eq!(after(&[(".tipoff-x/old/a", "old"), ("a", "mine")]), [".tipoff-x=", "a=mine"]);
}

#[test]
fn a_live_run_s_files_are_left_alone() {
    let out = tempfile::tempdir().unwrap();
    let first = staged(&out);
    drop(staged(&out));
    first.publish().unwrap();
    assert_eq!(contents(&out), ["a=new", "b=new", "c=new"]);
}
