use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};
use serde::{Deserialize, Serialize};

use crate::error::{Error, require};

/// What equation 2 of Goel, Hansen and Kanniainen averages over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Average {
    /// The agent's trades, as the equation is printed.
    #[default]
    OverTrades,
    /// All episodes, counting one without a trade as 0.
    OverEpisodes,
}

/// What an observer sees: each agent's return in each episode, and 0 where they did not trade.
///
/// Rows are agents. The first columns are *announcement* episodes, in which
/// news may have leaked; the others are *quiet* ones.
///
/// ```
/// use contagion_sim::{Average, Returns, ndarray::array};
///
/// let returns = Returns::new(array![[4.0, 0.0, 1.0, 0.0]], 2)?;
/// assert_eq!(returns.f1()[0], 1.0);
/// assert_eq!(returns.f2(Average::OverTrades)[0], 3.0);
/// assert_eq!(returns.f2(Average::OverEpisodes)[0], 1.5);
/// # Ok::<(), contagion_sim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Returns {
    matrix: Array2<f64>,
    announcements: usize,
}

impl Returns {
    /// Takes a matrix whose first `announcements` columns are the announcement episodes. O(cells).
    ///
    /// # Errors
    /// [`Error::Param`] unless both kinds of episode occur, and [`Error::Return`] for an unusable cell.
    pub fn new(matrix: Array2<f64>, announcements: usize) -> Result<Self, Error> {
        let both = (1..matrix.ncols()).contains(&announcements);
        require(both, "announcements", "at least 1 and fewer than the columns", announcements)?;
        let is_usable = |value: &f64| value.abs() <= 1e50;
        if !matrix.iter().all(is_usable)
            && let Some(((row, col), &got)) = matrix.indexed_iter().find(|cell| !is_usable(cell.1))
        {
            return Err(Error::Return { row, col, got });
        }
        Ok(Self { matrix, announcements })
    }

    /// Every episode.
    pub fn matrix(&self) -> ArrayView2<'_, f64> {
        self.matrix.view()
    }

    /// The announcement episodes.
    pub fn announcement(&self) -> ArrayView2<'_, f64> {
        self.matrix.slice(s![.., ..self.announcements])
    }

    /// The quiet episodes.
    pub fn quiet(&self) -> ArrayView2<'_, f64> {
        self.matrix.slice(s![.., self.announcements..])
    }

    /// F1: each agent's profitable trades before announcements. O(cells).
    pub fn f1(&self) -> Array1<f64> {
        let wins = |row: ArrayView1<f64>| row.iter().filter(|&&value| value > 0.0).count() as f64;
        self.announcement().rows().into_iter().map(wins).collect()
    }

    /// F2: each agent's mean return before announcements less that in quiet
    /// episodes. Over trades it is NaN without a trade of each kind. O(cells).
    pub fn f2(&self, average: Average) -> Array1<f64> {
        let mean = |row: ArrayView1<f64>| match average {
            Average::OverTrades => row.sum() / trades(row) as f64,
            Average::OverEpisodes => row.sum() / row.len() as f64,
        };
        let means = |x: ArrayView2<f64>| x.rows().into_iter().map(mean).collect::<Array1<f64>>();
        means(self.announcement()) - means(self.quiet())
    }
}

pub(crate) fn trades(row: ArrayView1<f64>) -> usize {
    row.iter().filter(|&&value| value != 0.0).count()
}
