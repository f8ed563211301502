//! The parameters that a roll of a file needs, and the values that the file gives them.

use std::collections::{HashSet, VecDeque};

use super::{File, ShiftedFile};
use crate::error::Result;
use crate::notation::dialect::Rulebook;
use crate::notation::setting::{SettingItem, check_dash};
use crate::notation::syntax::Source;
use crate::notation::text::name_key;
use crate::notation::{MOST_BYTES, ParameterValue, ParseOptions};

impl ShiftedFile<'_> {
    /// As [`check_dash`], which points at the `set` line if the value stands there.
    pub(in crate::notation) fn check_value(self, name: &str, value: &str) -> Result<()> {
        let mut items = self.default_for(name).into_iter().flat_map(|default| &default.items);
        let written = items
            .find(|(item, _)| matches!(item, SettingItem::One(one) if one.text() == Some(value)));
        let place = written.map(|(_, place)| self.shift + place.start..self.shift + place.end);
        check_dash(name, value, place.as_ref())
    }
}

impl File {
    /// The options, and the dialect and each default of a single value that they do not override.
    pub(crate) fn completed(&self, options: &ParseOptions) -> ParseOptions {
        let mut options = self.in_dialect(options);
        for default in &self.defaults {
            let key = name_key(&default.name);
            if let [(SettingItem::One(value), _)] = &default.items[..]
                && !options.has_value(&key)
            {
                options.parameters.insert(key, value.clone());
            }
        }
        options
    }

    /// The name and the labels of each drop-down in the rolls and the defs.
    pub(crate) fn menus(&self, options: &ParseOptions) -> Vec<(String, Vec<String>)> {
        let (dialect, mut menus) = (self.in_dialect(options).dialect, Vec::new());
        let items = self.rolls.iter().map(|roll| &roll.0).chain(&self.def_items);
        for span in items {
            let source = Source::new(&self.text[span.clone()], &mut Rulebook::new(dialect));
            for placeholder in source.placeholders() {
                let labels = Vec::from_iter(placeholder.choices().iter().map(|it| it.label.into()));
                menus.extend((labels.len() > 1).then(|| (placeholder.name.into(), labels)));
            }
        }
        menus
    }

    /// The parameters of the formula, of the defs that it names, and of the values of all those.
    pub(crate) fn parameters_in(&self, formula: &str, options: &ParseOptions) -> Vec<String> {
        let options = &self.in_dialect(options);
        let unset = ParseOptions { dialect: options.dialect, ..ParseOptions::new() };
        let values = options.parameters.values().filter_map(ParameterValue::text);
        let mut pending: VecDeque<_> = [formula].into_iter().chain(values).collect();
        let (mut names, mut seen, mut items) = (Vec::new(), HashSet::new(), HashSet::new());
        while let Some(text) = pending.pop_front() {
            if text.len() > MOST_BYTES {
                continue;
            }
            for name in
                unset.parameters_in(text).into_iter().filter(|name| seen.insert(name_key(name)))
            {
                let default = self
                    .default_for(&name)
                    .filter(|_| !options.parameters.contains_key(&name_key(&name)));
                pending.extend(default.map(|default| &default.values[..]));
                let holder = options.holder_of(&name_key(&name)).map(|it| it.0.to_owned());
                names.push(holder.unwrap_or(name));
            }
            let source = Source::new(text, &mut Rulebook::new(options.dialect));
            let offers = source.placeholders().iter().map(|placeholder| placeholder.offer);
            let offers: Vec<_> =
                offers.map(|offer| Source::new(offer, &mut Rulebook::default())).collect();
            for source in [&source].into_iter().chain(&offers) {
                let named =
                    source.words().filter_map(|word| self.defs.get(&source.key(&word))?.place.item);
                let new = named.filter(|item| items.insert(*item));
                pending.extend(new.map(|item| &self.text[self.def_items[item].clone()]));
            }
        }
        names
    }
}
