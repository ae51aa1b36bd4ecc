//! Least squares on a few regressors.

use super::missing::Missing;

pub(super) struct Fit<const N: usize> {
    pub intercept: f64,
    pub slopes: [f64; N],
    /// The residuals' deviation, with a degree of freedom less for each coefficient.
    pub sigma: f64,
    pub r_squared: f64,
}

impl<const N: usize> Fit<N> {
    pub fn of(rows: impl Iterator<Item = (f64, [f64; N])> + Clone) -> Result<Self, Missing> {
        let (mut count, mut mean_y, mut means) = (0.0, 0.0, [0.0; N]);
        for (y, x) in rows.clone() {
            (count, mean_y) = (count + 1.0, mean_y + y);
            means.iter_mut().zip(x).for_each(|(mean, x)| *mean += x);
        }
        let freedom = count - N as f64 - 1.0;
        if freedom < 1.0 {
            return Err(Missing::TooFewDays);
        }
        (mean_y, means) = (mean_y / count, means.map(|sum| sum / count));
        let (mut gram, mut slopes, mut total) = ([[0.0; N]; N], [0.0; N], 0.0);
        for (y, x) in rows.clone() {
            total += (y - mean_y).powi(2);
            for i in 0..N {
                slopes[i] += (x[i] - means[i]) * (y - mean_y);
                (0..N).for_each(|j| gram[i][j] += (x[i] - means[i]) * (x[j] - means[j]));
            }
        }
        // Gauss-Jordan needs no pivoting on a positive definite matrix.
        let sizes: [f64; N] = std::array::from_fn(|i| gram[i][i] + count * means[i].powi(2));
        for i in 0..N {
            let (pivot_row, pivot_slope) = (gram[i], slopes[i]);
            if pivot_row[i] <= 1e-12 * sizes[i] {
                return Err(Missing::Undefined);
            }
            for other in (0..N).filter(|&other| other != i) {
                let share = gram[other][i] / pivot_row[i];
                (0..N).for_each(|j| gram[other][j] -= share * pivot_row[j]);
                slopes[other] -= share * pivot_slope;
            }
        }
        let slopes: [f64; N] = std::array::from_fn(|i| slopes[i] / gram[i][i]);
        let intercept = mean_y - (0..N).map(|i| slopes[i] * means[i]).sum::<f64>();
        let fit = Self { intercept, slopes, sigma: 0.0, r_squared: 0.0 };
        let unexplained: f64 = rows.map(|(y, x)| fit.residual(y, x).powi(2)).sum();
        Ok(Self {
            sigma: (unexplained / freedom).sqrt(),
            r_squared: 1.0 - unexplained / total,
            ..fit
        })
    }

    pub fn residual(&self, y: f64, x: [f64; N]) -> f64 {
        y - self.intercept - self.slopes.iter().zip(x).map(|(slope, x)| slope * x).sum::<f64>()
    }
}
