//! `tipoff montecarlo`, and the rivals of `tipoff screen`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

fn tipoff(folder: &Path, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tipoff"));
    command.current_dir(folder).args(arguments.split(' ')).output().unwrap()
}

fn lines(path: &Path) -> Vec<String> {
    fs::read_to_string(path).unwrap().lines().map(String::from).collect()
}

#[test]
fn a_users_network_gives_both_panels_and_keeps_its_text_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let seats: String =
        (0..60).map(|seat| format!("p{},=board{}\n", seat - seat / 10, seat / 10)).collect();
    fs::write(folder.path().join("boards.csv"), format!("person,company\n{seats}")).unwrap();
    let run = tipoff(
        folder.path(),
        "montecarlo --memberships boards.csv --episodes 20 --companies 2 --out mc",
    );
    assert!(String::from_utf8_lossy(&run.stdout).starts_with("55 agents, 0 isolated"), "{run:?}");

    let results = lines(&folder.path().join("mc/results.csv"));
    assert!(results[0].starts_with("method,mu,precision,recall,f1,"));
    for start in ["exposure,0.0005,", "mapper,0.0015,", "kmeans++,0.0015,", "ceiling,0.0015,1"] {
        assert_eq!(results.iter().filter(|line| line.starts_with(start)).count(), 1, "{start}");
    }
    assert!(lines(&folder.path().join("mc/runs.csv"))[1].contains("'=board"));
}

#[test]
fn bad_input_exits_with_2_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("runs.csv"), "source,target\na,a\n").unwrap();
    for (arguments, words) in [
        ("--out mc --uninformed 2", "trades_uninformed"),
        ("--out mc --episodes 99999999", "over the limit"),
        ("--out mc --edges runs.csv", "at least 1 link"),
        ("--out . --edges runs.csv", "replace an input"),
        ("--out mc --directed", "--edges"),
    ] {
        let run = tipoff(folder.path(), &format!("montecarlo {arguments}"));
        assert_eq!(run.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&run.stderr).contains(words), "{run:?}");
        assert!(!folder.path().join("mc").exists());
    }
}

#[test]
fn rivals_add_a_table_and_change_no_flag() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in [
        "simulate --companies 4 --investors 40 --days 400 --out market",
        "screen market --out plain",
        "screen market --out beside --rivals dbscan,lof",
    ] {
        assert!(tipoff(folder.path(), arguments).status.success());
    }
    let read = |name| lines(&folder.path().join(name));
    assert_eq!(read("plain/pairs.csv"), read("beside/pairs.csv"));
    let table = read("beside/rivals.csv");
    let methods = table.iter().step_by(8).map(|line| line.split(',').next().unwrap());
    assert_eq!(methods.collect::<Vec<_>>(), ["method", "mapper", "dbscan", "lof"]);

    // The outside list is Mapper's own candidates, so DBSCAN shares as many with each.
    let pairs =
        csv::Reader::from_path(folder.path().join("plain/pairs.csv")).unwrap().into_deserialize();
    let pairs = pairs.map(Result::<std::collections::BTreeMap<String, String>, _>::unwrap);
    let named: std::collections::BTreeSet<_> = pairs
        .filter(|pair| pair["mapper_candidate"] == "true")
        .map(|pair| pair["investor"].clone() + "\n")
        .collect();
    fs::write(folder.path().join("list.txt"), named.iter().cloned().collect::<String>()).unwrap();
    assert!(
        tipoff(folder.path(), "screen market --out beside --rivals dbscan --suspects list.txt")
            .status
            .success()
    );
    let overlaps = read("beside/overlaps.csv");
    assert!(
        overlaps[1].starts_with("mapper,suspects,")
            && overlaps[1].contains(&format!(",{0},{0},{0},", named.len()))
    );
    assert_eq!(overlaps[2].replace("mapper", "suspects"), overlaps[3]);
}
