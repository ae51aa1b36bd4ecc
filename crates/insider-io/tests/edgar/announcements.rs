use insider_io::edgar::TimeSource;

use super::*;

/// A list with one 8-K on earnings.
fn json(reported: &str, accepted: &str, filed: &str) -> String {
    format!(
        r#"{{"cik":"2","tickers":["ZZB"],"filings":{{"recent":{{"accessionNumber":["0000000002-24-000001"],
        "form":["8-K"],"filingDate":["{filed}"],"reportDate":["{reported}"],
        "acceptanceDateTime":["{accepted}.000Z"],"items":["2.02,9.01"]}}}}}}"#
    )
}

fn announced(edgar: &Edgar) -> (String, TimeSource) {
    let [report] = &edgar.reports[..] else { panic!("{:?}", edgar.reports) };
    let time = report.time.map_or("-".into(), |time| time.to_string());
    (format!("{} {time} {}", report.date, report.kind()), report.source)
}

#[test]
fn acceptance_times_are_eastern() {
    let at = |accepted| json("2024-07-01", accepted, "2024-07-01");
    let header = "<SEC-HEADER>\n<ACCEPTANCE-DATETIME>20240701161000\nACCESSION NUMBER: 0000000002-24-000001\n\
        CONFORMED SUBMISSION TYPE: 8-K\nFILED AS OF DATE: 20240701\nCENTRAL INDEX KEY: 2\n";
    let expected = |source| ("2024-07-01 16:10:00 earnings".to_owned(), source);
    let open = read(&[("a.json", at("2024-07-01T16:10:00"))]);
    assert_eq!(announced(&open), expected(TimeSource::JsonAssumedEastern));
    assert!(open.notes[0].contains("taken as Eastern"));
    // At 20:10 Eastern it would have borne the next day's date.
    assert_eq!(
        announced(&read(&[("a.json", at("2024-07-01T20:10:00"))])),
        expected(TimeSource::JsonUtc)
    );
    let offset = at("2024-07-01T13:10:00").replace(".000Z", "-07:00");
    assert_eq!(announced(&read(&[("a.json", offset)])).0, "2024-07-01 16:10:00 earnings");
    let both = read(&[("a.json", &*at("2024-07-01T12:10:00")), ("b.txt", header)]);
    assert_eq!(announced(&both), expected(TimeSource::Header));
}

#[test]
fn a_late_filing_is_announced_on_its_report_date() {
    let edgar = read(&[("a.json", json("2024-06-26", "2024-07-01T08:00:00", "2024-07-01"))]);
    assert_eq!(announced(&edgar).0, "2024-06-26 - earnings");
}

#[test]
fn an_index_announces_only_on_request() {
    let index = "Description: Daily\n\nForm Type   Company Name   CIK   Date Filed  File Name\n------\n\
        1-A POS     Zed  Co   3   20240701  edgar/data/3/0000000003-24-000001.txt\n\
        8-K         Zed B Inc   2   20240701  edgar/data/2/0000000002-24-000001.txt\n";
    assert!(read(&[("form.idx", index)]).reports.is_empty());
    let edgar =
        read_with(&[("form.idx", index)], &EdgarParams::default().index_announcements(true));
    assert_eq!(announced(&edgar.unwrap()), ("2024-07-01 - 8-k".into(), TimeSource::Index));
}

#[test]
fn a_stated_offset_is_believed() {
    // As UTC, 20:55 would fit the filing date better.
    let list = r#"{"accessionNumber":["A"],"form":["8-K"],"filingDate":["2024-07-01"],
        "acceptanceDateTime":["2024-07-01T20:55:00-04:00"]}"#;
    let edgar = read(&[("CIK0000000002.json", list)]);
    assert_eq!(edgar.reports[0].accepted.unwrap().to_string(), "2024-07-01T20:55:00");
}

#[test]
fn an_index_may_end_its_lines_in_any_way() {
    let row = "2|ZZB CORP|8-K|2024-07-01|edgar/data/2/0000000002-24-000001.txt";
    for end in ["\n", "\r\n", "\r"] {
        let index = ["CIK|Company Name|Form Type|Date Filed|Filename", "-----", row, "?"].join(end);
        let params = EdgarParams::default().index_announcements(true);
        let edgar = read_with(&[("master.idx", index)], &params).unwrap();
        assert_eq!((edgar.reports.len(), edgar.problems[0].line), (1, Some(4)));
    }
}
