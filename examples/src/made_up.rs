//! Raw tables of made-up companies, each with one insider and one announcement.
//!
//! The insider is likelier to trade on a leak if a director, and the higher the share's beta.
//! A leak then makes price and volume run up. Both halves are needed: the SHAP paper's
//! indicators describe people and firms, and only the other papers' look at the run-up.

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

/// What a model has to find out about one company.
pub struct Truth {
    pub beta: f64,
    pub is_director: bool,
    pub leaks: bool,
}

impl Truth {
    pub fn chance_of_leak(&self) -> f64 {
        let log_odds = -2.5 + 1.5 * f64::from(self.is_director) + 3.0 * (self.beta - 1.0);
        1.0 / (1.0 + (-log_odds).exp())
    }
}

pub fn write(folder: &Path) -> std::io::Result<Vec<Truth>> {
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
        ("trades", "investor,name,company,date,side,is_director\n".into()),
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
    let mut truths = Vec::new();
    for number in 0..COMPANIES {
        let mut truth =
            Truth { beta: 1.0 + 0.5 * noise(), is_director: noise() > 0.0, leaks: false };
        truth.leaks = noise().abs() < truth.chance_of_leak();
        let Truth { beta, is_director, leaks } = truth;
        truths.push(truth);
        let (id, insider) = (format!("C{number:03}"), name(number));
        add("companies", format!("{id},main,{}", ["chemicals", "drugs", "machines"][number % 3]));
        add("events", format!("{id},{},merger,{leaks}", days[EVENT]));
        (1..5).for_each(|back| {
            add(
                "trades",
                format!("I{number},{insider},{id},{},buy,{is_director}", days[EVENT - 2 * back]),
            )
        });
        if leaks {
            add("defendants", format!("{insider},{id}"));
        }
        let mut close = 20.0;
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
    for (name, text) in files {
        std::fs::write(folder.join(format!("{name}.csv")), text)?;
    }
    Ok(truths)
}

#[cfg(test)]
mod tests {
    use tipoff::features::FeatureParams;
    use tipoff::io::{ReadParams, TableKind, read_raw_tables};
    use tipoff::market::indicators::IndicatorParams;

    #[test]
    fn the_planted_labels_and_betas_come_back() {
        let folder = tempfile::tempdir().unwrap();
        let truths = super::write(folder.path()).unwrap();
        let mut read = ReadParams::default();
        read.files.insert(TableKind::Defendants, folder.path().join("defendants.csv"));
        let tables = read_raw_tables(&folder, &read).unwrap();
        let wanted = IndicatorParams::default().only(vec!["ff_beta_market".into()]);
        let features = FeatureParams::default().indicators(wanted).run(&tables).unwrap();

        let mut squares = 0.0;
        for (row, (company, _)) in tables.rows.events().enumerate() {
            let truth = &truths[company[1..].parse::<usize>().unwrap()];
            assert_eq!(features.labels.as_ref().unwrap()[row], Some(truth.leaks));
            let beta = features.indicators.get(row, "ff_beta_market").unwrap().unwrap();
            squares += (beta - truth.beta).powi(2);
        }
        // A slope's standard error is the noise over the market's spread and the root of the days.
        let expected = 0.025 / 0.015 / 120_f64.sqrt();
        let error = (squares / tables.rows.len() as f64).sqrt();
        assert!((0.8..1.2).contains(&(error / expected)), "{error} against {expected}");
    }
}
