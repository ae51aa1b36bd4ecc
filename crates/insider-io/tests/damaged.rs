//! Valid files, damaged at random, are read or refused, and never cause a panic or a hang.
//!
//! `PROPTEST_CASES=20000` makes a longer search.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use insider_features::indicators::IndicatorParams;
use insider_features::labels::LabelParams;
use insider_io::cases::CaseParams;
use insider_io::edgar::EdgarParams;
use insider_io::{OutputFolder, ReadParams, TableKind, read_market, read_raw_tables};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

type Files = Vec<(String, Vec<u8>)>;

/// What parsers trip over.
const TOKENS: &[&str] = &[
    "",
    "\"",
    ",",
    "\t",
    "\n",
    "\r",
    "\0",
    "<",
    ">",
    "&",
    "é",
    "损",
    "\u{feff}",
    "-",
    "0",
    "-1",
    "1e308",
    "1e-320",
    "NaN",
    "4294967295",
    "18446744073709551616",
    "9999-12-31",
    "0000-01-01",
    "99991231",
    "31-DEC-9999",
    "9999-12-31T23:59:59-12:00",
    "null",
    "[",
    "</XML>",
    "&#0;",
];

#[derive(Clone, Debug)]
enum Edit {
    Byte(u8),
    Insert(&'static str),
    /// Replaces a whole number, date or word, which keeps the syntax valid.
    Word(&'static str),
    Delete(usize),
    Repeat(usize),
    Cut,
}

fn edits() -> impl Strategy<Value = Vec<(Index, Edit)>> {
    let edit = prop_oneof![
        4 => prop_oneof![any::<u8>(), select(&[0, 1, 0x7f, 0x80, 0xff][..])].prop_map(Edit::Byte),
        2 => select(TOKENS).prop_map(Edit::Insert),
        8 => select(TOKENS).prop_map(Edit::Word),
        1 => (1..60_usize).prop_map(Edit::Delete),
        1 => (1..400_usize).prop_map(Edit::Repeat),
        1 => Just(Edit::Cut),
    ];
    vec((any::<Index>(), edit), 1..4)
}

fn damage(bytes: &mut Vec<u8>, edits: &[(Index, Edit)]) {
    for (place, edit) in edits {
        let at = place.index(bytes.len() + 1);
        let span = |length: usize| at..(at + length).min(bytes.len());
        let (range, new) = match *edit {
            Edit::Byte(byte) => (span(1), vec![byte]),
            Edit::Insert(token) => (span(0), token.into()),
            Edit::Delete(length) => (span(length), Vec::new()),
            Edit::Repeat(length) => (span(0), bytes[span(length)].into()),
            Edit::Cut => (at..bytes.len(), Vec::new()),
            Edit::Word(token) => {
                // Most of a filing is names of elements, so a digit is sought first.
                let at = at + bytes[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
                let inside = |byte: &&u8| byte.is_ascii_alphanumeric() || b".-:".contains(byte);
                let before = bytes[..at].iter().rev().take_while(inside).count();
                (at - before..at + bytes[at..].iter().take_while(inside).count(), token.into())
            }
        };
        bytes.splice(range, new);
    }
}

fn files(texts: &[(&str, &str)]) -> Files {
    texts.iter().map(|(name, text)| ((*name).into(), (*text).into())).collect()
}

fn damaged(mut files: Files, which: Index, edits: &[(Index, Edit)]) -> Files {
    damage(&mut which.get_mut(&mut files).1, edits);
    files
}

fn saved(files: &Files) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

fn zip(files: &Files) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
}

/// The parts of a workbook, to be damaged behind its checksums.
fn workbook() -> Files {
    let mut zip = zip::ZipArchive::new(Cursor::new(fixture("titled.xlsx"))).unwrap();
    let parts = 0..zip.len();
    let part = |at| {
        let (mut member, mut bytes) = (zip.by_index(at).unwrap(), Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        (String::from_utf8_lossy(member.name_raw()).into_owned(), bytes)
    };
    let is_read = |part: &(String, _)| !part.0.contains("theme") && !part.0.contains("docProps");
    parts.map(part).filter(is_read).collect()
}

const STUDY: &[(&str, &str)] = &[
    (
        "trades.csv",
        "investor,name,company,date,side,quantity,age\n7,Xeno Zorba,X,2024-01-05,buy,10,41\n",
    ),
    ("defendants.csv", "name,company,start,end\nZorba Xeno,X,2024-01-01,2024-01-31\n"),
    ("companies.csv", "ticker,permno,gvkey,industry,size\nX,10001,77,oil,5.5\n"),
    (
        "prices.csv",
        "PERMNO,date,PRC,RET,VOL,SHROUT,CFACPR\n10001,20240102,-40,C,-99,500,2\n\
         10001,20240103,21,0.05,7,1000,1\n10001,20240104,22,0.04,9,1000,1\n",
    ),
    ("splits.csv", "company,date,ratio\nX,2024-01-03,2:1\n"),
    (
        "factors.csv",
        "A title\n\n,Mkt-RF,SMB,HML,RF\n20240103, 0.70,0.1,0.1,0.01\n20240104, 4.90,0.1,-99.99,0.10\n",
    ),
    (
        "statements.csv",
        "gvkey,datadate,rdq,fqtr,atq,saleq,niy\n77,20230630,20230720,2,90,20,1\n77,20230930,,3,90,30,2\n",
    ),
    ("ratios.csv", "ticker,public_date,divyield\nX,2023-12-31,1.5%\n"),
    ("governance.csv", "company,year,board_meetings\nX,2022,9\n"),
    ("holders.csv", "company,date,holder,stake\nX,2023-11-10,a,40\nX,2023-11-10,b,10\n"),
    ("news.csv", "company,date,title\nX,2024-01-02T10:00:00-05:00,\"No gain, 1 loss\"\n"),
    ("lexicon.csv", "Word,Negative,Positive\nLOSS,2009,0\nGAIN,0,2009\n"),
];

const DATA_SET: &[(&str, &str)] = &[
    (
        "SUBMISSION.tsv",
        "ACCESSION_NUMBER\tFILING_DATE\tPERIOD_OF_REPORT\tDATE_OF_ORIG_SUB\tDOCUMENT_TYPE\tISSUERCIK\n\
         A\t05-MAR-2024\t04-MAR-2024\t\t4\t2\nB\t08-MAR-2024\t04-MAR-2024\t05-MAR-2024\t4/A\t2\n",
    ),
    ("REPORTINGOWNER.tsv", "ACCESSION_NUMBER\tRPTOWNERCIK\tRPTOWNERNAME\nA\t7\tZ\nB\t7\tZ\n"),
    (
        "NONDERIV_TRANS.tsv",
        "ACCESSION_NUMBER\tTRANS_DATE\tTRANS_CODE\tTRANS_SHARES\tTRANS_PRICEPERSHARE\tTRANS_SHARES_FN\n\
         A\t04-MAR-2024\tS\t100.0\t7.5\tF1\nB\t04-MAR-2024\tS\t90.0\t7.5\t\n",
    ),
    ("FOOTNOTES.tsv", "ACCESSION_NUMBER\tFOOTNOTE_ID\tFOOTNOTE_TXT\nA\tF1\tUnder a 10b5-1 plan.\n"),
];

fn documents() -> Files {
    let xml = "<ownershipDocument><documentType>4</documentType><periodOfReport>2024-03-04</periodOfReport>\
        <issuer><issuerCik>2</issuerCik><issuerTradingSymbol>NYSE: Z2</issuerTradingSymbol></issuer>\
        <reportingOwner><rptOwnerCik>7</rptOwnerCik><isDirector>1</isDirector></reportingOwner>\
        <nonDerivativeTable><nonDerivativeTransaction><transactionDate><value>2024-03-04-05:00</value>\
        </transactionDate><transactionCode>S</transactionCode><transactionShares><value>100</value>\
        <footnoteId id=\"F1\"/></transactionShares><transactionPricePerShare><value>7.5</value>\
        </transactionPricePerShare></nonDerivativeTransaction></nonDerivativeTable><footnotes>\
        <footnote id=\"F1\">Not under a Rule 10b5-1 plan.</footnote></footnotes><ownerSignature>\
        <signatureDate>2024-03-05</signatureDate></ownerSignature></ownershipDocument>";
    let amended =
        "4/A</documentType><dateOfOriginalSubmission>2024-03-05</dateOfOriginalSubmission>";
    let submission = format!(
        "<SEC-DOCUMENT>\n<ACCEPTANCE-DATETIME>20240308161000\nACCESSION NUMBER:\t0000000001-24-000002\n\
         FILED AS OF DATE:\t20240308\n<DOCUMENT>\n<XML>\n{}\n</XML>\n</DOCUMENT>",
        xml.replace("4</documentType>", amended)
    );
    let json = r#"{"cik":"2","tickers":["Z2"],"filings":{"recent":{"accessionNumber":["0000000001-24-000003"],
        "form":["8-K"],"filingDate":["2024-03-15"],"reportDate":["2024-03-12"],
        "acceptanceDateTime":["2024-03-15T08:00:00.000Z"],"items":["1.01,9.01"]}}}"#;
    let index = "Description: Index\n\nForm Type   Company Name   CIK   Date Filed  File Name\n-----\n\
        8-K    Z 2 Corp    2    20240318    edgar/data/2/0000000001-24-000004.txt\n";
    files(&[("a.xml", xml), ("b.txt", &submission), ("c.json", json), ("d.idx", index)])
}

