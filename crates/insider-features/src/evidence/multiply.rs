//! The product of bets' factors, for the real news and in placebo worlds.

use std::sync::OnceLock;

use fearless_simd::{Level, dispatch};

use super::guards::Null;
use super::record::ScoredBet;
use super::statistic::{HYPOTHESES, LEVELS, NewsPmf};
use super::worlds::Worlds;

/// One value for each hypothesis.
pub(super) type Lanes = [f32; HYPOTHESES];

/// No news counts as rarer than this, so that placebo worlds can draw whatever earns much.
const RAREST: f32 = 0.02;

/// Bets that are multiplied in at once. A factor lies between 0.02 and 100.
const TOGETHER: usize = 4;

/// Products are kept within this and its inverse, where `f32` is safe and fast.
const LIMIT: f32 = 1e29;

/// A vector that straddles two cache lines takes twice as long to load.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Aligned<T>(T);

/// The levels at 256 evenly spaced quantiles of a null, each as its place among [`Factors`].
type Quantiles = [u8; 256];

/// A bet's factors by level. A place counts pairs of numbers, so that it fits a byte and no byte
/// is out of bounds.
type Factors = Aligned<[f32; 2 * 256 + HYPOTHESES]>;

/// A record's likelihood ratio.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ratio {
    pub real: f64,
    /// What the best possible news would have given.
    pub best: f64,
    /// The hypothesis that fits best.
    pub hypothesis: usize,
}

/// What all bets on one pool of events share under the plain null.
struct Plain {
    /// The mean appeal, by side.
    mean: Aligned<[Lanes; 2]>,
    /// The worst and the best level that it can deal.
    ends: [usize; 2],
    quantiles: Quantiles,
}

/// Multiplies bets. Wherever a null is optional, `None` is the plain one.
pub(super) struct Multiplier<'a> {
    pub worlds: &'a Worlds,
    /// By side and level.
    appeal: Aligned<[[Lanes; LEVELS]; 2]>,
    /// By company and pool.
    plain: Vec<OnceLock<Vec<Plain>>>,
    simd: Level,
}

impl<'a> Multiplier<'a> {
    /// The bets' ids are among so many `companies`.
    pub fn new(appeal: [[Lanes; LEVELS]; 2], worlds: &'a Worlds, companies: usize) -> Self {
        let plain = (0..companies).map(|_| OnceLock::new()).collect();
        Self { worlds, appeal: Aligned(appeal), plain, simd: Level::new() }
    }

    #[inline(always)]
    fn plain(&self, bet: &ScoredBet) -> &Plain {
        let of = |pmf: &NewsPmf| Plain {
            mean: Aligned([0, 1].map(|side| self.mean_appeal(side, pmf))),
            ends: ends(pmf),
            quantiles: quantiles(pmf),
        };
        let all = || bet.company.pools.iter().map(|pool| of(&pool.pmf)).collect();
        &self.plain[bet.bet.company.index()].get_or_init(all)[bet.news.pool as usize]
    }

    #[inline(always)]
    fn mean_appeal(&self, side: usize, pmf: &NewsPmf) -> Lanes {
        let mut mean = [0.0; HYPOTHESES];
        for (appeal, &chance) in self.appeal.0[side].iter().zip(pmf) {
            (0..HYPOTHESES).for_each(|h| mean[h] += chance as f32 * appeal[h]);
        }
        mean
    }

