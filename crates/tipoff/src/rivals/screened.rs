//! The rivals on a real market, beside Mapper: the paper's Table 6.

use insider_features::{
    CompanyId, ComparedPair, Comparison, GroupProfile, InvestorId, Market, Overlap, PairReturns,
    Period, return_matrix,
};
use ndarray::Array2;
use rayon::prelude::*;
use tipoff_core::{Stage, Table, Watch, unwatched};

use super::{Features, Rival, RivalParams, require_rows};
use crate::Error;
use crate::screen::{Screen, ScreenedPair};

/// Whom one method names, and how they traded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MethodProfile {
    /// `mapper`, or a rival's name.
    pub method: &'static str,
    /// The pairs named, ascending. They are candidates, not flags.
    pub candidates: Vec<(InvestorId, CompanyId)>,
    /// The candidates against the others, for each liquidity threshold of the screen.
    pub comparisons: Vec<Comparison>,
}

/// Mapper's candidates and each rival's.
#[derive(Clone, Debug, PartialEq)]
pub struct RivalComparison {
    methods: Vec<MethodProfile>,
    /// The table's rows: method, liquidity threshold, and whether the group is the candidates.
    rows: Vec<(usize, usize, bool)>,
    /// Each method against Mapper and against any outside list.
    overlaps: Vec<(&'static str, &'static str, Overlap)>,
}

impl RivalParams {
    /// Runs `rivals` on the pairs that have both lenses, company by company or
    /// pooled as `screen` was, which must be a screen of `market`.
    ///
    /// The two periods have no dates in common, so the one-class SVM sees each as
    /// the minimum, quartiles and maximum of a pair's daily returns. A run costs
    /// up to O(pairs² × dates).
    ///
    /// ```
    /// use tipoff::rivals::{Rival, RivalParams};
    /// # let params = tipoff::sim::market::MarketParams::default().companies(5).investors(50);
    /// # let market = params.simulate()?.market;
    ///
    /// let screen = tipoff::screen::ScreenParams::default().run(&market)?;
    /// let compared = RivalParams::default().compare(&market, &screen, &[Rival::Ward])?;
    /// let [mapper, ward] = compared.methods() else { panic!() };
    /// assert!(ward.candidates.len() > mapper.candidates.len());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Self::validate`], and [`Error::Param`] for a run of more than
    /// [`MAX_ROWS`](super::MAX_ROWS) pairs.
    pub fn compare(
        &self,
        market: &Market,
        screen: &Screen,
        rivals: &[Rival],
    ) -> Result<RivalComparison, Error> {
        self.compare_with(market, screen, rivals, unwatched)
    }

    /// [`Self::compare`], reporting the runs finished.
    ///
    /// # Errors
    /// As [`Self::compare`], and [`Error::Cancelled`].
    pub fn compare_with(
        &self,
        market: &Market,
        screen: &Screen,
        rivals: &[Rival],
        watch: impl Watch,
    ) -> Result<RivalComparison, Error> {
        self.validate()?;
        crate::screen::require_in_memory(market, "enough for the whole market with `rivals`")?;
        let rivals: Vec<Rival> = Rival::ALL.into_iter().filter(|r| rivals.contains(r)).collect();
        let study = screen.params.study.prepare(market)?;
        let companies = study.traded_companies();
        let with_lenses = |mut pairs: Vec<PairReturns>| {
            pairs.retain(|pair| pair.summary.lenses.f2.is_some());
            pairs
        };
        let each = companies.par_iter().filter_map(|&id| study.company(id));
        let mut runs: Vec<_> = each.map(|company| with_lenses(company.returns())).collect();
        if screen.params.pooled {
            runs = vec![runs.into_iter().flatten().collect()];
        }
        runs.iter().try_for_each(|pairs| require_rows(pairs.len()))?;

        let stage = Stage::new("running the rivals", runs.len(), &watch);
        let run = |pairs: &Vec<PairReturns>| {
            let picks = self.picks(pairs, &rivals, screen.params.seed, &stage)?;
            stage.advance(1)?;
            Ok(picks)
        };
        let picks: Vec<_> = runs.par_iter().map(run).collect::<Result<_, Error>>()?;

        let by_mapper = screen.pairs.iter().filter(|pair| pair.mapper_candidate).map(ids);
        let mut methods = vec![profile("mapper", by_mapper.collect(), screen)];
        for (number, rival) in rivals.iter().enumerate() {
            let candidates = picks.iter().flat_map(|run| run[number].iter().copied());
            methods.push(profile(rival.name(), candidates.collect(), screen));
        }
        let cases = screen.params.liquidity.len();
        let rows =
            (0..methods.len() * cases * 2).map(|n| (n / 2 / cases, n / 2 % cases, n % 2 == 0));
        Ok(RivalComparison {
            rows: rows.collect(),
            overlaps: overlaps(&methods, market, screen),
            methods,
        })
    }

