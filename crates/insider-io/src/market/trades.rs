//! What a row of trades means.

use insider_features::{Instrument, Side, Trade};

use super::amounts;
use super::cells::{Cells, Dated};
use super::fields::Field;
use super::instrument::{self, Asset};
use super::mapping::Mapping;
use super::memo::Memo;
use super::side::{self, Action, Dialect};
use super::skipped::Skip;
use crate::Error;
use crate::spelling::text::{is_missing, spells};
use crate::table::TableReader;

/// Reads the trades of one file.
#[derive(Default)]
pub(super) struct Trades {
    /// The side column's dialect, once a cell has depended on it.
    dialect: Option<Dialect>,
    needs_dialect: Memo<bool>,
    actions: [Memo<Action>; 3],
    assets: [Memo<Asset>; 2],
    brackets: Memo<Option<f64>>,
}

/// What the columns of sides and codes say together.
struct Deal {
    side: Side,
    option: Option<Instrument>,
    planned: bool,
}

impl Trades {
    /// Looks through the whole side column, the first time that a cell depends on the others.
    pub fn prepare(&mut self, table: &TableReader, mapping: &Mapping) -> Result<(), Error> {
        let Some(column) = mapping.column(Field::Side).filter(|_| self.dialect.is_none()) else {
            return Ok(());
        };
        if self.needs_dialect.get(table.row().text(column), side::needs_dialect) {
            let beside_direction = mapping.column(Field::AcquiredDisposed).is_some()
                && mapping.column(Field::Code).is_none();
            self.dialect = Some(if beside_direction || table.any(column, side::is_form4_letter)? {
                Dialect::Form4
            } else if table.any(column, side::is_minus_one)? {
                Dialect::Signs
            } else {
                refuse_unread_codes(table, mapping)?;
                Dialect::AcquiredDisposed
            });
        }
        Ok(())
    }