    /// The bet's factor at any level of news is `base + slope × appeal`, which is `1 - π + π L`:
    /// `π` is the chance that it is a tip, and `L` the appeal over its `mean`.
    #[inline(always)]
    fn factor(&self, bet: &ScoredBet, mean: &Lanes) -> impl Fn(usize) -> Lanes + use<'_> {
        let appeal = &self.appeal.0[bet.bet.side as usize];
        let (mut base, mut slope) = (bet.tip_chance, bet.tip_chance);
        for h in 0..HYPOTHESES {
            slope[h] /= greater(mean[h], RAREST);
            base[h] = 1.0 - slope[h] * mean[h];
        }
        #[inline(always)]
        move |level| {
            let mut factor = appeal[level];
            (0..HYPOTHESES).for_each(|h| factor[h] = base[h] + slope[h] * factor[h]);
            factor
        }
    }

    #[inline(always)]
    fn plain_factor(&self, bet: &ScoredBet) -> impl Fn(usize) -> Lanes + use<'_> {
        self.factor(bet, &self.plain(bet).mean.0[bet.bet.side as usize])
    }

    /// The likelihood ratio of `bets` against `null`.
    pub fn ratio(&self, bets: &[ScoredBet], null: Option<&Null>) -> Ratio {
        dispatch!(self.simd, _ => self.multiply(bets, null))
    }

    #[inline(always)]
    fn multiply(&self, bets: &[ScoredBet], null: Option<&Null>) -> Ratio {
        let (mut real, mut best) = ([1.0_f64; HYPOTHESES], [1.0_f64; HYPOTHESES]);
        for bet in bets {
            let side = bet.bet.side as usize;
            let (mean, ends) = match null {
                Some(null) => {
                    let pmf = normalised(null(bet), bet);
                    (self.mean_appeal(side, &pmf), ends(&pmf))
                }
                None => (self.plain(bet).mean.0[side], self.plain(bet).ends),
            };
            let factor = self.factor(bet, &mean);
            let (low, high, met) = (factor(ends[0]), factor(ends[1]), factor(bet.level()));
            for h in 0..HYPOTHESES {
                let most = greater(greater(low[h], high[h]), met[h]);
                real[h] = lesser(real[h] * f64::from(met[h]), 1e300);
                best[h] = lesser(best[h] * f64::from(most), 1e300);
            }
        }
        let mean = |lanes: [f64; HYPOTHESES]| lanes.iter().sum::<f64>() / HYPOTHESES as f64;
        let hypothesis = (0..HYPOTHESES).max_by(|&a, &b| real[a].total_cmp(&real[b])).unwrap_or(0);
        Ratio { real: mean(real), best: mean(best), hypothesis }
    }

    /// The mean of the plain ratio of `bets`, if their news is drawn from `null`.
    pub fn mean(&self, bets: &[ScoredBet], null: &Null) -> f64 {
        let mut product = [1.0_f64; HYPOTHESES];
        for bet in bets {
            let (factor, mut mean) = (self.plain_factor(bet), [0.0; HYPOTHESES]);
            for (level, chance) in possible(&normalised(null(bet), bet)) {
                mean.iter_mut()
                    .zip(factor(level))
                    .for_each(|(mean, factor)| *mean += chance * f64::from(factor));
            }
            product
                .iter_mut()
                .zip(mean)
                .for_each(|(product, mean)| *product = (*product * mean).min(1e300));
        }
        product.iter().sum::<f64>() / HYPOTHESES as f64
    }

    /// What `bet` multiplies the evidence by under one hypothesis.
    pub fn contribution(&self, bet: &ScoredBet, hypothesis: usize) -> f32 {
        self.plain_factor(bet)(bet.level())[hypothesis]
    }

    /// `scale` times the plain ratio of `bets` in the first `count` worlds, when their news is
    /// drawn from `null`.
    pub fn placebos(
        &self,
        bets: &[ScoredBet],
        null: Option<&Null>,
        scale: f64,
        count: usize,
    ) -> Vec<f32> {
        dispatch!(self.simd, _ => self.draw(bets, null, scale, count))
    }

    #[inline(always)]
    fn draw(&self, bets: &[ScoredBet], null: Option<&Null>, scale: f64, count: usize) -> Vec<f32> {
        let mut products = vec![Aligned([1.0; HYPOTHESES]); count];
        // Spread over the bets, the scale cannot overflow.
        let each = scale.powf(1.0 / bets.len() as f64) as f32;
        let mut tables = [(Aligned([1.0; _]), [0; _]); TOGETHER];
        for bets in bets.chunks(TOGETHER) {
            let mut draws = [&[][..]; TOGETHER];
            for ((bet, table), draws) in bets.iter().zip(&mut tables).zip(&mut draws) {
                let (factor, (factors, places)): (_, &mut (Factors, _)) = (self.plain_factor(bet), table);
                for (level, row) in factors.0.as_chunks_mut().0[..LEVELS].iter_mut().enumerate() {
                    *row = factor(level);
                    row.iter_mut().for_each(|factor| *factor *= each);
                }
                *places = match null {
                    Some(null) => quantiles(&normalised(null(bet), bet)),
                    None => self.plain(bet).quantiles,
                };
                *draws = self.worlds.draws(bet.news);
            }
            match bets.len() {
                1 => multiply_in::<1>(&mut products, &tables, draws),
                2 => multiply_in::<2>(&mut products, &tables, draws),
                3 => multiply_in::<3>(&mut products, &tables, draws),
                _ => multiply_in::<TOGETHER>(&mut products, &tables, draws),
            }
        }
        let mut ratios = vec![0.0; count];
        for (ratio, Aligned(lanes)) in ratios.iter_mut().zip(&products) {
            let quarters: [f32; 4] =
                std::array::from_fn(|h| (lanes[h] + lanes[h + 4]) + (lanes[h + 8] + lanes[h + 12]));
            *ratio = quarters.iter().sum::<f32>() / HYPOTHESES as f32;
        }
        ratios
    }
}

