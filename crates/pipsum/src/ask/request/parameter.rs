//! The values that a parameter takes in a sweep.

use std::str::FromStr;

use crate::error::{Error, Result, Span};
use crate::notation::{Data, ParameterValue, ParseOptions, Setting, SettingItem, name_key};

/// The most combinations of values in one sweep.
pub(super) const MOST_VALUES: usize = 100_000;

/// A name and its values, read from `AC=16`, `AC=12..22`, `S=4,6,8`, `damage=1d8+2,2d6` or,
/// for the labels of a query's choices, `Mode=Plain,Lucky`. Any name can be written in braces,
/// as in `@{a=b}=3`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter {
    pub(super) name: String,
    pub(super) values: Vec<ParameterValue>,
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
        Self { name: name.into(), values: vec![value.into()] }
    }

    pub(super) fn of(name: &str, items: &[(SettingItem, Span)]) -> Result<Self> {
        let mut values = Vec::new();
        for (item, place) in items {
            match *item {
                SettingItem::One(ref value) => values.push(value.clone()),
                SettingItem::Range { low, high, signed } => {
                    if high.abs_diff(low).saturating_add(values.len() as u64) >= MOST_VALUES as u64
                    {
                        return Err(too_many().with_span(place.clone()));
                    }
                    let number =
                        |value: i64| ParameterValue::Number { value: value.into(), signed };
                    values.extend((low..=high).map(number));
                }
            }
        }
        Ok(Self { name: name.into(), values })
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

pub(super) fn too_many() -> Error {
    Error::limit(format!("a sweep has at most {MOST_VALUES} combinations of values"))
        .with_help("use shorter ranges")
}
