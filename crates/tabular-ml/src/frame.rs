//! Tables whose columns have names.

use std::collections::{BTreeMap, HashMap};

use ndarray::{ArrayBase, ArrayView2, Data, Ix1};

use crate::cases::pick;
use crate::check::require_size;
use crate::{Error, MAX_MAGNITUDE};

/// A column of text. Blank is a category like any other.
///
/// ```
/// let sectors = tabular_ml::Categories::from_iter(["oil", "gas", "oil"]);
/// assert_eq!((sectors.levels()[0].as_str(), sectors.codes()), ("gas", &[1, 0, 1][..]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Categories {
    levels: std::sync::Arc<[String]>,
    codes: Vec<u32>,
}

impl<T: AsRef<str>> FromIterator<T> for Categories {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let texts: Vec<T> = texts.into_iter().collect();
        let mut levels: BTreeMap<&str, u32> = texts.iter().map(|text| (text.as_ref(), 0)).collect();
        levels.values_mut().zip(0..).for_each(|(code, next)| *code = next);
        let codes = texts.iter().map(|text| levels[text.as_ref()]).collect();
        Self { levels: levels.into_keys().map(str::to_owned).collect(), codes }
    }
}

impl Categories {
    /// The distinct texts, in order.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// Each row's place in [`levels`](Self::levels).
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    pub(crate) fn text(&self, row: usize) -> &str {
        &self.levels[self.codes[row] as usize]
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self { levels: self.levels.clone(), codes: pick(&self.codes, rows) }
    }

    /// Each row's place among other `levels`, which are in order; `u32::MAX` if it has none.
    pub(crate) fn recode(&self, levels: &[String]) -> Vec<u32> {
        let place = |level| levels.binary_search(level).map_or(u32::MAX, |at| at as u32);
        let places: Vec<u32> = self.levels.iter().map(place).collect();
        self.codes.iter().map(|&code| places[code as usize]).collect()
    }

    /// The rows of each level.
    pub(crate) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        self.codes.iter().for_each(|&code| counts[code as usize] += 1);
        counts
    }
}

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// NaN is a missing value.
    Numbers(Vec<f64>),
    /// Text.
    Categories(Categories),
}

impl Column {
    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Categories(categories) => categories.codes.len(),
        }
    }
}

/// A type of which a vector, slice or array makes a [`Column`]: a number, a `bool` as 1 or 0,
/// an `Option<f64>` with `None` as missing, or text.
pub trait Cell: Sized {
    /// The column of these cells.
    fn column(cells: Vec<Self>) -> Column;
}

impl Cell for f64 {
    fn column(cells: Vec<Self>) -> Column {
        Column::Numbers(cells)
    }
}

macro_rules! cells {
    ($($cell:ty),* => |$cells:ident| $column:expr) => {$(
        impl Cell for $cell {
            fn column($cells: Vec<Self>) -> Column {
                $column
            }
        }
    )*};
}
cells!(f32, i32, u32, u8, bool => |cells| Column::Numbers(cells.into_iter().map(f64::from).collect()));
cells!(i64, u64, usize => |cells| Column::Numbers(cells.into_iter().map(|cell| cell as f64).collect()));
cells!(Option<f64> => |cells| Column::Numbers(cells.into_iter().map(|cell| cell.unwrap_or(f64::NAN)).collect()));
cells!(&str, String => |cells| Column::Categories(cells.into_iter().collect()));

impl<T: Cell> From<Vec<T>> for Column {
    fn from(cells: Vec<T>) -> Self {
        T::column(cells)
    }
}

impl<T: Cell + Clone> From<&[T]> for Column {
    fn from(cells: &[T]) -> Self {
        T::column(cells.into())
    }
}

impl<T: Cell, const N: usize> From<[T; N]> for Column {
    fn from(cells: [T; N]) -> Self {
        T::column(cells.into())
    }
}

impl<T: Cell + Clone, S: Data<Elem = T>> From<ArrayBase<S, Ix1>> for Column {
    fn from(cells: ArrayBase<S, Ix1>) -> Self {
        T::column(cells.to_vec())
    }
}

impl From<Categories> for Column {
    fn from(categories: Categories) -> Self {
        Self::Categories(categories)
    }
}

