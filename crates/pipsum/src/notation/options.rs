//! What a caller can say about a formula before it is read.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::dialect::Rulebook;
use super::syntax::Source;
use super::text::name_key;
use super::{Data, Dialect, MOST_BYTES, ParameterValue};
use crate::context::{Context, Reservation};
use crate::number::Total;

/// How to read a formula, which [`parse`](Self::parse) then does.
///
/// ```
/// use pipsum::{Dialect, ParseOptions};
///
/// let options = ParseOptions::new().dialect(Dialect::Roll20).parameter("pool", 5.into());
/// let roll = options.parse("(@pool)d10>7")?;
/// assert_eq!(roll.reading(), "roll 5d10, count dice showing 7 or more");
/// # Ok::<(), pipsum::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct ParseOptions {
    pub(super) dialect: Option<Dialect>,
    /// Keyed by [`name_key`].
    pub(super) parameters: BTreeMap<String, ParameterValue>,
    /// The keys of those that become a [`Measure::Parameter`](crate::model::Measure), and no number.
    pub(super) open: Vec<String>,
    pub(super) yes_or_no: bool,
    pub(super) expects_data: bool,
    pub(super) memory: Option<Arc<Reservation>>,
}

impl ParseOptions {
    /// No dialect and no parameters.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives spellings the meaning that they have in `dialect`.
    #[must_use]
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = Some(dialect);
        self
    }

    /// Sets the value of `@name`, `@{name}` and `?{name|default}`. Letter case does not matter.
    #[must_use]
    pub fn parameter(self, name: &str, value: Total) -> Self {
        self.parameter_data(name, value.into())
    }

    /// Sets a parameter to a number, a formula such as `1d8+2`, or the label of one of its choices.
    ///
    /// ```
    /// use pipsum::ParseOptions;
    ///
    /// let options = ParseOptions::new().parameter_text("Mode", "lucky");
    /// let roll = options.parse("?{Mode|Plain,1d20|Lucky,2d20kh1}")?;
    /// assert_eq!(roll.reading(), "roll 2d20, keep the highest");
    /// # Ok::<(), pipsum::Error>(())
    /// ```
    #[must_use]
    pub fn parameter_text(self, name: &str, value: &str) -> Self {
        self.with_value(name.strip_prefix('@').unwrap_or(name), ParameterValue::of(value))
    }

    /// Sets a parameter to a value that is not read as notation.
    #[must_use]
    pub fn parameter_data(self, name: &str, value: Data) -> Self {
        self.with_value(name.strip_prefix('@').unwrap_or(name), value.into())
    }

    /// Says that [`Data`] may yet be given, so that [`Game::faults`](crate::Game::faults) lets a def
    /// read a field that no record in the file has.
    #[must_use]
    pub fn expecting_data(mut self) -> Self {
        self.expects_data = true;
        self
    }

    /// For the key `weapon.range`: `weapon` and its value, if that is data.
    pub(super) fn holder_of<'k>(&self, key: &'k str) -> Option<(&'k str, &Data)> {
        let holder = |(end, _)| Some((&key[..end], self.parameters.get(&key[..end])?.data()?));
        key.rmatch_indices('.').find_map(holder).filter(|_| !self.parameters.contains_key(key))
    }

    /// Whether the key is that of a parameter, or of a field in the data of one.
    pub(super) fn has_value(&self, key: &str) -> bool {
        let field = |(holder, data): (&str, _)| {
            key[holder.len() + 1..].split('.').try_fold(data, Data::field).is_some()
        };
        self.parameters.contains_key(key) || self.holder_of(key).is_some_and(field)
    }

    pub(crate) fn with_value(mut self, name: &str, value: ParameterValue) -> Self {
        self.expects_data |= value.data().is_some();
        self.parameters.insert(name_key(name), value);
        self
    }

    pub(crate) fn has_dialect(&self) -> bool {
        self.dialect.is_some()
    }

    /// Leaves these parameters open, so that one reading serves for all their values.
    pub(crate) fn leaving_open<'a>(self, names: impl Iterator<Item = &'a str>) -> Self {
        Self { open: names.map(name_key).collect(), ..self }
    }

    /// As [`parameters_in`](crate::parameters_in), but in the dialect, and followed by the names
    /// that the values of the parameters use.
    pub fn parameters_in(&self, text: &str) -> Vec<String> {
        let values = self.parameters.values().rev().filter_map(ParameterValue::text);
        let mut pending: Vec<_> = values.chain([text]).map(String::from).collect();
        let (mut names, mut seen) = (Vec::new(), HashSet::new());
        // A formula and the values put into it may each have `MOST_BYTES`.
        let mut bytes = 0;
        while let Some(text) =
            pending.pop_if(|text| text.len() <= MOST_BYTES && bytes <= 2 * MOST_BYTES)
        {
            bytes += text.len();
            let source = Source::new(&text, &mut Rulebook::new(self.dialect));
            let own = source.placeholders().iter().map(|placeholder| placeholder.name);
            names.extend(own.filter(|name| seen.insert(name_key(name))).map(String::from));
            let choices =
                source.placeholders().iter().flat_map(|placeholder| placeholder.choices());
            pending.extend(choices.rev().map(|choice| choice.value));
        }
        names
    }

    /// Has each roll count against the memory limit of `ctx` for as long as it lives. A formula can
    /// take a few hundred times its length.
    #[must_use]
    pub fn within(mut self, ctx: &Context) -> Self {
        self.memory = ctx.reserve(0).ok().map(Arc::new);
        self
    }

    /// Says that only a yes or a no makes sense as the result, so that `2d6>=5` compares the
    /// total instead of counting dice.
    #[must_use]
    pub fn yes_or_no(mut self, yes_or_no: bool) -> Self {
        self.yes_or_no = yes_or_no;
        self
    }
}
