//! The values in a [`Table`](crate::Table), and their types.

use std::borrow::Cow;
use std::fmt;

/// One value in a [`Table`](crate::Table).
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    /// No value. NaN and infinities convert to this.
    Empty,
    /// Text, which a writer must keep from being read as a formula or markup.
    Text(Cow<'a, str>),
    /// A whole number.
    Integer(i64),
    /// A finite number.
    Number(f64),
    /// True or false.
    Bool(bool),
    /// A calendar date. With the feature `jiff`, a `jiff::civil::Date` converts to this.
    Date(CalendarDate),
}

/// A year, month and day. It displays as `2024-01-31`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CalendarDate(pub i16, pub i8, pub i8);

impl fmt::Display for CalendarDate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.0, self.1, self.2)
    }
}

/// What a column holds, for formats that have a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellType {
    /// Text.
    Text,
    /// Whole numbers.
    Integer,
    /// Floating-point numbers.
    Number,
    /// True or false.
    Bool,
    /// Calendar dates.
    Date,
}

/// A Rust type that can fill a column. It fixes the column's type, even if no row has a value.
pub trait CellValue<'a>: Into<Cell<'a>> {
    /// The type of a column of such values.
    const TYPE: CellType;
}

macro_rules! cell_values {
    ($($kind:ident: $($rust:ty),+ => |$value:ident| $cell:expr;)*) => {$($(
        impl<'a> From<$rust> for Cell<'a> {
            #[inline]
            fn from($value: $rust) -> Self {
                $cell
            }
        }

        impl<'a> CellValue<'a> for $rust {
            const TYPE: CellType = CellType::$kind;
        }
    )+)*};
}

cell_values! {
    Text: &'a str, String => |text| Self::Text(text.into());
    Integer: i8, i32, i64, u16, u32, u64, usize =>
        |n| i64::try_from(n as i128).map_or(Self::Number(n as f64), Self::Integer);
    // Adding zero turns -0 into 0.
    Number: f64 => |n| if n.is_finite() { Self::Number(n + 0.0) } else { Self::Empty };
    Bool: bool => |truth| Self::Bool(truth);
    Date: CalendarDate => |date| Self::Date(date);
}

#[cfg(feature = "jiff")]
cell_values! {
    Date: jiff::civil::Date => |d| Self::Date(CalendarDate(d.year(), d.month(), d.day()));
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

impl<'a, T: CellValue<'a>> CellValue<'a> for Option<T> {
    const TYPE: CellType = T::TYPE;
}

/// Cells may differ from row to row, and text can hold them all.
impl<'a> CellValue<'a> for Cell<'a> {
    const TYPE: CellType = CellType::Text;
}
