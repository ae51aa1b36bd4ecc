//! Adds tabulated kernels to a field.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// Below this many additions, waking other threads costs more than it saves.
const PARALLEL_ADDITIONS: usize = 1 << 22;

/// Zeros on either side of a span's factors. Kernels whose spans differ by no more
/// are added together, which saves most loads and stores of the field.
pub(super) const SLACK: usize = 16;

/// The cells that a kernel reaches along one axis.
pub(super) struct Span {
    pub cells: Range<usize>,
    pub first_factor: usize,
}

pub(super) struct Kernel {
    pub height: f64,
    pub spans: [Span; 3],
}

pub(super) struct Batch {
    pub shape: [usize; 3],
    pub kernels: Vec<Kernel>,
    pub factors: Vec<f64>,
}

impl Batch {
    /// Fills the field one band of the first axis at a time, in which kernels
    /// come from left to right, so that the cells being added to stay in cache.
    pub fn add_to(mut self, field: &mut [f64]) {
        self.kernels.sort_by_key(|kernel| kernel.spans[2].cells.start);
        let plane = self.shape[1] * self.shape[2];
        let planes = (8192 / plane).max(1);
        let level = Level::new();
        let add = |(band, cells): (usize, &mut [f64])| {
            dispatch!(level, _ => self.add_to_band(band * planes, cells));
        };
        let cells = |k: &Kernel| k.spans.iter().map(|span| span.cells.len()).product::<usize>();
        if self.kernels.iter().map(cells).sum::<usize>() < PARALLEL_ADDITIONS {
            field.chunks_mut(planes * plane).enumerate().for_each(add);
        } else {
            field.par_chunks_mut(planes * plane).enumerate().for_each(add);
        }
    }

    #[inline(always)] // So that it is compiled for the caller's SIMD level.
    fn add_to_band(&self, first: usize, band: &mut [f64]) {
        let planes = first..first + band.len() / (self.shape[1] * self.shape[2]);
        let reaches = |kernel: &&Kernel| {
            let own = &kernel.spans[0].cells;
            own.start < planes.end && planes.start < own.end
        };
        let near: Vec<&Kernel> = self.kernels.iter().filter(reaches).collect();
        let mut rest = &near[..];
        while let [one, others @ ..] = rest {
            match rest.split_first_chunk::<4>() {
                Some((four, others)) if lie_together(four) => {
                    self.add(four, &planes, band);
                    rest = others;
                }
                _ => {
                    self.add(&[one], &planes, band);
                    rest = others;
                }
            }
        }
    }

    #[inline(always)]
    fn add<const N: usize>(&self, kernels: &[&Kernel; N], planes: &Range<usize>, band: &mut [f64]) {
        let [_, lines, width] = self.shape;
        let [outer, middle, inner] = [0, 1, 2].map(|axis| union(kernels, axis));
        let along = kernels.map(|kernel| {
            let span = &kernel.spans[2];
            &self.factors[span.first_factor + inner.start - span.cells.start..][..inner.len()]
        });
        for plane in outer.start.max(planes.start)..outer.end.min(planes.end) {
            for line in middle.clone() {
                let mut scales = [0.0; N];
                for (scale, Kernel { height, spans }) in scales.iter_mut().zip(kernels) {
                    *scale = height * self.factor(&spans[0], plane) * self.factor(&spans[1], line);
                }
                let start = ((plane - planes.start) * lines + line) * width + inner.start;
                add_scaled(&mut band[start..][..inner.len()], along, scales);
            }
        }
    }

    #[inline(always)]
    fn factor(&self, span: &Span, cell: usize) -> f64 {
        match span.cells.contains(&cell) {
            true => self.factors[span.first_factor + cell - span.cells.start],
            false => 0.0,
        }
    }
}

#[inline(always)]
fn union(kernels: &[&Kernel], axis: usize) -> Range<usize> {
    let spans = kernels.iter().map(|kernel| kernel.spans[axis].cells.clone());
    spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
}

#[inline(always)]
fn lie_together(kernels: &[&Kernel]) -> bool {
    [1, 2].into_iter().all(|axis| {
        let all = union(kernels, axis).len();
        kernels.iter().all(|kernel| all - kernel.spans[axis].cells.len() <= SLACK)
    })
}

#[inline(always)]
fn add_scaled<const N: usize>(cells: &mut [f64], factors: [&[f64]; N], scales: [f64; N]) {
    for factors in factors {
        assert_eq!(factors.len(), cells.len(), "equal lengths let the loop vectorise");
    }
    for (at, cell) in cells.iter_mut().enumerate() {
        let mut sum = *cell;
        for (scale, factors) in scales.iter().zip(factors) {
            sum += scale * factors[at];
        }
        *cell = sum;
    }
}