    pub fn read<'a>(&mut self, cells: &Cells<'a>, when: Dated<'a>) -> Result<Trade<'a>, Skip<'a>> {
        let (investor, company) = (cells.id(Field::Investor)?, cells.id(Field::Company)?);
        let (date, time) = when?;
        let deal = self.deal(cells)?;
        let mut trade = Trade::new(investor, company, date, deal.side);
        trade.time = time;
        trade.instrument = self.instrument(cells, deal.option)?;
        trade.planned = planned(cells)? || deal.planned;
        trade.quantity = quantity(cells, deal.side)?;
        trade.price = cells.number(Field::Price)?;
        trade.value = self.value(cells)?;
        let grant = "is zero, as for a grant or a gift";
        match (trade.price, trade.value) {
            (Some(0.0), _) => return Err(cells.skip(Field::Price, grant)),
            (None, Some(0.0)) => return Err(cells.skip(Field::Value, grant)),
            (_, Some(0.0)) => trade.value = None,
            _ => {}
        }
        Ok(trade)
    }

    fn deal<'a>(&mut self, cells: &Cells<'a>) -> Result<Deal, Skip<'a>> {
        if !cells.mapping.has_side() {
            let buys = cells.required_number(Field::Quantity)? > 0.0;
            return Ok(Deal {
                side: if buys { Side::Buy } else { Side::Sell },
                option: None,
                planned: false,
            });
        }
        let columns = [
            (Field::Code, Dialect::Form4),
            (Field::Side, self.dialect.unwrap_or(Dialect::Form4)),
            (Field::AcquiredDisposed, Dialect::AcquiredDisposed),
        ];
        let (mut deal, mut blank) = (None::<Deal>, None);
        for ((field, dialect), memo) in
            columns.into_iter().zip(&mut self.actions).filter(|(c, _)| cells.has(c.0))
        {
            match memo.get(cells.text(field), |text| side::action(text, dialect)) {
                Action::Blank => blank = blank.or(Some(field)),
                Action::OffMarket => {
                    return Err(cells.skip(field, "is not a purchase or sale on the market"));
                }
                Action::Unknown => {
                    return Err(cells.skip(field, "is not a known spelling of buy or sell"));
                }
                // Shares are also acquired by grant, which only the blank code would tell.
                Action::Trade { .. }
                    if field == Field::AcquiredDisposed && deal.is_none() && blank.is_some() => {}
                Action::Trade { side, option, planned } => {
                    let deal = deal.get_or_insert(Deal { side, option, planned });
                    if deal.side != side {
                        return Err(cells.skip(field, "contradicts the row's other side or code"));
                    }
                    (deal.option, deal.planned) = (deal.option.or(option), deal.planned || planned);
                }
            }
        }
        deal.ok_or_else(|| cells.skip(blank.unwrap_or(Field::Side), "is blank"))
    }

    fn instrument<'a>(
        &mut self,
        cells: &Cells<'a>,
        mut known: Option<Instrument>,
    ) -> Result<Instrument, Skip<'a>> {
        let mut option =
            cells.number(Field::Strike)?.filter(|&strike| strike != 0.0).map(|_| Field::Strike);
        let columns = [
            (Field::Instrument, instrument::asset as fn(&str) -> Asset),
            (Field::PutCall, instrument::put_or_call),
        ];
        for ((field, read), memo) in
            columns.into_iter().zip(&mut self.assets).filter(|(c, _)| cells.has(c.0))
        {
            match memo.get(cells.text(field), read) {
                Asset::Blank => {}
                Asset::Option => option = Some(field),
                Asset::Known(instrument) if known.is_none_or(|known| known == instrument) => {
                    known = Some(instrument)
                }
                Asset::Known(_) => {
                    return Err(cells.skip(field, "contradicts the row's other columns"));
                }
                Asset::Bond => return Err(cells.skip(field, "is a bond")),
                Asset::Other | Asset::Unknown => {
                    return Err(cells.skip(field, "is not a share, a put or a call"));
                }
            }
        }
        match (known.unwrap_or_default(), option) {
            (Instrument::Stock, Some(field)) => {
                Err(cells.skip(field, "shows an option, but not whether a put or a call"))
            }
            (instrument, _) => Ok(instrument),
        }
    }

    /// Its sign is dropped: statements show a purchase as money going out.
    fn value<'a>(&mut self, cells: &Cells<'a>) -> Result<Option<f64>, Skip<'a>> {
        match cells.number(Field::Value) {
            Ok(Some(value)) => return Ok(Some(value.abs())),
            Ok(None) => {}
            Err(skip) => {
                return self
                    .brackets
                    .get(cells.text(Field::Value), amounts::bracket)
                    .map(Some)
                    .ok_or(skip);
            }
        }
        match (cells.number(Field::ValueLow)?, cells.number(Field::ValueHigh)?) {
            (low, Some(high)) => (amounts::middle(low.unwrap_or(0.0), high).map(Some))
                .ok_or_else(|| cells.skip(Field::ValueLow, "is not between zero and value_high")),
            (low, None) => Ok(low),
        }
    }
}

/// A and D count awards as purchases, so a column that may tell them apart cannot be left aside.
fn refuse_unread_codes(table: &TableReader, mapping: &Mapping) -> Result<(), Error> {
    for column in mapping.doubts(Field::Code) {
        if table.any(column, side::is_form4_letter)? {
            let header = table.header().text(column);
            let problem =
                format!("`{header}` may or may not be the code that tells purchases from awards");
            return Err(mapping.refuse(table, "code", problem));
        }
    }
    Ok(())
}

fn quantity<'a>(cells: &Cells<'a>, side: Side) -> Result<Option<f64>, Skip<'a>> {
    let Some(quantity) = cells.number(Field::Quantity)? else { return Ok(None) };
    let contradicts = match side {
        Side::Buy => quantity < 0.0,
        Side::Sell => cells.text(Field::Quantity).starts_with('+'),
    };
    if quantity == 0.0 {
        Err(cells.skip(Field::Quantity, "is zero"))
    } else if contradicts {
        Err(cells.skip(Field::Quantity, "has a sign that contradicts the side"))
    } else {
        Ok(Some(quantity.abs()))
    }
}

fn planned<'a>(cells: &Cells<'a>) -> Result<bool, Skip<'a>> {
    let text = cells.text(Field::Planned);
    if is_missing(text) || text.parse() == Ok(0.0) || spells(text, "false no n f unknown unplanned")
    {
        Ok(false)
    } else if text.parse() == Ok(1.0)
        || spells(text, "true yes y t x planned plan 10b51 10b51plan rule10b51")
    {
        Ok(true)
    } else {
        Err(cells.skip(Field::Planned, "is neither true nor false"))
    }
}
