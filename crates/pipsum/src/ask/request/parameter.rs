//! The values that a parameter takes in a sweep.

use std::str::FromStr;

use crate::error::{Error, Result, Span};
use crate::notation::{ParameterValue, ParseOptions, Setting, SettingItem};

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

    pub(super) fn is_called(&self, name: &str) -> bool {
        same(&self.name, name)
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

fn same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

pub(super) fn too_many() -> Error {
    Error::limit(format!("a sweep has at most {MOST_VALUES} combinations of values"))
        .with_help("use shorter ranges")
}

/// Spelling is compared with this many names, since each comparison is quadratic.
const MOST_COMPARED: usize = 100;

/// A value that no formula uses is most likely a slip of the pen, and must not pass unseen.
pub(super) fn check_names(parameters: &[Parameter], used: &[String]) -> Result<()> {
    for (index, Parameter { name, .. }) in parameters.iter().enumerate() {
        if parameters[..index].iter().any(|earlier| same(&earlier.name, name)) {
            return Err(Error::input(format!("the parameter `{name}` is set twice"))
                .with_help(format!("give all its values at once, as in {name}=4,6,8")));
        }
        if !used.iter().any(|used| same(used, name)) {
            let nearest =
                used.iter().take(MOST_COMPARED).min_by_key(|used| strsim::levenshtein(used, name));
            let help = match nearest {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => format!("write `@{name}` where the value belongs"),
            };
            return Err(
                Error::input(format!("no roll uses the parameter `{name}`")).with_help(help)
            );
        }
    }
    Ok(())
}
