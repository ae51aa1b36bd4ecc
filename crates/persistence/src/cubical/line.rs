//! Persistence in one dimension. Each maximum joins the two components beside it, and a stack
//! holds the maxima that wait for a higher one.

use tipoff_core::{Cancelled, Stage, Watch};

use super::sweep::{Entry, Sweep};

const CHUNK: usize = 4096;

pub(super) fn pair(sweep: &mut Sweep, watch: &dyn Watch) -> Result<(), Cancelled> {
    let (values, sign) = (sweep.values, sweep.params.direction.sign());
    let stage = Stage::new("pairing cells", values.len(), watch);
    // Each maximum that waits, after the oldest cell to its left.
    let mut waiting: Vec<(Entry, Entry)> = Vec::new();
    let mut join = |sweep: &mut Sweep, mut oldest: Entry, maximum: Entry| {
        while let Some((left, saddle)) = waiting.pop_if(|top| top.1 < maximum) {
            sweep.record(0, left.max(oldest), saddle);
            oldest = left.min(oldest);
        }
        waiting.push((oldest, maximum));
        oldest
    };
    let (mut turns, mut was_rising, mut minimum) = ([0_u32; CHUNK + 1], false, None);
    sweep.reserve(0, values.len() / 4);
    for first in (0..values.len()).step_by(CHUNK) {
        let (end, mut count) = (values.len().min(first + CHUNK), 0);
        for cell in first..end {
            let rises = values.get(cell + 1).is_none_or(|next| sign * next >= sign * values[cell]);
            turns[count] = cell as u32;
            count += usize::from(rises != std::mem::replace(&mut was_rising, rises));
        }
        for turn in turns[..count].iter().map(|&cell| cell as usize) {
            match minimum.take() {
                Some(oldest) => _ = join(sweep, oldest, sweep.entry(turn)),
                None => minimum = Some(sweep.entry(turn)),
            }
        }
        stage.advance(end - first)?;
    }
    if let Some(last) = minimum {
        let oldest = join(sweep, last, Entry::NEVER);
        sweep.record(0, oldest, Entry::NEVER);
    }
    Ok(())
}
