//! The values that a parameter takes in a sweep.

use std::str::FromStr;

use crate::error::{Error, Result};
use crate::number::Total;

/// The most combinations of values in one sweep.
pub(super) const MOST_VALUES: usize = 100_000;

/// A name and its values, read from `AC=16`, `AC=12..22` or `S=4,6,8`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parameter {
    pub(super) name: String,
    pub(super) values: Vec<Total>,
}

impl FromStr for Parameter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let example = "write it like AC=16, AC=12..22 or S=4,6,8";
        let (name, list) = text.split_once('=').unwrap_or((text, ""));
        let name = name.trim().trim_start_matches('@');
        if name.is_empty() || list.trim().is_empty() {
            return Err(Error::input("a parameter needs a name and a value").with_help(example));
        }
        let mut values = Vec::new();
        for item in list.split(',') {
            let Some((low, high)) = item.split_once("..") else {
                values.push(item.parse().map_err(|error: Error| error.with_help(example))?);
                continue;
            };
            let (Ok(low), Ok(high)) = (low.trim().parse::<i64>(), high.trim().parse::<i64>())
            else {
                return Err(
                    Error::input("the ends of a range must be whole numbers").with_help(example)
                );
            };
            if low > high {
                return Err(Error::input(format!("the range {low}..{high} is empty"))
                    .with_help(format!("write {name}={high}..{low}")));
            }
            if high.abs_diff(low).saturating_add(values.len() as u64) >= MOST_VALUES as u64 {
                return Err(too_many());
            }
            values.extend((low..=high).map(Total::from));
        }
        Ok(Self { name: name.into(), values })
    }
}

fn too_many() -> Error {
    Error::limit(format!("a sweep has at most {MOST_VALUES} combinations of values"))
        .with_help("use shorter ranges")
}

/// Every combination of values, the first parameter changing slowest.
pub(super) fn combinations(parameters: &[&Parameter]) -> Result<Vec<Vec<Total>>> {
    parameters.iter().try_fold(vec![Vec::new()], |known, parameter| {
        if known.len().saturating_mul(parameter.values.len()) > MOST_VALUES {
            return Err(too_many());
        }
        let extend = |start: Vec<Total>| {
            parameter.values.iter().map(move |&value| [&start[..], &[value]].concat())
        };
        Ok(known.into_iter().flat_map(extend).collect())
    })
}

/// `AC=12, bonus=3`.
pub(super) fn describe(names: &[String], values: &[Total]) -> String {
    let pairs: Vec<_> =
        names.iter().zip(values).map(|(name, value)| format!("{name}={value}")).collect();
    pairs.join(", ")
}