/// Whether the table was read. A refusal must name the file.
fn read_table(bytes: Vec<u8>) -> bool {
    let folder = saved(&vec![("trades.csv".into(), bytes)]);
    let market = read_market(&folder, &ReadParams::default().time_zone(Some("UTC".into())));
    let cases = CaseParams::default().read(folder.path().join("trades.csv"));
    for error in [market.as_ref().err(), cases.as_ref().err()].into_iter().flatten() {
        assert!(error.to_string().contains("trades.csv"), "{error}");
    }
    market.is_ok()
}

/// The number of rows labelled true, if the tables were read.
fn read_study(files: &Files) -> Option<usize> {
    let (folder, mut params) = (saved(files), ReadParams::default());
    params.files.insert(TableKind::Defendants, folder.path().join("defendants.csv"));
    let tables = read_raw_tables(&folder, &params.time_zone(Some("UTC".into()))).ok()?;
    let events: Vec<_> = tables.rows.events().collect();
    let computed =
        IndicatorParams::default().windows(vec![2]).compute(&tables.sources, &events).unwrap();
    let cells = (0..computed.names().len()).filter_map(|column| computed.cell(0, column)?.ok());
    assert!({ cells }.all(f64::is_finite));
    let labels =
        LabelParams::default().label(&tables.rows.subjects(), &tables.defendants?).unwrap();
    Some(labels.labels.iter().filter(|&&label| label == Some(true)).count())
}

