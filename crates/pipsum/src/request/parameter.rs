//! The values that a parameter takes in a sweep.

use std::str::FromStr;

use crate::error::{Error, Result};
use crate::notation::parameters_in;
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

pub(super) fn too_many() -> Error {
    Error::limit(format!("a sweep has at most {MOST_VALUES} combinations of values"))
        .with_help("use shorter ranges")
}

/// Spelling is compared with this many names, since each comparison is quadratic.
const MOST_COMPARED: usize = 100;

/// A value that no formula uses is most likely a slip of the pen, and must not pass unseen.
pub(super) fn check_names(parameters: &[Parameter], formulas: &[&str]) -> Result<()> {
    if parameters.is_empty() {
        return Ok(());
    }
    let used: Vec<_> = formulas.iter().flat_map(|formula| parameters_in(formula)).collect();
    let same = |a: &str, b: &str| a.to_lowercase() == b.to_lowercase();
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
