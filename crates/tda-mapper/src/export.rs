use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::error::{Error, require_size};
use crate::{MapperGraph, MapperNode};

/// Writes a graph for other tools. Each format is linear in the graph's size.
///
/// ```
/// use tda_mapper::{KMeansParams, Lens, MapperParams, ndarray::array};
///
/// let (x, lens) = (array![[0.0], [1.0]], Lens::from(vec![0.0, 1.0]));
/// let mapper = MapperParams::default().graph(&x, &lens, &KMeansParams::default())?;
/// let graphml = mapper.export().title("Firms").names(&["A&B", "C"])?.to_graphml();
/// assert!(graphml.contains("A&amp;B"));
/// assert!(mapper.export().names(&["A&B"]).is_err());
/// # Ok::<(), tda_mapper::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Export<'a> {
    mapper: &'a MapperGraph,
    title: &'a str,
    names: Option<Vec<&'a str>>,
}

impl MapperGraph {
    /// Starts an export with no title, in which members appear as indices.
    pub fn export(&self) -> Export<'_> {
        Export { mapper: self, title: "", names: None }
    }
}

impl<'a> Export<'a> {
    /// Sets the title in DOT and GraphML, and the projection's name for KeplerMapper.
    pub fn title(self, title: &'a str) -> Self {
        Self { title, ..self }
    }

    /// Shows members by these names in DOT and GraphML.
    ///
    /// # Errors
    /// [`Error::Shape`] unless there is one name for each point of the data.
    pub fn names(self, names: &'a [impl AsRef<str>]) -> Result<Self, Error> {
        require_size("names, one a point", self.mapper.point_count(), names.len())?;
        Ok(Self { names: Some(names.iter().map(AsRef::as_ref).collect()), ..self })
    }

    /// Graphviz DOT. A node's label is its size, then its members' names if any
    /// were given, and its `members` lists their indices. An edge's `weight` is
    /// the number of shared points. Control characters other than a line feed
    /// become spaces.
    pub fn to_dot(&self) -> String {
        let mut dot = format!("graph mapper {{\n  label={};\n", dot_string(self.title));
        for (index, node) in self.nodes() {
            // Names go in the label, as Graphviz expands escapes in a tooltip twice.
            let mut label = vec![node.members.len().to_string()];
            if let Some(names) = &self.names {
                label.extend(node.members.iter().map(|&point| names[point].to_owned()));
            }
            let label = dot_string(&label.join("\n"));
            let members = dot_string(&json!(node.members).to_string());
            dot += &format!("  {index} [label={label}, members={members}];\n");
        }
        for (a, b, shared) in self.mapper.edges() {
            dot += &format!("  {a} -- {b} [weight={shared}];\n");
        }
        dot + "}\n"
    }

    /// GraphML. Nodes have `size`, `bins` and `members` (both JSON arrays) and
    /// `lens_mean_0`, `lens_mean_1`...; edges have `shared`. Characters that XML
    /// cannot hold become U+FFFD.
    pub fn to_graphml(&self) -> String {
        let key = |name: &str, owner: &str, kind: &str| {
            format!(
                "  <key id=\"{name}\" for=\"{owner}\" attr.name=\"{name}\" attr.type=\"{kind}\"/>\n"
            )
        };
        let data = |key: &str, text: &str| format!("<data key=\"{key}\">{}</data>", xml_text(text));
        let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        xml += "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n";
        xml += &key("title", "graph", "string");
        xml += &key("size", "node", "long");
        xml += &key("bins", "node", "string");
        xml += &key("members", "node", "string");
        for axis in 0..self.mapper.intervals().len() {
            xml += &key(&format!("lens_mean_{axis}"), "node", "double");
        }
        xml += &key("shared", "edge", "long");
        xml +=
            &format!("  <graph edgedefault=\"undirected\">\n    {}\n", data("title", self.title));
        for (index, node) in self.nodes() {
            let members: Value = match &self.names {
                Some(names) => node.members.iter().map(|&point| names[point]).collect(),
                None => json!(node.members),
            };
            xml += &format!("    <node id=\"n{index}\">");
            xml += &data("size", &node.members.len().to_string());
            xml += &data("bins", &json!(node.bins).to_string());
            xml += &data("members", &members.to_string());
            for (axis, summary) in node.lens.iter().enumerate() {
                xml += &data(&format!("lens_mean_{axis}"), &format!("{:?}", summary.mean));
            }
            xml += "</node>\n";
        }
        for (a, b, shared) in self.mapper.edges() {
            let shared = data("shared", &shared.to_string());
            xml += &format!("    <edge source=\"n{a}\" target=\"n{b}\">{shared}</edge>\n");
        }
        xml + "  </graph>\n</graphml>\n"
    }

    /// JSON in the shape of the dictionary that KeplerMapper's `map` returns.
    ///
    /// A node is named `cube{bin}_cluster{i}`, where i counts the bin's nodes.
    /// KeplerMapper numbers only the bins that have points, and orders clusters
    /// by label, so its name for the same node can differ.
    pub fn to_kepler_json(&self) -> String {
        let mut counts = BTreeMap::new();
        let name = |node: &MapperNode| {
            let bin = node.bins[0];
            let cluster = counts.entry(bin).and_modify(|count| *count += 1).or_insert(0_usize);
            format!("cube{bin}_cluster{cluster}")
        };
        let ids: Vec<String> = self.mapper.graph().node_weights().map(name).collect();
        let nodes: BTreeMap<_, _> =
            self.nodes().map(|(i, node)| (&ids[i], &node.members)).collect();
        let mut links = BTreeMap::<_, Vec<_>>::new();
        let mut simplices: Vec<_> = ids.iter().map(|id| vec![id]).collect();
        for (a, b, _) in self.mapper.edges() {
            links.entry(&ids[a]).or_default().push(&ids[b]);
            simplices.push(vec![&ids[a], &ids[b]]);
        }
        let cover = self.mapper.params().cover;
        let meta_data = json!({
            "projection": if self.title.is_empty() { "custom" } else { self.title },
            "n_cubes": self.mapper.params().bins.as_ref().map_or(json!(cover.bins), |bins| json!(bins)),
            "perc_overlap": cover.overlap,
            "clusterer": "custom",
            "scaler": "None",
            "nerve_min_intersection": 1,
        });
        let graph = json!({
            "nodes": nodes,
            "links": links,
            "simplices": simplices,
            "meta_data": meta_data,
            "meta_nodes": {},
        });
        graph.to_string()
    }

    fn nodes(&self) -> impl Iterator<Item = (usize, &MapperNode)> {
        self.mapper.graph().node_weights().enumerate()
    }
}

/// A quoted DOT string that Graphviz shows as `text`.
fn dot_string(text: &str) -> String {
    let mut quoted = String::from('"');
    for (index, character) in text.chars().enumerate() {
        // Some versions of Graphviz refuse a single string of over 16 kB.
        if index > 0 && index % 2000 == 0 {
            quoted += "\" + \"";
        }
        match character {
            '"' => quoted += "\\\"",
            '\\' => quoted += "\\\\",
            '\n' => quoted += "\\n",
            '&' => quoted += "&amp;",
            _ if character.is_control() => quoted.push(' '),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

fn xml_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '\r' => escaped += "&#13;",
            '\t' | '\n' | ' '..='\u{fffd}' | '\u{10000}'.. => escaped.push(character),
            _ => escaped.push(char::REPLACEMENT_CHARACTER),
        }
    }
    escaped
}
