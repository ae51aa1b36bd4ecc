//! `tipoff fetch`, against a mock of the services.

mod labels;
mod mock;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use jiff::civil::date;

use mock::{Filed, KEY, Mock, Reply, gzip, status};

fn tipoff(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tipoff"));
    command.args(arguments.split_whitespace()).current_dir(folder).env_remove("TIINGO_API_KEY");
    command
}

fn fetch(folder: &Path, mock: &Mock, arguments: &str) -> Command {
    let period =
        if arguments.contains("--from") { "" } else { "--from 2023-01-01 --to 2023-12-31" };
    let mut command = tipoff(
        folder,
        &format!("fetch {arguments} {period} --out m --rate 10 --base-url {}", mock.url),
    );
    command.args(["--contact", "Example jo@example.org"]);
    command
}

/// What it prints.
#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn fails(command: &mut Command) -> String {
    let Output { status, stderr, .. } = command.output().unwrap();
    assert_eq!(status.code(), Some(2));
    String::from_utf8(stderr).unwrap()
}

fn rows(folder: &Path, file: &str) -> Vec<String> {
    fs::read_to_string(folder.join(file)).unwrap().lines().skip(1).map(String::from).collect()
}

fn all_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { all_files(&path) } else { vec![path] }).collect()
}

#[test]
fn a_market_arrives_through_faults_is_screened_and_is_not_fetched_twice() {
    let (mock, folder) = (mock::market(), tempfile::tempdir().unwrap());
    let folder = folder.path();
    mock.fault("11-23-000001.txt", [Reply::Whole(429, "Retry-After: 1\r\n".into(), Vec::new())]);
    mock.fault("11-23-000004.txt", [Reply::Dropped, status(200, "<html>Be right back</html>")]);
    mock.fault("CIK0000000012.json", [status(503, "")]);
    let run = || succeeds(fetch(folder, &mock, "acme BOLT.B NOPE").env("TIINGO_API_KEY", KEY));
    let said = run();
    assert!(
        said.contains("NOPE: the SEC lists no such ticker") && !said.contains("lacks the news"),
        "{said}"
    );
    assert_eq!((rows(folder, "m/trades.csv").len(), rows(folder, "m/failed.csv").len()), (6, 1));
    let news = rows(folder, "m/announcements.csv");
    assert!(
        news.len() == 4
            && news.iter().all(|row| row.contains(",16:05:12,earnings,") && row.contains("header")),
        "{news:?}"
    );
    assert_eq!(rows(folder, "m/factors.csv")[0], "2022-01-03,0.01,0.001,-0.002,0.0001");
    assert_eq!((mock.count("-submissions-002"), mock.count("-000006")), (0, 0));
    {
        let site = mock.site();
        let at = |part: &str| {
            site.seen
                .iter()
                .filter(|seen| seen.path.contains(part))
                .map(|seen| seen.at)
                .collect::<Vec<_>>()
        };
        let throttled = at("11-23-000001.txt");
        assert!(throttled[1] - throttled[0] >= Duration::from_secs(1));
        assert!(at("/Archives").windows(12).all(|run| run[11] - run[0] >= Duration::from_secs(1)));
        assert!(
            site.seen
                .iter()
                .all(|seen| seen.head.contains(KEY) == seen.path.starts_with("/tiingo"))
        );
    }
    let has_key = |file: &PathBuf| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(KEY);
    assert!(!all_files(folder).iter().any(has_key));

    succeeds(&mut tipoff(folder, "screen m --out o"));
    assert_eq!(rows(folder, "o/bets.csv").len(), 4);
    assert!(!folder.join("o/skipped.csv").exists() || rows(folder, "o/skipped.csv").is_empty());

    let new = Filed { cik: 11, number: 7, form: "4", day: date(2023, 12, 1) };
    new.serve(&mock);
    mock::list(&mock, 11, "ACME", &[mock::filings(11), vec![new]].concat());
    mock.site().seen.clear();
    run();
    assert_eq!(
        [
            mock.count("/Archives"),
            mock.count("-submissions-"),
            mock.count("tiingo"),
            mock.count("french")
        ],
        [1, 0, 0, 0]
    );
    assert_eq!(rows(folder, "m/trades.csv").len(), 7);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_resumes() {
    let (mock, folder) = (mock::market(), tempfile::tempdir().unwrap());
    mock.fault("-000004.txt", [Reply::Stalled]);
    let mut child =
        fetch(folder.path(), &mock, "11").stderr(std::process::Stdio::null()).spawn().unwrap();
    while mock.count("-000004.txt") == 0 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert!(!child.wait().unwrap().success() && !folder.path().join("m/trades.csv").exists());

    let said = succeeds(&mut fetch(folder.path(), &mock, "11"));
    assert_eq!((mock.count("-000001.txt"), rows(folder.path(), "m/trades.csv").len()), (1, 3));
    assert!(said.contains("TIINGO_API_KEY") && mock.count("tiingo") == 0, "{said}");
    succeeds(&mut tipoff(folder.path(), "screen m --out o"));
}

#[test]
fn a_block_or_a_refused_contact_stops_the_run_at_once() {
    let cases = [
        (status(403, "<html>Request Rate Threshold Exceeded</html>"), "wait 10 minutes"),
        (Reply::Whole(429, "Retry-After: 1800\r\n".into(), Vec::new()), "wait 30 minutes"),
        (status(403, "<html>Undeclared Automated Tool</html>"), "--contact"),
    ];
    for (reply, advice) in cases {
        let (mock, folder) = (mock::market(), tempfile::tempdir().unwrap());
        mock.fault("/Archives", [reply]);
        let said = fails(&mut fetch(folder.path(), &mock, "ACME"));
        assert!(said.contains(advice) && mock.count("/Archives") == 1, "{said}");
    }
}

#[test]
fn a_bad_part_is_listed_and_the_rest_is_kept() {
    let (mock, other, folder) = (mock::market(), Mock::start(), tempfile::tempdir().unwrap());
    let bomb = Reply::Whole(200, "Content-Encoding: gzip\r\n".into(), gzip(&vec![b' '; 17 << 20]));
    mock.fault("french", [bomb]);
    mock.fault("11-23-000001.txt", [Reply::Stalled, status(404, "")]);
    mock.fault(
        "daily/ACME",
        [Reply::Whole(302, format!("Location: {}/tiingo\r\n", other.url), Vec::new())],
    );
    mock.fault(
        "daily/BOLT",
        [status(200, format!("Error: the token {KEY} is over its allocation"))],
    );
    let hostile = r#"{"cik": "12", "tickers": ["BOLT-B"], "filings": {"files": [{"name": "../../x.json", "filingFrom": "2023-01-01", "filingTo": "2023-02-01"}],
        "recent": {"accessionNumber": ["../../../../escaped"], "form": ["8-K"], "filingDate": ["2023-03-01"]}}}"#;
    mock.serve("/submissions/CIK0000000012.json", hostile);
    let said =
        succeeds(fetch(folder.path(), &mock, "ACME 12 99 --timeout 1").env("TIINGO_API_KEY", KEY));
    let failed = rows(folder.path(), "m/failed.csv").join("\n");
    for reason in [
        "limit of 16 MiB",
        "0000000011-23-000001",
        "another host",
        "[key] is over",
        "older page wrongly",
        "malformed",
        "CIK0000000099",
    ] {
        assert!(failed.contains(reason), "{reason} in {failed}");
    }
    assert!(!said.contains(KEY) && other.count("/") + mock.count("..") == 0);
    assert_eq!(rows(folder.path(), "m/trades.csv").len(), 2);
    assert!(fails(&mut fetch(folder.path(), &mock, "NOPE")).contains("no such ticker"));
}

