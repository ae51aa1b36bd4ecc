//! Vendors' layouts, with made-up values.

use insider_features::indicators::{IndicatorParams, Missing};
use insider_io::{RawTables, read_raw_tables};

use super::*;

fn raw(events: &str, files: &[(&str, &str)]) -> Result<RawTables, Error> {
    read_raw_tables(folder(&[&[("events.csv", events)], files].concat()), &ReadParams::default())
}

fn indicator(tables: &RawTables, name: &str) -> Result<f64, Missing> {
    let events: Vec<_> = tables.rows.events().collect();
    let table =
        IndicatorParams::default().windows(vec![1]).compute(&tables.sources, &events).unwrap();
    table.get(0, name).unwrap().map(|value| (value * 1e6).round() / 1e6)
}

const CRSP: &str = "PERMNO,date,TICKER,PRC,RET,VOL,SHROUT,CFACPR\n\
    10001,20240102,X,-40,C,-99,500,2\n10001,20240103,X,21,0.05,7,1000,1\n10001,20240104,X,0,-99,0,1000,1\n";
const CIZ: &str = "permno,ticker,dlycaldt,dlyprc,dlyret,shrout,dlydelflg\n\
    10001,X,2024-01-02,40,,500,N\n10001,X,2024-01-03,21,0.05,1000,N\n10001,X,2024-01-04,1,-0.9,1000,Y\n";
const RESSET: &str = "股票代码_Stkcd,日期_Date,收盘价(元)_Clpr,日收益率_Dret,总股数_Fullshr\n\
    X,2024-01-02,40,,500000\nX,2024-01-03,21,0.05,1000000\n";
const YFINANCE: &str = "Price,Close,Close,Volume,Volume\nTicker,W,X,W,X\nDate,,,,\n2024-01-02,,20,,5\n2024-01-03,3,21,5,5\n";

#[test]
fn vendors_prices_give_returns_free_of_splits() {
    for prices in [CRSP, CIZ, YFINANCE, RESSET] {
        let tables = raw("company,date\nX,2024-01-05\n", &[("prices.csv", prices)]).unwrap();
        assert_eq!(indicator(&tables, "last_return"), Ok(0.05), "{prices}");
        let value = if prices == YFINANCE { Err(Missing::AdjustedPrices) } else { Ok(21e6) };
        assert_eq!(indicator(&tables, "market_value"), value);

        let market = read_beside(&[("prices.csv", prices)]).unwrap().market;
        let closes = market.prices().filter(|price| price.company == "X");
        let closes: Vec<f64> = closes.map(|price| price.adj_close.unwrap_or(price.close)).collect();
        assert!(closes.len() == 2 && (closes[1] / closes[0] - 1.05).abs() < 1e-12);
    }
}

#[test]
fn french_factors_are_percentages_and_must_be_daily() {
    let with = |rows: &str| {
        let factors =
            format!("Made up, for a test.\n\n,Mkt-RF,SMB,HML,RF\n{rows}\nCopyright nobody\n");
        raw("company,date\nX,2024-01-04\n", &[("prices.csv", YFINANCE), ("factors.csv", &factors)])
    };
    let tables =
        with("20240102,   0.70, 0.1, 0.1, 0.01\n20240103,   4.90, 0.1, -99.99, 0.10\n").unwrap();
    assert_eq!(indicator(&tables, "excess_ret_1"), Ok(0.0));
    assert_refused(with("202401,   0.70, 0.1, 0.1, 0.01\n"), "monthly");
    let weeks = ["20240105", "20240112", "20240119", "20240126", "20240202"];
    let weekly = format!(",Mkt-RF\n{}", weeks.map(|day| format!("{day},0.7\n")).concat());
    assert_refused(read_beside(&[("factors.csv", &weekly)]), "weekly");
    let days = (1..=6)
        .flat_map(|month| (1..=20).map(move |day| format!("{day:02}/{month:02}/2024,0.7\n")));
    let day_first = format!("date,Mkt-RF\n{}", days.collect::<String>());
    assert_eq!(
        read_beside(&[("factors.csv", &day_first)]).unwrap().market.market_returns().len(),
        120
    );
    assert_refused(
        with(&weeks.map(|day| format!("{day}, 0.70, 0.1, 0.1, 0.01\n")).concat()),
        "weekly",
    );
}

