//! Whatever ends a run, its folder holds one run's results, and the user's own files.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

const SMALL: &str = "--companies 4 --investors 30 --days 300";

/// Each command that writes, with `out` for its folder. `demo` is a simulation and a screen.
const COMMANDS: [&str; 11] = [
    "simulate --out out --companies 4 --investors 30 --days 300",
    "screen market --out out",
    "event market --out out",
    "rings market --out out",
    "validate market --out out --permutations 19 --reference-sets 0",
    "montecarlo --out out --companies 1 --mu 0.5 --no-leak-runs 1 --episodes 5 --methods mapper",
    "edgar form.xml --out out",
    "features market --window 5 --indicators volatility --out out/table.csv",
    "train cases.csv --label label --model logistic --folds 2 --out out",
    "predict model/model.json cases.csv --out out/scores.csv",
    "explain model/model.json cases.csv --out out",
];

fn command(root: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tipoff"));
    command.args(line.split(' ')).current_dir(root).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn succeed(root: &Path, line: &str) {
    let output = command(root, line).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
}

#[track_caller]
fn assert_clean_error(output: &Output, words: &str, line: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{line}: {message}");
    assert!(message.starts_with("error: ") && message.lines().count() == 1, "{line}: {message}");
    assert!(message.contains(words), "{line}: {message}");
}

/// A folder with the inputs of all the [`COMMANDS`].
fn inputs() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    succeed(root, &format!("simulate --out market {SMALL}"));
    let rows: String =
        (0..200).map(|n| format!("{},{},{}\n", n % 7 + n % 2, n % 11, n % 2)).collect();
    fs::write(root.join("cases.csv"), format!("volume,age,label\n{rows}")).unwrap();
    succeed(root, "train cases.csv --label label --model logistic --folds 2 --out model");
    let sale = "<nonDerivativeTransaction><transactionDate>2024-03-04</transactionDate>\
        <transactionCode>S</transactionCode></nonDerivativeTransaction>";
    let form = format!(
        "<ownershipDocument><documentType>4</documentType><issuer><issuerCik>2</issuerCik></issuer>\
         <reportingOwner><rptOwnerCik>7</rptOwnerCik></reportingOwner>{}</ownershipDocument>",
        sale.repeat(20)
    );
    fs::write(root.join("form.xml"), form).unwrap();
    folder
}

type Contents = BTreeMap<PathBuf, Vec<u8>>;

/// The entries of `out`, hidden ones too. A folder counts as empty.
fn contents(root: &Path) -> Contents {
    let entries = fs::read_dir(root.join("out")).unwrap().map(Result::unwrap);
    entries
        .map(|entry| (entry.file_name().into(), fs::read(entry.path()).unwrap_or_default()))
        .collect()
}

fn is_staging(name: &Path) -> bool {
    name.to_string_lossy().starts_with(".tipoff-")
}

fn visible(root: &Path) -> Contents {
    contents(root).into_iter().filter(|(name, _)| !is_staging(name)).collect()
}

/// Runs `line` into a new `out`, and returns what it wrote beside a file of the user's.
fn fresh_results(root: &Path, line: &str) -> Contents {
    let _ = fs::remove_dir_all(root.join("out"));
    succeed(root, line);
    fs::write(root.join("out/notes.txt"), "mine").unwrap();
    contents(root)
}

/// Makes every result in `out` differ from what another run would write.
fn aged(root: &Path, results: &Contents) -> Contents {
    for (name, bytes) in results.iter().filter(|file| file.0 != Path::new("notes.txt")) {
        fs::write(root.join("out").join(name), [bytes, &b"earlier"[..]].concat()).unwrap();
    }
    visible(root)
}

fn with_small_files(root: &Path, line: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -f 0 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_tipoff")]);
    shell.args(line.split(' ')).current_dir(root).output().unwrap()
}

