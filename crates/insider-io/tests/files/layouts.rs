//! Separators, encodings, titles, damage and limits.

use insider_io::table::TableReader;

use crate::*;

const CLEAN: &str =
    "investor,company,date,side,price\nJörg Müller,X,2024-01-02,buy,1.5\n007,Y,2024-01-03,sell,2\n";

#[test]
fn a_file_saved_another_way_gives_the_same_market() {
    let semicolons = CLEAN.replace(',', ";").replace('.', ",");
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(unit).collect()
    };
    let saved: Vec<Vec<u8>> = vec![
        CLEAN.replace(',', "\t").into(),
        CLEAN.replace(',', " | ").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace('\n', "\r\n\r\n,,,,\r\n").into(),
        CLEAN.replace('\n', ",\n").into(),
        CLEAN.replace("1.5", "1.5,").replace(",2\n", ",2,\n").into(),
        CLEAN.replace("007", "=\"007\"").trim_end().into(),
        CLEAN.replace('ü', "u\u{308}").into(),
        CLEAN.replace("investor,company,date", "TRADER ID,Ticker,Trade-Date").into(),
        format!("\u{feff}{CLEAN}").into(),
        format!("sep=;\n{semicolons}").into(),
        format!("Dealings, by date, all desks\nCompany;ours\n\n{semicolons}").into(),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [gzip(&CLEAN[..20]), gzip(&CLEAN[20..])].concat(),
    ];
    let clean = read(CLEAN).market;
    assert_eq!(clean.trades().map(|t| t.investor).collect::<Vec<_>>(), ["Jörg Müller", "007"]);
    for (at, bytes) in saved.iter().enumerate() {
        let loaded = read(bytes);
        assert_eq!((&loaded.market, skips(&loaded)), (&clean, vec![]), "variant {at}");
    }
}

#[test]
fn a_code_page_is_noticed_far_down_a_file() {
    let text = format!(
        "{HEADER}\n{}Jörg Müller,X,2024-01-02,buy\n",
        "a,X,2024-01-02,buy\n".repeat(20_000)
    );
    assert!(
        read(encoding_rs::WINDOWS_1252.encode(&text).0).market.investor("Jörg Müller").is_some()
    );
}

#[test]
fn rows_that_are_not_data_are_listed_on_their_true_lines() {
    let text = "Title\n\ninvestor,company,date,side,quantity,note\na,X,2024-01-02,buy,1,\"two\nlines\"\n\n\
                Investor,Company,Date,Side,Quantity,Note\nb,X,2024-01-02,buy,1,234,\nTotal,,,,235,\n\
                c,Total,2024-01-02,buy,5\nd,X,2024-01-02,buy,55";
    for line_end in ["\n", "\r\n", "\r"] {
        let loaded = read(text.replace('\n', line_end));
        let expected = [
            (7, "the row repeats the header"),
            (8, "the row has more cells than the header"),
            (9, "the row is a row of totals"),
            (11, "the row is cut short by the end of the file"),
        ];
        assert_eq!(skips(&loaded), expected);
        assert_eq!(each(&loaded, |t| t.quantity), [Some(5.0), Some(1.0)]);
        assert_noted(&loaded, "the header is on line 3");
        assert_noted(&loaded, "rows that end early");
    }
}

#[test]
fn an_unquoted_thousands_mark_does_not_shift_cells() {
    let mut rows = vec!["buy,1,500,12.5,"; 200];
    assert_noted(
        &read(dated("side,quantity,price,note", &rows)),
        "check that its cells have not shifted",
    );
    rows.push("buy,900,12.5,");
    assert_eq!(
        each(&read(dated("side,quantity,price,note", &rows)), |t| t.quantity),
        [Some(900.0)]
    );
}

#[test]
fn stray_quotes_never_swallow_rows() {
    let cases: [&[&str]; 4] = [
        &["buy,", "buy,\"open", "buy,"],
        &["buy,", "buy,\"open", "buy,\"again"],
        &["buy,", "buy,\"open", "buy,", "buy,12\"", "buy,"],
        &["buy,", "buy,\"open", "\"buy\",", "buy,"],
    ];
    for rows in cases {
        assert_trades_refused(dated("side,note", rows), "line 3: a quotation mark");
    }
    assert_trades_refused(
        dated("side,\"note", &["buy,", "buy,\"x\"", "buy,"]),
        "line 1: a quotation",
    );
    assert_eq!(
        read(dated("side,note", &["buy,\"so, it\ngoes, on\"", "buy,12\" nail"]))
            .market
            .trade_count(),
        2
    );
}

#[test]
fn a_gzip_file_cut_anywhere_is_refused() {
    let packed = gzip(CLEAN);
    (2..packed.len()).for_each(|end| assert_trades_refused(&packed[..end], "cut short or damaged"));
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_trades_refused("x".repeat(2 << 20), "1048576 bytes in one row");
    assert_trades_refused(format!("{HEADER}{}\n", ",x".repeat(20_000)), "16384 columns");
    let spaces = gzip(format!("{}\n", " ".repeat(1_000_000)));
    assert_trades_refused([gzip(ONE_TRADE), spaces.repeat(200)].concat(), "each byte of gzip");
    assert_trades_refused("", "the file is empty");
    assert_trades_refused([0; 64], "not text");
}

#[test]
fn any_table_gets_its_header_from_its_shape() {
    let cases = [
        ("Report\n\na;b;c\n1,5;2,5;3,5\n", &["a", "b", "c"][..]),
        (",a,b\n0,1,2\n1,3,4\n", &["", "a", "b"]),
        ("Report,,\na,b,c\n1,,\n", &["a", "b", "c"]),
        ("a\n1\n", &["a"]),
    ];
    for (text, header) in cases {
        let folder = folder(&[("t.csv", text)]);
        let table = TableReader::open(folder.path().join("t.csv")).unwrap();
        assert_eq!(table.header().texts().collect::<Vec<_>>(), header);
    }
}
