//! `tipoff explain`, as a user runs it.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use rand::RngExt;

#[track_caller]
fn tipoff(folder: &Path, status: i32, arguments: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tipoff"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{said}");
    said.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn records(folder: &Path, name: &str) -> Vec<BTreeMap<String, String>> {
    let mut reader = csv::Reader::from_path(folder.join("out").join(name)).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

/// The chance of a charge is `stake`.
fn trained(options: &str) -> tempfile::TempDir {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), tipoff_core::stream(0, 0));
    let mut table = String::from("firm,stake,<i>,sector,charged\n");
    for row in 0..600 {
        let ([stake, other], sector) = (rng.random::<[f64; 2]>(), ["oil", "gas", "ore"][row % 3]);
        table +=
            &format!("F{},{stake:.4},{other:.4},{sector},{}\n", row / 2, rng.random_bool(stake));
    }
    std::fs::write(folder.path().join("cases.csv"), table).unwrap();
    tipoff(folder.path(), 0, &format!("train cases.csv --label charged --out . {options}"));
    folder
}

#[test]
fn values_add_up_and_the_true_cause_is_found() {
    let folder = trained("--model boost");
    let folder = folder.path();
    let explain = "explain model.json cases.csv --out out";
    let said = tipoff(folder, 0, &format!("{explain} --label charged --trees 40 --interactions"));
    for words in ["in log-odds", "a probability of", "no unmeasured confounding", "value of firm"] {
        assert!(said.contains(words), "{said}");
    }
    let (values, rows) = (records(folder, "shap.csv"), records(folder, "rows.csv"));
    assert_eq!((values.len(), values[0].len()), (600, 4));
    for (values, row) in values.iter().zip(rows) {
        let margin: f64 = values.values().map(|cell| cell.parse::<f64>().unwrap()).sum();
        let probability: f64 = row["probability"].parse().unwrap();
        assert!((1.0 / (1.0 + (-margin).exp()) - probability).abs() < 1e-9);
    }
    let effects = records(folder, "effects.csv");
    let found: Vec<_> = effects.iter().filter(|row| row["significant"] == "true").collect();
    assert!(found.len() == 1 && found[0]["feature"] == "stake", "{effects:?}");
    assert!((found[0]["ate"].parse::<f64>().unwrap() - 1.0).abs() < 0.3);
    assert!(!std::fs::read_to_string(folder.join("out/report.html")).unwrap().contains("<i>"));

    tipoff(folder, 0, explain);
    assert!(records(folder, "effects.csv").is_empty());
    assert!(tipoff(folder, 2, &format!("{explain} --label stake")).contains("is the label"));
}

#[test]
fn an_xgboost_model_runs_the_whole_chain_with_or_without_names() {
    let folder = trained("--xgboost --drop sector");
    let folder = folder.path();
    let explain = "explain xgboost.json cases.csv --out out";
    tipoff(folder, 0, &format!("{explain} --label charged --paper --trees 40"));
    assert_eq!(records(folder, "effects.csv")[0]["feature"], "stake");

    let replace = |name: &str, old: &str, new: &str| {
        let text = std::fs::read_to_string(folder.join(name)).unwrap();
        std::fs::write(folder.join(name), text.replace(old, new)).unwrap();
    };
    replace("xgboost.json", r#""stake","<i>""#, "");
    assert!(tipoff(folder, 2, explain).contains("f0"));
    replace("cases.csv", "stake,<i>", "f0,f1");
    tipoff(folder, 0, explain);
    assert_eq!(records(folder, "ranking.csv")[0]["feature"], "f0");
}

#[test]
fn without_overlap_only_the_treated_and_the_overlapping_rows_get_an_effect() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), tipoff_core::stream(0, 0));
    // Only large holders sit on boards, and a seat adds 0.4 to the chance of a charge.
    let mut table = String::from("stake,seat,charged\n");
    for _ in 0..3000 {
        let stake = rng.random::<f64>();
        let seat = stake > 0.6 && rng.random_bool(0.4);
        let charged = rng.random_bool(0.4 * stake + 0.4 * f64::from(seat));
        table += &format!("{stake:.5},{seat},{charged}\n");
    }
    let folder = folder.path();
    std::fs::write(folder.join("cases.csv"), table).unwrap();
    tipoff(folder, 0, "train cases.csv --label charged --out . --folds 2");
    let said =
        tipoff(folder, 0, "explain model.json cases.csv --out out --label charged --trees 40");
    assert!(said.contains("over all rows: no overlap") && said.contains("(att)"), "{said}");
    let effects = records(folder, "effects.csv");
    let seat = effects.iter().find(|row| row["feature"] == "seat").unwrap();
    let number = |column: &str| seat[column].parse::<f64>().unwrap();
    assert_eq!([&seat["ate"], &seat["significant"]], ["", "false"]);
    assert!((number("without_overlap") - 0.6).abs() < 0.1, "{seat:?}");
    assert!((number("att") - 0.4).abs() < 0.12 && (number("ato") - 0.4).abs() < 0.12, "{seat:?}");
}

#[test]
fn another_model_is_sampled_with_standard_errors() {
    let folder = trained("--model svm");
    let explain = "explain model.json cases.csv --out out";
    assert!(tipoff(folder.path(), 0, explain).contains("in probability"));
    assert_eq!(records(folder.path(), "shap_std_errors.csv").len(), 600);
    let said = tipoff(folder.path(), 2, &format!("{explain} --method interventional"));
    assert!(said.contains("not made of trees"), "{said}");
}
