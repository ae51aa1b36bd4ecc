//! `tipoff train` and `tipoff predict`, as a user runs them.

use std::collections::BTreeMap;
use std::process::Command;

struct Desk(tempfile::TempDir);

impl Desk {
    fn with(table: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.put("cases.csv", table);
        desk
    }

    fn put(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn get(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn rows(&self, name: &str) -> Vec<BTreeMap<String, String>> {
        csv::Reader::from_path(self.0.path().join(name))
            .unwrap()
            .deserialize()
            .map(Result::unwrap)
            .collect()
    }

    fn auc(&self) -> f64 {
        self.rows("out/metrics.csv")[0]["auc"].parse().unwrap()
    }

    /// What the command prints, on one line, given its exit status.
    #[track_caller]
    fn run(&self, status: i32, arguments: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tipoff"));
        let output =
            command.args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{said}");
        said.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn train(&self, status: i32, options: &str) -> String {
        self.run(status, &format!("train cases.csv --label charged --out out {options}"))
    }
}

/// From -1 to 1, and unrelated between rows and between salts.
fn noise(row: u64, salt: u64) -> f64 {
    let mix = |bits: u64| (bits ^ bits >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mix(mix(mix(row + 1) ^ salt)) >> 50) as f64 / 8192.0 - 1.0
}

fn table(header: &str, rows: u64, row: impl Fn(u64) -> String) -> String {
    std::iter::once(header.to_owned()).chain((0..rows).map(row)).map(|line| line + "\n").collect()
}

fn cases() -> String {
    table("firm,date,sector,ret_30,ret_60,charged", 160, |row| {
        let (signal, other, sector) =
            (noise(row, 1), noise(row, 2), ["oil", "gas", "<b>"][row as usize % 3]);
        let charged = u8::from(signal + 0.8 * noise(row, 3) > 0.3);
        format!(
            "F{},2020-{:02}-{},{sector},{signal:.4},{other:.4},{charged}",
            row / 2,
            1 + row / 14,
            14 + row % 14
        )
    })
}

#[test]
fn trains_and_predicts_by_name_in_the_tables_order() {
    let desk = Desk::with(&cases());
    let said = desk.train(0, "--xgboost --drop sector");
    assert!(
        said.contains("identifiers, unless named with --keep: “firm”") && said.contains("“date”")
    );
    assert!((0.8..0.97).contains(&desk.auc()));
    assert_eq!(desk.rows("out/importance.csv")[0]["feature"], "ret_30");
    assert_eq!(desk.rows("out/scores.csv").len(), 160);

    desk.put("new.csv", "note;RET 60;ret_30\n=1+1;0,1;0,9\n007;;-0,9\n");
    desk.run(0, "predict out/model.json new.csv --out p.csv");
    let rows = desk.rows("p.csv");
    assert_eq!([&rows[0]["note"], &rows[1]["note"], &rows[1]["ret_30"]], ["'=1+1", "007", "-0.9"]);
    let probability = |row: usize| rows[row]["probability"].parse::<f64>().unwrap();
    assert!(probability(0) > 0.7 && probability(1) < 0.2);
    desk.run(0, "predict out/xgboost.json new.csv --out q.csv");
    assert_eq!(desk.get("q.csv"), desk.get("p.csv"));

    desk.train(0, "--model logistic");
    desk.run(2, "predict out/xgboost.json new.csv --out q.csv");
    let own = r#"{"learner":{"attributes":{},"feature_names":[]}}"#;
    desk.put("out/xgboost.json", own);
    desk.train(0, "--model logistic");
    assert_eq!(desk.get("out/xgboost.json"), own);
}

#[test]
fn all_models_are_compared_pooled_and_by_task() {
    let desk = Desk::with(&cases());
    assert!(desk.train(0, "--model all --task sector --folds 2").contains("Friedman"));
    let rows = desk.rows("out/metrics.csv");
    assert_eq!(rows.len(), 14);
    assert_eq!(rows.iter().filter(|row| row["saved"] == "true").count(), 1);
    assert!(rows.iter().all(|row| row["auc"].parse::<f64>().unwrap() > 0.7), "{rows:?}");
    assert_eq!(desk.rows("out/tasks.csv").len(), 14 * 3);
    assert!(!desk.get("out/report.html").contains("<b>"));
}

#[test]
fn studies_time_filters_and_settings_reach_the_results() {
    let desk = Desk::with(&cases());
    desk.train(0, "--model logistic --task sector --study-windows 30,60 --study-screening 0.6 --study-tasks 1");
    let rows = desk.rows("out/studies.csv");
    assert_eq!(
        rows.iter().map(|row| &row["level"]).collect::<Vec<_>>(),
        ["0.6", "2", "3", "30", "60"]
    );
    assert!(rows[3]["auc"].as_str() > "0.8" && rows[4]["auc"].as_str() < "0.65");

    desk.train(
        0,
        "--model boost-nsga2 --set population=4 --set rounds=9 --time date --where sector!=GAS",
    );
    assert!(
        !desk.rows("out/front.csv").is_empty()
            && desk.get("out/model.json").contains("\"rounds\":9")
    );
    let lines: Vec<u64> =
        desk.rows("out/scores.csv").iter().map(|row| row["line"].parse().unwrap()).collect();
    assert!(lines.iter().all(|line| *line > 25 && (line - 2) % 3 != 1));

    desk.train(0, "--model mtl --task sector");
    desk.put("new.csv", "sector,ret_30,ret_60\ncoal,0.5,0.5\n");
    assert!(
        desk.run(0, "predict out/model.json new.csv --out p.csv")
            .contains("not seen in training: 1")
    );
}

#[test]
fn repeated_people_do_not_inflate_the_score_even_when_dropped() {
    let desk = Desk::with(&table("who,height,charged", 600, |row| {
        let person = row % 120;
        format!(
            "{},{},{}",
            7 * person,
            noise(person, 1) + noise(row, 2) / 1e4,
            noise(person, 3) > 0.0
        )
    }));
    for options in ["--model forest", "--model forest --drop who"] {
        assert!(desk.train(0, options).contains("“who” stay on one side"));
        assert!(desk.auc() < 0.65, "{}", desk.auc());
    }
    assert!(
        desk.train(0, "--model forest --group height --keep height")
            .contains("“who” are on both sides")
    );
}

#[test]
fn a_leak_is_named_everywhere() {
    let desk = Desk::with(&table("x,fine,charged", 100, |row| {
        format!("{},{},{}", noise(row, 1), if row % 4 == 0 { 500 + row } else { 0 }, row % 4 == 0)
    }));
    assert!(desk.train(0, "").contains("“fine” is a likely leak"));
    assert_eq!(desk.rows("out/metrics.csv")[0]["likely_leaks"], "fine");
    assert!(desk.get("out/report.html").contains("likely leak"));
    assert!(desk.train(0, "--drop fine").contains("better than chance"));
}

#[test]
fn spelling_and_threads_do_not_change_the_model() {
    let desk = Desk::with(&cases());
    desk.train(0, "--threads 1");
    let clean = (desk.get("out/model.json"), desk.get("out/metrics.csv"));
    let european = cases().replace(',', ";").replace('.', ",").replace("oil", " OIL ");
    let worded = european.replace(";1\n", ";Yes\r\n").replace(";0\n", ";no\r\n\r\n");
    desk.put("cases.csv", &format!("\u{feff}Past cases\n\n{worded}"));
    desk.train(0, "--threads 3");
    assert_eq!((desk.get("out/model.json"), desk.get("out/metrics.csv")), clean);
    desk.put("cases.csv", &cases().replace(",1\n", ",Unlawful\n").replace(",0\n", ",lawful\n"));
    assert!(
        desk.train(2, "")
            .contains("holds `lawful`, `unlawful`; name the suspicious one with `--positive`")
    );
    desk.train(0, "--positive Unlawful");
    assert_eq!(desk.get("out/model.json"), clean.0);
}

#[test]
fn bad_tables_and_options_are_refused_and_write_nothing() {
    let with = |row: &str| format!("{}{row}\n", cases());
    for (table, options, cause) in [
        (cases(), "--where charged=0", "needs both classes"),
        (cases(), "--where sector=coal", "none passes `--where`"),
        (cases(), "--drop nope", "column `nope` is missing"),
        (cases(), "--drop sector,ret_30,ret_60", "no feature"),
        (cases(), "--keep charged", "is the label"),
        (cases(), "--model mtl", "--task"),
        (cases(), "--set eta=7", "`eta` must be"),
        (cases(), "--set trees=7", "trees=7"),
        (cases(), "--folds 1", "`folds` must be"),
        (
            with("F1,2020-01-20,oil,0.1,0.2,2"),
            "",
            "line 162: `2` in column `charged` is a third value",
        ),
        (
            with("F1,2020-01-20,oil,O.1,0.2,1"),
            "",
            "line 162: `O.1` in column `ret_30` is not a number",
        ),
        (with("F1,2020-01-20,oil,0,1,0.2,1"), "", "line 162 has more cells"),
        (with("F1,,oil,0.1,0.2,1"), "--time date", "blank on line 162"),
    ] {
        let desk = Desk::with(&table);
        let said = desk.train(2, options);
        assert!(said.contains(cause) && !desk.0.path().join("out").exists(), "{said}");
    }
}

#[test]
fn predict_refuses_a_damaged_model_a_missing_column_and_its_own_input() {
    let desk = Desk::with(&cases());
    desk.train(0, "--model logistic");
    desk.put("cut.json", &desk.get("out/model.json")[..200]);
    assert!(
        desk.run(2, "predict cut.json cases.csv --out p.csv")
            .contains("cut.json: the model cannot be used")
    );
    desk.put("new.csv", "sector,ret_30,ret_90\noil,0.5,0.5\n");
    assert!(
        desk.run(2, "predict out/model.json new.csv --out p.csv").contains("`ret_60` is missing")
    );
    assert!(
        desk.run(2, "predict out/model.json cases.csv --out ./cases.csv")
            .contains("would be replaced")
    );
    assert!(desk.run(2, "predict out/model.json cases.csv --out out").contains("regular file"));
    assert!(desk.get("cases.csv") == cases() && !desk.0.path().join("p.csv").exists());
}

#[test]
fn screening_says_what_it_dropped_and_why() {
    let desk = Desk::with(&table("sector,signal,twin,other,charged", 300, |row| {
        let signal = noise(row, 1);
        let twin = -signal + 0.2 * noise(row, 4);
        format!(
            "{},{signal},{twin},{},{}",
            ["gas", "oil"][row as usize % 2],
            noise(row, 2),
            signal > 0.0
        )
    }));
    desk.train(0, "--model logistic --task sector --screen 0.9");
    let rows = desk.rows("out/screening.csv");
    let cells = |at: usize| {
        ["task", "feature", "kept", "duplicate_of", "in_model"].map(|name| &*rows[at][name])
    };
    assert_eq!(
        [cells(3), cells(4)],
        [["oil", "signal", "true", "", "true"], ["oil", "twin", "false", "signal", "false"]]
    );
    assert!(
        rows[4]["correlation"].starts_with("-0.9")
            && desk.get("out/report.html").contains("Information gain in oil")
    );
}

#[test]
fn the_nsga_protocol_tunes_only_the_rivals_and_gives_importance_by_window() {
    let desk = Desk::with(&cases());
    let tuned = || {
        serde_json::from_str::<serde_json::Value>(&desk.get("out/model.json")).unwrap()["tuned"]
            .take()
    };
    desk.train(0, "--protocol nsga --model adaboost --folds 2");
    assert_eq!(tuned()["grid"].as_array().unwrap().len(), 3);
    desk.train(0, "--protocol nsga --model boost --study-windows 30,60");
    let settings = &tuned()["method"]["boost"];
    assert_eq!(
        [&settings["eta"], &settings["max_depth"], &settings["rounds"]]
            .map(|n| n.as_f64().unwrap()),
        [0.3, 6.0, 100.0]
    );
    let rows = desk.rows("out/window_importance.csv");
    assert_eq!((&*rows[0]["window"], &*rows[0]["feature"]), ("30", "ret_30"));
    assert!(
        rows.iter()
            .all(|row| row["feature"] == "sector" || row["feature"].ends_with(&row["window"]))
    );
}

#[test]
fn chinese_news_is_scored_and_controls_follow_each_papers_rule() {
    let desk = Desk::with("");
    let events = "A,2024-06-03,oil,1\nB,2024-01-02,oil,0\nC,2024-06-20,oil,0\nD,2024-06-03,gas,0\nA,2024-06-04,oil,0\n";
    desk.put("events.csv", &format!("company,date,industry,label\n{events}"));
    desk.put("news.csv", "company,date,title\nB,2023-01-02,无\nA,2024-05-06,公司业绩出现亏损\nA,2024-05-07,收入持续增长\nB,2024-12-30,无\n");
    desk.put("lexicon.csv", "word,weight\n亏损,-1\n增长,1\n");
    let drawn = |options: &str| {
        desk.run(0, &format!("features . --indicators multi-task --out out/t.csv {options}"));
        desk.rows("out/t.csv").iter().map(|row| row["company"].clone()).collect::<String>()
    };
    assert_eq!(
        [drawn("--controls 3 --controls-within 30"), drawn("--controls 9 --random-controls")],
        ["AC", "ABCD"]
    );
    assert_eq!(desk.rows("out/t.csv")[0]["news_negative_share"], "0.5");
}
