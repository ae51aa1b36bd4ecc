//! Arithmetic on several episodes at once, which the compiler vectorises.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Sub};

pub(super) const LANES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Lanes(pub [f64; LANES]);

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANES]);
    pub const ONE: Self = Self([1.0; LANES]);

    /// Keeps each value between 1 / `most` and `most`.
    #[inline(always)]
    pub fn within(self, most: f64) -> Self {
        let least = 1.0 / most;
        let raised: [f64; LANES] = from_fn(|i| if self.0[i] > least { self.0[i] } else { least });
        Self(from_fn(|i| if raised[i] < most { raised[i] } else { most }))
    }

    /// Zeroes the values that are not above `least`.
    #[inline(always)]
    pub fn above(self, least: f64) -> Self {
        Self(from_fn(|i| if self.0[i] > least { self.0[i] } else { 0.0 }))
    }

    #[inline(always)]
    pub fn not_negative(self) -> Self {
        Self(from_fn(|i| if self.0[i] > 0.0 { self.0[i] } else { 0.0 }))
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        let half: [f64; LANES / 2] = from_fn(|i| self.0[i] + self.0[i + LANES / 2]);
        half.iter().sum()
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|i| self.0[i].$method(other.0[i])))
            }
        }

        impl $operator<f64> for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                Self(from_fn(|i| self.0[i].$method(other)))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);
