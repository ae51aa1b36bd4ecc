use super::axis::{range, usable};
use super::canvas::{Canvas, NARROW, rectangle};
use super::{Axis, Chart, Colour, Figure, Series, Shape};

/// Named bars, such as the loops of one diagram: each a birth and, unless it is endless, a death.
pub type Bars<'a> = (&'a str, Vec<(f64, Option<f64>)>);

/// Bars drawn for each name in a barcode.
const MOST_BARS: usize = 30;

/// The range of all levels, and where endless bars stop: a little past it, on the side of the deaths.
fn reach(sets: &[Bars]) -> ((f64, f64), f64) {
    let bars = || sets.iter().flat_map(|set| &set.1);
    let levels = bars().flat_map(|&(birth, death)| [birth, death.unwrap_or(birth)]);
    let (low, high) = range(levels).unwrap_or((0.0, 1.0));
    let falls = bars().any(|&(birth, death)| death.is_some_and(|death| death < birth));
    let past = if high > low { (high - low) / 12.0 } else { high.abs().max(1e-9) };
    ((low, high), if falls { low - past } else { high + past })
}

/// Death against birth. `level` names what they measure, with its unit.
pub fn persistence_diagram(title: &str, level: &str, sets: &[Bars]) -> Figure {
    let ((low, high), end) = reach(sets);
    let endless = sets.iter().flat_map(|set| &set.1).any(|bar| bar.1.is_none());
    let chart = Chart::new(
        title,
        Axis::new(format!("Birth ({level})")),
        Axis::new(format!("Death ({level})")),
    )
    .with(Series::line("", Colour::Grey, [(low, low), (high, high)]))
    .with(Series::horizontals("never dies", Colour::Grey, endless.then_some(end)).dashed(1));
    let series = sets.iter().enumerate().map(|(position, (name, bars))| {
        let points = bars.iter().map(|&(birth, death)| (birth, death.unwrap_or(end)));
        Series::marks(name, Colour::nth(position), Shape::nth(position), points)
    });
    series.fold(chart, Chart::with).figure()
}

/// The 30 longest bars of each name, from birth to death. An endless bar ends in a diamond.
pub fn barcode(title: &str, level: &str, sets: &[Bars]) -> Figure {
    let (_, end) = reach(sets);
    let longest = |(_, bars): &Bars| {
        let mut bars: Vec<_> = bars.iter().copied().filter(|bar| usable(bar.0)).collect();
        let length = |bar: &(f64, Option<f64>)| bar.1.map_or(f64::INFINITY, |d| (d - bar.0).abs());
        bars.sort_by(|a, b| length(b).total_cmp(&length(a)));
        bars.truncate(MOST_BARS);
        bars
    };
    let drawn: Vec<_> = sets.iter().map(longest).collect();
    let names = sets.iter().map(|(name, bars)| match bars.len() {
        count if count > MOST_BARS => format!("{name} (longest {MOST_BARS} of {count})"),
        count => format!("{name} ({count})"),
    });
    let names: Vec<String> = names.collect();
    let mut canvas = Canvas::new(title, NARROW);
    canvas.legend(&names.iter().map(String::as_str).collect::<Vec<_>>(), |canvas, at, point| {
        Shape::Square.draw(canvas, Colour::nth(at).hex(), [point].into_iter());
    });

    let axis = Axis::new(format!("Birth to death ({level})"));
    let levels = drawn.iter().flatten().flat_map(|bar| [bar.0, bar.1.unwrap_or(end)]);
    let scale = axis.scale(levels, 20.0, NARROW - 20.0);
    let rows = drawn.iter().map(|bars| bars.len() + 1).sum::<usize>().max(1) as f64;
    let (top, row) = (canvas.top + 8.0, (220.0 / rows).clamp(3.0, 14.0));
    canvas.top = top + rows * row;
    scale.draw_below(&mut canvas, top);
    let mut y = top;
    for (position, bars) in drawn.iter().enumerate() {
        let (colour, mut path, mut ends) = (Colour::nth(position).hex(), String::new(), Vec::new());
        for &(birth, death) in bars {
            if let Some((from, to)) = scale.pixel(birth).zip(scale.pixel(death.unwrap_or(end))) {
                path += &rectangle(from.min(to), y, (to - from).abs().max(1.0), 0.6 * row);
                ends.extend(death.is_none().then_some((to, y + 0.3 * row)));
            }
            y += row;
        }
        canvas.fill(&path, colour, "");
        Shape::Diamond.draw(&mut canvas, colour, ends.into_iter());
        y += row;
    }
    canvas.finish()
}