/// Multiplies each world's product by the factors that the first `BETS` bets draw in it.
#[inline(always)]
fn multiply_in<const BETS: usize>(
    products: &mut [Aligned<Lanes>],
    tables: &[(Factors, Quantiles); TOGETHER],
    draws: [&[u16]; TOGETHER],
) {
    let draws: [_; BETS] = std::array::from_fn(|at| &draws[at][..products.len()]);
    for (world, Aligned(product)) in products.iter_mut().enumerate() {
        let mut lanes = *product;
        for ((factors, places), draws) in tables.iter().zip(draws) {
            let factor = &factors.0[2 * usize::from(places[usize::from(draws[world] >> 8)])..];
            (0..HYPOTHESES).for_each(|h| lanes[h] *= factor[h]);
        }
        (0..HYPOTHESES).for_each(|h| product[h] = lanes[h].clamp(1.0 / LIMIT, LIMIT));
    }
}

/// Unlike `max`, this need not look for NaN, and is one instruction.
#[inline(always)]
fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

#[inline(always)]
fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// Each level that has a chance, with that chance.
#[inline(always)]
fn possible(pmf: &NewsPmf) -> impl DoubleEndedIterator<Item = (usize, f64)> {
    pmf.iter().copied().enumerate().filter(|level| level.1 > 0.0)
}

#[inline(always)]
fn ends(pmf: &NewsPmf) -> [usize; 2] {
    let bits = (0..LEVELS).fold(0_u32, |bits, level| bits | u32::from(pmf[level] > 0.0) << level);
    [bits.trailing_zeros() % 32, bits.checked_ilog2().unwrap_or(0)].map(|end| end as usize)
}

fn quantiles(pmf: &NewsPmf) -> Quantiles {
    let (mut places, mut below, mut filled) = ([0; 256], 0.0, 0);
    for (level, chance) in possible(pmf) {
        below += chance;
        let until = ((256.0 * below + 0.5) as usize).min(256);
        places[std::mem::replace(&mut filled, until)..until].fill((level * HYPOTHESES / 2) as u8);
    }
    places
}

/// Weights from a guard that are no distribution make the real news certain, and so earn nothing.
#[inline(always)]
fn normalised(mut weights: NewsPmf, bet: &ScoredBet) -> NewsPmf {
    let sum = weights.iter().sum::<f64>();
    if sum.is_normal() & weights.iter().fold(true, |all, &weight| all & (weight >= 0.0)) {
        weights.iter_mut().for_each(|weight| *weight *= sum.recip());
        return weights;
    }
    std::array::from_fn(|level| f64::from(u8::from(level == bet.level())))
}