    fn picks(
        &self,
        pairs: &[PairReturns],
        rivals: &[Rival],
        seed: u64,
        stage: &Stage,
    ) -> Result<Vec<Vec<(InvestorId, CompanyId)>>, Error> {
        let lenses = |pair: &PairReturns| {
            [pair.summary.lenses.f1.into(), pair.summary.lenses.f2.unwrap_or(f64::NAN)]
        };
        let lenses = Array2::from(pairs.iter().map(lenses).collect::<Vec<_>>());
        let returns = return_matrix(&pairs.iter().map(|pair| &pair.daily[..]).collect::<Vec<_>>());
        let announcement = quartiles(pairs, |period| matches!(period, Period::Before(_)));
        let quiet = quartiles(pairs, |period| period == Period::Ordinary);
        let features = Features {
            lenses: lenses.view(),
            returns: returns.view(),
            announcement: announcement.view(),
            quiet: quiet.view(),
            lof: &std::cell::OnceCell::new(),
        };
        let select = |&rival| {
            let rows = self.select(rival, features, seed, &stage.polling())?;
            Ok(rows
                .into_iter()
                .map(|row| &pairs[row].summary)
                .map(|s| (s.investor, s.company))
                .collect())
        };
        rivals.iter().map(select).collect()
    }
}

/// Section 5.3 of the paper, by investor and among all who traded.
fn overlaps(
    methods: &[MethodProfile],
    market: &Market,
    screen: &Screen,
) -> Vec<(&'static str, &'static str, Overlap)> {
    let everybody: Vec<_> = screen.pairs.iter().map(|pair| pair.summary.investor).collect();
    let named =
        |method: &MethodProfile| method.candidates.iter().map(|pair| pair.0).collect::<Vec<_>>();
    let outside =
        screen.params.other_suspects.iter().map(|names| {
            ("suspects", names.iter().filter_map(|name| market.investor(name)).collect())
        });
    let lists: Vec<(_, Vec<_>)> =
        [("mapper", named(&methods[0]))].into_iter().chain(outside).collect();
    let pairs = methods.iter().flat_map(|method| lists.iter().map(move |list| (method, list)));
    let pairs = pairs.filter(|(method, list)| method.method != list.0);
    pairs
        .map(|(method, list)| {
            (method.method, list.0, Overlap::from_lists(&everybody, &named(method), &list.1))
        })
        .collect()
}

fn quartiles(pairs: &[PairReturns], is_wanted: fn(Period) -> bool) -> Array2<f64> {
    pairs.iter().map(|pair| pair.quartiles(is_wanted)).collect::<Vec<_>>().into()
}

fn ids(pair: &ScreenedPair) -> (InvestorId, CompanyId) {
    (pair.summary.investor, pair.summary.company)
}

fn profile(
    method: &'static str,
    mut candidates: Vec<(InvestorId, CompanyId)>,
    screen: &Screen,
) -> MethodProfile {
    candidates.sort_unstable();
    let pairs: Vec<_> = (screen.pairs.iter())
        .map(|pair| ComparedPair {
            summary: &pair.summary,
            selected: candidates.binary_search(&ids(pair)).is_ok(),
            insider_distance: pair.insider_distance,
        })
        .collect();
    let comparisons = screen.params.liquidity.iter().map(|&least| Comparison::new(&pairs, least));
    MethodProfile { method, comparisons: comparisons.collect(), candidates }
}

impl RivalComparison {
    /// The names under which `tipoff screen` writes [`Self::table`] and [`Self::overlaps_table`].
    pub const FILES: [&str; 2] = ["rivals.csv", "overlaps.csv"];

    /// The investors that each method shares with Mapper, and with the screen's
    /// [other suspects](crate::screen::ScreenParams::other_suspects).
    pub fn overlaps_table(&self) -> Table<'_> {
        Table::over(&self.overlaps)
            .column("method", |row| row.0)
            .column("other", |row| row.1)
            .column("investors", |row| row.2.population)
            .column("named", |row| row.2.first)
            .column("named_by_other", |row| row.2.second)
            .column("named_by_both", |row| row.2.both)
            .column("p_value", |row| row.2.p_value)
            .finish()
    }

    /// Stages the [`FILES`](Self::FILES) in `out`.
    ///
    /// # Errors
    /// [`Error::Io`] if writing fails.
    #[cfg(feature = "csv")]
    pub fn write(&self, out: &mut impl insider_io::Sink) -> Result<(), Error> {
        out.write_table(Self::FILES[0], &self.table())?;
        Ok(out.write_table(Self::FILES[1], &self.overlaps_table())?)
    }

    /// Mapper first, then the rivals in the order of [`Rival::ALL`].
    pub fn methods(&self) -> &[MethodProfile] {
        &self.methods
    }

    /// A row for each method, liquidity threshold and group. It names nobody.
    pub fn table(&self) -> Table<'_> {
        type Row = (usize, usize, bool);
        let case = move |row: &Row| &self.methods[row.0].comparisons[row.1];
        let group = move |row: &Row| -> &GroupProfile {
            if row.2 { &case(row).selected } else { &case(row).others }
        };
        Table::over(&self.rows)
            .column("method", move |row| self.methods[row.0].method)
            .column("least_trades", move |row| case(row).least_trades)
            .column("companies", move |row| case(row).companies)
            .column("group", |row| if row.2 { "candidates" } else { "others" })
            .column("investors", move |row| group(row).investors)
            .column("pairs", move |row| group(row).pairs)
            .column("volume_before", move |row| group(row).volume_before)
            .column("profit_before", move |row| group(row).profit_before)
            .column("profit_ordinary", move |row| group(row).profit_ordinary)
            .column("profitable_before", move |row| group(row).profitable_before)
            .column("unprofitable_before", move |row| group(row).unprofitable_before)
            .finish()
    }
}
