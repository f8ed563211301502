//! Every combination of the parameters' values.

use super::Parameter;
use crate::notation::{ParameterValue, ParseOptions};
use crate::number::Total;

/// The parameters that take several values. Each combination is a point, and they are numbered
/// with the first parameter changing slowest. With nothing swept there is one point.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sweep {
    pub(super) swept: Vec<Parameter>,
    /// The numbers of the combinations that `where` or `find` has left, which are then the points.
    pub(super) chosen: Option<Vec<usize>>,
}

impl Sweep {
    pub(super) fn over(parameters: &[Parameter]) -> Self {
        let swept = parameters.iter().filter(|it| it.values.len() > 1);
        Self { swept: swept.cloned().collect(), chosen: None }
    }

    pub(crate) fn is_swept(&self) -> bool {
        !self.swept.is_empty()
    }

    pub(crate) fn points(&self) -> usize {
        self.chosen.as_ref().map_or_else(|| self.combinations(), Vec::len)
    }

    fn combinations(&self) -> usize {
        self.swept.iter().map(|parameter| parameter.values.len()).fold(1, usize::saturating_mul)
    }

    /// How many values the first swept name takes.
    pub(crate) fn first_len(&self) -> Option<usize> {
        self.swept.first().map(|parameter| parameter.values.len())
    }

    /// How many values the last swept name takes, if several are swept in every combination.
    pub(crate) fn last_len(&self) -> Option<usize> {
        self.swept
            .get(1..)?
            .last()
            .filter(|_| self.chosen.is_none())
            .map(|parameter| parameter.values.len())
    }

    pub(crate) fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.swept.iter().map(|parameter| parameter.name.as_str())
    }

    /// Both names, each with its values in words, if all combinations of just two are swept.
    pub(crate) fn sides(&self) -> Option<[(&str, Vec<String>); 2]> {
        let ([first, second], None) = (&self.swept[..], &self.chosen) else { return None };
        Some([first, second].map(|Parameter { name, values, .. }| {
            (name.as_str(), values.iter().map(ToString::to_string).collect())
        }))
    }

    /// Each swept name with its value at `point`.
    pub(crate) fn at(&self, point: usize) -> impl Iterator<Item = (&str, &ParameterValue)> {
        let point = self.chosen.as_ref().map_or(point, |chosen| chosen[point]);
        let mut stride = self.combinations();
        self.swept.iter().map(move |Parameter { name, values, .. }| {
            stride /= values.len();
            (name.as_str(), &values[point / stride % values.len()])
        })
    }

    /// `options` with the values at `point`.
    pub(super) fn options_at(&self, point: usize, options: &ParseOptions) -> ParseOptions {
        let set = |options: ParseOptions, (name, value): (_, &ParameterValue)| {
            options.with_value(name, value.clone())
        };
        self.at(point).fold(options.clone(), set)
    }

    /// The title of a chart's axis, and the place of each point on it. If a value of the first
    /// parameter is no number, they all stand in their order, from 1.
    pub(crate) fn axis(&self) -> (String, impl Fn(usize) -> Total) {
        let Parameter { name, values, .. } = &self.swept[0];
        let numbers: Option<Vec<_>> = values.iter().map(ParameterValue::number).collect();
        let title = if numbers.is_some() {
            name.clone()
        } else {
            let key = values.iter().zip(1..).map(|(value, place)| format!("{place}: {value}"));
            format!("{name} ({})", key.collect::<Vec<_>>().join(", "))
        };
        let (stride, chosen) = (self.combinations() / values.len(), self.chosen.clone());
        let places =
            numbers.unwrap_or_else(|| (1..=values.len() as i64).map(Total::from).collect());
        (title, move |point| places[chosen.as_ref().map_or(point, |chosen| chosen[point]) / stride])
    }

    /// `AC=12, bonus=3`, less the first `skipped` names.
    pub(crate) fn describe(&self, point: usize, skipped: usize) -> String {
        let pairs = self.at(point).skip(skipped).map(|(name, value)| format!("{name}={value}"));
        pairs.collect::<Vec<_>>().join(", ")
    }
}