/// The numbers of trades and of problems, if anything was read. The screen must take the trades.
fn read_filings(files: &Files) -> Option<(usize, usize)> {
    let edgar = EdgarParams::default().index_announcements(true).read(&[saved(files)]).ok()?;
    let market = tempfile::tempdir().unwrap();
    let mut out = OutputFolder::create(&market).unwrap();
    edgar.write(&mut out).unwrap();
    out.publish().unwrap();
    if edgar.trades().count() > 0 {
        read_market(&market, &ReadParams::default()).unwrap();
    }
    Some((edgar.trades().count(), edgar.problems.len()))
}

#[test]
fn the_originals_are_valid() {
    assert!(read_table(zip(&workbook())) && read_table(zip(&files(&STUDY[..1]))));
    assert_eq!(read_study(&files(STUDY)), Some(1));
    assert_eq!([documents(), files(DATA_SET)].map(|files| read_filings(&files)), [Some((1, 0)); 2]);
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(10), failure_persistence: None, ..Config::default() })]

    #[test]
    fn workbooks(which: Index, edits in edits()) {
        read_table(zip(&damaged(workbook(), which, &edits)));
    }

    #[cfg(feature = "parquet")]
    #[test]
    fn parquet(
        name in select(&["typed", "snappy", "zstd", "gzip", "lz4", "brotli", "int96"][..]),
        changes in vec((any::<Index>(), any::<u8>()), 1..4),
    ) {
        // Any other edit moves the offsets, and the file is refused at once.
        let mut bytes = fixture(&format!("{name}.parquet"));
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        read_table(bytes);
    }

    #[test]
    fn reports_and_statements(
        name in select(&["report.xml", "executions.log", "flex.xml", "statement.csv"][..]),
        edits in edits(),
    ) {
        let mut bytes = fixture(name);
        damage(&mut bytes, &edits);
        read_table(bytes);
    }

    #[test]
    fn zips(edits in edits()) {
        let [mut table, mut data_set] = [&STUDY[..1], DATA_SET].map(|texts| zip(&files(texts)));
        [&mut table, &mut data_set].into_iter().for_each(|bytes| damage(bytes, &edits));
        read_table(table);
        read_filings(&vec![("2024q1.zip".into(), data_set)]);
    }

    #[test]
    fn the_tables_of_a_study(which: Index, edits in edits()) {
        read_study(&damaged(files(STUDY), which, &edits));
    }

    #[test]
    fn filings_and_their_lists(which: Index, edits in edits()) {
        prop_assert!(read_filings(&damaged(documents(), which, &edits)).is_some(), "the batch must go on");
    }

    #[test]
    fn data_sets(which: Index, edits in edits()) {
        read_filings(&damaged(files(DATA_SET), which, &edits));
    }
}
