//! Parameters. A value is parsed on its own and stands as if in brackets, so it cannot change how
//! the rest of the formula is read.

use std::collections::HashMap;

use super::Lowerer;
use crate::error::{Error, MissingOption, Result, nearest};
use crate::model::{Expr, ExprKind, Measure};
use crate::notation::syntax::{self, ParameterUse, Place, SyntaxKind};
use crate::notation::text::{excerpt, name_key};
use crate::notation::{MOST_BYTES, ParameterValue, starts_with_sign};
use crate::number::Total;
use crate::remedy::Remedy;

/// The values put into a formula so far.
#[derive(Default)]
pub(super) struct Substitutions {
    /// By name: the value, and what the first use offered. Roll20 asks a query only once.
    settled: HashMap<String, (ParameterValue, String)>,
    /// The names whose values are being lowered.
    open: Vec<String>,
    bytes: usize,
}

impl Lowerer<'_> {
    #[inline(never)]
    pub(super) fn parameter(&mut self, place: &Place, usage: ParameterUse) -> Result<Expr> {
        if let Some(stand_ins) = &mut self.links.borrow_mut().stand_ins {
            stand_ins.push(self.source.span(place.clone()));
            return Ok(self.constant(place, Total::ONE));
        }
        let span = self.source.span(place.clone());
        self.links.borrow_mut().seen.parameters.insert(span.start, span.end);
        let placeholder = self.source.placeholder_at(place.start);
        let value = self.value_at(place)?;
        let has_sign = || match &value {
            ParameterValue::Number { signed, .. } => *signed || placeholder.offers_sign(),
            ParameterValue::Text(text) => {
                text.is_empty() || starts_with_sign(text) || text.starts_with(['@', '?'])
            }
            ParameterValue::Data(_) => false,
        };
        if usage.needs_sign && !has_sign() {
            let error = self.source.no_operator(place.clone());
            return Err(error
                .with_help("write one, or give the parameter a value with a sign, such as `+2`"));
        }
        let open = self.options.open.iter().position(|open| *open == name_key(placeholder.name));
        match value {
            _ if open.is_some() && placeholder.choices().len() > 1 => {
                Err(Error::input("a parameter with choices cannot be left open"))
            }
            _ if let Some(open) = open => {
                (self.fractions, self.negatives) = (true, true);
                Ok(self.at(place, ExprKind::Figure(Measure::Parameter(open), Vec::new())))
            }
            ParameterValue::Number { value, .. } => Ok(self.constant(place, value)),
            ParameterValue::Text(text) if text.is_empty() && usage.needs_sign => {
                Ok(self.constant(place, Total::ZERO))
            }
            ParameterValue::Text(text) => self.formula_at(place, usage, &text),
            ParameterValue::Data(data) => self.data(place, &data),
        }
    }

    #[inline(never)]
    fn value_at(&mut self, place: &Place) -> Result<ParameterValue> {
        let placeholder = self.source.placeholder_at(place.start);
        let (key, name, offer) =
            (name_key(placeholder.name), excerpt(placeholder.name), placeholder.offer);
        let field = self.field_of_data(place, &key)?;
        let set = self.options.parameters.get(&key).or(field.as_ref());
        if let Some((value, first_offer)) = self.substitutions.settled.get(&key) {
            let value = value.clone();
            if !offer.is_empty() && offer != first_offer && set != Some(&value) {
                self.note(format!(
                    "`{name}` is asked once, so it keeps its first value, `{}`",
                    excerpt(&value.to_string())
                ));
            }
            return Ok(value);
        }
        let choices = placeholder.choices();
        let is_list = choices.len() > 1;
        let choice = match set {
            Some(set) => choices.iter().find(|choice| is_list && set.picks(choice.label)),
            None => choices.first(),
        };
        if let Some(choice) = choice.filter(|_| is_list) {
            let how = if set.is_some() { "" } else { ", the first of its choices" };
            self.note(format!("`{name}` is `{}`{how}", excerpt(choice.label)));
        }
        if let Some(text) = set.and_then(ParameterValue::text).filter(|_| choice.is_none()) {
            let checked = self.file.check_value(placeholder.name, text);
            checked.map_err(|error| error.with_span(self.source.span(place.clone())))?;
        }
        let value = choice.map(|choice| ParameterValue::of(&choice.value)).or_else(|| set.cloned());
        let value = value.ok_or_else(|| self.no_value(place, &key, &name))?;
        self.substitutions.settled.insert(key, (value.clone(), offer.into()));
        Ok(value)
    }

    #[cold]
    fn no_value(&self, place: &Place, key: &str, name: &str) -> Error {
        let is_set = |record: &str| {
            self.options.parameters.contains_key(record) || self.file.default_for(record).is_some()
        };
        let written = self.source.original(place.clone());
        let respelled = written.rsplit_once('.').filter(|_| !written.contains('{'));
        let respelled = respelled.map(|(record, field)| format!("({record}).{field}"));
        if let (Some(respelled), Some((record, _))) = (&respelled, key.rsplit_once('.'))
            && is_set(record)
        {
            let help = format!("to read a field, write `{}`", excerpt(respelled));
            let error = self.source.blame(place.clone(), "is one name, which has no value", help);
            return error.with_edit(self.source.edit(None, place.clone(), respelled));
        }
        let defaults: Vec<_> = self.file.defaults.iter().map(|it| name_key(&it.name)).collect();
        let known = self.options.parameters.keys().chain(&defaults).filter(|known| *known != key);
        let near = nearest(key, known.map(String::as_str));
        let written = self.source.placeholder_at(place.start).name;
        let respelt =
            near.map(|near| self.source.original(place.clone()).replacen(written, near, 1));
        let edit = respelt.map(|respelt| self.source.edit(None, place.clone(), &respelt));
        let otherwise = match near {
            Some(known) => Some(format!("did you mean `@{}`?", excerpt(known))),
            None if respelled.is_some() && key.matches('.').count() == 1 => {
                let respelled = excerpt(&respelled.unwrap_or_default());
                Some(format!("for the field of a record write `{respelled}`"))
            }
            // In a query, what follows a bar would be a default.
            None if name.contains(['|', '…']) => None,
            None => Some(format!("give it a default: `?{{{name}|2}}`")),
        };
        let missing = MissingOption::Parameter(written.into());
        let message = format!("the parameter `{name}` has no value");
        let remedies = [Remedy::Value(name.into())].into_iter().chain(otherwise.map(Remedy::Other));
        let error = self.source.error(place.clone(), message, "").with_remedies(remedies);
        error.for_want_of(missing).with_edit(edit)
    }

    /// Counts the bytes of a value, or its nodes, against the limit.
    pub(super) fn put_in(&mut self, place: &Place, bytes: usize) -> Result<()> {
        self.substitutions.bytes += bytes;
        if self.substitutions.bytes <= MOST_BYTES {
            return Ok(());
        }
        Err(Error::limit("the parameters put more than 1 MiB into the formula")
            .with_span(self.source.span(place.clone()))
            .with_help("use shorter values, or `repeat`"))
    }

    #[inline(never)]
    fn formula_at(&mut self, place: &Place, usage: ParameterUse, text: &str) -> Result<Expr> {
        let written = self.source.placeholder_at(place.start).name;
        let (key, name, span) =
            (name_key(written), excerpt(written), self.source.span(place.clone()));
        if self.substitutions.open.contains(&key) {
            let message = format!("`{name}` depends on itself");
            return Err(self.source.error(place.clone(), message, "give it a number or dice"));
        }
        self.put_in(place, text.len())?;
        let source = self.file.source(text, 0, &mut self.rulebook);
        self.room.borrow_mut().make_for(&source)?;
        let tree = syntax::parse_value(source, self.rulebook, usage, span, self.stack);
        self.substitutions.open.push(key);
        let expr = self.within(&tree, |inner| inner.whole());
        self.substitutions.open.pop();
        let loose = matches!(tree.root.kind, SyntaxKind::Sum(_));
        if loose && self.binds_tightly(place) {
            self.note(format!(
                "`{name}` stands as if in brackets; Roll20 and Foundry would paste `{}` in as text",
                excerpt(text)
            ));
        }
        expr.map_err(|error| self.blame_value(place, text, error))
    }

    /// Whether something beside the parameter would take only a part of a pasted sum.
    fn binds_tightly(&self, place: &Place) -> bool {
        let before = self.source.bytes[..place.start].trim_ascii_end().last();
        let after = self.source.text_from(self.source.past_blanks(place.end)).first();
        let touching = self.source.bytes[..place.start].last().is_some_and(u8::is_ascii_lowercase)
            || self.source.reads_as_die(place.end);
        touching
            || before.is_some_and(|byte| b"-*/%^".contains(byte))
            || after.is_some_and(|byte| b"*/%^".contains(byte))
    }

    #[cold]
    fn blame_value(&self, place: &Place, text: &str, error: Error) -> Error {
        let placeholder = self.source.placeholder_at(place.start);
        let (name, choices) = (excerpt(placeholder.name), placeholder.choices());
        if choices.len() > 1 && choices.iter().all(|choice| choice.value != text) {
            let labels: Vec<_> = choices.iter().map(|choice| choice.label).collect();
            let message = format!("`{}` is neither a roll nor a choice of `{name}`", excerpt(text));
            let help = format!("its choices are {}", excerpt(&labels.join(", ")));
            return self.source.error(place.clone(), message, help);
        }
        if self.substitutions.open.is_empty() { error.in_value_of(&name) } else { error }
    }
}
