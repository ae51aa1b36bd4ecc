use super::axis::{range, round_step, usable};
use super::{Axis, Chart, Colour, Figure, Series, Shape};
use crate::words::whole;

/// Counts `values` in up to 25 bins of a round width. `counted` labels the counts.
pub fn histogram(title: &str, label: &str, counted: &str, values: &[f64]) -> Figure {
    let (low, high) = range(values.iter().copied()).unwrap_or((0.0, 0.0));
    let values = values.iter().filter(|value| usable(**value));
    let are_whole = values.clone().all(|value| value.fract() == 0.0);
    let least = if are_whole { 1.0 } else { (1e-6 * high.abs()).max(1e-12) };
    let width = round_step(((high - low) / 24.0).max(least));
    let bin = |value: f64| (value / width + 1e-9).floor();
    let mut counts = [0.0; 26];
    values.for_each(|&value| counts[((bin(value) - bin(low)) as usize).min(25)] += 1.0);
    // A bin of one whole number stands on that number.
    let middle = if are_whole && width == 1.0 { 0.0 } else { 0.5 };
    let bars = (0..).zip(counts).filter(|bar| bar.1 > 0.0);
    let bars = bars.map(|(at, count)| ((bin(low) + f64::from(at) + middle) * width, count));
    let x = if are_whole { Axis::whole(label) } else { Axis::new(label) };
    Chart::new(
        title,
        x.including([low - width, high + width]),
        Axis::whole(counted).including([0.0]),
    )
    .with(Series::bars("", Colour::Blue, width, bars))
    .figure()
}

/// A Gaussian kernel density for each named group, with Silverman's bandwidth.
/// Counts are smoothed over at least half a unit, and reflected at zero. The axis covers the
/// middle 99% of each group, so that outliers do not squeeze the curves. O(values).
pub fn densities(title: &str, label: &str, groups: &[(&str, &[f64])]) -> Figure {
    let all = || groups.iter().flat_map(|group| group.1).copied().filter(|value| usable(*value));
    let are_counts = all().all(|value| value >= 0.0 && value.fract() == 0.0);
    let (low, high) = range(groups.iter().flat_map(|group| bulk(group.1))).unwrap_or((0.0, 1.0));
    let margin =
        ((high - low) / 10.0).max(if are_counts { 1.0 } else { 1e-6 * high.abs().max(1e-6) });
    let span = (if are_counts { 0.0 } else { low - margin }, high + margin);
    let mut chart = Chart::new(title, Axis::new(label), Axis::new("Density").including([0.0]));
    for (position, (name, values)) in groups.iter().enumerate() {
        let values: Vec<f64> = values.iter().copied().filter(|value| usable(*value)).collect();
        let name = format!("{name} ({})", whole(values.len()));
        let curve = density(&values, span, are_counts);
        chart = chart.with(Series::area(&name, Colour::nth(position), curve).dashed(position));
    }
    chart.figure()
}

/// The least and the greatest of the middle 99% of `values`, if there are any.
fn bulk(values: &[f64]) -> Vec<f64> {
    let mut values: Vec<f64> = values.iter().copied().filter(|value| usable(*value)).collect();
    let Some(last) = values.len().checked_sub(1) else { return values };
    let tail = values.len() / 200;
    [tail, last - tail].map(|rank| *values.select_nth_unstable_by(rank, f64::total_cmp).1).into()
}

fn density(values: &[f64], (low, high): (f64, f64), are_counts: bool) -> Vec<(f64, f64)> {
    const STEPS: usize = 199;
    if values.is_empty() {
        return Vec::new();
    }
    let (count, step) = (values.len() as f64, (high - low) / STEPS as f64);
    let mean = values.iter().sum::<f64>() / count;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
    let least = if are_counts { step.max(0.5) } else { step };
    let bandwidth = (1.06 * deviation * count.powf(-0.2)).max(least);
    let mut counts = [0.0; STEPS + 1];
    let shown = values.iter().filter(|value| (low..=high).contains(*value));
    shown.for_each(|v| counts[(((v - low) / step).round() as usize).min(STEPS)] += 1.0);
    let place = |at: usize| low + at as f64 * step;
    let kernel = |gap: f64| {
        (-0.5 * (gap / bandwidth).powi(2)).exp() / bandwidth / std::f64::consts::TAU.sqrt()
    };
    let height = |x: f64| {
        let from =
            |at| kernel(x - place(at)) + if are_counts { kernel(x + place(at)) } else { 0.0 };
        counts.iter().enumerate().map(|(at, count)| count * from(at)).sum::<f64>() / count
    };
    (0..=STEPS).map(|at| (place(at), height(place(at)))).collect()
}

/// Each group's p-values in rising order, on a log scale, with a rule at each named
/// threshold. The legend counts the first group's p-values at or under each.
pub fn p_values(title: &str, groups: &[(&str, &[f64])], thresholds: &[(&str, f64)]) -> Figure {
    const FLOOR: f64 = 1e-20;
    let x = Axis::new("Share of the group, by rising p-value (%)").including([0.0, 100.0]);
    let mut chart = Chart::new(title, x, Axis::log("p-value (log scale)").including([1.0, 0.1]));
    for (position, (name, threshold)) in thresholds.iter().enumerate() {
        let first = groups.first().map_or(&[][..], |group| group.1);
        let under = first.iter().filter(|p| *p <= threshold).count();
        let name = format!("{name}: {} of {}", whole(under), whole(first.len()));
        chart =
            chart.with(Series::horizontals(&name, Colour::Ink, [*threshold]).dashed(position + 1));
    }
    for (position, (name, values)) in groups.iter().enumerate() {
        let mut values: Vec<f64> =
            values.iter().copied().filter(|p| (0.0..=1.0).contains(p)).collect();
        values.sort_by(f64::total_cmp);
        let share = |rank: usize| 100.0 * (rank as f64 + 0.5) / values.len() as f64;
        let points = values.iter().enumerate().map(|(rank, p)| (share(rank), p.max(FLOOR)));
        chart =
            chart.with(Series::marks(name, Colour::nth(position), Shape::nth(position), points));
    }
    chart.figure()
}

#[cfg(test)]
mod tests {
    use super::{bulk, density};

    #[test]
    fn an_outlier_is_off_the_axis_and_takes_its_mass_with_it() {
        let values: Vec<f64> = (0..199).map(f64::from).chain([1e4]).collect();
        assert_eq!(bulk(&values), [1.0, 198.0]);
        let curve = density(&values, (-2000.0, 2000.0), false);
        let mass = curve.iter().map(|p| p.1 * (curve[1].0 - curve[0].0)).sum::<f64>();
        assert!((mass - 0.995).abs() < 1e-4, "{mass}");
    }

    #[test]
    fn a_density_holds_all_the_mass_and_keeps_the_mean() {
        let values = [1.0, 2.0, 2.5, 4.0, 8.0];
        let curve = density(&values, (-15.0, 25.0), false);
        let step = curve[1].0 - curve[0].0;
        assert!((curve.iter().map(|p| p.1 * step).sum::<f64>() - 1.0).abs() < 1e-6);
        assert!((curve.iter().map(|p| p.0 * p.1 * step).sum::<f64>() - 3.5).abs() < step);

        let counts = density(&[0.0, 0.0, 1.0], (0.0, 10.0), true);
        let mass = counts.windows(2).map(|p| (p[1].0 - p[0].0) * p[0].1.midpoint(p[1].1));
        assert!((mass.sum::<f64>() - 1.0).abs() < 1e-3);
    }
}
