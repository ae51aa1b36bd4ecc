//! Spellings, constants and encodings, and the inspection that finds which are needed.

use insider_io::{Tables, unwatched};

use super::*;

fn teaching(spellings: &[&str], constants: &[&str]) -> ReadParams {
    ReadParams::default()
        .spellings(spellings.iter().map(|text| text.parse().unwrap()).collect())
        .constants(constants.iter().map(|text| text.parse().unwrap()).collect())
}

#[test]
fn a_file_is_taught_its_words_and_what_it_leaves_out() {
    let file = "date,Type,quantity\n2024-01-02,k,5\n2024-01-03,Prodej 6 ks,6\n";
    let params = teaching(&["Type:K=buy", "Type:prodej*=sell"], &["investor={file}", "company=X"]);
    let expected = ["trades X 2024-01-02 buy 5", "trades X 2024-01-03 sell 6"];
    assert_eq!(spelled(&read_with(file, &params).unwrap()), expected);
    let by_field =
        teaching(&["side:K=buy", "trades.side:P*=sell"], &["investor={file}", "company=X"]);
    assert_eq!(spelled(&read_with(file.replace("Type", "side"), &by_field).unwrap()), expected);
    assert_refused(read_with(ONE_TRADE, &teaching(&["Typo:K=buy"], &[])), "some file has");
}

#[test]
fn where_k_is_taught_to_be_a_purchase_p_must_be_taught_too() {
    let file = "investor,company,date,side\na,X,2024-01-02,K\na,X,2024-01-03,P\n";
    assert_refused(read_with(file, &teaching(&["side:K=buy"], &[])), "a purchase or a sale");
    let both = read_with(file, &teaching(&["side:K=buy", "side:p=sell"], &[])).unwrap();
    assert_eq!(spelled(&both), ["a X 2024-01-02 buy", "a X 2024-01-03 sell"]);
    let swap = read_with(file, &teaching(&["side:K=other"], &[])).unwrap();
    assert_eq!(spelled(&swap), ["a X 2024-01-03 buy"]);
}

#[test]
fn a_constant_overrides_no_cell() {
    let file = format!("{ONE_TRADE},X,2024-01-02,buy\n");
    let loaded = read_with(file, &teaching(&[], &["investor=b"])).unwrap();
    assert_eq!(each(&loaded, |trade| trade.investor.to_owned()), ["a", "b"]);
}

#[test]
fn an_encoding_leaves_the_folders_other_files_alone() {
    let trades = "investor,company,date,side\nŁoś,Ü,2024-01-02,buy\n";
    let wide: Vec<_> = trades.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let narrow = encoding_rs::ISO_8859_2.encode(trades).0.into_owned();
    for (label, bytes) in [("utf-16be", wide), ("latin2", narrow)] {
        let files = folder(&[
            ("trades.csv", bytes),
            ("announcements.csv", "company,date\nÜ,2024-01-05\n".into()),
        ]);
        let params = ReadParams::default().encoding(Some(label.parse().unwrap()));
        let loaded = read_market(files, &params).unwrap();
        assert_eq!(spelled(&loaded), ["Łoś Ü 2024-01-02 buy"]);
        assert_eq!(loaded.market.announcements().next().unwrap().company, "Ü");
    }
}

#[test]
fn one_inspection_meets_every_problem() {
    let files = folder(&[
        (
            "trades.csv",
            "ticker;isin;date;side;qty\nX;X1;01/02/2024;buy;1,500\nY;Y1;03/02/2024;buy;2\n",
        ),
        ("announcements.csv", "company,date\nX,\"2024-02-05\n"),
        ("prices.csv", "company,date,close\nX,2024-02-01,5\nZ,2024-02-01,5\n"),
    ]);
    let found = Tables::in_folder(files.path()).inspect(&ReadParams::default(), unwatched).unwrap();
    let guesses: Vec<_> = found.problems.iter().map(|problem| problem.guess.as_deref()).collect();
    let expected = [
        "constants trades.investor={file}",
        "columns trades.company=ticker",
        "decimal point",
        "date_order dmy",
    ];
    let expected = expected.map(|setting| format!("ReadParams::{setting}"));
    assert_eq!(
        guesses,
        expected.iter().map(|text| Some(&**text)).chain([None]).collect::<Vec<_>>()
    );
    assert!(found.problems[4].message.contains("quotation mark"));
    let join = &found.joins[0];
    assert_eq!(
        (join.joined, &join.lacking[..], &join.untraded[..]),
        (1, &["Y".into()][..], &["Z".into()][..])
    );
}
