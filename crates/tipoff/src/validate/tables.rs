//! A validation's main table.

use gpd_fit::Exchange;
use insider_features::Market;
use tipoff_core::Table;

use super::{PairTest, ValidatedPair, Validation};

fn test(pair: &ValidatedPair) -> Option<&PairTest> {
    pair.test.as_deref()
}

impl Validation {
    /// One row for each of [`Self::pairs`]: `validation.csv`. `market` must be
    /// the one that was validated.
    pub fn pairs_table<'a>(&'a self, market: &'a Market) -> Table<'a> {
        let mean_return = |period: usize| {
            move |p: &ValidatedPair| p.clouds.periods[period].points.column(0).mean()
        };
        let table = Table::over(&self.pairs)
            .column("investor", |p| market.investor_name(p.clouds.investor))
            .column("company", |p| market.company_name(p.clouds.company))
            .column("wasserstein", |p| Some(test(p)?.distances[0]))
            .column("p_value", ValidatedPair::p_value)
            .column("q_value", |p| test(p)?.q_value)
            .column("status", |p| if p.test.is_some() { "tested" } else { "untested" })
            .column("reason", |p| p.test.is_none().then(|| self.why_untested(p)))
            .column("mapper_candidate", |p| p.mapper_candidate)
            .column("flagged", |p| p.flagged)
            .column("reuses_selection", |p| {
                (p.mapper_candidate || p.flagged) && self.params.holdout.is_none()
            })
            .column("pre_days", |p| p.clouds.days()[0])
            .column("ordinary_days", |p| p.clouds.days()[1])
            .column("pre_mean_return", mean_return(0))
            .column("ordinary_mean_return", mean_return(1))
            .column("mean_p_value", |p| Some(test(p)?.mean.p_value))
            .column("news_spread", |p| p.news_spread)
            .column("wasserstein_h1", |p| test(p)?.distances.get(1).copied())
            .column("permutations", |p| Some(test(p)?.shape.permutations))
            .column("exchanged", |p| {
                Some(if test(p)?.shape.exchange == Exchange::Rows { "days" } else { "windows" })
            })
            .column("mixing", |p| Some(test(p)?.shape.mixing));
        match self.params.paper_tests {
            true => {
                table.column("wald_p_uncalibrated", |p| Some(test(p)?.wald.as_ref()?.bonferroni))
            }
            false => table,
        }
        .finish()
    }

    fn why_untested(&self, pair: &ValidatedPair) -> String {
        let ([before, ordinary], least) = (pair.clouds.days(), self.params.min_days);
        format!(
            "needs {least} days with a return in each period; has {before} before news and {ordinary} ordinary"
        )
    }
}
