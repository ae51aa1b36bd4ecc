//! The indicators of one company on one day.

use jiff::civil::Date;

use super::accounts::{Accounts, Chart, OLDEST};
use super::catalogue::Rule;
use super::daily::{Daily, Measure};
use super::formula::{Formula, Inputs};
use super::items::ITEMS;
use super::missing::{Missing, Value, finite};
use super::panel::days_before;
use super::window::Window;
use super::{Source, Sources};

/// Three months, in days.
const NEWS_DAYS: i32 = 91;

/// How one column of the result is computed.
pub(super) struct Recipe {
    pub name: String,
    rule: Rule,
    days: usize,
    formula: Option<Formula>,
    /// The tables that have a column of this name, and its position in each.
    supplied: Vec<(Source, usize)>,
}

impl Recipe {
    pub fn new(name: String, rule: Rule, formula: &str, days: usize, sources: &Sources) -> Self {
        let tables = [Source::Ratios, Source::Governance, Source::Statements, Source::Prices];
        let supplied = tables
            .iter()
            .filter_map(|&source| Some((source, sources.panel(source).column(&name)?)));
        let formula = matches!(rule, Rule::Ratio).then(|| Formula::parse(formula)).flatten();
        Self { supplied: supplied.collect(), name, rule, days, formula }
    }
}

/// A company as the public knew it before one day.
pub(super) struct Eve<'a> {
    sources: &'a Sources,
    company: &'a str,
    event: Date,
    daily: &'a Daily<'a>,
    accounts: Accounts<'a>,
    stakes: Result<Vec<f64>, Missing>,
    tones: Result<Vec<Option<f64>>, Missing>,
}

impl<'a> Eve<'a> {
    pub fn new(
        sources: &'a Sources,
        chart: &'a Chart,
        company: &'a str,
        daily: &'a Daily<'a>,
        event: Date,
    ) -> Self {
        let statements = sources.panel(Source::Statements).of(company);
        let accounts = Accounts::new(chart, statements, event, Window::new(daily, event, 1));
        let mut eve = Self {
            sources,
            company,
            event,
            daily,
            accounts,
            stakes: Ok(Vec::new()),
            tones: Ok(Vec::new()),
        };
        (eve.stakes, eve.tones) = (eve.stakes(), eve.tones());
        eve
    }

    pub fn value(&self, recipe: &Recipe) -> Value {
        if let Some(value) =
            recipe.supplied.iter().find_map(|&(source, column)| self.supplied(source, column))
        {
            return Ok(value);
        }
        let window = Window::new(self.daily, self.event, recipe.days);
        let value = match recipe.rule {
            Rule::Windowed(compute) | Rule::Daily(compute) => compute(&window),
            Rule::FloatTurnover => self.float_turnover(&window),
            Rule::Ratio => {
                recipe.formula.as_ref().ok_or(Missing::Undefined)?.value(&self.accounts, 0)
            }
            Rule::Stakes(least, compute) => match self.stakes.as_ref().map_err(|why| *why)? {
                stakes if stakes.len() >= least || stakes.iter().sum::<f64>() > 0.999 => {
                    Ok(compute(stakes))
                }
                _ => Err(Missing::Input("list of enough holders")),
            },
            Rule::News(compute) => compute(self.tones.as_ref().map_err(|why| *why)?),
            Rule::Supplied => Err(Missing::NotSupplied),
        };
        value.and_then(finite)
    }

    /// The latest public value of a column.
    fn supplied(&self, source: Source, column: usize) -> Option<f64> {
        let series = self.sources.panel(source).of(self.company)?;
        if source == Source::Prices {
            let day = Window::new(self.daily, self.event, 1).eve().ok()?;
            return series.value(Some(column), self.daily.bars[day]?);
        }
        let mut rows = series.known(days_before(self.event, OLDEST), self.event).peekable();
        // An older statement's ratio would hide the one that the latest gives.
        let latest = series.dates[*rows.peek()?];
        let mut rows =
            rows.take_while(|&row| source != Source::Statements || series.dates[row] == latest);
        rows.find_map(|row| series.value(Some(column), row))
    }

    fn item(&self, name: &str) -> Option<f64> {
        self.accounts.item(ITEMS.iter().position(|item| item.name == name)?, 0).ok()
    }

    /// Where the prices have no free float, the latest statement's serves.
    fn float_turnover(&self, window: &Window) -> Value {
        window.mean(Measure::FloatTurnover).or_else(|why| {
            let float = self.item("float_shares").ok_or(why)?;
            Ok(window.mean(Measure::Volume)? * self.daily.shares[window.eve()?] / float)
        })
    }

    /// The latest list of holders, the largest first.
    fn stakes(&self) -> Result<Vec<f64>, Missing> {
        let (panel, absent) = (self.sources.panel(Source::Holders), Missing::Table("holders"));
        let series = panel.of(self.company).ok_or(absent)?;
        let mut rows = series.known(days_before(self.event, OLDEST), self.event).peekable();
        let latest = series.dates[*rows.peek().ok_or(absent)?];
        let window = Window::new(self.daily, self.event, 1);
        let outstanding = window.last("shares_outstanding", "").ok().or_else(|| self.item("csho"));
        let stake = |row| {
            let counted = || {
                Some(
                    series.value(panel.column("shares"), row)? * window.splits_since(latest)
                        / outstanding?,
                )
            };
            series.value(panel.column("stake"), row).or_else(counted)
        };
        let stakes: Option<Vec<f64>> =
            rows.take_while(|&row| series.dates[row] == latest).map(stake).collect();
        let mut stakes =
            stakes.ok_or(Missing::Input("`stake`, or `shares` with `shares_outstanding`"))?;
        stakes.sort_by(|a, b| b.total_cmp(a));
        if stakes.iter().sum::<f64>() <= 1.01 {
            Ok(stakes)
        } else {
            Err(Missing::Input("list of holders within 100%"))
        }
    }

    /// The reports of the last three months. None is a count of zero only if the table
    /// knows the company and has others' news from those months.
    fn tones(&self) -> Result<Vec<Option<f64>>, Missing> {
        let (panel, since) = (self.sources.panel(Source::News), days_before(self.event, NEWS_DAYS));
        let days = &self.sources.news_days;
        let is_covered =
            days.get(days.partition_point(|&day| day < since)).is_some_and(|&day| day < self.event);
        let series = panel
            .of(self.company)
            .filter(|s| is_covered && s.known(Date::MIN, self.event).next().is_some());
        let series = series.ok_or(Missing::Table("news"))?;
        Ok(series
            .known(since, self.event)
            .map(|row| series.value(panel.column("tone"), row))
            .collect())
    }
}
