use std::collections::BTreeSet;

use super::Colour;
use super::axis::Scale;
use super::canvas::{Canvas, rectangle, tenths};

type Point = (f64, f64);

/// The outline of a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// A small dot, for many points.
    Dot,
    /// A circle.
    Circle,
    /// A square.
    Square,
    /// A triangle that points up.
    Up,
    /// A triangle that points down.
    Down,
    /// A diamond.
    Diamond,
}

impl Shape {
    pub(super) fn nth(position: usize) -> Self {
        [Self::Circle, Self::Square, Self::Up, Self::Diamond, Self::Down][position % 5]
    }

    /// Draws one mark for each pixel that has a point.
    pub(super) fn draw(self, canvas: &mut Canvas, colour: &str, at: impl Iterator<Item = Point>) {
        let pixels: BTreeSet<_> = at.map(|(x, y)| (x.round() as i32, y.round() as i32)).collect();
        let path = |(right, down): (i32, i32), outline: &str| -> String {
            pixels.iter().map(|(x, y)| format!("M{} {}{outline}", x + right, y + down)).collect()
        };
        let round = |size| format!(r#" stroke-width="{size}" stroke-linecap="round""#);
        let rim = r##" stroke="#fff" stroke-width=".6""##;
        match self {
            Self::Dot => canvas.stroke(&path((0, 0), "h0"), colour, &round(4)),
            Self::Circle => canvas.stroke(&path((0, 0), "h0"), colour, &round(7)),
            Self::Square => canvas.fill(&path((-3, -3), "h7v7h-7z"), colour, rim),
            Self::Up => canvas.fill(&path((0, -6), "l5 10h-10z"), colour, rim),
            Self::Down => canvas.fill(&path((0, 6), "l5-10h-10z"), colour, rim),
            Self::Diamond => canvas.fill(&path((0, -5), "l5 5-5 5-5-5z"), colour, rim),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Line,
    Area,
    Marks,
    Bars(f64),
    Verticals,
    Horizontals,
}

/// Points of a [`Chart`](super::Chart) that are drawn alike. One with an empty name
/// stays out of the legend.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub(super) name: String,
    points: Vec<Point>,
    colour: Colour,
    style: Style,
    shape: Option<Shape>,
    dash: usize,
}

impl Series {
    /// A line through `points` in their order, broken at any that is not finite.
    pub fn line(name: &str, colour: Colour, points: impl IntoIterator<Item = Point>) -> Self {
        let points = points.into_iter().collect();
        Self { name: name.into(), points, colour, style: Style::Line, shape: None, dash: 0 }
    }

    /// A line, tinted down to zero.
    pub fn area(name: &str, colour: Colour, points: impl IntoIterator<Item = Point>) -> Self {
        Self { style: Style::Area, ..Self::line(name, colour, points) }
    }

    /// A mark at each point.
    pub fn marks(
        name: &str,
        colour: Colour,
        shape: Shape,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        Self { style: Style::Marks, ..Self::line(name, colour, points).marked(shape) }
    }

    /// A bar from zero to each point, `width` wide in the units of x.
    pub fn bars(
        name: &str,
        colour: Colour,
        width: f64,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        Self { style: Style::Bars(width), ..Self::line(name, colour, points) }
    }

    /// A rule from top to bottom at each x.
    pub fn verticals(name: &str, colour: Colour, at: impl IntoIterator<Item = f64>) -> Self {
        let points = at.into_iter().map(|x| (x, f64::NAN));
        Self { style: Style::Verticals, ..Self::line(name, colour, points) }
    }

    /// A rule from side to side at each y.
    pub fn horizontals(name: &str, colour: Colour, at: impl IntoIterator<Item = f64>) -> Self {
        let points = at.into_iter().map(|y| (f64::NAN, y));
        Self { style: Style::Horizontals, ..Self::line(name, colour, points) }
    }

    /// Also marks each point.
    #[must_use]
    pub fn marked(self, shape: Shape) -> Self {
        Self { shape: Some(shape), ..self }
    }

    /// Uses one of four dash patterns, of which 0 is solid.
    #[must_use]
    pub fn dashed(self, pattern: usize) -> Self {
        Self { dash: pattern, ..self }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// The points that the axes must reach.
    pub(super) fn extent(&self) -> impl Iterator<Item = Point> {
        let half = if let Style::Bars(width) = self.style { width / 2.0 } else { 0.0 };
        let stands = matches!(self.style, Style::Bars(_) | Style::Area);
        let corners =
            move |&(x, y): &Point| [(x - half, y), (x + half, if stands { 0.0 } else { y })];
        self.points.iter().flat_map(corners)
    }

    fn pen(&self) -> String {
        let width = match (self.style, self.points.len()) {
            (Style::Verticals, 9..) => r#""1" opacity=".45""#,
            (Style::Line, 400..) => r#""1.2""#,
            _ => r#""1.7""#,
        };
        let dash = ["none", "6 3", "2 3", "8 3 2 3"][self.dash % 4];
        format!(r#" stroke-width={width} stroke-linejoin="round" stroke-dasharray="{dash}""#)
    }

    pub(super) fn swatch(&self, canvas: &mut Canvas, (x, y): Point) {
        let (colour, x, y) = (self.colour.hex(), x.round(), y.round());
        match self.style {
            Style::Marks => {}
            Style::Bars(_) => canvas.fill(&rectangle(x - 5.0, y - 5.0, 10.0, 10.0), colour, ""),
            Style::Verticals => canvas.stroke(&format!("M{x} {}v12", y - 6.0), colour, &self.pen()),
            _ => canvas.stroke(&format!("M{} {y}h20", x - 10.0), colour, &self.pen()),
        }
        self.shape.iter().for_each(|shape| shape.draw(canvas, colour, [(x, y)].into_iter()));
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, across: &Scale, up: &Scale) {
        let colour = self.colour.hex();
        let pixel = |&(x, y): &Point| across.pixel(x).zip(up.pixel(y));
        let pixels: Vec<Option<Point>> = self.points.iter().map(pixel).collect();
        let zero = up.pixel(0.0).unwrap_or(up.from);
        match self.style {
            Style::Marks => {}
            Style::Line | Style::Area => {
                let path: String = pixels.split(Option::is_none).map(polyline).collect();
                let ends = pixels.iter().flatten().next().zip(pixels.iter().flatten().last());
                if let (Style::Area, Some((first, _))) = (self.style, ends) {
                    let closed = format!("{path}V{zero:.0}H{:.0}z", first.0);
                    canvas.fill(&closed, colour, r#" opacity=".18""#);
                }
                canvas.stroke(&path, colour, &self.pen());
            }
            Style::Bars(width) => {
                let bar = |&(x, y): &Point| {
                    let (left, right) =
                        (across.pixel(x - width / 2.0)?, across.pixel(x + width / 2.0)?);
                    let (y, width) =
                        (up.pixel(y).filter(|y| (y - zero).abs() > 0.05)?, right - left);
                    Some(rectangle(left, y, (width - 1.0).max(width.min(2.0)).max(1.0), zero - y))
                };
                canvas.fill(&self.points.iter().filter_map(bar).collect::<String>(), colour, "");
            }
            Style::Verticals => {
                let at = self.points.iter().filter_map(|point| across.pixel(point.0));
                let at: BTreeSet<i32> = at.map(|x| x.round() as i32).collect();
                let rules = at.iter().map(|x| format!("M{x} {:.0}V{:.0}", up.to, up.from));
                canvas.stroke(&rules.collect::<String>(), colour, &self.pen());
            }
            Style::Horizontals => {
                let at = self.points.iter().filter_map(|point| up.pixel(point.1));
                let rules = at.map(|y| format!("M{:.0} {y:.0}H{:.0}", across.from, across.to));
                canvas.stroke(&rules.collect::<String>(), colour, &self.pen());
            }
        }
        if let Some(shape) = self.shape {
            shape.draw(canvas, colour, pixels.into_iter().flatten());
        }
    }
}

/// A path whose length is bounded by the pixels it crosses. Of the points in one
/// column the ends and the extremes stay, so no spike is lost.
fn polyline(pixels: &[Option<Point>]) -> String {
    let round = if pixels.len() > 200 { f64::round } else { tenths };
    let points: Vec<Point> = pixels.iter().flatten().map(|&(x, y)| (round(x), round(y))).collect();
    let mut kept = Vec::new();
    for column in points.chunk_by(|a, b| a.0 == b.0) {
        let height = |a: &usize, b: &usize| column[*a].1.total_cmp(&column[*b].1);
        let (low, high) = ((0..column.len()).min_by(height), (0..column.len()).max_by(height));
        let mut telling = [0, low.unwrap_or(0), high.unwrap_or(0), column.len() - 1];
        telling.sort_unstable();
        kept.extend(telling.map(|at| column[at]));
    }
    kept.dedup();
    let [(x, y), _, ..] = kept[..] else { return String::new() };
    let steps = kept
        .windows(2)
        .map(|p| format!(" {} {}", tenths(p[1].0 - p[0].0), tenths(p[1].1 - p[0].1)));
    format!("M{x} {y}l{}", steps.collect::<String>().replace(" -", "-"))
}
