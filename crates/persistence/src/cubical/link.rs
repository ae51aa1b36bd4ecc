//! What the eight neighbours of a pixel say about it. A set of neighbours is a
//! byte, with one bit for each entry of [`NEIGHBOURS`].

use fearless_simd::{Level, dispatch};

use crate::{Connectivity, Direction};

/// Offsets in rows and columns. Those that share a face come first, and among
/// them those in the same row, so that the lowest bit is the cheapest step.
pub(super) const NEIGHBOURS: [(isize, isize); 8] =
    [(0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)];

/// One connectivity, tabulated.
pub(super) struct Adjacency {
    /// The neighbours that touch the pixel.
    pub touching: u8,
    /// For each set of neighbours, one touching member of each of its connected
    /// pieces; or 0 if it has under two, so that the pixel joins nothing.
    pub pieces: [u8; 256],
}

static CORNERS: Adjacency = Adjacency::tabulate(0xFF, 2);
static FACES: Adjacency = Adjacency::tabulate(0x0F, 1);

impl Adjacency {
    /// That of a level set, then that of its complement.
    pub fn of(connectivity: Connectivity) -> [&'static Self; 2] {
        match connectivity {
            Connectivity::Corners => [&CORNERS, &FACES],
            Connectivity::Faces => [&FACES, &CORNERS],
        }
    }

    /// Two pixels are joined if their squared distance is at most `reach`.
    const fn tabulate(touching: u8, reach: isize) -> Self {
        let mut pieces = [0; 256];
        let mut set = 0;
        while set < 256 {
            let (mut left, mut seeds) = (set as u8, 0_u8);
            while left & touching != 0 {
                let seed = 1 << left.trailing_zeros();
                seeds |= seed;
                left &= !Self::piece(seed, left, reach);
            }
            pieces[set] = if seeds.count_ones() > 1 { seeds } else { 0 };
            set += 1;
        }
        Self { touching, pieces }
    }

    const fn piece(seed: u8, set: u8, reach: isize) -> u8 {
        let (mut piece, mut pending) = (seed, seed);
        while pending != 0 {
            let (row, column) = NEIGHBOURS[pending.trailing_zeros() as usize];
            pending &= pending - 1;
            let mut other = 0;
            while other < 8 {
                let (r, c) = NEIGHBOURS[other];
                if (row - r).pow(2) + (column - c).pow(2) <= reach {
                    pending |= 1 << other & set & !piece;
                    piece |= pending;
                }
                other += 1;
            }
        }
        piece
    }
}

/// The link of a pixel outside the field, which all its neighbours precede.
pub(super) const OUTSIDE: u8 = 0xFF;

/// For each pixel, the neighbours that enter before it. The result has a frame
/// of [`OUTSIDE`] pixels, so its rows are `columns + 2` long.
pub(super) fn earlier_neighbours(values: &[f64], columns: usize, direction: Direction) -> Vec<u8> {
    let level = Level::new();
    match direction {
        Direction::Sublevel => dispatch!(level, _ => links::<false>(values, columns)),
        Direction::Superlevel => dispatch!(level, _ => links::<true>(values, columns)),
    }
}

#[inline(always)] // So that it is compiled for the caller's SIMD level.
fn links<const FALLING: bool>(values: &[f64], columns: usize) -> Vec<u8> {
    let rows = values.len() / columns;
    let mut links = vec![OUTSIDE; (rows + 2) * (columns + 2)];
    // NaN loses every comparison, so the outside precedes nothing.
    let outside = vec![f64::NAN; columns];
    let line = |row: usize| if row < rows { &values[row * columns..][..columns] } else { &outside };
    for row in 0..rows {
        let (above, here, below) = (line(row.wrapping_sub(1)), line(row), line(row + 1));
        let out = &mut links[(row + 1) * (columns + 2) + 1..][..columns];
        for column in [0, columns - 1] {
            let near = |line: &[f64]| {
                [column.wrapping_sub(1), column, column + 1]
                    .map(|column| line.get(column).copied().unwrap_or(f64::NAN))
            };
            out[column] = link::<FALLING>(&near(above), &near(here), &near(below));
        }
        let windows = above.windows(3).zip(here.windows(3)).zip(below.windows(3));
        for (out, ((above, here), below)) in out[1..].iter_mut().zip(windows) {
            *out = link::<FALLING>(above, here, below);
        }
    }
    links
}

#[inline(always)]
fn link<const FALLING: bool>(above: &[f64], here: &[f64], below: &[f64]) -> u8 {
    let centre = here[1];
    // A tie goes to the neighbour that comes first in row-major order.
    let before = |value: f64| u64::from(if FALLING { value >= centre } else { value <= centre });
    let after = |value: f64| u64::from(if FALLING { value > centre } else { value < centre });
    (before(here[0])
        | after(here[2]) << 1
        | before(above[1]) << 2
        | after(below[1]) << 3
        | before(above[0]) << 4
        | before(above[2]) << 5
        | after(below[0]) << 6
        | after(below[2]) << 7) as u8
}
