use std::collections::BTreeMap;

use tipoff::mapper::MapperGraph;

use super::axis::range;
use super::canvas::{Canvas, NARROW, escaped};
use super::colour::{VIRIDIS, step};
use super::layout::layout;
use super::{Colour, Figure, Shape};
use crate::words::number;

type Point = (f64, f64);

/// Lays a graph out below the canvas's top and draws its edges. Returns the nodes'
/// places and the pixels of one edge.
fn place(canvas: &mut Canvas, count: usize, edges: &[(usize, usize)]) -> (Vec<Point>, f64) {
    let (places, (width, height)) = layout(count, edges, 1.4);
    let unit = ((canvas.width - 12.0) / width).min(canvas.width / height).min(44.0);
    let (left, top) = ((canvas.width - unit * width) / 2.0, canvas.top + 6.0);
    let places: Vec<Point> =
        places.iter().map(|(x, y)| (left + unit * x, top + unit * y)).collect();
    let lines = edges.iter().filter_map(|&(a, b)| places.get(a).zip(places.get(b)));
    let lines = lines.map(|(a, b)| format!("M{:.0} {:.0} {:.0} {:.0}", a.0, a.1, b.0, b.1));
    let width = if unit < 12.0 { r#" stroke-width=".5""# } else { "" };
    canvas.stroke(&lines.collect::<String>(), Colour::Grey.hex(), width);
    canvas.top = top + unit * height + 4.0;
    (places, unit)
}

/// A Mapper graph: a circle for each cluster, larger for more members.
///
/// ```
/// use tipoff::mapper::{KMeansParams, Lens, MapperParams};
/// use tipoff_report::figure::MapperDrawing;
///
/// let points = tipoff::ndarray::array![[0.0], [1.0], [2.0], [9.0]];
/// let lens = Lens::from(points.column(0));
/// let graph = MapperParams::default().graph(&points, &lens, &KMeansParams::default())?;
/// let figure = MapperDrawing::new("Four points", &graph).selected(&[0]).figure();
/// assert_eq!(figure.svg().matches("data-members").count(), graph.graph().node_count());
/// # Ok::<(), tipoff::mapper::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MapperDrawing<'a> {
    pub(crate) title: &'a str,
    pub(crate) graph: &'a MapperGraph,
    /// Each with a value for every node.
    colourings: Vec<(String, Vec<f64>)>,
    selected: &'a [usize],
}

impl<'a> MapperDrawing<'a> {
    /// A drawing coloured by the graph's own lens, unless [`Self::colour`] gives others.
    pub fn new(title: &'a str, graph: &'a MapperGraph) -> Self {
        Self { title, graph, colourings: Vec::new(), selected: &[] }
    }

    /// Adds a colouring by the mean of `values`, one for each point. The first is
    /// drawn; [`Section::explore`](crate::Section::explore) lets the reader choose.
    pub fn colour(mut self, name: &str, values: &[f64]) -> Self {
        let nodes = self.graph.summarise(values).unwrap_or_default();
        let means = nodes.iter().map(|node| node.map_or(f64::NAN, |node| node.mean));
        self.colourings.push((name.into(), means.collect()));
        self
    }

