use super::canvas::{Anchor, Canvas, GRID, NARROW, WIDE, shortened, width_of};
use super::{Axis, Figure, Series};

const HEIGHT: f64 = 220.0;

/// Lines, marks and bars on two axes, under a title and a legend.
///
/// ```
/// use tipoff_report::figure::{Axis, Chart, Colour, Series};
///
/// let figure = Chart::new("Run-up", Axis::whole("Trading days"), Axis::new("Return (%)"))
///     .with(Series::line("ACME", Colour::Blue, [(-2.0, 0.1), (-1.0, 0.8), (0.0, 6.0)]))
///     .with(Series::verticals("the news", Colour::Ink, [0.0]))
///     .figure();
/// assert!(figure.svg().contains("Return (%)"));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    width: f64,
}

impl Chart {
    /// An empty chart that fits a phone.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new(), width: NARROW }
    }

    /// Makes it as wide as a page.
    pub fn wide(self) -> Self {
        Self { width: WIDE, ..self }
    }

    /// Adds a series on top of the others, unless it has no points.
    pub fn with(mut self, series: Series) -> Self {
        self.series.extend((!series.is_empty()).then_some(series));
        self
    }

    /// Draws it. O(points log points).
    pub fn figure(&self) -> Figure {
        let mut canvas = Canvas::new(&self.title, self.width);
        let names: Vec<&str> = self.series.iter().map(|series| series.name.as_str()).collect();
        canvas.legend(&names, |canvas, position, at| self.series[position].swatch(canvas, at));

        let extent = || self.series.iter().flat_map(Series::extent);
        let top = canvas.top + 10.0;
        let up = self.y.scale(extent().map(|point| point.1), top + HEIGHT, top);
        let ticks = up.ticks(7);
        let left = 28.0 + ticks.iter().map(|tick| width_of(&tick.1)).fold(8.0, f64::max);
        let across = self.x.scale(extent().map(|point| point.0), left, self.width - 16.0);
        let grid = ticks.iter().map(|(y, _)| format!("M{left:.0} {y:.0}H{:.0}", across.to));
        canvas.stroke(&grid.collect::<String>(), GRID, "");
        ticks.iter().for_each(|(y, text)| canvas.text(left - 5.0, *y, Anchor::End, text));
        let label = shortened(&self.y.label, HEIGHT + 20.0);
        canvas.upright(10.0, top + HEIGHT / 2.0, Anchor::Middle, &label);
        canvas.top = top + HEIGHT;
        across.draw_below(&mut canvas, top);

        self.series.iter().for_each(|series| series.draw(&mut canvas, &across, &up));
        canvas.finish()
    }
}
