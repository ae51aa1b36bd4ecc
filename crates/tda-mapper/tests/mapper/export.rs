use serde_json::{Value, json};
use tda_mapper::{Error, Lens, MapperGraph, UnknownFormat};

use crate::{column, covering, dbscan, line_graph};

const FORMAT_1: &str = include_str!("../fixtures/format_1.json");

/// The graph in `FORMAT_1`.
fn example() -> MapperGraph {
    let lens = Lens::from(vec![0.0, 6.0, 12.0, f64::NAN, 1.0]);
    covering(2, 0.5).graph(&column(&[0.0, 0.0, 0.0, 0.0, 9.0]), &lens, &dbscan(1.0, 2)).unwrap()
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// The text of each `data` element with this key.
fn graphml_data(graphml: &str, key: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(graphml).unwrap();
    assert!(
        document.descendants().any(|n| n.has_tag_name("key") && n.attribute("id") == Some(key))
    );
    let data = document.descendants().filter(|element| element.attribute("key") == Some(key));
    data.map(|element| element.text().unwrap().to_owned()).collect()
}

#[test]
fn format_1_is_read_and_written() {
    assert_eq!(MapperGraph::from_json(FORMAT_1).unwrap(), example());
    assert_eq!(parse(&example().to_json()), parse(FORMAT_1));
}

#[test]
fn a_damaged_graph_is_refused() {
    let damage = [
        ("/points", json!(u64::MAX)),
        ("/points", json!(2)),
        ("/nodes/0/members", json!([1, 0])),
        ("/nodes/0/members", json!([])),
        ("/nodes/1/bins", json!([2])),
        ("/nodes/1/bins", json!([])),
        ("/nodes/0/lens", json!([])),
        ("/nodes/0/lens/0/count", json!(3)),
        ("/edges", json!([])),
        ("/edges/0/target", json!(7)),
        ("/dropped/0/point", json!(1)),
        ("/intervals/0/0/low", json!(9.0)),
    ];
    for (path, value) in damage {
        let mut stored = parse(FORMAT_1);
        *stored.pointer_mut(path).unwrap() = value;
        let loaded = MapperGraph::from_json(&stored.to_string());
        assert!(matches!(loaded, Err(Error::Damaged(_))), "{path}: {loaded:?}");
        assert!(serde_json::from_value::<MapperGraph>(stored).is_err());
    }
    let load = MapperGraph::from_json;
    assert!(matches!(
        load(r#"{"format": 3}"#),
        Err(Error::Format(UnknownFormat { found: 3, known: 2 }))
    ));
    assert!(matches!(load(&FORMAT_1[..90]), Err(Error::Json(_))));
    let no_bins = FORMAT_1.replace("\"bins\": 2", "\"bins\": 0");
    assert!(matches!(load(&no_bins), Err(Error::Param { name: "bins", .. })));
}

#[test]
fn size_is_the_member_count_in_every_export() {
    let mapper = line_graph(&covering(2, 0.25), &[0.0, 9.0, 0.1, 0.2, 9.1, 0.3], &dbscan(1.0, 1));
    let export = mapper.export();
    assert!(export.to_dot().contains(r#"0 [label="4", members="[0,2,3,5]"];"#));
    assert!(export.to_dot().contains(r#"1 [label="2", members="[1,4]"];"#));
    assert_eq!(graphml_data(&export.to_graphml(), "size"), ["4", "2"]);
    assert_eq!(graphml_data(&export.to_graphml(), "members"), ["[0,2,3,5]", "[1,4]"]);
    let nodes = json!({"cube0_cluster0": [0, 2, 3, 5], "cube1_cluster0": [1, 4]});
    assert_eq!(parse(&export.to_kepler_json())["nodes"], nodes);
    assert_eq!(parse(&mapper.to_json())["nodes"][0]["lens"][0]["count"], 4);
}

#[test]
fn names_and_titles_stay_text() {
    let names = ["\"];\\N", "<b>&lt;]]>", "株\n\u{0}\\", "", ""];
    let mapper = example();
    let export = mapper.export().title("a\"<&\r\u{1}").names(&names).unwrap();

    let graphml = export.to_graphml();
    assert_eq!(graphml_data(&graphml, "title"), ["a\"<&\r\u{fffd}"]);
    let members: Vec<_> = graphml_data(&graphml, "members").iter().map(|m| parse(m)).collect();
    assert_eq!(members, [json!(names[0..2]), json!(names[1..3])]);
    assert_eq!(graphml_data(&graphml, "shared"), ["1"]);
    assert_eq!(graphml_data(&graphml, "lens_mean_0"), ["3.0", "9.0"]);

    let dot = r#"graph mapper {
  label="a\"<&amp;  ";
  0 [label="2\n\"];\\N\n<b>&amp;lt;]]>", members="[0,1]"];
  1 [label="2\n<b>&amp;lt;]]>\n株\n \\", members="[1,2]"];
  0 -- 1 [weight=1];
}
"#;
    assert_eq!(export.to_dot(), dot);
}
