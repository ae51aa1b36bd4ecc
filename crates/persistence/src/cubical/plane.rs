//! Persistence in one and two dimensions.
//!
//! Only a saddle, whose earlier neighbours fall into several pieces, can join
//! components. Each piece is followed downhill to a minimum, and union-find runs
//! on those minima alone. The loops of a level set are the bounded components of
//! its complement, so the same steps taken uphill, in reverse order, give H1.

use tipoff_core::{Cancelled, Stage, Watch};

use super::Sweep;
use super::components::Components;
use super::link::{Adjacency, NEIGHBOURS, earlier_neighbours};

pub(super) fn pair(columns: usize, sweep: &mut Sweep, watch: &dyn Watch) -> Result<(), Cancelled> {
    let stage = Stage::new("pairing cells", sweep.found.diagrams.len(), watch);
    let links = earlier_neighbours(sweep.values, columns, sweep.params.direction);
    let [inside, complement] = Adjacency::of(sweep.params.connectivity);
    let saddles = saddles(&links, columns, inside);

    let mut basins = Basins::new(&links, columns, inside, false);
    let first_pixel = basins.reached_from(columns + 3, sweep);
    let mut components = basins.merge(&saddles, sweep, |sweep, minimum, saddle| {
        sweep.record(0, minimum, Some(saddle));
    });
    sweep.record(0, basins.cell(components.oldest(first_pixel)), None);
    stage.advance(1)?;

    if sweep.wants(1) {
        drop(basins);
        let mut basins = Basins::new(&links, columns, complement, true);
        basins.merge(&saddles, sweep, |sweep, maximum, saddle| {
            sweep.record(1, saddle, Some(maximum));
        });
        stage.advance(1)?;
    }
    Ok(())
}

/// A pixel's number in the framed array of links, and in the field.
struct Saddle {
    framed: u32,
    cell: u32,
}

fn saddles(links: &[u8], columns: usize, adjacency: &Adjacency) -> Vec<Saddle> {
    let mut saddles = Vec::new();
    let width = columns + 2;
    let pieces = |link: &u8| adjacency.pieces[usize::from(*link)];
    for (row, line) in links[width..links.len() - width].chunks_exact(width).enumerate() {
        for (run, links) in line[1..].chunks(16).enumerate() {
            // In a smooth field most runs repeat one link, which one comparison shows.
            if links == [links[0]; 16] && pieces(&links[0]) == 0 {
                continue;
            }
            for (nth, _) in links.iter().enumerate().filter(|(_, link)| pieces(link) != 0) {
                let column = 16 * run + nth;
                let (framed, cell) = ((row + 1) * width + column + 1, row * columns + column);
                saddles.push(Saddle { framed: framed as u32, cell: cell as u32 });
            }
        }
    }
    saddles
}

/// When a cell enters: its time, then its number. Uphill, both are inverted.
type Entry = (u64, u32);

/// The extremum that each pixel drains to, found on demand.
struct Basins<'a> {
    links: &'a [u8],
    columns: usize,
    adjacency: &'a Adjacency,
    steps: [isize; 8],
    /// All ones when going uphill, else 0.
    invert: u64,
    /// Each pixel's basin, or 0 if not yet known.
    basin: Vec<u32>,
    /// The extremum of each basin. Number 0 is unused, and 1 is the outside.
    extrema: Vec<Entry>,
    path: Vec<usize>,
}

impl<'a> Basins<'a> {
    fn new(links: &'a [u8], columns: usize, adjacency: &'a Adjacency, uphill: bool) -> Self {
        Self {
            links,
            columns,
            adjacency,
            steps: NEIGHBOURS.map(|(row, column)| row * (columns as isize + 2) + column),
            invert: if uphill { u64::MAX } else { 0 },
            basin: vec![0; links.len()],
            extrema: vec![(0, 0); 2],
            path: Vec::new(),
        }
    }

    fn entry(&self, cell: usize, sweep: &Sweep) -> Entry {
        (sweep.time(cell) ^ self.invert, cell as u32 ^ self.invert as u32)
    }

    fn cell(&self, basin: u32) -> usize {
        (self.extrema[basin as usize].1 ^ self.invert as u32) as usize
    }

    fn earlier(&self, pixel: usize) -> u8 {
        self.links[pixel] ^ self.invert as u8
    }

    /// The first of a set of neighbours.
    fn step(&self, pixel: usize, neighbours: u8) -> usize {
        pixel.wrapping_add_signed(self.steps[neighbours.trailing_zeros() as usize % 8])
    }

    /// Any path through ever earlier pixels will do, as it stays in the level set.
    fn reached_from(&mut self, mut pixel: usize, sweep: &Sweep) -> u32 {
        while self.basin[pixel] == 0 {
            match self.earlier(pixel) & self.adjacency.touching {
                0 => self.basin[pixel] = self.new_basin(pixel, sweep),
                neighbours => {
                    self.path.push(pixel);
                    pixel = self.step(pixel, neighbours);
                }
            }
        }
        let basin = self.basin[pixel];
        self.path.drain(..).for_each(|passed| self.basin[passed] = basin);
        basin
    }

    fn new_basin(&mut self, pixel: usize, sweep: &Sweep) -> u32 {
        let width = self.columns + 2;
        let (row, column) = (pixel / width, pixel % width);
        if row == 0 || pixel + width >= self.links.len() || column == 0 || column == width - 1 {
            return 1;
        }
        self.extrema.push(self.entry((row - 1) * self.columns + column - 1, sweep));
        self.extrema.len() as u32 - 1
    }

    /// Passes the saddles in order, telling `ended` of each extremum whose
    /// component ends, and at which saddle.
    fn merge(
        &mut self,
        saddles: &[Saddle],
        sweep: &mut Sweep,
        ended: impl Fn(&mut Sweep, usize, usize),
    ) -> Components {
        let mut passes = Vec::with_capacity(saddles.len());
        for saddle in saddles {
            let pixel = saddle.framed as usize;
            let (time, cell) = self.entry(saddle.cell as usize, sweep);
            let mut pieces = self.adjacency.pieces[usize::from(self.earlier(pixel))];
            let first = self.reached_from(self.step(pixel, pieces), sweep);
            while pieces.count_ones() > 1 {
                pieces &= pieces - 1;
                let other = self.reached_from(self.step(pixel, pieces), sweep);
                if other != first {
                    passes.push((time, cell, first, other));
                }
            }
        }
        passes.sort_unstable_by_key(|pass| u128::from(pass.0) << 32 | u128::from(pass.1));

        let mut components = Components::new(self.extrema.len());
        for (_, saddle, a, b) in passes {
            if let Some(younger) = components.merge(a, b, |basin| self.extrema[basin as usize]) {
                ended(sweep, self.cell(younger), (saddle ^ self.invert as u32) as usize);
            }
        }
        components
    }
}
