use ndarray::{ArrayView1, Axis};

use crate::Error;
use crate::check::{require, require_cells};

/// The rows, ascending, whose score is strictly above the given percentile of
/// all scores, as NumPy interpolates it. O(n).
///
/// # Errors
/// [`Error::Param`] unless `percentile` is from 0 to 100, and [`Error::Value`] for a NaN score.
pub fn above_percentile(scores: ArrayView1<f64>, percentile: f64) -> Result<Vec<usize>, Error> {
    require((0.0..=100.0).contains(&percentile), "percentile", "from 0 to 100", percentile)?;
    require_cells(scores.insert_axis(Axis(1)), "a number", |score| !score.is_nan())?;
    let Some(last) = scores.len().checked_sub(1) else {
        return Ok(Vec::new());
    };
    // No score lies between the two that the percentile interpolates, so the lower one will do.
    let rank = (percentile * last as f64 / 100.0) as usize;
    let cut = *scores.to_vec().select_nth_unstable_by(rank, f64::total_cmp).1;
    Ok((0..scores.len()).filter(|&row| scores[row] > cut).collect())
}