/// Named columns of one length.
///
/// ```
/// use tabular_ml::{Categories, Frame};
///
/// let frame = Frame::default()
///     .with("size", vec![1.5, f64::NAN])?
///     .with("sector", Categories::from_iter(["oil", "gas"]))?;
/// assert_eq!(frame.rows(), 2);
/// assert!(frame.with("size", vec![0.0, 0.0]).is_err());
/// # Ok::<(), tabular_ml::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    columns: Vec<(String, Column)>,
    places: HashMap<String, usize>,
}

impl Frame {
    /// The columns of `x`, under `names`.
    ///
    /// ```
    /// let x = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
    /// let frame = tabular_ml::Frame::from_array(["a", "b"], x.view())?
    ///     .with("count", [5, 6])?
    ///     .with("sector", vec!["oil", "gas"])?;
    /// assert_eq!(frame.column("b"), Some(&[2, 4].into()));
    /// # Ok::<(), tabular_ml::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Shape`] without one name a column, and those of [`Self::with`].
    pub fn from_array(
        names: impl IntoIterator<Item: Into<String>>,
        x: ArrayView2<f64>,
    ) -> Result<Self, Error> {
        let names: Vec<_> = names.into_iter().collect();
        require_size("names", x.ncols(), names.len())?;
        names
            .into_iter()
            .zip(x.columns())
            .try_fold(Self::default(), |frame, (name, cells)| frame.with(name, cells))
    }

    /// Adds a column: a vector, slice or array of any [`Cell`].
    ///
    /// # Errors
    /// [`Error::Column`] if the name is taken or a number is neither NaN nor within
    /// [`MAX_MAGNITUDE`], and [`Error::Shape`] if its length is not the others'.
    pub fn with(
        mut self,
        name: impl Into<String>,
        cells: impl Into<Column>,
    ) -> Result<Self, Error> {
        let (name, cells) = (name.into(), cells.into());
        if !self.columns.is_empty() {
            require_size("rows", self.rows(), cells.rows())?;
        }
        if let Column::Numbers(numbers) = &cells
            && let Some(row) = numbers.iter().position(|number| number.abs() > MAX_MAGNITUDE)
        {
            let problem = format!("holds {:e} in row {row}, which is beyond 1e100", numbers[row]);
            return Err(Error::Column { name, problem });
        }
        if self.places.insert(name.clone(), self.columns.len()).is_some() {
            return Err(Error::Column { name, problem: "appears twice".into() });
        }
        self.columns.push((name, cells));
        Ok(self)
    }

    /// The length of its columns.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, cells)| cells.rows())
    }

    /// Every column with its name, in the order that they were added.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (&str, &Column)> {
        self.columns.iter().map(|(name, cells)| (name.as_str(), cells))
    }

    /// The column with exactly this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.places.get(name).map(|&at| &self.columns[at].1)
    }

    /// The columns whose names `keep` accepts.
    #[must_use]
    pub fn filter(mut self, keep: impl Fn(&str) -> bool) -> Self {
        self.columns.retain(|(name, _)| keep(name));
        self.places = self.columns.iter().map(|(name, _)| name.clone()).zip(0..).collect();
        self
    }

    /// The given rows, in that order.
    ///
    /// # Panics
    /// If a row is past the last.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        let select = |(name, cells): &(String, Column)| match cells {
            Column::Numbers(numbers) => (name.clone(), pick(numbers, rows).into()),
            Column::Categories(categories) => (name.clone(), categories.select(rows).into()),
        };
        Self { columns: self.columns.iter().map(select).collect(), places: self.places.clone() }
    }

    pub(crate) fn numbers(&self, name: &str) -> Result<&[f64], Error> {
        match self.column(name) {
            Some(Column::Numbers(numbers)) => Ok(numbers),
            other => Err(lacks(name, other, "numbers")),
        }
    }

    pub(crate) fn categories(&self, name: &str) -> Result<&Categories, Error> {
        match self.column(name) {
            Some(Column::Categories(categories)) => Ok(categories),
            other => Err(lacks(name, other, "categories")),
        }
    }
}

fn lacks(name: &str, found: Option<&Column>, kind: &str) -> Error {
    let problem = match found {
        Some(_) => format!("must hold {kind}, as it did in training"),
        None => "is missing, and the model needs it".into(),
    };
    Error::Column { name: name.into(), problem }
}
