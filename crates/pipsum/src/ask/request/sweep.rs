//! Every combination of the parameters' values.

use super::Parameter;
use super::parameter::{MOST_VALUES, too_many};
use crate::error::Result;
use crate::notation::ParameterValue;
use crate::number::Total;

/// The parameters that take several values. Each combination is a point, and they are numbered
/// with the first parameter changing slowest. With nothing swept there is one point.
#[derive(Debug, Default)]
pub(crate) struct Sweep(Vec<Parameter>);

impl Sweep {
    pub(super) fn over(parameters: &[Parameter]) -> Result<Self> {
        let sweep = Self(parameters.iter().filter(|p| p.values.len() > 1).cloned().collect());
        if sweep.points() > MOST_VALUES { Err(too_many()) } else { Ok(sweep) }
    }

    pub(crate) fn points(&self) -> usize {
        self.0.iter().map(|parameter| parameter.values.len()).fold(1, usize::saturating_mul)
    }

    /// How many values the first swept name takes.
    pub(crate) fn first_len(&self) -> Option<usize> {
        self.0.first().map(|parameter| parameter.values.len())
    }

    pub(crate) fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(|parameter| parameter.name.as_str())
    }

    /// Both names, each with its values in words, if just two are swept.
    pub(crate) fn sides(&self) -> Option<[(&str, Vec<String>); 2]> {
        let [first, second] = &self.0[..] else { return None };
        Some([first, second].map(|Parameter { name, values }| {
            (name.as_str(), values.iter().map(ToString::to_string).collect())
        }))
    }

    /// Each swept name with its value at `point`.
    pub(crate) fn at(&self, point: usize) -> impl Iterator<Item = (&str, &ParameterValue)> {
        let mut stride = self.points();
        self.0.iter().map(move |Parameter { name, values }| {
            stride /= values.len();
            (name.as_str(), &values[point / stride % values.len()])
        })
    }

    /// The title of a chart's axis, and the place of each point on it. If a value of the first
    /// parameter is no number, they all stand in their order, from 1.
    pub(crate) fn axis(&self) -> (String, impl Fn(usize) -> Total) {
        let Parameter { name, values } = &self.0[0];
        let numbers: Option<Vec<_>> = values.iter().map(ParameterValue::number).collect();
        let title = if numbers.is_some() {
            name.clone()
        } else {
            let key = values.iter().zip(1..).map(|(value, place)| format!("{place}: {value}"));
            format!("{name} ({})", key.collect::<Vec<_>>().join(", "))
        };
        let stride = self.points() / values.len();
        let places =
            numbers.unwrap_or_else(|| (1..=values.len() as i64).map(Total::from).collect());
        (title, move |point| places[point / stride])
    }

    /// `AC=12, bonus=3`, less the first `skipped` names.
    pub(crate) fn describe(&self, point: usize, skipped: usize) -> String {
        let pairs = self.at(point).skip(skipped).map(|(name, value)| format!("{name}={value}"));
        pairs.collect::<Vec<_>>().join(", ")
    }
}