#[test]
fn a_zip_of_one_table_is_read_as_it_comes() {
    let factors = b"Made up.\r\n\r\n,Mkt-RF,SMB,HML,RF\r\n20240103,   4.90, 0.1, 0.1, 0.10\r\n\r\nCopyright nobody";
    let read = |name, bytes: &[u8]| {
        let files = [("trades.csv", ONE_TRADE.as_bytes()), (name, bytes)];
        read_market(folder(&files), &ReadParams::default()).map(|loaded| loaded.market)
    };
    let plain = read("factors.csv", factors).unwrap();
    assert_eq!(plain.market_returns().len(), 1);
    let (table, notes) = (("daily.CSV", &factors[..]), ("daily[DES][csv].txt", &b"About"[..]));
    let packed = zip(&[table, notes, ("__MACOSX/._daily.CSV", b""), ("terms.pdf", b"")]);
    assert_eq!(read("factors.zip", &packed).unwrap(), plain);
    assert_eq!(read("factors/daily_CSV.zip", &packed).unwrap(), plain);

    assert_refused(read("factors.zip", &zip(&[table, ("b.csv", b"")])), "several tables");
    assert_refused(read("factors.zip", &packed[..packed.len() / 2]), "damaged");
    assert_refused(
        read("factors.zip", &zip(&[("a.csv", &vec![b'a'; 24 << 20])])),
        "over the limit",
    );
    let twice = [
        ("trades/a.csv", ONE_TRADE.into()),
        ("trades/b.zip", zip(&[("a.csv", ONE_TRADE.as_bytes())])),
    ];
    assert_refused(read_market(folder(&twice), &ReadParams::default()), "the same rows");
    let workbook = fixture("mac.xlsx");
    assert_eq!(super::read(zip(&[("a.xlsx", &workbook)])).market, super::read(workbook).market);
}

#[test]
fn compustat_joins_through_the_companies_and_adds_up_quarters() {
    let statements = "gvkey,datadate,indfmt,rdq,fqtr,atq,saleq,niq\n\
        000077,20230331,INDL,20230420,1,90,10,1\n000077,20230630,INDL,20230720,2,90,20,1\n\
        000077,20230930,INDL,20231020,3,90,30,1\n000077,20231231,INDL,20240103,4,95,40,2\n\
        000077,20231231,FS,20240103,4,1,1,1\n";
    let files = [
        ("statements.csv", statements),
        ("prices.csv", CRSP),
        ("companies.csv", "permno,gvkey\n10001,77\n"),
    ];
    let tables = raw("permno,date\n10001,2024-01-04\n", &files).unwrap();
    assert_eq!(
        ["npm", "ps", "total_assets"].map(|name| indicator(&tables, name)),
        [Ok(0.05), Ok(0.21), Ok(95e6)]
    );
    // The day without a price, and the financial-services copy of the last quarter.
    let skipped: Vec<_> = tables.skipped.iter().map(|row| (row.file, row.line)).collect();
    assert_eq!(skipped, [("prices.csv", 4), ("statements.csv", 6)]);
}

#[test]
fn csmar_has_label_rows_lost_zeros_and_years_to_date() {
    let statements = "Stkcd,Accper,Typrep,B001100000,B002000000\n证券代码,统计截止日期,报表类型,营业总收入,净利润\n\
        没有单位,没有单位,没有单位,元,元\n999,2022/6/30,A,40,4\n999,2022/12/31,A,100,10\n999,2023/1/1,A,1,1\n\
        999,2023/6/30,A,140,44\n999,2023/6/30,B,1,1\n";
    let at = |date| {
        indicator(
            &raw(&format!("company,date\n000999,{date}\n"), &[("statements.csv", statements)])
                .unwrap(),
            "npm",
        )
    };
    assert_eq!([at("2023-09-01"), at("2023-12-01")], [Ok(0.1), Ok(0.25)]);
}

#[test]
fn holders_ratios_and_news_reach_their_indicators() {
    let tables = raw(
        "company,date\nX,2024-01-05\n",
        &[
            (
                "holders.csv",
                "company,date,holder,stake\nx,2023-11-10,a,40\nX.,2023-11-10,b,10\nX,2023-12-31,a,90\n",
            ),
            ("ratios.csv", "ticker,public_date,divyield,own score\nX,2023-12-31,1.5%,-3\n"),
            (
                "news.csv",
                "company,date,title\nX,2024-01-02,Zorbad!\nX,2024-01-03,zorgone\nX,2024-01-05,zorbad\n",
            ),
            ("lexicon.csv", "Word,Negative,Positive\nZORBAD,2009,0\nZORGONE,-2020,0\n"),
        ],
    );
    let tables = tables.unwrap();
    let names = ["z_index", "divyield", "own score", "news_count", "news_negative_share"];
    assert_eq!(names.map(|name| indicator(&tables, name)), [4.0, 0.015, -3.0, 2.0, 0.5].map(Ok));
    assert!(indicator(&tables, "cr5").is_err());
}

#[test]
fn labels_are_spelled_as_train_reads_them() {
    let events = ["Y", "n", "TRUE", "0", "maybe"].map(|label| format!("X,2024-01-05,{label}\n"));
    let rows = raw(&format!("company,date,label\n{}", events.concat()), &[]).unwrap().rows;
    let labels = [0, 1, 2, 3, 4].map(|row| rows.truth(row, rows.column("label").unwrap()));
    assert_eq!(labels, [Some(true), Some(false), Some(true), Some(false), None]);
}

