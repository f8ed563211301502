//! The values that a parameter takes in a sweep.

use std::str::FromStr;

use crate::error::{Error, Result, Span};
use crate::notation::{Data, ParameterValue, ParseOptions, Setting, SettingItem, name_key};
use crate::number::Total;

/// The most combinations of values in one sweep.
pub(super) const MOST_VALUES: usize = 100_000;

/// A name and its values, read from `AC=16`, `AC=12..22`, `p=0.1..0.3 by 0.05`, `S=4,6,8`,
/// `damage=1d8+2,2d6` or, for the labels of a query's choices, `Mode=Plain,Lucky`. Any name can be
/// written in braces, as in `@{a=b}=3`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter {
    pub(super) name: String,
    pub(super) values: Vec<ParameterValue>,
    /// If it is one range without a step. Unless they are whole, they are also its only `values`.
    pub(super) ends: Option<(Total, Total)>,
}

impl FromStr for Parameter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let setting = Setting::read(text, 0)?;
        Self::of(setting.name, &setting.items)
    }
}

impl Parameter {
    /// A name with one value, which is not read as notation.
    pub fn of_data(name: &str, value: Data) -> Self {
        Self { name: name.into(), values: vec![value.into()], ends: None }
    }

    pub(super) fn of(name: &str, items: &[(SettingItem, Span)]) -> Result<Self> {
        let mut values = Vec::new();
        for (item, place) in items {
            match *item {
                SettingItem::One(ref value) => values.push(value.clone()),
                SettingItem::Range { low, high, step, signed } => {
                    let totals = match step.or(whole_step(low, high)) {
                        Some(step) => {
                            stepped(low, high, step, MOST_VALUES.saturating_sub(values.len()))
                        }
                        None if items.len() == 1 => Ok(vec![low, high]),
                        None => Err(no_step(name)),
                    };
                    let totals = totals.map_err(|error| error.with_span(place.clone()))?;
                    values.extend(totals.into_iter().map(|value| ParameterValue::Number {
                        value,
                        signed,
                        is_ratio: false,
                    }));
                }
            }
        }
        let ends = match items {
            [(SettingItem::Range { low, high, step: None, .. }, _)] => Some((*low, *high)),
            _ => None,
        };
        Ok(Self { name: name.into(), values, ends })
    }

    /// Fails if it is all that lies between two ends, which no sweep can go through.
    pub(super) fn check_steps(&self) -> Result<()> {
        match self.ends {
            Some((low, high)) if whole_step(low, high).is_none() => Err(no_step(&self.name)),
            _ => Ok(()),
        }
    }

    /// Its name and its value, unless it is swept.
    pub(super) fn fixed(&self) -> Option<(String, ParameterValue)> {
        let [value] = &self.values[..] else { return None };
        Some((self.name.clone(), value.clone()))
    }

    pub(super) fn is_called(&self, name: &str) -> bool {
        name_key(&self.name) == name_key(name)
    }

    /// The values that are formulas or labels.
    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter_map(ParameterValue::text)
    }

    /// `options` with this parameter at its first value.
    pub(super) fn set_first(&self, options: ParseOptions) -> ParseOptions {
        options.with_value(&self.name, self.values[0].clone())
    }
}

fn whole_step(low: Total, high: Total) -> Option<Total> {
    low.to_i64().and(high.to_i64()).map(|_| Total::ONE)
}

/// From `low`, up to `high` or the last step before it. There may be at most `most`.
fn stepped(low: Total, high: Total, step: Total, most: usize) -> Result<Vec<Total>> {
    let steps = high.checked_sub(low).and_then(|length| length.checked_div(step));
    let steps =
        steps.map(Total::floor).filter(|&steps| steps < most as i64).ok_or_else(too_many)?;
    let value = |steps: i64| step.checked_mul(steps.into())?.checked_add(low);
    (0..=steps).map(value).collect::<Option<_>>().ok_or_else(Error::overflow)
}

fn no_step(name: &str) -> Error {
    Error::input(format!("the range of `{name}` needs a step, since its ends are not whole"))
        .with_help("give it one, as in `0.1..0.3 by 0.05`; only `find figure == figure` needs none")
}

pub(super) fn too_many() -> Error {
    Error::limit(format!("a sweep has at most {MOST_VALUES} combinations of values"))
        .with_help("use shorter ranges")
}
