use tipoff::ml::evaluate::CurvePoint;

use super::{Axis, Chart, Colour, Figure, Series, Shape};

const RECALL: &str = "Suspicious cases caught (%)";

fn percentage(label: &str) -> Axis {
    Axis::new(label).including([0.0, 100.0])
}

fn with_curves(chart: Chart, curves: impl Iterator<Item = (String, Vec<(f64, f64)>)>) -> Figure {
    let series = curves.enumerate().map(|(position, (name, points))| {
        let points = points.into_iter().map(|(x, y)| (100.0 * x, 100.0 * y));
        Series::line(&name, Colour::nth(position), points).dashed(position)
    });
    series.fold(chart, Chart::with).figure()
}

/// The ROC curve of each named model, from [`tipoff::ml::evaluate::curve`].
pub fn roc(models: &[(&str, &[CurvePoint])]) -> Figure {
    let chart = Chart::new("ROC curve", percentage("Lawful cases accused (%)"), percentage(RECALL))
        .with(Series::line("chance", Colour::Grey, [(0.0, 0.0), (100.0, 100.0)]));
    let curves = models.iter().map(|(name, curve)| {
        let points = curve.iter().map(|point| (point.false_positive_rate, point.recall));
        (name.to_string(), std::iter::once((0.0, 0.0)).chain(points).collect())
    });
    with_curves(chart, curves)
}

/// Precision against recall for each named model, in the steps whose area is the average precision.
pub fn precision_recall(models: &[(&str, &[CurvePoint])]) -> Figure {
    let prevalence =
        models.first().and_then(|model| model.1.last()).map(|all| 100.0 * all.precision);
    let chart = Chart::new("Precision and recall", percentage(RECALL), percentage("Precision (%)"))
        .with(Series::horizontals("chance", Colour::Grey, prevalence));
    let curves = models.iter().map(|(name, curve)| {
        let before = std::iter::once(0.0).chain(curve.iter().map(|point| point.recall));
        let steps =
            before.zip(*curve).flat_map(|(from, to)| [from, to.recall].map(|x| (x, to.precision)));
        (name.to_string(), steps.collect())
    });
    with_curves(chart, curves)
}

/// One line of scores for each name, such as accuracy against window length or
/// against the number of tasks. A point is a place on `x` and its score.
pub fn scores(title: &str, x: Axis, score: Axis, lines: &[(&str, Vec<(f64, f64)>)]) -> Figure {
    let series = lines.iter().enumerate().map(|(position, (name, points))| {
        Series::line(name, Colour::nth(position), points.iter().copied())
            .marked(Shape::nth(position))
    });
    series.fold(Chart::new(title, x, score), Chart::with).figure()
}

/// The specificity and recall, as shares, of the settings on a Pareto front, and which one was `chosen`.
pub fn pareto_front(front: &[(f64, f64)], chosen: Option<usize>) -> Figure {
    let percent = |&(x, y): &(f64, f64)| (100.0 * x, 100.0 * y);
    let mut points: Vec<_> = front.iter().map(percent).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let chosen = chosen.and_then(|at| front.get(at)).map(percent);
    Chart::new("Pareto front", Axis::new("Lawful cases cleared (%)"), Axis::new(RECALL))
        .with(Series::line("best settings", Colour::Blue, points).marked(Shape::Circle))
        .with(Series::marks("chosen", Colour::Orange, Shape::Diamond, chosen))
        .figure()
}
