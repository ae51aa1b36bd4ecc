//! Worked examples.

use insider_features::indicators::{
    IndicatorParams, Indicators, Missing, Source, Sources, SourcesBuilder,
};
use insider_features::{Date, date};

fn pairs(text: &str) -> Vec<(&str, f64)> {
    text.split_whitespace()
        .map(|pair| pair.split_once('=').map(|(name, n)| (name, n.parse().unwrap())).unwrap())
        .collect()
}

fn add(
    sources: &mut SourcesBuilder,
    source: Source,
    day: Date,
    published: Option<Date>,
    values: &str,
) {
    sources.add(source, "X", day, published, &pairs(values)).unwrap();
}

fn on(sources: &SourcesBuilder, day: Date) -> Indicators {
    IndicatorParams::default()
        .windows(vec![2])
        .compute(&sources.clone().finish().unwrap(), &[("X", day)])
        .unwrap()
}

#[track_caller]
fn assert_values(table: &Indicators, expected: &str) {
    for (name, value) in pairs(expected) {
        let got = table.get(0, name).unwrap();
        assert!(got.is_ok_and(|got| (got - value).abs() < 1e-9), "{name}: {got:?}, not {value}");
    }
}

fn two_years() -> SourcesBuilder {
    let mut sources = Sources::builder();
    let earlier = "at=800 act=300 invt=60 rect=80 ap=40 lct=150 lt=500 dltt=150 dlc=50 seq=300 ppent=400 sale=1000 oiadp=100";
    let later = "at=1200 act=500 invt=140 rect=170 ap=120 lct=200 lt=700 dltt=250 dlc=50 seq=500 ppent=600 sale=1250 \
        cogs=800 oiadp=150 dp=50 xint=25 pi=125 txt=25 ib=100 oancf=140 capx=35 che=70 csho=50 epsfx=2 dvc=30";
    add(&mut sources, Source::Statements, date(2022, 12, 31), Some(date(2023, 2, 20)), earlier);
    add(&mut sources, Source::Statements, date(2023, 12, 31), Some(date(2024, 2, 20)), later);
    add(&mut sources, Source::Prices, date(2024, 3, 1), None, "close=40");
    sources
}

#[test]
fn ratios_match_a_worked_example() {
    let table = on(&two_years(), date(2024, 3, 4));
    assert_values(
        &table,
        "curr_ratio=2.5 quick_ratio=1.8 cash_ratio=0.35 de_ratio=1.4 debt_at=0.25 intcov=5 intcov_ratio=6 \
         net_roa=0.1 roa=0.2 roe=0.25 roce=0.230769230769 npm=0.08 gpm=0.36 opmbd=0.16 efftax=0.2 at_turn=1.25 \
         inv_turn=8 rect_turn=10 pay_turn=11 cash_conversion=45.625 accrual=0.04 fcf_ocf=0.75 int_debt=0.125 \
         asset_growth=0.5 revenue_growth=0.25 profit_growth=0.5 market_value=2000 pe_exi=20 pe_ratio=20 ptb=4 \
         ps=1.6 evm=11.5 divyield=0.015 dpr=0.3 book_per_share=10 eps=2 debt_ebitda=1.5 cash_debt=0.2",
    );
    assert_eq!(table.get(0, "rd_sale"), Some(Err(Missing::Input("xrd"))));
    assert_eq!(table.get(0, "capei"), Some(Err(Missing::Input("ib"))));
}

#[test]
fn statements_restatements_and_vendor_columns_count_from_publication() {
    let mut sources = two_years();
    add(&mut sources, Source::Statements, date(2023, 12, 31), Some(date(2024, 6, 3)), "act=400");
    add(&mut sources, Source::Ratios, date(2024, 7, 1), None, "curr_ratio=9");
    for (month, day, ratio) in [(2, 20, 2.0), (2, 21, 2.5), (6, 3, 2.5), (6, 4, 2.0), (7, 2, 9.0)] {
        assert_eq!(on(&sources, date(2024, month, day)).get(0, "curr_ratio"), Some(Ok(ratio)));
    }
}

#[test]
fn a_split_changes_no_ratio_return_or_volume() {
    let mut sources = two_years();
    add(
        &mut sources,
        Source::Prices,
        date(2024, 3, 4),
        None,
        "close=44 volume=100 float_shares=1000",
    );
    add(
        &mut sources,
        Source::Prices,
        date(2024, 3, 5),
        None,
        "close=20 volume=200 float_shares=2000",
    );
    add(&mut sources, Source::Splits, date(2024, 3, 5), None, "ratio=2");
    assert_values(
        &on(&sources, date(2024, 3, 6)),
        "pe_exi=20 market_value=2000 mean_return_2=0 float_turnover_2=0.1",
    );
}

#[test]
fn concentration_matches_a_worked_example() {
    let mut sources = Sources::builder();
    for stake in [0.05, 0.4, 0.1, 0.01, 0.2, 0.05] {
        add(&mut sources, Source::Holders, date(2024, 1, 10), None, &format!("stake={stake}"));
    }
    let table = on(&sources, date(2024, 3, 4));
    assert_values(&table, "cr1=0.4 cr5=0.8 h5=0.215 z_index=2");
    assert!(table.get(0, "cr10").unwrap().is_err());
}

#[test]
fn the_three_factor_model_recovers_planted_loadings() {
    let (mut sources, mut day) = (Sources::builder(), date(2023, 1, 1));
    for n in 0..200 {
        let [market, smb, hml] = [0.9, 1.7, 2.3].map(|speed| 0.01 * (speed * f64::from(n)).sin());
        let change = 0.0001 + 0.002 + 1.2 * market - 0.4 * smb + 0.7 * hml;
        add(
            &mut sources,
            Source::Factors,
            day,
            None,
            &format!("mkt_rf={market} smb={smb} hml={hml} rf=0.0001"),
        );
        add(&mut sources, Source::Prices, day, None, &format!("return={change}"));
        day = day.tomorrow().unwrap();
    }
    let expected = "ff_alpha=0.002 ff_beta_market=1.2 ff_beta_smb=-0.4 ff_beta_hml=0.7 ff_sigma=0 ff_excess_return=0";
    assert_values(&on(&sources, day), expected);
}
