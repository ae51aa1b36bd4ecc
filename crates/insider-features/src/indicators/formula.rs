//! The formulas of the financial ratios. The text in the catalogue is what gets computed.

use super::items::{ITEMS, TERMS};
use super::missing::{Missing, Value, finite};

#[derive(Clone, Debug)]
pub(super) enum Formula {
    Number(f64),
    /// A position in [`ITEMS`].
    Item(usize),
    /// The last close.
    Price,
    /// The market value that the prices give.
    MarketValue,
    Operation(Box<[Formula; 2]>, char),
    Call(&'static str, Vec<Formula>),
}

/// What a formula's names stand for.
pub(super) trait Inputs {
    /// An item of the statement `years` before the latest.
    fn item(&self, item: usize, years: u8) -> Value;
    fn price(&self) -> Value;
    fn market_value(&self) -> Value;
}

const FUNCTIONS: [&str; 8] =
    ["avg", "prior", "growth", "mean3", "mean5", "first", "opt", "positive"];

impl Formula {
    /// `None` for a malformed formula or an unknown name.
    pub fn parse(text: &str) -> Option<Self> {
        let mut rest = text;
        Self::chain(&mut rest, 0).filter(|_| rest.trim().is_empty())
    }

    /// Operands joined by the operators of one level of precedence.
    fn chain(rest: &mut &str, level: usize) -> Option<Self> {
        let Some(operators) = [['+', '-'], ['*', '/']].get(level) else {
            return Self::operand(rest);
        };
        let mut left = Self::chain(rest, level + 1)?;
        while let Some(&operator) = operators.iter().find(|&&operator| take(rest, operator)) {
            left = Self::Operation([left, Self::chain(rest, level + 1)?].into(), operator);
        }
        Some(left)
    }

    fn operand(rest: &mut &str) -> Option<Self> {
        if take(rest, '(') {
            return Self::chain(rest, 0).filter(|_| take(rest, ')'));
        }
        let text = rest.trim_start();
        let word;
        (word, *rest) = text.split_at(
            text.find(|c: char| !(c.is_alphanumeric() || c == '_')).unwrap_or(text.len()),
        );
        if take(rest, '(') {
            let mut arguments = vec![Self::chain(rest, 0)?];
            while take(rest, ',') {
                arguments.push(Self::chain(rest, 0)?);
            }
            let function = FUNCTIONS.into_iter().find(|&name| name == word)?;
            return take(rest, ')').then_some(Self::Call(function, arguments));
        }
        match word {
            "price" => Some(Self::Price),
            "market_cap" => Some(Self::MarketValue),
            _ => (word.parse().ok().map(Self::Number))
                .or_else(|| ITEMS.iter().position(|item| item.name == word).map(Self::Item))
                .or_else(|| Self::parse(TERMS.iter().find(|term| term.0 == word)?.1)),
        }
    }

    /// The value, `years` before the latest statement.
    pub fn value(&self, inputs: &impl Inputs, years: u8) -> Value {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Item(item) => inputs.item(*item, years),
            Self::Price => inputs.price(),
            Self::MarketValue => inputs.market_value(),
            Self::Operation(sides, operator) => {
                let (left, right) =
                    (sides[0].value(inputs, years)?, sides[1].value(inputs, years)?);
                finite(match operator {
                    '+' => left + right,
                    '-' => left - right,
                    '*' => left * right,
                    _ => left / right,
                })
            }
            Self::Call(function, arguments) => {
                let back = |more: u8| arguments[0].value(inputs, years + more);
                let mean = |count: u8| Ok((0..count).map(back).sum::<Value>()? / f64::from(count));
                match *function {
                    "avg" => mean(2),
                    "mean3" => mean(3),
                    "mean5" => mean(5),
                    "prior" => back(1),
                    "growth" => finite((back(0)? - back(1)?) / back(1)?.abs()),
                    "positive" => {
                        back(0).and_then(|x| if x > 0.0 { Ok(x) } else { Err(Missing::Undefined) })
                    }
                    "opt" => back(0).or_else(|why| {
                        if matches!(why, Missing::Input(_)) { Ok(0.0) } else { Err(why) }
                    }),
                    _ => arguments[1..].iter().fold(back(0), |found, next| {
                        found.or_else(|why| next.value(inputs, years).or(Err(why)))
                    }),
                }
            }
        }
    }

    /// Adds the names of the inputs that are not yet in `names`.
    pub fn list_inputs(&self, names: &mut Vec<&'static str>) {
        let name = match self {
            Self::Number(_) => return,
            Self::Item(item) => ITEMS[*item].name,
            Self::Price => "close",
            Self::MarketValue => "shares_outstanding",
            Self::Operation(parts, _) => {
                return parts.iter().for_each(|part| part.list_inputs(names));
            }
            Self::Call(_, parts) => return parts.iter().for_each(|part| part.list_inputs(names)),
        };
        if !names.contains(&name) {
            names.push(name);
        }
    }
}

fn take(rest: &mut &str, mark: char) -> bool {
    rest.trim_start().strip_prefix(mark).map(|after| *rest = after).is_some()
}
