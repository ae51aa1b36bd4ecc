//! A page for any Mapper graph.

use tipoff::Table;
use tipoff::mapper::MapperGraph;

use crate::figure::MapperDrawing;
use crate::words::count;
use crate::{Page, PageTable, Section};

/// A page in which the reader picks a colouring, and clicks a node to list its members.
///
/// `points` has a row for each point, such as its name. Without it they go by their numbers.
///
/// ```
/// use tipoff::mapper::{KMeansParams, Lens, MapperParams};
/// use tipoff_report::{figure::MapperDrawing, mapper_page};
///
/// let points = tipoff::ndarray::array![[0.0], [1.0], [2.0], [9.0]];
/// let lens = Lens::principal_components(points.view(), 1)?;
/// let graph = MapperParams::default().graph(&points, &lens, &KMeansParams::default())?;
/// let drawing = MapperDrawing::new("Four points", &graph).labels(&["a", "a", "<b>", "a"]);
/// assert!(mapper_page(&drawing, None).html()?.contains("Share of &lt;b&gt;"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn mapper_page(drawing: &MapperDrawing, points: Option<&Table>) -> Page {
    let graph = drawing.graph;
    let mut section = Section::new("The graph");
    section.say(describe(graph));
    graph.hint().inspect(|&hint| _ = section.notice(hint));
    let numbers: Vec<usize> = (0..graph.point_count()).collect();
    let numbered = Table::over(&numbers).column("point", |&number| number).finish();
    let points = points.map_or_else(|| PageTable::new(&numbered), PageTable::new);
    let caption = "A circle is a cluster, and a line joins two that share points.";
    section.explore(vec![(drawing.figure(), caption.into())], points);
    Page::new(drawing.title, [section])
}

fn describe(graph: &MapperGraph) -> String {
    let components =
        graph.component_labels().into_iter().flatten().max().map_or(0, |last| last + 1);
    format!(
        "{} and {} in {}, of {}. In no node: {}.",
        count(graph.graph().node_count(), "node"),
        count(graph.graph().edge_count(), "edge"),
        count(components, "component"),
        count(graph.point_count(), "point"),
        graph.dropped().len()
    )
}
