use tipoff::ndarray::ArrayView2;

use super::canvas::{Anchor, Canvas, NARROW, rectangle, shortened, width_of};
use super::colour::{PURPLE_TO_ORANGE, step};
use super::{Axis, Colour, Figure};

const CELL: f64 = 15.0;
const TREE: f64 = 130.0;

/// A heatmap of the correlations among `names`, ordered by the dendrogram beside it.
///
/// Each of `merges` joins two clusters at a height, numbered as in SciPy: below n a
/// feature, and n + i the result of merge i. `cut` is drawn as a rule. A merge of
/// clusters that are unknown or already taken is left out. O(n²).
pub fn correlations(
    names: &[&str],
    matrix: ArrayView2<f64>,
    merges: &[([usize; 2], f64)],
    cut: Option<f64>,
) -> Figure {
    let (order, merges) = leaves(names.len(), merges);
    let names: Vec<String> = order.iter().map(|&at| shortened(names[at], 190.0)).collect();
    let label = names.iter().map(|name| width_of(name)).fold(0.0, f64::max);
    let (left, side) = (label + 10.0, CELL * names.len() as f64);
    let mut canvas =
        Canvas::new("Correlation between features", (left + side + TREE + 30.0).max(NARROW));
    canvas.colour_bar("Correlation", PURPLE_TO_ORANGE, ["-1", "+1"]);

    let top = canvas.top + 4.0;
    let mut cells = vec![String::new(); PURPLE_TO_ORANGE.len()];
    let mut middles = vec![(0.0, 0.0); order.len()];
    for (row, (&feature, name)) in order.iter().zip(&names).enumerate() {
        let offset = CELL * row as f64;
        middles[feature] = (0.0, top + offset + CELL / 2.0);
        canvas.text(left - 5.0, middles[feature].1, Anchor::End, name);
        canvas.upright(left + offset + CELL / 2.0, top + side + 5.0, Anchor::End, name);
        for (column, &other) in order.iter().enumerate() {
            if let Some(value) = matrix.get((feature, other)).filter(|value| value.is_finite()) {
                let cell = rectangle(
                    left.round() + CELL * column as f64,
                    top + offset,
                    CELL - 1.0,
                    CELL - 1.0,
                );
                cells[step(value.midpoint(1.0))] += &cell;
            }
        }
    }
    cells.iter().zip(PURPLE_TO_ORANGE).for_each(|(cells, colour)| canvas.fill(cells, colour, ""));

    canvas.top = top + side;
    let axis = Axis::new("Distance").including([0.0]);
    let heights = merges.iter().flatten().map(|merge| merge.1).chain(cut);
    let scale = axis.scale(heights, left + side + 14.0, canvas.width - 16.0);
    scale.draw_below(&mut canvas, top);
    let pixel = |height: f64| scale.pixel(height).unwrap_or(scale.to);
    let mut branches = String::new();
    for merge in &merges {
        let Some((clusters, height)) = *merge else {
            middles.push((0.0, 0.0));
            continue;
        };
        let [(a, upper), (b, lower)] = clusters.map(|cluster| middles[cluster]);
        let (a, joint, b) = (pixel(a), pixel(height), pixel(b));
        branches += &format!("M{a:.0} {upper:.0}H{joint:.0}V{lower:.0}H{b:.0}");
        middles.push((height, upper.midpoint(lower)));
    }
    canvas.stroke(&branches, Colour::Ink.hex(), "");
    if let Some(x) = cut.and_then(|cut| scale.pixel(cut)) {
        let dashed = r#" stroke-width="1.5" stroke-dasharray="5 3""#;
        canvas.stroke(&format!("M{x:.0} {top:.0}v{side}"), Colour::Blue.hex(), dashed);
    }
    canvas.top = canvas.top.max(top + side + label + 8.0);
    canvas.finish()
}

type Merge = ([usize; 2], f64);

/// The order in which no branches cross, and the merges that can be drawn.
fn leaves(count: usize, merges: &[Merge]) -> (Vec<usize>, Vec<Option<Merge>>) {
    let mut clusters: Vec<Vec<usize>> = (0..count).map(|leaf| vec![leaf]).collect();
    let mut sound = Vec::new();
    for &(parts, height) in merges {
        let free = |&part: &usize| clusters.get(part).is_some_and(|leaves| !leaves.is_empty());
        let fits = parts[0] != parts[1] && parts.iter().all(free);
        let joined = fits.then(|| parts.map(|part| std::mem::take(&mut clusters[part])).concat());
        clusters.push(joined.unwrap_or_default());
        sound.push(fits.then_some((parts, height)));
    }
    (clusters.concat(), sound)
}

#[cfg(test)]
mod tests {
    #[test]
    fn merged_features_are_neighbours() {
        let merges = [([0, 3], 0.1), ([1, 2], 0.2), ([0, 9], 0.3), ([4, 5], 1.0)];
        let (order, sound) = super::leaves(4, &merges);
        assert_eq!(order, [0, 3, 1, 2]);
        assert_eq!(
            sound.iter().map(Option::is_some).collect::<Vec<_>>(),
            [true, true, false, true]
        );
    }
}
