/// A colour that readers with any common colour blindness tell from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colour {
    /// The first choice.
    Blue,
    /// The second.
    Orange,
    /// Bluish green.
    Green,
    /// Reddish purple.
    Purple,
    /// Light blue.
    Sky,
    /// On pages about people, this is kept for flags.
    Vermilion,
    /// Nearly black.
    Ink,
    /// For context.
    Grey,
}

impl Colour {
    /// The colour of the series at `position`; they repeat after seven.
    pub fn nth(position: usize) -> Self {
        use Colour::*;
        [Blue, Orange, Green, Purple, Sky, Vermilion, Ink][position % 7]
    }

    pub(super) fn hex(self) -> &'static str {
        match self {
            Self::Blue => "#0072b2",
            Self::Orange => "#e69f00",
            Self::Green => "#009e73",
            Self::Purple => "#cc79a7",
            Self::Sky => "#56b4e9",
            Self::Vermilion => "#d55e00",
            Self::Ink => "#1c2430",
            Self::Grey => "#98a1ad",
        }
    }
}

/// Nine steps from low to high.
pub(super) type Ramp = [&'static str; 9];

pub(super) const VIRIDIS: Ramp = [
    "#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30",
    "#fde725",
];

/// ColorBrewer's PuOr.
pub(super) const PURPLE_TO_ORANGE: Ramp = [
    "#542788", "#8073ac", "#b2abd2", "#d8daeb", "#f7f7f7", "#fee0b6", "#fdb863", "#e08214",
    "#b35806",
];

/// The step of a [`Ramp`] for a share from 0 to 1.
pub(super) fn step(share: f64) -> usize {
    ((share * 9.0) as usize).min(8)
}