    /// Adds a colouring by the share of each label, for the 12 commonest. There is one label for
    /// each point.
    pub fn labels(self, labels: &[impl AsRef<str>]) -> Self {
        let mut counts = BTreeMap::<&str, usize>::new();
        labels.iter().for_each(|label| *counts.entry(label.as_ref()).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        counts.iter().take(12).fold(self, |drawing, (label, _)| {
            let has_it = labels.iter().map(|own| f64::from(own.as_ref() == *label));
            drawing.colour(&format!("Share of {label}"), &has_it.collect::<Vec<_>>())
        })
    }

    /// Rings the nodes at these positions.
    pub fn selected(self, nodes: &'a [usize]) -> Self {
        Self { selected: nodes, ..self }
    }

    /// Draws it. Apart from their height, components are in falling order of the lens.
    pub fn figure(&self) -> Figure {
        let graph = self.graph.graph();
        let nodes: Vec<_> = graph.node_weights().collect();
        let lens = nodes.iter().map(|node| node.lens.first().map_or(f64::NAN, |lens| lens.mean));
        let own = [("Lens".to_owned(), lens.collect::<Vec<f64>>())];
        let colourings = if self.colourings.is_empty() { &own[..] } else { &self.colourings };

        let mut canvas = Canvas::new(self.title, NARROW);
        let (top, mut steps) = (canvas.top, vec![String::new(); nodes.len()]);
        for (position, (name, means)) in colourings.iter().enumerate() {
            let (low, high) = range(means.iter().copied()).unwrap_or_default();
            let hidden = if position > 0 { r#" display="none""# } else { "" };
            canvas.top = top;
            canvas.add(format!(r#"<g data-colouring="{}"{hidden}>"#, escaped(name)));
            canvas.colour_bar(name, VIRIDIS, [&number(low), &number(high)]);
            canvas.add("</g>");
            for (node, steps) in steps.iter_mut().enumerate() {
                let mean = means.get(node).filter(|mean| mean.is_finite());
                *steps +=
                    &mean.map_or("-".into(), |mean| step((mean - low) / (high - low)).to_string());
            }
        }
        let ring = |canvas: &mut Canvas, (x, y): Point, radius: f64| {
            let ink = Colour::Ink.hex();
            canvas.add(format!(
                r#"<circle cx="{x:.0}" cy="{y:.0}" r="{radius:.1}" fill="none" stroke="{ink}" stroke-width="1.5"/>"#
            ));
        };
        let name = if self.selected.is_empty() { "" } else { "selected cluster" };
        canvas.legend(&[name], |canvas, _, point| ring(canvas, point, 6.0));

        let mut order: Vec<usize> = (0..nodes.len()).collect();
        order.sort_by(|&a, &b| own[0].1[b].total_cmp(&own[0].1[a]));
        let mut rank = vec![0; nodes.len()];
        order.iter().enumerate().for_each(|(at, &node)| rank[node] = at);
        let edges =
            graph.raw_edges().iter().map(|e| (rank[e.source().index()], rank[e.target().index()]));
        let (places, unit) = place(&mut canvas, nodes.len(), &edges.collect::<Vec<_>>());
        let largest = nodes.iter().map(|node| node.members.len()).max().unwrap_or(1).max(4) as f64;
        let radius = |node: usize| {
            (unit * (0.2 + 0.22 * (nodes[node].members.len() as f64 / largest).sqrt())).max(2.0)
        };
        for (&node, (x, y)) in order.iter().zip(&places) {
            let members: Vec<String> = nodes[node].members.iter().map(usize::to_string).collect();
            let (steps, members, radius) = (&steps[node], members.join(" "), radius(node));
            let fill = steps[..1].parse().map_or(Colour::Grey.hex(), |step: usize| VIRIDIS[step]);
            canvas.add(format!(
                r#"<circle cx="{x:.0}" cy="{y:.0}" r="{radius:.1}" fill="{fill}" data-steps="{steps}" data-members="{members}"/>"#
            ));
        }
        for &node in self.selected.iter().filter(|&&node| node < nodes.len()) {
            ring(&mut canvas, places[rank[node]], radius(node) + 2.0);
        }
        canvas.finish()
    }
}

/// Nodes of a [`network`] that are drawn alike.
#[derive(Clone, Debug, PartialEq)]
pub struct Group<'a> {
    /// Its name in the legend.
    pub name: &'a str,
    /// Its colour.
    pub colour: Colour,
    /// Its shape.
    pub shape: Shape,
    /// Its nodes.
    pub nodes: Vec<usize>,
}

/// A network of the nodes 0 to `count - 1`, with later groups drawn on top of earlier
/// ones. Close to linear in nodes and edges.
pub fn network(title: &str, count: usize, edges: &[(usize, usize)], groups: &[Group]) -> Figure {
    let mut canvas = Canvas::new(title, if count > 300 { 700.0 } else { NARROW });
    let names: Vec<&str> =
        groups.iter().map(|g| if g.nodes.is_empty() { "" } else { g.name }).collect();
    canvas.legend(&names, |canvas, at, point| {
        groups[at].shape.draw(canvas, groups[at].colour.hex(), [point].into_iter());
    });
    let (places, _) = place(&mut canvas, count, edges);
    for group in groups {
        let places = group.nodes.iter().filter_map(|&node| places.get(node).copied());
        group.shape.draw(&mut canvas, group.colour.hex(), places);
    }
    canvas.finish()
}