#[test]
fn a_whole_period_takes_a_data_set_where_that_is_cheaper() {
    let (mock, folder) = (mock::market(), tempfile::tempdir().unwrap());
    let line = |own: &Filed| {
        format!(
            "{:12}Issuer  {}  {}  edgar/data/{}/{}.txt\n",
            own.form,
            own.cik,
            own.day,
            own.cik,
            own.accession()
        )
    };
    let index = |filings: &[Filed]| {
        format!(
            "Description: Index\n\nForm Type  Company Name\n-----\n{}",
            filings.iter().map(line).collect::<String>()
        )
    };
    let many: Vec<_> = (100..220)
        .map(|number| Filed { cik: 11, number, form: "4", day: date(2023, 9, 28) })
        .collect();
    mock.serve("/Archives/edgar/full-index/2023/QTR3/form.gz", gzip(index(&many).as_bytes()));
    let table = |header: &str, cells: &str| {
        format!(
            "ACCESSION_NUMBER\t{header}\n{}",
            many.iter()
                .map(|own| format!(
                    "{}\t{}\n",
                    own.accession(),
                    cells.replace('#', &own.number.to_string())
                ))
                .collect::<String>()
        )
    };
    let set = mock::zip(&[
        ("SUBMISSION.tsv", table("FILING_DATE\tDOCUMENT_TYPE\tISSUERCIK", "28-SEP-2023\t4\t11")),
        ("REPORTINGOWNER.tsv", table("RPTOWNERCIK", "7#")),
        (
            "NONDERIV_TRANS.tsv",
            table(
                "NONDERIV_TRANS_SK\tTRANS_DATE\tTRANS_CODE\tTRANS_SHARES\tTRANS_PRICEPERSHARE",
                "#\t27-SEP-2023\tP\t#\t50",
            ),
        ),
    ]);
    mock.serve(
        "/files/datastandardsinnovation/data/insider-transactions-data-sets/2023q3_form345.zip",
        set,
    );
    // The next quarter has only daily indexes, and none on its first day.
    let late = [("4", 30), ("8-K", 32)].map(|(form, number)| Filed {
        cik: 12,
        number,
        form,
        day: date(2023, 10, 3),
    });
    late.iter().for_each(|own| own.serve(&mock));
    mock.serve("/Archives/edgar/daily-index/2023/QTR4/form.20231003.idx", index(&late));
    for _ in 0..2 {
        succeeds(&mut fetch(folder.path(), &mock, "--from 2023-09-28 --to 2023-10-03"));
        let counts = ["trades", "announcements", "failed"]
            .map(|name| rows(folder.path(), &format!("m/{name}.csv")).len());
        assert_eq!(
            (counts, mock.count("/edgar/data/"), mock.count("_form345")),
            ([121, 1, 0], 2, 2)
        );
    }
}

#[test]
fn bad_settings_are_refused_before_any_request() {
    let (mock, folder) = (Mock::start(), tempfile::tempdir().unwrap());
    let cases = [
        ("--contact me", "--contact"),
        ("--contact jo@example.org --rate 11", "--rate"),
        ("--contact jo@example.org --to 2020-01-01", "--from"),
    ];
    for (arguments, flag) in cases {
        let said = fails(&mut tipoff(
            folder.path(),
            &format!("fetch ACME --from 2023-01-01 --out m --base-url {} {arguments}", mock.url),
        ));
        assert!(said.contains(flag), "{said}");
    }
    fs::create_dir(folder.path().join("m")).unwrap();
    fs::write(folder.path().join("m/trades.csv"), "mine").unwrap();
    assert!(fails(&mut fetch(folder.path(), &mock, "ACME")).contains("trades.csv"));
    assert_eq!(mock.count("/"), 0);
}