#[test]
fn a_full_disk_or_a_closed_pipe_is_a_clean_error() {
    let folder = inputs();
    let root = folder.path();
    for line in COMMANDS {
        let results = fresh_results(root, line);
        let earlier = aged(root, &results);
        assert_clean_error(&with_small_files(root, line), "File too large", line);
        assert!(contents(root) == earlier, "{line}");

        let (reader, closed) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(root, line).stdout(closed).output().unwrap();
        assert_clean_error(&output, "the results are saved", line);
        assert!(contents(root) == results, "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_output_is_a_clean_error() {
    let folder = tempfile::tempdir().unwrap();
    for line in ["--help", COMMANDS[0]] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let output = command(folder.path(), line).stdout(full).output().unwrap();
        assert_clean_error(&output, "No space left", line);
    }
}

/// Runs `line`, and sends it `signal` as soon as it is seen to be staging.
fn interrupted(root: &Path, line: &str, signal: &str) -> std::process::ExitStatus {
    // The shell starts first, so that it can send the signal without delay.
    let script = format!("read id && kill -{signal} $id");
    let mut sender =
        Command::new("sh").args(["-c", &script]).stdin(Stdio::piped()).spawn().unwrap();
    let mut child =
        command(root, line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let is_writing = || {
        let mut entries = fs::read_dir(root.join("out")).unwrap().flatten();
        entries.any(|entry| is_staging(entry.file_name().as_ref()))
    };
    while child.try_wait().unwrap().is_none() {
        if is_writing() {
            writeln!(sender.stdin.as_ref().unwrap(), "{}", child.id()).unwrap();
            break;
        }
        std::thread::sleep(std::time::Duration::from_micros(200));
    }
    sender.wait().unwrap();
    child.wait().unwrap()
}

#[test]
fn an_interrupted_or_killed_run_leaves_one_run_s_results() {
    let folder = inputs();
    let (root, mut stopped) = (folder.path(), 0);
    for line in COMMANDS {
        let results = fresh_results(root, line);
        for (signal, number) in [("INT", 2), ("KILL", 9)] {
            let earlier = aged(root, &results);
            let status = interrupted(root, line, signal);
            assert!(status.success() || status.signal() == Some(number), "{line}: {status}");
            stopped += usize::from(!status.success());

            let left = visible(root);
            let is_part_of = |all: &Contents| left.iter().all(|(name, bytes)| all[name] == *bytes);
            assert!(is_part_of(&earlier) || is_part_of(&results), "{line}: mixed by {signal}");
            // If it died while moving them, even a run that fails makes them whole.
            with_small_files(root, line);
            assert!([&earlier, &results].contains(&&visible(root)), "{line}: {signal}");
        }
    }
    assert!(stopped > 0);
}

#[test]
fn a_screen_takes_away_earlier_rivals_but_not_the_user_s() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    succeed(root, &format!("simulate --out market {SMALL}"));
    let plain = fresh_results(root, COMMANDS[1]);
    succeed(root, "screen market --out out --rivals kmeans");
    assert!(root.join("out/rivals.csv").exists());
    succeed(root, COMMANDS[1]);
    assert!(contents(root) == plain);

    fs::write(root.join("out/rivals.csv"), "company,rival\nACME,BOLT\n").unwrap();
    let with_own = contents(root);
    succeed(root, COMMANDS[1]);
    assert!(contents(root) == with_own);
}

#[test]
fn edgar_does_not_replace_a_table_of_the_user_s() {
    let folder = inputs();
    let root = folder.path();
    fresh_results(root, COMMANDS[6]);
    fs::write(root.join("out/announcements.csv"), "company,date\n2,2024-03-05\n").unwrap();
    let earlier = contents(root);
    assert_clean_error(&command(root, COMMANDS[6]).output().unwrap(), "would be replaced", "edgar");
    assert!(contents(root) == earlier);
}

#[test]
fn a_decoder_s_panic_is_one_line_of_error() {
    let folder = tempfile::tempdir().unwrap();
    let fixture =
        concat!(env!("CARGO_MANIFEST_DIR"), "/../insider-io/tests/fixtures/snappy.parquet");
    let mut bytes = fs::read(fixture).unwrap();
    // The first page now claims to unpack to nothing.
    bytes[7] = 0;
    fs::write(folder.path().join("trades.parquet"), bytes).unwrap();
    let output = command(folder.path(), "screen . --out out").output().unwrap();
    assert_clean_error(&output, "trades.parquet", "screen");
}
