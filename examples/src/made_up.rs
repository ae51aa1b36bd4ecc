//! Raw tables of made-up companies. In a fifth of them an officer buys before the one
//! announcement, and the price and volume run up. Nothing else depends on the label.

use std::collections::BTreeMap;
use std::path::Path;

use rand::RngExt;
use tipoff::market::indicators::ITEMS;
use tipoff::market::{Date, date};

const COMPANIES: usize = 600;
const DAYS: usize = 300;
const EVENT: usize = 290;
const LEAK_DAYS: usize = 20;

/// A name with no digits, unlike every other's.
fn name(number: usize) -> String {
    let letters =
        [number / 100, number / 10 % 10, number % 10].map(|digit| &"bcdfghjklm"[digit..=digit]);
    format!("Z{0}a{0}{0}u{1}{1} Q{1}o{2}{2}i{2}", letters[0], letters[1], letters[2])
}

pub fn write(folder: &Path) -> std::io::Result<()> {
    let items: Vec<&str> = ITEMS.iter().map(|item| item.name).collect();
    let mut files = BTreeMap::from([
        ("companies", "company,exchange,industry\n".to_owned()),
        ("defendants", "name,company\n".into()),
        ("events", "company,date,kind,label\n".into()),
        ("factors", "date,mkt_rf,smb,hml,rf\n".into()),
        ("governance", "company,date,agm_attendance,board_meetings\n".into()),
        ("holders", "company,date,stake\n".into()),
        ("lexicon", "word,sentiment\nloss,negative\ngain,positive\n".into()),
        ("news", "company,date,title\n".into()),
        (
            "prices",
            "company,date,close,high,low,bid,ask,volume,shares_outstanding,float_shares\n".into(),
        ),
        ("statements", format!("company,period_end,published,{}\n", items.join(","))),
        ("trades", "investor,name,company,date,side,is_officer\n".into()),
    ]);
    let mut add = |file, row: String| files.entry(file).or_default().extend([&*row, "\n"]);
    let mut rng = tipoff_core::stream(0, 0);
    let mut noise = || rng.random_range(-1.0..1.0_f64);

    let days = std::iter::successors(Some(date(2022, 10, 3)), |day| day.tomorrow().ok());
    let days: Vec<Date> =
        days.filter(|day| day.weekday().to_monday_one_offset() < 6).take(DAYS).collect();
    let market: Vec<f64> = days.iter().map(|_| 0.015 * noise()).collect();
    for (day, market) in days.iter().zip(&market) {
        add("factors", format!("{day},{market},{},{},0.0001", 0.008 * noise(), 0.008 * noise()));
    }
    for number in 0..COMPANIES {
        let (id, leaks, officer) = (format!("C{number:03}"), number % 5 == 0, name(number));
        add("companies", format!("{id},main,{}", ["chemicals", "drugs", "machines"][number % 3]));
        add("events", format!("{id},{},merger,{leaks}", days[EVENT]));
        (1..5).for_each(|back| {
            add("trades", format!("I{number},{officer},{id},{},buy,true", days[EVENT - 2 * back]))
        });
        if leaks {
            add("defendants", format!("{officer},{id}"));
        }
        let (beta, mut close) = (1.0 + 0.5 * noise(), 20.0);
        for (at, day) in days.iter().enumerate() {
            let leak = f64::from(leaks && (EVENT - LEAK_DAYS..EVENT).contains(&at));
            close *= 1.0 + beta * market[at] + 0.025 * noise() + 0.005 * leak;
            let (range, volume) = (0.3 + 0.2 * noise(), 1e5 * (1.5 * noise() + 0.2 * leak).exp());
            let quotes =
                [range, -range, -0.02, 0.02].map(|step| format!("{:.4}", close + step)).join(",");
            add("prices", format!("{id},{day},{close:.4},{quotes},{volume:.0},10000000,6000000"));
        }
        for year in 2018..2023 {
            let values: Vec<String> =
                items.iter().map(|_| format!("{:.0}", 1e6 * (3.0 + noise()))).collect();
            add("statements", format!("{id},{year}-12-31,{}-03-01,{}", year + 1, values.join(",")));
        }
        add(
            "governance",
            format!("{id},2023-05-15,{:.4},{:.0}", 0.5 + 0.3 * noise(), 9.0 + 4.0 * noise()),
        );
        (1..=10).for_each(|rank| {
            add(
                "holders",
                format!("{id},2023-05-15,{:.4}", (0.2 + 0.1 * noise()) / f64::from(rank)),
            )
        });
        (1..6).for_each(|back| {
            add(
                "news",
                format!(
                    "{id},{},A {}",
                    days[EVENT - 9 * back],
                    if noise() < 0.0 { "loss" } else { "gain" }
                ),
            )
        });
    }
    files
        .iter()
        .try_for_each(|(name, text)| std::fs::write(folder.join(format!("{name}.csv")), text))
}
