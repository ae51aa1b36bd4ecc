//! Persistence in two dimensions.
//!
//! Only a saddle, whose earlier neighbours fall into several pieces, can join
//! components. Each piece is followed downhill to a minimum, and union-find runs
//! on those minima alone. The loops of a level set are the bounded components of
//! its complement, so the same steps taken uphill, in reverse order, give H1.

use std::cmp::Reverse;

use tipoff_core::{Cancelled, Stage, Watch};

use super::basins::Basins;
use super::components::Components;
use super::link::{Adjacency, earlier_neighbours};
use super::sweep::{Entry, Sweep};

/// A way through a saddle. One with k pieces has k − 1 of them.
#[derive(Clone, Copy)]
struct Pass {
    saddle: Entry,
    /// The basins of the minima that it joins.
    below: [u32; 2],
    /// Those of the maxima, if H1 is wanted.
    above: [u32; 2],
}

pub(super) fn pair(columns: usize, sweep: &mut Sweep, watch: &dyn Watch) -> Result<(), Cancelled> {
    let stage = Stage::new("pairing cells", 2, watch);
    let links = earlier_neighbours(sweep.values, columns, sweep.params.direction);
    let [inside, complement] = Adjacency::of(sweep.params.connectivity);
    let saddles = saddles(&links, columns, inside);
    let basins = |adjacency, uphill| Basins::new(&links, columns, adjacency, uphill, saddles.len());
    let mut minima = basins(inside, false);
    let mut maxima = sweep.wants(1).then(|| basins(complement, true));

    let mut passes = Vec::with_capacity(saddles.len() + saddles.len() / 2);
    for [pixel, cell] in saddles.into_iter().map(|saddle| saddle.map(|number| number as usize)) {
        for nth in 1..inside.pieces[usize::from(links[pixel])].count_ones() {
            let below = minima.joined_by(pixel, nth, sweep);
            let above =
                maxima.as_mut().map_or([0; 2], |maxima| maxima.joined_by(pixel, nth, sweep));
            passes.push(Pass { saddle: sweep.entry(cell), below, above });
        }
    }
    let first_pixel = minima.reached_from(columns + 3, sweep);
    let (minima, maxima) = (minima.into_extrema(), maxima.map(Basins::into_extrema));
    let mut order = order_of_entry(&passes);
    stage.advance(1)?;

    let mut components = Components::new(minima.len());
    sweep.reserve(0, minima.len());
    for_each_in(&order, &passes, |Pass { saddle, below: [a, b], .. }| {
        if let Some(younger) = components.merge(a, b, |basin| minima[basin as usize]) {
            sweep.record(0, minima[younger as usize], saddle);
        }
    });
    sweep.record(0, minima[components.oldest(first_pixel) as usize], Entry::NEVER);

    if let Some(maxima) = maxima {
        order.reverse();
        let mut components = Components::new(maxima.len());
        sweep.reserve(1, maxima.len());
        for_each_in(&order, &passes, |Pass { saddle, above: [a, b], .. }| {
            if let Some(younger) = components.merge(a, b, |basin| Reverse(maxima[basin as usize])) {
                sweep.record(1, saddle, maxima[younger as usize]);
            }
        });
    }
    stage.advance(1)
}

/// Each saddle's number among the links and in the field, in row-major order.
fn saddles(links: &[u8], columns: usize, adjacency: &Adjacency) -> Vec<[u32; 2]> {
    let (mut saddles, width) = (Vec::new(), columns + 2);
    let is_saddle = |link: u8| adjacency.pieces[usize::from(link)] != 0;
    for (row, line) in links[width..links.len() - width].chunks_exact(width).enumerate() {
        for (run, links) in line[1..].chunks(32).enumerate() {
            // In a smooth field most runs repeat one link, which one comparison shows.
            if links == [links[0]; 32] && !is_saddle(links[0]) {
                continue;
            }
            let mut found =
                links.iter().rev().fold(0, |bits, &link| bits << 1 | u32::from(is_saddle(link)));
            while found != 0 {
                let column = 32 * run + found.trailing_zeros() as usize;
                found &= found - 1;
                saddles.push(
                    [(row + 1) * width + column + 1, row * columns + column].map(|n| n as u32),
                );
            }
        }
    }
    saddles
}

/// The positions of the passes, earliest first. Bare integers sort several times
/// faster than records, so a position takes the place of its time's last bits,
/// and the few passes that then tie are put right afterwards.
fn order_of_entry(passes: &[Pass]) -> Vec<u64> {
    let position = passes.len().next_power_of_two() as u64 - 1;
    let keys = passes.iter().zip(0..).map(|(pass, at)| pass.saddle.time & !position | at);
    let mut keys: Vec<u64> = keys.collect();
    keys.sort_unstable();
    for tied in keys.chunk_by_mut(|a, b| a ^ b <= position).filter(|tied| tied.len() > 1) {
        tied.sort_unstable_by_key(|key| passes[(key & position) as usize].saddle);
    }
    keys.iter_mut().for_each(|key| *key &= position);
    keys
}

/// Fetches the passes in batches, so that their cache misses overlap.
fn for_each_in(order: &[u64], passes: &[Pass], mut visit: impl FnMut(Pass)) {
    let mut batch = Vec::new();
    for positions in order.chunks(256) {
        batch.extend(positions.iter().map(|&at| passes[at as usize]));
        batch.drain(..).for_each(&mut visit);
    }
}