/// Sales and cash flow of years that end in September, to date: 100 in all, then 260, then 90.
fn september_years(header: &str, cell: impl Fn(usize) -> String) -> String {
    let ends = ["2021-12-31", "2022-03-31", "2022-06-30", "2022-10-01", "2022-12-31"];
    let ends = ends.into_iter().chain(["2023-03-31", "2023-06-30", "2023-09-30", "2023-12-30"]);
    let rows = ends.zip([10, 30, 60, 100, 50, 110, 180, 260, 90]).enumerate();
    let rows = rows.map(|(at, (end, sum))| format!("X,{end},100,{sum},{}\n", cell(at)));
    format!("tic,datadate,lctq,oancfy,{header}\n{}", rows.collect::<String>())
}

fn from_statements(statements: &str, name: &str) -> Result<f64, Missing> {
    let tables = raw("company,date\nX,2024-06-03\n", &[("statements.csv", statements)]).unwrap();
    indicator(&tables, name)
}

#[test]
fn a_year_to_date_is_placed_in_the_company_s_own_fiscal_year() {
    let ratio = |header, cell: fn(usize) -> String| {
        from_statements(&september_years(header, cell), "ocf_lct")
    };
    assert_eq!(ratio("fqtr", |at| (at % 4 + 1).to_string()), Ok(3.0));
    assert_eq!(ratio("datafqtr", |at| format!("{}Q{}", 2022 + at / 4, at % 4 + 1)), Ok(3.0));
    assert_eq!(ratio("fyr", |_| "9".into()), Ok(3.0));
    assert_eq!(ratio("fyearq", |at| (2022 + at / 4).to_string()), Ok(3.0));
    assert_eq!(ratio("saley", |at| (70 * (at % 4 + 1)).to_string()), Ok(3.0));
    assert_eq!(ratio("fyearq", |_| "FY".into()), Err(Missing::FiscalYear));
    // Cash flow may fall within a year, so it does not show where one begins.
    assert_eq!(ratio("conm", |_| "X Inc".into()), Err(Missing::FiscalYear));
}

#[test]
fn a_changed_fiscal_year_keeps_its_calendars_apart() {
    let statements = september_years("fqtr", |at| (at % 4 + 1).to_string());
    let (header, rows) = statements.split_once('\n').unwrap();
    let old = "X,2022-12-31,100,140,4\n";
    for both in [format!("{header}\n{old}{rows}"), format!("{statements}{old}")] {
        assert_eq!(from_statements(&both, "ocf_lct"), Ok(3.0));
    }
    let only_old = statements.replace("X,2022-12-31,100,50,1\n", old);
    assert_eq!(from_statements(&only_old, "ocf_lct"), Err(Missing::EarlierPeriod));
    let twice = format!("{statements}X,2022-12-31,100,140,1\n");
    assert!(raw("company,date\nX,2024-06-03\n", &[("statements.csv", &twice)]).is_err());
}

#[test]
fn the_day_of_csmar_s_correction_is_no_publication() {
    let statements = "Stkcd,Accper,Typrep,IfCorrect,DeclareDate,A001000000,A002000000\n\
        999,2022-12-31,A,0,,200,20\n999,2023-12-31,A,1,2025-03-03,200,150\n";
    let tables = raw("company,date\n000999,2024-06-03\n", &[("statements.csv", statements)]);
    assert_eq!(indicator(&tables.unwrap(), "debt_assets"), Ok(0.75));
}

#[test]
fn a_loss_over_a_deficit_is_no_return() {
    let statements = "company,period_end,oancf,capx,sale,ib,act,lct,lt,ceq,dltt,dlc,icapt\n\
        X,2022-12-31,-5,30,80,-9,10,25,60,-40,15,0,-25\nX,2023-12-31,-5,30,80,-9,10,25,60,-40,15,0,-25\n";
    let names = "fcf_ocf sale_equity sale_nwc sale_invcap equity_invcap debt_invcap aftret_eq aftret_equity";
    for name in names.split(' ') {
        assert_eq!(from_statements(statements, name), Err(Missing::Undefined), "{name}");
    }
    assert_eq!(from_statements(statements, "de_ratio"), Ok(-1.5));
}

#[test]
fn an_unknown_plan_stays_unknown() {
    let rows =
        ["true", "false", "", "unknown", "N/A"].map(|cell| format!("A,X,2024-01-05,buy,{cell}\n"));
    let trades = format!("investor,company,date,side,planned\n{}", rows.concat());
    let rows =
        read_raw_tables(folder(&[("trades.csv", &trades)]), &ReadParams::default()).unwrap().rows;
    let planned = [0, 1, 2, 3, 4].map(|row| rows.text(row, rows.column("planned")));
    assert_eq!(planned, ["true", "false", "", "", ""]);
}
